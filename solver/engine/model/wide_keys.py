"""The table that numbers the states too wide for a key. Threads may add to it together."""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import claim, read_shared, take_number
from oddsmith.solver.runtime.memory import spare_bytes

FULL = -1
_BYTES_A_STATE, _MOST_ENTRIES, _ENTRIES_A_TREE = 100, 2**30, 16
_BELOW_THE_TREE = 2**30 - 1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Entries(NamedTuple):
    """An entry has a word and the number of the entry for the rest. Entry 0 is all zeros."""

    word: Ints
    rest: Ints
    links: Ints
    """Two entries below each, and after those the root of each tree. The bits of a hash pick the
    tree and the way down it. A tree stays shallow as it fills, so the table is never rebuilt."""
    taken: Ints

    def is_full(self) -> bool:
        return bool(self.taken[0] > len(self.word))


def blank_entries(size: int | None = None) -> Entries:
    """Make a table for as many states as memory allows. Only the pages that are used take any."""
    size = size or min(_MOST_ENTRIES, int(spare_bytes() / _BYTES_A_STATE))
    trees = 1 << (size // _ENTRIES_A_TREE).bit_length()
    rest, links = np.zeros(size, np.int32), np.zeros(2 * size + trees, np.int32)
    return Entries(np.zeros(size, np.int64), rest, links, np.ones(1, np.int64))


NO_ENTRIES = blank_entries(1)


@helper
def enter(entries: Entries, word: int, rest: int) -> int:
    """Return the number of an entry, which is added if it is new; or FULL."""
    if rest == FULL or (word == 0 and rest == 0):
        return rest
    size, new = len(entries.word), 0
    mixed = (np.uint64(word ^ word >> 31) * _GOLDEN + np.uint64(rest)) * _GOLDEN
    trees, way = len(entries.links) - 2 * size, int(np.int64(mixed >> np.uint64(1)))
    link = 2 * size + (way >> 31 & trees - 1)
    while True:
        entry = int(read_shared(entries.links, link))
        if entry and entries.word[entry] == word and entries.rest[entry] == rest:
            return entry
        if entry:
            link, way = 2 * entry + (way >> 30 & 1), (way & _BELOW_THE_TREE) << 1
            continue
        new = new or take_number(entries.taken, 0)
        if new >= size:
            return FULL
        entries.word[new], entries.rest[new] = word, rest
        if claim(entries.links, link, new):
            return new


@Kernel
def enter_all(entries: Entries, words: Ints, numbers: Ints) -> None:
    """Replace each number by that of the entry which has a word in front of it."""
    for row in range(len(words)):
        numbers[row] = enter(entries, words[row], numbers[row])
