"""One sweep of a chain as a bare list of arcs, for a sweep that is to be made many times.

Going through such a list takes no branch that the processor could guess wrong, and nodes with only
one way on are skipped. It takes about a fifth of the time of going from node to node.
"""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.graph.links import Links, open_edges
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.strategies.pieces import narrowed
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper

_ENDED = 0
"""This slot is for what does not come back. Those of the entries follow it."""


class Course(NamedTuple):
    """This says where play goes in one sweep."""

    order: Ints
    """These are the nodes that it goes on from, each after those that it leads to in the sweep."""
    entries: Ints
    """These are the nodes at which a sweep begins."""
    waits: Flags
    """This says by edge whether it leads to an entry of the next sweep."""
    stops: Flags
    """This says by edge whether play ends there. It may be empty."""
    choice: Ints
    counts_ends: bool
    """If not, the arcs on which play ends are left out, which is quicker."""


class _Arcs(NamedTuple):
    source: Ints
    target: Ints
    kind: Ints


class _Slots(NamedTuple):
    """A *slot* is a place in the array of chances. A node with one way on shares the next one's."""

    now: Ints
    later: Ints
    """These have each node's slot in this sweep, and each entry's for the next."""
    height: Ints
    """This has the most arcs that can follow each slot in one sweep."""


class Sweep:
    """A sweep carries chances from some entries to the same entries, or to an end."""

    def __init__(self, graph: Graph, course: Course) -> None:
        links, nodes, entries = graph.links, len(graph), len(course.entries)
        arcs = _Arcs._make(map(np.empty_like, (links.target, links.target, links.kind)))
        slots = _Slots._make(np.zeros(n, np.uint32) for n in (nodes, nodes, 1 + entries + nodes))
        slots.later[course.entries] = np.arange(1, 1 + entries)
        count, used = _list.call(links, course, slots, arcs)
        # Arcs from one height do not wait for each other, so the processor overlaps them.
        order = np.argsort(narrowed(slots.height[arcs.source[:count]]), kind="stable")[::-1]
        self._arcs = _Arcs._make(column[order] for column in arcs)
        self._chances, self._starts = graph.kinds.chance, slots.now[course.entries]
        self._mass = np.empty(used)

    def __call__(self, waiting: Floats) -> tuple[float, Floats]:
        """Return the chance that ends, and the chance at each entry of the next sweep."""
        self._mass.fill(0)
        _carry.call(self._arcs, self._chances, self._starts, waiting, self._mass)
        return self._mass[_ENDED], self._mass[1 : 1 + len(waiting)].copy()


@Kernel
def _list(links: Links, course: Course, slots: _Slots, arcs: _Arcs) -> tuple[int, int]:
    """Give each node a slot, list the arcs between slots, and return how many there are of each."""
    count, used = 0, 1 + len(course.entries)
    for node in course.order:
        if links.mover[node] == NOBODY:
            continue
        begin, end = open_edges(links, course.choice, node)
        if end - begin == 1:
            slots.now[node] = _slot_after(links, course, slots, begin)
            continue
        for edge in range(begin, end):
            target = arcs.target[count] = _slot_after(links, course, slots, edge)
            arcs.source[count], arcs.kind[count] = used, links.kind[edge]
            slots.height[used] = max(slots.height[used], 1 + slots.height[target])
            count += course.counts_ends or target != _ENDED
        slots.now[node] = used
        used += 1
    return count, used


@helper
def _slot_after(links: Links, course: Course, slots: _Slots, edge: int) -> int:
    if len(course.stops) and course.stops[edge]:
        return _ENDED
    return int((slots.later if course.waits[edge] else slots.now)[links.target[edge]])


@Kernel
def _carry(arcs: _Arcs, chances: Floats, starts: Ints, waiting: Floats, mass: Floats) -> None:
    for entry in range(len(starts)):
        mass[starts[entry]] += waiting[entry]
    for arc in range(len(arcs.kind)):
        mass[arcs.target[arc]] += chances[arcs.kind[arc]] * mass[arcs.source[arc]]
