"""A rule says, for each kind of decision, what to do.

It has lines such as 'If A and B, do C', of which the first that applies and can be done counts.
After them may come a table, in one panel or in a few.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from oddsmith.solver.runtime.arrays import Flags, Ints

NONE = -1
"""For a feature or a habit."""
ALWAYS, NEVER = -(2**31), 2**31 - 1
"""In place of a threshold."""


class Seen(Protocol):
    """By feature, its value in each of some positions."""

    def __getitem__(self, feature: int, /) -> Any: ...


class Condition(NamedTuple):
    """A condition bounds a feature on one side."""

    feature: int
    at_least: bool
    bound: int

    def holds(self, seen: Seen) -> Flags:
        values: Ints = seen[self.feature]
        return values >= self.bound if self.at_least else values <= self.bound


class Scale(NamedTuple):
    """A scale is a feature in steps."""

    feature: int = NONE
    cuts: tuple[int, ...] = ()
    """The lowest value of each step but the first."""

    @property
    def size(self) -> int:
        return len(self.cuts) + 1

    def steps_of(self, seen: Seen) -> Any:
        return np.searchsorted(self.cuts, seen[self.feature], "right") if self.cuts else 0

    def bounds_of(self, step: int) -> tuple[Condition, ...]:
        lows = (Condition(self.feature, True, cut) for cut in self.cuts[:step][-1:])
        return *lows, *(Condition(self.feature, False, cut - 1) for cut in self.cuts[step:][:1])


class Table(NamedTuple):
    """A table has two axes, of which one may have a single step."""

    rows: Scale
    columns: Scale
    cells: tuple[tuple[int, ...], ...]
    """Habits; or thresholds, from which `along` calls for the line's habit."""
    along: int = NONE
    below: int = NONE
    """The habit under a threshold."""

    def cells_at(self, seen: Seen) -> Any:
        return np.array(self.cells)[self.rows.steps_of(seen), self.columns.steps_of(seen)]


class Line(NamedTuple):
    """Where its conditions hold, a line calls for its habit, or for what its table says."""

    habit: int
    conditions: tuple[Condition, ...]
    table: Table | None = None

    def says(self, seen: Seen, count: int) -> Ints:
        """Return the habit in each position, open or not; or NONE."""
        said = np.full(count, self.habit, np.int16)
        if table := self.table:
            cells = table.cells_at(seen)
            if table.along != NONE:
                cells = np.where(seen[table.along] >= cells, self.habit, table.below)
            said[:] = cells
        for condition in self.conditions:
            said[~condition.holds(seen)] = NONE
        return said


class Part(NamedTuple):
    """This is what a rule says about one kind of decision."""

    lines: tuple[Line, ...]
    otherwise: int
    panels: tuple[Line, ...] = ()
    """They come after the lines, and just one of them applies to any position."""

    def with_line(self, place: int, line: Line) -> "Part":
        return self._replace(lines=(*self.lines[:place], line, *self.lines[place:]))

    def without(self, place: int) -> "Part":
        return self._replace(lines=self.lines[:place] + self.lines[place + 1 :])


Rule = tuple[Part, ...]


def from_plain(parts: Sequence[Any]) -> Rule:
    """Restore a rule that has been through JSON."""

    def table(rows: Any, columns: Any, cells: Any, *rest: int) -> Table:
        down, across = (Scale(feature, tuple(cuts)) for feature, cuts in (rows, columns))
        return Table(down, across, tuple(map(tuple, cells)), *rest)

    def lines(plain: Any) -> tuple[Line, ...]:
        return tuple(
            Line(habit, tuple(map(Condition._make, tests)), own and table(*own))
            for habit, tests, own in plain
        )

    return tuple(Part(lines(first), rest, lines(panels)) for first, rest, panels in parts)
