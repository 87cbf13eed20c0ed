"""The Python twins of `export`, and the same in memory."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from oddsmith._arguments import AnyGame, File, Number, Strategies, analyst_of, consent, table_around
from oddsmith.analysis.analysts.base import Analyst
from oddsmith.reports.output.destinations import EXPORT_FORMATS, destination, write_all
from oddsmith.solver import games as registry
from oddsmith.solver.language.machine.lessons import relearning
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.play.planner.plan import EXACT
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError

if TYPE_CHECKING:
    import networkx as nx

    from oddsmith.analysis.exports.process import Process


@relearning
def export(
    game: AnyGame,
    format: str | None = None,
    *,
    out: File = "out",
    overwrite: bool | str | None = None,
    seat: int | str | None = None,
    strategies: Strategies = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Path:
    """Write the game as csv, drn or efg. In drn, `seat` decides and the rest play `strategies`."""
    game = registry.find(game)
    replacing = consent(game, overwrite, settings)
    analyst = analyst_of(game, rules, settings, tolerance, EXACT)
    place = destination(out, format, EXPORT_FORMATS, ["csv"], replacing)
    if len(place.formats) > 1:
        raise OddsmithError("an export is one file: give one format")
    (kind,) = place.formats
    place.require_free(name := f"{place.stem or analyst.label}.{kind}")
    if kind != "drn" and (seat is not None or strategies):
        raise OddsmithError("--seat and --strategy are for a decision process: add --format drn")

    from oddsmith.reports.output import exports

    about = f"{analyst.game.name}: {spelled(analyst.settings)}"
    if kind == "drn":
        found, table = _process(analyst, 1 if seat is None else seat, strategies)
        pieces = exports.as_drn(found, [about, table], analyst.mdp().model.goal.fewest is not None)
    elif kind == "efg":
        pieces = exports.as_efg(analyst.tree(), about, analyst.settings["players"])
    else:
        pieces = exports.as_csv(analyst.strategy_table(), analyst.notes)
    return write_all(place, [(name, pieces)])[0]


@relearning
def process(
    game: AnyGame,
    *,
    seat: int | str = 1,
    strategies: Strategies = None,
    rules: File | None = None,
    **settings: object,
) -> Process:
    """One seat's decision process as sparse matrices. `strategies` are the other seats'."""
    found, _ = _process(analyst_of(game, rules, settings, method=EXACT), seat, strategies)
    return found


@relearning
def graph(game: AnyGame, *, rules: File | None = None, **settings: object) -> nx.MultiDiGraph[int]:
    """A small game's states and moves, with their values and the best play."""
    from oddsmith.analysis.exports.tables import graph_of

    return graph_of(analyst_of(game, rules, settings, method=EXACT).mdp())


def _process(analyst: Analyst, seat: int | str, strategies: Strategies) -> tuple[Process, str]:
    """And the table in words."""
    from oddsmith.analysis.exports import process

    mdp = analyst.mdp()
    own = parsing.whole("the seat", seat, 1, len(mdp.model.sides)) - 1
    players = table_around(analyst, own, strategies)
    notes = analyst.game.caveats(analyst.settings)
    table = ", ".join(
        f"seat {n + 1} {'decides' if n == own else f'plays {p.name}'}"
        for n, p in enumerate(players)
    )
    return process.process(mdp, players, own, notes), table
