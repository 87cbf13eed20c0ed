"""Marking the nodes from which play can get to marked ones."""

import math
from typing import NamedTuple

from solver.arrays import Flags, Floats, Ints
from solver.compiling import Kernel, helper
from solver.description.moves import CHANCE
from solver.engine.links import Kinds, Links, open_edges, run_stop
from solver.progress import STOP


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
    links: Links, kinds: Kinds, cycles: Ints, conduct: Conduct, marked: Flags, pulse: Ints
) -> None:
    done = 0
    for run in range(2 * len(cycles) + 1):
        stop = run_stop(cycles, run, len(marked))
        again = True
        while again and not pulse[STOP]:
            news = waiting = False
            for node in range(done, stop):
                for lane in range(marked.shape[1]):
                    if not marked[node, lane]:
                        marked[node, lane] = _leads(links, kinds, conduct, marked, node, lane)
                        news |= marked[node, lane]
                        waiting |= not marked[node, lane]
            again = news and waiting
        done = stop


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
