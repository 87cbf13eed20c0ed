"""A rule: for each kind of decision, lines of which the first that applies and can be done counts.

A line is 'If A and B, do C', or else it looks in a table for what to do.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from oddsmith.solver.runtime.arrays import Flags, Ints

NONE = -1
"""For a feature, a habit or a cell."""
ALWAYS, NEVER, BLANK = -(2**31), 2**31 - 2, 2**31 - 1
"""In place of a threshold."""


class Seen(Protocol):
    """By feature, its value in each of some positions."""

    def __getitem__(self, feature: int, /) -> Any: ...


class Condition(NamedTuple):
    feature: int
    at_least: bool
    bound: int

    @property
    def opposite(self) -> "Condition":
        return Condition(self.feature, not self.at_least, self.bound + (-1 if self.at_least else 1))

    def holds(self, seen: Seen) -> Flags:
        values: Ints = seen[self.feature]
        return values >= self.bound if self.at_least else values <= self.bound


class Scale(NamedTuple):
    """A feature in steps."""

    feature: int
    cuts: tuple[int, ...]
    """The lowest value of each step but the first."""


def places_in(scales: Sequence[Scale], seen: Seen) -> Any:
    """Each scale runs through all its steps within a step of the one before."""
    place: Any = 0
    for feature, cuts in scales:
        place = place * (len(cuts) + 1) + np.searchsorted(cuts, seen[feature], "right")
    return place


class Table(NamedTuple):
    rows: tuple[Scale, ...]
    columns: tuple[Scale, ...]
    cells: tuple[tuple[int, ...], ...]
    """Habits; or thresholds, from which `along` calls for the line's habit."""
    along: int = NONE
    below: int = NONE
    """The habit under a threshold."""

    def cells_at(self, seen: Seen) -> Any:
        return np.ravel(self.cells)[places_in(self.rows + self.columns, seen)]


class Line(NamedTuple):
    habit: int
    conditions: tuple[Condition, ...]
    table: Table | None = None

    def says(self, seen: Seen, count: int) -> Ints:
        """The habit in each position, open or not; or NONE."""
        said = np.full(count, self.habit, np.int8)
        if table := self.table:
            cells = table.cells_at(seen)
            if table.along != NONE:
                chosen = np.where(seen[table.along] >= cells, self.habit, table.below)
                cells = np.where(cells == BLANK, NONE, chosen)
            said[:] = cells
        for condition in self.conditions:
            said[~condition.holds(seen)] = NONE
        return said


class Part(NamedTuple):
    """What a rule says about one kind of decision."""

    lines: tuple[Line, ...]
    otherwise: int

    def with_line(self, place: int, line: Line) -> "Part":
        return self._replace(lines=(*self.lines[:place], line, *self.lines[place:]))

    def without(self, place: int) -> "Part":
        return self._replace(lines=self.lines[:place] + self.lines[place + 1 :])


Rule = tuple[Part, ...]


def from_plain(parts: Sequence[Any]) -> Rule:
    """A rule that has been through JSON."""

    def table(rows: Any, columns: Any, cells: Any, *rest: int) -> Table:
        down, across = (tuple(Scale(n, tuple(cuts)) for n, cuts in own) for own in (rows, columns))
        return Table(down, across, tuple(map(tuple, cells)), *rest)

    def line(habit: int, tests: Any, plain: Any) -> Line:
        return Line(habit, tuple(map(Condition._make, tests)), plain and table(*plain))

    return tuple(Part(tuple(line(*one) for one in lines), rest) for lines, rest in parts)
