"""What a rule takes of a card: room on the page, and a reader's effort."""

from typing import Any

from oddsmith.analysis.charts.cards.rules import ALWAYS, NEVER, Line, Part

MOST_LINES, MOST_PANELS, MOST_ROWS, MOST_COLUMNS, MOST_MARKS = 3, 6, 20, 13, 6
ONE_SIDE, TWO_SIDES = 40, 48
"""The lines of print that a side has for sections: in about 10 points, or 9 if both are used."""
_WIDTH, _BESIDE_A_TABLE, _A_COLUMN, _A_DIGIT = 58, 8, 2.2, 0.65
"""These are in ems."""
_ABOVE_A_TABLE, _FOR_A_SECTION, _FOR_A_LINE, _FOR_A_CONDITION = 4.5, 2.5, 0.5, 0.25
# Effort is counted in rows of a table.
FOR_A_PANEL, FOR_A_CONDITION, FOR_A_MARK, _FOR_AN_ODD_THRESHOLD = 12, 6, 4, 80


def room_for(part: Part) -> float:
    """Return the lines of print that a part takes, where narrow tables stand side by side."""

    def lines(panel: Line) -> float:
        if not (table := panel.table):
            return _FOR_A_LINE
        numbers = (cell for row in table.cells for cell in row if ALWAYS < cell < NEVER)
        digits = max(len(str(one)) for one in (0, *numbers, *table.columns.cuts))
        # A column's label may be a range of two such numbers.
        column = max(_A_COLUMN, _A_DIGIT * (2 * digits - 1))
        abreast = min(3, max(1, _WIDTH // (_BESIDE_A_TABLE + column * table.columns.size)))
        return (_ABOVE_A_TABLE + table.rows.size) / abreast

    words = sum(_FOR_A_LINE + _FOR_A_CONDITION * len(line.conditions) for line in part.lines)
    return _FOR_A_SECTION + words + sum(map(lines, part.panels))


def effort_of_cells(rows: Any, columns: Any) -> Any:
    """Return the effort of finding a cell among so many rows and columns."""
    return rows + 0.6 * columns + 0.03 * rows * columns


def effort_of_along(feature: int) -> float:
    """The first features are the turn's own, in which players are used to thresholds."""
    return _FOR_AN_ODD_THRESHOLD * min(max(feature, 0), 4)


def effort_of(part: Part, has_own_thresholds: bool) -> float:
    """Return the effort of using a part. Thresholds that a guide has chosen are never odd."""
    tables = [panel.table for panel in part.panels if panel.table]
    cells = sum(FOR_A_PANEL + effort_of_cells(one.rows.size, one.columns.size) for one in tables)
    clauses = sum(1 + len(line.conditions) for line in part.lines) + len(part.panels)
    along = max((effort_of_along(one.along) for one in tables), default=0)
    return float(cells + along * (not has_own_thresholds) + FOR_A_CONDITION * clauses)
