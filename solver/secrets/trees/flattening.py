"""A turn's nodes as the plain arrays that the kernel walks.

The seat on turn is *role* 0 here, so that two tables that mirror each other have the same arrays.
"""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.secrets.trees.nodes import Boards, Cases, Edge, Node

KIND, ACTIONS, FIRST_EDGE, END_EDGE, SIZE, EVEN, STEP = range(7)
PLACES, COUNT, PAYOFFS = 7, 9, 11
"""The columns of a node. Each of the last three is followed by the same for role 1."""
BRANCH, PAIRS, SAME, RANKED = range(2, 6)
"""Its kinds, after the two roles. An end pays by pairs of holdings, the same for all, or by rank on
each board."""
CHILD, ACTION, SKIP, SCALE, FIRST_LINK, END_LINK = 0, 1, 2, 3, 4, 6
"""The columns of an edge. Each of the last two is followed by the same for role 1."""
NODE, EDGE = PAYOFFS + 2, END_LINK + 2
"""How many columns there are."""


class Tree(NamedTuple):
    """These are the arrays of one turn. Its first node is the root."""

    nodes: Ints
    edges: Ints
    links: Ints
    """Each joins a place in a parent's range to one in its child's."""
    factors: Floats
    """For each link."""


class Ends(NamedTuple):
    """These say how the payoffs of the ends are made from the worth of the exits."""

    cells: Ints
    """By role: a place among the payoffs."""
    exit: Ints
    chance: Floats


class Flat:
    """This is a turn's arrays, with what is needed to fill them in."""

    def __init__(self, root: Node, first_seat: int) -> None:
        self._seats = first_seat, 1 - first_seat
        joined = functools.cache(_joined)
        self._onward = {node: _onward(node, joined) for node in root.below()}
        children = (edge.child for edges in self._onward.values() for edge in edges)
        self.numbers = {node: n for n, node in enumerate(dict.fromkeys([root, *children]))}
        self._edges: list[Any] = []
        self._links: list[tuple[Any, ...]] = [(np.empty(0, np.int64),) * 3]
        self._ends: list[tuple[Any, ...]] = []
        self._even: list[Floats] = [np.zeros((1, LANES))]
        self._linked = self._evens = self.payoff_rows = 0
        nodes = np.array([*map(self._row, self.numbers)], np.int64)
        sources, targets, factors = map(np.concatenate, zip(*self._links, strict=True))
        links = np.column_stack([sources, targets]).astype(np.uint32)
        edges = np.array(self._edges, np.int64).reshape(-1, EDGE)
        self.tree = Tree(nodes, edges, links, factors.astype(float))
        first, second, exits, chances = map(np.concatenate, zip(*self._ends, strict=True))
        self.ends = Ends(np.array([first, second]), exits, chances)
        self.even = np.concatenate(self._even[1:] or self._even)
        """Rows with the chance of each action, for a holding that has no weights."""
        del self._onward, self._edges, self._links, self._ends, self._even

    @functools.cached_property
    def digest(self) -> str:
        """This is the same for turns that differ only in what their exits are worth."""
        found = hashlib.sha256()
        for array in (*self.tree, *self.ends, self.even):
            is_whole = array.dtype.kind in "iu"
            found.update(array.astype("<i8" if is_whole else "<f4").tobytes())
        return found.hexdigest()[:16]

    def _row(self, node: Node) -> list[int]:
        kind = BRANCH if node.mover == CHANCE else node.mover ^ self._seats[0]
        payoffs, first = [0, 0], len(self._edges)
        if node.mover == NOBODY:
            kind, payoffs = self._add_end(node)
        for edge in self._onward.get(node, ()):
            self._edges += (
                self._boards(edge, node.boards) if node.boards else [self._edge(node, edge)]
            )
        own = [kind, len(node.actions), first, len(self._edges), node.size, *self._add_even(node)]
        return [*own, *map(node.places, self._seats), *map(node.count, self._seats), *payoffs]

    def _add_even(self, node: Node) -> tuple[int, int]:
        """Return where a node's rows of even chances begin, and 0 if one serves for all."""
        if not node.actions:
            return 0, 0
        if node.legal is None:
            rows = np.full((1, LANES), 1 / len(node.actions))
        else:
            rows = np.pad(node.even, ((0, 0), (0, -node.count(node.mover) % LANES)))
        self._even.append(rows.reshape(-1, LANES))
        self._evens += len(self._even[-1])
        return self._evens - len(self._even[-1]), node.legal is not None

    def _add_end(self, node: Node) -> tuple[int, list[int]]:
        """Return an end's kind, and where its payoffs begin for each role."""
        start = self.payoff_rows
        if node.weights is None:
            self.payoff_rows += 2
            lanes, results = LANES * start + np.arange(3), node.exits[:: 1 - 2 * self._seats[0]]
            self._ends.append((lanes, LANES + lanes[::-1], np.array(results), np.ones(3)))
            return RANKED if node.under else SAME, [start, start + 1]
        holdings, exits, chances = node.cases
        starts, cells = [], []
        for seat in self._seats:
            starts.append(self.payoff_rows)
            rows = self.payoff_rows + holdings[1 - seat] * node.places(seat)
            cells.append(LANES * rows + holdings[seat])
            self.payoff_rows += node.count(1 - seat) * node.places(seat)
        self._ends.append((*cells, exits, chances))
        return PAIRS, starts

    def _edge(self, node: Node, edge: Edge) -> list[int]:
        spans, action = [], edge.action or 0
        for seat in self._seats:
            if not (descent := edge.descents[seat]):
                spans.append((0, 0))
                continue
            sources, count = descent.parent, len(descent.parent)
            if descent.action is not None:
                sources, action = sources + descent.action * LANES * node.places(seat), 0
            factors = np.ones(count) if descent.chance is None else descent.chance
            spans.append(self._linking(sources, np.arange(count), factors))
        firsts, ends = zip(*spans, strict=True)
        return [self.numbers[edge.child], action, edge.skip, 0, *firsts, *ends]

    def _linking(self, sources: Ints, targets: Ints, factors: Floats) -> tuple[int, int]:
        self._links.append((sources, targets, factors))
        self._linked += len(sources)
        return self._linked - len(sources), self._linked

    def _boards(self, edge: Edge, boards: Boards) -> list[Any]:
        """Make an edge for each block. Only role 0 carries a board's chance, so it counts once."""
        order, spans = np.argsort(boards.block, kind="stable"), []
        for seat, chances in zip(self._seats, (boards.chances, np.ones(len(order))), strict=True):
            cells = boards.cells[seat][order]
            sources, held = np.indices(cells.shape)[1].ravel(), cells.shape[1]
            first, end = self._linking(sources, cells.ravel(), chances[order].repeat(held))
            spans.append(np.append(np.arange(first, end, held * LANES), end))
        skips, child = edge.skip + edge.child.size * boards.starts, self.numbers[edge.child]
        links = [*(one[:-1] for one in spans), *(one[1:] for one in spans)]
        return np.column_stack(np.broadcast_arrays(child, 0, skips, boards.scales, *links)).tolist()


def _onward(node: Node, joined: Callable[..., Node]) -> list[Edge]:
    """Return a node's edges, with one for all the ends that an action can lead to.

    Dice that are shown as a turn ends make many ends, which no later choice tells apart.
    """
    found, ends = [], defaultdict[int | None, list[Node]](list)
    for edge in node.edges:
        if edge.child.mover == NOBODY and edge.child.weights and not any(edge.descents):
            ends[edge.action].append(edge.child)
        else:
            found.append(edge)
    return [*(Edge(joined(*own), action) for action, own in ends.items()), *found]


def _joined(first: Node, *others: Node) -> Node:
    if not others:
        return first
    found = replace(first)
    found.cases = Cases(*map(np.hstack, zip(*(one.cases for one in (first, *others)), strict=True)))
    return found
