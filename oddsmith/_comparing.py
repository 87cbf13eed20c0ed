"""The Python twins of `compare` and `matchups`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from oddsmith._arguments import AnyGame, File, checked_title, configured, consent, order_of
from oddsmith.analysis.analysts import analyst_for
from oddsmith.reports.output.destinations import REPORT_FORMATS, place_for
from oddsmith.solver import games as registry
from oddsmith.solver.language import house_rules
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.game_files import in_a_command, is_file_name
from oddsmith.solver.language.machine.lessons import relearning
from oddsmith.solver.language.rules.settings import Values, as_options
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError, quote
from oddsmith.solver.runtime.user_files import read_text

if TYPE_CHECKING:
    from oddsmith.analysis.assessment.findings.comparison import Version
    from oddsmith.reports.balance.comparison import Comparison
    from oddsmith.reports.balance.matchups import Matchups

_LONGEST_NAME = 100


@relearning
def compare(
    before: AnyGame,
    after: AnyGame,
    *,
    game: AnyGame | None = None,
    full: bool = False,
    title: str | None = None,
    paper: str | None = None,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    overwrite: bool | str | None = None,
    method: str | None = None,
    tolerance: float | str | None = None,
    rules: File | None = None,
    **settings: object,
) -> Comparison:
    """Say what changes between two versions, each of which is a game or a house-rules file.

    House rules are for the `game`, or else for the other version's, or for the one that they name.
    `rules` and keywords hold for both versions, unless a version's own file says otherwise.
    With `out`, a page is written there.
    """
    from oddsmith.analysis.assessment.findings import comparison
    from oddsmith.analysis.assessment.findings.measurements import Measurements
    from oddsmith.reports.balance.comparison import Comparison

    given = before, after
    games = [game_of(own, other, game) for own, other in (given, given[::-1])]
    replacing = consent(games[0], overwrite, settings)
    chosen = settings_for(games, rules, settings)
    versions = [
        version_of(*side, tolerance, method) for side in zip(given, games, chosen, strict=True)
    ]
    first, second = told_apart(versions[0], versions[1], given)
    comparison.require_comparable(first, second)
    order = order_of(full, title, paper, tolerance, method)
    place = place_for(out, formats, REPORT_FORMATS, ["html"], replacing)
    found = comparison.compare(Measurements(first.analyst, order.full), first.name, second)
    shared = {**games[1].settings.changed(chosen[1]), **games[0].settings.changed(chosen[0])}
    named = ["--game", in_a_command(games[0].name)] if all(map(is_house_rules, given)) else []
    titles = " and ".join(dict.fromkeys(one.manual.title for one in games))
    result = Comparison(
        found, titles, order, [first.name, second.name, *named, *as_options(shared)]
    )
    if place:
        result._write(place, f"{first.analyst.label}-comparison")
    return result


def is_house_rules(given: object) -> bool:
    """Say whether a version is given by a file of settings, and not by a game."""
    if not isinstance(given, str | os.PathLike) or str(given).lower().endswith(".py"):
        return False
    is_a_file = os.path.isfile(given) and str(given) not in registry.NAMES  # noqa: PTH113
    return is_a_file or bool(os.path.splitext(given)[1])  # noqa: PTH122


def game_of(given: AnyGame, other: AnyGame, game: AnyGame | None = None) -> DiceGame:
    """Return the game of one version, which house rules take from `game` or the `other`."""
    if isinstance(given, Mapping) or (
        isinstance(given, str) and "=" in given and not is_house_rules(given)
    ):
        raise OddsmithError(
            f"{quote(given)} is no version of a game: put those settings in a TOML file, and "
            "give that"
        )
    if not is_house_rules(given):
        return registry.find(given)
    if game is not None or not is_house_rules(other):
        return registry.find(other if game is None else game)
    for file in given, other:
        if named := house_rules.game_named(read_text(parsing.path("the house rules", file))):
            if is_file_name(named[1]):
                raise OddsmithError(
                    f"{file} is for {quote(named[1])}, which is code: to run it, add --game and "
                    "its path"
                )
            return registry.find(named[1])
    raise OddsmithError(f"neither {given} nor {other} names its game: add --game, as in --game pig")


def settings_for(
    games: Sequence[DiceGame], rules: File | None, settings: Mapping[str, object]
) -> list[Values]:
    """Read the settings of each game. One that only some of the games have is for those."""

    def has(game: DiceGame, key: str) -> bool:
        return any(one.name == parsing.setting_name(key) for one in game.settings)

    def own(game: DiceGame) -> dict[str, object]:
        is_for_another = {
            key: not has(game, key) and any(has(one, key) for one in games) for key in settings
        }
        return {key: value for key, value in settings.items() if not is_for_another[key]}

    return [configured(game, rules, own(game))[1] for game in games]


def version_of(
    given: AnyGame, game: DiceGame, settings: Values, tolerance: object, method: object
) -> Version:
    """Return a game under some settings, and under those of any house rules that are `given`."""
    from oddsmith.analysis.assessment.findings.comparison import Version

    name = in_a_command(game.name)
    if is_house_rules(given):
        file = parsing.path("the house rules", given)
        name, settings = file.name, game.settings.read({**settings, **house_rules.read(game, file)})
    name = str(checked_title(name[-_LONGEST_NAME:]))
    return Version(name, analyst_for(game, settings, tolerance, method))


def told_apart(one: Version, other: Version, given: Sequence[AnyGame]) -> tuple[Version, Version]:
    """Put its folder in front of each version's name, if two files have the same name."""
    if one.name != other.name or not all(isinstance(own, str | os.PathLike) for own in given):
        return one, other
    first, second = (Path(*Path(str(own)).parts[-2:]).as_posix() for own in given)
    return one._replace(name=first), other._replace(name=second)


@relearning
def matchups(
    game: AnyGame,
    between: Sequence[str] | str,
    *,
    title: str | None = None,
    paper: str | None = None,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    overwrite: bool | str | None = None,
    processes: int | str | None = None,
    scheduler: str | None = None,
    method: str | None = None,
    tolerance: float | str | None = None,
    rules: File | None = None,
    **settings: object,
) -> Matchups:
    """Play each character against each, where two settings pick them: `between="first,second"`.

    With `out`, a page and a picture are written there.
    """
    from oddsmith._varying import runner_for
    from oddsmith.analysis.assessment.sweeps import matchups as pairings
    from oddsmith.analysis.balance.figure_names import SEATS
    from oddsmith.reports.balance.matchups import Matchups

    game = registry.find(game)
    replacing = consent(game, overwrite, settings)
    runner, analyst = runner_for(
        game, between or [], processes, scheduler, method, tolerance, rules, settings
    )
    picks = runner.between
    assert picks
    order = order_of(False, title, paper, tolerance, method)
    place = place_for(out, formats, REPORT_FORMATS, ["html"], replacing)
    outcomes = runner.outcomes(picks.pairs, [SEATS], "Playing the match-ups")
    notes = dict.fromkeys(note for outcome in outcomes for note in outcome.get("notes", ()))
    result = Matchups(analyst, picks, pairings.matchups(picks, outcomes), order, [*notes])
    result.method = min(outcome["method"] for outcome in outcomes if "method" in outcome)
    if place:
        result._write(place, f"{analyst.label}-matchups")
    return result
