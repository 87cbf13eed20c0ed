"""Which settings to try next, and when to stop.

Untried settings are hoped to be perfect, so none is passed over that could be the answer. The one
exception is a head start, where wants are only about the seats' values: those are taken to move
steadily with it, and are read off between the head starts that have been tried.
"""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.assessment.sweeps.plan import combinations
from oddsmith.analysis.assessment.tuning.wants import Figures, Wants, with_settings
from oddsmith.analysis.balance.figure_names import SEATS
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.parsing import typed


class Rank(NamedTuple):
    """The least is the best."""

    missed: float
    shortfall: float
    cost: float
    settings: int
    steps: int


class Search:
    """A search picks the settings to try next, from what the earlier ones gave."""

    def __init__(
        self, given: Values, varied: Mapping[str, list[Any]], wants: Wants, along: str | None
    ) -> None:
        """`along` names the head start, if one is varied."""
        self._is_steady = bool(along) and wants.measures == [SEATS]
        self._given, self._wants, self._along = given, wants, along
        if along:
            varied = {**varied, along: sorted(varied[along])}
        self.choices = combinations(varied)
        steps = {name: _steps(given[name], values) for name, values in varied.items()}
        by_choice = (
            [steps[name][typed(value)] for name, value in one.items()] for one in self.choices
        )
        self._sizes = [(int(np.count_nonzero(own)), sum(own)) for own in by_choice]
        self.tried: dict[int, Figures | None] = {}
        """None for a choice that failed."""
        lines: dict[str, list[int]] = {}
        for number, one in enumerate(self.choices):
            lines.setdefault(typed([v for name, v in one.items() if name != along]), []).append(
                number
            )
        self._lines = {number: line for line in lines.values() for number in line}
        """The choices that differ from each only in their head start."""
        self.has_assumed = False

    def rank(self, number: int, figures: Figures | None) -> Rank:
        if figures is None:
            return Rank(math.inf, 0, 0, *self._sizes[number])
        figures = with_settings(figures, {**self._given, **self.choices[number]})
        missed = self._wants.missed(figures)
        shortfall = round(sum(missed.values()), 9)
        return Rank(len(missed), shortfall, self._wants.cost(figures), *self._sizes[number])

    def next_ones(self) -> list[int]:
        """There are none once the best is known."""
        expected = {number: self._expected(number) for number in range(len(self.choices))}
        best = min(expected, key=expected.__getitem__)
        if best in self.tried:
            return self._to_confirm(best, expected)
        if self._is_readable(best):
            return [best]
        # To minimise, all must be tried. Otherwise, all that are as small a change.
        size = slice(3) if self._wants.goal else slice(None)
        untried = (n for n in expected if n not in self.tried and not self._is_readable(n))
        alike = (n for n in untried if expected[n][size] == expected[best][size])
        return [*dict.fromkeys(map(self._to_begin, alike))]

    def _known_on(self, line: list[int]) -> list[int]:
        return [number for number in line if self.tried.get(number) is not None]

    def _is_readable(self, number: int) -> bool:
        return self._is_steady and len(self._known_on(self._lines[number])) > 1

    def _expected(self, number: int) -> Rank:
        if number in self.tried:
            return self.rank(number, self.tried[number])
        line = self._lines[number]
        if any(
            other in self.tried and self.tried[other] is None
            for other in line[: line.index(number)]
        ):
            # There is no room for so large a head start.
            return self.rank(number, None)
        if not self._is_readable(number):
            return Rank(0, 0, -math.inf if self._wants.goal else 0, *self._sizes[number])
        self.has_assumed, known = True, self._known_on(line)
        above = int(np.clip(np.searchsorted(known, number), 1, len(known) - 1))
        return self.rank(number, self._between(number, known[above - 1], known[above]))

    def _between(self, number: int, low: int, high: int) -> Figures:
        at, start, stop = (self.choices[n][str(self._along)] for n in (number, low, high))
        first, second, share = (
            self.tried[low] or {},
            self.tried[high] or {},
            (at - start) / (stop - start),
        )
        found = {name: first[name] + share * (second[name] - first[name]) for name in first}
        seats = [value for name, value in found.items() if name.startswith("seat-")]
        return found | {"spread": max(seats) - min(seats)}

    def _to_begin(self, number: int) -> int:
        """A line is tried from its start: one by one, or if steady, half-way along what is left."""
        line = self._lines[number]
        if not self._is_steady:
            return next(one for one in line if one not in self.tried)
        if line[0] not in self.tried:
            return line[0]
        failed = (place for place, one in enumerate(line) if self.tried.get(one, {}) is None)
        return line[max(1, (next(failed, len(line)) - 1) // 2)]

    def _to_confirm(self, best: int, expected: Mapping[int, Rank]) -> list[int]:
        """The head start beside the best that comes nearest to beating it."""
        line, is_enough = self._lines[best], not (expected[best].missed or self._wants.goal)
        place = line.index(best)
        beside = [n for n in line[max(0, place - 1) : place + 2 - is_enough] if n != best]
        rival = min(beside, key=expected.__getitem__, default=best)
        return [] if rival in self.tried or expected[rival].missed == math.inf else [rival]


def _steps(given: Any, values: Sequence[Any]) -> dict[str, int]:
    """Numbers go by their places among the values. Any other change is one step."""
    if not all(isinstance(value, Real) for value in (given, *values)):
        return {typed(value): int(typed(value) != typed(given)) for value in values}
    order = sorted({given, *values})
    return {typed(value): abs(place - order.index(given)) for place, value in enumerate(order)}
