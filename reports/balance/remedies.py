"""A fault, and the change that mends it, in a designer's words."""

from collections.abc import Iterator

import pandas as pd

from oddsmith.analysis.assessment.findings import Assessment, judgements, verdicts
from oddsmith.analysis.assessment.findings.faults import DEAD, LONG, UNFAIR
from oddsmith.analysis.assessment.findings.prescriptions import HEAD_START, Prescription
from oddsmith.analysis.balance import series, slips
from oddsmith.analysis.balance.uses import USE, mechanic_of
from oddsmith.analysis.balance.vitals import DECISIONS, LENGTH, ROLLS, SKILL, TENSION
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import readings
from oddsmith.reports.balance.publication import Enclosures
from oddsmith.reports.balance.words import listing, quoted
from oddsmith.reports.document import Block, Heading, Items, Paragraph, Table
from oddsmith.reports.output.numbers import difference, estimate, gap, number, size_of, with_unit
from oddsmith.solver.runtime.accuracy import stated

_WORTH_TELLING = 0.05
"""A side effect, as a part of what the figure was."""
_MOST_HARMS_TOLD = 2
_GAPS = ("spread", SKILL)
_HOW = (
    "Each change was measured alone, with play adapted to it. A head start comes first, as it "
    "changes no rule. Otherwise the smallest change is taken that does no harm."
)


def label(vitals: Measure, figure: str) -> str:
    """Return the name of one of a game's vitals, as it stands in a sentence."""
    if figure.startswith(USE):
        return f"the use of {mechanic_of(vitals, figure)}"
    where = " in one hand" if vitals.span == "hand" else ""
    if figure.startswith(("seat-", "team-")):
        return f"what {figure.replace('-', ' ')} gets{where}"
    return {
        "spread": f"the gap between the {readings.side_of(vitals)}s{where}",
        LENGTH: "the length of a hand" if where else "the length",
        ROLLS: "the number of rolls",
        DECISIONS: "the number of decisions",
        SKILL: "the cost of playing at random",
    }.get(figure) or readings.tension_in_words(vitals.figures[figure].meaning)


def told(vitals: Measure, figure: str) -> str:
    """Return one of a game's vitals with its unit."""
    return readings.gap_of(vitals, figure) if figure in _GAPS else readings.said(vitals, figure)


def cell_of(vitals: Measure, figure: str) -> str:
    """Return one of a game's vitals for a table, under its `heading_of`."""
    if figure not in vitals:
        return "–"
    one, write = vitals.figures[figure], size_of if figure in _GAPS else number
    if one.error and vitals.accuracy.is_proven:
        return estimate(one.value, one.unit, one.error, figure in _GAPS)
    return write(one.value, one.unit, vitals.accuracy)


def heading_of(vitals: Measure, figure: str) -> str:
    """Return the name of one of a game's vitals for a table, with its unit."""
    words, unit = capital(label(vitals, figure).removeprefix("the ")), vitals.figures[figure].unit
    if is_share(unit):
        return f"{words}, in % points" if figure in _GAPS else words
    return words if figure in (ROLLS, DECISIONS) else f"{words}, in {unit}"


def span(start: Measure, end: Measure, figure: str) -> str:
    """Say from what to what a figure goes."""
    return readings.from_to(told(start, figure), told(end, figure))


def trouble(one: Prescription) -> str:
    """Say what is wrong, as a clause."""
    fault, before = one.fault, one.before
    if fault.kind == UNFAIR:
        return f"the game is {judgements.evenness(before)}"
    if fault.kind == LONG:
        return "the game is long"
    state = "dominant" if fault.kind != DEAD else "nearly dead" if before[fault.figure] else "dead"
    return f"{subject(one)} is {state}"


def change(one: Prescription, assessment: Assessment) -> str:
    """Say what to change, as an order."""
    if not one.head_start:
        return assessment.change_in_words(one.changes)
    fairness = assessment.measures["fairness"]
    given = (
        f"{readings.side_of(fairness)} {seat} a head start of "
        + with_unit(amount, fairness.figures["head-start-1"].unit, fairness.accuracy)
        for seat, amount in enumerate(one.head_start, 1)
        if amount
    )
    return f"give {listing(given)}"


def subject(one: Prescription) -> str:
    """Return what a fault is about, as a noun."""
    usual = {UNFAIR: "the gap between the seats", LONG: "the length"}
    return usual.get(one.fault.kind) or quoted(
        mechanic_of(one.before, one.fault.figure).strip("“”")
    )


def last_resort(one: Prescription, assessment: Assessment) -> list[str]:
    """Return what a designer can do about a fault where no setting helps."""
    if one.fault.kind == UNFAIR:
        is_drawn_already = series.NAME in assessment.measures
        return [] if is_drawn_already else ["Drawing lots for the seats would even it."]
    if one.fault.kind == LONG:
        return []
    way = "stronger, or take it out" if one.fault.kind == DEAD else "weaker"
    return [f"Make {subject(one)} {way}."]


def cure(one: Prescription, assessment: Assessment) -> list[str]:
    """Return the sentences that prescribe, which every section quotes that mentions a cure."""
    if not (one.after and one.helps):
        return last_resort(one, assessment)
    opening = "To mend it," if one.is_mended else "To lessen it,"
    return [f"{opening} {change(one, assessment)}. That takes {_moves(one, one.fault.figure)}."]


def remedy(one: Prescription, assessment: Assessment) -> list[str]:
    """Return the cure, or else what came of the search for one."""
    if one.after and one.helps:
        return cure(one, assessment)
    if one.turned_down:
        lines = [
            "No harmless change that was tried mends it.",
            _turned_down(
                min(one.turned_down, key=lambda own: (own.steps, own.left)), assessment, one
            ),
        ]
    elif one.after:
        lines = [f"Nothing that was tried mends it: {_even_if(one, assessment)}."]
    elif one.tried:
        lines = ["Nothing that was tried helps."]
    elif one.was_sought:
        lines = ["No setting was found that bears on it."]
    else:
        lines = ["A search of the settings would take too long here: try oddsmith tune."]
    return [*lines, *cure(one, assessment)]


def _even_if(one: Prescription, assessment: Assessment) -> str:
    assert one.after
    left = f"{label(one.before, one.fault.figure)} is {told(one.after, one.fault.figure)}"
    return f"even if you {change(one, assessment)}, {left}"


def _turned_down(one: Prescription, assessment: Assessment, taken: Prescription) -> str:
    assert one.after
    figure, only = one.fault.figure, " only" if one.changes.items() < taken.changes.items() else ""
    harms = one.harms[:_MOST_HARMS_TOLD]
    simulated = (
        f" In that, {label(one.after, name)} is simulated, to within "
        f"{difference(stated('simulated', error).margin, one.after.figures[name].unit)}."
        for name, error in one.after.errors.items()
        if name in (figure, *harms)
    )
    return (
        f"If you{only} {change(one, assessment)}, {label(one.before, figure)} is "
        f"{told(one.after, figure)}. That was turned down, as it "
        f"{listing(_harm(one, name) for name in harms)}.{''.join(simulated)}"
    )


def _harm(one: Prescription, figure: str) -> str:
    assert one.after
    if figure not in one.after or figure not in one.before:
        having = one.before if figure in one.before else one.after
        thing = mechanic_of(having, figure) if figure.startswith(USE) else label(having, figure)
        return f"leaves no real choice about {thing}"
    verdict = f", which is {judgements.evenness(one.after)}" if figure == "spread" else ""
    return f"takes {_moves(one, figure)}{verdict}"


def _moves(one: Prescription, figure: str) -> str:
    assert one.after
    way = "up" if one.after[figure] > one.before[figure] else "down"
    return f"{label(one.before, figure)} {way} {span(one.before, one.after, figure)}"


def _side_effects(one: Prescription) -> list[str]:
    before, after = one.before, one.after
    assert after
    names = [n for n in ("spread", LENGTH, SKILL, TENSION) if n in before and n in after]
    if len(names) < 2:
        return []
    uses = (name for name in before if name.startswith(USE) and name in after)
    names += [
        name
        for name in uses
        if abs(after[name] - before[name]) > min(_WORTH_TELLING, before[name] / 2)
    ]
    # A head start makes a comeback of every win by the others.
    names = [name for name in names if name not in (one.fault.figure, one.head_start and TENSION)]
    moved = [
        _moves(one, name)
        for name in names
        if abs(after[name] - before[name]) > _WORTH_TELLING * abs(before[name])
        and (name != "spread" or _is_felt(before, after))
    ]
    if not moved:
        return ["It has no side effect to speak of."]
    return [f"It also takes {listing(moved)}."]


def _is_felt(before: Measure, after: Measure) -> bool:
    is_wide = abs(after["spread"] - before["spread"]) > judgements.a_point(before) / 2
    return is_wide or judgements.evenness(before) != judgements.evenness(after)


def with_slips(one: Prescription) -> list[str]:
    """Say whether a change that evens the seats does so for casual players too."""
    if one.with_slips is None or not one.after:
        return []
    first = one.after.figures["seat-1"]
    word = verdicts.scale_for(verdicts.FAIRNESS, one.after.figures)(one.with_slips)
    left = gap(one.with_slips, first.unit, one.after.accuracy)
    return [
        f"If everyone takes a random option {slips.CASUAL} times in 100, the prescribed change "
        f"leaves a gap of {left}, which is {word}."
    ]


def _figures_of(one: Prescription) -> list[str]:
    """Those that both sides have, the fault's own first."""
    shared = (name for name in one.before if one.after and name in one.after)
    kept = (name for name in shared if not name.startswith(("head-start-", "spread-")))
    return sorted(kept, key=lambda name: name != one.fault.figure)


def section(assessment: Assessment, enclosures: Enclosures) -> Iterator[Block]:
    """Yield the section on what to change, if anything was searched for."""
    if not (searched := [one for one in assessment.prescriptions if one.after or one.tried]):
        return
    yield Heading("What to change")
    yield Paragraph(_HOW)
    for one in searched:
        if one.after and one.helps:
            yield from _prescribed(one, assessment, enclosures)
        else:
            yield Heading(f"{capital(trouble(one))}: no cure was found", 3)
            best = (
                one.after
                and f"Of the harmless changes, the best is not enough: {_even_if(one, assessment)}."
            )
            nothing = "No harmless change" if one.turned_down else "Nothing"
            lines = [best or f"{nothing} that was tried helps.", *cure(one, assessment)]
            yield Paragraph(" ".join(lines))
        yield from map(Paragraph, _why_no_head_start(one))
        if one.turned_down:
            yield Paragraph("These would do as well or better, but do harm:")
            yield Items([_turned_down(other, assessment, one) for other in one.turned_down])
        if one.tried:
            name = enclosures.name("tried", one.fault.figure)
            enclosures.enclose(_all_tried(one), name, "all that was tried")
        yield from enclosures.links()


def _all_tried(one: Prescription) -> pd.DataFrame:
    rows = [(change, after.value, after.error) for change, after in one.tried.items()]
    table = pd.DataFrame(rows, columns=["settings", one.fault.figure, "error"])
    return table.dropna(axis=1, how="all").round(one.before.accuracy.decimals)


def _why_no_head_start(one: Prescription) -> list[str]:
    if one.head_start or HEAD_START not in one.tried:
        return []
    least = one.tried[HEAD_START].value
    if least >= one.before["spread"] - 1e-9:
        return ["A head start does not help: even the smallest leaves the gap no narrower."]
    left = gap(least, one.before.figures["spread"].unit, one.before.accuracy)
    return [f"A head start does less: the best leaves a gap of {left}."]


def _prescribed(
    one: Prescription, assessment: Assessment, enclosures: Enclosures
) -> Iterator[Block]:
    before, after, order = one.before, one.after, change(one, assessment)
    assert after
    yield Heading(capital(order), 3)
    goal = "This mends" if one.is_mended else "This helps with, but does not mend,"
    lines = [f"{goal} the finding that {trouble(one)}.", *_side_effects(one), *with_slips(one)]
    yield Paragraph(" ".join(lines))
    names = _figures_of(one)
    cells = [[heading_of(before, n), cell_of(before, n), cell_of(after, n)] for n in names]
    yield Table(["", "As it is", "With the change"], cells, [1, 2])
    rows = [(name, before.figures[name].unit, before[name], after[name]) for name in names]
    table = pd.DataFrame(rows, columns=["figure", "unit", "before", "after"])
    table = table.round(after.accuracy.decimals).assign(change=order)
    enclosures.enclose(table, enclosures.name("change", one.fault.figure), "before and after")
