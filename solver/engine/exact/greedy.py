"""Freezing one strategy from values that may tie.

Of the options that cannot be told apart from the best, the first listed wins, unless that would
keep the game from ending.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds, rewards_in
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.storage import AnyGraph, Graph
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints

TIE = 1e-12
"""Where values come without bounds, options this close count as equal."""


class Options:
    """The options at some decision nodes, as parallel arrays, with their values to the mover."""

    def __init__(
        self, graph: AnyGraph, nodes: Ints, bounds: Bounds | Callable[[Ints, Ints], Bounds]
    ) -> None:
        """`bounds` are by node, or else are found from the options' targets and owners."""
        links, own = graph.links, graph.linked(nodes)
        edges, self.owner = links.edges_of(own)
        kind, mover = links.kind[edges], links.mover[own][self.owner]
        self.nodes = nodes
        self.target = links.target[edges]
        self.label = graph.kinds.label[kind]
        by_mover = kind.astype(np.int64) * graph.model.seats + mover
        self.seat_after = graph.kinds.seat.take(by_mover)
        self.place = edges - links.first[own][self.owner]
        self.starts = np.flatnonzero(self.place == 0)
        self._sign = 1 if graph.model.goal.fewest is None else -1
        after = bounds(self.target, self.owner) if callable(bounds) else bounds[self.target]
        gain = rewards_in(graph.kinds, graph.model.goal).take(by_mover)
        lower, upper = after.of_seats(self.seat_after)
        self.lower: Floats = lower + gain
        self.upper: Floats = upper + gain

    @property
    def value(self) -> Floats:
        return (self.lower + self.upper) / 2

    def as_good_as_best(self, tie: float = 0) -> Flags:
        least, most = (self.lower, self.upper) if self._sign > 0 else (-self.upper, -self.lower)
        return most >= self._best(least) - tie

    @cached_property
    def loss(self) -> Floats:
        """What each option loses against the best: 0 if it cannot be told from it."""
        merit = self._sign * self.value
        return np.where(self.as_good_as_best(TIE), 0, self._best(merit) - merit)

    def choose_first(self, wanted: Flags, choice: Ints) -> None:
        """At each node that has a wanted option, set `choice` to the first of them."""
        rows = np.flatnonzero(wanted)
        owners = self.owner[rows]
        firsts = rows[np.diff(owners, prepend=-1) > 0]
        choice[self.nodes[self.owner[firsts]]] = self.place[firsts]

    def _best(self, merit: Floats) -> Floats:
        return np.maximum.reduceat(merit, self.starts)[self.owner] if len(merit) else merit


def first_best(graph: Graph, bounds: Bounds) -> Ints:
    """Pick at each node where a seat moves the first option that is as good as any."""
    choice = np.where(graph.links.mover >= 0, 0, FREE).astype(np.int16)
    # In pieces, so that the arrays per option stay small beside the graph.
    for nodes in np.array_split(graph.decisions, len(graph.decisions) // 2**20 + 1):
        options = Options(graph, nodes, bounds)
        options.choose_first(options.as_good_as_best(), choice)
    return choice


def make_finish(
    graph: Graph,
    bounds: Bounds,
    choice: Ints,
    open_to: Flags,
    tie: float = 0,
    together: bool = False,
) -> None:
    """Switch to an equally good option that gets on, wherever `choice` could go round for ever.

    First each seat secures its own value, whatever the others do unless they play `together`.
    Then those with nothing to secure let the game end. Only nodes `open_to` change are touched.
    """
    over = (graph.links.mover == NOBODY)[:, None]
    nothing_to_secure = bounds.upper <= bounds.lower[graph.leaves].min(initial=0)
    for goals in (over | nothing_to_secure[:, : 1 if together else None], over):
        by_seat, marked = goals.shape[1] > 1, graph.leading_to(goals, choice)
        nodes = graph.decisions[(open_to & ~marked.all(axis=1))[graph.decisions]]
        options = Options(graph, nodes, bounds)
        equal = options.as_good_as_best(tie)
        here = (nodes[options.owner], graph.links.mover[nodes][options.owner] * by_seat)
        there = (options.target, options.seat_after * by_seat)
        while (way_out := equal & ~marked[here] & marked[there]).any():
            options.choose_first(way_out, choice)
            marked = graph.leading_to(goals, choice)
