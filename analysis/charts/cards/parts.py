"""The search for the lines and the table of one kind of decision, at a given price for room."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from oddsmith.analysis.charts.cards import room
from oddsmith.analysis.charts.cards.lines import LineSearch
from oddsmith.analysis.charts.cards.rules import NONE, Line, Part, Scale
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.analysis.charts.cards.steps import Form, fine_scale, laid_out
from oddsmith.analysis.charts.cards.tables import TableSearch
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.language.guide.phrases import is_a_lead

_TRIED, _MOST_TO_SEARCH, _ROUGH = 3, 50_000, 24


def _roughly(kind: Situations) -> Situations:
    """Return a sample of some situations, whose features have fewer steps."""
    fewer = [
        replace(one, steps=one.steps[:: len(one.steps) // _ROUGH + 1]) for one in kind.features
    ]
    return replace(kind.thinned(_MOST_TO_SEARCH), features=fewer)


class PartSearch:
    """This changes one line or the table at a time, for as long as that helps."""

    def __init__(self, kind: Situations, choice: Choice, price: float, most_lines: int) -> None:
        self._whole, self._choice, self._price, self._most_lines = kind, choice, price, most_lines
        self._kind = _roughly(kind) if len(kind) > _MOST_TO_SEARCH else kind
        laid = [*(flag for flag, _ in choice.lines), choice.rows, choice.columns, choice.panels]
        self._laid = {choice.features.index(one) for one in (*laid, choice.along) if one}
        self._lines = LineSearch(kind, price * room.FOR_A_CONDITION, self._laid)
        self._forms: dict[Part, Form] = {}
        self.cost = functools.cache(self._loss_and_effort)
        self._fitted = functools.cache(functools.partial(self._fit, kind=self._kind))

    def _loss_and_effort(self, part: Part) -> float:
        effort = room.effort_of(part, self._choice.along is not None)
        return round(float(self._kind.lost(part).sum()) + self._price * effort, 13)

    def best(self, start: Part | None) -> Part:
        """The search goes by a sample, but the table's steps and cells by all the situations."""
        part = self._searched(start)
        if (form := self._forms.get(part)) is None or self._kind is self._whole:
            return part
        return self._fit(part.lines, part.otherwise, form, self._whole)

    def _searched(self, start: Part | None) -> Part:
        choice = self._choice
        bare = min((Part((), habit) for habit in self._kind.always_open), key=self.cost)
        if len(self._laid) == len(choice.features):
            return self._with_a_table(bare) if choice.rows or choice.columns else bare
        # Lines that come first may leave the table an easier task, or none.
        lined = self._improved(bare)
        starts = [start] if start and start.otherwise in self._kind.always_open else [bare, lined]
        return min(lined, *map(self._tabled, dict.fromkeys(starts)), key=self.cost)

    def _tabled(self, start: Part) -> Part:
        """Search for the table and for the lines in turn."""
        part = self._improved(self._with_a_table(start))
        other = part if part.lines == start.lines else self._with_a_table(part)
        return self._improved(other) if self.cost(other) < self.cost(part) else part

    def _improved(self, part: Part) -> Part:
        while (better := min(part, *self._changed(part), key=self.cost)) != part:
            part = better
        return part

    def _changed(self, part: Part) -> Iterator[Part]:
        shorter = [*map(part.without, range(len(part.lines)))]
        others = shorter + [part._replace(otherwise=habit) for habit in self._kind.always_open]
        for one in [*shorter, *[part] * (len(part.lines) < self._most_lines)]:
            others += sorted(self._lines.longer(one), key=self._lines.loss)[:_TRIED]
        if (form := self._forms.get(part)) is None:
            yield from others
            return
        sure = self._lines.surest(part) if len(part.lines) < self._most_lines else []
        for one in sorted(others, key=self.cost)[: 2 * _TRIED] + sure[:_TRIED]:
            yield self._fitted(one.lines, one.otherwise, form)

    def _left(self, kind: Situations, lines: tuple[Line, ...], otherwise: int) -> Situations:
        # Advice that cannot be followed is a poor way to say "do otherwise".
        return kind.left_by(lines).falling_back(otherwise, self._price * room.FOR_A_MARK)

    def _fit(self, lines: tuple[Line, ...], otherwise: int, form: Form, kind: Situations) -> Part:
        left = self._left(kind, lines, otherwise)
        panels = laid_out(left, form, self._price) if len(left) else ()
        if len({*(one._replace(conditions=()) for one in panels)}) == 1:
            panels = (panels[0]._replace(conditions=()),)
        if len(panels) == 1 and not panels[0].table and panels[0].habit in kind.always_open:
            otherwise, panels = panels[0].habit, ()
        self._forms[part := Part(lines, otherwise, panels)] = form
        return part

    def _with_a_table(self, part: Part) -> Part:
        if not len(left := self._left(self._kind, part.lines, part.otherwise)):
            return part
        search = TableSearch(left, self._price)

        def fitted(form: Form) -> Part:
            return self._fitted(part.lines, part.otherwise, form)

        def best_of(forms: Sequence[Form]) -> Form:
            return min(forms, key=lambda form: self.cost(fitted(form)))

        def with_more_panels(form: Form) -> Form:
            scales = search.splits(form) if 1 < form.panels.size < room.MOST_PANELS else []
            finer = best_of([form, *(form._replace(panels=one) for one in scales)])
            return form if finer == form else with_more_panels(finer)

        if self._choice.rows or self._choice.columns:
            return fitted(best_of(self._by_hand(search)))
        plain = search.forms(Scale())[:_TRIED]
        scales = dict.fromkeys(scale for one in plain[:2] for scale in search.splits(one)[:_TRIED])
        split = [
            one
            for scale in scales
            for one in search.forms(scale)[:2]
            if scale.feature not in (one.rows, one.columns)
            and not search.repeats(scale.feature, one)
        ]
        ranked = sorted(map(self._upright, plain + split), key=lambda one: self.cost(fitted(one)))
        return fitted(best_of([*map(with_more_panels, ranked[:2])]))

    def _by_hand(self, search: TableSearch) -> list[Form]:
        choice = self._choice
        rows, columns, along, panels = (
            NONE if one is None else choice.features.index(one)
            for one in (choice.rows, choice.columns, choice.along, choice.panels)
        )
        rivals = search.rivals() if along != NONE else [(NONE, NONE)]
        return [
            Form(rows, columns, along, *pair, fine_scale(self._whole, panels)) for pair in rivals
        ]

    def _upright(self, form: Form) -> Form:
        """Rows have more room for steps and for words, so a lead goes there, or the finer axis."""

        def height(feature: int) -> tuple[bool, int]:
            is_lead = feature != NONE and is_a_lead(self._kind.features[feature])
            return is_lead, fine_scale(self._kind, feature).size

        columns, rows = sorted([form.columns, form.rows], key=height)
        return form._replace(rows=rows, columns=columns)
