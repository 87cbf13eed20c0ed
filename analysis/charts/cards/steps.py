"""A table's steps and cells, once it is known what the table goes by.

Each panel starts from fine steps. Neighbouring rows or columns are joined for as long as that loses
less than their room is worth.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from oddsmith.analysis.charts.cards import room
from oddsmith.analysis.charts.cards.rules import ALWAYS, NEVER, NONE, Line, Scale, Table
from oddsmith.analysis.charts.cards.situations import Situations, round_steps
from oddsmith.solver.runtime.arrays import Floats, Ints

_FINE, _FINE_ALONG, _RARE = 40, 128, 1e-3
_NEARLY = 0.02
"""To be like its neighbours, a cell of average weight may lose this part of a row's price."""


class Form(NamedTuple):
    """A form has the features that a table goes by, and the habits beside its thresholds."""

    rows: int = NONE
    columns: int = NONE
    along: int = NONE
    above: int = NONE
    below: int = NONE
    panels: Scale = Scale()


def laid_out(kind: Situations, form: Form, price: float) -> tuple[Line, ...]:
    """Return the panels of a table, if a row has that price. One with a single action is a line."""
    if form.along == NONE:
        entries = _worth_a_mark(kind, form, price)
    else:
        entries = [ALWAYS, *fine_scale(kind, form.along, _FINE_ALONG, _RARE / 100).cuts, NEVER]
    steps, panels = np.broadcast_to(form.panels.steps_of(kind.seen), len(kind)), []
    for step in range(form.panels.size):
        if len(own := kind.only(np.flatnonzero(steps == step))):
            line = _panel(own, form, entries, price)
            panels.append(line._replace(conditions=form.panels.bounds_of(step)))
    return tuple(panels)


def fine_scale(kind: Situations, feature: int, most: int = _FINE, rare: float = _RARE) -> Scale:
    """Return the steps that a guide gives a feature, or else round ones over its usual values."""
    if feature == NONE:
        return Scale()
    if own := kind.features[feature].steps:
        lows = np.take(own, np.searchsorted(own, kind.seen[feature], "right").clip(1) - 1)
        return Scale(feature, tuple(np.unique(lows)[1:].tolist()))
    values = kind.usual_values(feature, most, rare)
    for step in round_steps(values):
        if len(lows := np.unique(values // step * step)) <= most:
            break
    return Scale(feature, tuple(lows[1:].tolist()))


def _cells_of(kind: Situations, scales: Sequence[Scale]) -> Ints:
    steps = [np.broadcast_to(one.steps_of(kind.seen), len(kind)) for one in scales]
    return np.ravel_multi_index(steps, [one.size for one in scales])


def _worth_a_mark(kind: Situations, form: Form, price: float) -> list[int]:
    scales = form.panels, fine_scale(kind, form.rows), fine_scale(kind, form.columns)
    cell = _cells_of(kind, scales)
    costs = np.array([np.bincount(cell, row) for row in kind.losses], float)
    return best_few(costs, price * room.FOR_A_MARK)


def best_few(costs: Floats, price: float) -> list[int]:
    """Pick the few habits that serve some cells best, given what each loses in each cell."""

    def lost(habits: Sequence[int]) -> float:
        return round(float(costs[[*habits]].min(axis=0).sum()) + price * len(habits), 14)

    best = min(([habit] for habit in range(len(costs))), key=lost)
    while True:
        # A habit is added, swapped for another, or left out.
        rests = [best[:n] + best[n + 1 :] for n in range(len(best))]
        starts = [best] * (len(best) < room.MOST_MARKS) + rests
        others = [[*start, habit] for start in starts for habit in range(len(costs))]
        if lost(found := min([*filter(None, rests), *others], key=lost)) >= lost(best):
            return sorted(best)
        best = found


def _panel(kind: Situations, form: Form, entries: Sequence[int], price: float) -> Line:
    scales = [fine_scale(kind, form.rows), fine_scale(kind, form.columns)]
    cell, shape = _cells_of(kind, scales), [one.size for one in scales]
    often = np.bincount(cell, kind.often, shape[0] * shape[1])
    if form.along == NONE:
        costs = np.array([np.bincount(cell, kind.losses[n], len(often)) for n in entries]).T
    else:
        costs = _threshold_costs(kind, form, cell, len(often), entries)
    sums = _joined(np.column_stack([costs, often]).reshape(*shape, -1), scales, price)
    chosen = _smooth(sums[..., :-1], sums[..., -1], form.along != NONE, price)
    cells = np.array(entries)[chosen]
    for axis, (feature, cuts) in enumerate(scales):
        differs = np.diff(cells, axis=axis).any(axis=1 - axis)
        scales[axis] = Scale(feature, tuple(np.compress(differs, cuts).tolist()))
        cells = cells.compress(np.r_[True, differs], axis)
    habits = (
        {ALWAYS: form.above, NEVER: form.below} if form.along != NONE else {n: n for n in entries}
    )
    if cells.size == 1 and cells.item() in habits:
        return Line(habits[cells.item()], ())
    rows, columns = scales
    table = Table(rows, columns, tuple(map(tuple, cells.tolist())), form.along, form.below)
    return Line(form.above, (), table)


def _threshold_costs(
    kind: Situations, form: Form, cell: Ints, cells: int, entries: Sequence[int]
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


def _joined(sums: Floats, scales: list[Scale], price: float) -> Floats:
    """Join steps, and change the `scales` to match.

    By row and column, `sums` has what each entry loses, and then how often the cell comes up.
    """
    while sums.shape[:2] != (1, 1):
        (rows, columns), least, found = sums.shape[:2], sums[..., :-1].min(axis=-1), []
        too_many = [rows > room.MOST_ROWS, columns > room.MOST_COLUMNS]
        for axis in (n for n in range(2) if sums.shape[n] > 1):
            own, low = sums.swapaxes(0, axis)[..., :-1], least.swapaxes(0, axis)
            more = ((own[1:] + own[:-1]).min(axis=-1) - low[1:] - low[:-1]).sum(axis=1).round(14)
            fewer = room.effort_of_cells(rows - (axis == 0), columns - axis)
            for_a_row = more.min() / (room.effort_of_cells(rows, columns) - fewer)
            if too_many[axis] or for_a_row <= price:
                found.append((for_a_row, axis, int(more.argmin())))
        if not found:
            break
        _, axis, place = min(found)
        sums = np.add.reduceat(sums, np.delete(np.arange(sums.shape[axis]), place + 1), axis)
        feature, cuts = scales[axis]
        scales[axis] = Scale(feature, cuts[:place] + cuts[place + 1 :])
    return sums


def _smooth(costs: Floats, often: Floats, are_thresholds: bool, price: float) -> Ints:
    """Pick each cell's entry. Of those that do nearly as well, it is the most like its neighbours'.

    So no cell is stray or blank, though it may hardly ever come up.
    """
    least, every = costs.min(axis=-1, keepdims=True), np.arange(costs.shape[-1])
    will_do = costs <= least + price * _NEARLY * often[..., None] / often.mean()
    chosen = costs.argmin(axis=-1)
    if are_thresholds:
        # Where a threshold is out of reach, the cell says "always" or "never".
        is_best = costs <= least * (1 + 1e-9)
        for end in every[-1], 0:
            is_plain = is_best[..., end] & ~is_best.all(axis=-1)
            chosen[is_plain], will_do[is_plain] = end, every == end
    is_free = will_do.all(axis=-1)
    if not is_free.all():
        chosen = chosen[
            *ndimage.distance_transform_edt(is_free, return_distances=False, return_indices=True)
        ]
    for row, column in [*np.argwhere(will_do.sum(axis=-1) > 1)] * 2:
        around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
        beside = np.array(
            [chosen[at] for at in around if min(at) >= 0 and np.less(at, chosen.shape).all()]
        )
        apart = np.abs(every[:, None] - beside).clip(0, None if are_thresholds else 1).sum(axis=1)
        unlike = np.where(will_do[row, column], apart, np.inf)
        chosen[row, column] = np.lexsort([costs[row, column], unlike])[0]
    return chosen
