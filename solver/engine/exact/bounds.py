"""Lower and upper bounds on values."""

import functools
from dataclasses import dataclass

import numpy as np

from oddsmith.solver.engine.graph.links import Kinds
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints

ROUNDOFF = 2.0**-53
_SUMS_ROUNDOFF = 64 * ROUNDOFF


@dataclass(frozen=True)
class Bounds:
    """An interval for each row and seat."""

    upper: Floats
    floor: Floats | None = None
    """Left out if the seats share one win and best play is sure to end the game: then the others'
    upper bounds give each one's lower."""

    @property
    def lower(self) -> Floats:
        return _remainder(self.upper) if self.floor is None else self.floor

    @property
    def middle(self) -> Floats:
        return (self.lower + self.upper) / 2

    @property
    def plainly(self) -> Floats:
        """The middle; but what cannot be told from 0 is 0: never, not one time in 10^12."""
        return np.where((self.lower <= 0) & (self.upper >= 0), 0.0, self.middle)

    @functools.cached_property
    def error(self) -> float:
        """The furthest that a middle can be from the truth."""
        if self.floor is None:
            return excess(self.upper) / 2
        return float((self.upper - self.floor).max(initial=0)) / 2

    def __getitem__(self, rows: Ints | Flags | slice) -> "Bounds":
        return Bounds(self.upper[rows], None if self.floor is None else self.floor[rows])


def excess(upper: Floats) -> float:
    """Return the most by which a row of upper bounds adds up to more than the one win."""
    # By columns: a matrix product would leave the threads of BLAS spinning.
    pieces = np.array_split(upper, len(upper) // 2**15 + 1)
    most = max(functools.reduce(np.add, piece.T).max(initial=1) for piece in pieces)
    return float(most) - 1 + _SUMS_ROUNDOFF


def _remainder(upper: Floats) -> Floats:
    """What the other seats leave at the least, rounded down."""
    if upper.shape[1] > 2:
        return upper + (1 - _SUMS_ROUNDOFF - upper.sum(axis=1, keepdims=True))
    other = upper[:, ::-1]
    rest = 1 - other
    # Rounding is only in a rest over a half, whose last place is then this.
    return rest - (1 - rest < other) * np.where(rest > 1, 2 * ROUNDOFF, ROUNDOFF)


def scale_of(values: Floats) -> float:
    """Return what errors are measured against: the largest value, or 1."""
    return max(float(values.max(initial=1)), -float(values.min(initial=-1)))


def one_win(leaves: Bounds) -> bool:
    """Say whether the seats share out one whole win at every ending."""
    return leaves.upper.shape[1] > 1 and bool((leaves.lower >= _remainder(leaves.upper)).all())


def rewards_of(graph: Graph) -> Floats:
    """Return what each kind of a graph's edges adds to each seat's result."""
    return rewards_in(graph.kinds, graph.model.goal)


def rewards_in(kinds: Kinds, goal: Goal) -> Floats:
    """Return what each kind of edge adds to each seat's result."""
    return kinds.gain if goal.fewest is None else kinds.gain + kinds.has(goal.fewest)[:, None]
