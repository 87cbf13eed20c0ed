"""The sentences that open a report, the most important first."""

from collections.abc import Iterator

from oddsmith.analysis.assessment.findings import Assessment, Exhibit
from oddsmith.analysis.assessment.findings.comparison import Compared
from oddsmith.analysis.assessment.findings.faults import DEAD, DOMINANT, LONG, UNFAIR
from oddsmith.analysis.assessment.findings.judgements import matters
from oddsmith.analysis.assessment.findings.prescriptions import Prescription
from oddsmith.analysis.balance.uses import USE, mechanic_of
from oddsmith.analysis.balance.vitals import LENGTH, SKILL, TENSION
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import readings, remedies
from oddsmith.reports.balance.guesses import reliance
from oddsmith.reports.balance.readings import gap_of, said
from oddsmith.reports.balance.words import listing, quoted
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.parsing import typed

Finding = tuple[str, str]
"""A verdict, and the numbers behind it."""


FIRST = 3
"""So many findings stand on the first screen."""


def verdict(assessment: Assessment) -> str:
    """What is wrong, and what to do about it."""
    if not (every := assessment.prescriptions):
        fair = "is fair, " if "spread" in assessment.measures["fairness"] else ""
        return f"Nothing needs changing: the game {fair}is not too long, and has no dead mechanic."
    is_fair = "spread" in assessment.measures["fairness"] and every[0].fault.kind != UNFAIR
    troubles = listing(map(remedies.trouble, every)).replace(
        "the game is long", "it is long", is_fair or every[0].fault.kind == UNFAIR
    )
    troubles = f"The game is fair, but {troubles}." if is_fair else f"{capital(troubles)}."
    orders = [remedies.change(one, assessment, True) for one in every if one.helps]
    lines = [troubles, f"{capital(listing(dict.fromkeys(orders)))}."] if orders else [troubles]
    if unmended := [one for one in every if not one.helps]:
        rest = "the rest" if orders else "that"
        found = "was found that mends" if assessment.has_trials else "was sought that would mend"
        harmlessly = " without harm" if any(one.harmful for one in unmended) else ""
        lines.append(f"No setting {found} {rest}{harmlessly}.")
        if unmended[0].fault.kind == UNFAIR:
            lines.append(readings.taking_turns(assessment.measures["fairness"])[0])
    return " ".join(lines)


def findings(assessment: Assessment) -> list[Finding]:
    measures, fairness = assessment.measures, assessment.measures["fairness"]
    skill, options = measures.get("skill"), measures.get("choices") or measures["moves"]
    tension, faults = measures.get("tension"), [one.fault for one in assessment.prescriptions]
    kinds, uses = {fault.kind for fault in faults}, [n for n in options if n.startswith(USE)]
    about: list[tuple[str, Finding | None]] = [
        ("spread", None if UNFAIR in kinds else readings.favoured(fairness)),
        *((one.fault.figure, prescribed(one, assessment)) for one in assessment.prescriptions),
        (SKILL, readings.skill_counts(skill) if skill else None),
        ("", readings.choices_matter(options) if "choices" in measures else None),
        (USE, _alive(options, uses) if uses and not kinds & {DEAD, DOMINANT} else None),
        (
            LENGTH,
            _length(measures["length"]) if "length" in measures and LONG not in kinds else None,
        ),
        (TENSION, readings.comebacks(tension) if tension and "comebacks" in tension else None),
        *(("", one) for one in _lesser(assessment, options)),
    ]
    found = [one for _, one in about if one]
    if guesses := assessment.robustness:
        # What was not checked under the other guesses is left to its section.
        found = [
            (one[0], f"{one[1]} {reliance(guesses, figure)}".strip())
            for figure, one in about
            if one and figure
        ]
    found = [what_changed(assessment.against), *found] if assessment.against else found
    worded = weakest(measure.accuracy for measure in measures.values()).worded
    return [(worded(one[0]), worded(one[1])) for one in found]


def _lesser(assessment: Assessment, options: Measure) -> Iterator[Finding | None]:
    measures = assessment.measures
    for one in (one for topic in assessment.topics for one in topic.evidence):
        if isinstance(one, Exhibit) and one.kind == "championship":
            verdict, numbers = readings.championship(one.measure)
            yield verdict, numbers
    yield readings.kingmaking(measures["kingmaking"]) if "kingmaking" in measures else None
    yield readings.fairest_table(assessment.tables) if assessment.tables else None
    yield _bluffs(measures["bluffs"]) if "bluffs" in measures else None
    yield _rule(measures["rule-of-thumb"]) if len(options.table) else None
    yield readings.rulings_matter(assessment.variants) if assessment.variants else None


def prescribed(one: Prescription, assessment: Assessment) -> Finding:
    fault, verdict = one.fault, f"{capital(remedies.trouble(one))}."
    if fault.kind == UNFAIR:
        verdict, numbers = readings.favoured(assessment.measures["fairness"])
    elif fault.kind == LONG:
        rolls = said(assessment.measures["length"], "rolls-mean")
        numbers = f"It takes {rolls} on average."
    else:
        use = said(assessment.measures.get("choices") or one.before, fault.figure)
        numbers = f"Best play takes it in {use} of the times it could."
    return verdict, " ".join([numbers, *remedies.remedy(one, assessment)])


def _alive(options: Measure, uses: list[str]) -> Finding:
    least = min(uses, key=options.__getitem__)
    return (
        "No mechanic is dead or dominant.",
        f"The least used is {mechanic_of(options, least)}, in {said(options, least)} of "
        "the times it could be.",
    )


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
        ("skill", "random-result"): "what a random player gets",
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
