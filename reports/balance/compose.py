"""A balance report's sections, in order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from oddsmith.analysis.analysts.base import Drawable
from oddsmith.analysis.assessment.findings import (
    SETTINGS,
    VARIANTS,
    Assessment,
    Evidence,
    Exhibit,
    judgements,
)
from oddsmith.analysis.assessment.findings.comparison import Compared
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.charts.tables import StrategyTable
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import appendix, figures, findings, guesses, remedies, tables
from oddsmith.reports.balance.readings import reading_of
from oddsmith.reports.balance.words import listing, quoted
from oddsmith.reports.charts import captions
from oddsmith.reports.charts.chart import Chart
from oddsmith.reports.document import Block, Heading, Items, Paragraph, Picture, Span, Text
from oddsmith.reports.pictures.plots import Plot
from oddsmith.solver.language.rules.settings import as_changed, as_told, spelled
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.errors import either

_RULE, _SIZES = "rule-of-thumb", "players"
_OWN = "these rules"
_PRINTED = {
    "skill": ["ladder"],
    "choices": ["options", "mistakes"],
    "mechanics": ["mechanics"],
    "bluffs": ["bluffs"],
    "championship": ["ladder"],
    "draw": ["set-ups"],
    "starts": ["starts"],
    "uptake": ["uptake"],
    VARIANTS: ["variants"],
}
"""The tables that are worth reading on the page. All are written as CSV."""
_LONGEST_PRINTED = 24
_FINE = 1e-6
"""A margin that no printed digit shows."""
_LEFT_OUT = {
    "skill": "the ladder of strategies",
    "mechanics": "the worth of each mechanic",
    VARIANTS: "other rulings and variants",
    SETTINGS: "what each setting does",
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
            f"{as_told(spelled(assessment.sample))}."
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
        is_proven = assessment.measures["fairness"].accuracy.is_proven
        alike = (one.accuracy for one in assessment.measures.values())
        self._usual = [weakest(one for one in alike if one.is_proven == is_proven)]
        """The accuracy of all that does not state its own."""
        self.verdict = self._accuracy.worded(findings.verdict(assessment))
        self.findings = findings.findings(assessment)
        self.blocks = list(self._sections())

    def _sections(self) -> Iterator[Block]:
        assessment = self._assessment
        yield Heading("Findings")
        yield Paragraph([Span(self.verdict, "strong")])
        items: list[Text] = [
            [Span(verdict, "strong"), f" {numbers}"] for verdict, numbers in self.findings
        ]
        yield Items(items[: findings.FIRST], "findings")
        yield from (Paragraph(notice, "notice") for notice in notices(assessment))
        if more := items[findings.FIRST :]:
            yield Heading("More findings", 3)
            yield Items(more, "findings", findings.FIRST + 1)
        yield from self._prescriptions()
        if assessment.sensitivity:
            yield Heading(assessment.sensitivity.question)
            yield from self._exhibit(SETTINGS, assessment.sensitivity)
        if assessment.against:
            yield Heading(f"What changes with {assessment.against.name}")
            yield from self._comparison(assessment.against, "against")
        for name, measure in assessment.measures.items():
            is_empty = not (measure.figures or any(map(len, measure.tables.values())))
            if name == "mechanics":
                is_empty = self._without_basics(measure)[0].table.empty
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
        yield from appendix.rules(assessment)
        yield from appendix.method(assessment, weakest(self._usual))

    def _prescriptions(self) -> Iterator[Block]:
        assessment = self._assessment
        if not (searched := [one for one in assessment.prescriptions if one.after or one.tried]):
            return
        yield Heading("What to change")
        yield Paragraph("Each change was measured alone, with play adapted to it.")
        for one in searched:
            tried = [f"Tried: {'; '.join(map(as_changed, one.tried))}."] if one.tried else []
            if not (one.after and one.helps):
                yield Heading(f"{capital(remedies.trouble(one))}: no cure was found", 3)
                yield Paragraph(" ".join([*tried, *assessment.trial_notes]))
                continue
            yield Heading(capital(remedies.change(one, assessment)), 3)
            goal = "This mends" if one.is_mended else "This helps with, but does not mend,"
            yield Paragraph(f"{goal} the finding that {remedies.trouble(one)}.")
            yield remedies.before_and_after(one)
            yield from self._small([*tried, *assessment.trial_notes], one.after.accuracy)
            rows = [
                (name, one.before.figures[name].unit, one.before[name], one.after[name])
                for name in remedies.figures_of(one)
            ]
            table = pd.DataFrame(rows, columns=["figure", "unit", "before", "after"])
            self.tables[self._name("change", one.fault.figure)] = table.round(
                one.after.accuracy.decimals
            ).assign(change=remedies.change(one, assessment))

    def _small(self, notes: list[str], accuracy: Accuracy) -> Iterator[Block]:
        usual = self._usual[0]
        if accuracy.is_proven != usual.is_proven or accuracy.margin > max(2 * usual.margin, _FINE):
            notes = [*notes, f"Accuracy here: {accuracy}."]
        else:
            self._usual.append(accuracy)
        if notes:
            yield Paragraph(" ".join(notes), "small")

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
        shown, basics = self._without_basics(measure) if kind == "mechanics" else (measure, [])
        shown = tables.as_spoken(shown, self._assessment.spoken)
        if reading := " ".join(filter(None, [*reading_of(kind, shown), *basics])):
            yield Paragraph(worded(reading))
        if kind == _RULE:
            yield Items(measure.table["line"].tolist(), "numbered")
        # A lone bar says no more than its sentence, so a topic does without.
        plots = [] if prefix and kind in ("fairness", _RULE) else figures.plots_of(kind, shown)
        for plot in plots:
            yield self._plot(replace(plot, title=worded(plot.title)), prefix, kind)
        if kind == _SIZES:
            yield from tables.by_table_size(measure)
        if kind == "alternatives" and self._assessment.robustness:
            yield from guesses.side_by_side(self._assessment.robustness)
        decimals = measure.accuracy.decimals + (not measure.accuracy.is_proven)
        for name, table in measure.tables.items():
            if kind != "draw":
                self.tables[self._name(prefix, kind, name)] = table.round(decimals)
            if name in _PRINTED.get(kind, ()) and 0 < len(shown.tables[name]) <= _LONGEST_PRINTED:
                yield tables.readable(
                    tables.in_words(shown.tables[name]), measure.units, measure.accuracy
                )
        if measure.figures and kind != "draw":
            listed = pd.DataFrame(
                [{"figure": n, **vars(one)} for n, one in measure.figures.items()]
            )
            error = ["error"] if listed["error"].notna().any().item() else []
            columns = ["figure", "value", *error, "unit", "meaning"]
            self.tables[self._name(prefix, kind, "figures")] = listed[columns].round(decimals)
        notes = [note for note in measure.notes if note not in self._assessment.notes]
        yield from self._small(notes, measure.accuracy)

    def _without_basics(self, mechanics: Measure) -> tuple[Measure, list[str]]:
        basic = judgements.basic_moves(mechanics, self._assessment.measures["fairness"])
        table = mechanics.table[~mechanics.table["mechanic"].isin(basic)]
        told = basic and [f"The game cannot be played without {either(basic)}."]
        return replace(mechanics, tables={"mechanics": table}), told

    def _chart(self, source: Drawable, prefix: str = "") -> Block:
        if isinstance(source, StrategyTable) and source.is_withheld:
            return Paragraph(captions.why_withheld(source), "notice")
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
        yield from self._small(["A change in a percentage is in points."], compared.accuracy)
