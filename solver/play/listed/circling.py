"""A guess at how much chance comes round again, in a graph that is mostly one large cycle.

Pushing chance round until it has drained takes some sixty sweeps in such a graph. Accelerated, as
values are, it takes a third of that. A guess proves nothing, so one more sweep must check it.
"""

import math

import numpy as np

from oddsmith.solver.engine.exact.acceleration import (
    History,
    adopt_guess,
    blank_history,
    improve,
    note_guess,
    note_residual,
)
from oddsmith.solver.engine.graph.links import Kinds, Links, open_edges
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.progress import STOP

_LARGE, _MOST_SWEEPS = 100_000, 100
_SETTLED = 1e-14
"""A guess will do once it misses by this part of all that comes round."""


def coming_round(
    graph: Graph, choice: Ints, start: Floats, stops: Flags, trapped: Flags
) -> Floats | None:
    """Return the chance that comes back to each feedback node, if a guess is worth making."""
    if np.diff(graph.cycles).max(initial=0) < max(_LARGE, len(graph) / 2):
        return None
    feedback, at_node = graph.feedback, start.reshape(-1, 1).copy()
    course = graph.links, graph.kinds, choice, stops, trapped, feedback, start
    work = at_node, blank_history(len(feedback)), _MOST_SWEEPS
    if not _settle.run("Counting visits", None, *course, *work):
        return None
    return np.maximum(at_node[feedback, 0] - start[feedback], 0)


@Kernel
def _settle(
    links: Links,
    kinds: Kinds,
    choice: Ints,
    stops: Flags,
    trapped: Flags,
    feedback: Ints,
    start: Floats,
    at_node: Floats,
    history: History,
    most_sweeps: int,
    pulse: Ints,
) -> bool:
    for sweeps in range(most_sweeps):
        note_guess(history, feedback, at_node)
        for node in range(len(start) - 1, -1, -1):
            mass, at_node[node, 0] = at_node[node, 0], start[node]
            if mass and links.mover[node] != NOBODY and not (len(trapped) and trapped[node]):
                _pass_on(links, kinds, choice, stops, at_node, node, mass)
        note_residual(history, 1.0, 0.0, feedback, at_node)
        missed = total = 0.0
        for entry in range(len(feedback)):
            missed += abs(history.residual[entry])
            total += history.guess[entry]
        if missed <= _SETTLED * total or pulse[STOP]:
            return True
        improve(history, len(feedback), sweeps)
        adopt_guess(history, (-math.inf, math.inf), feedback, at_node)
    return False


@helper
def _pass_on(
    links: Links, kinds: Kinds, choice: Ints, stops: Flags, at_node: Floats, node: int, mass: float
) -> None:
    begin, end = open_edges(links, choice, node)
    for edge in range(begin, end):
        share = mass * kinds.chance[links.kind[edge]] if links.mover[node] == CHANCE else mass
        at_node[links.target[edge], 0] += 0.0 if len(stops) and stops[edge] else share
