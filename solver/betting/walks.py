"""The compiled walks over a betting round, for a block of common rolls at a time.

A *range* gives the chance that a seat holds each hand and plays to a spot. It is a flat array with
entry `place * LANES + lane` for the hand at that place, weakest first, on the block's roll `lane`.
With the rolls side by side, even the running sums of a showdown are vector operations.

A *table* has a row like a range for each action. At a spot, a hand takes each action in proportion
to its entry. That reading suits regrets and summed strategies alike.
"""

from typing import NamedTuple

import numpy as np

from solver.arrays import Floats
from solver.betting.tree import LOST, SPLIT, WON, Route
from solver.compiling import Kernel, helper
from solver.description.moves import NOBODY

LANES = 16


class Scratch(NamedTuple):
    ranges: Floats
    """`ranges[seat, slot]`."""
    values: Floats
    """By slot: what each hand gets, times the chance that the other seat plays there."""
    spare: Floats
    """Four rows, each one place longer than a range."""
    factors: Floats
    """A few numbers, kept here so that they have the precision of the rest."""


@Kernel.vectorised
def learn(
    route: Route,
    payoffs: Floats,
    seat: int,
    ties: Floats,
    regrets: Floats,
    played: Floats,
    factors: tuple[float, float],
    scratch: Scratch,
) -> None:
    """One step of CFR+ for `seat`, against the other's range in slot 0.

    Its regrets are discounted by the first factor. What the other plays is added to `played`,
    weighted by the second.
    """
    other, step = 1 - seat, 0
    while step < len(route.steps):
        spot = route.steps[step]
        step += 1
        if spot < 0:
            if route.mover[~spot] == seat:
                _regret(route, ~spot, regrets, factors[0], scratch)
            else:
                _add_children(route, ~spot, scratch)
        elif _settled(route, spot, payoffs, other, ties, scratch):
            step = route.past[spot]
        elif route.mover[spot] == other:
            _divide_range(route, spot, regrets, scratch)
            _record(route, spot, played, factors[1], scratch)


@Kernel.vectorised
def reply(
    route: Route,
    payoffs: Floats,
    seat: int,
    ties: Floats,
    table: Floats,
    write: bool,
    scratch: Scratch,
) -> None:
    """The values of `seat`'s best response to the other's rows of `table`, from slot 0.

    With `write`, that response takes the place of the seat's own rows.
    """
    other, step = 1 - seat, 0
    while step < len(route.steps):
        spot = route.steps[step]
        step += 1
        if spot < 0:
            if route.mover[~spot] == seat:
                _best_child(route, ~spot, table, write, scratch)
            else:
                _add_children(route, ~spot, scratch)
        elif _settled(route, spot, payoffs, other, ties, scratch):
            step = route.past[spot]
        elif route.mover[spot] == other:
            _divide_range(route, spot, table, scratch)


@Kernel.vectorised
def tally(route: Route, ties: Floats, table: Floats, endings: Floats, scratch: Scratch) -> None:
    """Add to `endings[spot]` the chances that the hand ends there, won, split or lost by seat 0."""
    for spot in range(len(route.mover)):
        if route.mover[spot] != NOBODY:
            _divide_range(route, spot, table, scratch)
            continue
        mine = scratch.ranges[0, route.source[0, spot]]
        _rank_sums(scratch.ranges[1, route.source[1, spot]], ties, scratch)
        weaker, no_stronger, everything = scratch.spare[0], scratch.spare[1], scratch.spare[2]
        won = split = lost = 0.0
        for entry in range(len(mine)):
            won += mine[entry] * weaker[entry]
            split += mine[entry] * (no_stronger[entry] - weaker[entry])
            lost += mine[entry] * (everything[entry] - no_stronger[entry])
        endings[spot, WON] += won
        endings[spot, SPLIT] += split
        endings[spot, LOST] += lost


@helper
def _settled(
    route: Route, spot: int, payoffs: Floats, other: int, ties: Floats, scratch: Scratch
) -> bool:
    """Value a spot if that needs no further walking: the hand is over, or never gets there."""
    against, value = (
        scratch.ranges[other, route.source[other, spot]],
        scratch.values[route.slot[spot]],
    )
    # A range that comes unchanged from the spot above has been looked at there.
    held = route.source[other, spot] != route.slot[spot]
    for entry in range(0 if held else len(against)):
        held |= against[entry] > 0
    if not held:
        for entry in range(len(value)):
            value[entry] = 0
        return True
    if route.mover[spot] != NOBODY:
        return False
    factors = scratch.factors
    factors[0] = payoffs[spot, WON] - payoffs[spot, SPLIT]
    factors[1] = payoffs[spot, SPLIT] - payoffs[spot, LOST]
    factors[2] = payoffs[spot, LOST]
    for_weaker, for_no_stronger, for_any = factors[0], factors[1], factors[2]
    weaker, no_stronger, everything = scratch.spare[0], scratch.spare[1], scratch.spare[2]
    if route.shown[spot]:
        _rank_sums(against, ties, scratch)
        for entry in range(len(value)):
            value[entry] = (
                for_weaker * weaker[entry]
                + for_no_stronger * no_stronger[entry]
                + for_any * everything[entry]
            )
    else:
        for lane in range(LANES):
            weaker[lane] = 0
        for entry in range(len(against)):
            weaker[entry + LANES] = weaker[entry] + against[entry]
        for lane in range(LANES):
            value[lane] = for_any * weaker[len(against) + lane]
        for entry in range(len(value) - LANES):
            value[entry + LANES] = value[entry]
    return True


@helper
def _rank_sums(held: Floats, ties: Floats, scratch: Scratch) -> None:
    """Fill the spare rows with how much of `held` is weaker, no stronger, and there at all.

    `ties[entry]` is infinite if a hand scores the same as the one in the place before it, else 0.
    """
    weaker, no_stronger, everything = scratch.spare[0], scratch.spare[1], scratch.spare[2]
    running = scratch.spare[3]
    size = len(held)
    for lane in range(LANES):
        weaker[lane] = running[lane] = 0
    # The sums only grow, so max and min can carry them along a tie. Branches would not vectorise.
    for entry in range(size - LANES):
        total = running[entry + LANES] = running[entry] + held[entry]
        fresh = total - ties[entry + LANES]
        weaker[entry + LANES] = fresh if fresh > weaker[entry] else weaker[entry]
    for entry in range(size - LANES, size):
        no_stronger[entry] = everything[entry] = running[entry] + held[entry]
    for from_end in range(size - LANES):
        place, next_place = np.uint64(size - LANES - 1 - from_end), np.uint64(size - 1 - from_end)
        fresh = running[next_place] + ties[next_place]
        no_stronger[place] = fresh if fresh < no_stronger[next_place] else no_stronger[next_place]
        everything[place] = everything[next_place]


@helper
def _add_rows(rows: Floats, first: int, count: int, total: Floats) -> None:
    one, other = rows[first], rows[first + min(1, count - 1)]
    for entry in range(len(total)):
        total[entry] = one[entry] + other[entry] if count > 1 else one[entry]
    for number in range(first + 2, first + count):
        row = rows[number]
        for entry in range(len(total)):
            total[entry] += row[entry]


@helper
def _divide_range(route: Route, spot: int, table: Floats, scratch: Scratch) -> None:
    """Share the mover's range out among its actions."""
    ranges = scratch.ranges[route.mover[spot]]
    held = ranges[route.source[route.mover[spot], spot]]
    scale, even = _scales(route, spot, table, scratch)
    for action in range(route.options[spot]):
        weight, share = table[route.row[spot] + action], ranges[route.first_child[spot] + action]
        for entry in range(len(share)):
            share[entry] = held[entry] * (weight[entry] * scale[entry] + even[entry])


@helper
def _scales(route: Route, spot: int, table: Floats, scratch: Scratch) -> tuple[Floats, Floats]:
    """A hand takes an action with chance `weight * scale + even`: evenly if it has no weights."""
    scale, even, size = scratch.spare[0], scratch.spare[1], table.shape[1]
    scratch.factors[0], scratch.factors[1], scratch.factors[2] = 0, 1, 1 / route.options[spot]
    zero, one, share = scratch.factors[0], scratch.factors[1], scratch.factors[2]
    _add_rows(table, route.row[spot], route.options[spot], scale[:size])
    for entry in range(size):
        total = scale[entry]
        scale[entry] = one / total if total > 1e-30 else zero
        even[entry] = zero if total > 1e-30 else share
    return scale, even


@helper
def _record(route: Route, spot: int, played: Floats, weight: float, scratch: Scratch) -> None:
    scratch.factors[0] = weight
    factor = scratch.factors[0]
    for action in range(route.options[spot]):
        total = played[route.row[spot] + action]
        share = scratch.ranges[route.mover[spot], route.first_child[spot] + action]
        for entry in range(len(total)):
            total[entry] += factor * share[entry]


@helper
def _add_children(route: Route, spot: int, scratch: Scratch) -> None:
    values = scratch.values
    _add_rows(values, route.first_child[spot], route.options[spot], values[route.slot[spot]])


@helper
def _regret(route: Route, spot: int, regrets: Floats, discount: float, scratch: Scratch) -> None:
    value = scratch.values[route.slot[spot]]
    scale, even = _scales(route, spot, regrets, scratch)
    scratch.factors[0], scratch.factors[1] = 0, discount
    zero, kept = scratch.factors[0], scratch.factors[1]
    for entry in range(len(value)):
        value[entry] = zero
    for action in range(route.options[spot]):
        regret, child = (
            regrets[route.row[spot] + action],
            scratch.values[route.first_child[spot] + action],
        )
        for entry in range(len(value)):
            value[entry] += child[entry] * (regret[entry] * scale[entry] + even[entry])
    for action in range(route.options[spot]):
        regret, child = (
            regrets[route.row[spot] + action],
            scratch.values[route.first_child[spot] + action],
        )
        for entry in range(len(value)):
            total = kept * regret[entry] + (child[entry] - value[entry])
            regret[entry] = total if total > zero else zero


@helper
def _best_child(route: Route, spot: int, table: Floats, write: bool, scratch: Scratch) -> None:
    value, first = scratch.values[route.slot[spot]], route.first_child[spot]
    for action in range(route.options[spot]):
        child = scratch.values[first + action]
        for entry in range(len(value)):
            value[entry] = (
                child[entry] if action == 0 or child[entry] > value[entry] else value[entry]
            )
    for action in range(route.options[spot] if write else 0):
        weight, child = table[route.row[spot] + action], scratch.values[first + action]
        for entry in range(len(value)):
            weight[entry] = child[entry] == value[entry]
