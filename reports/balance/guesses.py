"""What a report says of the findings that rest on a guess."""

from oddsmith.analysis.assessment.findings.robustness import Robustness
from oddsmith.analysis.balance.uses import USE
from oddsmith.analysis.balance.vitals import DECISIONS, ROLLS
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.reports.balance.remedies import cell_of, heading_of, label, span, told
from oddsmith.reports.balance.words import WITH_INTERVALS, listing, quoted
from oddsmith.reports.document import Block, Paragraph, Span, Table, Text


def reliance(found: Robustness, figure: str) -> str:
    """`figure` is the one of the vitals that a finding is about."""
    figure = "seat-1" if figure == "spread" and figure not in found.usual else figure
    every, others = [found.usual, *found.others.values()], found.against(figure)
    opening = (
        f"This depends on the {found.what}"
        if others
        else f"This holds for all {len(every)} {found.what}s"
    )
    if figure == USE:
        ending = f": it is not so for {listing(map(quoted, others))}" if others else ""
    else:
        ends = sorted((one for one in every if figure in one), key=lambda one: one[figure])
        ending = f": {label(found.usual, figure)} runs {span(ends[0], ends[-1], figure)}"
        ending += ", by simulation" * (figure in ends[0].errors | ends[-1].errors)
        ending = ending if told(ends[0], figure) != told(ends[-1], figure) else ""
    mends = found.mended.get(figure, {})
    failing = [quoted(name) for name, is_mended in mends.items() if not is_mended]
    change = (
        f" The change is not right for {listing(failing)}."
        if failing
        else " The change helps with each."
    )
    return f"{opening}{ending}." + change * bool(failing or (mends and not others))


def side_by_side(found: Robustness) -> list[Block]:
    every = {"assumed": found.usual, **found.others}
    rows: list[list[Text]] = [
        [heading_of(found.usual, name), *(cell_of(one, name) for one in every.values())]
        for name in found.usual
        if name not in (ROLLS, DECISIONS)
    ]
    guesses: list[list[Text]] = [
        [capital(name), [Span(text.partition("=")[2].replace(",", ", "), "code")]]
        for name, text in zip(every, found.table.table["settings"], strict=True)
        if text
    ]
    is_simulated = any(one.errors for one in found.others.values())
    return [
        Table(["", *map(capital, every)], rows, range(1, 1 + len(every))),
        *[Paragraph(WITH_INTERVALS, "small")] * is_simulated,
        Table([capital(found.what), "As it is typed"], guesses),
    ]
