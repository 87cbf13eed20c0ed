"""Where the numbers of a state lie in its 63-bit key.

A number is taken as bits: the size of its multiple of a step, then its sign, then any remainder.
Each run of those has a place in the key. A codec that grows adds places and moves none, so the keys
that it has already given stay valid.
"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge

KEY_BITS, SIGN, REST = 63, 32, 33
LARGEST_STEP = 2**24
COLUMNS = 7
INDEX, STEP, DROP, MASK, SHIFT, STRAY, CARRY = range(COLUMNS)
"""Of `rows`. STRAY has the bits that the number has no place for, and CARRY is -1 if the next row
is of the same number."""


class Run(NamedTuple):
    cell: int
    """The number's index in a state."""
    step: int
    lowest: int
    bits: int


class Codec:
    """A codec packs states into keys. It grows as larger numbers turn up."""

    def __init__(self, name: str, width: int, runs: Iterable[Sequence[int]] = ()) -> None:
        self.width, self._name = width, name
        self._lock, self.runs = threading.Lock(), list[Run]()
        self._add(map(Run._make, runs))

    def _add(self, more: Iterable[Run]) -> None:
        runs = [*self.runs, *more]
        *shifts, used = np.cumsum([0, *(run.bits for run in runs)]).tolist()
        if used > KEY_BITS:
            raise TooLarge(
                f"with these settings a state of {self._name} takes {used} bits and the limit is "
                f"{KEY_BITS}: choose fewer players or smaller numbers"
            )
        rows = []
        for cell in sorted({run.cell for run in runs}):
            own = [pair for pair in zip(runs, shifts, strict=True) if pair[0].cell == cell]
            stray = ~sum((2**run.bits - 1) << run.lowest for run, _ in own)
            for run, shift in [pair for pair in own if pair[0].bits] or own[:1]:
                rows.append([cell, run.step, run.lowest, 2**run.bits - 1, shift, stray, -1])
            rows[-1][CARRY] = 0
        self.runs, self.rows = runs, np.array(rows, np.int64).reshape(-1, COLUMNS)

    def fit(self, states: Ints, steps: Mapping[int, int] | None = None) -> None:
        """Make room for some states, given as columns. The first time, `steps` names the cells."""
        if states.size == 0:
            return
        with self._lock:
            strays, more = dict(self.rows[:, [INDEX, STRAY]].tolist()), []
            for cell, step in (steps or dict(self.rows[:, [INDEX, STEP]].tolist())).items():
                have, need = (
                    ~strays.get(cell, -1),
                    int(np.bitwise_or.reduce(_bits(states[cell], step))),
                )
                more += [Run(cell, step, 0, 0)] if steps else []
                for start, stop in (0, SIGN), (SIGN, REST), (REST, KEY_BITS):
                    old, new = ((bits % 2**stop >> start).bit_length() for bits in (have, need))
                    more += [Run(cell, step, start + old, new - old)] if new > old else []
            if more:
                self._add(more)

    def pack(self, states: Ints) -> Ints:
        """The keys of many states, given as columns."""
        self.fit(states)
        keys = np.zeros(states.shape[1], np.int64)
        for cell, step, drop, mask, shift, _, _ in self.rows[self.rows[:, MASK] > 0].tolist():
            keys |= (_bits(states[cell].astype(np.int64), step) >> drop & mask) << shift
        return keys

    def unpack(self, keys: Ints) -> Ints:
        """Many states as columns, so that `states[FIELD]` is that field of each."""
        states, parts = np.zeros((self.width, len(keys)), np.int32), []
        for cell, step, drop, mask, shift, stray, carry in self.rows.tolist():
            parts += (
                [(keys >> shift & mask) << drop if drop else keys >> shift & mask] if mask else []
            )
            if not carry:
                number = sum(parts[1:], parts[0]) if parts else 0
                if step > 1 or ~stray >> SIGN:
                    number = (number % 2**SIGN ^ -(number >> SIGN & 1)) * step + (number >> REST)
                states[cell], parts = number, []
        return states

    def bits_of(self, cells: Ints) -> int:
        """Those of a key that hold these numbers."""
        rows = self.rows[np.isin(self.rows[:, INDEX], cells)]
        return int((rows[:, MASK] << rows[:, SHIFT]).sum())

    def ranks(self, states: Ints) -> Ints:
        """Numbers that put states in the order of their fields, however the codec has grown."""
        ranks = np.zeros(states.shape[1], np.int64)
        for cell, step, *_, stray, _ in self.rows[self.rows[:, CARRY] == 0].tolist():
            size, sign, rest = (
                (~stray % 2**SIGN).bit_length(),
                ~stray >> SIGN & 1,
                (~stray >> REST).bit_length(),
            )
            multiple, remainder = np.divmod(states[cell].astype(np.int64), step)
            ranks = ((ranks << size + sign) + multiple + (sign << size) << rest) + remainder
        return ranks


def _bits(numbers: Ints, step: int) -> Ints:
    multiple, rest = np.divmod(numbers.astype(np.int64), step)
    return np.where(multiple < 0, ~multiple | 1 << SIGN, multiple) | rest << REST
