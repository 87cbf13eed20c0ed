"""The compiled walks over a betting round, for a block of common rolls at a time.

A *range* gives the chance that a seat holds each hand and plays to a public state. It is flat,
with entry `place * LANES + lane` for the hand at that place, weakest first, on the block's roll
`lane`. With the rolls side by side, even the running sums of a showdown are vector operations.

A *table* has a row like a range for each action. A hand takes each action in proportion to its
entry. That reading suits regrets and summed strategies alike.
"""

import math
from typing import NamedTuple

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import take_number
from oddsmith.solver.runtime.jit.lanes import (
    LANES,
    Lanes,
    if_above,
    read,
    summed,
    write,
    zeros_like,
)
from oddsmith.solver.secrets.public_tree import LOST, SPLIT, WON, Route

_WEAKER, _BELOW = range(2)
_LEAST_WEIGHT = 1e-30


class Dealt(NamedTuple):
    """A row for each block, with a column for each hand on each roll."""

    hand: Ints
    chance: Floats
    """The chance of the roll: 0 in a lane that is only padding, or is not in play."""
    entry: Ints
    """Its entry in a range. That is the column itself, unless hands are merged."""
    ties: Floats
    """Infinite if a hand scores the same as the one in the place before it, else 0."""
    places: Ints
    """One number for each block."""


class Meeting(NamedTuple):
    """One seat against the other's range."""

    seat: int
    payoffs: Floats
    """`payoffs[public state, ending]`."""
    against: Floats
    """By hand."""
    found: Floats
    """To be filled: `found[block, slot, hand]` is the value of each of the first slots."""


class Scratch(NamedTuple):
    ranges: Floats
    """`ranges[seat, slot]`."""
    values: Floats
    """By slot: what each hand gets, times the chance that the other seat plays there."""
    sums: Floats
    """How much of a range is weaker than each hand, and how much is in the places below it."""
    places: Ints
    """Those of the block in hand."""


@Kernel
def learn(
    route: Route,
    dealt: Dealt,
    meeting: Meeting,
    all_regrets: Floats,
    all_played: Floats,
    factors: tuple[float, float],
    taken: Ints,
    scratch: Scratch,
) -> None:
    """One step of CFR+ for a seat, on each block that no other thread has `taken`.

    Its regrets are discounted by the first factor. What the other plays is added to `played`,
    weighted by the second. Both are flat, with one block's table after another.
    """
    block = take_number(taken, 0)
    while block < len(dealt.places):
        shape, step = (len(route.mover) - 1, dealt.places[block] * LANES), 0
        start = shape[0] * LANES * dealt.places[:block].sum()
        regrets = all_regrets[start : start + shape[0] * shape[1]].reshape(shape)
        played = all_played[start : start + shape[0] * shape[1]].reshape(shape)
        _deal(dealt, block, meeting, scratch)
        while step < len(route.steps):
            public = route.steps[step]
            step += 1
            if public < 0:
                if route.mover[~public] == meeting.seat:
                    _regret(route, ~public, regrets, factors[0], scratch)
                else:
                    _add_children(route, ~public, scratch)
            elif _settled(route, public, dealt, block, meeting, scratch):
                step = route.past[public]
            elif route.mover[public] != meeting.seat:
                _divide_range(route, public, regrets, played, factors[1], scratch)
        _collect(dealt, block, meeting, scratch)
        block = take_number(taken, 0)


@Kernel
def best_response(
    route: Route,
    dealt: Dealt,
    meeting: Meeting,
    adopt: bool,
    block: int,
    table: Floats,
    scratch: Scratch,
) -> None:
    """The values of a seat's best response to the other's rows of `table`.

    With `adopt`, that response takes the place of the seat's own rows.
    """
    step = 0
    _deal(dealt, block, meeting, scratch)
    while step < len(route.steps):
        public = route.steps[step]
        step += 1
        if public < 0:
            if route.mover[~public] == meeting.seat:
                _best_child(route, ~public, table, adopt, scratch)
            else:
                _add_children(route, ~public, scratch)
        elif _settled(route, public, dealt, block, meeting, scratch):
            step = route.past[public]
        elif route.mover[public] != meeting.seat:
            _divide_range(route, public, table, table, 0.0, scratch)
    _collect(dealt, block, meeting, scratch)


@Kernel
def tally(
    route: Route,
    dealt: Dealt,
    ranges: Floats,
    endings: Floats,
    block: int,
    table: Floats,
    scratch: Scratch,
) -> None:
    """Fill `endings[block, public]` with the chances that seat 0 wins, splits or loses there."""
    scratch.places[0] = dealt.places[block]
    for entry, hand in enumerate(dealt.hand[block]):
        scratch.ranges[0, 0, entry] = ranges[0, hand] * dealt.chance[block, entry]
        scratch.ranges[1, 0, entry] = ranges[1, hand]
    for public in range(len(route.mover)):
        if route.mover[public] != NOBODY:
            _divide_range(route, public, table, table, 0.0, scratch)
            continue
        everything = _sum_upward(scratch.ranges[1], route.source[1, public], dealt, block, scratch)
        no_stronger, won = everything, zeros_like(scratch.sums)
        split = lost = won
        for place in range(_places(scratch) - 1, -1, -1):
            mine = read(scratch.ranges[0], route.source[0, public], place)
            weaker = read(scratch.sums, _WEAKER, place)
            won = won + mine * weaker
            split = split + mine * (no_stronger - weaker)
            lost = lost + mine * (everything - no_stronger)
            no_stronger = _one_place_down(no_stronger, place, dealt, block, scratch)
        found = endings[block, public]
        found[WON], found[SPLIT], found[LOST] = summed(won), summed(split), summed(lost)


@helper
def _places(scratch: Scratch) -> int:
    return scratch.places[0]


@helper
def _deal(dealt: Dealt, block: int, meeting: Meeting, scratch: Scratch) -> None:
    held, scratch.places[0] = scratch.ranges[1 - meeting.seat, 0], dealt.places[block]
    held[:] = 0
    for column, hand in enumerate(dealt.hand[block]):
        if dealt.chance[block, column] > 0:
            held[dealt.entry[block, column]] += meeting.against[hand]


@helper
def _collect(dealt: Dealt, block: int, meeting: Meeting, scratch: Scratch) -> None:
    for slot in range(meeting.found.shape[1]):
        found, values = meeting.found[block, slot], scratch.values[slot]
        for column, hand in enumerate(dealt.hand[block]):
            found[hand] += dealt.chance[block, column] * values[dealt.entry[block, column]]


@helper
def _settled(
    route: Route, public: int, dealt: Dealt, block: int, meeting: Meeting, scratch: Scratch
) -> bool:
    """Value a public state that needs no more walking: the hand is over, or never gets there."""
    ranges, source = scratch.ranges[1 - meeting.seat], route.source[1 - meeting.seat, public]
    slot, payoff = route.slot[public], meeting.payoffs[public]
    if route.shown[public]:
        everything = no_stronger = _sum_upward(ranges, source, dealt, block, scratch)
        for_weaker, for_no_stronger = payoff[WON] - payoff[SPLIT], payoff[SPLIT] - payoff[LOST]
        for place in range(_places(scratch) - 1, -1, -1):
            value = for_weaker * read(scratch.sums, _WEAKER, place) + payoff[LOST] * everything
            write(scratch.values, slot, place, value + for_no_stronger * no_stronger)
            no_stronger = _one_place_down(no_stronger, place, dealt, block, scratch)
        return True
    # A range that comes unchanged from the public state above has been looked at there.
    if route.mover[public] != NOBODY and source != slot:
        return False
    everything = zeros_like(ranges)
    for place in range(_places(scratch)):
        everything = everything + read(ranges, source, place)
    if route.mover[public] != NOBODY and summed(everything) > 0:
        return False
    for place in range(_places(scratch)):
        write(scratch.values, slot, place, payoff[LOST] * everything)
    return True


@helper
def _sum_upward(ranges: Floats, slot: int, dealt: Dealt, block: int, scratch: Scratch) -> Lanes:
    """Fill the scratch's sums for a range, and return all of it."""
    below = weaker = zeros_like(ranges)
    for place in range(_places(scratch)):
        # The sums only grow, so a maximum can carry them along a tie.
        fresh = below - read(dealt.ties, block, place)
        weaker = if_above(fresh, weaker, fresh, weaker)
        write(scratch.sums, _WEAKER, place, weaker)
        write(scratch.sums, _BELOW, place, below)
        below = below + read(ranges, slot, place)
    return below


@helper
def _one_place_down(
    no_stronger: Lanes, place: int, dealt: Dealt, block: int, scratch: Scratch
) -> Lanes:
    fresh = read(scratch.sums, _BELOW, place) + read(dealt.ties, block, place)
    return if_above(no_stronger, fresh, fresh, no_stronger)


@helper
def _scales(table: Floats, row: int, count: int, place: int, like: Floats) -> tuple[Lanes, Lanes]:
    """A hand takes an action with chance `weight * scale + even`: evenly if it has no weights."""
    total = zeros_like(like)
    for action in range(count):
        total = total + read(table, row + action, place)
    scale = 1 / if_above(total, _LEAST_WEIGHT, total, math.inf)
    return scale, if_above(total, _LEAST_WEIGHT, 0, 1 / count)


@helper
def _divide_range(
    route: Route, public: int, table: Floats, played: Floats, weight: float, scratch: Scratch
) -> None:
    """Share the mover's range out among its actions, and add that to `played` with a weight."""
    ranges, source = scratch.ranges[route.mover[public]], route.source[route.mover[public], public]
    row, first, count = route.row[public], route.first_child[public], route.options[public]
    for place in range(_places(scratch)):
        scale, even = _scales(table, row, count, place, ranges)
        held = read(ranges, source, place)
        for action in range(count):
            share = held * (read(table, row + action, place) * scale + even)
            write(ranges, first + action, place, share)
            if weight:
                so_far = read(played, row + action, place)
                write(played, row + action, place, so_far + weight * share)


@helper
def _add_children(route: Route, public: int, scratch: Scratch) -> None:
    slot, first, count = route.slot[public], route.first_child[public], route.options[public]
    for place in range(_places(scratch)):
        total = read(scratch.values, first, place)
        for child in range(first + 1, first + count):
            total = total + read(scratch.values, child, place)
        write(scratch.values, slot, place, total)


@helper
def _regret(route: Route, public: int, regrets: Floats, discount: float, scratch: Scratch) -> None:
    values, slot = scratch.values, route.slot[public]
    row, first, count = route.row[public], route.first_child[public], route.options[public]
    for place in range(_places(scratch)):
        scale, even = _scales(regrets, row, count, place, values)
        value = zeros_like(values)
        for action in range(count):
            chance = read(regrets, row + action, place) * scale + even
            value = value + chance * read(values, first + action, place)
        write(values, slot, place, value)
        for action in range(count):
            gain = read(values, first + action, place) - value
            regret = discount * read(regrets, row + action, place) + gain
            write(regrets, row + action, place, if_above(regret, 0, regret, 0))


@helper
def _best_child(route: Route, public: int, table: Floats, adopt: bool, scratch: Scratch) -> None:
    values, first, count = scratch.values, route.first_child[public], route.options[public]
    for place in range(_places(scratch)):
        best = read(values, first, place)
        for child in range(first + 1, first + count):
            best = if_above(read(values, child, place), best, read(values, child, place), best)
        write(values, route.slot[public], place, best)
        for action in range(count if adopt else 0):
            is_best = if_above(best, read(values, first + action, place), 0, 1)
            write(table, route.row[public] + action, place, is_best)
