"""Pictures of the sheets in `analysis.sheets`."""

from matplotlib.figure import Figure

from analysis.sheets import Bars, Curves, Heat, Sheet
from reports.sheets import bars, curves, heat


def draw(sheet: Sheet) -> Figure:
    match sheet:
        case Heat():
            return heat.draw(sheet)
        case Bars():
            return bars.draw(sheet)
        case Curves():
            return curves.draw(sheet)
    raise TypeError(sheet)
