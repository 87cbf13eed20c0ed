"""A question about a span, and the chance of each of its outcomes."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.play.spans.counting import Endings, Tally
from oddsmith.solver.play.spans.walk import STAGE, TRAPPED, Walk
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.numbering import Numbering

Number = float | Fraction
Outcome = tuple[Hashable, tuple[int, ...]]
"""What was read at the end, and the counts."""


class Query(NamedTuple):
    """A query says what is counted in a span, and what is read at its end."""

    tally: Tally
    read: Callable[[Walk, Ints], tuple[Sequence[Hashable], Ints]] | None = None
    """Of some rows: the distinct things that are found there, and which of them each has."""
    verdict: Callable[[Outcome], Hashable] = lambda outcome: outcome
    """What the answer depends on. For the next roll, None says that there was none."""
    with_dice: bool = False
    is_real: bool = True
    """Whether it reads what the canonical form may change."""
    merit: Callable[[Outcome], float] | None = None
    """What a player who goes for it wants as much of as there can be."""


@dataclass
class Outcomes:
    """These are the chances of a query's outcomes, with what was left out."""

    chances: dict[Outcome, Number]
    left_out: float
    games: int
    """If they were simulated."""
    endless: float
    """The chance that play is caught in a cycle."""
    is_played: bool = False
    """Whether the strategies make a difference."""
    beyond: Callable[[], tuple[float, Sequence[Hashable]]] = lambda: (0, [])
    """Of what is left out: the most that its counts come to on average, and all it could read."""
    first_action: str | None = None
    """That of a player who goes for it, and is to decide."""


def read_rows(query: Query, walk: Walk, rows: Ints) -> tuple[Sequence[Hashable], Ints]:
    """Return the distinct things that a query finds in some rows, and which of them each has."""
    return query.read(walk, rows) if query.read else ([None], np.zeros(len(rows), np.int64))


def outcomes_of(query: Query, walk: Walk, endings: Endings) -> tuple[list[Outcome], Ints]:
    """Return the distinct outcomes, and which of them each ending has."""
    found, which = read_rows(query, walk, endings.rows)
    rows = np.ascontiguousarray(np.column_stack([which[endings.row], endings.counts]), np.int64)
    # A count can be too large for the 32 bits of a cell, so it takes two.
    alike = Numbering(2 * rows.shape[1])
    which = alike.of(rows.view(np.int32))
    return [(found[row[0]], tuple(row[1:])) for row in alike.rows.view(np.int64).tolist()], which


def grouped(query: Query, walk: Walk, endings: Endings, is_played: bool = True) -> Outcomes:
    """Add up the endings that have the same outcome."""
    outcomes, which = outcomes_of(query, walk, endings)
    sums: Any = np.zeros(len(outcomes), endings.chances.dtype)
    np.add.at(sums, which, endings.chances)
    endless = float(endings.chances[endings.rows[endings.row, STAGE] == TRAPPED].sum())
    chances = dict(zip(outcomes, sums.tolist(), strict=True))

    @cache
    def beyond() -> tuple[float, Sequence[Hashable]]:
        if not (endings.beyond and endings.left_out):
            return 0, []
        counts, rows = endings.beyond()
        return counts, read_rows(query, walk, rows)[0]

    return Outcomes(chances, endings.left_out, endings.games, endless, is_played, beyond)


def as_fraction(payoff: float) -> Fraction:
    """Turn a payoff back into a fraction.

    One such as a third of the win comes as the nearest float.
    """
    simple = Fraction(payoff).limit_denominator(10**6)
    return simple if math.isclose(simple, payoff, rel_tol=1e-15) else Fraction(repr(float(payoff)))
