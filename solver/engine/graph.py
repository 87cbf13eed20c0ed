"""A game as flat arrays: nodes that are states, and edges that are moves."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solver.arrays import Flags, Floats, Ints
from solver.description.model import Model
from solver.description.moves import NOBODY

FREE = -1
"""In an array that gives each node's choice of option: not fixed."""

# An edge's kind is the place of its tag in a short table. A tag packs, from the lowest bits up:
# the events on the way, the seat that becomes seat 0, the weight of an outcome or the label of
# an option, and the sum of the weights.
EVENT_BITS, TURN_BITS, WEIGHT_BITS = 16, 3, 22
TURN_AT = EVENT_BITS
WEIGHT_AT = TURN_AT + TURN_BITS
TOTAL_AT = WEIGHT_AT + WEIGHT_BITS
EVENT_MASK, TURN_MASK, WEIGHT_MASK = ((1 << n) - 1 for n in (EVENT_BITS, TURN_BITS, WEIGHT_BITS))
# Half of what 16 bits hold: a line-up with random play needs each kind twice.
MOST_KINDS = 1 << 15


class Links(NamedTuple):
    """Who moves at each node, and its edges, which run from `first[node]` to `first[node + 1]`."""

    mover: Ints
    first: Ints
    target: Ints
    kind: Ints


class Kinds(NamedTuple):
    """What each kind of edge means."""

    chance: Floats
    """The probability of an outcome."""
    seat: Ints
    """`seat[kind, s]` is what seat `s` is called at the far end."""
    events: Ints
    label: Ints
    """For an option: its action."""
    options: Ints
    """For an option: how many there are to choose from."""


def kinds_from(tags: Ints, seats: int) -> Kinds:
    weight = tags >> WEIGHT_AT & WEIGHT_MASK
    turn = tags >> TURN_AT & TURN_MASK
    seat = (np.arange(seats) - turn[:, None]) % seats
    total = tags >> TOTAL_AT
    return Kinds(weight / total, seat.astype(np.uint8), tags & EVENT_MASK, weight, total)


@dataclass(frozen=True)
class Graph:
    """Nodes come in solving order: an edge leads to an earlier node unless it is in a cycle."""

    model: Model
    links: Links
    kinds: Kinds
    keys: Ints
    checkpoint: Flags
    roots: Ints
    cycles: Ints
    """The start and stop of each run of nodes that form a component with cycles."""

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def leaves(self) -> Ints:
        """The nodes where nobody moves: their values are given, not computed."""
        return np.flatnonzero(self.links.mover == NOBODY)

    @cached_property
    def decisions(self) -> Ints:
        """The nodes where a seat has more than one option."""
        return np.flatnonzero((self.links.mover >= 0) & (np.diff(self.links.first) > 1))

    def edges_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The edges of `nodes` in order, and for each the place of its node in `nodes`."""
        first = self.links.first[nodes].astype(np.int64)
        counts = self.links.first[nodes + 1] - first
        owner = np.repeat(np.arange(len(nodes)), counts)
        return np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner], owner

    def free_choice(self) -> Ints:
        return np.full(len(self), FREE, np.int16)
