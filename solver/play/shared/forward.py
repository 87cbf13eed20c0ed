"""Where play goes under a profile, and how a count of events or of points is distributed."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.solver.engine.exact.proof import too_slow
from oddsmith.solver.engine.graph.mixtures import MIXTURES
from oddsmith.solver.engine.graph.runs import END, IS_CYCLIC, START
from oddsmith.solver.play.shared.carrying import GOES_ON, TAKEN, VECTOR, Count, Pool, carry
from oddsmith.solver.play.shared.flowing import (
    OUT_OF_ROWS,
    TOO_SLOW,
    Course,
    Flow,
    Stops,
    Stretch,
    push,
)
from oddsmith.solver.play.shared.lasting import longest
from oddsmith.solver.play.shared.play import TiledPlay
from oddsmith.solver.runtime.accuracy import TAIL
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.jit.compiling import Kernel
from oddsmith.solver.runtime.memory import spare_bytes
from oddsmith.solver.runtime.progress import report

_DUST, _NEGLIGIBLE = 1e-20, TAIL / 100
_SLOTS_AT_ONCE, _LONGEST_ROW = 2**24, 2**16
_NONE, NO_FLAGS = np.empty(0), np.empty(0, np.bool_)


class Forward:
    """Passes that carry chances along shared turns, between the places of a `Course`.

    With no profile they follow best play, which is worked out as they go.
    """

    def __init__(self, play: TiledPlay, profile: Sequence[Ints] | None) -> None:
        graph, tables, plan = play.graph, play.graph.tables, play.sweeper.plan
        self._play, self._profile = play, profile
        self.seats = seats = play.model.seats if graph.renames_seats else 1
        next_seat = (np.arange(seats) - tables.kinds.seat[:, :1].astype(np.int64)) % seats
        is_cyclic = np.repeat(plan.runs[:, IS_CYCLIC] == 1, np.diff(plan.first_system))
        self.model, self.kinds = play.model, (tables.turns.kinds, tables.kinds)
        """Inside a turn, and of the exits."""
        self.course = Course(
            *(graph.shapes, tables.turns.kinds.chance, tables.copies, tables.target, tables.kind),
            *(next_seat, plan.first_member, plan.member, is_cyclic),
        )
        self.start = np.zeros(len(tables.keys) * seats)
        self.start[tables.firsts * seats + graph.root_seat] = 1
        self.ends = (tables.ends[:, None] * seats + np.arange(seats)).ravel()
        """The places where the game is over."""
        self.error = 0.0
        """The most chance that a pass with no counter has dropped so far."""
        self.table_error = 0.0
        """The same for one with a counter, which may also put some at the end of a range."""

    def stretches(self, from_the_end: bool = False) -> Iterator[Stretch]:
        """Yield the parts of the course in the order of play, or else from the last."""
        plan, first = self._play.sweeper.plan, self._play.graph.first
        if self._profile:
            choices = self._profile[0], self._profile[-1]
            systems, are_alike = len(self.course.is_cyclic), choices[0] is choices[1]
            yield Stretch(0, systems, choices, first, MIXTURES.chances, are_alike)
            return
        within, borders = np.zeros_like(first), self._borders
        numbers = range(len(borders) - 1)
        for done, number in enumerate(numbers if from_the_end else reversed(numbers)):
            report("Following play", done, len(numbers))
            start, stop = borders[number : number + 2]
            low, high = int(plan.first_system[start]), int(plan.first_system[stop])
            own = plan.member[plan.first_member[low] : plan.first_member[high]]
            ends = (slots := first[own + 1] - first[own]).cumsum()
            within[own], choice = ends - slots, np.empty(ends[-1], np.int16)
            self._play.choose(
                range(plan.runs[start, START], plan.runs[stop - 1, END]), within, choice
            )
            yield Stretch(low, high, (choice, choice), within, MIXTURES.chances, True)

    @cached_property
    def _borders(self) -> list[int]:
        """Between runs, so that the choices of those in between take little room."""
        plan, slots = self._play.sweeper.plan, np.diff(self._play.graph.first)
        before = np.r_[0, slots[plan.member].cumsum()][plan.first_member[plan.first_system[:-1]]]
        return [*np.unique(before // _SLOTS_AT_ONCE, return_index=True)[1].tolist(), len(before)]

    def flow(
        self,
        start: Floats | None = None,
        *,
        until: int | None = None,
        stops: Flags = NO_FLAGS,
        seen: Floats = _NONE,
        seen_for: int = -1,
        halts: Flags = NO_FLAGS,
        by_exit: bool = False,
        left_out: float = _NEGLIGIBLE,
    ) -> Flow:
        """With no counter, `until` an event. It adds to any `seen`, which is by node."""
        start = self.start if start is None else start
        kinds = np.concatenate(self.steps_of(until or 0)) * (until is not None) > 0
        ways = len(self.course.target) * self.course.next_seat.shape[1] * by_exit
        held, crossed, left_by = (np.zeros(size) for size in (len(start), len(kinds), ways))
        at_slot = np.zeros((self._slots, 2))
        flow = Flow(at_slot, start.copy(), held, crossed, left_by, seen, seen_for)
        self._run(push, Stops(kinds, stops, halts, left_out / len(self.course.is_cyclic)), flow)
        self.error = max(self.error, np.delete(flow.at_place, self.ends).sum())
        return flow

    def longest(self) -> float:
        """Return at least the mean number of moves that are left, from any state."""
        at_slot, at_place, found = np.zeros(self._slots), np.zeros(len(self.start)), 0.0
        for stretch in self.stretches(from_the_end=True):
            arguments, systems = (
                (self.course, stretch, at_slot, at_place),
                stretch.stop - stretch.start,
            )
            found = max(found, longest.run("Measuring lengths", systems, *arguments))
        return found

    def steps_of(self, event: int) -> list[Ints]:
        return [kinds.has(event) * 1 for kinds in self.kinds]

    def counts(self, event: int, reach: float, stops: Flags = NO_FLAGS) -> Floats:
        """The chance that it happens 0, 1, 2... times, which is seldom more than `reach`."""
        return self.distribution(self.steps_of(event), reach, stops, 0)[0][0]

    def distribution(
        self,
        steps: Sequence[Any],
        reach: float,
        stops: Flags,
        sinks: Ints | int,
        is_counted: Flags = NO_FLAGS,
        cap: int = _LONGEST_ROW,
    ) -> tuple[Floats, int]:
        """By sink, and by count from the lowest; and that. The range grows until it will do."""
        step, exit_step = (one.astype(np.int64) for one in steps)
        most = min(cap, int(reach + max(np.abs(one).max() for one in steps)) + VECTOR)
        while most < _LONGEST_ROW:
            zero = most * bool(min(step.min(), exit_step.min()) < 0)
            floor, sink = (
                _NEGLIGIBLE / len(self.course.is_cyclic),
                np.full(len(self.start), GOES_ON),
            )
            sink[self.ends], dust = sinks, _DUST * bool(self.course.is_cyclic.any())
            count = Count(
                step, exit_step, zero, zero + most + 1, dust, floor, stops, sink, is_counted
            )
            chances, clipped = self._carried(count)
            clipped *= most < cap
            if clipped <= _NEGLIGIBLE * bool(dust):
                off = clipped + abs(1 - chances.sum()) if dust else 0
                self.table_error = max(self.table_error, off)
                return chances, -zero
            most = min(cap, 3 * most)
        raise TooLarge(
            f"in {self.model.game.name} that can take over {_LONGEST_ROW:,} values, which is too "
            "many to tabulate: ask for its average, or choose other settings"
        )

    @property
    def _slots(self) -> int:
        shapes = self.course.shapes
        return int((np.diff(shapes.first_node) + np.diff(shapes.first_exit)).max())

    def _carried(self, count: Count) -> tuple[Floats, float]:
        """The row at each sink, and what was clipped."""
        start, slots, length = self.start, self._slots, count.size + VECTOR
        places = len(start) + int(count.sink.max(initial=0)) + 1
        # Pages that stay untouched take no memory.
        rows = min(places + 3 * slots + 4, int(spare_bytes() / 16 / length))
        span, free, counts, at_slot, at_place = (
            np.zeros(shape, np.int64) for shape in ((rows, 2), rows, 2, slots, places)
        )
        by_row, firsts = np.zeros((rows, length)), np.flatnonzero(start)
        own = at_place[firsts] = 1 + np.arange(len(firsts))
        by_row[own, count.zero], span[own] = start[firsts], (count.zero, count.zero + 1)
        counts[TAKEN] = 1 + len(firsts)
        pool = Pool(by_row.reshape(-1, 1), span, free, counts, at_slot, at_place, np.zeros(1))
        self._run(carry, count, pool)
        return by_row[at_place[len(start) :], : count.size], pool.clipped[0]

    def _run(self, kernel: Kernel, *arguments: object) -> None:
        for stretch in self.stretches():
            systems = stretch.stop - stretch.start
            outcome = kernel.run("Following play", systems, self.course, stretch, *arguments)
            if outcome == TOO_SLOW:
                raise too_slow(self.model)
            if outcome == OUT_OF_ROWS:
                raise TooLarge(
                    f"with these settings that count in {self.model.game.name} takes more memory "
                    "than this machine can spare: ask for its average, or choose smaller numbers"
                )
