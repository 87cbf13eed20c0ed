"""How often each state and event comes up when everyone follows one strategy.

The visits x solve x = e + P'x, where e marks the root. Probability is pushed along the edges,
component by component. Unlike a sparse factorisation, that needs no memory beyond the graph.
"""

from dataclasses import dataclass

import numpy as np

from solver.arrays import Flags, Floats, Ints
from solver.compiling import Kernel, helper
from solver.description.moves import CHANCE, NOBODY
from solver.engine.graph import Graph
from solver.engine.links import Kinds, Links, open_edges
from solver.progress import DONE, STOP

_DRAINED = 1e-17
"""A component is done when this share of the probability that entered it is still moving."""


@dataclass(frozen=True)
class Visits:
    """Expected numbers per game, counted up to the point where play can no longer end."""

    nodes: Floats
    events: dict[str, float]
    endless: float
    """The chance that the game never ends."""


def visits(graph: Graph, choice: Ints) -> Visits:
    arriving, seen = np.zeros(len(graph)), np.zeros(len(graph))
    crossed = np.zeros(len(graph.kinds.chance))
    arriving[graph.roots] = 1
    ends = graph.can_end(choice)
    flow = (arriving, seen, crossed)
    _push.run(
        "Counting visits", len(graph), graph.links, graph.kinds, graph.cycles, choice, ends, flow
    )
    events = {
        name: float(crossed @ (graph.kinds.events >> number & 1))
        for number, name in enumerate(graph.model.game.events)
    }
    return Visits(seen, events, float(seen[~ends].sum()))


@Kernel
def _push(
    links: Links,
    kinds: Kinds,
    cycles: Ints,
    choice: Ints,
    ends: Flags,
    flow: tuple[Floats, Floats, Floats],
    pulse: Ints,
) -> None:
    arriving, seen, _ = flow
    stop = len(seen)
    for run in range(2 * len(cycles) - 1, -2, -1):
        start = cycles[run // 2, run % 2] if run >= 0 else 0
        entered, moving = 0.0, 1.0
        while moving > _DRAINED * entered and not pulse[STOP]:
            moving = 0.0
            for node in range(stop - 1, start - 1, -1):
                mass, arriving[node] = arriving[node], 0.0
                seen[node] += mass
                moving += mass
                if mass > 0 and ends[node] and links.mover[node] != NOBODY:
                    _pass_on(links, kinds, choice, flow, node, mass)
            entered = max(entered, moving)
        stop = start
        pulse[DONE] = len(seen) - stop


@helper
def _pass_on(
    links: Links,
    kinds: Kinds,
    choice: Ints,
    flow: tuple[Floats, Floats, Floats],
    node: int,
    mass: float,
) -> None:
    arriving, _, crossed = flow
    begin, end = open_edges(links, choice, node)
    for edge in range(begin, end):
        kind = links.kind[edge]
        share = mass * kinds.chance[kind] if links.mover[node] == CHANCE else mass
        arriving[links.target[edge]] += share
        crossed[kind] += share
