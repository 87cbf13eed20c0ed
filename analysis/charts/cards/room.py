"""The room that a rule takes on a card of two columns, in lines of print."""

from collections.abc import Sequence
from typing import Any

from oddsmith.analysis.charts.cards.rules import NONE, Line, Part, Table

PAGE, MOST_ROWS, MOST_AXES = 104, 24, 4
_WIDTH = 50
"""Of a column, in digits."""
_ABOVE_A_TABLE, _FOR_A_CONDITION, _FOR_A_PART = 5.0, 0.4, 2.8
# These take no lines, but they take time to read.
_FOR_A_TABLE, _FOR_A_LINE, _FOR_AN_AXIS, _FOR_A_CELL, _FOR_AN_ODD_THRESHOLD = 3, 1, 2, 0.02, 1.5


def digits_in(numbers: Sequence[int]) -> int:
    return max(len(str(number)) for number in (0, *numbers))


def most_columns(down: Sequence[int], across: int, cell: int) -> int:
    """Given the digits of each scale of the rows, of the columns' last scale, and of a cell."""
    gutter = max(3, sum(2 * digits + 2 for digits in down))
    return int((_WIDTH - gutter) / (max(across + 1, cell) + 0.7))


def room_for(part: Part) -> float:
    def lines(line: Line) -> float:
        table = line.table
        own = 1.0
        if table:
            letters = {cell for row in table.cells for cell in row if table.along == NONE}
            own = _ABOVE_A_TABLE + len(table.columns) + len(table.cells) + len(letters) // 3
        return own + _FOR_A_CONDITION * len(line.conditions)

    return _FOR_A_PART + sum(map(lines, part.lines))


def effort_of_cells(rows: Any, columns: Any, axes: int = 0) -> Any:
    return rows * (1 + _FOR_A_CELL * columns) + _FOR_AN_AXIS * axes


def effort_of_along(feature: int) -> float:
    """The first features are the turn's own, in which players are used to thresholds."""
    return _FOR_AN_ODD_THRESHOLD * min(max(feature, 0), 6)


def effort_of(part: Part) -> float:
    def reading(table: Table | None) -> float:
        if table is None:
            return _FOR_A_LINE
        rows, axes = len(table.cells), len(table.rows + table.columns)
        cells = effort_of_cells(rows, len(table.cells[0]), axes) - rows
        return float(_FOR_A_TABLE + cells + effort_of_along(table.along))

    return room_for(part) + sum(reading(line.table) for line in part.lines)
