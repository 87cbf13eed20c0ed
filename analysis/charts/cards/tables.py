"""The search for what a table goes by, in a few coarse steps of each feature."""

import itertools
from collections.abc import Sequence

import numpy as np

from oddsmith.analysis.charts.cards import room
from oddsmith.analysis.charts.cards.rules import NONE, Condition, Line, places_in
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.analysis.charts.cards.steps import Form
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel

_COARSE, _COARSE_ALONG = 13, 32
_MOST_TO_SCREEN, _ALONGS = 12_000, 4


class TableSearch:
    """In `kind`, a habit that is not open loses what the lines after this one would."""

    def __init__(self, kind: Situations) -> None:
        self._few = kind.thinned(_MOST_TO_SCREEN)
        seen = self._few.seen
        self._varying = [n for n, values in enumerate(seen) if len(values) and np.ptp(values)]
        self._bins = self._in_bins(_COARSE)

    def _in_bins(self, most: int) -> Ints:
        """By varying feature, and then for none."""
        few, found = self._few, np.zeros((len(self._varying) + 1, len(self._few)), np.int64)
        for row, feature in zip(found, self._varying, strict=False):
            row[:] = np.searchsorted(
                _quantiles(few.seen[feature], most), few.seen[feature], "right"
            )
        return found

    def forms(self, price: float = 0, axes: Sequence[int] = (NONE, NONE)) -> list[Form]:
        """The most promising, best first. Rows or columns may be given."""
        names, size = [*self._varying, NONE], len(self._bins)
        down, across = ([names.index(n)] if n in names[:-1] else range(size) for n in axes)
        pairs = np.array(sorted({(max(p), min(p)) for p in itertools.product(down, across)}))
        pairs = pairs[(pairs[:, 0] != pairs[:, 1]) | (pairs[:, 0] == size - 1)]
        steps = self._bins.max(axis=1, initial=0) + 1
        effort = price * room.effort_of_cells(*np.sort(steps[pairs], axis=1).T)
        losses = self._few.losses
        found = [(Form(()), _by_letters(self._bins, pairs, losses))]
        alone = np.array([(n, size - 1) for n in range(size)])
        finer = self._in_bins(_COARSE_ALONG)
        for above, below in self._rivals():
            gains = losses[above] - losses[below]

            def lost(some: Ints, along: Ints) -> Floats:
                return _by_thresholds(self._bins, some, along, gains) + losses[below].sum()  # noqa: B023

            alongs = [
                (lost(alone, bins).min(), n, bins)
                for n, bins in zip(self._varying, finer, strict=False)
                if bins.max() > 1 and n not in axes
            ]
            for _, n, bins in sorted(alongs, key=lambda one: one[:2])[:_ALONGS]:
                is_free = (pairs != names.index(n)).all(axis=1)
                found.append(
                    (
                        Form((), n, above, below),
                        np.where(is_free, lost(pairs, bins), np.inf)
                        + price * room.effort_of_along(n),
                    )
                )
        ranked = [
            (round(float((total + effort)[at]), 14), form._replace(axes=axes))
            for form, total in found
            for at in np.argsort((total + effort).round(14), kind="stable")[:2]
            for axes in [tuple(sorted({names[n] for n in pairs[at]} - {NONE}))]
            if np.isfinite(total[at])
        ]
        return [form for _, form in sorted(ranked)]

    def _rivals(self) -> list[tuple[int, int]]:
        """The two habits that do best together, each way round."""
        losses = self._few.losses
        pairs = itertools.combinations(range(len(losses)), 2)
        best = min(
            pairs, key=lambda pair: losses[[*pair]].min(axis=0).sum().round(14), default=None
        )
        return [best, best[::-1]] if best else []

    def splits(self, line: Line) -> list[Condition]:
        """Where a table would gain most by being two, best first, with one for each feature."""
        few, table, losses = self._few, line.table, self._few.losses
        assert table
        cell = np.broadcast_to(places_in(table.rows + table.columns, few.seen), len(few))
        halves = [
            Condition(n, True, int(cut))
            for n in self._varying
            for cut in _quantiles(few.seen[n], 8)
        ]
        bins = np.array([cell, *(one.holds(few.seen) for one in halves)], np.int64)
        pairs = np.array([(n + 1, 0) for n in range(len(halves))], np.int64).reshape(-1, 2)
        if table.along == NONE:
            lost = _by_letters(bins, pairs, losses)
        else:
            along = few.seen[table.along]
            along = np.searchsorted(_quantiles(along, _COARSE_ALONG), along, "right")
            lost = _by_thresholds(bins, pairs, along, losses[line.habit] - losses[table.below])
        found: dict[int, Condition] = {}
        for place in np.argsort(lost.round(14), kind="stable"):
            found.setdefault(halves[place].feature, halves[place])
        return [*found.values()]


def _quantiles(values: Ints, most: int) -> Ints:
    """The lowest value of each bin but the first."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > most:
        # The root leaves bins for the rare ends.
        share = np.sqrt(counts).cumsum()
        distinct = distinct[np.unique(np.searchsorted(share, np.arange(most) * share[-1] / most))]
    return distinct[1:]


def _by_letters(bins: Ints, pairs: Ints, losses: Floats) -> Floats:
    """For each pair of rows of `bins`, what a table by those two loses."""
    sizes, found = bins.max(axis=1, initial=0) + 1, np.empty(len(pairs))
    cells = np.empty((sizes[pairs].prod(axis=1).max(initial=0), len(losses)))
    _letter_losses.call(bins, sizes, pairs, np.ascontiguousarray(losses.T), cells, found)
    return found


def _by_thresholds(bins: Ints, pairs: Ints, along: Ints, gains: Floats) -> Floats:
    """The same, beyond what the habit below loses."""
    sizes, found = bins.max(axis=1, initial=0) + 1, np.empty(len(pairs))
    cells = np.empty((sizes[pairs].prod(axis=1).max(initial=0), along.max(initial=0) + 1))
    _threshold_losses.call(bins, sizes, pairs, along, gains, cells, found)
    return found


@Kernel
def _letter_losses(
    bins: Ints, sizes: Ints, pairs: Ints, losses: Floats, cells: Floats, found: Floats
) -> None:
    for pair in range(len(pairs)):
        down, across, width = bins[pairs[pair, 0]], bins[pairs[pair, 1]], sizes[pairs[pair, 1]]
        used = cells[: sizes[pairs[pair, 0]] * width]
        used[:] = found[pair] = 0
        for row in range(len(losses)):
            for habit in range(losses.shape[1]):
                used[np.uint64(down[row] * width + across[row]), habit] += losses[row, habit]
        for cell in range(len(used)):
            least = used[cell, 0]
            for habit in range(losses.shape[1]):
                least = min(least, used[cell, habit])
            found[pair] += least


@Kernel
def _threshold_losses(
    bins: Ints, sizes: Ints, pairs: Ints, along: Ints, gains: Floats, cells: Floats, found: Floats
) -> None:
    for pair in range(len(pairs)):
        down, across, width = bins[pairs[pair, 0]], bins[pairs[pair, 1]], sizes[pairs[pair, 1]]
        used = cells[: sizes[pairs[pair, 0]] * width]
        used[:] = found[pair] = 0
        for row in range(len(gains)):
            used[np.uint64(down[row] * width + across[row]), np.uint64(along[row])] += gains[row]
        for cell in range(len(used)):
            total = least = 0.0
            for step in range(used.shape[1] - 1, -1, -1):
                total += used[cell, step]
                least = min(least, total)
            found[pair] += least
