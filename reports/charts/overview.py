"""The overview of set-ups, as a page."""

from oddsmith.analysis.charts.overview import Overview
from oddsmith.reports.charts import captions
from oddsmith.reports.pictures.page import (
    INK,
    MARGIN,
    SHORT_SIDE,
    SOFT_INK,
    STRONG,
    Page,
    text_width,
)

_ROW, _SIZE, _STRIPE = 0.235, 7.5, "#f2f2f2"


def draw(overview: Overview) -> Page:
    """Draw an overview of the set-ups."""
    page, subject, rows = Page(SHORT_SIDE), overview.subject, captions.overview_rows(overview)
    top = page.heading(captions.overview_title(overview), captions.subtitle(subject))
    widths = [max(text_width(row[column], _SIZE) for row in rows) + 0.16 for column in range(4)]
    left, right = MARGIN + sum(widths), page.width - MARGIN - 0.1
    fair, values = 1 / subject.rules["players"], overview.cells["first_player"]
    low, high = min(fair, values.min()), max(fair + 0.01, values.max())

    def across(value: float) -> float:
        return left + 0.15 + (right - left - 0.15) * (value - low) / (high - low)

    for number, row in enumerate(rows):
        y = top + number * _ROW
        if number % 2:
            page.box(MARGIN - 0.04, y, page.width - 2 * MARGIN + 0.08, _ROW, _STRIPE)
        for column, words in enumerate(row):
            colour = SOFT_INK if number == 0 else INK
            page.text(MARGIN + sum(widths[:column]), y + _ROW / 2, words, _SIZE, color=colour)
        if number:
            start, end = sorted([across(fair), across(values[number - 1])])
            page.box(start, y + 0.045, end - start, _ROW - 0.09, STRONG)
    bottom = top + len(rows) * _ROW
    for value, name, y in (
        (fair, "fair", top + _ROW / 2),
        (overview.average, "average", bottom + 0.14),
    ):
        page.box(across(value) - 0.005, top + _ROW, 0.01, bottom - top - _ROW + 0.04, INK)
        page.text(across(value), y, f"{name}: {value:.1%}", _SIZE, ha="center")
    small = captions.small_print(subject, overview.accuracy)
    return page.close(bottom + 0.3, [captions.overview_note(overview), *subject.caveats], small)
