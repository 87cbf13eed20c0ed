"""The end of a report: the rules that it is about, and how it was made."""

from collections.abc import Iterator

from oddsmith.analysis.assessment.findings import Assessment, verdicts
from oddsmith.analysis.assessment.findings.faults import ALIVE
from oddsmith.analysis.balance import MATCH
from oddsmith.reports.balance.readings import seats_of
from oddsmith.reports.balance.words import quoted
from oddsmith.reports.document import Block, Heading, Items, Paragraph, Span, Table, Text
from oddsmith.reports.document.reading import blocks_of
from oddsmith.reports.output.numbers import difference
from oddsmith.solver.language.game_files import is_file_name
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.parsing import typed


def rules(assessment: Assessment) -> Iterator[Block]:
    book, changed = assessment.book, assessment.changed
    yield Heading("The rules used")
    ours = "" if is_file_name(book.game) else " The rules are in our own words."
    yield Paragraph(book.credit + ours)
    if changed:
        usual = f"The text gives the usual rules. For this report, {assessment.changed_in_words}."
        yield Paragraph(usual, "notice")
    yield from blocks_of(book.text)
    if book.rulings:
        yield Heading("Rulings, where the rulebook is silent or unclear", 3)
        yield from blocks_of("\n".join(f"- {ruling}" for ruling in book.rulings))
    yield Heading("Settings", 3)
    rows: list[list[Text]] = []
    for one in book.settings:
        value = typed(one.value).replace(",", ", ")
        rows.append([one.name, [Span(value, "strong" if one.name in changed else "")], one.about])
    yield Table(["Setting", "Value", "Meaning"], rows)


def method(assessment: Assessment, usual: Accuracy) -> Iterator[Block]:
    accuracy = weakest(measure.accuracy for measure in assessment.measures.values())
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
        f"{how} Accuracy, unless a section gives its own: {usual}. Numbers are "
        "rounded here, and the CSV files have more digits."
    )
    yield Paragraph(
        "The findings' words follow from these limits. A mechanic is dead if it is never better "
        "than the other options. A dead or dominant mechanic counts "
        f"as mended once it is taken, and passed over, {ALIVE:.0%} of the time."
    )
    measures = assessment.measures
    scales = verdicts.scales(measures["fairness"].figures, players, "secrets" in measures)
    if MATCH in assessment.measures:
        scales[0] = verdicts.FAIRNESS[assessment.fairness.figures["seat-1"].unit]
    yield Items([[Span(f"{accuracy.worded(s.of)}:", "strong"), f" {_limits(s)}."] for s in scales])


def _limits(scale: verdicts.Scale) -> str:
    limits = (
        f"{limit:.0%}" if scale.unit == "chance" else difference(limit, scale.unit)
        for limit in scale.limits
    )
    below = (
        f"{quoted(words)} under {limit}" for words, limit in zip(scale.words, limits, strict=False)
    )
    return f"{', '.join(below)}, and otherwise {quoted(scale.words[-1])}"
