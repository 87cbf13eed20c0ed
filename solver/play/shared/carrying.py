"""The kernel that carries probability forward through the copies of a turn, with a counter.

What has come to a slot or a table is a *row*: its chance for each value of the counter. Rows come
from a pool and go back to it, so memory goes by how many are under way.
"""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.generator.turns.shapes import exits_of
from oddsmith.solver.play.shared.flowing import (
    FINISHED,
    OUT_OF_ROWS,
    TOO_SLOW,
    Course,
    Stretch,
    chance_of,
    edges_taken,
    is_drained,
    pace_of,
    place_after,
)
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.lanes import filled, read_as, write
from oddsmith.solver.runtime.progress import DONE, STOP

FREED, TAKEN = range(2)
"""A pool's counts: the rows that were given back, and those that were ever taken."""
GOES_ON = -1
VECTOR = 8
"""A row has so many zeros after it."""
_WIDTH = (0,) * VECTOR


class Count(NamedTuple):
    """This says what each kind of edge adds to a counter, and where the counts are gathered."""

    step: Ints
    exit_step: Ints
    """What each kind adds to the counter."""
    zero: int
    """Where a row has the value 0."""
    size: int
    """A count that would leave a row stays at its end."""
    dust: float
    """Chances this small are dropped."""
    floor: float
    """A system is left with this much still moving in it."""
    stops: Flags
    """By exit and real seat, or empty: play is held at the place to which it leads."""
    sink: Ints
    """By place: where a row goes once the game is over, or GOES_ON. What is held goes to 0."""
    is_counted: Flags
    """By copy and real seat, or empty if all are: whether the steps in that turn count."""


class Pool(NamedTuple):
    """A pool holds the rows of chances by count that are in use."""

    entries: Floats
    """One column, with row after row. Row 0 stands for none."""
    span: Ints
    """For each row, where its entries above 0 begin and end."""
    free: Ints
    counts: Ints
    at_slot: Ints
    at_place: Ints
    """After the places come the sinks."""
    clipped: Floats
    """One entry: the chance that would have left its row."""


@Kernel
def carry(course: Course, stretch: Stretch, count: Count, pool: Pool, pulse: Ints) -> int:
    """Carry the chance of each count forward through a stretch of the course."""
    for system in range(stretch.stop - 1, stretch.start - 1, -1):
        entered, earlier, sweeps = 0.0, np.inf, 0
        while not pulse[STOP]:
            moving, sweeps = 0.0, sweeps + 1
            for member in range(course.first_member[system + 1], course.first_member[system], -1):
                for seat in range(course.next_seat.shape[1]):
                    if not _has_room(pool):
                        return OUT_OF_ROWS
                    copy = course.member[member - 1]
                    mass, top, carried = _enter(course, count, pool, copy, seat)
                    if top:
                        _play(course, stretch, count, pool, copy, seat, top)
                        _leave(course, count, pool, copy, seat, carried)
                    moving += mass
            entered = max(entered, moving)
            if not course.is_cyclic[system] or is_drained(moving, entered, count.floor):
                break
            earlier = pace_of(moving, earlier, sweeps)
            if earlier == 0:
                return TOO_SLOW
        pulse[DONE] += 1
    return FINISHED


@helper
def _weight(course: Course, count: Count, copy: int, seat: int) -> int:
    way = copy * course.next_seat.shape[1] + seat
    return 1 if len(count.is_counted) == 0 or count.is_counted[way] else 0


@helper
def _has_room(pool: Pool) -> bool:
    spare = len(pool.span) - pool.counts[TAKEN] + pool.counts[FREED]
    return spare > 2 * len(pool.at_slot) + 2


@helper
def _enter(
    course: Course, count: Count, pool: Pool, copy: int, seat: int
) -> tuple[float, int, int]:
    """Move the rows of a copy's tables to its roots. Returns their sum and the highest slot.

    A lone row that is long waits outside, and is returned too: the turn is played from a count
    of 0, and the row is added at the exits.
    """
    copies, seats = course.copies, course.next_seat.shape[1]
    mass, top, rows, row = 0.0, 0, 0, 0
    for member in range(copies.first_table[copy], copies.first_table[copy + 1]):
        place = copies.table[member] * seats + seat
        if pool.at_place[place]:
            row, slot = pool.at_place[place], course.shapes.root_slot[copies.root[member]]
            pool.at_place[place], pool.at_slot[slot] = 0, row
            mass, top, rows = mass + _sum(count, pool, row), max(top, slot), rows + 1
    if rows != 1 or pool.span[row, 1] - pool.span[row, 0] <= VECTOR or mass == 0:
        return mass, top, 0
    pool.at_slot[top] = unit = _taken(pool)
    pool.entries[_start(count, unit) + count.zero, 0] = mass
    pool.span[unit, 0], pool.span[unit, 1] = count.zero, count.zero + 1
    for entry in range(pool.span[row, 0], pool.span[row, 1]):
        pool.entries[_start(count, row) + entry, 0] /= mass
    return mass, top, row


@helper
def _play(
    course: Course, stretch: Stretch, count: Count, pool: Pool, copy: int, seat: int, top: int
) -> None:
    links, graph, at_slot = course.shapes.links, course.copies.graph[copy], pool.at_slot
    exits, first = exits_of(course.shapes, graph), stretch.first[copy]
    shift, weight = course.shapes.first_node[graph] - exits, _weight(course, count, copy, seat)
    for slot in range(top, exits - 1, -1):
        row = at_slot[slot]
        if row == 0:
            continue
        at_slot[slot] = 0
        begin, end, share = edges_taken(links, stretch, shift + slot, first + slot, seat)
        kind, target = links.kind[begin], links.target[begin]
        if end - begin == 1 and weight * count.step[kind] == 0 and at_slot[target] == 0:
            at_slot[target] = row
            continue
        for edge in range(begin, end if _trimmed(count, pool, row) else begin):
            kind, target = links.kind[edge], links.target[edge]
            chance = chance_of(course, stretch, share, kind, edge - begin)
            step = weight * count.step[kind]
            at_slot[target] = _added(count, pool, at_slot[target], row, step, chance)
        _give_back(count, pool, row)


@helper
def _leave(course: Course, count: Count, pool: Pool, copy: int, seat: int, carried: int) -> None:
    first, seats = course.copies.first_exit[copy], course.next_seat.shape[1]
    weight = _weight(course, count, copy, seat)
    for slot in range(course.copies.first_exit[copy + 1] - first):
        row, pool.at_slot[slot] = pool.at_slot[slot], 0
        if row == 0:
            continue
        exit, start = first + slot, _start(count, row)
        place, step = place_after(course, exit, seat), weight * count.exit_step[course.kind[exit]]
        sink = 0 if len(count.stops) and count.stops[exit * seats + seat] else count.sink[place]
        place = place if sink == GOES_ON else len(count.sink) + sink
        low, high = (pool.span[row, 0], pool.span[row, 1]) if carried else (0, 1)
        for entry in range(low, high):
            share = pool.entries[start + entry, 0] if carried else 1.0
            if share > 0:
                source, shift = (carried, step + entry - count.zero) if carried else (row, step)
                pool.at_place[place] = _added(
                    count, pool, pool.at_place[place], source, shift, share
                )
        _give_back(count, pool, row)
    _give_back(count, pool, carried)


@helper
def _start(count: Count, row: int) -> int:
    return row * (count.size + VECTOR)


@helper
def _added(count: Count, pool: Pool, row: int, source: int, shift: int, share: float) -> int:
    """The row, or a new one in place of none, with a share of the source added further on."""
    entries, own = pool.entries, row or _taken(pool)
    low, high = pool.span[source, 0], pool.span[source, 1]
    start, origin, span = _start(count, own), _start(count, source), pool.span[own]
    if high - low > 1 and low + shift >= 0 and high + shift <= count.size:
        for entry in range(low, high, VECTOR):
            more = share * read_as(_WIDTH, entries, origin + entry, 0)
            place = start + entry + shift
            write(entries, place, 0, read_as(_WIDTH, entries, place, 0) + more)
        low, high = low + shift, high + shift
    else:
        for entry in range(low, high):
            mass, place = (
                share * entries[origin + entry, 0],
                _within(count, entry + shift),
            )
            entries[start + place, 0] += mass
            if place != entry + shift:
                pool.clipped[0] += mass
        low, high = _within(count, low + shift), _within(count, high + shift - 1) + 1
    span[0], span[1] = (min(low, span[0]), max(high, span[1])) if row else (low, high)
    return own


@helper
def _within(count: Count, entry: int) -> int:
    return max(0, min(count.size - 1, entry))


@helper
def _sum(count: Count, pool: Pool, row: int) -> float:
    total = 0.0
    for entry in range(pool.span[row, 0], pool.span[row, 1]):
        total += pool.entries[_start(count, row) + entry, 0]
    return total


@helper
def _trimmed(count: Count, pool: Pool, row: int) -> bool:
    """Drop the dust at both ends. Returns whether anything is left."""
    entries, start = pool.entries, _start(count, row)
    low, high = pool.span[row, 0], pool.span[row, 1]
    while low < high and entries[start + low, 0] <= count.dust:
        entries[start + low, 0], low = 0.0, low + 1
    while low < high and entries[start + high - 1, 0] <= count.dust:
        entries[start + high - 1, 0], high = 0.0, high - 1
    pool.span[row, 0], pool.span[row, 1] = low, high
    return low < high


@helper
def _taken(pool: Pool) -> int:
    if pool.counts[FREED]:
        pool.counts[FREED] -= 1
        return pool.free[pool.counts[FREED]]
    pool.counts[TAKEN] += 1
    return pool.counts[TAKEN] - 1


@helper
def _give_back(count: Count, pool: Pool, row: int) -> None:
    if row:
        start = _start(count, row)
        for entry in range(pool.span[row, 0], pool.span[row, 1], VECTOR):
            write(pool.entries, start + entry, 0, filled(_WIDTH, 0.0))
        pool.free[pool.counts[FREED]] = row
        pool.counts[FREED] += 1
