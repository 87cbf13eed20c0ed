"""The value function: a small neural network from a state's features to each seat's share.

Each feature picks one row of the first layer by its level, and the rows are added up.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.solver.jit.compiling import vector_helper
from oddsmith.solver.runtime.arrays import Ints

Singles = NDArray[np.float32]

WIDE, NARROW, MOST_LEVELS = 128, 32, 64
LOW, STEP, LEVELS, ROW, USUAL = range(5)
"""The columns of the scales: a feature's least value, the values to a level, its number of levels,
its first row, and its commonest level, whose row stays 0."""

NETWORK_VERSION = 1
"""Raise it whenever the same weights would give other values."""


class Network(NamedTuple):
    """Row 0 of each layer is its bias."""

    scales: Ints
    first: Singles
    second: Singles
    third: Singles


class Activity(NamedTuple):
    """What one state does in a network."""

    rows: Ints
    wide: Singles
    narrow: Singles
    shares: Singles


def scales_for(samples: Ints) -> Ints:
    """From many states' features, one state a row."""
    low, span = samples.min(axis=0), np.ptp(samples, axis=0)
    step = span // MOST_LEVELS + 1
    levels = span // step + 1
    usual = [np.bincount(column).argmax() for column in ((samples - low) // step).T]
    return np.column_stack([low, step, levels, 1 + np.cumsum(levels) - levels, usual]).astype(
        np.int32
    )


def blank_network(scales: Ints, seats: int) -> Network:
    """A player who is alone shares the win with nobody, who gets an output too."""
    shapes = (1 + scales[:, LEVELS].sum(), WIDE), (1 + WIDE, NARROW), (1 + NARROW, max(2, seats))
    return Network(scales, *(np.zeros(shape, np.float32) for shape in shapes))


def blank_activity(network: Network) -> Activity:
    layers = (np.zeros(layer.shape[1], np.float32) for layer in network[1:])
    return Activity(np.zeros(len(network.scales) + 2, np.uint32), *layers)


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
    wide = activity.wide
    for unit in range(len(wide)):
        wide[unit] = 0
    for place in range(used):
        add_to(wide, network.first[activity.rows[place]], np.float32(1))
    _through(wide, network.second, activity.narrow)
    _through(activity.narrow, network.third, activity.shares)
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
def _through(inputs: Singles, layer: Singles, outputs: Singles) -> None:
    """Only inputs above 0 count."""
    for unit in range(len(outputs)):
        outputs[unit] = layer[0, unit]
    for unit in range(len(inputs)):
        if inputs[unit] > 0:
            add_to(outputs, layer[1 + unit], inputs[unit])


@vector_helper
def add_to(total: Singles, row: Singles, times: np.float32) -> None:
    for unit in range(len(total)):
        total[unit] += times * row[unit]
