"""Pushing probability through a span's chain, for one row of counts after another.

What crosses an edge that changes the counts waits for the layer of its new counts. So a count needs
no cap: its layers go on until too little comes to them to matter.
"""

import heapq
import math
from collections.abc import Callable

import numpy as np

from oddsmith.solver.engine.exact.proof import too_slow
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.play.spans.chain import Layer, OrderedChain, in_order, of_a_graph, push
from oddsmith.solver.play.spans.counting import GAME, NEVER, Beyond, Endings, Tally
from oddsmith.solver.play.spans.unfolding import Unfolded
from oddsmith.solver.play.spans.walk import STAGE, TRAPPED
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.progress import report

_DRAINED, _DUST = 1e-14, 1e-17
"""What may be left behind: this part of what enters a cycle, and a layer of this chance."""
_MOST_WORK, _WORK_OF_A_LAYER, _WORK_OF_A_STRIDE, _WORK_OF_AN_ENTRY = 4e9, 1e5, 3e3, 5
"""In edges crossed."""
_MOST_WAITING = 4e7
"""The entries that may wait for their layers."""
_STRIDES = 256
_NOWHERE = np.empty(0)

Counts = tuple[int, ...]


def followed(chain: Unfolded, tally: Tally) -> Endings | None:
    """Return the ways in which a span can end, or None if finding them takes too long."""
    own, order, is_trap = in_order(chain)
    _require_an_end(own, tally, chain.walk.model)
    steps, start = tally.steps(chain.walk.model, chain.facts), np.flatnonzero(order == 0)

    def rows_of(nodes: Ints) -> Ints:
        rows = chain.rows[order[nodes]]
        rows[is_trap[nodes], STAGE] = TRAPPED
        return rows

    return _Spreading(own, steps, tally, start).endings(chain.is_cut[order], rows_of)


def followed_on(
    graph: Graph, kind: Ints, steps: Ints, tally: Tally, rows_of: Callable[[Ints], Ints]
) -> Endings | None:
    """Do the same on a profile's graph, whose edges have a `kind` for each row of `steps`."""
    own, is_cut = of_a_graph(graph, kind, len(steps)), np.zeros(len(graph), np.bool_)
    is_cut[graph.cut] = True
    _require_an_end(own, tally, graph.model)
    return _Spreading(own, np.tile(steps, (2, 1)), tally, graph.roots).endings(is_cut, rows_of)


def _require_an_end(chain: OrderedChain, tally: Tally, model: Model) -> None:
    """Refuse a count with no cap over a game that is too long to follow or to play."""
    is_open = tally.span == GAME and any(one.cap >= NEVER for one in tally.counters)
    if is_open and chain.practically_never_ends():
        raise too_slow(model)


class _Spreading:
    def __init__(self, chain: OrderedChain, steps: Ints, tally: Tally, root: Ints) -> None:
        self._chain, self._steps, self._tally, self._root = chain, steps, tally, root
        self._arriving, self._seen = np.zeros(len(chain.is_end)), np.zeros(len(chain.is_end))
        self._dust = _DUST * tally.fineness * bool(chain.is_cyclic.any())
        self._waiting: dict[Counts, list[tuple[Ints, Floats]]] = {}
        self._queue: list[tuple[int, Counts]] = []
        self._ends: list[tuple[Ints, Floats, Counts]] = []
        self._work, self._held, self._left_out, self._furthest = 0.0, 0, 0.0, 0
        self._wait((0,) * len(tally.caps), root, np.ones(1))

    def endings(self, is_cut: Flags, rows_of: Callable[[Ints], Ints]) -> Endings | None:
        while self._queue:
            report("Following play", len(self._ends))
            self._go_through(heapq.heappop(self._queue)[1])
            if self._work > _MOST_WORK or self._held > _MOST_WAITING:
                return None
        by_layer, by_node, counts = zip(*self._ends, strict=True)
        nodes, masses = np.concatenate(by_layer), np.concatenate(by_node)
        by_end = np.repeat(counts, [*map(len, by_layer)], axis=0)
        is_whole = ~is_cut[nodes]
        nodes, row = np.unique(nodes[is_whole], return_inverse=True)
        chain, span = self._chain, self._tally.span

        def beyond() -> Beyond:
            if is_cut.any():
                return Beyond(math.inf, rows_of(nodes))
            if span.unit:
                moves = (span.length + 1) * chain.longest(self._steps[:, 0] > 0)
            else:
                moves = chain.longest()
            most = self._furthest + (1 + moves) * np.abs(self._steps[:, 1:]).sum(axis=1).max()
            may_end = chain.is_end | (chain.rests & bool(span.unit or span.until))
            return Beyond(most, rows_of(np.flatnonzero(may_end)))

        left_out = self._left_out + masses[~is_whole].sum()
        return Endings(rows_of(nodes), row, by_end[is_whole], masses[is_whole], left_out, 0, beyond)

    def _wait(self, counts: Counts, nodes: Ints, masses: Floats) -> None:
        if counts not in self._waiting:
            heapq.heappush(self._queue, (sum(counts), counts))
            self._furthest = max(self._furthest, sum(map(abs, counts[1:])))
        self._waiting.setdefault(counts, []).append((nodes, masses))
        self._held += len(nodes)

    def _end(self, counts: Counts, nodes: Ints, masses: Floats) -> None:
        self._ends.append((nodes, masses, counts))
        self._held += len(nodes)

    def _go_through(self, counts: Counts) -> None:
        tally, parts = self._tally, zip(*self._waiting.pop(counts), strict=True)
        nodes, masses = (np.concatenate(one) for one in parts)
        self._held -= len(nodes)
        if masses.sum() < self._dust:
            self._left_out += masses.sum()
            return
        if tally.settles and (tally.caps[1:] == counts[1:]).all():
            self._end(counts, self._root, masses.sum(keepdims=True))
            return
        after = tally.after(counts, self._steps)
        following, which = np.unique(after, axis=0, return_inverse=True)
        stays, is_due = (after == counts).all(axis=1), counts[0] == tally.span.length
        np.add.at(self._arriving, nodes, masses)
        drained = _DRAINED * tally.fineness
        layer = Layer(self._arriving, self._seen, _NOWHERE, stays, is_due, drained)
        strides = following[(following != counts).any(axis=1)] - counts
        is_steady = len(strides) == 1 and not (self._queue or is_due or tally.waits)
        if is_steady and len(self._ends) > _STRIDES and self._has_room(counts, strides[0]):
            self._stride(counts, strides[0], layer)
        else:
            self._spread(counts, layer, int(nodes.max()), following, which.ravel())

    def _spread(self, counts: Counts, layer: Layer, top: int, following: Ints, which: Ints) -> None:
        """Push one layer. Each kind of edge leads to one of the `following` counts."""
        chain, room = self._chain, int(_MOST_WORK - self._work)
        crossed, left = push.run("Following play", None, chain, layer, top, room)
        nodes = np.flatnonzero(self._seen)
        masses, self._seen[nodes] = self._seen[nodes], 0
        is_end = chain.is_end[nodes] | (chain.rests[nodes] & layer.is_due)
        self._end(counts, nodes[is_end], masses[is_end])
        edges, owner = chain.links.edges_of(nodes[~is_end])
        leaves = ~layer.stays[chain.links.kind[edges]]
        target, kind = chain.links.target[edges[leaves]], chain.links.kind[edges[leaves]]
        masses, which = masses[~is_end][owner[leaves]] * chain.chance[kind], which[kind]
        for number in np.flatnonzero(np.bincount(which)).tolist():
            own = which == number
            self._wait(tuple(following[number].tolist()), target[own], masses[own])
        self._work += crossed + len(self._seen) + _WORK_OF_A_LAYER + _WORK_OF_AN_ENTRY * len(edges)
        self._left_out += left

    def _has_room(self, counts: Counts, stride: Ints) -> bool:
        """Say whether the counts stay below their caps for that many strides."""
        last = counts + _STRIDES * stride
        return bool((last < self._tally.caps)[stride != 0].all())

    def _stride(self, counts: Counts, stride: Ints, layer: Layer) -> None:
        """Push many layers that each lead only to the next, with far less work between them."""
        chain, pulse, top = self._chain, np.zeros(2, np.int64), len(self._seen) - 1
        layer = layer._replace(leaving=np.zeros_like(self._seen))
        compiled = push.compiled_for(chain, layer, top, 0, pulse)
        ends, steps = np.flatnonzero(chain.is_end), stride.tolist()
        for _ in range(_STRIDES):
            crossed, left = compiled(chain, layer, top, int(_MOST_WORK - self._work), pulse)
            if len(nodes := ends[self._seen[ends] > 0]):
                self._end(counts, nodes, self._seen[nodes])
                self._seen[nodes] = 0
            self._work += crossed + len(self._seen) + _WORK_OF_A_STRIDE
            self._left_out += left
            counts = tuple(count + step for count, step in zip(counts, steps, strict=True))
            layer = layer._replace(arriving=layer.leaving, leaving=layer.arriving)
            if layer.arriving.sum() <= self._dust or self._work > _MOST_WORK:
                break
        if len(nodes := np.flatnonzero(layer.arriving)):
            self._wait(counts, nodes, layer.arriving[nodes])
        self._arriving[:] = self._seen[:] = 0
