"""A balance report's sections, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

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
from oddsmith.analysis.assessment.findings.faults import UNFAIR
from oddsmith.analysis.balance import slips
from oddsmith.analysis.charts.tables import StrategyTable
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import (
    appendix,
    changes,
    figures,
    findings,
    guesses,
    ordinary_play,
    remedies,
    tables,
)
from oddsmith.reports.balance.publication import Enclosures
from oddsmith.reports.balance.readings import reading_of
from oddsmith.reports.balance.words import listing, quoted
from oddsmith.reports.charts import captions
from oddsmith.reports.charts.chart import Chart
from oddsmith.reports.charts.for_a_phone import blocks_of
from oddsmith.reports.document import Block, Heading, Items, Paragraph, Picture, Span, Text
from oddsmith.reports.output.numbers import gap
from oddsmith.solver.language.rules.settings import as_told, spelled
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.errors import either

_RULE, _SIZES = "rule-of-thumb", "players"
_PRINTED = {
    "skill": ["ladder"],
    "choices": ["options", "mistakes"],
    "mechanics": ["mechanics"],
    "bluffs": ["bluffs"],
    "secrets": ["secrets"],
    "championship": ["ladder"],
    "draw": ["set-ups"],
    "starts": ["starts"],
    "uptake": ["uptake"],
    VARIANTS: ["variants"],
}
"""The tables that are worth reading on the page. All are written as CSV."""
_MISTAKES = (
    Heading("Where the rule of thumb goes wrong", 3),
    Paragraph("These mistakes lose most in all: by what each costs, times how often it comes up."),
)
_LONGEST_PRINTED = 24
_FINE = 1e-6
"""A margin that no printed digit shows."""
_LEFT_OUT = {
    "skill": "the ladder of strategies",
    slips.NAME: "players who make mistakes",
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
    if assessment.too_large:
        changes = "; ".join(assessment.too_large)
        lines.append(f"These changes were not tried, as they would take too long: {changes}.")
    full = "A full report has more: add --full to the command."
    return [*caveats, *([" ".join([*lines, full])] if lines else [])]


class Composition:
    """Sets an assessment as blocks, and collects the tables behind them."""

    def __init__(self, assessment: Assessment) -> None:
        self._assessment, self.enclosures = assessment, Enclosures()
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
        yield from self._card_cost()
        items: list[Text] = [
            [Span(verdict, "strong"), f" {numbers}"] for verdict, numbers in self.findings
        ]
        yield Items(items[: findings.FIRST], "findings")
        yield from (Paragraph(notice, "notice") for notice in notices(assessment))
        if more := items[findings.FIRST :]:
            yield Heading("More findings", 3)
            yield Items(more, "findings", findings.FIRST + 1)
        yield from remedies.section(assessment, self.enclosures)
        if assessment.sensitivity:
            yield Heading(assessment.sensitivity.question)
            yield from self._exhibit(SETTINGS, assessment.sensitivity)
        if assessment.against:
            yield Heading(f"What changes with {assessment.against.names[1]}")
            yield from changes.blocks(assessment.against, self.enclosures, "against")
        for name, measure in assessment.measures.items():
            is_empty = not (measure.figures or any(map(len, measure.tables.values())))
            if name == "mechanics":
                is_empty = self._without_basics(measure)[0].table.empty
            if name not in {*assessment.moved, _RULE} and not is_empty:
                yield Heading(measure.question)
                yield from self._exhibit(name, measure, more=self._more_on(measure))
        if charts := [
            chart for name, chart in assessment.charts.items() if name not in assessment.moved
        ]:
            yield Heading(self._accuracy.worded("Optimal play"))
            yield from (block for chart in charts for block in self._chart(chart))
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

    def _card_cost(self) -> Iterator[Block]:
        card = self._assessment.card
        if card.sections:
            cost = gap(card.cost, card.subject.goal.unit, card.accuracy)
            words = (
                " is one page to play by. "
                f"It costs a player {cost} a {card.span} against best play."
            )
            yield Paragraph(
                [Span("The pocket card", file="card.html"), card.accuracy.worded(words)]
            )

    def _more_on(self, measure: Measure) -> list[str]:
        """Return what a measure's section has to say that rests on others too."""
        assessment = self._assessment
        unfair = [one for one in assessment.prescriptions if one.fault.kind == UNFAIR]
        if measure is assessment.fairness:
            return [line for one in unfair for line in remedies.cure(one, assessment)]
        if measure.name == slips.NAME:
            cures = [line for one in unfair for line in remedies.with_slips(one)]
            return [ordinary_play.WHO, *ordinary_play.finding(assessment), *cures]
        return []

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
            yield from changes.blocks(evidence, self.enclosures, prefix)
        elif isinstance(evidence, Exhibit):
            yield from self._exhibit(evidence.kind, evidence.measure, prefix)
        else:
            yield from self._chart(evidence, prefix)

    def _exhibit(
        self, kind: str, measure: Measure, prefix: str = "", more: Sequence[str] = ()
    ) -> Iterator[Block]:
        worded = measure.accuracy.worded
        shown, basics = self._without_basics(measure) if kind == "mechanics" else (measure, [])
        shown = tables.as_spoken(shown, self._assessment.spoken)
        if reading := " ".join(filter(None, [*reading_of(kind, shown), *basics, *more])):
            yield Paragraph(worded(reading))
        if kind == _RULE:
            yield Items(measure.table["line"].tolist(), "numbered")
        # A lone bar says no more than its sentence, and a flow is clearer as a table.
        is_plain = kind == "flow" or (prefix and kind in ("fairness", _RULE))
        for plot in [] if is_plain else figures.plots_of(kind, shown):
            yield self.enclosures.picture(replace(plot, title=worded(plot.title)), prefix, kind)
        yield from self._tables(kind, shown, prefix)
        notes = [note for note in measure.notes if note not in self._assessment.notes]
        yield from self._small(notes, measure.accuracy)
        if kind != "draw":
            self._enclose(kind, measure, prefix)
        yield from self.enclosures.links()

    def _tables(self, kind: str, measure: Measure, prefix: str) -> Iterator[Block]:
        if kind == _SIZES:
            yield from tables.by_table_size(measure)
        elif kind == "alternatives" and self._assessment.robustness:
            yield from guesses.side_by_side(self._assessment.robustness)
        elif kind == SETTINGS:
            yield from tables.of_each_step(measure)
        elif kind == "flow":
            yield tables.of_a_turn(measure)
        elif kind == slips.NAME and not prefix:
            yield ordinary_play.side_by_side(self._assessment)
        for name in _PRINTED.get(kind, ()):
            if 0 < len(table := measure.tables.get(name, pd.DataFrame())) <= _LONGEST_PRINTED:
                yield from _MISTAKES if name == "mistakes" else ()
                yield tables.readable(tables.in_words(table), measure.units, measure.accuracy)

    def _enclose(self, kind: str, measure: Measure, prefix: str) -> None:
        decimals, every = (
            measure.accuracy.decimals + (not measure.accuracy.is_proven),
            {**measure.tables},
        )
        # What a setting changes is told from figures that have files of their own.
        if measure.figures and kind != SETTINGS:
            listed = pd.DataFrame(
                [{"figure": n, **vars(one)} for n, one in measure.figures.items()]
            )
            error = ["error"] if listed["error"].notna().any().item() else []
            every["figures"] = listed[["figure", "value", *error, "unit", "meaning"]]
        for name, table in every.items():
            self.enclosures.enclose(
                table.round(decimals), self.enclosures.name(prefix, kind, name), name
            )

    def _without_basics(self, mechanics: Measure) -> tuple[Measure, list[str]]:
        basic = judgements.basic_moves(mechanics, self._assessment.measures["fairness"])
        table = mechanics.table[~mechanics.table["mechanic"].isin(basic)]
        told = basic and [f"The game cannot be played without {either(basic)}."]
        return replace(mechanics, tables={"mechanics": table}), told

    def _chart(self, source: Drawable, prefix: str = "") -> Iterator[Block]:
        if isinstance(source, StrategyTable) and source.is_withheld:
            yield Paragraph(captions.why_withheld(source), "notice")
            return
        chart = Chart(source)
        name = self.enclosures.name(prefix, "chart", chart.name)
        self.enclosures.enclose(chart.table, name, "this chart")
        words, small = (
            captions.alternative(source, chart.title),
            partial(blocks_of, source, chart.title),
        )
        yield Picture(name, words, chart.figure, is_page=True, for_a_phone=small)
        yield from self.enclosures.links()
