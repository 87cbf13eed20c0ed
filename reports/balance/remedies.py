"""A fault, and the change that mends it, in a designer's words."""

from oddsmith.analysis.assessment.findings import Assessment, judgements
from oddsmith.analysis.assessment.findings.faults import DEAD, LONG, UNFAIR
from oddsmith.analysis.assessment.findings.prescriptions import Prescription, withered
from oddsmith.analysis.balance.uses import USE, mechanic_of
from oddsmith.analysis.balance.vitals import DECISIONS, LENGTH, ROLLS, SKILL, TENSION
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import readings
from oddsmith.reports.balance.words import listing, quoted
from oddsmith.reports.document import Table
from oddsmith.reports.output.numbers import entry, with_unit
from oddsmith.solver.language.rules.settings import as_changed, spelled
from oddsmith.solver.runtime.errors import either
from oddsmith.solver.runtime.parsing import typed

_WORTH_TELLING = 0.05
"""A side effect, as a part of what the figure was."""


def label(vitals: Measure, figure: str) -> str:
    if figure.startswith(USE):
        return f"the use of {mechanic_of(vitals, figure)}"
    if figure.startswith(("seat-", "team-")):
        return f"what {figure.replace('-', ' ')} gets"
    return {
        "spread": f"the gap between the {readings.side_of(vitals)}s",
        LENGTH: "the length",
        ROLLS: "the number of rolls",
        DECISIONS: "the number of decisions",
        SKILL: "the cost of playing at random",
    }.get(figure) or _tension(vitals.figures[figure].meaning)


def _tension(meaning: str) -> str:
    return meaning if meaning.startswith("the ") else f"the share of {meaning}"


def told(vitals: Measure, figure: str) -> str:
    is_gap = figure in ("spread", SKILL)
    return readings.gap_of(vitals, figure) if is_gap else readings.said(vitals, figure)


def trouble(one: Prescription) -> str:
    """As a clause."""
    fault, before = one.fault, one.before
    if fault.kind == UNFAIR:
        return f"the game is {judgements.evenness(before)}"
    if fault.kind == LONG:
        return "the game is long"
    state = "dominant" if fault.kind != DEAD else "nearly dead" if before[fault.figure] else "dead"
    return f"{quoted(mechanic_of(before, fault.figure).strip('“”'))} is {state}"


def change(one: Prescription, assessment: Assessment, explained: bool = False) -> str:
    """As an order."""
    about = {own.name: f" ({own.about.rstrip('.')})" for own in assessment.book.settings}
    if not one.head_start:
        return "set " + listing(
            f"{name}{about[name] * explained} to {typed(value)} instead of "
            f"{typed(assessment.settings[name])}"
            for name, value in one.changes.items()
        )
    fairness = assessment.measures["fairness"]
    given = (
        f"{readings.side_of(fairness)} {seat} a head start of "
        + with_unit(amount, fairness.figures["head-start-1"].unit, fairness.accuracy)
        for seat, amount in enumerate(one.head_start, 1)
        if amount
    )
    return f"give {listing(given)}"


def remedy(one: Prescription, assessment: Assessment) -> list[str]:
    lines, fairness = [], assessment.measures["fairness"]
    if one.after and one.helps:
        opening = "To mend it," if one.is_mended else "To lessen it,"
        effect = _moves(one, one.fault.figure)
        lines += [f"{opening} {change(one, assessment)}: that takes {effect}."]
        lines += [*_side_effects(one), *assessment.trial_notes]
        lines += (
            [f"Another way is {either(map(as_changed, one.others[:2]))}."] if one.others else []
        )
        if one.head_start and one.after["spread"] > fairness["spread-evened"] + 1e-9:
            least = readings.gap_of(fairness, "spread-evened")
            lines.append(f"A larger head start can bring the gap to {least}.")
    elif one.after:
        best = as_changed(spelled(one.changes)) or "a head start"
        left = f"{label(one.after, one.fault.figure)} at {told(one.after, one.fault.figure)}"
        nothing = "No harmless change" if one.harmful else "Nothing"
        lines.append(f"{nothing} that was tried mends it: even {best} leaves {left}.")
    elif one.tried:
        lines.append(f"These were tried in vain: {listing(map(as_changed, one.tried))}.")
    elif assessment.has_trials:
        lines.append("The game has no setting that bears on it.")
    else:
        lines.append("The game is too large to search its settings here: try oddsmith tune.")
    if (harmful := one.harmful) and harmful.after:
        harm = listing(_moves(harmful, name) for name in withered(harmful.before, harmful.after))
        instead = as_changed(spelled(harmful.changes))
        lines.append(f"With {instead} it would be mended, but that takes {harm}.")
    if one.fault.kind == UNFAIR and not one.helps:
        lines.append(readings.taking_turns(fairness)[0])
    return lines


def _moves(one: Prescription, figure: str) -> str:
    assert one.after
    way = "up" if one.after[figure] > one.before[figure] else "down"
    return f"{label(one.before, figure)} {way} {span(one.before, one.after, figure)}"


def span(start: Measure, end: Measure, figure: str) -> str:
    first, last = told(start, figure), told(end, figure)
    if (unit := first.partition(" ")[2]) and last.endswith(unit.removesuffix("s") + "s"):
        first = first.removesuffix(f" {unit}")
    return f"from {first} to {last}"


def _side_effects(one: Prescription) -> list[str]:
    before, after = one.before, one.after
    assert after
    names = [n for n in ("spread", LENGTH, SKILL, TENSION) if n in before and n in after]
    if len(names) < 2:
        return []
    uses = (name for name in before if name.startswith(USE) and name in after)
    names += [name for name in uses if not 0.5 * before[name] <= after[name] <= 2 * before[name]]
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


def figures_of(one: Prescription) -> list[str]:
    """Those that both sides have, the fault's own first."""
    shared = (name for name in one.before if one.after and name in one.after)
    kept = (name for name in shared if not name.startswith(("head-start-", "spread-")))
    return sorted(kept, key=lambda name: name != one.fault.figure)


def before_and_after(one: Prescription) -> Table:
    assert one.after
    rows = []
    for name in figures_of(one):
        unit, both = one.before.figures[name].unit, (one.before[name], one.after[name])
        cells = (entry(value, unit, one.after.accuracy, both) for value in both)
        rows.append([heading_of(one.before, name), *cells])
    return Table(["", "As it is", "With the change"], rows, [1, 2])


def heading_of(vitals: Measure, figure: str) -> str:
    unit = vitals.figures[figure].unit
    is_plain = is_share(unit) or figure in (ROLLS, DECISIONS)
    return capital(label(vitals, figure).removeprefix("the ")) + (
        f", in {unit}" if not is_plain else ""
    )
