"""Value iteration toward one side's bound, a component at a time.

A sweep applies T to a component's nodes in order. It reads old values only at the *feedback*
nodes, those that some edge reaches before their turn. So if no feedback value rose in a sweep, then
T(U) <= U holds at every node. Lower bounds mirror this.

Usually the feedback values are steered to a little slack beyond their fixed point, by whatever
short cut gets there, until that test passes. Where best play may never end there is no such point,
and they climb from the least payoff until floating point stops them.

An average is never rounded past the largest of its terms, so rounding cannot feed on itself in a
cycle that players can stay in.
"""

import math
from typing import NamedTuple

import numpy as np

from solver.arrays import Floats, Ints
from solver.compiling import Kernel, helper
from solver.description.moves import CHANCE, NOBODY
from solver.engine.acceleration import History, blank_history, improve
from solver.engine.bursts import (
    FINISHED,
    GAVE_UP,
    IDLE,
    PAUSED,
    RECORD,
    RUN,
    WORK,
    Cursor,
    finish_run,
)
from solver.engine.graph import Graph
from solver.engine.links import FREE, Kinds, Links, load_ahead, run_stop
from solver.progress import DONE, STOP

UP, DOWN = 1.0, -1.0
_PATIENCE = 20
"""Accelerated sweeps in a row that may fail to set a record, before plain ones take over."""

Seat = np.uint8
"""Unsigned, like the other indices here, so that Numba adds no test for negative ones."""
Terms = tuple[float, float, float]
"""The mean, the least and the most of the values that a node leads to."""


class Task(NamedTuple):
    choice: Ints
    reply: bool
    """Whether each seat's value is that of its best reply, with `choice` binding the others."""
    fewest: bool
    steered: bool
    """Whether to take short cuts. If not, values climb from the least payoff."""
    most_idle: int
    """Sweeps without a record after which to give up; 0 for never."""
    gain: Floats
    """What each kind of edge adds to the value."""
    side: float
    rounding: float
    """The most that one average can be off by in floating point."""
    slack: float
    plausible: tuple[float, float]
    """A range that guesses are kept in. From a wild one, the way back can take for ever."""
    one: int = 1
    """A loop step that LLVM cannot see through, so that it leaves short loops rolled up."""


def iterate(graph: Graph, task: Task, values: Floats, cursor: Cursor) -> bool:
    """Turn `values`, which hold the leaves' values and a guess elsewhere, into bounds.

    Returns False if it gave up.
    """
    spans = np.searchsorted(graph.feedback, graph.cycles)
    history = blank_history(int(np.diff(spans).max(initial=0)) * values.shape[1])
    arguments = graph.links, graph.kinds, (graph.cycles, spans, graph.feedback), task, history
    stage = "Checking replies" if task.reply else "Solving"
    return cursor.follow(lambda place: _iterate.run(stage, len(graph), *arguments, values, place))


@Kernel
def _iterate(
    links: Links,
    kinds: Kinds,
    cycles: tuple[Ints, Ints, Ints],
    task: Task,
    history: History,
    values: Floats,
    place: Floats,
    pulse: Ints,
) -> int:
    runs, spans, all_feedback = cycles
    for run in range(int(place[RUN]), 2 * len(runs) + 1):
        start = run_stop(runs, run - 1, len(values)) if run else 0
        stop = run_stop(runs, run, len(values))
        first, last = (spans[run // 2, 0], spans[run // 2, 1]) if run % 2 else (0, 0)
        feedback = all_feedback[first:last]
        size, steps = len(feedback) * values.shape[1], 0
        while True:
            if place[WORK] < 0 or pulse[STOP]:
                return PAUSED
            _note_guess(history, feedback, values)
            _sweep(links, kinds, task, values, start, stop)
            place[WORK] -= stop - start
            miss = _note_residual(history, task, feedback, values)
            if miss == 0:
                break
            if task.steered:
                place[IDLE] += 1
                if miss < 0.999 * place[RECORD] and place[IDLE] <= _PATIENCE:
                    place[RECORD], place[IDLE] = miss, 0
                improve(history, size, steps if place[IDLE] < _PATIENCE else 0)
                steps = steps + 1 if _adopt_guess(history, task, feedback, values) else 0
                if 0 < task.most_idle < place[IDLE]:
                    return GAVE_UP
            way = math.log(miss) / math.log(task.slack)
            pulse[DONE] = start + (stop - start) * min(1.0, max(0.0, way))
        finish_run(place)
        pulse[DONE] = stop
    return FINISHED


@helper
def _note_guess(history: History, feedback: Ints, values: Floats) -> None:
    for place in range(len(feedback)):
        for seat in range(values.shape[1]):
            history.guess[place * values.shape[1] + seat] = values[feedback[place], seat]


@helper
def _adopt_guess(history: History, task: Task, feedback: Ints, values: Floats) -> bool:
    """Returns whether all of it was plausible. If not, what led to it is best forgotten."""
    low, high = task.plausible
    plausible = True
    for place in range(len(feedback)):
        for seat in range(values.shape[1]):
            guess = history.guess[place * values.shape[1] + seat]
            plausible &= low <= guess <= high
            values[feedback[place], seat] = min(guess, high) if guess > low else low
    return plausible


@helper
def _note_residual(history: History, task: Task, feedback: Ints, values: Floats) -> float:
    """Returns the worst miss, or 0 if every value moved inward, and by at most twice the slack."""
    slack = task.slack if task.steered else 0.0
    miss = 0.0
    for place in range(len(feedback)):
        for seat in range(values.shape[1]):
            entry = place * values.shape[1] + seat
            inward = task.side * (history.guess[entry] - values[feedback[place], seat])
            history.residual[entry] = task.side * (slack - inward)
            if not 0 <= inward <= 2 * slack:
                miss = max(miss, abs(slack - inward))
    return miss


@helper
def _sweep(links: Links, kinds: Kinds, task: Task, values: Floats, start: int, stop: int) -> None:
    seats = values.shape[1]
    for node in range(np.uint32(start), np.uint32(stop)):
        if links.mover[node] == NOBODY:
            continue
        # Seats go two at a time, to share the walk over the edges; an odd one out goes twice.
        for pair in range(0, seats, 2):
            left, right = Seat(pair), Seat(min(pair + 1, seats - 1))
            first = second = (0.0, math.inf, -math.inf)
            edge, end = links.first[node], links.first[node + np.uint32(1)]
            while edge != end:
                load_ahead(links, edge, values)
                chance = kinds.chance[links.kind[edge]]
                first = _with(first, chance, _beyond(links, kinds, task, values, edge, left))
                second = _with(second, chance, _beyond(links, kinds, task, values, edge, right))
                edge = np.uint32(edge + task.one)
            values[node, left], values[node, right] = (
                _value(links, kinds, task, values, node, left, first),
                _value(links, kinds, task, values, node, right, second),
            )


@helper
def _value(
    links: Links, kinds: Kinds, task: Task, values: Floats, node: int, seat: Seat, terms: Terms
) -> float:
    mean, least, most = terms
    if links.mover[node] == CHANCE:
        mean += task.side * task.rounding
        mean = most if mean > most else mean
        return least if mean < least else mean
    own = np.int8(seat) == links.mover[node]
    if task.choice[node] == FREE or (own and task.reply):
        return most if own != task.fewest else least
    return _beyond(links, kinds, task, values, links.first[node] + task.choice[node], seat)


@helper
def _beyond(links: Links, kinds: Kinds, task: Task, values: Floats, edge: int, seat: Seat) -> float:
    kind = links.kind[edge]
    return values[links.target[edge], kinds.seat[kind, seat]] + task.gain[kind]


@helper
def _with(terms: Terms, chance: float, value: float) -> Terms:
    mean, least, most = terms
    return mean + chance * value, value if value < least else least, value if value > most else most
