"""States packed into keys, and the hash table that numbers them."""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.model.codec import (
    BLANK,
    CARRY,
    DROP,
    INDEX,
    MASK,
    REST,
    SHIFT,
    SIGN,
    SMALL,
    STEP,
    STRAY,
    WIDE,
    WORD,
    Packing,
)
from oddsmith.solver.engine.model.wide_keys import FULL, enter
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import claim, prefetch, read_shared
from oddsmith.solver.runtime.progress import STOP
from oddsmith.solver.runtime.threads import thread_count

OUT_OF_RANGE = ABSENT = -1
_LEAST_SMALL, _LAST_SMALL = SMALL[0], len(SMALL) - 1
_AHEAD, _WORTH_A_THREAD = 32, 2**18
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@helper
def pack(codec: Packing, state: Ints) -> int:
    """Pack a state into its key."""
    key = places = strays = 0
    for start in codec.blanks:
        for offset in range(BLANK):
            strays |= state[start + offset]
    if strays:
        return OUT_OF_RANGE
    for row, cell in enumerate(codec.cells):
        place = state[cell] - _LEAST_SMALL
        places |= place
        key |= codec.small[row, place & _LAST_SMALL]
    if key >= 0 and places & ~_LAST_SMALL == 0:
        return key
    rest = 0
    for word in range(codec.words - 1, -1, -1):
        bits = _word_of(codec.rows, state, word)
        if bits == OUT_OF_RANGE or (word == 0 and rest == 0):
            return bits
        rest = enter(codec.entries, bits, rest)
    return OUT_OF_RANGE if rest == FULL else WIDE | rest


@helper
def _word_of(rows: Ints, state: Ints, word: int) -> int:
    key, strays = 0, 0
    for row in range(len(rows)):
        if rows[row, WORD] != word:
            continue
        number = np.int64(state[rows[row, INDEX]])
        bits = number
        if number < 0 or rows[row, STEP] > 1:
            multiple, rest = divmod(number, rows[row, STEP])
            bits = (~multiple | 1 << SIGN if multiple < 0 else multiple) | rest << REST
        strays |= bits & rows[row, STRAY]
        key |= (bits >> rows[row, DROP] & rows[row, MASK]) << rows[row, SHIFT]
    return OUT_OF_RANGE if strays else key


@helper
def unpack(codec: Packing, key: int, state: Ints) -> None:
    """Unpack a key into a state."""
    rows, bits = codec.rows, 0
    for start in codec.blanks:
        for offset in range(BLANK):
            state[start + offset] = 0
    for row in range(len(rows)):
        word = key if codec.words == 1 else word_in(codec, key, rows[row, WORD])
        bits |= (word >> rows[row, SHIFT] & rows[row, MASK]) << rows[row, DROP]
        number = (bits & (1 << SIGN) - 1 ^ -(bits >> SIGN & 1)) * rows[row, STEP] + (bits >> REST)
        state[rows[row, INDEX]] = number
        bits &= rows[row, CARRY]


@helper
def word_in(codec: Packing, key: int, word: int) -> int:
    """Return one of the words that a key stands for."""
    if key < WIDE:
        return 0 if word else key
    entry = key - WIDE
    for _ in range(word):
        entry = codec.entries.rest[entry]
    return codec.entries.word[entry]


@helper
def without(codec: Packing, key: int, bits: int) -> int:
    """Return the key of a state that lacks some bits of another's first word."""
    if key < WIDE:
        return key & ~bits
    entries = codec.entries
    return WIDE | enter(entries, entries.word[key - WIDE] & ~bits, entries.rest[key - WIDE])


def find(ascending: Ints, keys: Ints) -> tuple[Ints, Flags]:
    """Return where each of `keys` is in `ascending`, and whether it is there at all."""
    if len(ascending) == 0:
        return np.zeros(len(keys), np.int64), np.zeros(len(keys), np.bool_)
    row = np.minimum(np.searchsorted(ascending, keys), len(ascending) - 1)
    return row, ascending[row] == keys


class Index(NamedTuple):
    """An index finds a key's place in `keys`, by open addressing.

    Threads may add to it side by side.
    """

    keys: Ints
    cells: Ints
    """A power of two of them. Each is 0, or one more than a place in `keys`. Its higher bits are a
    mark made from the key, which mostly tells that from another with no need to load it."""


@helper
def _hash(key: int) -> int:
    """Keys that differ only in their last four bits, as a move's do often, share a cache line."""
    mixed = np.uint64((key >> 4) ^ (key >> 33)) * _GOLDEN
    return int(np.int64(mixed >> np.uint64(33))) ^ (key & 15)


@helper
def home_of(index: Index, key: int) -> int:
    """Return the cell where the search for a key begins."""
    return _hash(key) & (len(index.cells) - 1)


@helper
def _mark(index: Index, key: int) -> int:
    return _hash(key) & -len(index.cells)


@helper
def look_up(index: Index, key: int) -> tuple[int, int]:
    """Return the place of `key` or ABSENT, and the cell that holds it or the one where
    it belongs.
    """
    cell, mark = home_of(index, key), _mark(index, key)
    while True:
        entry = read_shared(index.cells, cell)
        if entry == 0:
            return ABSENT, cell
        place = (entry ^ mark) - 1
        if place < len(index.cells) - 1 and index.keys[place] == key:
            return place, cell
        cell = _after(index, cell)


@helper
def _after(index: Index, cell: int) -> int:
    return (cell + 17) & (len(index.cells) - 1)


@helper
def load_key(index: Index, key: int) -> None:
    """Start to load what `look_up` needs after its first cell: a key, or else the next cell."""
    cell = home_of(index, key)
    place = (index.cells[cell] ^ _mark(index, key)) - 1
    is_likely = place < len(index.cells) - 1
    prefetch(index.keys, place * is_likely)
    prefetch(index.cells, _after(index, cell) if index.cells[cell] and not is_likely else cell)


@helper
def add_key(index: Index, key: int, place: int, cell: int) -> int:
    """Put an absent key at `place`. Returns that, or where another thread has just put it."""
    index.keys[place] = key
    while not claim(index.cells, cell, _mark(index, key) | place + 1):
        other, cell = look_up(index, key)
        if other != ABSENT:
            return other
    return place


@Kernel
def _fill(index: Index, cells: Ints, mask: int, pulse: Ints) -> None:
    last = len(cells) - 1
    for number, entry in enumerate(cells):
        # The keys lie all over memory, and so do their new cells.
        prefetch(index.keys, (cells[min(number + 2 * _AHEAD, last)] & mask) - 1)
        soon = cells[min(number + _AHEAD, last)] & mask
        if soon:
            prefetch(index.cells, home_of(index, index.keys[soon - 1]))
        if entry and not pulse[STOP]:
            key = index.keys[(entry & mask) - 1]
            cell, marked = home_of(index, key), _mark(index, key) | entry & mask
            while index.cells[cell] or not claim(index.cells, cell, marked):
                cell = _after(index, cell)


def room_in(index: Index) -> int:
    """Return how many keys an index can take before it gets slow."""
    return len(index.cells) * 2 // 3


def indexed(keys: Ints, places: range = range(0)) -> Index:
    """Return an index with room for all of `keys`, which holds those at some `places`."""
    cells = np.arange(places.start + 1, places.stop + 1, dtype=np.int32)
    return _filled(keys, len(keys), cells, -1)


def enlarged(index: Index, room: int) -> Index:
    """Return an index that holds what another does, with `room` for so many keys."""
    return _filled(index.keys, room, index.cells, len(index.cells) - 1)


def _filled(keys: Ints, room: int, cells: Ints, mask: int) -> Index:
    index = Index(keys, np.zeros(1 << (room * 3 // 2).bit_length(), np.int32))
    if len(cells):
        parts = np.array_split(cells, min(thread_count(), len(cells) // _WORTH_A_THREAD + 1))
        _fill.run_all("Finding states", None, [(index, part, mask) for part in parts])
    return index
