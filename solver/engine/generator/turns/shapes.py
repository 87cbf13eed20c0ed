"""The graphs of a turn's inside, each of which serves many tables.

A *root* is the inner part of a table. Roots whose turns can meet share one graph. Within a graph,
*slots* number its exits and then its nodes, so that every edge leads to an earlier slot.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from oddsmith.solver.engine.generator.turns.inside import plain_inside
from oddsmith.solver.engine.graph.components import in_solving_order
from oddsmith.solver.engine.graph.keys import find
from oddsmith.solver.engine.graph.links import Kinds, Links
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.turn import Turn
from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper

UNGATED = -1


class Shapes(NamedTuple):
    """These are all the graphs of a turn, one after another in flat arrays."""

    links: Links
    """Their targets are slots."""
    first_node: Ints
    first_exit: Ints
    """Both by graph, with one more entry at the end."""
    root_slot: Ints


@helper
def exits_of(shapes: Shapes, graph: int) -> int:
    """Count the exits of one graph."""
    return shapes.first_exit[graph + 1] - shapes.first_exit[graph]


@helper
def slots_of(shapes: Shapes, graph: int) -> int:
    """Count the exits and the nodes of one graph, each of which has a slot for its value."""
    return exits_of(shapes, graph) + shapes.first_node[graph + 1] - shapes.first_node[graph]


class Exits(NamedTuple):
    """These are the states in which a turn leaves its inside."""

    states: Ints
    label: Ints
    """The option at the gate that leads there, or UNGATED."""
    first: Ints
    """By graph."""
    reached: Ints
    """For each root, a bit for each exit of its graph."""


@dataclass(frozen=True)
class TurnGraphs:
    """These are the graphs of a turn, and what their kinds of edge mean."""

    shapes: Shapes
    kinds: Kinds

    @property
    def slots(self) -> Ints:
        return np.diff(self.shapes.first_node) + np.diff(self.shapes.first_exit)

    def most_gained(self, rewards: Floats) -> Floats:
        """By graph: the most that the sizes of the rewards, by kind, add up to within a turn."""
        found = np.zeros(len(self.slots))
        if rewards.any():
            sizes, sums = np.abs(rewards).max(axis=1), np.zeros(self.slots.max())
            _add_up.call(self.shapes, sizes, sums, found)
        return found


@dataclass(frozen=True)
class SharedGraphs(TurnGraphs):
    """These are the graphs of a turn's inside, with what is needed to find a state in them."""

    exits: Exits
    graph_of: Ints
    """By root."""
    keys: Ints
    """By node, as the inside has them."""


def turn_graphs(turn: Turn, roots: Ints) -> SharedGraphs:
    """List the graphs of a turn. `roots` are states of the inside, one a row."""
    whole = plain_inside(turn, roots)
    whole = _without_twins(whole) if roots[:, PAUSE].any() else whole
    graph_of = _graph_of_each_node(whole)
    nodes = np.flatnonzero(whole.links.mover != NOBODY)
    nodes = nodes[np.argsort(graph_of[nodes], kind="stable")]
    borders = np.arange(graph_of[nodes[-1]] + 2)
    first_node = np.searchsorted(graph_of[nodes], borders)

    edges, owner = whole.edges_of(nodes)
    target, kind = whole.links.target[edges], whole.links.kind[edges]
    leaving = np.flatnonzero(whole.links.mover[target] == NOBODY)
    source, label = nodes[owner[leaving]], np.full(len(leaving), UNGATED)
    del edges, owner
    if turn.gate is not None:
        is_gated = whole.states(source)[PAUSE] == turn.gate
        label[is_gated] = whole.kinds.label[kind[leaving[is_gated]]]
    # In the order of their states, which no other root changes.
    rank = np.zeros(len(whole), np.int64)
    rank[whole.leaves] = whole.model.codec.ranks(whole.states(whole.leaves)).argsort().argsort()
    shape = len(borders), len(whole), label.max() + 2
    names = np.ravel_multi_index((graph_of[source], rank[target[leaving]], label + 1), shape)
    _, firsts, exit_of = np.unique(names, return_index=True, return_inverse=True)
    first_exit = np.searchsorted(graph_of[source[firsts]], borders)
    states = np.ascontiguousarray(whole.states(target[leaving[firsts]]).T)

    slot, own = np.zeros(len(whole), np.uint32), graph_of[nodes]
    slot[nodes] = np.arange(len(nodes)) - first_node[own] + np.diff(first_exit)[own]
    target = slot[target]
    target[leaving] = exit_of - first_exit[graph_of[source]]
    first = np.zeros(len(nodes) + 1, np.uint32)
    np.cumsum(np.diff(whole.links.first)[nodes], out=first[1:])
    links = Links(whole.links.mover[nodes], first, target, kind)
    shapes = Shapes(links, first_node, first_exit, slot[whole.roots])
    exits = Exits(states, label[firsts], first_exit, _reached(shapes, graph_of[whole.roots]))
    return SharedGraphs(shapes, whole.kinds, exits, graph_of[whole.roots], whole.keys[nodes])


def _without_twins(whole: Graph) -> Graph:
    """A start within a turn may be a state that another root leads to, and must be that node."""
    keys, others = whole.keys, np.setdiff1d(np.arange(len(whole)), whole.roots)
    others = others[np.argsort(keys[others])]
    row, has_twin = find(keys[others], keys[whole.roots])
    roots = np.where(has_twin, others[row], whole.roots)
    return in_solving_order(replace(whole, roots=roots))[0]


def _graph_of_each_node(whole: Graph) -> Ints:
    """Graphs may have exits in common, so those join nothing."""
    links = whole.links
    is_inside = links.mover != NOBODY
    joins = csr_array(
        (is_inside[links.target], links.target.astype(np.int32), links.first.astype(np.int32)),
        shape=(len(whole), len(whole)),
    )
    joins.eliminate_zeros()
    parts = connected_components(joins, directed=False)[1]
    parts[is_inside] = np.unique(parts[is_inside], return_inverse=True)[1]
    return parts


def _reached(shapes: Shapes, graph_of: Ints) -> Ints:
    exits, nodes = np.diff(shapes.first_exit), np.diff(shapes.first_node)
    words, roots = (int(exits.max()) + 63) // 64, np.argsort(graph_of, kind="stable")
    found = np.zeros((len(graph_of), words), np.int64)
    bits = np.zeros((int((exits + nodes).max()), words), np.int64)
    _gather_bits.call(shapes, roots, graph_of, bits, found)
    return found


@Kernel
def _gather_bits(shapes: Shapes, roots: Ints, graph_of: Ints, bits: Ints, found: Ints) -> None:
    links, graph, words = shapes.links, -1, 0
    for root in roots:
        if graph_of[root] != graph:
            graph = graph_of[root]
            exits = exits_of(shapes, graph)
            words, shift = (exits + 63) // 64, exits - shapes.first_node[graph]
            for slot in range(exits):
                for word in range(words):
                    bits[slot, word] = (word == slot // 64) << slot % 64
            for node in range(shapes.first_node[graph], shapes.first_node[graph + 1]):
                for word in range(words):
                    beyond = 0
                    for edge in range(links.first[node], links.first[node + 1]):
                        beyond |= bits[links.target[edge], word]
                    bits[node + shift, word] = beyond
        for word in range(words):
            found[root, word] = bits[shapes.root_slot[root], word]


@Kernel
def _add_up(shapes: Shapes, sizes: Floats, sums: Floats, found: Floats) -> None:
    links = shapes.links
    for graph in range(len(found)):
        exits = exits_of(shapes, graph)
        sums[:exits] = 0
        for node in range(shapes.first_node[graph], shapes.first_node[graph + 1]):
            most = 0.0
            for edge in range(links.first[node], links.first[node + 1]):
                most = max(most, sums[links.target[edge]] + sizes[links.kind[edge]])
            sums[node + exits - shapes.first_node[graph]] = most
            found[graph] = max(found[graph], most)
