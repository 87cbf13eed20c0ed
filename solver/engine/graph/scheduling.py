"""Working through a graph's runs: on several threads, or on one in bursts that can be saved.

A run's result depends only on the runs that it leads to, so not on the threads. A burst ends after
a set amount of work, never at a set time, so a solve that is taken up again takes the same steps.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.graph.runs import BEFORE, END, NEEDS, START
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import read_shared, take_number
from oddsmith.solver.runtime.progress import DONE, STOP, watch
from oddsmith.solver.runtime.threads import share_out

RUN, IDLE, RECORD, PEAK, WORK = range(5)
"""A thread's place: the run in hand or -1, its sweeps since the last record, that record, its worst
sweep, and the nodes that this burst may still sweep."""
_TAKEN, _ENDED = range(2)
_BURST, _LOOKS, _NAP_SECONDS = 1e8, 200_000, 1e-4


class WorkQueue(NamedTuple):
    """This has the runs that threads take one by one."""

    runs: Ints
    counts: Ints
    """The runs that threads have taken, and those that they have ended."""


@helper
def take_run(queue: WorkQueue, place: Floats) -> bool:
    """Take the next run if need be, and say whether the thread can go on with the one at
    its place.
    """
    if place[RUN] < 0:
        place[RUN] = take_number(queue.counts, _TAKEN)
    if place[RUN] >= len(queue.runs):
        return False
    for _ in range(_LOOKS):
        if read_shared(queue.counts, _ENDED) >= queue.runs[int(place[RUN]), NEEDS]:
            return True
    return False


@helper
def end_run(queue: WorkQueue, place: Floats) -> None:
    """Count a thread's run as done, and clear its place for the next."""
    take_number(queue.counts, _ENDED)
    place[RUN], place[IDLE], place[RECORD], place[PEAK] = -1, 0, math.inf, 0


@helper
def show_progress(run: Ints, share: float, pulse: Ints) -> None:
    """Report that a share of one run is done."""
    pulse[DONE] = run[BEFORE] + (run[END] - run[START]) * min(1.0, max(0.0, share))


def first_place() -> Floats:
    """Return the place of a thread that has taken no run yet."""
    return np.array([-1, 0, math.inf, 0, math.inf])


@dataclass(frozen=True)
class Cursor:
    """This marks how far a solve has come, so that it can be saved `between` its bursts."""

    place: Floats = field(default_factory=first_place)
    between: Callable[[], None] = lambda: None


def work_through(
    kernel: Kernel,
    stage: str,
    runs: Ints,
    jobs: Sequence[Sequence[Any]],
    cursor: Cursor | None = None,
    ended: int = 0,
) -> bool:
    """Run a kernel over all the runs.

    Each thread has a job of arguments, to which a queue, a place and a pulse are added.

    The kernel is called until all runs have ended, or it gives up by returning False. With no
    cursor, so many runs may have `ended` already.
    """
    nodes = int(runs[:, END].max(initial=0))
    if cursor is None:
        return _side_by_side(kernel, stage, nodes, WorkQueue(runs, np.full(2, ended)), jobs)
    place = cursor.place
    queue = WorkQueue(runs, np.array([place[RUN] + 1, max(0, place[RUN])], np.int64))
    while True:
        place[WORK] = _BURST
        if not kernel.run(stage, nodes, *jobs[0], queue, place) or place[RUN] >= len(runs):
            finished, place[:] = place[RUN] >= len(runs), first_place()
            return bool(finished)
        cursor.between()


def _side_by_side(
    kernel: Kernel, stage: str, nodes: int, queue: WorkQueue, jobs: Sequence[Sequence[Any]]
) -> bool:
    compiled = kernel.compiled_for(*jobs[0], queue, first_place(), np.zeros(2, np.int64))

    def work(pulse: Ints) -> bool:
        def do(_: int, job: Sequence[Any]) -> None:
            place = first_place()
            while not pulse[STOP]:
                if not compiled(*job, queue, place, pulse):
                    pulse[STOP] = 1
                elif place[RUN] >= len(queue.runs):
                    return
                time.sleep(_NAP_SECONDS)

        share_out(jobs, do, len(jobs))
        return not pulse[STOP]

    return watch(stage, nodes, work)
