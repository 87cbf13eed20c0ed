"""Pictures of sheets: figures that are not tables of best actions."""

from oddsmith.analysis.results.sheets import Bars, Curves, Heat, Sheet
from oddsmith.reports.charts.sheets import bars, curves, heat
from oddsmith.reports.output.page import Page


def draw(sheet: Sheet) -> Page:
    match sheet:
        case Heat():
            return heat.draw(sheet)
        case Bars():
            return bars.draw(sheet)
        case Curves():
            return curves.draw(sheet)
    raise TypeError(sheet)
