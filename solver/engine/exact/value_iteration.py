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

from oddsmith.solver.engine.exact.acceleration import (
    History,
    adopt_guess,
    blank_history,
    improve,
    note_guess,
    note_residual,
)
from oddsmith.solver.engine.graph.links import FREE, Kinds, Links, load_ahead
from oddsmith.solver.engine.graph.runs import END, START
from oddsmith.solver.engine.graph.scheduling import (
    IDLE,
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
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import borrowed
from oddsmith.solver.runtime.jit.lanes import Lanes, if_above, lane_of, pair
from oddsmith.solver.runtime.progress import STOP

UP, DOWN = 1.0, -1.0
NO_SEAT, OWN_SEAT, OTHER_SEATS = range(3)
"""In working out a seat's value: who may leave the given choices."""
_FEWEST_IDLE, _MOST_IDLE_WORK = 2000, 3e9
"""A large component gets fewer sweeps before it is given up, but at least so many."""
_WORTH_SHOWING = 10_000
_PATIENCE = 20
"""Accelerated sweeps in a row that may fail to set a record, before plain ones take over."""


class Task(NamedTuple):
    """A task says which bound the sweeps work toward, and who keeps to which choices."""

    choice: Ints
    unbound: int
    shared: bool
    """Whether all seats want the same. If not, each one's value is what it can guarantee."""
    fewest: bool
    steered: bool
    """Whether to take short cuts. If not, values climb from the least payoff."""
    most_idle: int
    """Sweeps without a record after which to give up."""
    gain: Floats
    """What each kind of edge adds to each value."""
    side: float
    rounding: float
    """The most that one average can be off by in floating point."""
    slack: float
    plausible: tuple[float, float]
    """A range that guesses are kept in. From a wild one, the way back can take for ever."""


class _Sweep(NamedTuple):
    values: Floats
    seat: Ints
    gain: Floats


def iterate(
    graph: Graph, task: Task, values: Floats, cursor: Cursor | None = None, only: Ints | None = None
) -> bool:
    """Turn `values`, which hold the leaves' values and a guess elsewhere, into bounds.

    `only` has some of the graph's runs. Returns False if it gave up.
    """
    if only is not None:
        runs, threads = only, 1
    else:
        runs, threads = (graph.runs, 1) if cursor else graph.shared_runs()
    spans = np.searchsorted(graph.feedback, runs[:, [START, END]])
    size = int(np.diff(spans).max(initial=0)) * values.shape[1]
    shared = graph.links, graph.kinds, (graph.feedback, spans), task, values
    jobs = [(*shared, blank_history(size)) for _ in range(threads)]
    stage = "Checking replies" if task.unbound else "Solving"
    return work_through(iterate_runs, stage, runs, jobs, cursor)


@Kernel
def iterate_runs(
    links: Links,
    kinds: Kinds,
    feedback_by_run: tuple[Ints, Ints],
    task: Task,
    values: Floats,
    history: History,
    queue: WorkQueue,
    place: Floats,
    pulse: Ints,
) -> bool:
    """Sweep runs of nodes until they settle, and return False on giving up."""
    all_feedback, spans = feedback_by_run
    while take_run(queue, place):
        run, span = queue.runs[int(place[RUN])], spans[int(place[RUN])]
        start, stop, feedback = run[START], run[END], all_feedback[span[0] : span[1]]
        size, steps = len(feedback) * values.shape[1], 0
        most_idle = min(task.most_idle, max(_FEWEST_IDLE, _MOST_IDLE_WORK / (stop - start)))
        while True:
            if place[WORK] < 0 or pulse[STOP]:
                return True
            note_guess(history, feedback, values)
            if values.shape[1] == 2 == kinds.seat.shape[1]:
                # Told that there are two seats, the compiler makes far shorter code.
                of_two = _Sweep(
                    borrowed(values, 2), borrowed(kinds.seat, 2), borrowed(task.gain, 2)
                )
                _bellman_backup(links, kinds.chance, task, of_two, start, stop)
            else:
                sweep = _Sweep(values, kinds.seat, task.gain)
                _bellman_backup(links, kinds.chance, task, sweep, start, stop)
            place[WORK] -= stop - start
            miss = note_residual(history, task.side, task.slack * task.steered, feedback, values)
            if miss == 0:
                break
            place[IDLE] += 1
            if task.steered:
                if miss < 0.999 * place[RECORD] and place[IDLE] <= _PATIENCE:
                    place[RECORD], place[IDLE] = miss, 0
                improve(history, size, steps if place[IDLE] < _PATIENCE else 0)
                steps = steps + 1 if adopt_guess(history, task.plausible, feedback, values) else 0
            if place[IDLE] > most_idle:
                return False
            if stop - start > _WORTH_SHOWING:
                show_progress(run, math.log(miss) / math.log(task.slack), pulse)
        show_progress(run, 1, pulse)
        end_run(queue, place)
    return True


@helper
def _bellman_backup(
    links: Links, chances: Floats, task: Task, sweep: _Sweep, start: int, stop: int
) -> None:
    values, lowest = sweep.values, pair(-math.inf, -math.inf)
    for node in range(start, stop):
        mover = links.mover[node]
        if mover == NOBODY:
            continue
        begin, end = links.first[node], links.first[node + 1]
        # Seats go two at a time, to share the walk over the edges; an odd one out goes twice.
        for left in range(0, values.shape[1], 2):
            right, most = min(left + 1, values.shape[1] - 1), lowest
            if mover == CHANCE:
                mean, least = pair(task.side, task.side) * task.rounding, lowest * -1.0
                for edge in range(begin, end):
                    load_ahead(links, edge, values)
                    own = _beyond(links, sweep, edge, left, right)
                    mean = mean + chances[links.kind[edge]] * own
                    least, most = if_above(least, own, own, least), if_above(own, most, own, most)
                mean = if_above(mean, most, most, mean)
                found = if_above(least, mean, least, mean)
            else:
                ups = pair(preference(task, mover, left), preference(task, mover, right))
                for edge in range(begin, end):
                    load_ahead(links, edge, values)
                    own = ups * _beyond(links, sweep, edge, left, right)
                    most = if_above(own, most, own, most)
                found = ups * most
                if task.choice[node] != FREE:
                    own = _beyond(links, sweep, begin + task.choice[node], left, right)
                    binds = pair(
                        is_bound(task, node, mover, left), is_bound(task, node, mover, right)
                    )
                    found = if_above(binds, 0.0, own, found)
            values[node, left], values[node, right] = lane_of(found, 0), lane_of(found, 1)


@helper
def preference(task: Task, mover: int, seat: int) -> float:
    """Return 1 if the mover wants the seat's value to be large, and -1 if small."""
    return 2.0 * ((task.shared | (mover == seat)) != task.fewest) - 1.0


@helper
def is_bound(task: Task, node: int, mover: int, seat: int) -> bool:
    """Say whether the mover keeps to the given choice, as far as the seat's value goes."""
    return task.choice[node] != FREE and task.unbound != (
        OWN_SEAT if mover == seat else OTHER_SEATS
    )


@helper
def _beyond(links: Links, sweep: _Sweep, edge: int, left: int, right: int) -> Lanes:
    (values, seat, gain), kind, target = sweep, links.kind[edge], links.target[edge]
    there = pair(values[target, seat[kind, left]], values[target, seat[kind, right]])
    return there + pair(gain[kind, left], gain[kind, right])
