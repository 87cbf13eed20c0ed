"""Improving a network on examples, by Kingma and Ba's Adam.

What is learned for the first layer are the steps from each level of a feature to the next, counted
outward from its commonest. So an example about one score also teaches the scores beyond it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.fitted.network import (
    LEVELS,
    NARROW,
    ROW,
    USUAL,
    WIDE,
    Activity,
    Network,
    Singles,
    add_to,
    blank_activity,
    blank_network,
    forward,
)
from oddsmith.solver.engine.fitted.self_play import Examples
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, vector_helper
from oddsmith.solver.runtime.jit.lanes import LANES, Lanes, read, summed, write
from oddsmith.solver.runtime.jit.streams import next_bits

BATCH = 256
_SLOW, _SLOWER, _TINY = np.float32(0.1), np.float32(0.005), np.float32(1e-5)


class Learner(NamedTuple):
    network: Network
    steps: Singles
    slopes: Network
    means: Network
    squares: Network
    activity: Activity
    blame: Activity
    stream: Ints


def new_learner(scales: Ints, seats: int, unit: float, seed: int) -> Learner:
    """Make a network with small random weights, and Adam's running sums for it."""
    network, slopes, means, squares = (blank_network(scales, seats) for _ in range(4))
    network = network._replace(unit=np.array([unit], np.float64))
    draw = np.random.default_rng(seed).standard_normal
    spread = np.repeat(1 / np.sqrt(scales[:, LEVELS] * len(scales)), scales[:, LEVELS])
    steps = (draw(network.first.shape) * np.append(0.3, spread)[:, None]).astype(np.float32)
    network.second[1:] = draw((WIDE, NARROW)) * math.sqrt(2 / WIDE)
    for layer in squares[1:4]:
        layer.fill(1)
    activities = blank_activity(network), blank_activity(network)
    return Learner(network, steps, slopes, means, squares, *activities, np.array([seed], np.uint64))


@Kernel.vectorised
def train(learner: Learner, examples: Examples, count: int, batches: int, rate: float) -> None:
    """Learn from batches drawn from the first `count` examples."""
    network = learner.network
    slopes = learner.slopes
    means = learner.means
    squares = learner.squares
    for _ in range(batches):
        for _ in range(BATCH):
            example = next_bits(learner.stream) % count
            used = forward(network, examples.features[example], learner.activity)
            _backward(learner, examples.shares[example], used)
        for row in range(len(network.second)):
            _move(
                network.second[row],
                slopes.second[row],
                means.second[row],
                squares.second[row],
                rate,
            )
        for row in range(len(network.third)):
            _move(network.third[row], slopes.third[row], means.third[row], squares.third[row], rate)
        _move_first(learner, rate)


@vector_helper
def _backward(learner: Learner, wanted: Singles, used: int) -> None:
    """Add the slopes of the cross-entropy; for points, of the squared error."""
    activity, blame, slopes = learner.activity, learner.blame, learner.slopes
    for seat in range(len(blame.shares)):
        blame.shares[seat] = activity.shares[seat] - (
            wanted[seat] if seat < len(wanted) else 1 - wanted[0]
        )
    add_to(slopes.third[0], blame.shares, np.float32(1))
    for unit in range(NARROW):
        given, total = max(activity.narrow[0, unit], np.float32(0)), np.float32(0)
        for seat in range(len(blame.shares)):
            slopes.third[1 + unit, seat] += given * blame.shares[seat]
            total += learner.network.third[1 + unit, seat] * blame.shares[seat]
        blame.narrow[0, unit] = total * np.float32(given > 0)
    _back_through_the_second(learner.network.second, slopes.second, activity, blame)
    for row in activity.rows[:used]:
        for place in range(WIDE // LANES):
            _add_lanes(slopes.first, row, place, read(blame.wide, 0, place))


@vector_helper
def _back_through_the_second(layer: Any, slopes: Any, activity: Activity, blame: Activity) -> None:
    left, right = read(blame.narrow, 0, 0), read(blame.narrow, 0, 1)
    _add_lanes(slopes, 0, 0, left)
    _add_lanes(slopes, 0, 1, right)
    for place in range(WIDE // LANES):
        write(blame.wide, 0, place, 0.0)
    for unit in activity.active[: activity.active[WIDE]]:
        _add_lanes(slopes, 1 + unit, 0, activity.wide[0, unit] * left)
        _add_lanes(slopes, 1 + unit, 1, activity.wide[0, unit] * right)
        blame.wide[0, unit] = summed(
            read(layer, 1 + unit, 0) * left + read(layer, 1 + unit, 1) * right
        )


@vector_helper
def _add_lanes(rows: Any, row: int, place: int, more: Lanes) -> None:
    write(rows, row, place, read(rows, row, place) + more)


@vector_helper
def _move_first(learner: Learner, rate: float) -> None:
    scales, rows, steps = learner.network.scales, learner.network.first, learner.steps
    slopes, means, squares = learner.slopes.first, learner.means.first, learner.squares.first
    _move(rows[0], slopes[0], means[0], squares[0], rate)
    for feature in range(len(scales)):
        low, levels = scales[feature, ROW], scales[feature, LEVELS]
        usual = low + scales[feature, USUAL]
        for way in (1, -1):
            end = low + (levels - 1) * (way > 0)
            for row in range(end, usual, -way):
                if row - way != usual:
                    add_to(slopes[row - way], slopes[row], np.float32(1))
                _move(steps[row], slopes[row], means[row], squares[row], rate / levels**0.25)
            for row in range(usual + way, end + way, way):
                for unit in range(rows.shape[1]):
                    rows[row, unit] = steps[row, unit]
                add_to(rows[row], rows[row - way], np.float32(1))


@vector_helper
def _move(weights: Singles, slopes: Singles, means: Singles, squares: Singles, rate: float) -> None:
    for unit in range(len(weights)):
        slope = slopes[unit]
        # The tiny terms keep these from fading into subnormal numbers, which are slow.
        mean = means[unit] + _SLOW * (slope + _TINY * _TINY - means[unit])
        square = squares[unit] + _SLOWER * (slope * slope + _TINY - squares[unit])
        weights[unit] -= np.float32(rate) * mean / np.sqrt(square)
        means[unit], squares[unit], slopes[unit] = mean, square, 0
