"""Where play goes when everyone follows one strategy: visits, first passages and lengths.

The visits x solve x = e + P'x, where e marks the start. Probability is pushed along the edges,
component by component. Unlike a sparse factorisation, that needs little memory beyond the graph.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.exact.proof import too_slow
from oddsmith.solver.engine.graph.components import ordered
from oddsmith.solver.engine.graph.links import Kinds, Links, open_edges
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.play.listed.arcs import Course, Sweep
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
_NOWHERE, _NO_CHOICE = np.empty(0, np.bool_), np.empty(0, np.int16)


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
    return _pushed(chain, _NO_CHOICE, start.astype(np.float64), stops, _NOWHERE)


def timeline(chain: Graph, ticks: Flags, done: Flags | None = None) -> Floats:
    """Return the chance that play crosses 0, 1, 2... edges that are `ticks` before it ends.

    Play also counts as ended at the root, or just after a tick, at a node that is `done`.
    """
    is_entry = np.zeros(len(chain), np.bool_)
    is_entry[chain.roots] = is_entry[chain.links.target[ticks]] = True
    entries = np.flatnonzero(is_entry)
    early = np.flatnonzero(_NOWHERE if done is None else done[entries])
    one_tick, waiting = _between_ticks(chain, ticks, entries), at_roots(chain)[entries]
    chances: list[float] = []
    while waiting.sum() * (1 + len(chances)) > TAIL:
        report("Measuring lengths", len(chances))
        chances.append(waiting[early].sum())
        waiting[early] = 0
        ended, waiting = one_tick(waiting * (waiting > _DUST))
        chances[-1] += ended
    return np.array(chances)


def _between_ticks(
    chain: Graph, ticks: Flags, entries: Ints
) -> Callable[[Floats], tuple[float, Floats]]:
    """Return a function that carries the chances at some entries on to the next tick.

    Like a `Sweep`, it returns the chance that play ends first, and the new chance at each entry.
    """
    if chain.main_cycle is not None:
        target = np.where(ticks, np.uint32(chain.leaves[0]), chain.links.target)
        order, _, cycles = ordered(
            replace(chain, links=chain.links._replace(target=target), roots=entries)
        )
        if len(cycles) == 0:
            course = Course(order, entries, ticks, _NOWHERE, _NO_CHOICE, counts_ends=True)
            return Sweep(chain, course)
    flow, pulse = _flow_from(chain, np.zeros(len(chain)), _DUST), np.zeros(2, np.int64)
    arguments = chain.links, chain.kinds, chain.cycles, _NO_CHOICE, ticks, _NOWHERE, flow, pulse

    def by_pushing(waiting: Floats) -> tuple[float, Floats]:
        flow.arriving[entries] = waiting
        flow.held[entries] = flow.seen[chain.leaves] = 0
        if not _push.call(*arguments):
            raise too_slow(chain.model)
        return flow.seen[chain.leaves].sum(), flow.held[entries]

    return by_pushing


def _flow_from(graph: Graph, start: Floats, dust: float = 0.0) -> Occupancy:
    nodes, kinds = len(graph), len(graph.kinds.chance)
    return Occupancy(start, np.zeros(nodes), np.zeros(nodes), np.zeros(kinds), dust)


def _pushed(graph: Graph, choice: Ints, start: Floats, stops: Flags, trapped: Flags) -> Occupancy:
    flow = _flow_from(graph, start)

    def drain(cycles: Ints) -> None:
        arguments = graph.links, graph.kinds, cycles, choice, stops, trapped, flow
        if not _push.run("Counting visits", len(graph), *arguments):
            raise too_slow(graph.model)

    if graph.main_cycle is not None:
        # It is swept once for what enters it, and once for all that ever comes round in it.
        drain(others := np.delete(graph.cycles, graph.main_cycle, axis=0))
        entries, sweep = _round_the_main_cycle(graph, choice, stops, trapped)
        if found := _coming_round(sweep, flow.arriving[entries]):
            flow.arriving[entries] = found[0]
            drain(others)
            flow.arriving[entries] = found[1]
            return flow
    drain(graph.cycles)
    return flow


def _round_the_main_cycle(
    graph: Graph, choice: Ints, stops: Flags, trapped: Flags
) -> tuple[Ints, Sweep]:
    """Return the nodes at which play comes round in the main cycle, and the sweep between them."""
    start, stop = graph.cycles[graph.main_cycle]
    order = np.arange(start, stop, dtype=np.uint32)
    order = order[~trapped[order]] if len(trapped) else order
    entries = graph.feedback[(graph.feedback >= start) & (graph.feedback < stop)]
    goes_back = graph.links.target >= graph.sources()
    course = Course(order, entries, goes_back, stops, choice, counts_ends=False)
    return entries, Sweep(graph, course)


def _coming_round(sweep: Sweep, waiting: Floats) -> tuple[Floats, Floats] | None:
    """Return all the chance that comes to each entry, and the little that is then still moving.

    Returns None if that takes so many sweeps that the component may have to be given up.
    """
    total, least = np.zeros(len(waiting)), _DRAINED * waiting.sum()
    for sweeps in range(_FEWEST_SWEEPS):
        if waiting.sum() <= least:
            return total, waiting
        report("Counting visits", sweeps)
        total += waiting
        waiting = sweep(waiting)[1]
    return None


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
