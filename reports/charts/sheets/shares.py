"""Rows of divided bars: how often to take each action, or how often each result comes."""

import math
import re
from collections.abc import Mapping

import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex

from oddsmith.analysis.results.sheets import Shares
from oddsmith.reports.charts.cells import CAUTIOUS, Cell, draw_legend, ink_on
from oddsmith.reports.charts.sheets.frame import THINNED, Frame
from oddsmith.reports.pictures.page import BODY, MARGIN, POINT, SOFT_INK, STRONG, Page, text_width
from oddsmith.solver.language.guide.layouts import marks_for

_PASSIVE, _STRIPE = "#a9d6f2", "#f5f5f5"
_PARTING, _ROOMY, _LONGEST_LEGEND, _LONGEST_MARK = 0.008, 0.42, 10, 4
_WORTH_A_MARK = 0.04
_HUES = ("#f6c667", "#7fc8a9", "#c3a6e0", "#f19c8b", "#8fb8de", "#d9d97a")
_FILLS = {"drop": CAUTIOUS, "fold": CAUTIOUS, "check": _PASSIVE, "call": _PASSIVE}
_FILLS |= {"lose": CAUTIOUS, "split": _PASSIVE, "win": STRONG}
_LOWEST_ROW, _TALLEST_ROW, _GAP, _HEADING_SIZE, _HEADING_LINE = 0.11, 0.34, 0.07, 7.5, 0.125


def draw(sheet: Shares) -> Page:
    """Draw a sheet of divided bars."""
    frame = Frame(sheet)
    page, looks = frame.page, _looks(sheet)
    frame.top = draw_legend(page, _legend(sheet, looks), frame.top, (0.19, 0.19)) + 0.14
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
    # Bars that are split many ways need more room for their marks.
    parts = [(one > _WORTH_A_MARK).sum(axis=1).max() for one in sheet.panels.values()]
    weights = [1 + min(max(count, 2) - 2, 2) for count in parts]
    room = page.width - MARGIN - x - _GAP * (len(parts) - 1)
    for (heading, shares), weight in zip(sheet.panels.items(), weights, strict=True):
        width = room * weight / sum(weights)
        for above, line in enumerate(reversed(heading.split("\n"))):
            fitted = _HEADING_SIZE * min(1, 0.97 * width / text_width(line, _HEADING_SIZE))
            page.text(x, top - 0.09 - above * _HEADING_LINE, line, fitted)
        bluffs = sheet.bluffs.get(heading, 0 * shares)
        for place, row in enumerate(rows):
            box = x, top + (place + 0.08) * height, width, 0.84 * height
            _bar(page, looks, shares.iloc[row], bluffs.iloc[row], box, size)
        x += width + _GAP
    frame.top += len(rows) * height
    return frame.close()


def _bar(
    page: Page,
    looks: Mapping[str, Cell],
    shares: "pd.Series[float]",
    bluffs: "pd.Series[float]",
    box: tuple[float, ...],
    size: float,
) -> None:
    x, y, width, height = box
    for name in shares.index[shares > 0]:
        cell, part = looks[name], shares[name] * width
        page.box(x, y, max(part - _PARTING, part / 2), height, cell.fill)
        named = cell.mark + ":" * cell.mark[-1:].isdecimal()
        marks = [f"{named} {shares[name]:.0%}"] * bool(shares[name] < 0.995 and part > _ROOMY)
        fitting = (one for one in (*marks, cell.mark) if part > text_width(one, size, True) + 0.02)
        if mark := next(fitting, None):
            page.mark(x + part / 2, y + height / 2, mark, 0.9 * size, ink_on(cell.fill), True)
        if bluffs[name] > 0.005:
            page.outline(x, y, bluffs[name] * width, height)
        x += part


def _looks(sheet: Shares) -> dict[str, Cell]:
    """Words have hues of their own, and actions with numbers are darker the later they come."""
    used = {name for shares in sheet.panels.values() for name in shares.columns[shares.max() > 0]}
    names = sorted(used, key=[*(sheet.actions or _FILLS)].index)
    own = [name for name in names if name not in _FILLS]
    is_sized = all(re.fullmatch(r"(bet|raise)\d+", name) for name in own)
    marks = dict(zip(names, marks_for(names), strict=True))
    looks = {name: Cell(name[0].upper(), _FILLS[name]) for name in names if name in _FILLS}
    sizes = sorted({int(re.sub(r"\D", "", name)) for name in own}) if is_sized else []
    for place, name in enumerate(own):
        mark = re.sub(r"\D", "", name) if is_sized else marks[name]
        boldness = (sizes.index(int(mark)) + 1) / len(sizes) if is_sized else (place + 1) / len(own)
        is_few = len(own) <= len(_HUES) and not is_sized
        fill = _HUES[place] if is_few else to_hex(colormaps["YlOrBr"](0.05 + 0.57 * boldness))
        looks[name] = Cell(
            name if len(name) <= _LONGEST_MARK and not (is_sized or name.isalpha()) else mark, fill
        )
    return looks


def _legend(sheet: Shares, looks: Mapping[str, Cell]) -> list[tuple[Cell | None, str]]:
    alike: dict[Cell | None, list[str]] = {}
    numbered = [name for name, cell in looks.items() if cell.mark[0].isdecimal()]
    is_sized = bool(numbered) and all(name[0].isalpha() for name in numbered)
    is_summed_up = is_sized or len(looks) > _LONGEST_LEGEND
    for name in (name for name in looks if not (is_summed_up and name in numbered)):
        alike.setdefault(looks[name], []).append(sheet.subject.spoken(name))
    entries = [(cell, " or ".join(words)) for cell, words in alike.items()]
    sample = (
        looks[numbered[len(numbered) // 2]]
        if numbered
        else [Cell("", _PASSIVE), *looks.values()][-1]
    )
    if numbered and is_summed_up:
        what = "bet or raise by that many" if is_sized else "that option"
        entries.append((sample, f"{what}; the later ones are darker"))
    if sheet.bluffs:
        entries.append((Cell(sample.mark, sample.fill, outlined=True), "a bluff"))
    return entries
