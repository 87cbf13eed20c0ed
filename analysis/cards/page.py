"""The search for a page of lines and tables: each must save more than the room it takes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from oddsmith.analysis.cards import room
from oddsmith.analysis.cards.lines import LineSearch
from oddsmith.analysis.cards.rules import NONE, Condition, Line, Part, Rule
from oddsmith.analysis.cards.situations import Situations
from oddsmith.analysis.cards.tables import Form, TableSearch
from oddsmith.solver.runtime.progress import each_at_once, report

_MOST_LINES, _MOST_TABLES, _SCOPES = 9, 4, 2
_DEARER = 1.3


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
        self._kind, self._price = kind, price
        self._lines = LineSearch(kind, price / 2)
        self._costs: dict[Part, float] = {}

    def _cost(self, part: Part) -> float:
        if part not in self._costs:
            lost = float(self._kind.lost(part).sum())
            self._costs[part] = round(lost + self._price * room.effort_of(part), 13)
        return self._costs[part]

    def improved(self, part: Part, may_grow: bool) -> Part:
        part = self._tidied(part)
        while may_grow and self._kind.lost(part).sum() > self._price:
            report("Searching for a card", len(part.lines))
            grown = min([part, *self._grown(part)], key=self._cost)
            if grown == part and (grown := self._redrawn(part)) == part:
                break
            part = self._tidied(grown)
        return part

    def _grown(self, part: Part) -> Iterator[Part]:
        if len(part.lines) >= _MOST_LINES:
            return
        yield from sorted(self._lines.longer(part), key=self._lines.loss)[:4]
        tables = [place for place, line in enumerate(part.lines) if line.table]
        if not tables:
            for start in dict.fromkeys([part, part._replace(lines=())]):
                yield from self._with_a_table(start, len(start.lines), ())
        elif len(tables) < _MOST_TABLES:
            for place, scope in dict.fromkeys(self._scopes(part, tables)):
                best = min(self._with_a_table(part, place, (scope,)), key=self._cost, default=part)
                # The other tables are left with less to do, which may be all that is gained.
                yield self._tidied(best)

    def _scopes(self, part: Part, tables: list[int]) -> Iterator[tuple[int, Condition]]:
        """Where another table may help: the smaller half of the last, or where most is lost."""
        rest = self._reaching(part.without(tables[-1]), tables[-1], ())
        splits = TableSearch(rest).splits(Form.of(part.lines[tables[-1]]))
        for feature in [*dict.fromkeys(one.feature for one in splits)][:_SCOPES]:
            one = next(one for one in splits if one.feature == feature)
            is_larger = rest.often @ one.holds(rest.seen) > rest.often.sum() / 2
            yield tables[-1], Condition(one.feature, False, one.bound - 1) if is_larger else one
        few = self._lines.kind
        regret = few.lost(part) - np.where(few.is_open, few.losses, np.inf).min(axis=0)
        excess = regret.clip(0) / (regret.clip(0).sum() or 1) - few.often / few.often.sum()
        sides = []
        for feature, cuts in self._lines.cuts.items():
            below = np.bincount(
                np.searchsorted(cuts, few.seen[feature], "right") - 1, excess
            ).cumsum()
            at = int(np.abs(below[:-1]).round(12).argmax())
            bound, is_above = int(cuts[at + 1]), bool(below[at] < 0)
            sides.append(
                (-round(abs(below[at]), 12), Condition(feature, is_above, bound - (not is_above)))
            )
        yield from ((tables[0], one) for _, one in sorted(sides)[:_SCOPES])

    def _reaching(self, part: Part, place: int, scope: Sequence[Condition]) -> Situations:
        """The situations that a new line at that place would be asked about."""
        kind, own = self._kind, np.ones(len(self._kind), np.bool_)
        for line in part.lines[:place]:
            own &= line.decides(kind.seen, kind.is_open) == NONE
        for condition in scope:
            own &= condition.holds(kind.seen)
        kind = kind.only(np.flatnonzero(own))
        later = kind.lost(part._replace(lines=part.lines[place:]))
        return replace(kind, losses=np.where(kind.is_open, kind.losses, later))

    def _with_a_table(self, part: Part, place: int, scope: tuple[Condition, ...]) -> Iterator[Part]:
        if len(kind := self._reaching(part, place, scope)):
            for line in TableSearch(kind).best(self._price):
                yield part.with_line(place, _plainly(line._replace(conditions=scope)))

    def _redrawn(self, part: Part) -> Part:
        """With each line searched for anew."""
        for place in range(len(part.lines)):
            rest, line = part.without(place), part.lines[place]
            if line.table:
                others = [*self._with_a_table(rest, place, line.conditions)]
            else:
                others = sorted(self._lines.longer(rest), key=self._lines.loss)[:2]
            part = min([part, *others], key=self._cost)
        return part

    def _tidied(self, part: Part) -> Part:
        """With the tables' steps and cells fitted again, and no line that is not worth its room."""
        for place, line in reversed([*enumerate(part.lines)]):
            rest = part.without(place)
            if line.table and len(kind := self._reaching(rest, place, line.conditions)):
                fitted = TableSearch(kind).laid_out(Form.of(line), self._price)
                fitted = _plainly(fitted._replace(conditions=line.conditions))
                part = min([part, rest.with_line(place, fitted)], key=self._cost)
        always = np.flatnonzero(self._kind.is_open.all(axis=1)).tolist()
        while True:
            others = [*map(part.without, range(len(part.lines)))]
            others += [part._replace(otherwise=habit) for habit in always]
            if (best := min([part, *others], key=self._cost)) == part:
                return part
            part = best


def _plainly(line: Line) -> Line:
    """A table of one letter is a plain line."""
    assert line.table
    cells = {cell for row in line.table.cells for cell in row}
    is_plain = line.table.along == NONE and len(cells) == 1
    return Line(cells.pop(), line.conditions) if is_plain else line
