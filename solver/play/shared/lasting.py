"""The kernel that bounds how long play can go on, from anywhere in the copies of a turn."""

import numpy as np

from oddsmith.solver.engine.generator.turns.shapes import exits_of
from oddsmith.solver.play.shared.flowing import Course, Stretch, chance_of, edges_taken, place_after
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.progress import DONE, STOP

_MOST_SWEEPS = 20_000
_A_TURN = 8.0
"""The end of a turn counts as so many moves. That lets the sweeps stop sooner."""


@Kernel
def longest(
    course: Course, stretch: Stretch, at_slot: Floats, at_place: Floats, pulse: Ints
) -> float:
    """Return at least the mean number of moves that are left, from any state of the stretch.

    The means are raised from 0 until no sweep adds more than half of what a turn counts. What is
    still missing is then at most half of the whole, so twice the largest is a bound.
    """
    most = 0.0
    for system in range(stretch.start, stretch.stop):
        change, sweeps = np.inf, 0
        while change > _A_TURN / 2 and not pulse[STOP]:
            change, sweeps = 0.0, sweeps + 1
            if sweeps > _MOST_SWEEPS:
                return np.inf
            for member in range(course.first_member[system], course.first_member[system + 1]):
                for seat in range(course.next_seat.shape[1]):
                    copy = course.member[member]
                    if seat == 0 or not stretch.are_alike:
                        most = max(most, _through(course, stretch, at_slot, at_place, copy, seat))
                    change = max(change, _to_tables(course, at_slot, at_place, copy, seat))
            change *= course.is_cyclic[system]
        pulse[DONE] += 1
    return 2 * most


@helper
def _through(
    course: Course, stretch: Stretch, at_slot: Floats, at_place: Floats, copy: int, seat: int
) -> float:
    """Work out the slots of a copy from its exits, and return the largest."""
    shapes, copies, most = course.shapes, course.copies, 0.0
    graph, first, top = copies.graph[copy], stretch.first[copy], 0
    exits = exits_of(shapes, graph)
    for slot in range(exits):
        at_slot[slot] = (
            _A_TURN + at_place[place_after(course, copies.first_exit[copy] + slot, seat)]
        )
    for member in range(copies.first_table[copy], copies.first_table[copy + 1]):
        top = max(top, shapes.root_slot[copies.root[member]])
    shift = shapes.first_node[graph] - exits
    for slot in range(exits, top + 1):
        begin, end, share = edges_taken(shapes.links, stretch, shift + slot, first + slot, seat)
        moves = 1.0
        for edge in range(begin, end):
            chance = chance_of(course, stretch, share, shapes.links.kind[edge], edge - begin)
            moves += chance * at_slot[shapes.links.target[edge]]
        at_slot[slot], most = moves, max(most, moves)
    return most


@helper
def _to_tables(course: Course, at_slot: Floats, at_place: Floats, copy: int, seat: int) -> float:
    """Give the tables of a copy the values of their roots, and return the largest change."""
    copies, change = course.copies, 0.0
    for member in range(copies.first_table[copy], copies.first_table[copy + 1]):
        place = copies.table[member] * course.next_seat.shape[1] + seat
        moves = at_slot[course.shapes.root_slot[copies.root[member]]]
        at_place[place], change = moves, max(change, moves - at_place[place])
    return change
