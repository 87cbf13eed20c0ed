"""The pocket card, as one sheet of paper that needs no colour, and as a page for a phone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd

from oddsmith.analysis.charts.cards.printed import Axis, Card, Grid, labels_of
from oddsmith.reports.charts import captions, card_sheet
from oddsmith.reports.charts.card_sheet import axes_in_words, brief, fills_of, row_labels, stacked
from oddsmith.reports.charts.cells import ink_on
from oddsmith.reports.charts.chart import Chart
from oddsmith.reports.document import Block, Document, Heading, Items, Paragraph, Span, Table, html
from oddsmith.reports.output.destinations import CARD_FORMATS, PAPERS
from oddsmith.reports.output.numbers import gap, with_unit
from oddsmith.reports.pictures.page import Page
from oddsmith.solver.language.rules.settings import as_told


class PocketCard(Chart):
    """A pocket card is a chart that also has a page for a phone."""

    _formats = CARD_FORMATS

    def __init__(self, card: Card, title: str | None = None, paper: str = "a4") -> None:
        self._card, self._paper = card, PAPERS[paper]
        subject = card.subject
        name = captions.subtitle(subject)
        self._subtitle = "Pocket card · " + (name if title else name.partition(" · ")[2])
        table = pd.DataFrame(
            _rows(card), columns=["chart", "panel", "row", "column", "mark", "action"]
        )
        self._describe(
            "card", title or subject.game_title, subject.caveats, table, card.accuracy, card.cost
        )

    @property
    def _notes(self) -> list[str]:
        card, unit = self._card, self._card.subject.goal.unit
        each = "a game" if card.exploited is None else "a hand"
        cost = (
            f"Playing by this card alone costs {gap(card.cost, unit, card.accuracy)} {each} "
            "against best play"
        )
        cost += ", averaged over the seats." if len(card.costs) > 1 else "."
        if card.exploited is not None:
            cost += (
                " An opponent who knows that you follow it can win "
                f"{with_unit(card.exploited, unit, card.accuracy)} a hand."
            )
        return [card.accuracy.worded(cost), *self.notes]

    @property
    def _small_print(self) -> list[str]:
        settings, accuracy = captions.small_print(self._card.subject, self._card.accuracy)
        told = as_told(settings.partition(" ")[2])
        return [f"{self._card.credit} Card by Oddsmith.".strip(), f"Settings: {told}. {accuracy}"]

    def _page(self) -> Page:
        heading = self.title, self._subtitle
        return card_sheet.draw(self._card, self._paper, heading, self._notes, self._small_print)

    def _blocks(self) -> Iterator[Block | Grid]:
        yield Paragraph(self._card.how)
        for section in self._card.sections:
            yield Heading(section.title)
            yield from ([Paragraph(section.note, "small")] if section.note else [])
            for number, entry in enumerate(section.entries, 1):
                yield Items([entry.words], "numbered", number)
                yield from filter(None, [entry.grid])
        if self._card.example:
            yield from (Heading("Example"), Paragraph(self._card.example))
        yield from (Paragraph(note, "notice") for note in self._notes)
        yield from (Paragraph(line, "small") for line in self._small_print)

    def _document(self) -> Document:
        every = (_as_text(one) if isinstance(one, Grid) else [one] for one in self._blocks())
        return Document(self.title, self._subtitle, [block for some in every for block in some])

    def web_page(self, links: Mapping[str, str] | None = None) -> bytes:
        blocks = [_laid_out(one) if isinstance(one, Grid) else one for one in self._blocks()]
        heading = {"title": self.title, "subtitle": self._subtitle}
        return html.rendered("card.html", **heading, links=links, blocks=blocks).encode()

    def _contents(self, kinds: Iterable[str]) -> Iterator[bytes]:
        for kind in kinds:
            yield from [self.web_page()] if kind == "html" else super()._contents([kind])


def _rows(card: Card) -> Iterator[tuple[str, ...]]:
    """A row for each cell, and one for each line that has no table."""
    for section in card.sections:
        for number, entry in enumerate(section.entries, 1):
            if not (grid := entry.grid):
                yield (
                    section.title,
                    f"{number}. {entry.words}",
                    "",
                    "",
                    "",
                    entry.words.partition(": ")[2][:-1],
                )
                continue
            panel = f"{number}. {entry.words} {axes_in_words(grid)}"
            for row, marks in zip(_joined(grid.rows), grid.cells, strict=True):
                for column, mark in zip(_joined(grid.columns), marks, strict=True):
                    if mark:
                        yield section.title, panel, row, column, mark, grid.legend.get(mark, "")


def _joined(headings: Sequence[Axis]) -> list[str]:
    return [" / ".join(labels) for labels in labels_of(headings)]


def _as_text(grid: Grid) -> list[Block]:
    pairs = grid.legend.items()
    legend = [one for mark, words in pairs for one in ("; ", Span(mark, "code"), f" {words}")]
    rows = [[label, *marks] for label, marks in zip(_joined(grid.rows), grid.cells, strict=True)]
    guides = [Paragraph(one) for one in (axes_in_words(grid), legend[1:]) if one]
    return [*guides, Table(["", *_joined(grid.columns)], rows)]


def _laid_out(grid: Grid) -> dict[str, object]:
    """Return what the page's template needs to know of a table."""
    columns = []
    for level, (_, labels) in enumerate(grid.columns):
        span = len(labels_of(grid.columns[level + 1 :]))
        headings = [[brief(one)] if span > 1 else stacked(one) for one in labels]
        columns.append((span, headings * len(labels_of(grid.columns[:level]))))
    fills = fills_of(grid).items()
    return {
        "grid": grid,
        "axes": axes_in_words(grid),
        "styles": {mark: f"background:{fill};color:{ink_on(fill)}" for mark, fill in fills},
        "columns": columns,
        "rows": row_labels(grid),
        "gutters": [max(len(brief(one)) for one in labels) for _, labels in grid.rows] or [0],
    }
