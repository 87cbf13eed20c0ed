"""Value iteration for seats that are not simply opposed: each mover picks its own best.

This need not converge. A player who is nearly indifferent can decide who else wins, and the
values then swing for ever. So once they are nearly settled, a choice needs four times the gain for
each time that it has already changed. The nearly indifferent player then stays put, and the rest
settle around that. This proves nothing: the strategy is evaluated and challenged afterwards.
"""

import math
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.exact.options import TIE
from oddsmith.solver.engine.graph.links import FREE, Kinds, Links, load_ahead
from oddsmith.solver.engine.graph.runs import END, IS_CYCLIC, START
from oddsmith.solver.engine.graph.scheduling import (
    IDLE,
    PEAK,
    RECORD,
    RUN,
    WORK,
    Cursor,
    WorkQueue,
    end_run,
    show_progress,
    take_run,
    work_through,
)
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.progress import STOP

SETTLED, _NEARLY_SETTLED = TIE / 100, 1e-5
_PATIENCE, _RESTLESS = 100, 5
"""Sweeps in a row that fail to cut the total change by 1%: to give up, and to calm down."""
_FIRST_GAIN, _PLACE_BITS = 1e-9, 10
_PLACE_MASK, _MOST_CHANGES = 2**_PLACE_BITS - 1, 20
_LANES = 4


class _Orders(NamedTuple):
    fixed: Ints
    held: Flags
    """Nodes whose values stay as they are; or empty."""
    habits: Ints
    """Each decision's choice so far, and in the higher bits how often that has changed."""
    settled: float


def first_guess(graph: Graph, leaves: Floats) -> Floats:
    """Guess every node's values.

    If play must end, any guess will do, and an even one has least to make up.
    """
    guess = leaves.mean() if graph.must_end else leaves.min(initial=0)
    values = np.full((len(graph), graph.model.seats), guess, np.float64)
    values[graph.leaves] = leaves
    return values


def settle(
    graph: Graph,
    values: Floats,
    fixed: Ints,
    habits: Ints,
    settled: float = SETTLED,
    cursor: Cursor | None = None,
) -> Ints:
    """Turn a guess into each seat's value, and return the choices. `habits` start as 0."""
    _sweep_all(graph, values, _Orders(fixed, np.empty(0, np.bool_), habits, settled), cursor)
    return np.where(graph.links.mover >= 0, habits & _PLACE_MASK, np.int16(FREE))


def by_lookahead(graph: Graph, values: Floats, fixed: Ints) -> Ints:
    """Return the first best choices, given the checkpoints' values, bit for bit like lookahead."""
    habits = np.zeros(len(graph), np.int16)
    _sweep_all(graph, values, _Orders(fixed, graph.checkpoint, habits, 0.0))
    _choose.run("Solving", None, graph.links, graph.kinds, values, habits)
    return habits


def _sweep_all(graph: Graph, values: Floats, orders: _Orders, cursor: Cursor | None = None) -> None:
    runs, threads = (graph.runs, 1) if cursor else graph.shared_runs()
    jobs = [(graph.links, graph.kinds, orders, values)] * threads
    work_through(_settle, "Solving", runs, jobs, cursor)


@Kernel
def _settle(
    links: Links,
    kinds: Kinds,
    orders: _Orders,
    values: Floats,
    queue: WorkQueue,
    place: Floats,
    pulse: Ints,
) -> bool:
    while take_run(queue, place):
        run = queue.runs[int(place[RUN])]
        start, stop = run[START], run[END]
        while place[IDLE] < _PATIENCE:
            if place[WORK] < 0 or pulse[STOP]:
                return True
            calm = place[RECORD] < _NEARLY_SETTLED * (stop - start) or place[IDLE] > _RESTLESS
            total = largest = 0.0
            for node in range(start, stop):
                if links.mover[node] != NOBODY and not (len(orders.held) and orders.held[node]):
                    change = _update(links, kinds, orders, values, node, calm)
                    total, largest = total + change, max(largest, change)
            place[WORK] -= stop - start
            if not run[IS_CYCLIC] or largest <= orders.settled:
                break
            place[IDLE] += 1
            # At first the change grows, as news of the end spreads.
            if total < 0.99 * place[RECORD] or total > 1.01 * place[PEAK]:
                place[RECORD], place[IDLE], place[PEAK] = total, 0, max(total, place[PEAK])
            way = math.log(place[RECORD] / (stop - start)) / math.log(max(orders.settled, SETTLED))
            show_progress(run, way, pulse)
        show_progress(run, 1, pulse)
        end_run(queue, place)
    return True


@helper
def _decide(
    links: Links, kinds: Kinds, orders: _Orders, values: Floats, node: int, calm: bool
) -> int:
    best, habit = _first_best(links, kinds, values, node), orders.habits[node]
    earlier, changes = habit & _PLACE_MASK, habit >> _PLACE_BITS
    if orders.fixed[node] != FREE:
        best = orders.fixed[node]
    elif changes and best != earlier:
        first, mover = links.first[node], links.mover[node]
        gain = _beyond(links, kinds, values, first + best, mover)
        gain -= _beyond(links, kinds, values, first + earlier, mover)
        best = best if gain > _FIRST_GAIN * 4.0**changes else earlier
    if best != earlier:
        orders.habits[node] = best | min(changes + calm, _MOST_CHANGES) << _PLACE_BITS
    return best


@helper
def _update(
    links: Links, kinds: Kinds, orders: _Orders, values: Floats, node: int, calm: bool
) -> float:
    is_chance, last = links.mover[node] == CHANCE, values.shape[1] - 1
    begin, end = links.first[node], links.first[node + 1]
    if not is_chance:
        begin = np.uint32(begin + _decide(links, kinds, orders, values, node, calm))
        end = np.uint32(begin + 1)
    change = 0.0
    # Seats go four at a time, to share the walk over the edges; the last one makes up the number.
    for first in range(0, last + 1, _LANES):
        seats = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a = b = c = d = 0.0
        edge = begin
        while edge != end:
            load_ahead(links, edge, values)
            weight = kinds.chance[links.kind[edge]] if is_chance else 1.0
            a += weight * _beyond(links, kinds, values, edge, seats[0])
            b += weight * _beyond(links, kinds, values, edge, seats[1])
            c += weight * _beyond(links, kinds, values, edge, seats[2])
            d += weight * _beyond(links, kinds, values, edge, seats[3])
            edge = np.uint32(edge + 1)
        change = max(change, _set(values, node, seats[0], a), _set(values, node, seats[1], b))
        change = max(change, _set(values, node, seats[2], c), _set(values, node, seats[3], d))
    return change


@helper
def _set(values: Floats, node: int, seat: int, new: float) -> float:
    old, values[node, seat] = values[node, seat], new
    return abs(new - old)


@helper
def _first_best(links: Links, kinds: Kinds, values: Floats, node: int) -> int:
    mover, first = links.mover[node], links.first[node]
    best = -math.inf
    for edge in range(first, links.first[node + 1]):
        load_ahead(links, edge, values)
        best = max(best, _beyond(links, kinds, values, edge, mover))
    place = 0
    while _beyond(links, kinds, values, first + place, mover) < best - TIE:
        place += 1
    return place


@helper
def _beyond(links: Links, kinds: Kinds, values: Floats, edge: int, seat: int) -> float:
    kind = links.kind[edge]
    return values[links.target[edge], kinds.seat[kind, seat]] + kinds.gain[kind, seat]


@Kernel
def _choose(links: Links, kinds: Kinds, values: Floats, choice: Ints, pulse: Ints) -> None:
    for node in range(len(values)):
        choice[node] = _first_best(links, kinds, values, node) if links.mover[node] >= 0 else FREE
