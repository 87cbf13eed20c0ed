"""Finding a state's node."""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.graph.keys import (
    ABSENT,
    OUT_OF_RANGE,
    Index,
    indexed,
    look_up,
    pack,
    without,
    word_in,
)
from oddsmith.solver.engine.model.codec import Packing
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper

_NONE = np.empty(0, np.int64)


class Locator(NamedTuple):
    """A locator finds the node of a canonical state.

    The last four fields are for a graph that tables share.
    """

    codec: Packing = Packing()
    nodes: Index = Index(_NONE, np.empty(0, np.int32))
    outer: Ints = _NONE
    """By the seat on turn: the bits of a key that tell the copy, and not the node."""
    slots: Ints = _NONE.reshape(0, 2)
    """By node: its slot, and the bits that stand for its graph in the key of a copy."""
    copies: Index = Index(_NONE, np.empty(0, np.int32))
    first: Ints = _NONE
    """By copy: the number of its slot 0."""

    def nodes_of(self, states: Ints) -> Ints:
        """Of rows. Some may be ABSENT."""
        found = np.empty(len(states), np.int64)
        with np.errstate(over="ignore"):
            _locate_all.call(self, np.ascontiguousarray(states), found)
        return found


def index_of(keys: Ints) -> Index:
    """Make an index that finds each of some keys."""
    return indexed(keys, range(len(keys)))


@helper
def locate(locator: Locator, state: Ints) -> int:
    """Return the node of a canonical state, or ABSENT."""
    key = pack(locator.codec, state)
    outer = locator.outer[state[SEAT]] if len(locator.outer) else 0
    node = (
        ABSENT
        if key == OUT_OF_RANGE
        else look_up(locator.nodes, without(locator.codec, key, outer))[0]
    )
    if node == ABSENT or len(locator.outer) == 0:
        return node
    of_the_copy = word_in(locator.codec, key, 0) & outer | locator.slots[node, 1]
    copy = look_up(locator.copies, of_the_copy)[0]
    return ABSENT if copy == ABSENT else locator.first[copy] + locator.slots[node, 0]


@Kernel
def _locate_all(locator: Locator, states: Ints, found: Ints) -> None:
    for row in range(len(states)):
        found[row] = locate(locator, states[row])
