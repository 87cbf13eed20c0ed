"""The room that a rule takes on a card of two columns, in lines of print."""

from collections.abc import Sequence

from oddsmith.analysis.cards.rules import Line, Part

PAGE, MOST_ROWS = 90, 26
_WIDTH = 51
"""Of a column, in digits."""
_ABOVE_A_TABLE, _FOR_A_CONDITION, _FOR_A_PART = 5, 0.5, 2.5
_FOR_A_CELL = 0.04
"""Cells take no lines, but they take time to read."""


def most_columns(down: Sequence[int], across: Sequence[int], cells: Sequence[int]) -> int:
    """Given the numbers that can stand in each place."""
    gutter, heading, cell = (max(len(str(n)) for n in (0, *one)) for one in (down, across, cells))
    return int((_WIDTH - max(2 * gutter + 2, 4)) / (max(heading + 1, cell, 2) + 0.7))


def lines_for(line: Line) -> float:
    own = _ABOVE_A_TABLE + len(line.table.cells) if line.table else 1
    return own + _FOR_A_CONDITION * len(line.conditions)


def room_for(part: Part) -> float:
    return _FOR_A_PART + sum(map(lines_for, part.lines))


def effort_of_cells(rows: int, columns: int) -> float:
    return rows * (1 + _FOR_A_CELL * columns)


def effort_of(part: Part) -> float:
    cells = (len(one.table.cells) * len(one.table.cells[0]) for one in part.lines if one.table)
    return room_for(part) + _FOR_A_CELL * sum(cells)
