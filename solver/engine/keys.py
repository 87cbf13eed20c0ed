"""States packed into 63-bit keys, and the hash table that numbers them."""

from typing import NamedTuple

import numpy as np

from solver.arrays import Ints
from solver.compiling import Kernel, helper
from solver.description.fields import KEY_BITS
from solver.description.model import Model
from solver.errors import TooLarge
from solver.progress import STOP

OUT_OF_RANGE = -1
ABSENT = -1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)

# The columns of a codec, which has one row per slot of the state.
_INDEX, _LOW, _SPAN, _SHIFT, _MASK = range(5)


def codec_for(model: Model) -> Ints:
    """The fields declared last take the lowest bits."""
    rows, shift = [], 0
    for slot in reversed(model.slots):
        rows.append((slot.index, slot.low, slot.high - slot.low, shift, (1 << slot.bits) - 1))
        shift += slot.bits
    if shift > KEY_BITS:
        raise TooLarge(
            f"with these settings a state of {model.game.name} takes {shift} bits and the "
            f"limit is {KEY_BITS}: choose fewer players or smaller numbers"
        )
    return np.array(rows, np.int64)


@helper
def pack(codec: Ints, state: Ints) -> int:
    key, strays = 0, 0
    for row in range(len(codec)):
        above_low = state[np.uint64(codec[row, _INDEX])] - codec[row, _LOW]
        strays |= above_low | (codec[row, _SPAN] - above_low)
        key |= above_low << codec[row, _SHIFT]
    return OUT_OF_RANGE if strays < 0 else key


@helper
def unpack(codec: Ints, key: int, state: Ints) -> None:
    for row in range(len(codec)):
        above_low = (key >> codec[row, _SHIFT]) & codec[row, _MASK]
        state[np.uint64(codec[row, _INDEX])] = above_low + codec[row, _LOW]


def unpack_all(model: Model, keys: Ints) -> Ints:
    """Many states as columns, so that `states[FIELD]` is that field of each."""
    states = np.zeros((model.game.fields.width, len(keys)), np.int32)
    for index, low, _, shift, mask in codec_for(model).tolist():
        states[index] = (keys >> shift & mask) + low
    return states


def pack_all(model: Model, states: Ints) -> Ints:
    """The keys of many states, given as columns."""
    index, low, _, shift, _ = codec_for(model).T
    return ((states[index] - low[:, None]) << shift[:, None]).sum(axis=0)


class Index(NamedTuple):
    """Finds a key's place in `keys`, by open addressing."""

    keys: Ints
    cells: Ints
    """A power of two of them, each ABSENT or a place in `keys`."""


@helper
def cell_of(index: Index, key: int) -> int:
    """The cell that holds `key`, or the empty one where it belongs.

    Keys that differ only in their last four bits, as a move's do often, share a cache line.
    """
    last = len(index.cells) - 1
    mixed = np.uint64((key >> 4) ^ (key >> 33)) * _GOLDEN
    cell = (int(np.int64(mixed >> np.uint64(32))) ^ (key & 15)) & last
    while True:
        place = index.cells[np.uint64(cell)]
        if place == ABSENT or index.keys[np.uint32(place)] == key:
            return cell
        cell = (cell + 17) & last


@Kernel
def _fill(index: Index, start: int, stop: int, pulse: Ints) -> None:
    for place in range(start, stop):
        if pulse[STOP]:
            return
        index.cells[cell_of(index, index.keys[place])] = place


def indexed(keys: Ints, start: int, stop: int) -> Index:
    """An index of `keys[start:stop]`, with room for all of `keys`."""
    cells = 1 << (len(keys) * 3 // 2).bit_length()
    index = Index(keys, np.full(cells, ABSENT, np.int32))
    if start < stop:
        _fill.run("Finding states", None, index, start, stop)
    return index
