"""Pictures of sheets: figures that are not tables of best actions."""

from oddsmith.analysis.results.sheets import Curves, Heat, Shares, Sheet
from oddsmith.reports.charts.sheets import heat, shares
from oddsmith.reports.charts.sheets.frame import Frame
from oddsmith.reports.pictures.page import MARGIN, Page
from oddsmith.reports.pictures.plots import Lines

_TALLEST, _BELOW, _LEFT = 3.6, 0.6, 0.6


def draw(sheet: Sheet) -> Page:
    match sheet:
        case Heat():
            return heat.draw(sheet)
        case Shares():
            return shares.draw(sheet)
        case Curves():
            return _plots(sheet)
    raise TypeError(sheet)


def _plots(sheet: Curves) -> Page:
    frame = Frame(sheet)
    page, step = frame.page, min(_TALLEST, frame.room / len(sheet.panels))
    for number, (label, table) in enumerate(sheet.panels.items()):
        box = MARGIN + _LEFT, frame.top + 0.08, page.width - 2 * MARGIN - _LEFT, step - _BELOW
        page.plot(*box, Lines(sheet.title, table, label, sheet.bars, has_legend=number == 0).fill)
        frame.top += step
    return frame.close()
