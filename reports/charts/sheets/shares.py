"""Rows of divided bars: how often to take each action, or how often each result comes."""

import math
import re

import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex

from oddsmith.analysis.results.sheets import Shares
from oddsmith.reports.charts.cells import CAUTIOUS, Cell, draw_legend, ink_on
from oddsmith.reports.charts.sheets.frame import THINNED, Frame
from oddsmith.reports.pictures.page import BODY, MARGIN, POINT, SOFT_INK, STRONG, Page, text_width

_PASSIVE, _STRIPE = "#a9d6f2", "#f5f5f5"
_FILLS = {"drop": CAUTIOUS, "check": _PASSIVE, "call": _PASSIVE}
_FILLS |= {"lose": CAUTIOUS, "split": _PASSIVE, "win": STRONG}
_LOWEST_ROW, _TALLEST_ROW, _GAP, _HEADING_SIZE, _HEADING_LINE = 0.11, 0.34, 0.07, 7.5, 0.125


def draw(sheet: Shares) -> Page:
    """Draw a sheet of divided bars."""
    frame = Frame(sheet)
    page = frame.page
    frame.top = draw_legend(page, _legend(sheet), frame.top, (0.19, 0.19)) + 0.14
    frame.top += _HEADING_LINE * max(heading.count("\n") + 1 for heading in sheet.panels) + 0.03
    if len(sheet.labels) * _LOWEST_ROW > frame.room:
        frame.notes.append(THINNED)
    rows = sheet.labels.index[:: math.ceil(len(sheet.labels) * _LOWEST_ROW / frame.room)]
    height, top = min(_TALLEST_ROW, frame.room / len(rows)), frame.top
    size = min(7.5 if len(rows) > 15 else BODY, 0.72 * height / POINT)
    for place in range(0, len(rows), 2):
        page.box(
            MARGIN - 0.04, top + place * height, page.width - 2 * MARGIN + 0.08, height, _STRIPE
        )

    x = MARGIN
    for heading, column in sheet.labels.loc[rows].items():
        page.text(x, top - 0.09, str(heading), _HEADING_SIZE, color=SOFT_INK)
        for place, words in enumerate(column):
            if words:
                middle = x + text_width(words, size) / 2, top + (place + 0.5) * height
                page.mark(*middle, words, size)
        widths = [text_width(words, size) for words in column]
        x += max(text_width(str(heading), _HEADING_SIZE), *widths) + 0.1
    width = (page.width - MARGIN - x + _GAP) / len(sheet.panels) - _GAP
    for heading, shares in sheet.panels.items():
        for above, line in enumerate(reversed(heading.split("\n"))):
            fitted = _HEADING_SIZE * min(1, 0.97 * width / text_width(line, _HEADING_SIZE))
            page.text(x, top - 0.09 - above * _HEADING_LINE, line, fitted)
        bluffs = sheet.bluffs.get(heading, 0 * shares)
        for place, row in enumerate(rows):
            box = x, top + (place + 0.08) * height, width, 0.84 * height
            _bar(page, shares.iloc[row], bluffs.iloc[row], box, size)
        x += width + _GAP
    frame.top += len(rows) * height
    return frame.close()


def _bar(
    page: Page,
    shares: "pd.Series[float]",
    bluffs: "pd.Series[float]",
    box: tuple[float, ...],
    size: float,
) -> None:
    x, y, width, height = box
    for name in shares.index[shares > 0]:
        cell, part = _look(name, list(shares.index)), shares[name] * width
        page.box(x, y, part, height, cell.fill)
        if part > text_width(cell.mark, size, True) + 0.02:
            page.mark(x + part / 2, y + height / 2, cell.mark, 0.9 * size, ink_on(cell.fill), True)
        if bluffs[name] > 0.005:
            page.outline(x, y, bluffs[name] * width, height)
        x += part


def _look(name: str, names: list[str]) -> Cell:
    if name in _FILLS:
        return Cell(name[0].upper(), _FILLS[name])
    sizes = [other for other in names if other not in _FILLS]
    boldness = (sizes.index(name) + 1) / len(sizes)
    return Cell(re.sub(r"\D", "", name), to_hex(colormaps["YlOrBr"](0.02 + 0.6 * boldness)))


def _legend(sheet: Shares) -> list[tuple[Cell | None, str]]:
    names = list(dict.fromkeys(name for shares in sheet.panels.values() for name in shares.columns))
    alike: dict[Cell | None, list[str]] = {}
    for name in filter(_FILLS.__contains__, names):
        alike.setdefault(_look(name, names), []).append(name)
    entries = [(cell, " or ".join(words)) for cell, words in alike.items()]
    if sheet.bluffs:
        sample = _look("bet3", ["bet1", "bet2", "bet3"])
        entries.append((sample, "bet or raise by that many coins; the most on offer is darkest"))
        entries.append((Cell(sample.mark, sample.fill, outlined=True), "a bluff"))
    return entries
