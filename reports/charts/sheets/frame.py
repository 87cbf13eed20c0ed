"""What every sheet has above and below its figure."""

from oddsmith.analysis.results.sheets import Sheet
from oddsmith.reports.charts import captions
from oddsmith.reports.pictures.page import LONG_SIDE, SHORT_SIDE, Page

THINNED = "Not all rows fit on the page; the CSV table has them all."


class Frame:
    """A frame is a page with a sheet's heading, which its notes will close."""

    def __init__(self, sheet: Sheet) -> None:
        self.page = Page(SHORT_SIDE)
        self.top = self.page.heading(sheet.title, captions.subtitle(sheet.subject))
        self.notes = [sheet.note, *sheet.subject.caveats]
        self._small_print = captions.small_print(sheet.subject, sheet.accuracy)

    @property
    def room(self) -> float:
        """The height that is left for the figure."""
        return LONG_SIDE - self.page.footer_height(self.notes, self._small_print) - self.top - 0.15

    def close(self) -> Page:
        return self.page.close(self.top + 0.12, self.notes, self._small_print)
