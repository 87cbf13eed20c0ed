"""What a walk does at one node, in vector instructions.

All arrays are rows of LANES. A range or a set of values takes some rows of the scratch, and a
node's block has that many for each action. A holding takes each action in proportion to its weight
in the table, which suits regrets and summed strategies alike.
"""

import math

from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.jit.compiling import helper
from oddsmith.solver.runtime.jit.lanes import (
    LANES,
    Lanes,
    if_above,
    read,
    summed,
    write,
    zeros_like,
)
from oddsmith.solver.secrets.trees.flattening import Tree
from oddsmith.solver.secrets.trees.nodes import LOST, SPLIT, WON

LEAST_WEIGHT = 1e-30
Rows = tuple[int, int, int, int, int]
"""For a decision: its address, actions and places; and its first row of even chances, and step."""


@helper
def clear(scratch: Floats, first: int, count: int) -> None:
    for row in range(first, first + count):
        write(scratch, row, 0, zeros_like(scratch))


@helper
def add_rows(source: Floats, first: int, target: Floats, start: int, count: int) -> None:
    for row in range(count):
        write(target, start, row, read(target, start, row) + read(source, first, row))


@helper
def by_lane(scratch: Floats, first: int, count: int) -> Lanes:
    total = read(scratch, first, 0)
    for row in range(1, count):
        total = total + read(scratch, first, row)
    return total


@helper
def total_of(scratch: Floats, first: int, count: int) -> float:
    return summed(by_lane(scratch, first, count))


@helper
def carry(
    tree: Tree, links: tuple[int, int], way: int, scratch: Floats, source: int, target: int
) -> None:
    """Add one range to another along some links: to a child if `way` is 1, and else back."""
    for link in range(links[0], links[1]):
        start, end = tree.links[link, 1 - way], tree.links[link, way]
        carried = tree.factors[link] * scratch[source + start // LANES, start % LANES]
        scratch[target + end // LANES, end % LANES] += carried


@helper
def _scales(
    table: Floats, rows: Rows, place: int, rarest: float, like: Floats
) -> tuple[Lanes, Lanes, Lanes]:
    """Return the floor of a weight that counts, what scales it, and what scales the even chance."""
    address, actions, places, _, _ = rows
    total = zeros_like(like)
    for action in range(actions):
        total = total + read(table, address, action * places + place)
    floor = rarest * total
    if rarest:
        total = zeros_like(like)
        for action in range(actions):
            weight = read(table, address, action * places + place)
            total = total + if_above(weight, floor, weight, 0)
    scale = 1 / if_above(total, LEAST_WEIGHT, total, math.inf)
    return floor, scale, if_above(total, LEAST_WEIGHT, 0, 1)


@helper
def divide(
    table: Floats, rows: Rows, even: Floats, rarest: float, scratch: Floats, held: int, block: int
) -> None:
    """Share a range out among the actions, of which those under the `rarest` share get none."""
    address, actions, places, first_even, step = rows
    for place in range(places):
        floor, scale, evenly = _scales(table, rows, place, rarest, scratch)
        own = read(scratch, held, place)
        scale, evenly = scale * own, evenly * own
        for action in range(actions):
            row = action * places + place
            weight = read(table, address, row)
            share = if_above(weight, floor, weight, 0) * scale
            write(scratch, block, row, share + evenly * read(even, first_even, step * row))


@helper
def record(scratch: Floats, block: int, rows: Rows, weight: float, out: Floats) -> None:
    """Add a divided range to a table."""
    address, actions, places, _, _ = rows
    for row in range(actions * places):
        write(out, address, row, read(out, address, row) + weight * read(scratch, block, row))


@helper
def regret(
    table: Floats, rows: Rows, even: Floats, discount: float, scratch: Floats, block: int, got: int
) -> None:
    """Value a decision as its regrets play it, and bring those up to date."""
    address, actions, places, first_even, step = rows
    for place in range(places):
        _, scale, evenly = _scales(table, rows, place, 0.0, scratch)
        weighted = plain = zeros_like(scratch)
        for action in range(actions):
            row = action * places + place
            weighted = weighted + read(table, address, row) * read(scratch, block, row)
            plain = plain + read(even, first_even, step * row) * read(scratch, block, row)
        value = scale * weighted + evenly * plain
        write(scratch, got, place, read(scratch, got, place) + value)
        for action in range(actions):
            row = action * places + place
            own = discount * read(table, address, row) + (read(scratch, block, row) - value)
            if step:
                own = if_above(read(even, first_even, row), 0, own, 0)
            write(table, address, row, if_above(own, 0, own, 0))


@helper
def take_best(
    rows: Rows, even: Floats, scratch: Floats, block: int, got: int, adopts: bool, out: Floats
) -> None:
    """Value a decision by its best actions. If it `adopts` them, the first goes in `out`."""
    address, actions, places, first_even, step = rows
    for place in range(places):
        best = zeros_like(scratch) - math.inf
        for action in range(actions):
            row = action * places + place
            own = if_above(read(even, first_even, step * row), 0, read(scratch, block, row), best)
            best = if_above(own, best, own, best)
        write(scratch, got, place, read(scratch, got, place) + if_above(best, -math.inf, best, 0))
        left = zeros_like(scratch) + 1
        for action in range(actions if adopts else 0):
            row = action * places + place
            is_open = if_above(read(even, first_even, step * row), 0, left, 0)
            is_taken = if_above(best, read(scratch, block, row), 0, is_open)
            write(out, address, row, is_taken)
            left = left - is_taken


@helper
def pay_pairs(
    payoffs: Floats, first: int, others: int, places: int, scratch: Floats, held: int, got: int
) -> None:
    """Add what each holding gets against a range, from a row of payoffs for each of the others."""
    for place in range(places):
        value = read(scratch, got, place)
        for other in range(others):
            value = value + scratch[held + other // LANES, other % LANES] * read(
                payoffs, first, other * places + place
            )
        write(scratch, got, place, value)


@helper
def pay_same(amount: float, places: int, scratch: Floats, got: int) -> None:
    for place in range(places):
        write(scratch, got, place, read(scratch, got, place) + amount)


@helper
def pay_ranked(
    payoffs: Floats, first: int, places: int, scratch: Floats, held: int, got: int
) -> None:
    """Add what each score gets against a range of scores."""
    lost = payoffs[first, LOST]
    for_lower, for_equal = payoffs[first, WON] - lost, payoffs[first, SPLIT] - lost
    base = lost * by_lane(scratch, held, places)
    for place in range(places):
        equal = read(scratch, held, place)
        write(scratch, got, place, read(scratch, got, place) + for_equal * equal + base)
        base = base + for_lower * equal


@helper
def count_pairs(
    masses: Floats, first: int, others: int, places: int, scratch: Floats, held: int, own: int
) -> None:
    """Add the chance of each pair of holdings to the place of its payoff."""
    for other in range(others):
        for place in range(places):
            row, mass = (
                other * places + place,
                scratch[held + other // LANES, other % LANES] * read(scratch, own, place),
            )
            write(masses, first, row, read(masses, first, row) + mass)


@helper
def count_ranked(
    masses: Floats, first: int, places: int, scratch: Floats, held: int, own: int
) -> None:
    """Add the chance of each result of a showdown to the place of its payoff."""
    lower = mine_lower = won = split = lost = zeros_like(scratch)
    for place in range(places):
        mine, equal = read(scratch, own, place), read(scratch, held, place)
        won, split, lost = won + mine * lower, split + mine * equal, lost + equal * mine_lower
        lower, mine_lower = lower + equal, mine_lower + mine
    masses[first, WON] += summed(won)
    masses[first, SPLIT] += summed(split)
    masses[first, LOST] += summed(lost)
