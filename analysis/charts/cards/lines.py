"""The search for short rules of plain lines, ranked by what they lose in given situations."""

import itertools
from collections.abc import Container, Iterator, Sequence

import numpy as np

from oddsmith.analysis.charts.cards.rules import NONE, Condition, Line, Part, Rule
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.solver.language.guide.phrases import has_cases
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel
from oddsmith.solver.runtime.progress import each_at_once, report

MOST_LINES = 5
"""The last says what to do otherwise."""

_BEAM, _MOST_ROWS, _MOST_CUTS, _SURELY = 5, 12_000, 64, 100


def candidates(kinds: Sequence[Situations], per_condition: float) -> list[Rule]:
    """The best rules found, best first. A condition has to save so much to be worth remembering."""

    def best_parts(number: int) -> list[tuple[float, Part]]:
        report("Searching for rules", number, len(kinds))
        search = LineSearch(kind := kinds[number], per_condition)
        # The last line stays short and clear: only one plain decision has a free choice in it.
        is_plain = number == 0 and not kind.when
        parts = search.best_by_length(kind.always_open[: None if is_plain else 1])
        return [(search.loss(part), part) for part in parts]

    by_kind = each_at_once(best_parts, range(len(kinds)))
    found: list[tuple[float, Rule]] = [(0.0, ())]
    for options in by_kind:
        joined = [(total + loss, (*rule, part)) for total, rule in found for loss, part in options]
        found = [one for one in joined if sum(len(part.lines) for part in one[1]) < MOST_LINES]
    # Rules that lose the same are mostly the same lines in another order.
    return [*{round(loss, 13): rule for loss, rule in sorted(found, reverse=True)}.values()][::-1]


class LineSearch:
    def __init__(self, kind: Situations, per_condition: float, barred: Container[int] = ()) -> None:
        """No condition is about a feature that is `barred`."""
        self.kind, self.per_condition = kind.thinned(_MOST_ROWS), float(per_condition)
        seen = self.kind.seen
        # Where a yes or a no says the same as a number, it is found first.
        plain = sorted(range(len(seen)), key=lambda n: not has_cases(kind.features[n]))
        self.cuts = {n: _cuts(seen[n]) for n in plain if len(set(seen[n])) > 1 and n not in barred}
        self.varying, self.sizes = [*self.cuts], np.array([*map(len, self.cuts.values())], np.int64)
        bins = [np.searchsorted(own, seen[n], "right") - 1 for n, own in self.cuts.items()]
        self.bins = np.array(bins, np.uint8).reshape(len(bins), len(self.kind))
        self._longer, self._losses = dict[Part, list[Part]](), dict[Part, float]()

    def loss(self, part: Part) -> float:
        if part not in self._losses:
            effort = sum(1 + len(line.conditions) for line in part.lines)
            self._losses[part] = float(self.kind.lost(part).sum()) + self.per_condition * effort
        return self._losses[part]

    def best_by_length(self, defaults: Sequence[int]) -> Iterator[Part]:
        """A beam search, in which each rule is improved by rewriting a line at a time."""
        beam = [Part((), habit) for habit in defaults]
        yield from beam
        for _ in range(MOST_LINES - 1):
            grown = self._unlike({new for part in beam for new in self.longer(part)})
            # The best for each default goes on, since a poor start can end well.
            firsts = {part.otherwise: part for part in reversed(grown)}.values()
            beam = self._unlike({self._polished(part) for part in {*grown[:_BEAM], *firsts}})
            yield from beam[:2]
        yield from self._unlike({*map(self._reworked, beam[:3])})

    def _reworked(self, part: Part) -> Part:
        """Some lines are only worth changing together."""
        while True:
            pairs = itertools.combinations(range(len(part.lines)), 2)
            halves = (self._unlike({*self.longer(part.without(b).without(a))}) for a, b in pairs)
            whole = {new for some in halves for one in some[:_BEAM] for new in self.longer(one)}
            starts = [*self._unlike(whole)[:_BEAM], *self._unlike({*self._narrower(part)})[:_BEAM]]
            best = min([part, *map(self._polished, starts)], key=self._rank)
            if self.loss(best) >= self.loss(part):
                return part
            part = best

    def _narrower(self, part: Part) -> Iterator[Part]:
        """With a yes or a no added to one line."""
        flags = [n for n in self.varying if self.kind.features[n].opposite]
        for place, line in enumerate(part.lines):
            for flag, is_yes in itertools.product(
                flags * (len(line.conditions) < 2), (False, True)
            ):
                tests = (*line.conditions, Condition(flag, is_yes, int(is_yes)))
                yield part.without(place).with_line(place, line._replace(conditions=tests))

    def _unlike(self, parts: set[Part]) -> list[Part]:
        """Best first, and only one of those that lose the same."""
        ranked = sorted(map(self._rank, parts), reverse=True)
        return [*dict(ranked).values()][::-1]

    def _rank(self, part: Part) -> tuple[float, Part]:
        return round(self.loss(part), 13), part

    def _polished(self, part: Part) -> Part:
        while True:
            shorter = map(part.without, range(len(part.lines)))
            best = min(
                [part, *(new for less in shorter for new in self.longer(less))], key=self._rank
            )
            if self.loss(best) >= self.loss(part):
                return part
            part = best

    def longer(self, part: Part) -> list[Part]:
        """With the best line for each habit at each place."""
        if part not in self._longer:
            lost, is_open, found = self.kind.lost(part), self.kind.is_open, []
            undecided = np.ones(len(lost), np.bool_)
            for place in range(len(part.lines) + 1):
                for habit, losses in enumerate(self.kind.losses):
                    gains = (lost - losses) * (undecided & is_open[habit])
                    if (conditions := self._best_conditions(gains)) is not None:
                        found.append(part.with_line(place, Line(habit, conditions)))
                if place < len(part.lines):
                    undecided &= self.kind.decided_by(part.lines[place]) == NONE
            self._longer[part] = found
        return self._longer[part]

    def surest(self, part: Part) -> list[Part]:
        """Return the part with one more line that is hardly ever wrong, the most telling first.

        Such a line may save nothing by itself, and yet let a table do better.
        """
        kind, found = self.kind, []
        is_left = kind.is_left_by(part.lines)
        worst = np.where(kind.is_open, kind.losses, 0).max(axis=0)
        for habit, losses in enumerate(kind.losses):
            gains = (worst - _SURELY * losses) * (is_left & kind.is_open[habit])
            for feature, bins in zip(self.varying, self.bins, strict=True):
                by_bin = np.bincount(bins, gains, len(self.cuts[feature]))
                for at_least in False, True:
                    sums = (by_bin[::-1] if at_least else by_bin).cumsum().round(14)
                    bound = self._bound(feature, at_least, int(sums.argmax()))
                    if bound and sums.max() > 0:
                        found.append((-sums.max(), Line(habit, (bound,))))
        return [part.with_line(len(part.lines), line) for _, line in sorted(found)]

    def _best_conditions(self, gains: Floats) -> tuple[Condition, ...] | None:
        """Up to two bounds on features, within which the gains have the greatest sum."""
        if gains.clip(0).sum() <= 2 * self.per_condition:
            return None
        rows = np.flatnonzero(gains)
        grid = np.empty((_MOST_CUTS + 1, _MOST_CUTS))
        bins = self.bins.take(rows, axis=1)
        gain, *sides = _best_corner.call(bins, self.sizes, gains[rows], self.per_condition, grid)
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
    bins: Ints, sizes: Ints, gains: Floats, per_condition: float, grid: Floats
) -> tuple[float, Side, Side]:
    """Of all the grids of two features, the corner whose gains have the greatest sum.

    `grid` is room for one, and for a row of the sums of its columns.
    """
    best, first, second = 0.0, (-1, False, 0), (-1, False, 0)
    for row in range(len(gains)):
        best += gains[row]
    for one in range(len(bins)):
        for other in range(one, len(bins)):
            height, width = sizes[one], sizes[other]
            for y in range(height):
                for x in range(width):
                    grid[y, x] = 0
            for row in range(len(gains)):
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


def _cuts(values: Ints) -> Ints:
    """The lowest value of each bin."""
    distinct = np.unique(values)
    if len(distinct) <= _MOST_CUTS:
        return distinct
    return np.unique(np.quantile(values, np.arange(_MOST_CUTS) / _MOST_CUTS, method="lower"))
