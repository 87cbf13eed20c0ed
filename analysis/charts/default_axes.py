"""The search for what a default chart goes by: the things a player can see that lose least."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.charts.cards.rules import NONE, Scale
from oddsmith.analysis.charts.cards.situations import Situations, distinct, round_steps
from oddsmith.analysis.charts.cards.steps import Form, best_few
from oddsmith.analysis.charts.cards.tables import TableSearch
from oddsmith.analysis.charts.points import point_of
from oddsmith.analysis.study import Study
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.play.words.feature_words import is_obscure
from oddsmith.solver.play.words.usual_choices import OR_ELSE
from oddsmith.solver.runtime.arrays import Floats

_MOST_VALUES, _MOST_PANELS, _MOST_THRESHOLDS, _RARE = 24, 4, 200, 0.001
_DIGITS_ACROSS, _SPLITS_TRIED, _FALLBACKS_TRIED = 80, 3, 2
_PRICE, _FOR_PANELS = 0.003, 0.3
"""What a row must save, and what panels must, in percentage points."""
Steps = Sequence[int]
"""A feature, and its steps as a range."""


class Chosen(NamedTuple):
    """This is what a chart goes by, as plain data."""

    axes: Sequence[Steps]
    """The columns, then any rows and panels."""
    along: Steps = ()
    is_reversed: bool = False
    habits: Sequence[str] = ()
    """If the cells name habits: those, with the one to fall back on first."""


def chosen_axes(
    met: Situations, kind: Choice, study: Study, wanted: Sequence[int] | None
) -> Chosen:
    """Find the axes of a chart. Two may be `wanted`; with None, its features are its axes."""
    tried = []
    for search in _searches(met, kind, study):
        best = search.declared() if wanted is None else search.best(*wanted)
        tried.append((round(search.lost(best), 12), best))
    return min(tried)[1]


def _searches(met: Situations, kind: Choice, study: Study) -> Iterator["_Search"]:
    """Yield a search for each habit that a chart might fall back on, or one that needs none.

    Cells name actions if there are just two, or if the guide has choices of its own. Otherwise they
    name habits, since an action such as "keep 3,3,5" is open in few of a cell's positions.
    """
    model, point = study.model, point_of(study)
    habits = kind.habits.values()
    labels = [model.actions.label_of(one) if isinstance(one, str) else None for one in habits]
    if model.guide.choices or (len(labels) == 2 and None not in labels):
        worst = np.where(met.is_open, met.losses, 0).max(axis=0)
        yield _Search(replace(met, losses=np.where(met.is_open, met.losses, worst)), labels, point)
        return
    is_simple = np.array([OR_ELSE not in words for words in met.habits])
    ranked = sorted(met.always_open, key=lambda n: (not is_simple[n], met.losses[n].sum()))
    for otherwise in ranked[: 1 if met.is_open[is_simple].all() else _FALLBACKS_TRIED]:
        is_open = met.is_open & (is_simple | (np.arange(len(labels)) == otherwise))[:, None]
        own = replace(met, is_open=is_open).falling_back(otherwise, _PRICE * point)
        yield _Search(own, [None] * len(labels), point, otherwise)


class _Search:
    """This finds the axes of one chart."""

    def __init__(
        self, met: Situations, labels: Sequence[int | None], point: float, otherwise: int = NONE
    ) -> None:
        """By habit, the `labels` are those of the actions that a threshold may lie between."""
        self._met, self._labels, self._otherwise = met, labels, otherwise
        self._point, self._price = point, _PRICE * point
        self._has_two = len({*labels} - {None}) == 2

    def declared(self) -> Chosen:
        count = len(self._met.features)
        axes = [_steps(self._met, n, _MOST_PANELS if n > 1 else _MOST_VALUES) for n in range(count)]
        return Chosen(axes, habits=self._habits(axes))

    def best(self, rows: int, columns: int) -> Chosen:
        """Thresholds are for a choice of two actions, unless its axes are asked for."""
        met, is_asked = self._met, (rows, columns) != (NONE, NONE)
        is_plain = [
            n in (rows, columns) or not is_obscure(one) for n, one in enumerate(met.features)
        ]
        search = TableSearch(met.showing(is_plain), self._price)

        def best_with(panels: Scale) -> Form:
            forms = (
                one for one in search.forms(panels, rows, columns) if self._suits(one, is_asked)
            )
            return next(forms, Form(columns=0))

        plain = best_with(Scale())
        split = () if is_asked else map(best_with, search.splits(plain)[:_SPLITS_TRIED])
        found = [self._chosen(form, rows, columns) for form in (plain, *split)]
        return min(
            found,
            key=lambda one: round(
                self.lost(one) + _FOR_PANELS * self._point * len(one.axes[2:]), 12
            ),
        )

    def _suits(self, form: Form, is_asked: bool) -> bool:
        axes = [n for n in (form.rows, form.columns) if n != NONE]
        if not axes or (
            form.panels.cuts and (len(axes) < 2 or form.panels.feature in (*axes, form.along))
        ):
            return False
        rivals = self._labels[form.above], self._labels[form.below]
        return form.along == NONE or (self._has_two and not is_asked and None not in rivals)

    def _chosen(self, form: Form, rows: int, columns: int) -> Chosen:
        met = self._met
        free = {form.rows, form.columns} - {rows, columns, NONE}
        # The axis with more values goes down, as it does on a card.
        others = sorted(free, key=lambda n: (len(range(*_steps(met, n, _MOST_VALUES)[1:])), n))
        numbers = [others.pop(0) if n == NONE and others else n for n in (columns, rows)]
        axes = [_steps(met, n, _MOST_VALUES) for n in numbers if n != NONE]
        axes += [_steps(met, form.panels.feature, _MOST_PANELS)] if form.panels.cuts else []
        if form.along == NONE:
            return Chosen(axes, habits=self._habits(axes))
        above, below = (self._labels[n] or 0 for n in (form.above, form.below))
        return Chosen(axes, _steps(met, form.along, _MOST_THRESHOLDS), above > below)

    def _costs(self, axes: Sequence[Steps]) -> Floats:
        """Return what each habit loses in each cell."""
        met = self._met
        steps = [(np.clip(met.seen[n], low, high - 1) - low) // step for n, low, high, step in axes]
        return np.array([np.bincount(distinct(np.array(steps))[1], row) for row in met.losses])

    def lost(self, chosen: Chosen) -> float:
        return float(self._costs([*chosen.axes, *filter(None, [chosen.along])]).min(axis=0).sum())

    def _habits(self, axes: Sequence[Steps]) -> list[str]:
        if self._otherwise == NONE:
            return []
        best = best_few(self._costs(axes), self._price / 10)
        return [self._met.habits[n] for n in dict.fromkeys([self._otherwise, *best])]


def _steps(met: Situations, feature: int, most: int) -> Steps:
    """Round ones, without the values that hardly anybody meets if there are too many."""
    values = met.usual_values(feature, most, _RARE)
    low, high, steps = int(values[0]), int(values[-1]), round_steps(values)
    most = min(most, _DIGITS_ACROSS // len(str(high))) if most == _MOST_VALUES else most
    step = next(one for one in steps if high // one - low // one < most + (low < 0))
    return feature, low // step * step, high + 1, step
