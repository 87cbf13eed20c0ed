"""What reports, comparisons and match-ups share: a document, with its tables as files beside it."""

import shlex
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from oddsmith.analysis.results.display import Displayed
from oddsmith.reports.charts.captions import slug
from oddsmith.reports.document import (
    Block,
    Command,
    Document,
    Paragraph,
    Picture,
    Span,
    html,
    markdown,
    spans,
)
from oddsmith.reports.output.destinations import PAPERS, Destination, write_all
from oddsmith.reports.output.encodings import csv_of
from oddsmith.reports.pictures.plots import Plot
from oddsmith.solver.play.planner.plan import method_notes
from oddsmith.solver.runtime.progress import report


@dataclass(frozen=True)
class Order:
    """What was asked for, besides the game and its settings."""

    version: str
    full: bool = False
    title: str | None = None
    paper: str = "a4"
    tolerance: str | None = None
    method: str | None = None


class Enclosures:
    """This names a document's pictures and tables, and makes the links to the tables' files."""

    def __init__(self) -> None:
        self.tables: dict[str, pd.DataFrame] = {}
        self._names, self._unlinked = Counter[str](), list[Span]()

    def name(self, *parts: str) -> str:
        """Return a name for a file, unlike any other."""
        name = slug(" ".join(dict.fromkeys(parts)))
        self._names[name] += 1
        return name + (f"-{self._names[name]}" if self._names[name] > 1 else "")

    def picture(self, plot: Plot, *name: str) -> Picture:
        """Return a plot as a picture, which is drawn narrower for a phone."""
        return Picture(self.name(*name, "figure"), plot.in_words(), plot.figure, plot.for_a_phone)

    def enclose(self, table: pd.DataFrame, name: str, words: str) -> None:
        """Keep a table to be written as CSV. The next `links` call it by some `words`."""
        self.tables[name] = table
        self._unlinked.append(Span(words, file=f"{name}.csv"))

    def links(self) -> Iterator[Paragraph]:
        """Yield a line with links to the tables that were enclosed since the last such line."""
        parts = [part for link in self._unlinked for part in (" · ", link)]
        self._unlinked = []
        if parts:
            yield Paragraph(["As CSV: ", *parts[1:]], "small")


class Publication(Displayed, ABC):
    """A publication is a result that can be written as a page, a PDF or Markdown."""

    title: str
    method: str
    verdict: str
    findings: tuple[str, ...]
    """They are plain sentences, the most important first."""
    notes: tuple[str, ...]
    tables: dict[str, pd.DataFrame]
    """These are all that are written as CSV, by name."""
    files: tuple[Path, ...] = ()

    _order: Order
    _subtitle: str
    _blocks: Sequence[Block]
    _caveats: Sequence[str]
    """Every row of every CSV file has these."""

    @abstractmethod
    def _command(self) -> list[str]:
        """Return the arguments that make it again, less those of its `Order`."""

    def _other_files(self, stem: str) -> Iterator[tuple[str, bytes]]:
        yield from ()

    def _write(self, place: Destination, usual_stem: str) -> None:
        stem = place.stem or usual_stem

        def files() -> Iterator[tuple[str, bytes]]:
            yield from self.contents(stem, place.formats)
            yield from self._other_files(stem)

        self.files = tuple(write_all(place, files()))

    def contents(
        self, stem: str, formats: Sequence[str], links: Mapping[str, str] | None = None
    ) -> Iterator[tuple[str, bytes]]:
        """Yield each file's name and bytes. `links` are those to the other pages of a site."""

        def address(file: str) -> str:
            return file if file in (links or {}).values() else f"{stem}-{file}"

        for kind in formats:
            report("Writing the report")
            blocks = [_linked(block, address, kind == "pdf") for block in self._blocks]
            document = Document(self.title, self._subtitle, [*blocks, *self._colophon(kind)])
            if kind == "pdf":
                from oddsmith.reports.document import pdf

                yield f"{stem}.pdf", pdf.written(document, PAPERS[self._order.paper])
            elif kind == "md":
                yield from markdown.files(document, stem)
            else:
                yield f"{stem}.html", html.written(document, links)
        caveat = " ".join([*method_notes(self.method), *self._caveats])
        for name, table in self.tables.items():
            yield f"{stem}-{name}.csv", csv_of(table.assign(note=caveat) if caveat else table)

    def _colophon(self, kind: str) -> list[Block]:
        order = self._order
        options = {
            "method": order.method,
            "tolerance": order.tolerance,
            "title": order.title,
            "format": kind if kind != "html" else None,
            "paper": order.paper if kind == "pdf" and order.paper != "a4" else None,
        }
        given = [part for name, value in options.items() if value for part in (f"--{name}", value)]
        return [
            Paragraph(f"Made by Oddsmith {order.version}. This command makes it again:"),
            Command(shlex.join(["oddsmith", *self._command(), *given, *["--full"][: order.full]])),
        ]


def _linked(block: Block, address: Callable[[str], str], is_on_paper: bool) -> Block:
    """Give the links to files their addresses. On paper, the files are named instead."""

    def resolved(span: Span) -> Span:
        if span.file and is_on_paper:
            return Span(f"{span.text} ({address(span.file)})")
        return replace(span, link=quote(address(span.file))) if span.file else span

    if isinstance(block, Paragraph):
        return replace(block, text=[*map(resolved, spans(block.text))])
    return block
