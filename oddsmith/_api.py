"""The Python twins of the commands.

Settings are keywords, as values or as text. They override those in the house-rules file `rules`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from analysis import advice, rulebook, values
from reports.outputs import destination
from solver import games as registry
from solver import store
from solver.description import house_rules
from solver.description.game import Game
from solver.description.settings import Values
from solver.errors import OddsmithError

if TYPE_CHECKING:
    from reports.chart import Chart

File = str | os.PathLike[str]


def games() -> list[rulebook.GameInfo]:
    """The games that Oddsmith knows."""
    return [rulebook.game_info(game) for game in registry.every()]


def rules(game: str, *, rules: File | None = None, **settings: object) -> rulebook.Rulebook:
    """A game's rules, rulings, settings and position notation, and a house-rules template."""
    return rulebook.rulebook(*configured(game, rules, settings))


def solve(game: str, *, rules: File | None = None, **settings: object) -> values.Solved:
    """What the game is worth to each seat under best play: `solve("halloween", players=1)`."""
    return values.game_values(*configured(game, rules, settings))


def advise(
    game: str, at: str | None = None, *, rules: File | None = None, **settings: object
) -> advice.Advice:
    """Every option at a position, best first: `advise("pig", at="scores=41,49 total=22")`."""
    return advice.advise(*configured(game, rules, settings), at or "")


def chart(
    game: str,
    *,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    rules: File | None = None,
    **settings: object,
) -> dict[str, Chart]:
    """The game's strategy charts, by name. With `out`, they are also written there."""
    found, chosen = configured(game, rules, settings)
    place = None if out is None else destination(out, formats)

    from analysis.charts import is_pooled, strategy_tables
    from analysis.overview import overview
    from reports.chart import Chart, save_all

    charts = [Chart(table) for table in strategy_tables(found, chosen)]
    if is_pooled(found, chosen):
        charts.append(Chart(overview(found, chosen)))
    if place:
        table = {1: "-solo", 2: ""}.get(chosen["players"], f"-{chosen['players']}-players")
        save_all(charts, place, found.name + table)
    return {chart.name: chart for chart in charts}


def cache(game: str | None = None, *, clear: bool = False) -> list[store.Entry]:
    """The stored solutions, of one game or of all. With `clear`, they are removed."""
    name = None if game is None else registry.find(game).name
    entries = [entry for entry in store.entries() if name in (None, entry.game)]
    if clear:
        store.remove(entries)
    return entries


def configured(game: str, file: File | None, settings: Mapping[str, object]) -> tuple[Game, Values]:
    found = registry.find(game)
    if not isinstance(file, str | os.PathLike | None):
        raise OddsmithError(
            "rules= takes a file's path: pass settings as keywords, as in **settings"
        )
    from_file = {} if file is None else house_rules.read(found, Path(file))
    given = {found.settings.named(key).name: value for key, value in settings.items()}
    return found, found.settings.read(from_file | given)
