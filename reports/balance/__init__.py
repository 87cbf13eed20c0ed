"""The balance report."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oddsmith.analysis.assessment.findings import Assessment
from oddsmith.analysis.results.display import Displayed
from oddsmith.reports.balance.compose import Composition, notices
from oddsmith.reports.document import Block, Command, Document, Paragraph, html, markdown
from oddsmith.reports.output.destinations import PAPERS
from oddsmith.reports.output.encodings import csv_of
from oddsmith.solver.language.game_files import in_a_command
from oddsmith.solver.language.rules.settings import as_options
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


class Report(Displayed):
    """The result of `report`."""

    def __init__(self, assessment: Assessment, order: Order) -> None:
        self._assessment, self._order, self._composed = assessment, order, Composition(assessment)
        self.game, self.rules = assessment.book.game, dict(assessment.settings)
        self.method = assessment.method
        self.title = order.title or assessment.book.title
        self.verdict = self._composed.verdict
        self.prescriptions = tuple(one.plain() for one in assessment.prescriptions)
        """For each fault: the change that was found, and the figures before and after."""
        self.findings = tuple(" ".join(finding).strip() for finding in self._composed.findings)
        """In plain sentences, the most important first."""
        self.measures = assessment.measures
        self.tables = self._composed.tables
        """All that are written as CSV, by name."""
        self.notes = tuple(notices(assessment))
        self.files: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        return f"<Report on {self.game}: {self.findings[0]}>"

    def contents(
        self, stem: str, formats: Sequence[str], links: Mapping[str, str] | None = None
    ) -> Iterator[tuple[str, bytes]]:
        """Each file's name and bytes."""
        for kind in formats:
            report("Writing the report")
            document = self._document(kind)
            if kind == "pdf":
                from oddsmith.reports.document import pdf

                yield f"{stem}.pdf", pdf.written(document, PAPERS[self._order.paper])
            elif kind == "md":
                yield from markdown.files(document, stem)
            else:
                yield f"{stem}.html", html.written(document, links)
        caveat = " ".join([*method_notes(self.method), *self._assessment.book.notes])
        for name, table in self.tables.items():
            yield f"{stem}-{name}.csv", csv_of(table.assign(note=caveat) if caveat else table)

    def _document(self, kind: str) -> Document:
        assessment, order, players = self._assessment, self._order, self.rules["players"]
        command = ["oddsmith", "report", in_a_command(self.game), *as_options(assessment.changed)]
        options = {
            "against": assessment.against and assessment.against.name,
            "method": order.method,
            "tolerance": order.tolerance,
            "title": order.title,
            "format": kind != "html" and kind,
            "paper": kind == "pdf" and order.paper != "a4" and order.paper,
        }
        command += [
            part for name, value in options.items() if value for part in (f"--{name}", value)
        ]
        about = [
            "Balance report",
            order.title and assessment.book.title,
            "solo" if players == 1 else f"{players} players",
            assessment.changed.keys() - {"players"} and "with changed settings",
        ]
        colophon: list[Block] = [
            Paragraph(f"Made by Oddsmith {order.version}. This command makes it again:"),
            Command(shlex.join([*command, *(["--full"] if order.full else [])])),
        ]
        return Document(
            self.title,
            " · ".join(str(part) for part in about if part),
            [*self._composed.blocks, *colophon],
        )
