"""Choices that are left to chance, with a chance of its own for each option.

A choice is one number: the place of an option, FREE or AT_RANDOM. From MIXED down, it says where
the options' chances begin in one table, which all strategies share and which only grows. So a
mixed strategy is an array of choices like any other.
"""

import threading
from collections.abc import Sequence

import numpy as np

from oddsmith.solver.language.rules.moves import AT_RANDOM
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.jit.numbering import Numbering

MIXED = AT_RANDOM - 1
"""The option at some place has the entry `MIXED - choice + place`."""
_COMMON_TOTAL = 2**12 * 3**4 * 5**6 * 7**2 * 11 * 13 * 17
"""Chances are counted in so many parts. That is as fine as a float, and keeps 1/3 or 0.15 exact."""
_MOST_ENTRIES = 50_000_000


class _Table:
    def __init__(self) -> None:
        self.chances: Floats = np.zeros(1)
        self.fractions: Ints = np.zeros((1, 2), np.int64)
        """Each chance as a weight and a total."""
        self._used, self._lock = 0, threading.Lock()
        self._known: dict[int, tuple[Numbering, Ints]] = {}
        """By the number of options: the rows of weights so far, and where each begins."""

    def choices(self, weights: Ints) -> Ints:
        """Return the choice for each row of whole weights, which has a column for each option."""
        weights = np.ascontiguousarray(weights // np.gcd.reduce(weights, 1)[:, None], np.int64)
        found, is_mixed = weights.argmax(axis=1), np.count_nonzero(weights, axis=1) > 1
        if is_mixed.any():
            with self._lock:
                found[is_mixed] = MIXED - self._entered(weights[is_mixed])
        return found

    def _entered(self, weights: Ints) -> Ints:
        options = weights.shape[1]
        if self._used + weights.size > _MOST_ENTRIES:
            raise TooLarge(
                "that strategy has too many different chances to follow exactly: round them"
            )
        rows, starts = self._known.get(options) or (Numbering(2 * options), np.zeros(0, np.int64))
        numbers = rows.of(weights.view(np.int32))
        new = rows.rows[len(starts) :].view(np.int64)
        starts = np.append(starts, self._used + options * np.arange(len(new)))
        self._known[options] = rows, starts
        self._append(new.ravel(), new.sum(axis=1).repeat(options))
        return starts[numbers]

    def _append(self, weights: Ints, totals: Ints) -> None:
        entries = slice(self._used, self._used + len(weights))
        if entries.stop > len(self.chances):
            self.chances = np.resize(self.chances, 2 * entries.stop)
            self.fractions = np.resize(self.fractions, (2 * entries.stop, 2))
        self.fractions[entries] = np.column_stack([weights, totals])
        self.chances[entries], self._used = weights / totals, entries.stop


MIXTURES = _Table()


def as_weights(chances: Floats) -> Ints:
    """Turn chances into whole weights."""
    return np.rint(chances * _COMMON_TOTAL).astype(np.int64)


def with_room_for(choice: Ints, more: Ints) -> Ints:
    """Return an array of choices in a type that holds some more. The usual one is kept if it does,
    since kernels are compiled for each type.
    """
    fits = more.min(initial=0) >= np.iinfo(choice.dtype).min
    return choice if fits else choice.astype(np.int32)


def chances_of(choice: int, options: int) -> Floats:
    """Return the chance of each option of one decision."""
    if choice <= MIXED:
        return MIXTURES.chances[MIXED - choice :][:options]
    return np.full(options, 1 / options) if choice == AT_RANDOM else np.eye(1, options, choice)[0]


def of_one_type(profile: Sequence[Ints]) -> list[Ints]:
    """Return some arrays of choices in one type, as a kernel must have them."""
    return [choice.astype(np.result_type(*profile), copy=False) for choice in profile]
