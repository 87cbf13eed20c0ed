"""Reading the arguments that the Python twins of the commands share.

Settings are keywords, as values or as text. They override those in the house-rules file `rules`.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsmith import __version__
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.analysts.base import Analyst
from oddsmith.reports.output.destinations import PAPERS
from oddsmith.solver import games as registry
from oddsmith.solver.language import house_rules
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.base import Rules
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.planner.plan import known_method
from oddsmith.solver.play.strategies.players import BEST_RESPONSE, Player
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError

if TYPE_CHECKING:
    from oddsmith.reports.balance.publication import Order

File = str | os.PathLike[str]
AnyGame = File | type[Rules] | DiceGame
"""A name, a game file, or a game."""
Number = float | str
Strategy = str | Callable[..., object]
Strategies = Strategy | Sequence[Strategy] | None

_LONGEST_TITLE = 100
_PLURALS = {"format": "formats", "measure": "measures", "strategy": "strategies"}


def configured(
    game: AnyGame, file: File | None, settings: Mapping[str, object]
) -> tuple[DiceGame, Values]:
    """Find a game, and read its settings from a house-rules file and from keywords."""
    found = registry.find(game)
    if not isinstance(file, str | os.PathLike | None):
        raise OddsmithError(
            "rules= takes a file's path: pass settings as keywords, as in **settings"
        )
    for key in settings.keys() & _PLURALS.keys() - {one.name for one in found.settings}:
        raise OddsmithError(f"{key} is no setting: in Python, that option is {_PLURALS[key]}=")
    from_file = {} if file is None else house_rules.read(found, Path(file))
    return found, found.settings.read(from_file | found.settings.by_name(settings))


class AsOption(NamedTuple):
    """A value from the command line, where an option cannot be taken for a setting."""

    value: Any


def keyword(game: DiceGame, name: str, value: Any, settings: dict[str, object]) -> Any:
    """Return an option's value, unless the game has a setting of that name, which has the keyword
    first.
    """
    if isinstance(value, AsOption):
        return value.value
    if value is not None and any(one.name == name for one in game.settings):
        settings[name] = value
        return None
    return value


def consent(game: DiceGame, overwrite: object, settings: dict[str, object]) -> bool:
    """Say whether to replace others' files."""
    return parsing.switch("overwrite", keyword(game, "overwrite", overwrite, settings))


def analyst_of(
    game: AnyGame,
    file: File | None,
    settings: Mapping[str, object],
    tolerance: object = None,
    method: object = None,
) -> Analyst:
    """Return the analyst for the game and the settings that a user gave."""
    return analyst_for(*configured(game, file, settings), tolerance, method)


def table_around(analyst: Analyst, you: int, strategies: Strategies) -> list[Player]:
    """Return the players of all seats, around one that is the user's.

    `strategies` has one for all the other seats, or one for each of them.
    """
    others = analyst.settings["players"] - 1
    if strategies and not others:
        raise OddsmithError("a solo game has no opponent to choose: leave out --strategy")
    players = analyst.players(strategies, others)
    if Player(BEST_RESPONSE) in players:
        raise OddsmithError(
            f"{BEST_RESPONSE} would have to know your strategy: choose another opponent"
        )
    return [*players[:you], Player("you"), *players[you:]]


def checked_title(title: object) -> str | None:
    """Return a user's title on one line, and without what cannot be printed."""
    words = "".join(letter if letter.isprintable() else " " for letter in str(title or ""))
    if len(words := " ".join(words.split())) > _LONGEST_TITLE:
        raise OddsmithError(
            f"the title has {len(words)} characters: shorten it to {_LONGEST_TITLE}"
        )
    return words or None


def checked_paper(paper: object) -> str:
    """Read the name of a paper size."""
    return parsing.word("the paper", paper or "a4", list(PAPERS))


def order_of(full: bool, title: object, paper: object, tolerance: object, method: object) -> Order:
    """Read what is asked of a page, besides the game and its settings."""
    from oddsmith.reports.balance.publication import Order

    asked = None if tolerance is None else f"{float(parsing.tidy(tolerance)):g}"
    whole, heading = parsing.switch("full", full), checked_title(title)
    return Order(__version__, whole, heading, checked_paper(paper), asked, known_method(method))
