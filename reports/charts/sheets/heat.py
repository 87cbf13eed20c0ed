"""Grids of shares, darker where they are larger."""

import math

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex

from oddsmith.analysis.results.sheets import Heat
from oddsmith.reports.charts import captions
from oddsmith.reports.charts.cells import CAUTIOUS, MIXED, Cell, draw_legend
from oddsmith.reports.charts.sheets.frame import THINNED, Frame
from oddsmith.reports.pictures.page import BODY, MARGIN, POINT, STRONG, Page, text_width

_BANDS = 10
_MOST_ROWS, _LARGEST_CELL, _SMALLEST_MARKED = 80, 0.58, 0.19
_AXIS_LABEL, _HEADING, _GAP = 0.22, 0.24, 0.25


def draw(sheet: Heat) -> Page:
    """Draw a sheet of grids."""
    frame = Frame(sheet)
    page, rows = frame.page, len(next(iter(sheet.panels.values())))
    every = math.ceil(rows / _MOST_ROWS)
    if every > 1:
        frame.notes.append(THINNED)
    frame.top = draw_legend(page, _legend(sheet), frame.top, (0.19, 0.19)) + 0.14
    width = (page.width - 2 * MARGIN + _GAP) / len(sheet.panels) - _GAP
    bottoms = []
    for place, (heading, grid) in enumerate(sheet.panels.items()):
        x, thinned = MARGIN + place * (width + _GAP), grid.iloc[::every, ::every]
        bottoms.append(_panel(page, sheet, heading, thinned, x, frame.top, width))
    frame.top = max(bottoms)
    return frame.close()


def _panel(
    page: Page, sheet: Heat, heading: str, grid: pd.DataFrame, x: float, y: float, width: float
) -> float:
    tick = min(BODY, 0.72 * width / (len(grid) + 6) / POINT)
    labels = [str(label) for label in grid.index]
    gutter = max(text_width(label, tick) for label in labels) + 0.07
    side = min(_LARGEST_CELL, (width - _AXIS_LABEL - gutter) / len(grid))
    left, upright = x + _AXIS_LABEL + gutter, gutter - 0.07 < 0.95 * side
    if heading:
        page.text(x, y + 0.08, heading, 10, weight="bold")
        y += _HEADING
    top, half = y + _AXIS_LABEL + (0.16 if upright else gutter), side * len(grid) / 2
    page.text(left + half, y + 0.08, str(grid.columns.name), BODY, ha="center", weight="bold")
    page.text(
        x + 0.06, top + half, str(grid.index.name), BODY, rotation=90, ha="center", weight="bold"
    )
    for place, label in enumerate(labels):
        middle = (place + 0.5) * side
        page.mark(left - 0.04 - text_width(label, tick) / 2, top + middle, label, tick)
        if upright:
            page.mark(left + middle, top - 0.08, label, tick)
        else:
            page.text(left + middle, top - 0.03, label, tick, rotation=90, ha="center", va="bottom")
    for (row, column), share in np.ndenumerate(grid.to_numpy(float)):
        corner = left + column * side, top + row * side
        if np.isnan(share):
            continue
        if side < _SMALLEST_MARKED and not sheet.ends:
            page.box(*corner, side, side, _shade(share))
        else:
            footnote = (
                "" if sheet.footnotes is None or side < 0.35 else sheet.footnotes.iat[row, column]
            )
            _cell(sheet, share, str(footnote)).draw(page, *corner, side, side)
    return top + 2 * half


def _cell(sheet: Heat, share: float, footnote: str = "") -> Cell:
    mark = captions.share_mark(sheet, share)
    if not sheet.ends:
        return Cell(mark, _shade(share), footnote=footnote)
    return Cell(mark, MIXED if mark.isdigit() else STRONG if share > 0.5 else CAUTIOUS)


def _shade(share: float) -> str:
    return SHADES[min(int(share * _BANDS), _BANDS - 1)]


SHADES = [to_hex(colormaps["YlGnBu"](0.02 + 0.9 * band / (_BANDS - 1))) for band in range(_BANDS)]


def _legend(sheet: Heat) -> list[tuple[Cell | None, str]]:
    if sheet.ends:
        entries = [*enumerate(sheet.ends), (0.4, f"{sheet.meaning} 40% of the time")]
        return [(_cell(sheet, share), meaning) for share, meaning in entries]
    lows = [100 * band // _BANDS for band in range(_BANDS)]
    words = [f"{low}+" for low in lows[:-1]] + [f"{lows[-1]}+ % {sheet.meaning}"]
    return [(Cell("", shade), meaning) for shade, meaning in zip(SHADES, words, strict=True)]
