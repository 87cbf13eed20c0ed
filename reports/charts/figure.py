"""A strategy chart as a page that fits both A4 and Letter paper."""

import math
from dataclasses import dataclass

import pandas as pd

from oddsmith.analysis.charts.tables import StrategyTable
from oddsmith.reports.charts import captions, cells
from oddsmith.reports.pictures.page import (
    BODY,
    LONG_SIDE,
    MARGIN,
    POINT,
    SHORT_SIDE,
    Page,
    Point,
    text_width,
)

_HEADING, _TICKS, _PANEL_GAP, _AXIS_LABEL = 0.2, 0.15, 0.1, 0.22
_TICK_LINE, _LONG_LABEL = 0.115, 0.4
_LARGEST_CELL, _TALLEST_CELL = 0.56, 0.4


@dataclass(frozen=True)
class _Grid:
    """The rows and columns that every panel has, each with its label."""

    rows: dict[object, str]
    columns: dict[int, str]
    gutter: float
    """The width that the row labels take."""


def draw(table: StrategyTable) -> Page:
    """Draw a strategy chart."""
    layout, grid = table.layout, _grid(table)
    panels = _filled_panels(table)
    down = math.ceil(len(panels) / layout.across)
    heading = _HEADING if layout.panels else 0
    ticks = _TICKS + _TICK_LINE * max(label.count(" ") for label in grid.columns.values())
    landscape = layout.cells == "threshold" and len(grid.columns) > 12
    width, height = (LONG_SIDE, SHORT_SIDE) if landscape else (SHORT_SIDE, LONG_SIDE)
    page, subject = Page(width), table.subject
    top = page.heading(layout.title, captions.subtitle(subject))
    sample = (0.34, 0.27) if layout.cells == "threshold" else (0.19, 0.19)
    top = cells.draw_legend(page, cells.legend(table), top, sample) + 0.1
    footer = (captions.notes(table), captions.small_print(subject, table.accuracy))
    left = MARGIN + (_AXIS_LABEL if layout.rows else 0)
    # Long row labels are set once for a row of panels, and short ones beside each panel.
    repeated = grid.gutter if grid.gutter < _LONG_LABEL else 0
    left += grid.gutter - repeated
    room_across = (width - MARGIN - left + _PANEL_GAP) / layout.across - _PANEL_GAP
    room_down = (
        height - page.footer_height(*footer) - 0.05 - top - _AXIS_LABEL
    ) / down - _PANEL_GAP
    cell_width = min(_LARGEST_CELL, (room_across - repeated) / len(grid.columns))
    cell_height = (room_down - heading - ticks) / len(grid.rows)
    cell_height = min(cell_height, _TALLEST_CELL, 1.25 * cell_width)
    # A narrow panel still gets the room for its heading.
    headed = min(room_across - repeated, max(_width(title) for title, _ in panels))
    step_across = repeated + max(headed, cell_width * len(grid.columns)) + _PANEL_GAP
    step_down = heading + ticks + cell_height * len(grid.rows) + _PANEL_GAP

    centre = left + (repeated + layout.across * step_across - _PANEL_GAP) / 2
    page.text(centre, top + 0.08, layout.columns.label, BODY, ha="center", weight="bold")
    top += _AXIS_LABEL
    # A short chart still gets the room for the title of its rows.
    tall = max(down * step_down, text_width(layout.rows.label, BODY, True) if layout.rows else 0)
    if layout.rows:
        middle = top + (tall + (heading + ticks - _PANEL_GAP) * (tall == down * step_down)) / 2
        style = {"rotation": 90, "ha": "center", "weight": "bold"}
        page.text(MARGIN + 0.06, middle, layout.rows.label, BODY, **style)
    for place, (title, rows) in enumerate(panels):
        x = left + place % layout.across * step_across + repeated
        y = top + place // layout.across * step_down
        corner, cell_size = (x, y + heading + ticks), (cell_width, cell_height)
        if place % layout.across == 0 or (repeated and len(rows)):
            _row_labels(page, grid, corner, cell_size)
        if len(rows):
            size = BODY * min(1, (step_across - _PANEL_GAP - repeated) / _width(title))
            page.text(x, y + heading / 2, title, size)
            _panel(page, table, grid, rows, corner, cell_size)

    return page.close(top + tall + 0.04, *footer)


def _width(words: str) -> float:
    return text_width(words or "x", BODY) * 1.05


def _grid(table: StrategyTable) -> _Grid:
    layout = table.layout
    rows: dict[object, str] = {None: ""}
    if layout.cells == "loss":
        rows = {name: name for name in table.actions}
    elif layout.rows:
        rows = {row: layout.rows.word(row) for row in captions.shown(table, layout.rows)}
    columns = {
        column: layout.columns.word(column).replace("-", "−")
        for column in captions.shown(table, layout.columns)
    }
    return _Grid(rows, columns, max(_width(label) for label in rows.values()) + 0.04)


def _filled_panels(table: StrategyTable) -> list[tuple[str, pd.DataFrame]]:
    """The panels, without any row of them that is wholly empty."""
    panels, across = list(captions.panels(table)), table.layout.across
    lines = [panels[start : start + across] for start in range(0, len(panels), across)]
    return [panel for line in lines if any(len(rows) for _, rows in line) for panel in line]


def _panel(
    page: Page,
    table: StrategyTable,
    grid: _Grid,
    rows: pd.DataFrame,
    corner: Point,
    cell_size: Point,
) -> None:
    (x, y), (width, height) = corner, cell_size
    across = {column: x + place * width for place, column in enumerate(grid.columns)}
    down = {row: y + place * height for place, row in enumerate(grid.rows)}
    for row, column, cell in cells.grid(table, rows):
        if row in down and column in across:
            cell.draw(page, across[column], down[row], width, height)

    tick = _tick_size(cell_size)
    widest = max(
        text_width(line, tick) for label in grid.columns.values() for line in label.split()
    )
    crowded = widest > 0.95 * width
    size = tick * 0.9 * width / widest if crowded and table.layout.columns.coded else tick
    every = 2 * table.layout.columns.every if crowded and size == tick else 1
    for column, label in grid.columns.items():
        for above, line in enumerate(reversed(label.split()) if column % every == 0 else []):
            page.mark(across[column] + width / 2, y - 0.07 - above * _TICK_LINE, line, size)


def _row_labels(page: Page, grid: _Grid, corner: Point, cell_size: Point) -> None:
    (x, y), tick = corner, _tick_size(cell_size)
    for place, label in enumerate(grid.rows.values()):
        if label:
            middle = x - 0.04 - text_width(label, tick) / 2
            page.mark(middle, y + (place + 0.5) * cell_size[1], label, tick)


def _tick_size(cell_size: Point) -> float:
    return min(BODY, 0.68 * min(cell_size) / POINT)
