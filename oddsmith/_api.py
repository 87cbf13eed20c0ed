"""The Python twins of the commands.

Settings are keywords, as values or as text. They override those in the house-rules file `rules`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from analysis import advice, rulebook, values
from analysis.analyst import Analyst, analyst_for
from analysis.answers import Odds, Question
from reports.outputs import destination
from solver import games as registry
from solver import store
from solver.description import house_rules
from solver.description.settings import Values
from solver.errors import OddsmithError

if TYPE_CHECKING:
    from reports.chart import Chart

File = str | os.PathLike[str]
Number = float | str


def games() -> list[rulebook.GameInfo]:
    """The games that Oddsmith knows."""
    return [rulebook.game_info(game) for game in registry.every()]


def rules(game: str, *, rules: File | None = None, **settings: object) -> rulebook.Rulebook:
    """A game's rules, rulings, settings and position notation, and a house-rules template."""
    return rulebook.rulebook(*configured(game, rules, settings))


def solve(
    game: str, *, tolerance: Number | None = None, rules: File | None = None, **settings: object
) -> values.Solved:
    """What the game is worth to each seat under best play: `solve("halloween", players=1)`."""
    return _analyst(game, rules, settings, tolerance).solve()


def advise(
    game: str,
    at: str | None = None,
    *,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> advice.Advice:
    """Every option at a position, best first: `advise("pig", at="scores=41,49 total=22")`."""
    return _analyst(game, rules, settings, tolerance).advise(at or "")


def odds(
    game: str,
    question: str | None = None,
    at: str | None = None,
    *,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Odds:
    """The answer to one of the game's `questions`, or its standard answers."""
    return _analyst(game, rules, settings, tolerance).odds(question, at or "")


def questions(game: str, *, rules: File | None = None, **settings: object) -> list[Question]:
    """What `odds` can be asked."""
    return _analyst(game, rules, settings).questions()


def chart(
    game: str,
    *,
    at: str | None = None,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> dict[str, Chart]:
    """The game's strategy charts, by name. With `out`, they are also written there."""
    analyst = _analyst(game, rules, settings, tolerance)
    place = None if out is None else destination(out, formats)

    from reports.chart import Chart, save_all

    charts = [Chart(source) for source in analyst.charts(at or "")]
    if place:
        save_all(charts, place, analyst.label)
    return {chart.name: chart for chart in charts}


def cache(game: str | None = None, *, clear: bool = False) -> list[store.Entry]:
    """The stored solutions, of one game or of all. With `clear`, they are removed."""
    name = None if game is None else registry.find(game).name
    entries = [entry for entry in store.entries() if name in (None, entry.game)]
    if clear:
        store.remove(entries)
    return entries


def _analyst(
    game: str, file: File | None, settings: Mapping[str, object], tolerance: object = None
) -> Analyst:
    return analyst_for(*configured(game, file, settings), tolerance)


def configured(
    game: str, file: File | None, settings: Mapping[str, object]
) -> tuple[registry.AnyGame, Values]:
    found = registry.find(game)
    if not isinstance(file, str | os.PathLike | None):
        raise OddsmithError(
            "rules= takes a file's path: pass settings as keywords, as in **settings"
        )
    from_file = {} if file is None else house_rules.read(found, Path(file))
    given = {found.settings.named(key).name: value for key, value in settings.items()}
    return found, found.settings.read(from_file | given)
