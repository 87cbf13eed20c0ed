"""The charts of a game that declares none: by the things a player can see that lose least."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.charts.cards.improving import met_by_best_play
from oddsmith.analysis.charts.cards.rules import NONE
from oddsmith.analysis.charts.cards.situations import Situations, round_steps
from oddsmith.analysis.charts.cards.steps import Form
from oddsmith.analysis.charts.cards.tables import TableSearch
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.guide.layouts import Axis, Layout
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.play.words.choices import features_of, kinds_of_choice
from oddsmith.solver.play.words.preferences import labels_of
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.errors import OddsmithError, unknown
from oddsmith.solver.runtime.parsing import tidy
from oddsmith.solver.store.passes import kept

_MOST_VALUES, _MOST_PANELS, _MOST_THRESHOLDS, _RARE = 24, 4, 200, 0.001
_DIGITS_ACROSS = 80
_PRICE = 0.003
"""Of a row, in percentage points."""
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
        met = met_by_best_play(study, kinds_of)
        return [
            (_declared(one) if has_own and not number else _found(one, kind, own, study))
            if len(one) and one.features
            else None
            for number, (one, kind, own) in enumerate(zip(met, kinds, wanted, strict=True))
        ], EXACT

    chosen, _ = kept(study.item(f"axes of its charts {asked}"), search)
    layouts = [
        _layout(kind, _Chosen(*own), study.point)
        for kind, own in zip(kinds, chosen, strict=True)
        if own
    ]
    if len(layouts) == 1:
        return [replace(layouts[0], name="play", title="What to do")]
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
        label = feature.words[0].upper() + feature.words[1:]
        column = name + ("_" if name in _TAKEN else "")
        return Axis(column, label, feature.read, values).in_steps(values)

    columns, *others = (axis(*one) for one in chosen.axes)
    panels = [
        replace(one, words=[f"{one.label}: {value}" for value in one.values]) for one in others[1:]
    ]
    note = "Values beyond an edge count as the edge. All else about the position is merged."
    along = axis(*chosen.along) if chosen.along else None
    note = f"The numbers are for {kind.features[chosen.along[0]].words}. {note}" if along else note
    return Layout(
        "-".join(re.findall(r"\w+", kind.name.lower())),
        kind.name[:1].upper() + kind.name[1:],
        note,
        kind.select,
        columns,
        next(iter(others), None),
        panels,
        across=min(2, len(panels[-1].values)) if panels else 1,
        cells="threshold" if along else "action",
        along=along,
        close=0.2 * point,
        is_reversed=chosen.is_reversed,
        is_rough=True,
    )


def _declared(met: Situations) -> _Chosen:
    count = len(met.features)
    return _Chosen([_steps(met, n, _MOST_PANELS if n > 1 else _MOST_VALUES) for n in range(count)])


def _found(met: Situations, kind: Choice, wanted: list[int], study: Study) -> _Chosen:
    """Thresholds are for a choice of two actions, unless its axes are asked for."""
    model, is_asked = study.model, wanted != [NONE, NONE]
    labels = [labels_of(model, one, model.opening()[:, None]) for one in kind.habits.values()]
    named = [int(own[0]) if len(own) == 1 and np.ndim(own[0]) == 0 else NONE for own in labels]
    is_plain = len({label for label in named if label >= 0}) == 2 and not is_asked

    def suits(form: Form) -> bool:
        return form.along == NONE or (is_plain and min(named[form.above], named[form.below]) >= 0)

    # A cell names an action, and so cannot say "the first that is open".
    worst = np.where(met.is_open, met.losses, 0).max(axis=0)
    is_action = np.array(named)[:, None] >= 0 if max(named) >= 0 else True
    met = replace(met, losses=np.where(met.is_open & is_action, met.losses, worst))
    forms = TableSearch(met).forms(_PRICE * study.point, wanted)
    form = next((one for one in forms if one.axes and suits(one)), Form((0,)))
    sizes = {n: len(range(*_steps(met, n, _MOST_VALUES)[1:])) for n in form.axes}
    others = iter(sorted(set(form.axes) - {*wanted}, key=lambda n: (-sizes[n], n)))
    numbers = [next(others, NONE) if n == NONE else n for n in wanted[::-1]]
    axes = [_steps(met, n, _MOST_VALUES) for n in numbers if n != NONE]
    if form.along == NONE:
        return _Chosen(axes)
    along = _steps(met, form.along, _MOST_THRESHOLDS)
    return _Chosen(axes, along, named[form.above] > named[form.below])


def _steps(met: Situations, feature: int, most: int) -> Steps:
    """Round ones, without the values that hardly anybody meets if there are too many."""
    values = met.usual_values(feature, most, _RARE)
    low, high, steps = int(values[0]), int(values[-1]), round_steps(values)
    most = min(most, _DIGITS_ACROSS // len(str(high))) if most == _MOST_VALUES else most
    step = next(one for one in steps if high // one - low // one < most + (low < 0))
    return feature, low // step * step, high + 1, step
