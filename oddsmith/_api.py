"""The Python twins of the commands. Settings are keywords, as values or as text."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from analysis import advice, rulebook, values
from reports.outputs import destination
from solver import games as registry
from solver import store
from solver.description.game import Game
from solver.description.settings import Values

if TYPE_CHECKING:
    from reports.chart import Chart


def games() -> list[rulebook.GameInfo]:
    """The games that Oddsmith knows."""
    return [rulebook.game_info(game) for game in registry.every()]


def rules(game: str, **settings: object) -> rulebook.Rulebook:
    """A game's rules, rulings, settings and position notation."""
    return rulebook.rulebook(*configured(game, settings))


def solve(game: str, **settings: object) -> values.Solved:
    """What the game is worth to each seat under best play: `solve("halloween", players=1)`."""
    return values.game_values(*configured(game, settings))


def advise(game: str, at: str = "", **settings: object) -> advice.Advice:
    """Every option at a position, best first: `advise("pig", at="scores=41,49 total=22")`."""
    return advice.advise(*configured(game, settings), at)


def chart(
    game: str,
    *,
    out: str | os.PathLike[str] | None = None,
    formats: Iterable[str] | str | None = None,
    **settings: object,
) -> dict[str, Chart]:
    """The game's strategy charts, by name. With `out`, they are also written there."""
    found, chosen = configured(game, settings)
    place = None if out is None else destination(out, formats)

    from analysis.charts import strategy_tables
    from reports.chart import Chart, save_all

    charts = [Chart(table) for table in strategy_tables(found, chosen)]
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


def configured(game: str, settings: Mapping[str, object]) -> tuple[Game, Values]:
    found = registry.find(game)
    return found, found.settings.read(settings)
