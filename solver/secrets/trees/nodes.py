"""The public states of a turn with secrets.

A *node* is what both seats know. What one of them knows besides is its *holding*, and a *range*
has a number for each holding. Histories that leave the same states and holdings share a node, so
the nodes form a small graph, and the *tree* is the paths through it.

A strategy is a *table* of weights, in *rows* of LANES. A path's *address* is its first row. A node
has its own rows first, action by action, and then those below each of its edges.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.secrets.rules.moves import Sights, Tally

Holdings = tuple[tuple[Sights, ...], tuple[Sights, ...]]
"""By seat: what it has seen in private, for each of its holdings."""
NO_HOLDINGS: Holdings = ((),), ((),)
WON, SPLIT, LOST = range(3)
"""How a showdown can end for seat 0."""


class Exit(NamedTuple):
    """This is a state after which no secret of the turn matters, and what the way there added."""

    state: int
    tally: Tally


class Cases(NamedTuple):
    """These are the things that may be true at a node, as parallel arrays."""

    holdings: Ints
    """By seat."""
    state: Ints
    """At an end, the number of an exit."""
    chance: Floats
    """That of the rolls and draws, without those that the edges above carry."""


class Descent(NamedTuple):
    """This says where each holding of a node comes from."""

    parent: Ints
    action: Ints | None = None
    """For the seat that chose."""
    chance: Floats | None = None
    """For dice that no state holds."""


@dataclass(eq=False)
class Edge:
    """An edge is something that both seats see happen."""

    child: Node
    action: int | None = None
    """The place of an open choice among its node's actions."""
    descents: tuple[Descent | None, Descent | None] = (None, None)
    """By seat. With none, its holdings stay as they are."""
    skip: int = 0
    """The rows from its node's address to its child's."""


@dataclass(frozen=True, eq=False)
class Boards:
    """These are the ways for the last common dice before a showdown to fall.

    Dice block nothing, so on one board all holdings of a score are worth the same against any
    range, and share their weights. A *block* of boards lies side by side in the lanes, with a row
    for each score from the lowest up, so that even a running sum is vector work.
    """

    sights: Sequence[Sights]
    ways: Ints
    ranks: tuple[Ints, Ints]
    """By seat, board and holding: the place of its score among those on that board."""
    scores: tuple[Any, Any]
    """The same, as the rules gave them."""

    @functools.cached_property
    def chances(self) -> Floats:
        return self.ways / self.ways.sum()

    @functools.cached_property
    def head_to_head(self) -> Floats:
        """This is the chance of each result, by seat 0's holding and seat 1's."""
        found = np.zeros((self.ranks[0].shape[1], self.ranks[1].shape[1], 3))
        for ways, first, second in zip(self.ways, *self.ranks, strict=True):
            found += ways * (np.sign(first[:, None] - second)[..., None] == [1, 0, -1])
        return found / self.ways.sum()

    @functools.cached_property
    def _counts(self) -> Ints:
        return np.maximum(*(own.max(axis=1) for own in self.ranks)) + 1

    @functools.cached_property
    def _order(self) -> Ints:
        """Boards with about as many scores share a block."""
        return np.argsort(np.argsort(-self._counts, kind="stable"))

    @functools.cached_property
    def block(self) -> Ints:
        """This is each board's block."""
        return self._order // LANES

    @functools.cached_property
    def scales(self) -> Ints:
        """These are the rows that one action takes in each block."""
        return np.sort(self._counts)[::-LANES]

    @functools.cached_property
    def starts(self) -> Ints:
        """These are the scales of the blocks before each, added up."""
        return self.scales.cumsum() - self.scales

    @functools.cached_property
    def cells(self) -> list[Ints]:
        """By seat, board and holding, these are the places in a range of the board's block."""
        return [LANES * own + self._order[:, None] % LANES for own in self.ranks]


@dataclass(eq=False)
class Node:
    """A node is a public state. Below some boards, all its rows are as many as a block's scale."""

    mover: int
    """A seat, CHANCE or NOBODY."""
    holdings: Holdings
    shown: Sights
    """What both have seen, besides the open choices and the board."""
    state: int
    """One that it may be. All have the same place."""
    weights: dict[tuple[int, int, int, Tally], float] | None = None
    """By the two holdings, the state and the tally. Before a showdown, all is in the ranges."""
    actions: tuple[str, ...] = ()
    legal: Flags | None = None
    """By action and holding, unless all are."""
    edges: list[Edge] = field(default_factory=list)
    exits: Sequence[int] = ()
    """At an end: the exit for each of the `weights`; or else for WON, SPLIT and LOST."""
    is_showdown: bool = False
    boards: Boards | None = None
    """Those that fall on its one edge."""
    under: Boards | None = None
    """Those that have fallen above it."""
    size: int = 0
    """The rows of the tree from here."""

    def count(self, seat: int) -> int:
        """Return how many holdings a seat has."""
        return len(self.holdings[seat])

    def places(self, seat: int) -> int:
        """Return the rows that a seat's range takes."""
        return 1 if self.under else -(-self.count(seat) // LANES)

    def laid_out(self) -> Node:
        """Work out its size and its edges' skips, once those of its children are known."""
        self.size = len(self.actions) * self.places(self.mover) if self.actions else 0
        for edge in self.edges:
            edge.skip = self.size
            self.size += edge.child.size * (int(self.boards.scales.sum()) if self.boards else 1)
        return self

    @functools.cached_property
    def even(self) -> Floats:
        """This is the chance of each action for each holding, where all are as likely."""
        shape = len(self.actions), self.count(self.mover)
        legal = np.ones(shape) if self.legal is None else self.legal
        return legal / np.maximum(legal.sum(axis=0), 1)

    @functools.cached_property
    def cases(self) -> Cases:
        """These are its `weights` as arrays."""
        assert self.weights is not None
        first, second, states, _ = zip(*self.weights, strict=True)
        own = np.array(self.exits if self.mover == NOBODY else states)
        return Cases(np.array([first, second]), own, np.array([*self.weights.values()]))

    @functools.cached_property
    def mass(self) -> Floats:
        """This is the chance of each pair of holdings, without what the ranges carry."""
        found = np.full((self.count(0), self.count(1)), float(self.weights is None))
        if self.weights is not None:
            np.add.at(found, (*self.cases.holdings,), self.cases.chance)
        return found

    def below(self) -> list[Node]:
        """Return this node and all that can follow it, each before its children."""
        done: dict[Node, None] = {}

        def children_first(node: Node) -> Iterator[Node]:
            for edge in reversed(node.edges):
                if edge.child not in done:
                    yield from children_first(edge.child)
            yield node

        for node in children_first(self):
            done[node] = None
        return [*reversed(done)]
