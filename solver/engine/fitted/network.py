"""The value function: a small neural network from a state's features to each seat's share.

Each feature picks one row of the first layer by its level, and the rows are added up.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import vector_helper
from oddsmith.solver.runtime.jit.lanes import LANES, read, write, zeros_like

Singles = NDArray[np.float32]

WIDE, NARROW, MOST_LEVELS = 8 * LANES, 2 * LANES, 64
LOW, STEP, LEVELS, ROW, USUAL = range(5)
"""The columns of the scales: a feature's least value, the values to a level, its number of levels,
its first row, and its commonest level, whose row stays 0."""

NETWORK_VERSION = 1
"""Raise it whenever the same weights would give other values."""


class Network(NamedTuple):
    """These are the weights of the value function. Row 0 of each layer is its bias."""

    scales: Ints
    first: Singles
    second: Singles
    third: Singles
    unit: Floats = np.zeros(1)
    """One entry. For points, what an output of 1 stands for, and negative if fewer are better; for
    shares of a win, 0."""


class Activity(NamedTuple):
    """What one state does in a network."""

    rows: Ints
    wide: Any
    narrow: Any
    """Both have one row."""
    shares: Singles
    active: Ints
    """The wide units that are above 0; and last, their number."""


def scales_for(samples: Ints) -> Ints:
    """Choose each feature's scale from many states' features, one state a row."""
    low, span = samples.min(axis=0), np.ptp(samples, axis=0)
    step = span // MOST_LEVELS + 1
    levels = span // step + 1
    usual = [np.bincount(column).argmax() for column in ((samples - low) // step).T]
    return np.column_stack([low, step, levels, 1 + np.cumsum(levels) - levels, usual]).astype(
        np.int32
    )


def blank_network(scales: Ints, seats: int) -> Network:
    """Make a network of zeros.

    A player who is alone shares the win with nobody, who gets an output too.
    """
    shapes = (1 + scales[:, LEVELS].sum(), WIDE), (1 + WIDE, NARROW), (1 + NARROW, max(2, seats))
    return Network(scales, *(np.zeros(shape, np.float32) for shape in shapes))


def blank_activity(network: Network) -> Activity:
    """Make the arrays that hold what one state does in a network."""
    wide, narrow, shares = (np.zeros((1, layer.shape[1]), np.float32) for layer in network[1:4])
    rows, active = (np.zeros(size, np.uint32) for size in (len(network.scales) + 2, WIDE + 1))
    return Activity(rows, wide, narrow, shares[0], active)


@vector_helper
def forward(network: Network, features: Ints, activity: Activity) -> int:
    """Fill in the activity, and return how many rows of the first layer it used."""
    scales, used = network.scales, 1
    for feature in range(len(scales)):
        level = features[feature] - scales[feature, LOW]
        if scales[feature, STEP] > 1:
            level //= scales[feature, STEP]
        level = max(0, min(level, scales[feature, LEVELS] - 1))
        activity.rows[used] = scales[feature, ROW] + level
        used += level != scales[feature, USUAL]
    _add_rows(network.first, activity.rows[:used], activity.wide)
    _through_the_second(network.second, activity)
    for seat in range(len(activity.shares)):
        own = network.third[0, seat]
        for unit in range(NARROW):
            own += max(activity.narrow[0, unit], np.float32(0)) * network.third[1 + unit, seat]
        activity.shares[seat] = own
    if network.unit[0]:
        return used
    shares, largest, total = activity.shares, activity.shares[0], 0.0
    for seat in range(len(shares)):
        largest = max(largest, shares[seat])
    for seat in range(len(shares)):
        shares[seat] = math.exp(shares[seat] - largest)
        total += shares[seat]
    for seat in range(len(shares)):
        shares[seat] /= total
    return used


@vector_helper
def _add_rows(layer: Any, rows: Ints, total: Any) -> None:
    """As many sums at a time as stay in the registers."""
    for place in range(0, WIDE // LANES, 2):
        left = right = zeros_like(layer)
        for row in rows:
            left, right = left + read(layer, row, place), right + read(layer, row, place + 1)
        write(total, 0, place, left)
        write(total, 0, place + 1, right)


@vector_helper
def _through_the_second(layer: Any, activity: Activity) -> None:
    """The active units are listed first, since a branch for each could not be foreseen."""
    wide, active, count = activity.wide, activity.active, 0
    for unit in range(WIDE):
        active[count] = unit
        count += wide[0, unit] > 0
    left, right, active[WIDE] = read(layer, 0, 0), read(layer, 0, 1), count
    for unit in active[:count]:
        left = left + wide[0, unit] * read(layer, 1 + unit, 0)
        right = right + wide[0, unit] * read(layer, 1 + unit, 1)
    write(activity.narrow, 0, 0, left)
    write(activity.narrow, 0, 1, right)


@vector_helper
def add_to(total: Singles, row: Singles, times: np.float32) -> None:
    """Add a multiple of a row to a total."""
    for unit in range(len(total)):
        total[unit] += times * row[unit]
