"""A table's steps and cells, once its axes are chosen.

It starts from fine steps, and joins neighbouring rows or columns for as long as that loses less
than the room is worth.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.charts.cards import room
from oddsmith.analysis.charts.cards.rules import (
    ALWAYS,
    BLANK,
    NEVER,
    NONE,
    Line,
    Scale,
    Table,
    places_in,
)
from oddsmith.analysis.charts.cards.situations import Situations, round_steps
from oddsmith.analysis.charts.cards.wording import marks_of
from oddsmith.solver.runtime.arrays import Floats, Ints

_FINE, _FINE_ALONG, _MOST_SUMS, _RARE = 50, 128, 300_000, 1e-4


class Form(NamedTuple):
    axes: tuple[int, ...]
    along: int = NONE
    above: int = NONE
    below: int = NONE

    @classmethod
    def of(cls, line: Line) -> "Form":
        table = line.table
        assert table
        axes = sorted(one.feature for one in table.rows + table.columns)
        return cls(tuple(axes), table.along, line.habit, table.below)


def laid_out(kind: Situations, form: Form, price: float) -> Line:
    """A line of print costs that price. A table that would have just one letter is a plain line."""
    numbers = () if form.along == NONE else _steps(kind, form.along, _FINE_ALONG)
    entries = [*range(len(kind.losses))] if form.along == NONE else [ALWAYS, *numbers, NEVER]
    scales = _fine_scales(kind, form.axes, _MOST_SUMS / len(entries))
    shape = [len(one.cuts) + 1 for one in scales]
    cell = np.broadcast_to(places_in(scales, kind.seen), len(kind))
    often = np.bincount(cell, kind.often, math.prod(shape))
    if form.along == NONE:
        costs = np.array([np.bincount(cell, row, len(often)) for row in kind.losses]).T
    else:
        costs = _threshold_costs(kind, form, cell, len(often), entries)
    # Two capitals are as wide as three digits.
    letters = max(map(len, marks_of(kind.habits)), default=1) * 3 // 2
    width = letters if form.along == NONE else max(room.digits_in(numbers), 1)
    grid = _Joining(np.column_stack([costs, often]).reshape(*shape, -1), scales, width)
    while grid.joins(price):
        pass
    rows, columns, sums = grid.arranged()
    chosen = np.array(entries)[_cheapest(sums[..., :-1])]
    if form.along == NONE and len(said := np.unique(chosen[sums[..., -1] > 0])) == 1:
        return Line(int(said[0]), ())
    cells = np.where(sums[..., -1] > 0, chosen, NONE if form.along == NONE else BLANK)
    table = Table(rows, columns, tuple(map(tuple, cells.tolist())), form.along, form.below)
    return Line(form.above, (), table)


def _fine_scales(kind: Situations, axes: Sequence[int], most_cells: float) -> list[Scale]:
    scales = [Scale(n, _steps(kind, n, _FINE)) for n in axes]
    while math.prod(len(one.cuts) + 1 for one in scales) > most_cells:
        place = max(range(len(scales)), key=lambda n: len(scales[n].cuts))
        feature, cuts = scales[place]
        # The cuts with the fewest positions about them go.
        often = np.bincount(places_in([scales[place]], kind.seen), kind.often, len(cuts) + 1)
        kept = np.sort(np.argsort(-(often[1:] + often[:-1]), kind="stable")[: len(cuts) * 3 // 4])
        scales[place] = Scale(feature, tuple(cuts[n] for n in kept))
    return scales


def _threshold_costs(
    kind: Situations, form: Form, cell: Ints, cells: int, entries: list[int]
) -> Floats:
    steps = len(entries) - 1
    place = cell * steps + np.searchsorted(entries[1:-1], kind.seen[form.along], "right")
    above, below = (
        np.bincount(place, kind.losses[habit], cells * steps).reshape(cells, steps)
        for habit in (form.above, form.below)
    )
    # Summed from both ends, since a difference of sums would drown what is hardly met.
    before = np.pad(below.cumsum(axis=1), ((0, 0), (1, 0)))
    return before + np.pad(above[:, ::-1].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))


def _steps(kind: Situations, feature: int, most: int) -> tuple[int, ...]:
    """Round numbers, over all but the rarest values."""
    values = kind.usual_values(feature, most, _RARE)
    for step in round_steps(values):
        if len(cuts := np.unique(values // step * step)) <= most:
            break
    return tuple(cuts[1:].tolist())


def _cheapest(costs: Floats) -> Ints:
    """Of thresholds that do alike, one at an end is plainest; or else the highest."""
    is_least = costs <= costs.min(axis=-1, keepdims=True) * (1 + 1e-9)
    return np.where(is_least[..., 0], 0, costs.shape[-1] - 1 - is_least[..., ::-1].argmax(axis=-1))


class _Joining:
    def __init__(self, sums: Floats, scales: Sequence[Scale], in_a_cell: int) -> None:
        """`sums` has each cell's costs, and then how often it comes."""
        self._sums, self._scales = sums, [*scales]
        self._digits = tuple(room.digits_in(one.cuts) for one in scales), in_a_cell

    def joins(self, price: float) -> bool:
        """Joins the two neighbouring steps that lose least for the room saved, if that pays."""
        sums, shape = self._sums, self._sums.shape[:-1]
        effort, fits, _, _ = _arrangement(shape, *self._digits)
        least, found = sums[..., :-1].min(axis=-1), []
        for axis in (n for n, size in enumerate(shape) if size > 1):
            own, low = sums.swapaxes(0, axis)[..., :-1], least.swapaxes(0, axis)
            more = (own[1:] + own[:-1]).min(axis=-1) - low[1:] - low[:-1]
            more = more.reshape(len(more), -1).sum(axis=1).round(14)
            smaller = (*shape[:axis], shape[axis] - 1, *shape[axis + 1 :])
            saved = max(effort - _arrangement(smaller, *self._digits)[0], 1e-3)
            found.append((more.min() / saved, axis, int(more.argmin())))
        if not found or (fits and min(found)[0] > price):
            return False
        _, axis, place = min(found)
        self._sums = np.add.reduceat(sums, np.delete(np.arange(shape[axis]), place + 1), axis)
        feature, cuts = self._scales[axis]
        self._scales[axis] = Scale(feature, cuts[:place] + cuts[place + 1 :])
        return True

    def arranged(self) -> tuple[tuple[Scale, ...], tuple[Scale, ...], Floats]:
        """The rows, the columns, and the sums by them."""
        shape = self._sums.shape[:-1]
        _, _, down, across = _arrangement(shape, *self._digits)
        rest = [n for n in range(len(shape) + 1) if n not in down + across]
        size = (math.prod(shape[n] for n in own) for own in (down, across))
        sums = self._sums.transpose(*down, *across, *rest).reshape(*size, -1)
        rows, columns = (tuple(self._scales[n] for n in own) for own in (down, across))
        return rows, columns, sums


@functools.lru_cache(maxsize=2**16)
def _arrangement(
    shape: tuple[int, ...], digits: tuple[int, ...], in_a_cell: int
) -> tuple[float, bool, tuple[int, ...], tuple[int, ...]]:
    """The least effort, whether it then fits, and which axes go down and across."""
    axes, found = sorted((n for n, size in enumerate(shape) if size > 1), key=shape.__getitem__), []
    for count in range(max(0, len(axes) - 2), min(2, len(axes)) + 1):
        for down in itertools.combinations(axes, count):
            across = tuple(n for n in axes if n not in down)
            rows, columns = (math.prod(shape[n] for n in own) for own in (down, across))
            last = digits[across[-1]] if across else 0
            most = room.most_columns([digits[n] for n in down], last, in_a_cell)
            fits = columns <= most and rows <= room.MOST_ROWS
            effort = room.effort_of_cells(
                rows * max(1, columns / max(most, 1)), min(columns, most), len(axes)
            )
            # One long row is harder to read than a grid.
            effort += 5 * (len(across) > 1 and not down)
            found.append((round(effort + len(across) + (not fits), 9), not fits, down, across))
    effort, is_too_large, down, across = min(found)
    return effort, not is_too_large, down, across
