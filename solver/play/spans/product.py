"""A small span with its counts as part of the state, in exact fractions."""

import functools
import math
from fractions import Fraction

import numpy as np

from oddsmith.solver.play.spans.counting import Endings, Tally
from oddsmith.solver.play.spans.unfolding import Unfolded
from oddsmith.solver.runtime.arrays import Floats

SMALL = 20_000
"""The most moves of a span for which fractions are worked out."""
_MOST_WITH_COUNTS = 5 * SMALL

_Place = tuple[int, tuple[int, ...]]
"""A node, and the counts with which play comes to it."""
_Moves = dict[_Place, list[tuple[_Place, int]]]
"""Where each leads, and its kind."""


class Product:
    def __init__(self, chain: Unfolded, moves: _Moves) -> None:
        """Each place comes after all that it leads to."""
        self._chain, self._moves = chain, moves
        self._ends = [place for place, own in moves.items() if not own]
        self._weights, self._totals = chain.facts.weight.tolist(), chain.facts.total.tolist()

    @functools.cached_property
    def endings(self) -> Endings:
        *_, start = self._moves
        held = dict.fromkeys(self._moves, 0)
        held[start] = tickets = self._denominator()
        for place, own in reversed(self._moves.items()):
            for target, kind in own:
                held[target] += held[place] // self._totals[kind] * self._weights[kind]
        nodes, row = np.unique([node for node, _ in self._ends], return_inverse=True)
        chances = np.array([Fraction(held[place], tickets) for place in self._ends], object)
        return Endings(self._chain.rows[nodes], row, np.array([n for _, n in self._ends]), chances)

    def _denominator(self) -> int:
        """Common to all the chances, which keeps the work in integers."""
        found: dict[_Place, int] = {}
        for place, own in self._moves.items():
            below = math.lcm(*{found[target] for target, _ in own})
            found[place] = below * self._totals[own[0][1]] if own else 1
        return found[place]

    def swing(self, merits: Floats) -> float:
        """How far the choices that were left open can move the mean of a number for each ending."""
        means, deciders = [], self._chain.facts.decider.tolist()
        for sign in 1, -1:
            worth = dict(zip(self._ends, (sign * merits).tolist(), strict=True))
            for place, own in self._moves.items():
                if own and deciders[own[0][1]] >= 0:
                    worth[place] = max(worth[target] for target, _ in own)
                elif own:
                    ways = sum(worth[target] * self._weights[kind] for target, kind in own)
                    worth[place] = ways / self._totals[own[0][1]]
            means.append(worth[place])
        return sum(means)


def product(chain: Unfolded, tally: Tally) -> Product | None:
    """Follow a span with its counts in fractions.

    Return None if it is large, or if a position can come up twice.
    """
    if len(chain.target) > SMALL or chain.is_cut.any():
        return None
    first, rests, steps = (
        chain.first.tolist(),
        chain.rests,
        tally.steps(chain.walk.model, chain.facts),
    )
    edges = [*zip(chain.target.tolist(), chain.kind.tolist(), strict=True)]

    @functools.cache
    def by_kind(counts: tuple[int, ...]) -> list[tuple[int, ...]]:
        return [*map(tuple, tally.after(counts, steps).tolist())]

    moves: _Moves = {}
    path: dict[tuple[int, int], list[tuple[_Place, int]]] = {}
    waiting, left = [((0, (0,) * len(tally.caps)), False)], _MOST_WITH_COUNTS
    while waiting:
        place, is_done = waiting.pop()
        node, counts = place
        if is_done:
            moves[place] = path.pop((node, counts[0]))
        elif place not in moves:
            if (node, counts[0]) in path or left < 0:
                return None
            is_end = counts[0] == tally.span.length and rests[node]
            own, after = edges[first[node] : first[node + 1]] * (not is_end), by_kind(counts)
            path[node, counts[0]] = found = [((target, after[kind]), kind) for target, kind in own]
            waiting += [(place, True), *((target, False) for target, _ in found)]
            left -= len(own)
    return Product(chain, moves)
