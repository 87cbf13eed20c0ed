"""Value iteration for seats that are not simply opposed: each mover picks its own best.

This need not converge. A player who is nearly indifferent can decide who else wins, and the
values then swing for ever. So it stops when it makes no more headway, and proves nothing: the
strategy it ends on is evaluated and challenged afterwards.
"""

import math

import numpy as np

from solver.arrays import Floats, Ints
from solver.compiling import Kernel, helper
from solver.description.moves import CHANCE, NOBODY
from solver.engine.choices import TIE
from solver.engine.graph import Graph
from solver.engine.links import FREE, Kinds, Links, run_stop
from solver.progress import DONE, STOP

_SETTLED = TIE / 100
_PATIENCE = 50
"""Sweeps in a row that may fail to cut the total change by a hundredth."""


def settle(graph: Graph, leaves: Floats, fixed: Ints) -> Floats:
    """Each seat's value at each node, when movers who are not `fixed` take their first best."""
    values = np.full((len(graph), graph.model.seats), leaves.min(initial=0), np.float64)
    values[graph.leaves] = leaves
    _settle.run("Solving", len(graph), graph.links, graph.kinds, graph.cycles, fixed, values)
    return values


@Kernel
def _settle(
    links: Links, kinds: Kinds, cycles: Ints, fixed: Ints, values: Floats, pulse: Ints
) -> None:
    done = 0
    for run in range(2 * len(cycles) + 1):
        stop = run_stop(cycles, run, len(values))
        record, idle = math.inf, 0
        while idle < _PATIENCE and not pulse[STOP]:
            total = largest = 0.0
            for node in range(done, stop):
                change = _update(links, kinds, fixed, values, node)
                total, largest = total + change, max(largest, change)
            if run % 2 == 0 or largest <= _SETTLED:
                break
            record, idle = (total, 0) if total < 0.99 * record else (record, idle + 1)
            left = min(1.0, math.log(largest / _SETTLED) / -math.log(_SETTLED))
            pulse[DONE] = stop - (stop - done) * left
        done = pulse[DONE] = stop


@helper
def _update(links: Links, kinds: Kinds, fixed: Ints, values: Floats, node: int) -> float:
    mover = links.mover[node]
    if mover == NOBODY:
        return 0.0
    begin, end = links.first[node], links.first[node + 1]
    if mover != CHANCE:
        place = fixed[node] if fixed[node] != FREE else _first_best(links, kinds, values, node)
        begin = np.uint32(begin + place)
        end = np.uint32(begin + 1)
    change = 0.0
    for seat in range(values.shape[1]):
        new = 0.0
        for edge in range(begin, end):
            weight = kinds.chance[links.kind[edge]] if mover == CHANCE else 1.0
            new += weight * _beyond(links, kinds, values, edge, seat)
        change = max(change, abs(new - values[node, seat]))
        values[node, seat] = new
    return change


@helper
def _first_best(links: Links, kinds: Kinds, values: Floats, node: int) -> int:
    mover, first = links.mover[node], links.first[node]
    best = -math.inf
    for edge in range(first, links.first[node + 1]):
        best = max(best, _beyond(links, kinds, values, edge, mover))
    place = 0
    while _beyond(links, kinds, values, first + place, mover) < best - TIE:
        place += 1
    return place


@helper
def _beyond(links: Links, kinds: Kinds, values: Floats, edge: int, seat: int) -> float:
    return values[links.target[edge], kinds.seat[links.kind[edge], seat]]
