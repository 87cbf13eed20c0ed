"""Going through a game's decisions in pieces."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.progress import each_at_once, report

T = TypeVar("T")
PIECE = 2**16


def pieces(graph: AnyGraph, among: Any = None) -> Iterator[tuple[Ints, Ints]]:
    """Yield decision nodes and their states, in pieces that fit the processor's caches.

    `among` has an entry for each node, and leaves out those where that is 0.
    """
    return ((nodes, graph.states(nodes)) for nodes in decisions_in(graph, among))


def over_pieces(graph: AnyGraph, work: Callable[[Ints, Ints], T], among: Any = None) -> Iterator[T]:
    """Yield the results of some work on each of the `pieces`, which is shared among threads."""
    return each_at_once(lambda nodes: work(nodes, graph.states(nodes)), decisions_in(graph, among))


def decisions_in(graph: AnyGraph, among: Any = None) -> Iterator[Ints]:
    """Yield the nodes of each of the `pieces`, without their states."""
    for start in range(0, len(graph), PIECE):
        report("Reading decisions", start, len(graph))
        own = graph.is_decision[start : start + PIECE]
        nodes = np.flatnonzero(own if among is None else own & (among[start : start + PIECE] != 0))
        if len(nodes):
            yield start + nodes


class Members(NamedTuple):
    """Some nodes of a piece, each in a group, kept in few bytes."""

    first: int
    offsets: Ints
    group: Ints

    @classmethod
    def of(cls, nodes: Ints, group: Ints) -> "Members":
        first = int(nodes[0]) if len(nodes) else 0
        return cls(first, narrowed(nodes - first), narrowed(group))

    @property
    def nodes(self) -> Ints:
        return self.first + self.offsets.astype(np.int64)


def narrowed(numbers: Ints) -> Ints:
    extremes = numbers.min(initial=0), numbers.max(initial=0)
    return numbers.astype(np.result_type(*map(np.min_scalar_type, extremes)))
