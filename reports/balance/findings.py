"""The sentences that open a report, the most important first."""

from oddsmith.analysis.findings import Assessment
from oddsmith.analysis.findings.comparison import Compared
from oddsmith.analysis.findings.judgements import is_uneven, matters
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import readings
from oddsmith.reports.balance.readings import gap_of, said
from oddsmith.reports.balance.words import capital, listing, quoted
from oddsmith.reports.output.numbers import gap
from oddsmith.solver.reading.parsing import typed
from oddsmith.solver.runtime.accuracy import weakest

Finding = tuple[str, str]
"""A verdict, and the numbers behind it."""


def findings(assessment: Assessment) -> list[Finding]:
    measures = assessment.measures
    skill, options = measures.get("skill"), measures.get("choices") or measures["moves"]
    tension = measures.get("tension")
    found = [
        what_changed(assessment.against) if assessment.against else None,
        readings.favoured(measures["fairness"]),
        _evening(measures["fairness"], assessment.variants),
        readings.skill_counts(skill) if skill else readings.choices_matter(options),
        readings.dead_options(options.table) if len(options.table) else None,
        _length(measures["length"]) if "length" in measures else None,
        readings.comebacks(tension) if tension and "comebacks" in tension.figures else None,
        readings.kingmaking(measures["kingmaking"]) if "kingmaking" in measures else None,
        readings.fairest_table(assessment.tables) if assessment.tables else None,
        _bluffs(measures["bluffs"]) if "bluffs" in measures else None,
        _rule(measures["rule-of-thumb"]) if len(options.table) else None,
        readings.rulings_matter(assessment.variants) if assessment.variants else None,
    ]
    worded = weakest(measure.accuracy for measure in measures.values()).worded
    return [(worded(one[0]), worded(one[1])) for one in found if one]


def _evening(fairness: Measure, variants: Measure | None) -> Finding | None:
    if not is_uneven(fairness):
        return None
    start, variant = readings.head_start(fairness), variants and _fairer(fairness, variants)
    if start and variant:
        return start[0], f"{start[1]} The variant {variant[0]} would leave a gap of {variant[1]}."
    if variant:
        verdict = f"The variant {variant[0]} would make it more even."
        return verdict, f"The gap would fall to {variant[1]}."
    return start or readings.taking_turns(fairness)


def _fairer(fairness: Measure, variants: Measure) -> tuple[str, str] | None:
    """The variant with the smallest gap, and that gap, if it makes a difference."""
    spreads = variants.table.set_index("variant")["spread"].dropna().astype(float)
    unit, gain = variants.units["spread"], fairness["spread"] - spreads.min()
    if matters(gain, unit, fairness["seat-1"], variants.accuracy):
        return quoted(str(spreads.idxmin())), gap(spreads.min(), unit, variants.accuracy)
    return None


def _length(length: Measure) -> Finding:
    name = next(iter(length.tables))
    whole = "match" if name == "hands" else "game"
    if readings.is_fixed(length, name):
        return f"A {whole} always lasts {said(length, f'{name}-median')}.", ""
    return (
        f"A {whole} lasts {said(length, f'{name}-mean')} on average.",
        f"At most one in 20 takes more than {length[f'{name}-95th']:.0f}.",
    )


def _bluffs(bluffs: Measure) -> Finding | None:
    share = said(bluffs, "bluffs")
    return (f"{share} of bets and raises are bluffs.", "") if len(bluffs.table) else None


def _rule(rule: Measure) -> Finding:
    lines = len(rule.table)
    size = f"{lines} lines" if lines > 1 else "one line"
    verdict = f"A rule of thumb of {size} comes within {gap_of(rule, 'cost')} of best play."
    return verdict.replace("within under", "within"), " ".join(readings.rule_costs(rule)[1:])


def differences(compared: Compared) -> str:
    return listing(
        f"{name} is {typed(there)} instead of {typed(here)}"
        for name, (here, there) in compared.changes.items()
    )


def what_changed(compared: Compared) -> Finding:
    name, (before, after) = compared.name, compared.measures["fairness"]
    if not compared.changes:
        return (
            f"{quoted(name)} has the same settings as these rules.",
            "There is nothing to compare.",
        )
    unit, accuracy = before.figures["seat-1"].unit, compared.accuracy
    alike = (
        unit == after.figures["seat-1"].unit
        and readings.seats_of(before).keys() == readings.seats_of(after).keys()
    )
    if not alike:
        verdict = f"With {name} the seats cannot be compared."
        lines = list(readings.favoured(after))
    elif "spread" in before.figures:
        change = after["spread"] - before["spread"]
        effect = "less fair" if change > 0 else "fairer"
        if not matters(abs(change), unit, before["seat-1"], accuracy):
            effect = "about as fair"
        verdict = f"With {name} the game is {effect}."
        lines = [
            f"The gap between the {readings.side_of(after)}s goes from {gap_of(before, 'spread')} "
            "to "
            f"{gap_of(after, 'spread')}, and seat 1's {'share' if is_share(unit) else 'gain'} "
            f"from {said(before, 'seat-1')} to {said(after, 'seat-1')}."
        ]
    else:
        verdict = (
            f"With {name} best play goes from {said(before, 'seat-1')} to {said(after, 'seat-1')}."
        )
        lines = []
    return verdict, " ".join(filter(None, [*lines, *_other_changes(compared, alike)]))


def _other_changes(compared: Compared, alike: bool) -> list[str]:
    told = {
        ("length", "turns-mean"): "the average length",
        ("length", "hands-mean"): "the average length",
        ("skill", "random-result"): "random play's result",
        ("tension", "comebacks"): "the chance of a comeback",
        ("bluffs", "bluffs"): "the share of bluffs",
    }
    lines = []
    for (name, figure), words in told.items():
        pair = compared.measures.get(name, ())
        if pair and all(figure in side.figures for side in pair) and (alike or name == "length"):
            before, after = (said(side, figure) for side in pair)
            lines.append(
                f"{capital(words)} "
                + (f"stays at {before}." if before == after else f"goes from {before} to {after}.")
            )
    return lines
