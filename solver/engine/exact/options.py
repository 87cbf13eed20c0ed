"""The options at some decisions, and what each is worth to the mover."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.exact.bounds import ROUNDOFF, Bounds, rewards_in
from oddsmith.solver.engine.graph.links import Links
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel

TIE = 1e-12
"""Where values come without bounds, options this close count as equal."""


class _Listed(NamedTuple):
    borders: Ints
    """By decision, with one more entry at the end. The others are by option."""
    owner: Ints
    target: Ints
    kind: Ints
    seat_after: Ints
    gain: Floats


class _Weighed(NamedTuple):
    lower: Floats
    upper: Floats
    loss: Floats
    first_best: Ints


class Options:
    """The options at some decision nodes, as parallel arrays, with their values to the mover."""

    def __init__(
        self, graph: AnyGraph, nodes: Ints, bounds: Bounds | Callable[[Ints, Ints], Bounds]
    ) -> None:
        """`bounds` are by node, or else are found from the options' targets and owners."""
        self.nodes, self._labels = nodes, graph.kinds.label
        self._listed = listed = _options_at(graph, graph.linked(nodes).astype(np.int64))
        self.starts, self.owner, self.target = listed.borders[:-1], listed.owner, listed.target
        self.seat_after = listed.seat_after
        self._sign = 1.0 if graph.model.goal.fewest is None else -1.0
        count, rows = len(self.owner), self.target
        if callable(bounds) or (bounds.floor is None and graph.model.seats != 2):
            bounds = bounds(self.target, self.owner) if callable(bounds) else bounds[self.target]
            rows = np.arange(count)
        follows = bounds.floor is None and graph.model.seats == 2
        sides = map(
            np.ascontiguousarray, (bounds.upper[:0] if follows else bounds.lower, bounds.upper)
        )
        found = _Weighed._make([*np.empty((3, count)), np.empty(len(nodes), np.int16)])
        _weigh.call_for(count, listed, *sides, rows, self._sign, found)
        self.lower, self.upper = found.lower, found.upper
        self.loss = found.loss
        """What each option loses against the best: 0 if it cannot be told from it."""
        self.first_best = found.first_best
        """By decision: the place of the first option that is as good as any."""

    @cached_property
    def label(self) -> Ints:
        return self._labels[self._listed.kind]

    @cached_property
    def place(self) -> Ints:
        return np.arange(len(self.owner)) - self.starts[self.owner]

    @property
    def value(self) -> Floats:
        return (self.lower + self.upper) / 2

    def as_good_as_best(self, tie: float = 0) -> Flags:
        least, most = (self.lower, self.upper) if self._sign > 0 else (-self.upper, -self.lower)
        sure = np.maximum.reduceat(least, self.starts)[self.owner] if len(least) else least
        return most >= sure - tie

    def choose_first(self, wanted: Flags, choice: Ints) -> None:
        """At each node that has a wanted option, set `choice` to the first of them."""
        rows = np.flatnonzero(wanted)
        firsts = rows[np.diff(self.owner[rows], prepend=-1) > 0]
        owners = self.owner[firsts]
        choice[self.nodes[owners]] = firsts - self.starts[owners]


def _options_at(graph: AnyGraph, nodes: Ints) -> _Listed:
    links, borders = graph.links, np.zeros(len(nodes) + 1, np.int64)
    np.cumsum(links.first[nodes + 1] - links.first[nodes], out=borders[1:])
    count, rewards = int(borders[-1]), rewards_in(graph.kinds, graph.model.goal)
    listed = _Listed._make([borders, *np.empty((4, count), np.int64), np.empty(count)])
    _list.call_for(count, links, graph.kinds.seat, rewards, nodes, listed)
    return listed


@Kernel
def _list(links: Links, seat: Ints, rewards: Floats, nodes: Ints, listed: _Listed) -> None:
    for owner, node in enumerate(nodes):
        mover, row = max(0, links.mover[node]), listed.borders[owner]
        for edge in range(links.first[node], links.first[node + 1]):
            kind = listed.kind[row] = links.kind[edge]
            listed.owner[row], listed.target[row] = owner, links.target[edge]
            listed.seat_after[row], listed.gain[row] = seat[kind, mover], rewards[kind, mover]
            row += 1


@Kernel
def _weigh(
    listed: _Listed, lower: Floats, upper: Floats, rows: Ints, sign: float, found: _Weighed
) -> None:
    """With no `lower` bounds, each of two seats gets at least what the other leaves."""
    for owner in range(len(found.first_best)):
        start, stop = listed.borders[owner], listed.borders[owner + 1]
        sure = best = -math.inf
        for option in range(start, stop):
            row, seat = rows[option], listed.seat_after[option]
            if len(lower):
                low = lower[row, seat]
            else:
                other = upper[row, 1 - seat]
                low = 1 - other
                low -= (1 - low < other) * (2 * ROUNDOFF if low > 1 else ROUNDOFF)
            low = found.lower[option] = low + listed.gain[option]
            high = found.upper[option] = upper[row, seat] + listed.gain[option]
            sure = max(sure, low if sign > 0 else -high)
            best = max(best, sign * ((low + high) / 2))
        first = 0
        for option in range(stop - 1, start - 1, -1):
            low, high = found.lower[option], found.upper[option]
            hoped = high if sign > 0 else -low
            found.loss[option] = 0.0 if hoped >= sure - TIE else best - sign * ((low + high) / 2)
            first = option - start if hoped >= sure else first
        found.first_best[owner] = first
