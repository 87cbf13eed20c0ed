"""A card, as the words that are printed."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.analysis.charts.cards.rules import (
    ALWAYS,
    BLANK,
    NEVER,
    NONE,
    Line,
    Part,
    Rule,
    Scale,
    places_in,
)
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.analysis.charts.cards.wording import capital, clause, marks_of
from oddsmith.analysis.results.sheets import Subject
from oddsmith.solver.language.guide import phrases
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.errors import either

Axis = tuple[str, Sequence[str]]
"""What some rows or columns stand for, and each one's label."""


def labels_of(headings: Sequence[Axis]) -> list[tuple[str, ...]]:
    return [*itertools.product(*(labels for _, labels in headings))]


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Axis]
    """A second runs through all its labels within each label of the first."""
    columns: Sequence[Axis]
    cells: Sequence[Sequence[str]]
    legend: dict[str, str]
    """What the marks mean. Any other mark is a number, or is explained in words."""


@dataclass(frozen=True)
class Entry:
    words: str
    grid: Grid | None = None


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    entries: Sequence[Entry]

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Section":
        entries = (
            Entry(one["words"], one["grid"] and Grid(**one["grid"])) for one in plain["entries"]
        )
        return cls(plain["title"], plain["note"], [*entries])


@dataclass(frozen=True)
class Card:
    subject: Subject
    credit: str
    how: str
    sections: Sequence[Section]
    example: str
    costs: Sequence[float]
    """What each seat loses against best play by following exactly what is printed."""
    accuracy: Accuracy
    exploited: float | None = None
    """With hidden dice: what a best response wins against it."""

    @property
    def cost(self) -> float:
        return max(0.0, sum(self.costs) / len(self.costs))


def section(kind: Situations, part: Part, note: str) -> Section:
    entries = [_entry(kind, line) for line in part.lines]
    last = f"{'Otherwise' if entries else 'Always'}: {kind.habits[part.otherwise]}."
    return Section(capital(kind.name), note, [*entries, Entry(last)])


def _entry(kind: Situations, line: Line) -> Entry:
    start, table = clause(kind, line.conditions), line.table
    if table is None:
        return Entry(f"{capital(start or 'whenever you can')}: {kind.habits[line.habit]}.")
    if table.along == NONE:
        used = sorted({cell for row in table.cells for cell in row} - {NONE})
        names, order = [kind.habits[n] for n in used], "do as the table says"
        marks = {NONE: "", **dict(zip(used, marks_of(names), strict=True))}
    else:
        above, below = (kind.habits[n] for n in (line.habit, table.below))
        reaches = phrases.of_amount(kind.features[table.along], "at least N")
        order = f"find N. If {reaches}: {above}. If not: {below}"
        used, names = [ALWAYS, NEVER], [f"always {above}", f"always {below}"]
        marks = {BLANK: "", **dict(zip(used, marks_of([above, below], False), strict=True))}
    cells = [[marks.get(cell, _signed(cell)) for cell in row] for row in table.cells]
    legend = {
        marks[n]: name
        for n, name in zip(used, names, strict=True)
        if any(n in row for row in table.cells)
    }
    rows, columns = ([_labelled(kind, one) for one in own] for own in (table.rows, table.columns))
    grid = Grid(rows, columns, cells, legend)
    return Entry(capital(f"{start}: {order}." if start else f"{order}."), grid)


def _signed(number: int) -> str:
    return str(number).replace("-", "−")


def _labelled(kind: Situations, scale: Scale) -> tuple[str, list[str]]:
    feature, seen, (first, *_, last) = (
        kind.features[scale.feature],
        kind.seen[scale.feature],
        scale.cuts * 2,
    )
    if feature.opposite:
        return f"whether {feature.words}", ["no", "yes"]
    # Where points go in fifties, a row ends 50 short of the next.
    unit, is_lead = (
        int(np.gcd.reduce(np.append(seen, scale.cuts))),
        feature.words.startswith(phrases.LEAD),
    )
    spans = (dict.fromkeys([a, b - unit]) for a, b in zip(scale.cuts, scale.cuts[1:], strict=False))
    is_none = first == unit and seen.min() == 0 and not is_lead
    labels = [
        "0" if is_none else f"≤ {first - unit}",
        *(" to ".join(map(str, one)) for one in spans),
        f"≥ {last}",
    ]
    return feature.words + (" (− if behind)" if is_lead else ""), [
        one.replace("-", "−") for one in labels
    ]


def example(kinds: Sequence[Situations], rule: Rule) -> str:
    """A common position that the most used table settles, or else the most used line."""

    def settled() -> Iterator[tuple[tuple[bool, float], Situations, Part, int, Any]]:
        for kind, part in zip(kinds, rule, strict=True):
            left = np.ones(len(kind), np.bool_)
            for place, line in enumerate(part.lines):
                own = left & (kind.decided_by(line) != NONE)
                left &= ~own
                if own.any():
                    yield (bool(line.table), round(kind.often @ own, 9)), kind, part, place, own

    if not (found := max(settled(), key=lambda one: one[0], default=None)):
        return ""
    _, kind, part, place, own = found
    line, weight = part.lines[place], kind.often * own
    if (table := line.table) and table.along != NONE:
        # It should show a number, and one that is reached.
        cells = table.cells_at(kind.seen)
        weight = weight * np.where(cells == kind.seen[table.along], 1, 1e-6)
    scales = table.rows + table.columns if table else ()
    for scale in scales:
        weight = weight * np.where(kind.seen[scale.feature] >= scale.cuts[0], 1, 0.01)
    kind = kind.only(np.array([(weight / weight.max()).round(9).argmax()]))
    read = [one.feature for one in line.conditions] + [one.feature for one in scales]
    read = [n for n in dict.fromkeys([*read, *([table.along] if table else [])]) if n != NONE]
    facts = [phrases.exactly(kind.features[n], int(kind.seen[n, 0])) for n in read]
    facts += ["no earlier line applies"] if place > 0 else []
    action = kind.habits[line.says(kind.seen, 1)[0]]
    if not (table and (grid := _entry(found[1], line).grid)):
        steps = f"Line {place + 1} applies"
    else:
        row, column = (int(np.ravel(places_in(one, kind.seen))[0]) for one in table[:2])
        sides = ("row", grid.rows, row), ("column", grid.columns, column)
        where = [f"{side} {' / '.join(labels_of(own)[n])}" for side, own, n in sides if own]
        steps = f"Table {place + 1} has {grid.cells[row][column]} in {', '.join(where) or 'it'}"
    suppose = f"Suppose that {either(facts, 'and')}. " if facts else ""
    return f"Under “{capital(kind.name)}”: {suppose}{steps}, so {action}."
