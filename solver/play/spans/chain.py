"""A span's Markov chain in solving order, and the kernels that go through it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.graph.components import ordered
from oddsmith.solver.engine.graph.links import Links
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.spans.unfolding import Unfolded
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel
from oddsmith.solver.runtime.progress import STOP

_MANY_SWEEPS = 1_000_000
_MOST_WORK = 4_000_000_000
"""In edges crossed."""


class OrderedChain(NamedTuple):
    """In this chain, edges lead to earlier nodes, except within a run that is a cycle."""

    links: Links
    chance: Floats
    run_start: Ints
    """By node."""
    is_cyclic: Flags
    rests: Flags
    is_end: Flags

    def longest(self, ends_play: Flags | None = None, allowed: int = _MOST_WORK) -> float:
        """Return at least the mean number of moves that are left, from any node.

        The count stops at the kinds of edge that `ends_play` marks. It is infinite if play can go
        on too long to tell.
        """
        stops = np.zeros(len(self.chance), np.bool_) if ends_play is None else ends_play
        moves = np.zeros(len(self.is_end))
        return _longest.run("Measuring lengths", None, self, stops, allowed, moves)

    def practically_never_ends(self) -> bool:
        """Say whether play goes on for so long that a great many sweeps cannot bound it."""
        work = len(self.links.target) * _MANY_SWEEPS
        return work < _MOST_WORK and self.longest(allowed=work) == np.inf


class Layer(NamedTuple):
    """The probability that has the same counts so far. The first three are by node."""

    arriving: Floats
    seen: Floats
    leaving: Floats
    """If it is not empty, what crosses an edge that changes the counts is put here."""
    stays: Flags
    """By kind: whether it leaves the counts as they are."""
    is_due: bool
    drained: float
    """A cycle is left once this part of what entered it is still moving."""


def of_a_graph(graph: Graph, kind: Ints, kinds: int) -> OrderedChain:
    """Take a profile's graph, whose edges have been sorted into so many finer kinds.

    Each of those comes twice in the chain: for chance, and then for an option that is fixed.
    """
    run_start, is_cyclic = _runs(graph.cycles, len(graph))
    chance = np.append(graph.kinds.chance.repeat(kinds // len(graph.kinds.chance)), np.ones(kinds))
    is_fixed = (graph.links.mover >= 0).repeat(np.diff(graph.links.first))
    links = graph.links._replace(kind=kind.astype(np.int32) + np.int32(kinds) * is_fixed)
    is_end = graph.links.mover == NOBODY
    return OrderedChain(links, chance, run_start, is_cyclic, np.ones_like(is_end), is_end)


def _runs(cycles: Ints, count: int) -> tuple[Ints, Flags]:
    """By node: where its run starts, and whether that is a cycle."""
    borders = np.subtract(*(np.bincount(ends, minlength=count + 1) for ends in cycles.T))
    is_cyclic, run_start = borders[:-1].cumsum() > 0, np.arange(count)
    starts = np.zeros(count, np.int64)
    starts[cycles[:, 0]] = cycles[:, 0]
    run_start[is_cyclic] = np.maximum.accumulate(starts)[is_cyclic]
    return run_start, is_cyclic


def in_order(chain: Unfolded) -> tuple[OrderedChain, Ints, Flags]:
    """Return it in order, each node's old number, and whether play is trapped there for ever."""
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
    own = OrderedChain(
        links, chance, run_start, is_cyclic, chain.rests[order], is_trap | (moves == 0)
    )
    return own, order, is_trap


@Kernel
def push(chain: OrderedChain, layer: Layer, top: int, most: int, pulse: Ints) -> tuple[int, float]:
    """Push one layer through. Return the edges crossed, and the chance left in cycles."""
    links, arriving, work, left = chain.links, layer.arriving, 0, 0.0
    stop = top + 1
    while stop < len(arriving) and chain.run_start[stop] == chain.run_start[top]:
        stop += 1
    while stop > 0:
        if arriving[stop - 1] == 0 and not chain.is_cyclic[stop - 1]:
            stop -= 1
            continue
        start, entered, moving = chain.run_start[stop - 1], 0.0, 1.0
        while moving > layer.drained * entered and work <= most and not pulse[STOP]:
            moving = 0.0
            for node in range(stop - 1, start - 1, -1):
                mass = arriving[node]
                if mass == 0:
                    continue
                arriving[node], moving = 0.0, moving + mass
                layer.seen[node] += mass
                if not (chain.is_end[node] or (layer.is_due and chain.rests[node])):
                    work += links.first[node + 1] - links.first[node]
                    for edge in range(links.first[node], links.first[node + 1]):
                        kind = links.kind[edge]
                        if layer.stays[kind]:
                            arriving[links.target[edge]] += mass * chain.chance[kind]
                        elif len(layer.leaving):
                            layer.leaving[links.target[edge]] += mass * chain.chance[kind]
            entered, moving = max(entered, moving), moving * chain.is_cyclic[start]
        for node in range(start, stop if entered else start):
            left, arriving[node] = left + arriving[node], 0.0
        stop = start
    return work, left


@Kernel
def _longest(
    chain: OrderedChain, ends_play: Flags, allowed: int, moves: Floats, pulse: Ints
) -> float:
    """Raise the means from 0 until no sweep adds over half a move.

    What is still missing is then at most half of the whole, so twice the largest is a bound.
    """
    links, start, work, most = chain.links, 0, 0, 0.0
    while start < len(moves):
        stop, change = start + 1, 1.0
        while stop < len(moves) and chain.run_start[stop] == start:
            stop += 1
        while change > 0.5 and not (chain.is_end[start] or pulse[STOP]):
            change = 0.0
            for node in range(start, stop):
                mean = 1.0
                for edge in range(links.first[node], links.first[node + 1]):
                    if not ends_play[links.kind[edge]]:
                        mean += chain.chance[links.kind[edge]] * moves[links.target[edge]]
                moves[node], change, most = mean, max(change, mean - moves[node]), max(most, mean)
            change *= chain.is_cyclic[start]
            work += links.first[stop] - links.first[start]
            if work > allowed:
                return np.inf
        start = stop
    return 2 * most
