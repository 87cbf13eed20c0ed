"""The search for short rules: lists of lines such as 'If A and B, do C', of which the first that
applies counts. Rules are ranked by what they lose, summed over positions with given weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from oddsmith.solver.jit.compiling import Kernel
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import either
from oddsmith.solver.runtime.progress import report

MOST_LINES = 5
"""The last says what to do otherwise."""

_BEAM, _MOST_ROWS, _MOST_CUTS = 3, 12_000, 64


@dataclass(frozen=True)
class Situations:
    """One kind of decision, with a column for each situation that a player can tell apart."""

    when: str
    habits: Sequence[str]
    features: Sequence[tuple[str, str]]
    """Each one's words, and for a yes or no the words for no."""
    seen: Ints
    """By feature."""
    is_open: Flags
    """By habit."""


class Condition(NamedTuple):
    feature: int
    at_least: bool
    bound: int


class Line(NamedTuple):
    habit: int
    conditions: tuple[Condition, ...]


class Part(NamedTuple):
    """What a rule says about one kind of decision."""

    lines: tuple[Line, ...]
    otherwise: int


Rule = tuple[Part, ...]


def from_plain(parts: Sequence[Any]) -> Rule:
    """A rule that has been through JSON."""
    return tuple(Part(tuple(_line(*line) for line in lines), rest) for lines, rest in parts)


def _line(habit: int, tests: Sequence[Any]) -> Line:
    return Line(habit, tuple(map(Condition._make, tests)))


def _applies(line: Line, seen: Ints, is_open: Flags) -> Flags:
    applies = is_open[line.habit].copy()
    for feature, at_least, bound in line.conditions:
        applies &= seen[feature] >= bound if at_least else seen[feature] <= bound
    return applies


def habits_of(part: Part, seen: Ints, is_open: Flags) -> Ints:
    """What the rule says in each situation."""
    habits = np.full(seen.shape[1], part.otherwise, np.int8)
    for line in reversed(part.lines):
        habits[_applies(line, seen, is_open)] = line.habit
    return habits


def candidates(
    kinds: Sequence[Situations], losses: Sequence[Floats], per_condition: float
) -> list[Rule]:
    """The best rules found, best first. `losses[kind][habit, situation]` are already weighted.

    A condition has to save `per_condition` to be worth remembering.
    """
    by_kind = []
    for number, (kind, lost) in enumerate(zip(kinds, losses, strict=True)):
        report("Searching for rules", number, len(kinds))
        search = _Search(kind, lost, per_condition)
        # The last line stays short and clear: only one plain decision has a free choice in it.
        is_plain = number == 0 and not kind.when
        defaults = np.flatnonzero(kind.is_open.all(axis=1)).tolist() if is_plain else [0]
        by_kind.append([(search.loss(part), part) for part in search.best_by_length(defaults)])
    found: list[tuple[float, Rule]] = [(0.0, ())]
    for options in by_kind:
        joined = [(total + loss, (*rule, part)) for total, rule in found for loss, part in options]
        found = [one for one in joined if sum(len(part.lines) for part in one[1]) < MOST_LINES]
    return [rule for _, rule in sorted(found)]


class _Search:
    def __init__(self, kind: Situations, losses: Floats, per_condition: float) -> None:
        losses = np.where(kind.is_open, losses, 0)
        rows, boost = _sample(losses.max(axis=0, initial=0))
        self.seen, self.is_open = kind.seen[:, rows], kind.is_open[:, rows]
        self.losses, self.per_condition = losses[:, rows] * boost, float(per_condition)
        self.cuts = {n: _cuts(values) for n, values in enumerate(self.seen) if len(set(values)) > 1}
        self.varying, self.sizes = [*self.cuts], np.array([*map(len, self.cuts.values())], np.int64)
        bins = [np.searchsorted(own, self.seen[n], "right") - 1 for n, own in self.cuts.items()]
        self.bins = np.array(bins, np.int64).reshape(len(bins), len(rows))
        self._longer: dict[Part, list[Part]] = {}

    def _lost(self, part: Part) -> Floats:
        return self.losses[habits_of(part, self.seen, self.is_open), np.arange(self.seen.shape[1])]

    def loss(self, part: Part) -> float:
        effort = sum(1 + len(line.conditions) for line in part.lines)
        return float(self._lost(part).sum()) + self.per_condition * effort

    def best_by_length(self, defaults: Sequence[int]) -> Iterator[Part]:
        """A beam search, in which each rule is improved by rewriting a line at a time."""
        beam = [Part((), habit) for habit in defaults]
        yield from beam
        for _ in range(MOST_LINES - 1):
            grown = sorted({new for part in beam for new in self.longer(part)}, key=self._rank)
            # The best for each default goes on, since a poor start can end well.
            firsts = {part.otherwise: part for part in reversed(grown)}.values()
            beam = sorted(
                {self._polished(part) for part in {*grown[:_BEAM], *firsts}}, key=self._rank
            )
            yield from beam[:2]

    def _rank(self, part: Part) -> tuple[float, Part]:
        return self.loss(part), part

    def _polished(self, part: Part) -> Part:
        while True:
            shorter = (
                part._replace(lines=part.lines[:n] + part.lines[n + 1 :])
                for n in range(len(part.lines))
            )
            best = min(
                [part, *(new for less in shorter for new in self.longer(less))], key=self._rank
            )
            if self.loss(best) >= self.loss(part):
                return part
            part = best

    def longer(self, part: Part) -> list[Part]:
        """With the best line for each habit at each place."""
        if part not in self._longer:
            lost, found = self._lost(part), []
            undecided = np.ones(len(lost), np.bool_)
            for place in range(len(part.lines) + 1):
                for habit, losses in enumerate(self.losses):
                    gains = (lost - losses) * (undecided & self.is_open[habit])
                    if (conditions := self._best_conditions(gains)) is not None:
                        lines = (*part.lines[:place], Line(habit, conditions), *part.lines[place:])
                        found.append(part._replace(lines=lines))
                if place < len(part.lines):
                    undecided &= ~_applies(part.lines[place], self.seen, self.is_open)
            self._longer[part] = found
        return self._longer[part]

    def _best_conditions(self, gains: Floats) -> tuple[Condition, ...] | None:
        """Up to two bounds on features, within which the gains have the greatest sum."""
        if gains.max(initial=0) <= 0:
            return None
        rows = np.flatnonzero(gains)
        grid = np.empty((_MOST_CUTS + 1, _MOST_CUTS))
        gain, *sides = _best_corner.call(
            self.bins, self.sizes, rows, gains, self.per_condition, grid
        )
        bounds = (self._bound(self.varying[n], up, place) for n, up, place in sides if n >= 0)
        return tuple(filter(None, bounds)) if gain > self.per_condition else None

    def _bound(self, feature: int, at_least: bool, place: int) -> Condition | None:
        cuts = self.cuts[feature]
        if place == len(cuts) - 1:
            return None
        return Condition(
            feature, at_least, int(cuts[-1 - place] if at_least else cuts[place + 1] - 1)
        )


Side = tuple[int, bool, int]
"""A feature or -1, whether it is counted from the top, and the last bin that is included."""


@Kernel
def _best_corner(
    bins: Ints, sizes: Ints, rows: Ints, gains: Floats, per_condition: float, grid: Floats
) -> tuple[float, Side, Side]:
    """Of all the grids of two features, the corner whose gains have the greatest sum.

    `grid` is room for one, and for a row of the sums of its columns.
    """
    best, first, second = 0.0, (-1, False, 0), (-1, False, 0)
    for row in rows:
        best += gains[row]
    for one in range(len(bins)):
        for other in range(one, len(bins)):
            height, width = sizes[one], sizes[other]
            for y in range(height):
                for x in range(width):
                    grid[y, x] = 0
            for row in rows:
                grid[bins[one, row], bins[other, row]] += gains[row]
            for corner in range(4):
                up, right = corner > 1, corner % 2 == 1
                for y in range(height):
                    total = 0.0
                    for x in range(width):
                        cell = grid[height - 1 - y if up else y, width - 1 - x if right else x]
                        grid[height, x] = grid[height, x] + cell if y else cell
                        total += grid[height, x]
                        # The last row and column set no bound.
                        gain = total - per_condition * ((y < height - 1) + (x < width - 1))
                        if gain > best + 1e-15:
                            best, first, second = gain, (one, up, y), (other, right, x)
    return best, first, second


def _sample(importance: Floats) -> tuple[Ints, Floats]:
    """Evenly spaced draws in proportion to importance, and weights that keep sums unbiased."""
    if np.count_nonzero(importance) <= _MOST_ROWS:
        return np.flatnonzero(importance), np.ones(np.count_nonzero(importance))
    step = importance.sum() / _MOST_ROWS
    draws = np.searchsorted(importance.cumsum(), (np.arange(_MOST_ROWS) + 0.5) * step)
    rows, times = np.unique(draws, return_counts=True)
    return rows, times * step / importance[rows]


def _cuts(values: Ints) -> Ints:
    """The lowest value of each bin."""
    distinct = np.unique(values)
    if len(distinct) <= _MOST_CUTS:
        return distinct
    return np.unique(np.quantile(values, np.arange(_MOST_CUTS) / _MOST_CUTS, method="lower"))


def in_words(kinds: Sequence[Situations], rule: Rule) -> list[str]:
    lines = []
    for kind, part in zip(kinds, rule, strict=True):
        for line in part.lines:
            tests = _conditions_in_words(kind, line.conditions)
            start = (
                ", ".join(filter(None, [kind.when, tests and f"if {tests}"])) or "whenever you can"
            )
            lines.append(f"{start[0].upper()}{start[1:]}: {kind.habits[line.habit]}.")
    usual = dict.fromkeys(
        kind.habits[part.otherwise]
        for kind, part in zip(kinds, rule, strict=True)
        if kind.seen.size
    )
    plain = usual and not any(" " in habit for habit in usual)
    last = either(usual) if plain else "; ".join(usual) or "there is no choice to make"
    return [*lines, f"{'Otherwise' if lines else 'Always'}: {last}."]


def _conditions_in_words(kind: Situations, conditions: Sequence[Condition]) -> str:
    if len({condition.feature for condition in conditions}) < len(conditions):
        low, high = sorted(condition.bound for condition in conditions)
        span = f"{low}" if low == high else f"from {low} to {high}"
        return f"{kind.features[conditions[0].feature][0]} is {span}"

    def words(condition: Condition) -> str:
        name, opposite = kind.features[condition.feature]
        if opposite:
            return name if condition.at_least else opposite
        if not condition.at_least and condition.bound == kind.seen[condition.feature].min() == 0:
            return f"{name} is 0"
        return f"{name} is {condition.bound} or {'more' if condition.at_least else 'less'}"

    return " and ".join(map(words, conditions))


def distinct(seen: Ints, is_open: Flags) -> tuple[Ints, Ints]:
    """One column for each distinct situation, and which of those each column is."""
    rows = [*seen, *is_open]
    # Two different columns share a sum with a chance of about one in 2^60.
    mix = np.random.default_rng(0).integers(2**62, size=len(rows)) * 2 + 1
    sums = np.zeros(seen.shape[1], np.int64)
    for row, factor in zip(rows, mix, strict=True):
        sums += row.astype(np.int64) * factor
    which, names = pd.factorize(sums)
    first = np.empty(len(names), np.int64)
    first[which[::-1]] = np.arange(len(which))[::-1]
    order = np.argsort(names)
    return first[order], np.argsort(order)[which]
