"""The flat arrays that kernels see of a graph."""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.graph.keys import ABSENT, Index, add_key, indexed, look_up
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.rules.moves import points_in
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import helper
from oddsmith.solver.runtime.jit.intrinsics import prefetch, take_number

FREE = -1
"""In an array that gives each node's choice of option: not fixed."""

# An edge's kind is the place of its tag in a short table. A tag packs, from the lowest bits up:
# the events on the way, the seat that becomes seat 0, the weight of an outcome or the label of
# an option, and the sum of the weights. With a gain, it is instead the complement of that gain and
# of the kind that the edge would have without it.
EVENT_BITS, TURN_BITS, WEIGHT_BITS = 16, 3, 22
TURN_AT = EVENT_BITS
WEIGHT_AT = TURN_AT + TURN_BITS
TOTAL_AT = WEIGHT_AT + WEIGHT_BITS
EVENT_MASK, TURN_MASK, WEIGHT_MASK = ((1 << n) - 1 for n in (EVENT_BITS, TURN_BITS, WEIGHT_BITS))
A_ROLL = EVENT_BITS - 1
"""The event that the engine itself adds to every move of chance that could have gone otherwise."""
# Half of what 16 bits hold: a profile with random play needs each kind twice.
MOST_KINDS, GAIN_AT = 1 << 15, 16
FORCED_TAG = 1 << WEIGHT_AT | 1 << TOTAL_AT
_AHEAD = 48


class Links(NamedTuple):
    """Who moves at each node, and its edges, which run from `first[node]` to `first[node + 1]`."""

    mover: Ints
    first: Ints
    target: Ints
    kind: Ints

    def edges_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        first = self.first[nodes].astype(np.int64)
        counts = self.first[nodes + 1] - first
        owner = np.repeat(np.arange(len(nodes)), counts)
        return np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner], owner


class Moves(NamedTuple):
    """The edges of some nodes, in order."""

    owner: Ints
    """The place of its node among those."""
    kind: Ints
    events: Ints
    target: Ints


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
    gain: Floats
    """`gain[kind, s]` is what seat `s` gains on the way."""

    def has(self, event: int) -> Flags:
        return self.events >> event & 1 == 1


class Tags(NamedTuple):
    """These are the kinds of edge that have been met so far.

    Threads may add to them side by side.
    """

    known: Index
    taken: Ints


def no_tags() -> Tags:
    """Make an empty table of the kinds of edge."""
    return Tags(indexed(np.zeros(MOST_KINDS, np.int64)), np.zeros(1, np.int64))


@helper
def kind_with(tags: Tags, tag: int, gain: int) -> int:
    """Return the number of the kind of edge with this tag and gain, which is added if it is new."""
    kind = _kind_of(tags, tag)
    return _kind_of(tags, ~((gain & 0xFFFFFFFF) << GAIN_AT | kind)) if gain else kind


@helper
def _kind_of(tags: Tags, tag: int) -> int:
    kind, cell = look_up(tags.known, tag)
    if kind != ABSENT:
        return kind
    # With one too many, the game is refused at the next pause.
    kind = take_number(tags.taken, 0)
    return add_key(tags.known, tag, kind, cell) if kind < MOST_KINDS else 0


def kinds_from(tags: Ints, model: Model) -> Kinds:
    """Unpack the tags that were met into what each kind of edge means."""
    with_gain = np.where(tags < 0, ~tags, 0)
    tags = np.where(tags < 0, tags[with_gain % MOST_KINDS], tags)
    cells, seats = (with_gain >> GAIN_AT).astype(np.int32), model.seats
    points, gainer = points_in(cells, model.running.fractions)
    gain = points[:, None] * (gainer[:, None] == np.arange(seats)).astype(float)
    weight = tags >> WEIGHT_AT & WEIGHT_MASK
    turn = tags >> TURN_AT & TURN_MASK
    seat = (np.arange(seats) - turn[:, None]) % seats
    total = tags >> TOTAL_AT
    return Kinds(weight / total, seat.astype(np.uint8), tags & EVENT_MASK, weight, total, gain)


@helper
def open_edges(links: Links, choice: Ints, node: int) -> tuple[int, int]:
    """Return where a node's edges begin and end: at the chosen one, if `choice` has any for it."""
    begin, end = int(np.int64(links.first[node])), int(np.int64(links.first[node + 1]))
    if len(choice) > 0 and links.mover[node] >= 0 and choice[node] != FREE:
        return begin + int(choice[node]), begin + int(choice[node]) + 1
    return begin, end


@helper
def load_ahead(links: Links, edge: int, values: Floats) -> None:
    """Start to load the values that a later edge leads to. On a large graph a sweep is mostly
    waiting for those."""
    later = min(edge + _AHEAD, len(links.target) - 1)
    prefetch(values, links.target[later] * values.shape[1])
