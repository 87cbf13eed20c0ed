"""Where the numbers of a state lie in its 63-bit key.

A number is taken as its size and its sign, and each run of those bits has a place in the key. A
codec that grows adds places and moves none, so the keys that it has already given stay valid.
"""

import threading
from collections.abc import Iterable, Sequence

import numpy as np

from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge

KEY_BITS, SIGN = 63, 32
INDEX, LOW, SPAN, DROP, MASK, SHIFT, STRAY, CARRY = range(8)
"""The columns of `rows`. STRAY has the bits that the number has no place for, and CARRY is -1 if
the next row is of the same number."""
Run = tuple[int, int, int, int]
"""A number's index in a state, its lowest bit, how many bits, and their place in the key."""


class Codec:
    def __init__(
        self, name: str, width: int, ranges: dict[int, tuple[int, int]] | None = None
    ) -> None:
        """Without `ranges`, by index, it grows as it is shown states. The last take the lowest bits."""
        self.width, self.grows, self._name, self._lock = (
            width,
            ranges is None,
            name,
            threading.Lock(),
        )
        self._ranges, self.runs, self.rows = ranges or {}, list[Run](), np.empty((0, 8), np.int64)
        self._add(
            (index, 0, (high - low).bit_length())
            for index, (low, high) in reversed(self._ranges.items())
        )

    @classmethod
    def growing(cls, name: str, width: int, runs: Sequence[Sequence[int]]) -> "Codec":
        codec = cls(name, width)
        codec._add((index, low, bits) for index, low, bits, _ in runs)
        return codec

    def _add(self, more: Iterable[tuple[int, int, int]]) -> None:
        runs, used = [*self.runs], sum(bits for _, _, bits, _ in self.runs)
        for index, low, bits in more:
            runs.append((index, low, bits, used))
            used += bits
        if used > KEY_BITS:
            raise TooLarge(
                f"with these settings a state of {self._name} takes {used} bits and the limit is "
                f"{KEY_BITS}: choose fewer players or smaller numbers"
            )
        rows = []
        for index in sorted({run[0] for run in runs}):
            own = [run for run in runs if run[0] == index and run[2]] or [(index, 0, 0, 0)]
            low, high = self._ranges.get(index, (0, 2**62))
            stray = ~sum((2**bits - 1) << drop for _, drop, bits, _ in own)
            rows += [
                [index, low, high - low, drop, 2**bits - 1, shift, stray, -1]
                for _, drop, bits, shift in own
            ]
            rows[-1][CARRY] = 0
        self.runs, self.rows = runs, np.array(rows, np.int64).reshape(-1, 8)

    def fit(self, states: Ints, cells: Iterable[int] | None = None) -> bool:
        """Make room for some states, given as columns. Returns whether that took any."""
        if not self.grows or states.size == 0:
            return False
        lows, highs = states.min(axis=1).tolist(), states.max(axis=1).tolist()
        with self._lock:
            strays, more = dict(self.rows[:, [INDEX, STRAY]].tolist()), []
            for index in strays if cells is None else cells:
                held = ~strays.get(index, -1)
                have, need = (
                    (held % 2**SIGN).bit_length(),
                    max(highs[index], ~lows[index], 0).bit_length(),
                )
                if need > have or index not in strays:
                    more.append((index, have, max(0, need - have)))
                if lows[index] < 0 and not held >> SIGN:
                    more.append((index, SIGN, 1))
            if more:
                self._add(more)
        return bool(more)

    def pack(self, states: Ints) -> Ints:
        """The keys of many states, given as columns."""
        self.fit(states)
        keys = np.zeros(states.shape[1], np.int64)
        for index, low, _, drop, mask, shift, _, _ in self.rows[self.rows[:, MASK] > 0].tolist():
            number = states[index].astype(np.int64) - low
            keys |= (np.where(number < 0, ~number | 1 << SIGN, number) >> drop & mask) << shift
        return keys

    def unpack(self, keys: Ints) -> Ints:
        """Many states as columns, so that `states[FIELD]` is that field of each."""
        states, bits = np.zeros((self.width, len(keys)), np.int32), np.int64(0)
        for index, low, _, drop, mask, shift, stray, carry in self.rows.tolist():
            bits = bits | (keys >> shift & mask) << drop if mask else bits
            if not carry:
                number = bits if stray >> SIGN & 1 else bits % 2**SIGN ^ -(bits >> SIGN)
                states[index], bits = number + low if low else number, np.int64(0)
        return states

    def ranks(self, states: Ints) -> Ints:
        """Numbers that put states in the order of their fields, however the codec has grown."""
        ranks = np.zeros(states.shape[1], np.int64)
        for index, low, _, _, _, _, stray, _ in self.rows[self.rows[:, CARRY] == 0].tolist():
            bits, is_signed = (~stray % 2**SIGN).bit_length(), ~stray >> SIGN
            ranks = (ranks << bits + is_signed) + states[index] - low + (is_signed << bits)
        return ranks
