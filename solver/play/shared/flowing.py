"""The kernel that pushes probability forward through the copies of a turn."""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.generator.turns.exits import Copies
from oddsmith.solver.engine.generator.turns.shapes import Shapes, exits_of
from oddsmith.solver.engine.graph.links import Links
from oddsmith.solver.engine.graph.mixtures import MIXED
from oddsmith.solver.language.rules.moves import AT_RANDOM, CHANCE
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import borrowed
from oddsmith.solver.runtime.jit.lanes import filled, read_as, summed, write
from oddsmith.solver.runtime.progress import DONE, STOP

FINISHED, TOO_SLOW, OUT_OF_ROWS = range(3)
_DRAINED, _SWEEPS_TO_HALVE = 1e-14, 2000
_BOTH = (0, 0)


class Course(NamedTuple):
    """A *place* is a table together with the real seat that is its seat 0."""

    shapes: Shapes
    chance: Floats
    """By the kind of an edge inside a turn."""
    copies: Copies
    target: Ints
    kind: Ints
    """Both by exit."""
    next_seat: Ints
    """By the kind of an exit, and the real seat that was seat 0."""
    first_member: Ints
    member: Ints
    is_cyclic: Flags
    """As in a `Plan`, and by system."""


class Stretch(NamedTuple):
    """Some systems, which are gone through from the last to the first."""

    start: int
    stop: int
    choices: tuple[Ints, Ints]
    """By real seat."""
    first: Ints
    """By copy: where its slots begin in those."""
    mixtures: Floats
    are_alike: bool
    """Whether the two choices are the same."""


class Flow(NamedTuple):
    """A flow has the chance that is at each place and slot, and what it has crossed."""

    at_slot: Floats
    """It has a column for each of the two real seats that may be seat 0."""
    at_place: Floats
    held: Floats
    """By place."""
    crossed: Floats
    """By kind: those inside a turn, and then those of the exits."""
    left_by: Floats
    """By exit and real seat; or empty."""
    seen: Floats
    """By node; or empty."""
    seen_for: int
    """If not negative, only the nodes where this real seat moves are counted there."""


class Stops(NamedTuple):
    """These are the edges at which chance is held back."""

    kinds: Flags
    """Numbered as they are crossed. Play goes no further."""
    ways: Flags
    """By exit and real seat; or empty. Play is held at the place to which it leads."""
    nodes: Flags
    """By node; or empty. Play goes no further than one at which it is counted as seen."""
    floor: float
    """A system is left with this much still moving in it."""


@Kernel
def push(course: Course, stretch: Stretch, stops: Stops, flow: Flow, pulse: Ints) -> int:
    """Push chance forward through a stretch of the course.

    Where the seats play alike and are counted alike, one walk through a copy serves both.
    """
    seats = course.next_seat.shape[1]
    together = seats if stretch.are_alike and flow.seen_for < 0 else 1
    for system in range(stretch.stop - 1, stretch.start - 1, -1):
        entered, earlier, sweeps = 0.0, np.inf, 0
        while not pulse[STOP]:
            moving, sweeps = 0.0, sweeps + 1
            for member in range(course.first_member[system + 1], course.first_member[system], -1):
                for seat in range(0, seats, together):
                    copy, own = course.member[member - 1], (seat, seat + together)
                    moving += _through(course, stretch, stops, flow, copy, own)
            entered = max(entered, moving)
            if not course.is_cyclic[system] or is_drained(moving, entered, stops.floor):
                break
            earlier = pace_of(moving, earlier, sweeps)
            if earlier == 0:
                return TOO_SLOW
        pulse[DONE] += 1
    return FINISHED


@helper
def is_drained(moving: float, entered: float, floor: float) -> bool:
    """Say whether so little chance is still moving round a cycle that it can be left."""
    return moving <= max(_DRAINED * entered, floor)


@helper
def pace_of(moving: float, earlier: float, sweeps: int) -> float:
    """Return the chance that was moving at the last look, or 0 if it drains too slowly."""
    return earlier if sweeps % _SWEEPS_TO_HALVE else moving * (moving <= earlier / 2)


@helper
def edges_taken(
    links: Links, stretch: Stretch, node: int, own: int, seat: int
) -> tuple[int, int, float]:
    """Return where the edges that play takes begin and end, and their share for `chance_of`."""
    begin, end = links.first[node], links.first[node + 1]
    mover, share = links.mover[node], 0.0
    if mover != CHANCE:
        choice = stretch.choices[1] if mover ^ seat else stretch.choices[0]
        pick = choice[own] if end - begin > 1 else 0
        if pick <= AT_RANDOM:
            return begin, end, 1 / (end - begin) if pick == AT_RANDOM else float(pick)
        begin, end, share = begin + pick, begin + pick + 1, 1.0
    return begin, end, share


@helper
def chance_of(course: Course, stretch: Stretch, share: float, kind: int, place: int) -> float:
    """Return the chance of an edge. That is its share, unless that is 0 for dice, or a mixture."""
    if share < 0:
        return float(stretch.mixtures[MIXED - int(share) + place])
    return share or course.chance[kind]


@helper
def _through(
    course: Course, stretch: Stretch, stops: Stops, flow: Flow, copy: int, own: tuple[int, int]
) -> float:
    """Push chance through one copy for the range of real seats in `own`, and return how much."""
    shapes, copies, seats = course.shapes, course.copies, course.next_seat.shape[1]
    entered, top, at_slot, (seat, last) = 0.0, 0, borrowed(flow.at_slot, 2), own
    for member in range(copies.first_table[copy], copies.first_table[copy + 1]):
        root = shapes.root_slot[copies.root[member]]
        for one in range(seat, last):
            place = copies.table[member] * seats + one
            if flow.at_place[place] > 0:
                at_slot[root, one], flow.at_place[place] = flow.at_place[place], 0.0
                entered, top = entered + at_slot[root, one], max(top, root)
    if entered == 0:
        return 0.0
    links, exits, first = shapes.links, exits_of(shapes, copies.graph[copy]), stretch.first[copy]
    shift = shapes.first_node[copies.graph[copy]] - exits
    for slot in range(top, exits - 1, -1):
        masses = read_as(_BOTH, at_slot, slot, 0)
        mass = summed(masses)
        if mass == 0:
            continue
        write(at_slot, slot, 0, filled(_BOTH, 0.0))
        if len(flow.seen) and (
            flow.seen_for < 0 or links.mover[shift + slot] ^ seat == flow.seen_for
        ):
            flow.seen[first + slot] += mass
            if len(stops.nodes) and stops.nodes[first + slot]:
                continue
        begin, end, share = edges_taken(links, stretch, shift + slot, first + slot, seat)
        for edge in range(begin, end):
            kind, target = links.kind[edge], links.target[edge]
            chance = chance_of(course, stretch, share, kind, edge - begin)
            flow.crossed[kind] += mass * chance
            if not stops.kinds[kind]:
                write(at_slot, target, 0, read_as(_BOTH, at_slot, target, 0) + masses * chance)
    for slot in range(exits):
        for one in range(seat, last):
            mass, at_slot[slot, one] = at_slot[slot, one], 0.0
            if mass > 0:
                _leave(course, stops, flow, copies.first_exit[copy] + slot, one, mass)
    return entered


@helper
def _leave(course: Course, stops: Stops, flow: Flow, exit: int, seat: int, mass: float) -> None:
    kind, way = len(course.chance) + course.kind[exit], exit * course.next_seat.shape[1] + seat
    flow.crossed[kind] += mass
    if len(flow.left_by):
        flow.left_by[way] += mass
    if not stops.kinds[kind]:
        there = flow.held if len(stops.ways) and stops.ways[way] else flow.at_place
        there[place_after(course, exit, seat)] += mass


@helper
def place_after(course: Course, exit: int, seat: int) -> int:
    """Return the place that an exit leads to."""
    table = int(np.int64(course.target[exit]))
    return table * course.next_seat.shape[1] + course.next_seat[course.kind[exit], seat]
