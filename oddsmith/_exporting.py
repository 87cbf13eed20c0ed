"""The Python twins of `export`, and the same in memory."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from analysis.analyst import Analyst, BettingAnalyst, OpenAnalyst
from analysis.method import EXACT, models_of, require_solvable
from oddsmith._arguments import (
    AnyGame,
    File,
    Number,
    Strategies,
    analyst_of,
    consent,
    table_around,
)
from reports.outputs import EXPORT_FORMATS, destination, write_in_pieces
from solver import games as registry
from solver.description import parsing
from solver.description.settings import spelled
from solver.errors import OddsmithError

if TYPE_CHECKING:
    import networkx as nx

    from analysis.exports.process import Process
    from analysis.study import Study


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

    from analysis.exports import betting, tables
    from reports import exports

    about = f"{analyst.game.name}: {spelled(analyst.settings)}"
    if kind == "drn":
        found, table = _process(analyst, 1 if seat is None else seat, strategies)
        pieces = exports.as_drn(
            found, [about, table], _study(analyst).model.goal.fewest is not None
        )
    elif isinstance(analyst, BettingAnalyst) and kind == "efg":
        pieces = exports.as_efg(betting.tree_of(analyst.contest), about)
    elif isinstance(analyst, BettingAnalyst):
        pieces = exports.as_csv(betting.strategy_of(analyst.contest), [])
    elif kind == "efg":
        raise OddsmithError(
            f"efg is for a game with hidden dice: for {analyst.game.name}, use drn or csv"
        )
    else:
        from analysis.survey import Survey

        _require_room(analyst)
        pieces = exports.as_csv(tables.options_of(Survey(analyst.source)), analyst.source.notes)
    return write_in_pieces(place.folder / name, pieces)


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


def graph(game: AnyGame, *, rules: File | None = None, **settings: object) -> nx.MultiDiGraph[int]:
    """A small game's states and moves, with their values and the best play."""
    from analysis.exports.tables import graph_of

    return graph_of(_study(analyst_of(game, rules, settings, method=EXACT)))


def _require_room(analyst: OpenAnalyst) -> None:
    """An export has no other method to turn to."""
    require_solvable(models_of(analyst.game, analyst.settings))
    # Settling the method announces a long solve.
    _ = analyst.source.method


def _study(analyst: Analyst) -> Study:
    from analysis.advice import require_real_setup
    from analysis.study import Study

    if not isinstance(analyst, OpenAnalyst):
        raise OddsmithError(f"{analyst.game.name} has hidden dice: export it as efg or csv")
    require_real_setup(analyst.game, analyst.settings)
    _require_room(analyst)
    return Study(analyst.game, analyst.game.setups(analyst.settings)[0])


def _process(analyst: Analyst, seat: int | str, strategies: Strategies) -> tuple[Process, str]:
    """And the table in words."""
    from analysis.exports import process

    study = _study(analyst)
    own = parsing.whole("the seat", seat, 1, study.model.seats) - 1
    players = table_around(analyst, own, strategies)
    notes = analyst.game.caveats(analyst.settings)
    table = ", ".join(
        f"seat {n + 1} {'decides' if n == own else f'plays {p.name}'}"
        for n, p in enumerate(players)
    )
    return process.process(study, players, own, notes), table
