"""Marking the nodes from which play can get to marked ones."""

import math
from typing import NamedTuple

from oddsmith.solver.engine.graph.links import Kinds, Links, open_edges
from oddsmith.solver.engine.graph.runs import END, IS_CYCLIC, START
from oddsmith.solver.engine.graph.scheduling import RUN, WorkQueue, end_run, show_progress, take_run
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.progress import STOP


class Conduct(NamedTuple):
    """How the seats choose. Whatever is left open, every way of choosing must get there."""

    choice: Ints
    binds_all: bool
    """If not, then in a seat's own column of the marks, `choice` binds that seat alone."""
    upper: Floats
    """Two seats' upper bounds, or no rows. In its own column a seat then leaves out the options
    that give the other more than `leeway` beyond what the node does."""
    leeway: float


@Kernel
def spread(
    links: Links,
    kinds: Kinds,
    conduct: Conduct,
    marked: Flags,
    queue: WorkQueue,
    place: Floats,
    pulse: Ints,
) -> bool:
    """Mark every node from which play can get to one that is marked."""
    while take_run(queue, place):
        run, again = queue.runs[int(place[RUN])], True
        while again:
            if pulse[STOP]:
                return True
            news = waiting = False
            for node in range(run[START], run[END]):
                for lane in range(marked.shape[1]):
                    if not marked[node, lane]:
                        leads = marked[node, lane] = _leads(
                            links, kinds, conduct, marked, node, lane
                        )
                        news |= leads
                        waiting |= not leads
            again = news and waiting and run[IS_CYCLIC] == 1
        show_progress(run, 1, pulse)
        end_run(queue, place)
    return True


@helper
def _leads(
    links: Links, kinds: Kinds, conduct: Conduct, marked: Flags, node: int, lane: int
) -> bool:
    mover = links.mover[node]
    bound = conduct.binds_all or lane == mover
    begin, end = open_edges(links, conduct.choice[: len(conduct.choice) * bound], node)
    selective = len(conduct.upper) > 0 and lane == mover and end - begin > 1
    most = conduct.upper[node, 1 - lane] + conduct.leeway if selective else math.inf
    for edge in range(begin, end):
        child = links.target[edge]
        there = int(kinds.seat[links.kind[edge], lane]) if marked.shape[1] > 1 else 0
        if mover == CHANCE:
            if marked[child, there]:
                return True
        elif not (marked[child, there] or (selective and conduct.upper[child, 1 - there] > most)):
            return False
    return mover != CHANCE
