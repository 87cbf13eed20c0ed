"""An equilibrium of a game whose seats share one win, in one array of values and in stages.

The stages are: settle the values; freeze the strategy and bound what it gets; bound what each seat
gets by a best response. Each starts from the values of the one before, and all can be saved.
"""

from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.exact import equilibrium
from oddsmith.solver.engine.exact.bounds import Bounds, excess
from oddsmith.solver.engine.exact.proof import FIRST_SLACK, GaveUp, Problem
from oddsmith.solver.engine.exact.savepoint import Savepoint
from oddsmith.solver.engine.exact.value_iteration import NO_SEAT, OWN_SEAT, UP
from oddsmith.solver.engine.graph.scheduling import Cursor, first_place
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.runtime.arrays import Floats, Ints

_SETTLING, _EVALUATING, _CHALLENGING = range(3)
_PIECE = 2**20
_MOST_SLACKS = 10_000
"""The bounds are about one slack wider for each turn of a game."""
_HUGE, _HUGE_SLACK = 5_000_000, 1e-10
"""Beyond so many states, the last two digits are not worth a quarter of the time."""


class Equilibrium(NamedTuple):
    """This is a choice at each node, its values, and what a seat could gain by leaving it."""

    choice: Ints
    bounds: Bounds
    """At the nodes that were asked for."""
    gains: Floats
    """There too: the most that a seat gains by playing otherwise."""
    worst_gain: float


def shared_win(graph: Graph, paid: Floats, wanted: Ints, savepoint: Savepoint) -> Equilibrium:
    """Find an equilibrium of a game that must end. Raise GaveUp if it is too slow for sweeps."""
    slack = _HUGE_SLACK if len(graph) > _HUGE else FIRST_SLACK
    work: dict[str, Any] = savepoint.load("stage") or {
        "stage": np.array(_SETTLING),
        "choice": np.zeros(len(graph), np.int16),
        "place": first_place(),
        "values": equilibrium.first_guess(graph, paid),
    }
    values, cursor = work["values"], Cursor(work["place"], lambda: savepoint.offer(work))

    def raise_to_bound(unbound: int) -> None:
        problem = Problem(graph, Bounds(paid, paid), work["choice"], unbound=unbound)
        problem.side(UP, slack, values, cursor=cursor)

    if work["stage"] == _SETTLING:
        choice = equilibrium.settle(
            graph, values, graph.free_choice(), work["choice"], slack / 2, cursor
        )
        work.update(stage=np.array(_EVALUATING), choice=choice)
    if work["stage"] == _EVALUATING:
        raise_to_bound(NO_SEAT)
        if excess(values) > _MOST_SLACKS * slack:
            raise GaveUp
        work.update(stage=np.array(_CHALLENGING), upper=values[wanted])
    raise_to_bound(OWN_SEAT)

    bounds, pieces = Bounds(work["upper"]), range(0, len(wanted), _PIECE)
    rows = (slice(start, start + _PIECE) for start in pieces)
    gains = [(values[wanted[some]] - bounds[some].lower).max(axis=1) for some in rows]
    # What the seats can get adds up to the one win and all their gains.
    return Equilibrium(work["choice"], bounds, np.concatenate(gains), excess(values))
