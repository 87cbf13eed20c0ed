"""Random numbers for kernels. Each game has a stream of its own, whichever thread plays it."""

import numpy as np

from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import helper
from oddsmith.solver.runtime.jit.fingerprint import plain

_GAMMA, _MIX_1, _MIX_2 = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64
)
_TICKETS = 2**52


def streams_for(seed: int, games: Ints) -> Ints:
    """Do what `start_stream` does for many games, with a row for each."""
    mixed = plain(_mixed)
    return mixed(mixed(np.array([seed], np.uint64)) + games.astype(np.uint64))[:, None]


@helper
def start_stream(stream: Ints, seed: int, game: int) -> None:
    """Start the random stream of one game."""
    stream[0] = _mixed(_mixed(np.uint64(seed)) + np.uint64(game))


@helper
def next_bits(stream: Ints) -> int:
    """Return 63 random bits, from Steele, Lea and Flood's SplitMix64."""
    stream[0] += _GAMMA
    return int(np.int64(_mixed(stream[0]) >> np.uint64(1)))


@helper
def next_fraction(stream: Ints) -> float:
    """Return a random number that is at least 0 and below 1."""
    return next_bits(stream) % _TICKETS / _TICKETS


@helper
def _mixed(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return bits ^ (bits >> np.uint64(31))
