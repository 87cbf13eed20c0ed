"""A game's tables and the graphs that they share, read as if every state were listed.

A node is a slot of a copy. Only the graphs are held, so a node takes no room until something is
kept for it, such as a choice.
"""

from functools import cached_property

import numpy as np

from oddsmith.solver.engine.generator.turns.exits import Copies
from oddsmith.solver.engine.generator.turns.inside import renamed
from oddsmith.solver.engine.generator.turns.shapes import Shapes, exits_of, slots_of
from oddsmith.solver.engine.generator.turns.tables import SharedTables
from oddsmith.solver.engine.graph.links import FREE, Kinds, Moves
from oddsmith.solver.engine.graph.locating import Locator, index_of
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.moves import CHANCE, LABEL
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel

_MANY = 100


class TiledGraph:
    """This numbers the nodes of all copies of a turn, and answers like a `Graph` if its turn
    `is_listable`.
    """

    def __init__(self, model: Model, tables: SharedTables, root_seat: int) -> None:
        self.model, self.tables, self.root_seat, self.turn = model, tables, root_seat, tables.turn
        self.shapes, self._graph_of = tables.turns.shapes, tables.copies.graph
        self.links = self.shapes.links
        self.first = np.r_[0, tables.turns.slots[self._graph_of].cumsum()]
        """By copy: the number of its slot 0."""
        self.renames_seats = bool(root_seat or tables.kinds.seat[:, 0].any())

    def __len__(self) -> int:
        return int(self.first[-1])

    def free_choice(self) -> Ints:
        return np.full(len(self), FREE, np.int16)

    def copy_of(self, nodes: Ints) -> Ints:
        if len(nodes) < _MANY or (nodes[1:] < nodes[:-1]).any():
            return np.searchsorted(self.first, nodes.astype(np.int64), "right") - 1
        least, most = self.copy_of(nodes[[0, -1]])
        counts = np.diff(np.searchsorted(nodes, self.first[least : most + 2].astype(nodes.dtype)))
        return np.repeat(np.arange(least, most + 1), counts)

    def linked(self, nodes: Ints) -> Ints:
        """Their numbers in the links. An exit has none."""
        return nodes + self._to_links[self.copy_of(nodes)]

    def edges_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        return self.links.edges_of(self.linked(nodes))

    def moves_of(self, nodes: Ints) -> Moves:
        """A move to an exit goes on to the next turn, unless the game is over."""
        tables, (edges, owner) = self.tables, self.edges_of(nodes)
        copy, slot = self.copy_of(nodes)[owner], self.links.target[edges]
        kind, target = self.links.kind[edges], self.first[copy] + slot
        events = self.kinds.events[kind]
        out = np.flatnonzero(slot < np.diff(tables.copies.first_exit)[copy])
        exits = tables.copies.first_exit[copy[out]] + slot[out]
        events[out] |= tables.kinds.events[tables.kind[exits]]
        following = self._node_of_table[tables.target[exits]]
        target[out] = np.where(following < 0, target[out], following)
        return Moves(owner, kind, events, target)

    def states(self, nodes: Ints) -> Ints:
        found = np.empty((self.model.width, len(nodes)), np.int32)
        copy = self.copy_of(nodes)
        _add_columns.call(self._inner, nodes + self._to_links[copy], self._outer, copy, found)
        return found

    @property
    def roots(self) -> Ints:
        return self._node_of_table[self.tables.firsts]

    @property
    def is_decision(self) -> Flags:
        """Where play can come to a choice. A copy may hold turns that none of its tables has."""
        return self._decisions[0]

    @cached_property
    def kinds(self) -> Kinds:
        """Options that get their labels as they are met have the whole game's."""
        own, named = self.tables.turns.kinds, len(self.model.actions.named)
        if len(self.model.actions) == named:
            return own
        nodes = self._decisions[1][self._decisions[1] >= 0]
        edges, owner = self.edges_of(nodes)
        nodes = nodes[np.unique(owner[np.unique(self.links.kind[edges], return_index=True)[1]])]
        after = self.model.expand(np.ascontiguousarray(self.states(nodes).T)).after
        label = own.label.copy()
        label[self.links.kind[self.edges_of(nodes)[0]]] = after[:, LABEL]
        return own._replace(label=label)

    @cached_property
    def locator(self) -> Locator:
        codec, first_node = self.model.codec, self.shapes.first_node
        inner = codec.pack(self._inner)
        outer = np.array([codec.bits_of(np.flatnonzero(cells)) for cells in self.turn.outer])
        graph = np.repeat(np.arange(len(first_node) - 1), np.diff(first_node))
        slot = np.arange(len(graph)) + (np.diff(self.shapes.first_exit) - first_node[:-1])[graph]
        mark, seat = inner[first_node[:-1]], self._inner[SEAT, first_node[:-1]]
        copies = self._a_table_of_each & outer[seat][self._graph_of] | mark[self._graph_of]
        slots = np.column_stack([slot, mark[graph]])
        return Locator(codec.packing, index_of(inner), outer, slots, index_of(copies), self.first)

    @cached_property
    def _to_links(self) -> Ints:
        shifts = self.shapes.first_node[:-1] - np.diff(self.shapes.first_exit)
        return shifts[self._graph_of] - self.first[:-1]

    @cached_property
    def _node_of_table(self) -> Ints:
        copies, found = self.tables.copies, np.full(len(self.tables.keys), -1)
        first = np.repeat(self.first[:-1], np.diff(copies.first_table))
        found[copies.table] = first + self.shapes.root_slot[copies.root]
        return found

    @cached_property
    def _inner(self) -> Ints:
        """The states of the links' nodes, with 0 for the outer numbers."""
        return renamed(self.turn.inside.codec.unpack(self.tables.turns.keys), self.turn.outward)

    @property
    def _a_table_of_each(self) -> Ints:
        copies = self.tables.copies
        return self.tables.keys[copies.table[copies.first_table[:-1]]]

    @cached_property
    def _outer(self) -> Ints:
        """By cell and copy."""
        found, end = self.model.codec.unpack(self._a_table_of_each), self.turn.outer.shape[1]
        found[:end], found[end:] = found[:end] * self.turn.outer[found[SEAT]].T, 0
        return found

    @cached_property
    def _decisions(self) -> tuple[Flags, Ints]:
        """By node; and for each node of the links, one of those that it stands for, or -1."""
        marks, examples = np.zeros(len(self), np.bool_), np.full(len(self.links.mover), -1)
        arguments = self.shapes, self.tables.copies, self.first, marks, examples
        _mark_decisions.run("Finding states", None, *arguments)
        return marks, examples


@Kernel
def _add_columns(inner: Ints, nodes: Ints, outer: Ints, copies: Ints, found: Ints) -> None:
    for cell in range(len(found)):
        for row in range(len(nodes)):
            own = inner[cell, nodes[row]]
            found[cell, row] = own + outer[cell, copies[row]]


@Kernel
def _mark_decisions(
    shapes: Shapes, copies: Copies, first: Ints, marks: Flags, examples: Ints, pulse: Ints
) -> None:
    links = shapes.links
    for copy, graph in enumerate(copies.graph):
        own, exits = marks[first[copy] : first[copy + 1]], exits_of(shapes, graph)
        for member in range(copies.first_table[copy], copies.first_table[copy + 1]):
            own[shapes.root_slot[copies.root[member]]] = True
        for slot in range(slots_of(shapes, graph) - 1, exits - 1, -1):
            if own[slot]:
                node = shapes.first_node[graph] + slot - exits
                begin, end = links.first[node], links.first[node + 1]
                for edge in range(begin, end):
                    own[links.target[edge]] = True
                own[slot] = is_choice = links.mover[node] != CHANCE and end - begin > 1
                if is_choice:
                    examples[node] = first[copy] + slot
        own[:exits] = False
