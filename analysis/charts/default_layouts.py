"""The charts of a game that declares none: by the things a player can see that lose least."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.charts.card import point_of
from oddsmith.analysis.charts.cards.improving import met_by_best_play
from oddsmith.analysis.charts.cards.rules import NONE, Scale
from oddsmith.analysis.charts.cards.situations import Situations, distinct, round_steps
from oddsmith.analysis.charts.cards.steps import Form, best_few
from oddsmith.analysis.charts.cards.tables import TableSearch
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.guide import phrases
from oddsmith.solver.language.guide.layouts import Axis, Layout
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.play.words.choices import features_of, kinds_of_choice
from oddsmith.solver.play.words.preferences import Explained
from oddsmith.solver.play.words.usual_choices import OR_ELSE
from oddsmith.solver.play.words.usual_features import is_obscure
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import OddsmithError, unknown
from oddsmith.solver.runtime.parsing import tidy
from oddsmith.solver.store.passes import kept

_MOST_VALUES, _MOST_PANELS, _MOST_THRESHOLDS, _RARE = 24, 4, 200, 0.001
_DIGITS_ACROSS, _SPLITS_TRIED, _FALLBACKS_TRIED = 80, 3, 2
_PRICE, _FOR_PANELS = 0.003, 0.3
"""What a row must save, and what panels must, in percentage points."""
_TAKEN = ("action", "margin", "close", "depends", "note", "threshold", "except_at")
"""By the other columns of a chart's table."""
Asked = tuple[str | None, str | None]
"""The names of the features for the rows and the columns."""
Steps = Sequence[int]
"""A feature, and its steps as a range."""


class _Chosen(NamedTuple):
    axes: Sequence[Steps]
    """The columns, then any rows and panels."""
    along: Steps = ()
    is_reversed: bool = False
    habits: Sequence[str] = ()
    """If the cells name habits: those, with the one to fall back on first."""


def default_layouts(study: Study, model: Model, asked: Asked) -> list[Layout]:
    """Lay out a chart for each kind of decision that comes up. Declared axes are for the first."""
    declared = study.game.guide.axes
    wanted, has_own = (
        _wanted(kinds_of_choice(study.model), asked),
        bool(declared) and not any(asked),
    )

    def kinds_of(model: Model) -> list[Choice]:
        kinds = [*kinds_of_choice(model)]
        if has_own and kinds:
            kinds[0] = replace(kinds[0], features=features_of(model, declared))
        return kinds

    kinds = kinds_of(model)

    def search() -> tuple[list[_Chosen | None], Accuracy]:
        met, found = met_by_best_play(study, kinds_of), list[_Chosen | None]()
        for number, (one, kind, own) in enumerate(zip(met, kinds, wanted, strict=True)):
            if not (len(one) and one.features):
                found.append(None)
                continue
            tried = []
            for search in _searches(one, kind, study):
                best = search.declared() if has_own and not number else search.best(*own)
                tried.append((round(search.lost(best), 12), best))
            found.append(min(tried)[1])
        return found, EXACT

    chosen, _ = kept(study.item(f"axes of its charts {asked}"), search)
    layouts = [
        _layout(kind, _Chosen(*own), point_of(study))
        for kind, own in zip(kinds, chosen, strict=True)
        if own
    ]
    if len(layouts) == 1:
        return [replace(layouts[0], name="play")]
    return layouts


def _wanted(kinds: Sequence[Choice], asked: Asked) -> list[list[int]]:
    """By kind of decision, the features that are asked for, where it has them."""

    def plain(words: str) -> str:
        return re.sub(r"^(your|the) ", "", tidy(words).replace("_", " ").replace("-", " "))

    names = [[plain(one.words) for one in kind.features] for kind in kinds]
    down, across = wanted = [plain(name or "") for name in asked]
    for name, own in zip(asked, wanted, strict=True):
        if name is not None and not any(own in some for some in names):
            raise unknown("axis", own, dict.fromkeys(one for some in names for one in some))
    if down and down == across:
        raise OddsmithError(f"the rows and the columns are both {down}: choose two things")
    return [[some.index(one) if one in some else NONE for one in wanted] for some in names]


def _layout(kind: Choice, chosen: _Chosen, point: float) -> Layout:
    def axis(number: int, *steps: int) -> Axis:
        feature, values = kind.features[number], range(*steps)
        name = "_".join(feature.words.split())
        column = name + ("_" if name in _TAKEN else "")
        own = Axis(column, capital(feature.title or feature.words), feature.read, values)
        cases = [phrases.exactly(feature, n) for n in values] if phrases.has_cases(feature) else ()
        return replace(own.in_steps(values), words=cases)

    def panel(number: int, *steps: int) -> Axis:
        cuts = range(*steps)[1:]
        spans = zip([None, *cuts], [*(cut - 1 for cut in cuts), None], strict=True)
        words = [phrases.between(kind.features[number], *span) for span in spans if cuts]
        return replace(axis(number, *steps), words=words)

    def named(words: str) -> str:
        return own if isinstance(own := kind.habits[words], str) else words

    columns, *rows = (axis(*one) for one in chosen.axes[:2])
    panels = [panel(*one) for one in chosen.axes[2:]]
    notes = ["Values beyond an edge count as the edge. All else about the position is merged."]
    if along := axis(*chosen.along) if chosen.along else None:
        feature = kind.features[chosen.along[0]]
        notes.insert(0, f"The numbers are for {feature.title or feature.words}.")
    if chosen.habits[1:]:
        notes.append(f"Where you cannot do as a cell says: {chosen.habits[0]}.")
    explained = (kind.habits[one] for one in chosen.habits)
    notes += dict.fromkeys(one.note for one in explained if isinstance(one, Explained))
    return Layout(
        "-".join(re.findall(r"\w+", kind.name.lower())),
        capital(kind.name),
        " ".join(notes),
        kind.select,
        columns,
        next(iter(rows), None),
        panels,
        across=min(2, len(panels[-1].values)) if panels else 1,
        cells="threshold" if along else "action",
        along=along,
        close=0.2 * point,
        is_reversed=chosen.is_reversed,
        is_rough=True,
        habits={named(words): kind.habits[words] for words in chosen.habits},
    )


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

    def declared(self) -> _Chosen:
        count = len(self._met.features)
        axes = [_steps(self._met, n, _MOST_PANELS if n > 1 else _MOST_VALUES) for n in range(count)]
        return _Chosen(axes, habits=self._habits(axes))

    def best(self, rows: int, columns: int) -> _Chosen:
        """Thresholds are for a choice of two actions, unless its axes are asked for."""
        met, is_asked = self._met, (rows, columns) != (NONE, NONE)
        is_plain = [
            n in (rows, columns) or not is_obscure(one) for n, one in enumerate(met.features)
        ]
        search = TableSearch(replace(met, seen=met.seen * np.array(is_plain)[:, None]), self._price)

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

    def _chosen(self, form: Form, rows: int, columns: int) -> _Chosen:
        met = self._met
        free = {form.rows, form.columns} - {rows, columns, NONE}
        # The axis with more values goes down, as it does on a card.
        others = sorted(free, key=lambda n: (len(range(*_steps(met, n, _MOST_VALUES)[1:])), n))
        numbers = [others.pop(0) if n == NONE and others else n for n in (columns, rows)]
        axes = [_steps(met, n, _MOST_VALUES) for n in numbers if n != NONE]
        axes += [_steps(met, form.panels.feature, _MOST_PANELS)] if form.panels.cuts else []
        if form.along == NONE:
            return _Chosen(axes, habits=self._habits(axes))
        above, below = (self._labels[n] or 0 for n in (form.above, form.below))
        return _Chosen(axes, _steps(met, form.along, _MOST_THRESHOLDS), above > below)

    def _costs(self, axes: Sequence[Steps]) -> Floats:
        """Return what each habit loses in each cell."""
        met = self._met
        steps = [(np.clip(met.seen[n], low, high - 1) - low) // step for n, low, high, step in axes]
        return np.array([np.bincount(distinct(np.array(steps))[1], row) for row in met.losses])

    def lost(self, chosen: _Chosen) -> float:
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
