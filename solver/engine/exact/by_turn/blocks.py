"""The order in which a game's tables are solved, and which of them go side by side.

A *system* is a copy of a turn's graph, or several that lead to each other. A *run* is some systems
that are alike and do not lead to each other. Its *blocks* have a copy from each, all of one graph.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.generator.turns.tables import Tables
from oddsmith.solver.engine.graph.components import ordered
from oddsmith.solver.engine.graph.links import Links
from oddsmith.solver.engine.graph.runs import BEFORE, END, IS_CYCLIC, NEEDS, START
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel

_FEW_COPIES = 8
"""A system with more keeps the order of the search, in which most edges lead to earlier copies."""


class Plan(NamedTuple):
    """A plan is the order in which a sweep takes the copies, in blocks of lanes."""

    runs: Ints
    """Their starts and ends count blocks."""
    first_copy: Ints
    """By block."""
    copy: Ints
    lane: Ints
    """Both in the order of the blocks. A lane is a system's place in its run."""
    first_system: Ints
    """By run."""
    first_feedback: Ints
    """By system."""
    feedback: Ints
    """The tables that are read before their turn."""
    first_member: Ints
    """By system."""
    member: Ints
    """The copies of each, in solving order."""


class Systems:
    """These are the groups of copies that lead to each other, and so are solved together."""

    def __init__(self, model: Model, tables: Tables) -> None:
        self._copies = copies = tables.copies
        graph, count = _graph_of(model, tables), len(tables.keys) + 1
        order, _, cycles = ordered(graph)
        _sort_by_graph(order, cycles, copies.graph, count)
        steps = np.zeros(len(order) + 1, np.int8)
        steps[cycles[:, 0]] = 1
        steps[cycles[:, 1]] -= 1
        is_cyclic = steps.cumsum(dtype=np.int8) > 0
        is_first = ~is_cyclic
        is_first[cycles[:, 0]] = True
        level, is_early = np.zeros(len(graph), np.uint32), np.zeros(len(graph), np.bool_)
        borders = np.flatnonzero(is_first)
        _find_levels.run(
            "Ordering tables", None, graph.links, order, borders, count, level, is_early
        )
        places = np.flatnonzero(order >= count)
        self._order, self._is_feedback = order[places].astype(np.int64) - count, is_early[:count]
        is_new = np.diff(is_first.cumsum()[places], prepend=0) > 0
        self._system, starts = is_new.cumsum() - 1, np.flatnonzero(is_new)
        self._rank = np.arange(len(places)) - starts[self._system]
        self._level, self._is_cyclic = level[order[places[starts]]], is_cyclic[places[starts]]
        # Unlike systems that get the same number by chance only fill their blocks less well.
        marks = (
            (copies.graph[self._order] + 1.0)
            * np.sqrt(self._rank + 2.0)
            * np.pi ** (self._rank % 8)
        )
        shape = np.add.reduceat(marks, starts) * np.where(self._is_cyclic, -1, 1)
        self._alike = np.lexsort((shape, self._level))
        changes = (np.diff(self._level[self._alike]) != 0) | (np.diff(shape[self._alike]) != 0)
        self._firsts = np.flatnonzero(np.r_[True, changes])

    @property
    def has_cycles(self) -> bool:
        return bool(self._is_cyclic.any())

    @property
    def mean_alike(self) -> float:
        """How many could go side by side."""
        return len(self._alike) / len(self._firsts)

    def plan(self, lanes: int) -> Plan:
        count, copies = len(self._alike), self._copies
        lane = (
            np.arange(count) - np.repeat(self._firsts, np.diff(self._firsts, append=count))
        ) % lanes
        leaders, number = np.flatnonzero(lane == 0), _inverse(self._alike)[self._system]
        run, graph = np.cumsum(lane == 0)[number] - 1, copies.graph[self._order]
        order = np.lexsort((graph, self._rank, run))
        changes = [np.diff(one[order]) != 0 for one in (run, self._rank, graph)]
        first_copy = np.flatnonzero(np.r_[True, np.logical_or.reduce(changes), True])
        blocks = np.searchsorted(run[order[first_copy[:-1]]], np.arange(len(leaders) + 1))
        runs, levels = np.zeros((len(leaders), 5), np.int64), self._level[self._alike[leaders]]
        runs[:, START], runs[:, END], runs[:, BEFORE] = blocks[:-1], blocks[1:], blocks[:-1]
        runs[:, IS_CYCLIC] = self._is_cyclic[self._alike[leaders]]
        runs[:, NEEDS] = np.searchsorted(levels, levels)

        place = np.repeat(_inverse(self._order), np.diff(copies.first_table))
        early = np.flatnonzero(self._is_feedback[copies.table])
        early = early[np.lexsort((place[early], number[place[early]]))]
        return Plan(
            runs,
            first_copy,
            self._order[order],
            lane[number[order]],
            np.append(leaders, count),
            np.searchsorted(number[place[early]], np.arange(count + 1)),
            copies.table[early],
            np.r_[0, np.bincount(number).cumsum()],
            self._order[np.argsort(number, kind="stable")],
        )


def _sort_by_graph(order: Ints, cycles: Ints, graph_of: Ints, tables: int) -> None:
    """Put the copies of each small system in the order of their graphs.

    A search enters alike systems at different copies, and they could then not go side by side.
    """
    places = np.flatnonzero(order >= tables)
    starts, stops = np.searchsorted(places, cycles).T
    for size in range(2, _FEW_COPIES + 1):
        own = places[starts[stops - starts == size, None] + np.arange(size)]
        by_graph = graph_of[order[own] - tables].argsort(axis=1, kind="stable")
        order[own] = np.take_along_axis(order[own], by_graph, axis=1)


def _inverse(order: Ints) -> Ints:
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order))
    return places


def _graph_of(model: Model, tables: Tables) -> Graph:
    """The tables, a node that is never visited, and the copies; for ordering only."""
    copies, count = tables.copies, len(tables.keys)
    has_turn = np.zeros(count + 1 + len(copies.graph), np.bool_)
    has_turn[copies.table] = True
    first = np.r_[len(tables.kind) + np.r_[0, has_turn[:count].cumsum()], copies.first_exit]
    links = Links(
        np.zeros(len(has_turn), np.int8), first.astype(np.uint32), tables.edges, tables.kind
    )
    keys = np.pad(tables.keys, (0, 1 + len(copies.graph)))
    graph = Graph.unordered(model, links, tables.kinds, keys)
    return replace(graph, checkpoint=has_turn, roots=tables.firsts)


@Kernel
def _find_levels(
    links: Links, order: Ints, borders: Ints, tables: int, level: Ints, is_early: Flags, pulse: Ints
) -> None:
    """A copy's level is above all that it leads to outside its component."""
    for component in range(len(borders) - 1):
        members, highest = order[borders[component] : borders[component + 1]], 0
        for node in members:
            for edge in range(links.first[node], links.first[node + 1]):
                highest = max(highest, level[links.target[edge]])
        highest += len(members) > 1 or members[0] >= tables
        for node in members:
            if len(members) > 1 and node >= tables:
                for edge in range(links.first[node], links.first[node + 1]):
                    table = links.target[edge]
                    if links.first[table] < links.first[table + 1]:
                        is_early[table] |= level[links.target[links.first[table]]] == 0
            level[node] = highest
