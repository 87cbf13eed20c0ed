"""Marking the nodes from which play can get to marked ones."""

from solver.arrays import Flags, Ints
from solver.compiling import Kernel, helper
from solver.description.moves import CHANCE
from solver.engine.links import FREE, Kinds, Links, run_stop
from solver.progress import STOP


@Kernel
def spread(
    links: Links, kinds: Kinds, cycles: Ints, choice: Ints, marked: Flags, pulse: Ints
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
                        marked[node, lane] = _leads(links, kinds, choice, marked, node, lane)
                        news |= marked[node, lane]
                        waiting |= not marked[node, lane]
            again = news and waiting
        done = stop


@helper
def _leads(links: Links, kinds: Kinds, choice: Ints, marked: Flags, node: int, lane: int) -> bool:
    by_seat = marked.shape[1] > 1
    mover, begin, end = links.mover[node], int(links.first[node]), int(links.first[node + 1])
    if mover >= 0 and choice[node] != FREE and (lane == mover or not by_seat):
        begin += choice[node]
        end = begin + 1
    hits = 0
    for edge in range(begin, end):
        hits += marked[links.target[edge], kinds.seat[links.kind[edge], lane] if by_seat else 0]
    return hits > 0 if mover == CHANCE else hits == end - begin
