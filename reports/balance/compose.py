"""A balance report's sections, in order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from oddsmith.analysis.analysts.base import Drawable
from oddsmith.analysis.findings import VARIANTS, Assessment, Evidence, Exhibit, verdicts
from oddsmith.analysis.findings.comparison import Compared
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import figures, findings, tables
from oddsmith.reports.balance.plots import Plot
from oddsmith.reports.balance.readings import reading_of, seats_of
from oddsmith.reports.balance.words import capital, listing, quoted
from oddsmith.reports.charts import captions
from oddsmith.reports.charts.chart import Chart
from oddsmith.reports.document import Block, Heading, Items, Paragraph, Picture, Span, Table, Text
from oddsmith.reports.document.reading import blocks_of
from oddsmith.reports.output.numbers import difference
from oddsmith.solver.description.settings import spelled
from oddsmith.solver.games.game_files import is_file_name
from oddsmith.solver.reading.parsing import typed
from oddsmith.solver.runtime.accuracy import weakest

_RULE, _SIZES = "rule-of-thumb", "players"
_OWN = "these rules"
_PRINTED = {
    "skill": ["ladder"],
    "choices": ["options", "mistakes"],
    "mechanics": ["mechanics"],
    "bluffs": ["bluffs"],
    "draw": ["set-ups"],
    "starts": ["starts"],
    "uptake": ["uptake"],
    VARIANTS: ["variants"],
}
"""The tables that are worth reading on the page. All are written as CSV."""
_LONGEST_PRINTED = 24
_LEFT_OUT = {
    "skill": "the ladder of strategies",
    "mechanics": "the worth of each mechanic",
    VARIANTS: "other rulings and variants",
}


def notices(assessment: Assessment) -> list[str]:
    """What a reader must know before trusting the findings."""
    caveats = dict.fromkeys(
        [*assessment.notes, *(assessment.against.notes if assessment.against else ())]
    )
    lines = []
    if assessment.sample:
        lines.append(
            "Fairness covers every draw. The other measures are for one, "
            f"{spelled(assessment.sample)}."
        )
    if assessment.left_out:
        parts = listing(_LEFT_OUT.get(name, quoted(name)) for name in assessment.left_out)
        lines.append(f"To save time, this report leaves out {parts}.")
    full = "A full report has everything: add --full to the command, or run make full."
    return [*caveats, *([" ".join([*lines, full])] if lines else [])]


class Composition:
    """Sets an assessment as blocks, and collects the tables behind them."""

    def __init__(self, assessment: Assessment) -> None:
        self._assessment, self._names = assessment, Counter[str]()
        self.tables: dict[str, pd.DataFrame] = {}
        self._accuracy = weakest(measure.accuracy for measure in assessment.measures.values())
        self.findings = findings.findings(assessment)
        self.blocks = list(self._sections())

    def _sections(self) -> Iterator[Block]:
        assessment = self._assessment
        yield Heading("Findings")
        yield Items(
            [[Span(verdict, "strong"), f" {numbers}"] for verdict, numbers in self.findings],
            "findings",
        )
        yield from (Paragraph(notice, "notice") for notice in notices(assessment))
        if assessment.against:
            yield Heading(f"What changes with {assessment.against.name}")
            yield from self._comparison(assessment.against, "against")
        for name, measure in assessment.measures.items():
            is_empty = not (measure.figures or any(map(len, measure.tables.values())))
            if name not in {*assessment.moved, _RULE} and not is_empty:
                yield Heading(measure.question)
                yield from self._exhibit(name, measure)
        if charts := [
            chart for name, chart in assessment.charts.items() if name not in assessment.moved
        ]:
            yield Heading(self._accuracy.worded("Optimal play"))
            yield from map(self._chart, charts)
        yield Heading(assessment.measures[_RULE].question)
        yield from self._exhibit(_RULE, assessment.measures[_RULE])
        for topic in assessment.topics:
            yield Heading(topic.title)
            yield Paragraph(topic.about)
            for evidence in topic.evidence:
                yield from self._evidence(evidence, captions.slug(topic.title))
        if assessment.tables:
            yield Heading(assessment.tables.question)
            yield from self._exhibit(_SIZES, assessment.tables)
        if assessment.variants:
            yield Heading(assessment.variants.question)
            yield from self._exhibit(VARIANTS, assessment.variants)
        yield from self._rules()
        yield from self._method()

    def _evidence(self, evidence: Evidence, prefix: str) -> Iterator[Block]:
        if isinstance(evidence, Compared):
            yield from self._comparison(evidence, prefix)
        elif isinstance(evidence, Exhibit):
            yield from self._exhibit(evidence.kind, evidence.measure, prefix)
        else:
            yield self._chart(evidence, prefix)

    def _name(self, *parts: str) -> str:
        """For a file, and unlike any other."""
        name = captions.slug(" ".join(dict.fromkeys(parts)))
        self._names[name] += 1
        return name + (f"-{self._names[name]}" if self._names[name] > 1 else "")

    def _plot(self, plot: Plot, *name: str) -> Picture:
        return Picture(self._name(*name, "figure"), plot.in_words(), plot.figure)

    def _exhibit(self, kind: str, measure: Measure, prefix: str = "") -> Iterator[Block]:
        worded = measure.accuracy.worded
        yield Paragraph(worded(" ".join(filter(None, reading_of(kind, measure)))))
        if kind == _RULE:
            yield Items(measure.table["line"].tolist(), "numbered")
        # A lone bar says no more than its sentence, so a topic does without.
        plots = [] if prefix and kind in ("fairness", _RULE) else figures.plots_of(kind, measure)
        for plot in plots:
            yield self._plot(replace(plot, title=worded(plot.title)), prefix, kind)
        if kind == _SIZES:
            yield from tables.by_table_size(measure)
        decimals = measure.accuracy.decimals + (not measure.accuracy.is_proven)
        for name, table in measure.tables.items():
            if kind != "draw":
                self.tables[self._name(prefix, kind, name)] = table.round(decimals)
            if name in _PRINTED.get(kind, ()) and 0 < len(table) <= _LONGEST_PRINTED:
                yield tables.readable(table, measure.units, measure.accuracy)
        if measure.figures and kind != "draw":
            listed = pd.DataFrame(
                [{"figure": n, **vars(one)} for n, one in measure.figures.items()]
            )
            error = ["error"] if listed["error"].notna().any().item() else []
            columns = ["figure", "value", *error, "unit", "meaning"]
            self.tables[self._name(prefix, kind, "figures")] = listed[columns].round(decimals)
        notes = [note for note in measure.notes if note not in self._assessment.notes]
        yield Paragraph(" ".join([*notes, f"Accuracy: {measure.accuracy}."]), "small")

    def _chart(self, source: Drawable, prefix: str = "") -> Picture:
        chart = Chart(source)
        name = self._name(prefix, "chart", chart.name)
        self.tables[name] = chart.table
        return Picture(name, captions.alternative(source, chart.title), chart.figure, is_page=True)

    def _comparison(self, compared: Compared, prefix: str) -> Iterator[Block]:
        worded = compared.accuracy.worded
        reading = worded(" ".join(findings.what_changed(compared)))
        if not compared.changes:
            yield Paragraph(reading)
            return
        names = _OWN, compared.name
        opening = f"{capital(findings.differences(compared))}. " if prefix == "against" else ""
        yield Paragraph(opening + reading)
        for plot in figures.side_by_side(compared, names):
            yield self._plot(replace(plot, title=worded(plot.title)), prefix)
        yield tables.side_by_side(compared, names)
        table = compared.table.round(compared.accuracy.decimals)
        self.tables[self._name(prefix, "comparison")] = table.assign(against=compared.name)
        yield Paragraph(
            f"A change in a percentage is in points. Accuracy: {compared.accuracy}.", "small"
        )

    def _rules(self) -> Iterator[Block]:
        book, changed = self._assessment.book, self._assessment.changed
        yield Heading("The rules used")
        ours = "" if is_file_name(book.game) else " The rules are in our own words."
        yield Paragraph(book.credit + ours)
        if changed:
            yield Paragraph(
                f"The text gives the usual numbers. This report has {spelled(changed)}.", "notice"
            )
        yield from blocks_of(book.text)
        if book.rulings:
            yield Heading("Rulings, where the rulebook is silent or unclear", 3)
            yield from blocks_of("\n".join(f"- {ruling}" for ruling in book.rulings))
        yield Heading("Settings", 3)
        rows: list[list[Text]] = []
        for one in book.settings:
            value = typed(one.value).replace(",", ", ")
            rows.append(
                [one.name, [Span(value, "strong" if one.name in changed else "")], one.about]
            )
        yield Table(["Setting", "Value", "Meaning"], rows)

    def _method(self) -> Iterator[Block]:
        assessment, accuracy = self._assessment, self._accuracy
        players = len(seats_of(assessment.measures["fairness"]))
        if assessment.method != "exact":
            how = (
                "The game was not solved. Values were fitted to it by self-play, and everyone "
                "plays by those, unless a section says otherwise. The numbers come from seeded "
                "games, and the CSV files have each figure's interval."
            )
        else:
            how = (
                "The game was solved, and each number is computed from that solution unless it is "
                "called simulated. Unless a section says otherwise, everyone plays their best."
            )
            if players > 2:
                how += " That is one equilibrium, and there may be others."
        yield Heading("How this was made")
        yield Paragraph(
            f"{how} The weakest accuracy among the measures is: {accuracy}. Numbers are rounded "
            "here, and the CSV files have more digits."
        )
        yield Paragraph("The findings' words follow from these limits.")
        first = assessment.measures["fairness"].figures["seat-1"]
        scales = verdicts.scales(first.unit, first.value, players)
        yield Items(
            [[Span(f"{accuracy.worded(s.of)}:", "strong"), f" {_limits(s)}."] for s in scales]
        )


def _limits(scale: verdicts.Scale) -> str:
    limits = (
        f"{limit:.0%}" if scale.unit == "chance" else difference(limit, scale.unit)
        for limit in scale.limits
    )
    below = (
        f"{quoted(words)} under {limit}" for words, limit in zip(scale.words, limits, strict=False)
    )
    return f"{', '.join(below)}, and otherwise {quoted(scale.words[-1])}"
