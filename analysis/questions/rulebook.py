"""The games in words, as plain records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.house_rules import template
from oddsmith.solver.language.rules.settings import Values

_MOST_ACTIONS = 40


@dataclass(frozen=True)
class GameInfo:
    """One line of `games`."""

    name: str
    title: str
    players: str
    summary: str
    credit: str


@dataclass(frozen=True)
class SettingInfo:
    name: str
    value: Any
    default: Any
    allowed: str
    about: str


@dataclass(frozen=True)
class Rulebook:
    """The result of `rules`."""

    game: str
    """What a command calls it."""
    title: str
    credit: str
    text: str
    """The rules under the default settings, in Markdown."""
    rulings: tuple[str, ...]
    settings: tuple[SettingInfo, ...]
    position: dict[str, str]
    """The fields of a position, and what each means."""
    example: str
    actions: str
    notes: tuple[str, ...]
    """What the result rests on, where that is an assumption."""
    template: str
    """A commented house-rules file that holds these settings."""


def game_info(game: DiceGame) -> GameInfo:
    """Return a game's line in the list of games."""
    players = next(setting.allowed for setting in game.settings if setting.name == "players")
    manual = game.manual
    return GameInfo(
        game.name, manual.title, players.removeprefix("from "), manual.summary, manual.credit
    )


def rulebook(
    game: DiceGame, settings: Values, fields: Mapping[str, str], example: str, names: Sequence[str]
) -> Rulebook:
    """Gather what a player needs to know of a game, with its positions' fields and its actions."""
    joint = "; " if any("," in name for name in names[:_MOST_ACTIONS]) else ", "
    actions = joint.join(names[:_MOST_ACTIONS]) + (" and so on" if names[_MOST_ACTIONS:] else "")
    return Rulebook(
        game=game.address,
        title=game.manual.title,
        credit=game.manual.credit,
        text=game.manual.rules,
        rulings=tuple(game.manual.rulings),
        settings=tuple(
            SettingInfo(s.name, settings[s.name], s.default, s.allowed, s.about)
            for s in game.settings
        ),
        position=dict(fields),
        example=example,
        actions=game.manual.actions or actions,
        notes=tuple(game.caveats(settings)),
        template=template(game, settings),
    )
