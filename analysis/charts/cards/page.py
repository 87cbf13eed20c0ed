"""The search for a page of lines and tables: each must save more than the room it takes."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from oddsmith.analysis.charts.cards import room
from oddsmith.analysis.charts.cards.lines import LineSearch
from oddsmith.analysis.charts.cards.rules import NONE, Condition, Part, Rule
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.analysis.charts.cards.steps import Form, laid_out
from oddsmith.analysis.charts.cards.tables import TableSearch
from oddsmith.solver.runtime.progress import each_at_once, report

_MOST_LINES, _MOST_TABLES, _TRIED = 4, 4, 2
_DEARER, _FOR_READING_ON, _MOST_TO_SEARCH = 1.15, 5, 50_000
Scope = tuple[Condition, ...]


def filled_page(kinds: Sequence[Situations], rule: Rule, price: float) -> tuple[Rule, float]:
    """From a rule to a better one that fits, and the price of a line at which it does."""

    def improved(job: tuple[Situations, Part]) -> Part:
        return _PartSearch(job[0], price).improved(job[1], may_grow)

    may_grow = True
    while True:
        rule = tuple(each_at_once(improved, zip(kinds, rule, strict=True)))
        taken = sum(
            room.room_for(part) for kind, part in zip(kinds, rule, strict=True) if len(kind)
        )
        if taken <= room.PAGE or not any(part.lines for part in rule):
            return rule, price
        price, may_grow = price * max(_DEARER, (taken / room.PAGE) ** 1.5), False


class _PartSearch:
    def __init__(self, kind: Situations, price: float) -> None:
        self._kind, self._price = (
            kind.thinned(_MOST_TO_SEARCH) if len(kind) > _MOST_TO_SEARCH else kind,
            price,
        )
        self._lines = LineSearch(kind, price / 2)
        self._cost = functools.cache(self._loss_and_effort)
        self._fitted = functools.cache(self._fit)

    def _loss_and_effort(self, part: Part) -> float:
        return round(float(self._kind.lost(part).sum()) + self._price * room.effort_of(part), 13)

    def _best(self, *parts: Part) -> Part:
        return min(parts, key=self._cost)

    def improved(self, part: Part, may_grow: bool) -> Part:
        part = self._tidied(part)
        while may_grow and self._kind.lost(part).sum() > self._price:
            report("Searching for a card", len(part.lines))
            grown = self._best(part, *self._grown(part))
            if grown == part and (grown := self._redrawn(part)) == part:
                break
            part = self._tidied(grown)
        return part

    def _grown(self, part: Part) -> Iterator[Part]:
        tables = [place for place, line in enumerate(part.lines) if line.table]
        longer = sorted(self._lines.longer(part), key=self._lines.loss)[:4]
        if len(part.lines) - len(tables) < max(_MOST_LINES, len(self._kind.habits) - 2):
            yield from longer
        scopes: list[tuple[int, Scope]] = []
        if all(part.lines[place].conditions for place in tables):
            scopes.append((len(part.lines), ()))
        if tables:
            scopes += [(tables[0], (one,)) for one in self._where_most_is_lost(part)[:_TRIED]]
            # Where a plain line would help, a table may help more.
            scopes += [_new_line(part, one) for one in longer[:1]]
        for place in tables:
            rest, line = part.without(place), part.lines[place]
            kind = self._reaching(rest, place, line.conditions)
            for split in TableSearch(kind).splits(line)[:_TRIED]:
                if not line.conditions:
                    scopes.append((place, (_smaller_side(split, kind),)))
                form = Form.of(line)
                if len(form.axes) < room.MOST_AXES and split.feature not in (
                    *form.axes,
                    form.along,
                ):
                    yield self._fitted(rest, place, line.conditions, _wider(form, split))
        for place, scope in dict.fromkeys(scopes) if len(tables) < _MOST_TABLES else ():
            # The last table is left with less to do, which may be all that is gained.
            wider = self._with_a_table(part, place, scope)
            yield self._refitted(wider)
            if scope and len(wider.lines) > len(part.lines) and place <= tables[-1]:
                last = tables[-1] + 1
                yield self._with_a_table(wider.without(last), last, wider.lines[last].conditions)

    def _where_most_is_lost(self, part: Part) -> list[Condition]:
        """For how seldom they hold."""
        few, found = self._lines.kind, []
        regret = (few.lost(part) - np.where(few.is_open, few.losses, np.inf).min(axis=0)).clip(0)
        excess = regret / (regret.sum() or 1) - few.often / few.often.sum()
        for bins, (feature, cuts) in zip(self._lines.bins, self._lines.cuts.items(), strict=True):
            if len(below := np.bincount(bins, excess).cumsum()[:-1].round(12)):
                at = int(np.abs(below).argmax())
                above = Condition(feature, True, int(cuts[at + 1]))
                found.append((-abs(below[at]), above if below[at] < 0 else above.opposite))
        return [one for _, one in sorted(found)]

    def _reaching(self, part: Part, place: int, scope: Scope) -> Situations:
        """The situations that a new line at that place would be asked about."""
        kind, own = self._kind, np.ones(len(self._kind), np.bool_)
        for line in part.lines[:place]:
            own &= kind.decided_by(line) == NONE
        for condition in scope:
            own &= condition.holds(kind.seen)
        later = kind.lost(part._replace(lines=part.lines[place:]))[own]
        kind = kind.only(np.flatnonzero(own))
        # Advice that cannot be followed is a poor way to say "read on".
        later += _FOR_READING_ON * self._price * kind.often / (kind.often.sum() or 1)
        return replace(kind, losses=np.where(kind.is_open, kind.losses, later))

    def _fit(self, rest: Part, place: int, scope: Scope, form: Form) -> Part:
        if not len(kind := self._reaching(rest, place, scope)):
            return rest
        return rest.with_line(place, laid_out(kind, form, self._price)._replace(conditions=scope))

    def _with_a_table(self, rest: Part, place: int, scope: Scope) -> Part:
        """Of the best few forms the best, with more axes for as long as they pay."""
        if not len(kind := self._reaching(rest, place, scope)):
            return rest
        search = TableSearch(kind)
        forms = search.forms(self._price)[: 2 * _TRIED]
        part = self._best(*(self._fitted(rest, place, scope, form) for form in forms))
        while (line := part.lines[place]).table and len(
            (form := Form.of(line)).axes
        ) < room.MOST_AXES:
            splits = (
                one for one in search.splits(line) if one.feature not in (*form.axes, form.along)
            )
            tried = (
                self._fitted(rest, place, scope, _wider(form, one)) for one in [*splits][:_TRIED]
            )
            if (wider := self._best(part, *tried)) == part:
                break
            part = wider
        return part

    def _redrawn(self, part: Part) -> Part:
        """With the one line searched for anew that gains most by that."""
        others = [part]
        for place, line in enumerate(part.lines):
            rest = part.without(place)
            others += sorted(self._lines.longer(rest), key=self._lines.loss)[:_TRIED]
            if line.table or len(part.lines) <= _MOST_TABLES:
                others.append(self._with_a_table(rest, place, line.conditions))
        return self._best(*others)

    def _with_scope(self, part: Part, place: int, scope: Scope) -> Part:
        rest, line = part.without(place), part.lines[place]
        if line.table:
            return self._fitted(rest, place, scope, Form.of(line))
        return rest.with_line(place, line._replace(conditions=scope))

    def _refitted(self, part: Part) -> Part:
        for place, line in reversed([*enumerate(part.lines)]):
            part = self._best(part, self._with_scope(part, place, line.conditions))
        return part

    def _nudged(self, part: Part, place: int) -> Part:
        """With one of a line's bounds moved by a step, or gone, if that helps."""
        scope, scopes = part.lines[place].conditions, []
        for number, one in enumerate(scope):
            cuts = self._lines.cuts.get(one.feature, np.empty(0, np.int64))[1:] - (not one.at_least)
            near = [*cuts[cuts < one.bound][-1:], *cuts[cuts > one.bound][:1]]
            for own in [(), *((one._replace(bound=int(bound)),) for bound in near)]:
                scopes.append((*scope[:number], *own, *scope[number + 1 :]))
        return self._best(part, *(self._with_scope(part, place, one) for one in scopes if one))

    def _tidied(self, part: Part) -> Part:
        """With no line that is not worth its room."""
        part = self._refitted(part)
        for place in reversed(range(len(part.lines))):
            part = self._nudged(part, place)
        always = np.flatnonzero(self._kind.is_open.all(axis=1)).tolist()
        while True:
            others = [*map(part.without, range(len(part.lines)))]
            others += [part._replace(otherwise=habit) for habit in always if len(self._kind)]
            if (best := self._best(part, *others)) == part:
                return part
            part = best


def _wider(form: Form, split: Condition) -> Form:
    return form._replace(axes=tuple(sorted([*form.axes, split.feature])))


def _smaller_side(split: Condition, kind: Situations) -> Condition:
    return split.opposite if kind.often @ split.holds(kind.seen) > kind.often.sum() / 2 else split


def _new_line(part: Part, longer: Part) -> tuple[int, Scope]:
    place = next(n for n, line in enumerate(longer.lines) if (line,) != part.lines[n : n + 1])
    return place, longer.lines[place].conditions
