"""Where the numbers of a state lie in its key.

A number is taken as bits: the size of its multiple of a step, then its sign, then any remainder.
Each run of those has a place in the key. A codec that grows adds places and moves none, so the keys
that it has already given stay valid.

What does not fit a key goes on in further words. The key of a state that needs them is WIDE, plus
the number of an entry in a table. An entry has a word, and the entry for the words after that.
"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.model.wide_keys import NO_ENTRIES, Entries, blank_entries, enter_all
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge

KEY_BITS, SIGN, REST = 63, 32, 33
WORD_BITS = 62
WIDE = 1 << WORD_BITS
LARGEST_STEP = 2**24
COLUMNS = 8
INDEX, STEP, DROP, MASK, SHIFT, STRAY, WORD, CARRY = range(COLUMNS)
"""Of `rows`. STRAY has the bits that the number has no place for, and CARRY is -1 if the next row
is of the same number."""
SMALL = range(-16, 112)
"""The numbers that are packed by looking them up."""
BLANK = 8
"""So many cells in a row that are always 0, like the spare room of a list, are taken at once."""


class Run(NamedTuple):
    cell: int
    """The number's index in a state."""
    step: int
    lowest: int
    bits: int


class Packing(NamedTuple):
    """This is all that a kernel needs to pack a state."""

    rows: Ints = np.empty((0, COLUMNS), np.int64)
    words: int = 1
    """How many a state may take."""
    entries: Entries = NO_ENTRIES
    blanks: Ints = np.empty(0, np.int64)
    """Each of these cells begins a stretch of BLANK zeros, which has no `rows`."""
    cells: Ints = np.empty(0, np.int64)
    """These cells are in no such stretch."""
    small: Ints = np.empty((0, len(SMALL)), np.int64)
    """By cell and SMALL number, this has its part of a key, or -1 if only the `rows` can say."""


class Codec:
    """A codec packs states into keys. It grows as larger numbers turn up."""

    def __init__(self, name: str, width: int, runs: Iterable[Sequence[int]] = ()) -> None:
        self.width, self._name = width, name
        self._lock, self.runs = threading.Lock(), list[Run]()
        self.packing = Packing()
        self._add(map(Run._make, runs))

    def _add(self, more: Iterable[Run]) -> None:
        runs = [*self.runs, *more]
        places, used = dict[int, list[list[int]]](), 0
        for cell, step, lowest, bits in runs:
            own = places.setdefault(cell, [])
            # A run may go on in the next word.
            while (part := min(bits, WORD_BITS - used % WORD_BITS)) or not own:
                word, shift = divmod(used, WORD_BITS) if part else (0, 0)
                own.append([cell, step, lowest, 2**part - 1, shift, 0, word, -1])
                used, lowest, bits = used + part, lowest + part, bits - part
        rows = []
        for _, own in sorted(places.items()):
            stray = ~sum(row[MASK] << row[DROP] for row in own)
            rows += [[*row[:STRAY], stray, *row[WORD:]] for row in own if row[MASK] or not own[1:]]
            rows[-1][CARRY] = 0
        self.runs, self.rows = runs, np.array(rows, np.int64).reshape(-1, COLUMNS)
        entries = self.packing.entries
        if used > WORD_BITS and entries is NO_ENTRIES:
            entries = blank_entries()
        blanks = self._blanks()
        used_rows = self.rows[~np.isin(self.rows[:, INDEX], blanks[:, None] + np.arange(BLANK))]
        words, cells = max(1, -(-used // WORD_BITS)), np.unique(used_rows[:, INDEX])
        self.packing = Packing(
            used_rows, words, entries, blanks, cells, self._small(used_rows)[cells]
        )

    def _blanks(self) -> Ints:
        """The last stretch of a long gap may overlap the one before it."""
        is_blank = np.zeros(self.width + 1, np.bool_)
        is_blank[self.rows[self.rows[:, STRAY] == -1, INDEX]] = True
        gaps = np.flatnonzero(np.diff(is_blank, prepend=False)).reshape(-1, 2).tolist()
        starts = (
            min(start, stop - BLANK)
            for first, stop in gaps
            if stop - first >= BLANK
            for start in range(first, stop, BLANK)
        )
        return np.fromiter(starts, np.int64)

    def _small(self, rows: Ints) -> Ints:
        parts, numbers = np.zeros((self.width, len(SMALL)), np.int64), np.array(SMALL)
        for cell, step, drop, mask, shift, stray, word, _ in rows.tolist():
            bits = _bits(numbers, step)
            own = (bits >> drop & mask) << shift
            parts[cell] |= np.where((bits & stray != 0) | ((own != 0) & (word > 0)), -1, own)
        return parts

    @property
    def is_wide(self) -> bool:
        """Whether some states may take more than one word."""
        return self.packing.words > 1

    def fit(self, states: Ints, steps: Mapping[int, int] | None = None) -> None:
        """Make room for some states, given as columns. The first time, `steps` names the cells."""
        if self.packing.entries.is_full():
            raise TooLarge(
                f"{self._name} has too many states for this machine: choose smaller numbers"
            )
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
        packing = self.packing
        words = np.zeros((packing.words, states.shape[1]), np.int64)
        for cell, step, drop, mask, shift, _, word, _ in packing.rows.tolist():
            if mask:
                words[word] |= (_bits(states[cell].astype(np.int64), step) >> drop & mask) << shift
        return self.keys_of(words)

    def keys_of(self, words: Ints) -> Ints:
        """Return the keys of some states, given their words as columns."""
        if not words[1:].any():
            return words[0]
        numbers = np.zeros(words.shape[1], np.int64)
        for own in words[::-1]:
            with np.errstate(over="ignore"):
                enter_all.call(self.packing.entries, np.ascontiguousarray(own), numbers)
        self.fit(words[:0])
        return np.where(words[1:].any(axis=0), WIDE | numbers, words[0])

    def words_of(self, keys: Ints) -> Ints:
        """Do the opposite of `keys_of`."""
        if not self.is_wide:
            return keys[None]
        entries, is_wide = self.packing.entries, keys >= WIDE
        found, numbers = (
            np.zeros((self.packing.words, len(keys)), np.int64),
            (keys - WIDE) * is_wide,
        )
        for word in found:
            word[:], numbers = entries.word[numbers], entries.rest[numbers]
        found[0, ~is_wide] = keys[~is_wide]
        return found

    def unpack(self, keys: Ints) -> Ints:
        """Many states as columns, so that `states[FIELD]` is that field of each."""
        states, parts, rows = np.zeros((self.width, len(keys)), np.int32), [], self.rows.tolist()
        words = self.words_of(keys)
        for cell, step, drop, mask, shift, stray, word, carry in rows:
            if mask:
                part = words[word] >> shift & mask
                parts.append(part << drop if drop else part)
            if parts and not carry:
                number = sum(parts[1:], parts[0])
                if step > 1 or ~stray >> SIGN:
                    number = (number % 2**SIGN ^ -(number >> SIGN & 1)) * step + (number >> REST)
                states[cell], parts = number, []
        return states

    def bits_of(self, cells: Ints) -> int:
        """Those of a key's first word that hold these numbers."""
        rows = self.rows[np.isin(self.rows[:, INDEX], cells) & (self.rows[:, WORD] == 0)]
        return int((rows[:, MASK] << rows[:, SHIFT]).sum())

    def ranks(self, states: Ints) -> Ints:
        """Numbers that put states in the order of their fields, however the codec has grown."""
        ranks, used = np.zeros(states.shape[1], np.int64), 0
        lasts = self.rows[(self.rows[:, CARRY] == 0) & (self.rows[:, STRAY] != -1)]
        for cell, step, stray in lasts[:, [INDEX, STEP, STRAY]].tolist():
            size, sign, rest = (
                (~stray % 2**SIGN).bit_length(),
                ~stray >> SIGN & 1,
                (~stray >> REST).bit_length(),
            )
            if (used := used + size + sign + rest) > KEY_BITS:
                break
            own = states[cell].astype(np.int64)
            multiple, remainder = np.divmod(own, step) if step > 1 else (own, 0)
            ranks = ((ranks << size + sign) + multiple + (sign << size) << rest) + remainder
        return ranks


def _bits(numbers: Ints, step: int) -> Ints:
    numbers = numbers.astype(np.int64)
    multiple, rest = np.divmod(numbers, step) if step > 1 else (numbers, 0)
    return np.where(multiple < 0, ~multiple | 1 << SIGN, multiple) | rest << REST
