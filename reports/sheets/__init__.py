"""Pictures of the sheets in `analysis.sheets`."""

from analysis.sheets import Bars, Curves, Heat, Sheet
from reports.page import Page
from reports.sheets import bars, curves, heat


def draw(sheet: Sheet) -> Page:
    match sheet:
        case Heat():
            return heat.draw(sheet)
        case Bars():
            return bars.draw(sheet)
        case Curves():
            return curves.draw(sheet)
    raise TypeError(sheet)
