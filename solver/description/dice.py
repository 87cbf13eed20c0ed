"""Tables of dice results with whole-number weights, for rules to loop over."""

import itertools
from collections import Counter

import numpy as np

from solver.arrays import Ints


def ways_to_total(most_dice: int, sides: int = 6) -> Ints:
    """`table[dice, pips]` is the number of ways for that many dice to show that many pips."""
    table = np.zeros((most_dice + 1, most_dice * sides + 1), np.int64)
    table[0, 0] = 1
    for dice in range(1, most_dice + 1):
        table[dice] = np.convolve(table[dice - 1], [0] + [1] * sides)[: table.shape[1]]
    return table


def sorted_rolls(dice: int, sides: int = 6) -> dict[tuple[int, ...], int]:
    """Each distinct roll, lowest face first, with the number of ways to throw it."""
    throws = itertools.product(range(1, sides + 1), repeat=dice)
    return Counter(tuple(sorted(throw)) for throw in throws)
