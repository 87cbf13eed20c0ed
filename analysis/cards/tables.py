"""The search for one table: its axes, their steps, and letters or thresholds in its cells.

All pairs of features are tried in a few coarse steps. The best are then laid out in fine steps,
and neighbouring rows or columns are joined for as long as that loses less than it saves.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.cards import room
from oddsmith.analysis.cards.rules import ALWAYS, BLANK, NEVER, NONE, Condition, Line, Scale, Table
from oddsmith.analysis.cards.situations import Situations
from oddsmith.solver.jit.compiling import Kernel
from oddsmith.solver.runtime.arrays import Floats, Ints

_COARSE, _COARSE_ALONG, _FINE, _FINE_ALONG = 10, 32, 50, 128
_MOST_TO_SCREEN, _ALONGS, _TO_REFINE = 12_000, 4, 4
_RARE = 1e-4


class Form(NamedTuple):
    rows: int
    columns: int
    along: int = NONE
    above: int = NONE
    below: int = NONE

    @classmethod
    def of(cls, line: Line) -> "Form":
        table = line.table
        assert table
        return cls(table.rows.feature, table.columns.feature, table.along, line.habit, table.below)


class TableSearch:
    """In `kind`, a habit that is not open loses what the lines after this one would."""

    def __init__(self, kind: Situations) -> None:
        self._kind, self._few = kind, kind.thinned(_MOST_TO_SCREEN)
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
        found = [(Form(NONE, NONE), self._by_letters(pairs))]
        alone = np.array([(n, size - 1) for n in range(size)])
        for above, below in self._rivals():
            gains = losses[above] - losses[below]

            def lost(some: Ints, along: Ints) -> Floats:
                return _by_thresholds(self._bins, some, along, gains) + losses[below].sum()  # noqa: B023

            alongs = [
                (lost(alone, bins).min(), n, bins)
                for n, bins in zip(self._varying, self._in_bins(_COARSE_ALONG), strict=False)
                if bins.max() > 1 and n not in axes
            ]
            for _, n, bins in sorted(alongs, key=lambda one: one[:2])[:_ALONGS]:
                is_free = (pairs != names.index(n)).all(axis=1)
                found.append(
                    (
                        Form(NONE, NONE, n, above, below),
                        np.where(is_free, lost(pairs, bins), np.inf),
                    )
                )
        ranked = [
            (round(float((total + effort)[at]), 14), form._replace(rows=rows, columns=columns))
            for form, total in found
            for at in np.argsort((total + effort).round(14), kind="stable")[:2]
            for rows, columns in [map(names.__getitem__, pairs[at])]
            if np.isfinite(total[at])
        ]
        return [form for _, form in sorted(ranked)]

    def _by_letters(self, pairs: Ints) -> Floats:
        losses, found = np.ascontiguousarray(self._few.losses.T), np.empty(len(pairs))
        _letter_losses.call(self._bins, pairs, losses, np.empty((_COARSE**2, len(losses.T))), found)
        return found

    def _rivals(self) -> list[tuple[int, int]]:
        """The two habits that do best together, each way round."""
        losses = self._few.losses
        pairs = itertools.combinations(range(len(losses)), 2)
        best = min(
            pairs, key=lambda pair: losses[[*pair]].min(axis=0).sum().round(14), default=None
        )
        return [best, best[::-1]] if best else []

    def splits(self, form: Form) -> list[Condition]:
        """Where a table of that form would gain most by being two, best first."""
        few, names, losses = self._few, [*self._varying, NONE], self._few.losses
        rows, columns = (self._bins[names.index(n) if n in names else -1] for n in form[:2])
        halves = [
            Condition(n, True, int(cut))
            for n in self._varying
            for cut in _quantiles(few.seen[n], 8)
        ]
        bins = np.array([columns, *(2 * rows + one.holds(few.seen) for one in halves)], np.int64)
        pairs = np.array([(n + 1, 0) for n in range(len(halves))], np.int64).reshape(-1, 2)
        if form.along == NONE:
            lost, cells = np.empty(len(pairs)), np.empty((2 * _COARSE**2, len(losses)))
            _letter_losses.call(bins, pairs, np.ascontiguousarray(losses.T), cells, lost)
        else:
            along = few.seen[form.along]
            along = np.searchsorted(_quantiles(along, _COARSE_ALONG), along, "right")
            lost = _by_thresholds(bins, pairs, along, losses[form.above] - losses[form.below])
        return [halves[n] for n in np.argsort(lost.round(14), kind="stable")]

    def best(self, price: float) -> Iterator[Line]:
        """A line of the card costs that price."""
        return (self.laid_out(form, price) for form in self.forms(price)[:_TO_REFINE])

    def laid_out(self, form: Form, price: float) -> Line:
        kind = self._kind
        scales = [Scale(n, () if n == NONE else self._steps(n, _FINE)) for n in form[:2]]
        shape = [len(one.cuts) + 1 for one in scales]
        cell = scales[0].places(kind.seen) * shape[1] + scales[1].places(kind.seen)
        cell = np.broadcast_to(cell, len(kind))
        often = np.bincount(cell, kind.often, np.prod(shape))
        if form.along == NONE:
            costs = np.array([np.bincount(cell, row, len(often)) for row in kind.losses]).T
            entries = [*range(len(kind.losses))]
        else:
            entries = [ALWAYS, *self._steps(form.along, _FINE_ALONG), NEVER]
            costs = self._threshold_costs(form, cell, len(often), entries)
        sums = np.column_stack([costs, often]).reshape(*shape, -1)
        numbers = entries[1:-1] if form.along != NONE else ()
        ways = [
            _joined(own, order, room.most_columns(order[0].cuts, order[1].cuts, numbers), price)
            for own, order in ((sums, scales), (sums.transpose(1, 0, 2), scales[::-1]))
        ]
        _, sums, rows, columns = min(ways, key=lambda way: round(way[0], 14))
        chosen = np.array(entries)[_cheapest(sums[..., :-1])]
        cells = np.where(sums[..., -1] > 0, chosen, NONE if form.along == NONE else BLANK)
        table = Table(rows, columns, tuple(map(tuple, cells.tolist())), form.along, form.below)
        return Line(form.above, (), table)

    def _threshold_costs(self, form: Form, cell: Ints, cells: int, entries: list[int]) -> Floats:
        kind, steps = self._kind, len(entries) - 1
        place = cell * steps + np.searchsorted(entries[1:-1], kind.seen[form.along], "right")
        above, below = (
            np.bincount(place, kind.losses[habit], cells * steps).reshape(cells, steps)
            for habit in (form.above, form.below)
        )
        # Summed from both ends, since a difference of sums would drown what is hardly met.
        before = np.pad(below.cumsum(axis=1), ((0, 0), (1, 0)))
        return before + np.pad(above[:, ::-1].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))

    def _steps(self, feature: int, most: int) -> tuple[int, ...]:
        """Round numbers, over all but the rarest values."""
        values, which = np.unique(self._kind.seen[feature], return_inverse=True)
        if len(values) > most:
            share = np.bincount(which, self._kind.often).cumsum() / self._kind.often.sum()
            first, last = np.searchsorted(share, [_RARE, 1 - _RARE])
            values = values[first : last + 1]
        unit = max(1, int(np.gcd.reduce(values)))
        for step in (unit * n * 10**power for power in range(10) for n in (1, 2, 5)):
            if len(cuts := np.unique(values // step * step)) <= most:
                break
        return tuple(cuts[1:].tolist())


def _quantiles(values: Ints, most: int) -> Ints:
    """The lowest value of each bin but the first."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > most:
        # The root leaves bins for the rare ends.
        share = np.sqrt(counts).cumsum()
        distinct = distinct[np.unique(np.searchsorted(share, np.arange(most) * share[-1] / most))]
    return distinct[1:]


def _cheapest(costs: Floats) -> Ints:
    """Of thresholds that do alike, one at an end is plainest; or else the highest."""
    is_least = costs <= costs.min(axis=-1, keepdims=True) * (1 + 1e-9)
    return np.where(is_least[..., 0], 0, costs.shape[-1] - 1 - is_least[..., ::-1].argmax(axis=-1))


def _joined(
    sums: Floats, scales: Sequence[Scale], most_columns: int, price: float
) -> tuple[float, Floats, Scale, Scale]:
    """`sums` has each cell's costs, and then how often it comes. Also returns the whole cost."""
    cuts, limits = [[*one.cuts] for one in scales], (room.MOST_ROWS, most_columns)
    while True:
        least, (rows, columns) = sums[..., :-1].min(axis=2), sums.shape[:2]
        effort = room.effort_of_cells(rows, columns)
        smaller = room.effort_of_cells(rows - 1, columns), room.effort_of_cells(rows, columns - 1)
        joins = []
        for axis in (n for n in range(2) if cuts[n]):
            own, low = sums.swapaxes(0, axis)[..., :-1], least.swapaxes(0, axis)
            more = ((own[1:] + own[:-1]).min(axis=2) - low[1:] - low[:-1]).sum(axis=1).round(14)
            ratio = more.min() / (effort - smaller[axis])
            if ratio <= price or len(cuts[axis]) >= limits[axis]:
                joins.append((ratio, axis, int(more.argmin())))
        if not joins:
            break
        _, axis, place = min(joins)
        sums = np.add.reduceat(sums, np.delete(np.arange(sums.shape[axis]), place + 1), axis)
        del cuts[axis][place]
    down, across = (
        Scale(one.feature, tuple(own)) if own else Scale()
        for one, own in zip(scales, cuts, strict=True)
    )
    return float(least.sum() + price * effort), sums, down, across


def _by_thresholds(bins: Ints, pairs: Ints, along: Ints, gains: Floats) -> Floats:
    found, cells = np.empty(len(pairs)), np.empty((2 * _COARSE**2, along.max(initial=0) + 1))
    _threshold_losses.call(bins, pairs, along, gains, cells, found)
    return found


@Kernel
def _letter_losses(bins: Ints, pairs: Ints, losses: Floats, cells: Floats, found: Floats) -> None:
    for pair in range(len(pairs)):
        down, across = bins[pairs[pair, 0]], bins[pairs[pair, 1]]
        cells[:] = 0
        for row in range(len(losses)):
            for habit in range(losses.shape[1]):
                cells[np.uint64(down[row] * _COARSE + across[row]), habit] += losses[row, habit]
        found[pair] = 0
        for cell in range(len(cells)):
            least = cells[cell, 0]
            for habit in range(losses.shape[1]):
                least = min(least, cells[cell, habit])
            found[pair] += least


@Kernel
def _threshold_losses(
    bins: Ints, pairs: Ints, along: Ints, gains: Floats, cells: Floats, found: Floats
) -> None:
    """What is lost beyond the habit below, which is at most 0."""
    for pair in range(len(pairs)):
        down, across = bins[pairs[pair, 0]], bins[pairs[pair, 1]]
        cells[:] = 0
        for row in range(len(gains)):
            cells[np.uint64(down[row] * _COARSE + across[row]), np.uint64(along[row])] += gains[row]
        found[pair] = 0
        for cell in range(len(cells)):
            total = least = 0.0
            for step in range(cells.shape[1] - 1, -1, -1):
                total += cells[cell, step]
                least = min(least, total)
            found[pair] += least
