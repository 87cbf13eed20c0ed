"""Pushing probability through a span's chain, for one row of counts after another.

What crosses an edge that changes the counts waits for the layer of its new counts. So a count needs
no cap: its layers go on until too little comes to them to matter.
"""

import heapq
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.solver.description.moves import NOBODY
from oddsmith.solver.graph.components import ordered
from oddsmith.solver.graph.links import Links
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.jit.compiling import Kernel
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.progress import STOP, report
from oddsmith.solver.spans.counting import Endings, Tally
from oddsmith.solver.spans.unfolding import Unfolded
from oddsmith.solver.spans.walk import STAGE, TRAPPED

_DRAINED, _DUST = 1e-13, 1e-17
_MOST_WORK, _WORK_OF_A_LAYER, _WORK_OF_AN_ENTRY, _MOST_WAITING = 4e9, 1e5, 20, 4e7
"""In edges crossed; and the entries that may wait for their layers."""


class _Chain(NamedTuple):
    """Edges lead to earlier nodes, except within a run that is a cycle."""

    links: Links
    chance: Floats
    run_start: Ints
    """By node."""
    is_cyclic: Flags
    rests: Flags
    is_end: Flags


class _Layer(NamedTuple):
    arriving: Floats
    seen: Floats
    stays: Flags
    """By kind: whether it leaves the counts as they are."""
    is_due: bool


def followed(chain: Unfolded, tally: Tally) -> Endings | None:
    """None if that takes too long."""
    own, order, is_trap = _in_order(chain)
    steps, start = tally.steps(chain.walk.model, chain.facts), np.flatnonzero(order == 0)

    def rows_of(nodes: Ints) -> Ints:
        rows = chain.rows[order[nodes]]
        rows[is_trap[nodes], STAGE] = TRAPPED
        return rows

    return _spread(own, steps, tally, start, chain.is_cut[order], rows_of)


def followed_on(
    graph: Graph, kind: Ints, steps: Ints, tally: Tally, rows_of: Callable[[Ints], Ints]
) -> Endings | None:
    """On a profile's graph. Each of its kinds is split into as many."""
    run_start, is_cyclic = _runs(graph.cycles, len(graph))
    # Each comes once more, for an option that is fixed.
    chance = graph.kinds.chance.repeat(len(steps) // len(graph.kinds.chance))
    is_fixed = (graph.links.mover >= 0).repeat(np.diff(graph.links.first))
    kind, chance = kind + len(steps) * is_fixed, np.append(chance, np.ones(len(steps)))
    is_end, is_cut = graph.links.mover == NOBODY, np.zeros(len(graph), np.bool_)
    is_cut[graph.cut] = True
    links = graph.links._replace(kind=kind.astype(np.int32))
    own = _Chain(links, chance, run_start, is_cyclic, np.ones_like(is_end), is_end)
    return _spread(own, np.tile(steps, (2, 1)), tally, graph.roots, is_cut, rows_of)


def _spread(
    own: _Chain,
    steps: Ints,
    tally: Tally,
    root: Ints,
    is_cut: Flags,
    rows_of: Callable[[Ints], Ints],
) -> Endings | None:
    has_cycles, work, left_out, held = own.is_cyclic.any(), 0.0, 0.0, 0
    arriving, seen, start = np.zeros(len(is_cut)), np.zeros(len(is_cut)), (0,) * len(tally.caps)
    waiting, queue = {start: [(root, np.ones(1))]}, [(0, start)]
    ends: list[tuple[Ints, Floats, Ints]] = []
    while queue:
        counts = heapq.heappop(queue)[1]
        report("Following play", len(ends))
        nodes, masses = (np.concatenate(one) for one in zip(*waiting.pop(counts), strict=True))
        held -= len(nodes)
        if has_cycles and masses.sum() < _DUST:
            left_out += masses.sum()
            continue
        if tally.settles and (tally.caps[1:] == counts[1:]).all():
            ends.append((root, masses.sum(keepdims=True), np.array([counts])))
            continue
        after, is_due = tally.after(counts, steps), counts[0] == tally.span.length
        np.add.at(arriving, nodes, masses)
        layer, top = _Layer(arriving, seen, (after == counts).all(axis=1), is_due), int(nodes.max())
        crossed, left = _push.run("Following play", None, own, layer, top, int(_MOST_WORK - work))
        nodes = np.flatnonzero(seen)
        masses, seen[nodes], left_out = seen[nodes], 0, left_out + left
        is_end = own.is_end[nodes] | (own.rests[nodes] & is_due)
        ends.append((nodes[is_end], masses[is_end], np.tile(counts, (is_end.sum(), 1))))
        edges, owner = own.links.edges_of(nodes[~is_end])
        leaves = ~layer.stays[own.links.kind[edges]]
        target, kind = own.links.target[edges[leaves]], own.links.kind[edges[leaves]]
        masses = masses[~is_end][owner[leaves]] * own.chance[kind]
        following, which = np.unique(after, axis=0, return_inverse=True)
        which = which.ravel()[kind]
        for number in np.flatnonzero(np.bincount(which)).tolist():
            if (later := tuple(following[number].tolist())) not in waiting:
                heapq.heappush(queue, (sum(later), later))
            waiting.setdefault(later, []).append((target[which == number], masses[which == number]))
        work += crossed + len(is_cut) + _WORK_OF_A_LAYER + _WORK_OF_AN_ENTRY * len(edges) // 4
        held += len(target) + len(ends[-1][0])
        if work > _MOST_WORK or held > _MOST_WAITING:
            return None
    nodes, masses, by_end = (np.concatenate(one) for one in zip(*ends, strict=True))
    counts_in = ~is_cut[nodes]
    nodes, row = np.unique(nodes[counts_in], return_inverse=True)
    left_out = max(left_out + masses[~counts_in].sum(), abs(1 - masses[counts_in].sum()))
    return Endings(rows_of(nodes), row, by_end[counts_in], masses[counts_in], left_out)


def _runs(cycles: Ints, count: int) -> tuple[Ints, Flags]:
    """By node: where its run starts, and whether that is a cycle."""
    borders = np.subtract(*(np.bincount(ends, minlength=count + 1) for ends in cycles.T))
    is_cyclic, run_start = borders[:-1].cumsum() > 0, np.arange(count)
    starts = np.zeros(count, np.int64)
    starts[cycles[:, 0]] = cycles[:, 0]
    run_start[is_cyclic] = np.maximum.accumulate(starts)[is_cyclic]
    return run_start, is_cyclic


def _in_order(chain: Unfolded) -> tuple[_Chain, Ints, Flags]:
    """Also each node's old number, and whether play goes round there for ever."""
    count = len(chain.rows)
    links = Links(np.zeros(count, np.int8), chain.first, chain.target, np.empty(0, np.uint16))
    graph = Graph.unordered(chain.walk.model, links, None, np.zeros(count, np.bool_))  # type: ignore[arg-type]
    order, number, cycles = ordered(replace(graph, roots=np.zeros(1, np.int64)))
    number[order], moves = np.arange(count), np.diff(chain.first)[order]
    edges, source = links.edges_of(order)
    first = np.append(0, moves.cumsum()).astype(np.uint32)
    links = Links(links.mover, first, number[chain.target[edges]], chain.kind[edges])
    run_start, is_cyclic = _runs(cycles, count)
    is_left = np.zeros(count, np.bool_)
    source = run_start[source]
    is_left[source[(links.target < source) | (chain.facts.ticks > 0)[links.kind]]] = True
    is_trap, chance = is_cyclic & ~is_left[run_start], chain.facts.weight / chain.facts.total
    own = _Chain(links, chance, run_start, is_cyclic, chain.rests[order], is_trap | (moves == 0))
    return own, order, is_trap


@Kernel
def _push(chain: _Chain, layer: _Layer, top: int, most: int, pulse: Ints) -> tuple[int, float]:
    """Returns the edges that it crossed, and the chance that it left in cycles."""
    links, arriving, work, left = chain.links, layer.arriving, 0, 0.0
    stop = top + 1
    while stop < len(arriving) and chain.run_start[stop] == chain.run_start[top]:
        stop += 1
    while stop > 0:
        if arriving[stop - 1] == 0 and not chain.is_cyclic[stop - 1]:
            stop -= 1
            continue
        start, entered, moving = chain.run_start[stop - 1], 0.0, 1.0
        while moving > _DRAINED * entered and work <= most and not pulse[STOP]:
            moving = 0.0
            for node in range(stop - 1, start - 1, -1):
                mass = arriving[np.uint64(node)]
                if mass == 0:
                    continue
                arriving[node], moving = 0.0, moving + mass
                layer.seen[node] += mass
                if not (chain.is_end[node] or (layer.is_due and chain.rests[node])):
                    work += links.first[node + 1] - links.first[node]
                    for edge in range(links.first[node], links.first[node + 1]):
                        kind = np.uint32(links.kind[edge])
                        if layer.stays[kind]:
                            arriving[links.target[edge]] += mass * chain.chance[kind]
            entered, moving = max(entered, moving), moving * chain.is_cyclic[start]
        for node in range(start, stop if entered else start):
            left, arriving[node] = left + arriving[node], 0.0
        stop = start
    return work, left
