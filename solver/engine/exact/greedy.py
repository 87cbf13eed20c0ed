"""Freezing one strategy from values that may tie.

Of the options that cannot be told apart from the best, the first listed wins, unless that would
keep the game from ending.
"""

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.progress import each_at_once

_PIECE = 2**16


def first_best(graph: Graph, bounds: Bounds) -> Ints:
    """Pick at each node where a seat moves the first option that is as good as any."""
    choice = np.where(graph.links.mover >= 0, np.int16(0), np.int16(FREE))

    def choose(start: int) -> None:
        nodes = start + np.flatnonzero(graph.is_decision[start : start + _PIECE])
        choice[nodes] = Options(graph, nodes, bounds).first_best

    # In pieces, so that the arrays per option stay small beside the graph.
    _ = [*each_at_once(choose, range(0, len(graph), _PIECE))]
    return choice


def make_finish(
    graph: Graph,
    bounds: Bounds,
    choice: Ints,
    open_to: Flags,
    tie: float = 0,
    together: bool = False,
) -> None:
    """Switch to an equally good option that gets on, wherever `choice` could go round for ever.

    First each seat secures its own value, whatever the others do unless they play `together`.
    Then those with nothing to secure let the game end. Only nodes `open_to` change are touched.
    """
    over = (graph.links.mover == NOBODY)[:, None]
    nothing_to_secure = bounds.upper <= bounds.lower[graph.leaves].min(initial=0)
    for goals in (over | nothing_to_secure[:, : 1 if together else None], over):
        by_seat, marked = goals.shape[1] > 1, graph.leading_to(goals, choice)
        nodes = graph.decisions[(open_to & ~marked.all(axis=1))[graph.decisions]]
        options = Options(graph, nodes, bounds)
        equal = options.as_good_as_best(tie)
        here = (nodes[options.owner], graph.links.mover[nodes][options.owner] * by_seat)
        there = (options.target, options.seat_after * by_seat)
        while (way_out := equal & ~marked[here] & marked[there]).any():
            options.choose_first(way_out, choice)
            marked = graph.leading_to(goals, choice)
