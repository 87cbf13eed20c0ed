"""The sum of very many dice, by convolution in floating point."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.questions.plain_dice.counting import Counting, TooMany
from oddsmith.analysis.questions.plain_dice.folds import Reading
from oddsmith.analysis.questions.plain_dice.pools import Pool
from oddsmith.solver.runtime.arrays import Floats

_LONGEST, _MOST_PRODUCTS = 400_000, 2e9
_NOISE = 2e-15
"""A Fourier transform cannot tell a chance from 0 if it is under this part of the largest."""


class _Sum(NamedTuple):
    """The chances of whole numbers in a row, and the most that they are off in all."""

    lowest: int
    chances: Floats
    left_out: float = 0.0


def summed(
    pool: Pool, source: Hashable, rarer: float, most_steps: float
) -> tuple[dict[Reading, float], float, int]:
    """Return each sum's chance, the chance that is left out, and the explosions followed."""
    parts, explosions = [], 0
    for term in pool.terms:
        copies = 1 if term.cuts else term.dice
        counting = Counting([source], rarer / copies, most_steps)
        ways = counting.of_term(replace(term, dice=term.dice // copies))
        parts.append(({number: n for (number,), n in ways.items()}, counting.left_out, copies))
        explosions = max(explosions, counting.explosions)
    step = math.gcd(*(number for ways, _, _ in parts for number in ways)) or 1
    found = _Sum(0, np.ones(1))
    for by_number, left_out, copies in parts:
        one = _in_a_row(by_number, step)._replace(left_out=left_out)
        found = _plus(found, _times(one, copies, rarer), rarer)
    found = _times(found, pool.repeats or 1, rarer)
    numbered = enumerate(found.chances.tolist(), found.lowest)
    return {(step * n,): chance for n, chance in numbered if chance}, found.left_out, explosions


def _in_a_row(ways: Mapping[int, int], step: int) -> _Sum:
    lowest, highest, total = min(ways) // step, max(ways) // step, sum(ways.values())
    if highest - lowest > _LONGEST:
        raise TooMany
    return _Sum(
        lowest, np.array([ways.get(step * n, 0) / total for n in range(lowest, highest + 1)])
    )


def _times(one: _Sum, copies: int, rarer: float) -> _Sum:
    if copies == 1:
        return one
    half = _times(one, copies // 2, rarer)
    twice = _plus(half, half, rarer)
    return _plus(twice, one, rarer) if copies % 2 else twice


def _plus(one: _Sum, other: _Sum, rarer: float) -> _Sum:
    length, left_out = len(one.chances) + len(other.chances) - 1, one.left_out + other.left_out
    if length > _LONGEST:
        raise TooMany
    if len(one.chances) * len(other.chances) <= _MOST_PRODUCTS:
        chances, dust = np.convolve(one.chances, other.chances), rarer / length / 100
    else:
        size = 1 << length.bit_length()
        product = np.fft.rfft(one.chances, size) * np.fft.rfft(other.chances, size)
        chances = np.fft.irfft(product, size)[:length]
        dust = _NOISE * chances.max()
        left_out += dust * length
    is_dust = chances <= dust
    left_out += np.abs(chances[is_dust]).sum()
    chances[is_dust] = 0
    first, last = np.flatnonzero(chances)[[0, -1]].tolist()
    return _Sum(one.lowest + other.lowest + first, chances[first : last + 1], float(left_out))
