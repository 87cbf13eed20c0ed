"""Where play goes when everyone follows one strategy: visits, first passages and lengths.

The visits x solve x = e + P'x, where e marks the start. Probability is pushed along the edges,
component by component. Unlike a sparse factorisation, that needs no memory beyond the graph.
"""

import math
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.exact.proof import too_slow
from oddsmith.solver.engine.graph.links import Kinds, Links, open_edges
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.accuracy import TAIL
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.progress import DONE, STOP, report

_DRAINED = 1e-15
"""A component is done when this share of the probability that entered it is still moving."""
_DUST = 1e-22
"""A timeline drops chances this small. Even 10^11 of them do not add up to the tail."""
_FEWEST_SWEEPS, _MOST_WORK = 10_000, 3e9
"""A component is given up once its pace shows that it would take more than both."""
_NOWHERE = np.empty(0, np.bool_)


class Occupancy(NamedTuple):
    """This is how often play comes to each node and crosses each kind of edge, on average."""

    arriving: Floats
    seen: Floats
    """By node."""
    held: Floats
    """What was stopped on an edge, by the node that it leads to."""
    crossed: Floats
    """By kind of edge."""
    dust: float


def at_roots(graph: Graph) -> Floats:
    """Play that starts from each of the roots alike."""
    start = np.zeros(len(graph))
    start[graph.roots] = 1 / len(graph.roots)
    return start


def occupancy(graph: Graph, choice: Ints) -> Occupancy:
    """Count the visits that play makes on average, up to the point where it can no longer end."""
    return _pushed(graph, choice, at_roots(graph), _NOWHERE, ~graph.can_end(choice))


def push(chain: Graph, start: Floats, stops: Flags = _NOWHERE) -> Occupancy:
    """Follow play until it ends or crosses an edge that `stops` it.

    A chain is a graph with no choices left in it, from all of which play can end.
    """
    return _pushed(chain, np.empty(0, np.int16), start.astype(np.float64), stops, _NOWHERE)


def timeline(chain: Graph, ticks: Flags, done: Flags | None = None) -> Floats:
    """Return the chance that play crosses 0, 1, 2... edges that are `ticks` before it ends.

    Play also counts as ended at the root, or just after a tick, at a node that is `done`.
    """
    leaves, early = chain.leaves, np.flatnonzero(_NOWHERE if done is None else done)
    flow = _flow_from(chain, at_roots(chain), _DUST)
    arguments = chain.links, chain.kinds, chain.cycles, np.empty(0, np.int16), ticks, _NOWHERE
    pulse = np.zeros(2, np.int64)
    compiled = _push.compiled_for(*arguments, flow, pulse)
    chances: list[float] = []
    while flow.arriving.sum() * (1 + len(chances)) > TAIL:
        report("Measuring lengths", len(chances))
        chances.append(flow.arriving[early].sum())
        flow.arriving[early] = flow.seen[leaves] = 0
        if not compiled(*arguments, flow, pulse):
            raise too_slow(chain.model)
        chances[-1] += flow.seen[leaves].sum()
        flow = flow._replace(arriving=flow.held, held=flow.arriving)
    return np.array(chances)


def _flow_from(graph: Graph, start: Floats, dust: float = 0.0) -> Occupancy:
    nodes, kinds = len(graph), len(graph.kinds.chance)
    return Occupancy(start, np.zeros(nodes), np.zeros(nodes), np.zeros(kinds), dust)


def _pushed(graph: Graph, choice: Ints, start: Floats, stops: Flags, trapped: Flags) -> Occupancy:
    flow = _flow_from(graph, start)
    arguments = graph.links, graph.kinds, graph.cycles, choice, stops, trapped, flow
    if not _push.run("Counting visits", len(graph), *arguments):
        raise too_slow(graph.model)
    return flow


@Kernel
def _push(
    links: Links,
    kinds: Kinds,
    cycles: Ints,
    choice: Ints,
    stops: Flags,
    trapped: Flags,
    flow: Occupancy,
    pulse: Ints,
) -> bool:
    stop = len(flow.seen)
    for run in range(2 * len(cycles) - 1, -2, -1):
        start = cycles[run // 2, run % 2] if run >= 0 else 0
        entered, moving = 0.0, 1.0
        sweeps, earlier = 0, math.inf
        while moving > _DRAINED * entered and not pulse[STOP]:
            sweeps += 1
            if sweeps % _FEWEST_SWEEPS == 0:
                rounds = _MOST_WORK / (stop - start) / _FEWEST_SWEEPS
                if (moving / earlier) ** rounds > _DRAINED:
                    return False
                earlier = moving
            moving = 0.0
            for node in range(stop - 1, start - 1, -1):
                mass = flow.arriving[node]
                if mass > 0:
                    flow.arriving[node] = 0.0
                if mass > flow.dust:
                    flow.seen[node] += mass
                    moving += mass
                    if links.mover[node] != NOBODY and not (len(trapped) and trapped[node]):
                        _pass_on(links, kinds, choice, stops, flow, node, mass)
            entered = max(entered, moving)
            # Runs with and without cycles take turns, and one pass empties a run without.
            moving *= run % 2 == 0
        stop = start
        pulse[DONE] = len(flow.seen) - stop
    return True


@helper
def _pass_on(
    links: Links, kinds: Kinds, choice: Ints, stops: Flags, flow: Occupancy, node: int, mass: float
) -> None:
    begin, end = open_edges(links, choice, node)
    for edge in range(begin, end):
        kind = links.kind[edge]
        share = mass * kinds.chance[kind] if links.mover[node] == CHANCE else mass
        (flow.held if len(stops) and stops[edge] else flow.arriving)[links.target[edge]] += share
        flow.crossed[kind] += share
