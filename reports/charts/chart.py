"""One strategy chart, in every form."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from oddsmith.analysis.charts.overview import Overview
from oddsmith.analysis.charts.tables import StrategyTable
from oddsmith.analysis.results.sheets import Sheet
from oddsmith.reports.charts import captions
from oddsmith.reports.charts.as_text import document_of
from oddsmith.reports.document import Document, markdown
from oddsmith.reports.output.destinations import FORMATS, Destination, known_format, write_all
from oddsmith.reports.output.encodings import csv_of, our_style, picture_of
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.progress import report

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from oddsmith.reports.pictures.page import Page


class Chart:
    """A page of optimal play, or of other results."""

    _formats: tuple[str, ...] = FORMATS
    method = "exact"
    costs_in_words = ""
    blunders: float | None = None
    """For a card, this is the chance that a game has a mistake of over `blunder_size`."""
    blunder_size: float | None = None
    exploited: float | None = None
    """With hidden dice, this is what an opponent who knows the card can win."""

    def __init__(self, source: StrategyTable | Overview | Sheet) -> None:
        self._source = source
        if isinstance(source, Overview):
            title, table, cost = captions.overview_title(source), source.cells, None
        elif isinstance(source, Sheet):
            title, table, cost = source.title, source.cells, None
        else:
            title, table, cost = source.layout.title, source.readable(), source.cost
        self._describe(source.name, title, source.subject.caveats, table, source.accuracy, cost)

    def _describe(
        self,
        name: str,
        title: str,
        notes: Iterable[str],
        table: pd.DataFrame,
        accuracy: Accuracy,
        cost: float | None,
    ) -> None:
        self.name, self.title, self.accuracy, self.cost = name, title, accuracy, cost
        self.notes = tuple(notes)
        self.table = table.assign(note=" ".join(self.notes)) if self.notes else table
        self.files: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        return f"<Chart {self.name}: {self.title}>"

    def _repr_png_(self) -> bytes:
        return picture_of(self.figure(), "png", dots_per_inch=100)

    def figure(self, ax: Axes | None = None) -> Figure:
        """A new matplotlib figure of the chart; or given `ax`, the chart is drawn to fit there."""
        with our_style():
            return self._page().figure(ax)

    def _page(self) -> Page:
        from oddsmith.reports.charts import figure, overview, sheets

        source = self._source
        if isinstance(source, Sheet):
            return sheets.draw(source)
        return overview.draw(source) if isinstance(source, Overview) else figure.draw(source)

    def markdown(self) -> str:
        return markdown.written(self._document())

    def _document(self) -> Document:
        return document_of(self._source, self.title)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the chart in the format that `path` ends in: png, svg, pdf, csv or md."""
        path = parsing.path("the file", path)
        (content,) = self._contents([known_format(path.suffix, self._formats)])
        place = Destination(path.parent, (), None, parsing.switch("overwrite", overwrite))
        self.files += tuple(write_all(place, [(path.name, content)]))
        return path

    def _contents(self, kinds: Iterable[str]) -> Iterator[bytes]:
        figure = None
        for kind in kinds:
            if kind == "csv":
                yield csv_of(self.table)
            elif kind == "md":
                yield self.markdown().encode()
            else:
                figure = figure or self.figure()
                yield picture_of(figure, kind)


class Charts(dict[str, Chart]):
    """These are a game's charts by name."""

    method = "exact"
    withheld: tuple[str, ...] = ()
    """Each says why a chart that would mislead is left out, and how to mend it."""

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.withheld])


def save_all(charts: list[Chart], place: Destination, prefix: str) -> None:
    """Write some charts in all the formats of a destination."""

    def files() -> Iterator[tuple[str, bytes]]:
        for done, chart in enumerate(charts):
            report("Drawing", done, len(charts))
            alone = place.stem and len(charts) == 1
            stem = place.stem if alone else f"{place.stem or prefix}-{chart.name}"
            names = (f"{stem}.{kind}" for kind in place.formats)
            yield from zip(names, chart._contents(place.formats), strict=True)

    written, each = write_all(place, files()), len(place.formats)
    for number, chart in enumerate(charts):
        chart.files += tuple(written[number * each :][:each])
