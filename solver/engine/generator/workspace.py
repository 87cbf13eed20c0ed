"""The arrays that the enumerator fills, and how its threads share them.

Each thread has a scratch space, with a lease on a stretch of the nodes and of the edges. What
leases leave unused cannot be reached, so it is dropped when the graph is put in order.
"""

from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.generator.sizes import revise
from oddsmith.solver.engine.graph.keys import Index, enlarged, indexed, room_in
from oddsmith.solver.engine.graph.links import MOST_KINDS, Links, Tags, no_tags
from oddsmith.solver.engine.graph.memory import (
    BYTES_PER_EDGE,
    BYTES_PER_NODE,
    bytes_for,
    require_room,
)
from oddsmith.solver.engine.model.model import TYPICAL_MOVES, Model
from oddsmith.solver.language.rules.moves import MOST_MOVES, blank_moves
from oddsmith.solver.runtime.alignment import apart
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.memory import spare_bytes

NODE, NODE_LIMIT, EDGE, EDGE_LIMIT, WAITING = range(5)
"""A scratch space's counts."""
PAUSE = 0
"""The shared count."""
_MOST_THREADS = 8
BATCH = 16
"""Edges are followed so many at a time, which lets their waits for memory overlap."""
NODE_MARGIN, EDGE_MARGIN = BATCH + 2, BATCH * MOST_MOVES
_FIRST_ROOM, _LONGEST_LEASE, _WORTH_SHARING = 2 * EDGE_MARGIN, 1 << 19, 1 << 15
_LARGE, _MANY, _SHARE_TO_RESERVE = 1 << 20, 1 << 23, 1 / 8


class Found(NamedTuple):
    """The graph so far."""

    counts: Ints
    links: Links
    checkpoint: Flags
    states: Index
    tags: Tags


class Scratch(NamedTuple):
    """These are the arrays that one thread works in."""

    counts: Ints
    waiting: Ints
    """A stack of edges whose targets are not known yet, each with the key that it leads to."""
    batch: Ints
    state: Ints
    moves: Ints
    onward: Ints
    """This has room for the one move that leads from the start of a turn to its roll."""
    listed: Ints
    """For each move, its key, its tag and its gain."""


class Workspace:
    """A workspace holds the growing graph, and hands out work and room to the threads."""

    def __init__(self, model: Model, roots: int, expected: float, threads: int) -> None:
        self._model, self._roots, self._threads = model, roots, min(threads, _MOST_THREADS)
        nodes = _FIRST_ROOM + int(1.2 * expected)
        edges = _FIRST_ROOM + int(1.2 * TYPICAL_MOVES * expected)
        self.found = Found(
            apart(1, np.int64),
            Links(
                np.zeros(nodes, np.int8),
                np.zeros(nodes, np.uint32),
                np.zeros(edges, np.uint32),
                np.zeros(edges, np.uint16),
            ),
            np.zeros(nodes, np.bool_),
            indexed(np.zeros(nodes, np.int64)),
            no_tags(),
        )
        self.scratches = [self._blank_scratch()]

    def most(self, count: int) -> int:
        return max(int(scratch.counts[count]) for scratch in self.scratches)

    def keys(self) -> Ints:
        """Of the nodes so far, for use once the listing has ended."""
        keys = self.found.states.keys[: self.most(NODE)]
        return np.invert(keys, out=keys, where=keys < 0)

    def busy_scratches(self) -> list[Scratch]:
        """Those that have work for the next round, once each has been given room for it."""
        if self.found.tags.taken[0] > MOST_KINDS:
            name = self._model.game.name
            raise TooLarge(f"{name} has too many different chances: use simpler weights")
        revise(self._model, self.most(NODE), bytes_for(self.most(NODE), self.most(EDGE)))
        if self.most(NODE) > self._roots + _WORTH_SHARING:
            self.scratches += [
                self._blank_scratch() for _ in range(self._threads - len(self.scratches))
            ]
            self._share_work()
        self.found.counts[PAUSE] = 0
        has_roots = self.most(NODE) < self._roots
        busy = [
            n for n, scratch in enumerate(self.scratches) if has_roots or scratch.counts[WAITING]
        ]
        return [self._with_room(number) for number in busy]

    def _blank_scratch(self) -> Scratch:
        width = self._model.width
        waiting, listed = np.zeros((_FIRST_ROOM, 2), np.int64), np.zeros((MOST_MOVES, 3), np.int64)
        return Scratch(
            apart(5, np.int64),
            waiting,
            apart(2 * BATCH, np.int64).reshape(-1, 2),
            apart(width, np.int32),
            blank_moves(width),
            apart(2 * width, np.int32).reshape(2, -1),
            listed,
        )

    def _share_work(self) -> None:
        """An idle thread takes the older half of the tallest stack, which leads furthest away."""
        for number, idle in enumerate(self.scratches):
            giver = max(self.scratches, key=lambda scratch: scratch.counts[WAITING])
            if not idle.counts[WAITING] and (height := giver.counts[WAITING]) > 1:
                half = height // 2
                self.scratches[number] = idle._replace(waiting=giver.waiting[:half].copy())
                giver.waiting[: height - half] = giver.waiting[half:height]
                idle.counts[WAITING], giver.counts[WAITING] = half, height - half

    def _with_room(self, number: int) -> Scratch:
        scratch = self.scratches[number]
        counts = scratch.counts
        if counts[NODE] + NODE_MARGIN >= counts[NODE_LIMIT]:
            self._lease(counts, NODE, NODE_LIMIT, len(self.found.checkpoint))
        if counts[EDGE] + EDGE_MARGIN >= counts[EDGE_LIMIT]:
            # A node's edges end where the next one's begin, so a gap takes a node.
            counts[NODE] += self._lease(counts, EDGE, EDGE_LIMIT, len(self.found.links.kind))
        self._grow()
        if counts[WAITING] + EDGE_MARGIN >= len(scratch.waiting):
            taller = _longer(scratch.waiting, 2 * counts[WAITING] + _FIRST_ROOM)
            scratch = self.scratches[number] = scratch._replace(waiting=taller)
        return scratch

    def _lease(self, counts: Ints, start: int, limit: int, room: int) -> bool:
        """Returns whether the new stretch lies apart from the last."""
        free = self.most(limit)
        if is_apart := bool(counts[limit] != free):
            counts[start] = free
        longest = _LONGEST_LEASE * (1 if start == NODE else 4)
        counts[limit] = free + max(_FIRST_ROOM, min(room // 16, longest))
        return is_apart

    def _grow(self) -> None:
        nodes, edges = self.most(NODE_LIMIT), self.most(EDGE_LIMIT)
        counts, (mover, first, target, kind), checkpoint, states, tags = self.found
        is_crowded = nodes > room_in(states)
        if nodes <= len(mover) and edges <= len(target) and not is_crowded:
            return
        require_room(self._model, nodes, edges)
        if nodes > len(mover):
            length = _room_for(nodes, BYTES_PER_NODE)
            mover, first, checkpoint, keys = (
                _longer(array, length) for array in (mover, first, checkpoint, states.keys)
            )
            states = states._replace(keys=keys)
        if is_crowded:
            states = enlarged(states, nodes * (2 if nodes < _MANY else 1))
        if edges > len(target):
            length = _room_for(edges, BYTES_PER_EDGE)
            target, kind = _longer(target, length), _longer(kind, length)
        self.found = Found(counts, Links(mover, first, target, kind), checkpoint, states, tags)


def _room_for(needed: int, bytes_each: int) -> int:
    """Untouched pages cost nothing, and copying does, so a large graph gets all it may need."""
    if needed < _LARGE:
        return 4 * needed
    return max(2 * needed, int(_SHARE_TO_RESERVE * spare_bytes() / bytes_each))


def _longer(array: Any, length: int) -> Any:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
