"""One strategy chart, in every form."""

from __future__ import annotations

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from analysis.charts import StrategyTable
from analysis.overview import Overview
from analysis.sheets import Sheet
from reports import captions, markdown
from reports.outputs import Destination, known_format, unwritable
from solver.accuracy import Accuracy
from solver.files import replacing
from solver.progress import report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DOTS_PER_INCH = 200
# Without these, the same chart would be a different file every time.
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_STYLE = {"svg.hashsalt": "oddsmith", "pdf.fonttype": 42}


class Chart:
    """A page of optimal play, or of other results."""

    def __init__(self, source: StrategyTable | Overview | Sheet) -> None:
        self._source = source
        if isinstance(source, Overview):
            name, title = f"{source.drawn}s", captions.overview_title(source)
            table, cost = source.cells, None
        elif isinstance(source, Sheet):
            name, title, table, cost = source.name, source.title, source.cells, None
        else:
            name, title = source.name, source.layout.title
            table, cost = source.readable(), source.cost
        self.name: str = name
        self.title: str = title
        self.notes: tuple[str, ...] = tuple(source.subject.caveats)
        self.table: pd.DataFrame = table.assign(note=" ".join(self.notes)) if self.notes else table
        self.accuracy: Accuracy = source.accuracy
        self.cost: float | None = cost
        self.files: list[Path] = []

    def __repr__(self) -> str:
        return f"<Chart {self.name}: {self.title}>"

    def figure(self) -> Figure:
        """A new matplotlib figure of the chart."""
        import matplotlib.style

        from reports import figure, overview, sheets

        source = self._source
        with matplotlib.style.context("default"):
            if isinstance(source, Sheet):
                return sheets.draw(source)
            return overview.draw(source) if isinstance(source, Overview) else figure.draw(source)

    def markdown(self) -> str:
        source = self._source
        if isinstance(source, Sheet):
            return markdown.sheet(source)
        return markdown.overview(source) if isinstance(source, Overview) else markdown.chart(source)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the chart in the format that `path` ends in: png, svg, pdf, csv or md."""
        self._save([Path(path)])
        return Path(path)

    def _save(self, paths: list[Path]) -> None:
        figure = None
        for path in paths:
            kind = known_format(path.suffix)
            if kind == "csv":
                content = self.table.to_csv(index=False, lineterminator="\n").encode()
            elif kind == "md":
                content = self.markdown().encode()
            else:
                figure = figure or self.figure()
                content = _picture(figure, kind)
            try:
                with replacing(path) as file:
                    file.write(content)
            except OSError as error:
                raise unwritable(path, error) from None
            self.files.append(path)


def save_all(charts: list[Chart], place: Destination, prefix: str) -> None:
    for done, chart in enumerate(charts):
        report("Drawing", done, len(charts))
        name = f"{place.stem or prefix}-{chart.name}"
        if place.stem and len(charts) == 1:
            name = place.stem
        chart._save([place.folder / f"{name}.{kind}" for kind in place.formats])


def _picture(figure: Figure, kind: str) -> bytes:
    import matplotlib.style

    content = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]):
        figure.savefig(content, format=kind, dpi=_DOTS_PER_INCH, metadata=_UNDATED.get(kind))
    return content.getvalue()
