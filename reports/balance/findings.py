"""The sentences that open a report, the most important first."""

from collections.abc import Iterator

from oddsmith.analysis.assessment.findings import Assessment, Exhibit, judgements
from oddsmith.analysis.assessment.findings.faults import DEAD, DOMINANT, LONG, UNFAIR
from oddsmith.analysis.assessment.findings.prescriptions import Prescription
from oddsmith.analysis.balance import MATCH, slips
from oddsmith.analysis.balance.uses import USE, mechanic_of
from oddsmith.analysis.balance.vitals import LENGTH, ROLLS, SKILL, TENSION
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance import changes, ordinary_play, readings, remedies
from oddsmith.reports.balance.guesses import reliance
from oddsmith.reports.balance.readings import Finding, gap_of, said
from oddsmith.reports.balance.words import listing
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.errors import either

FIRST = 3
"""So many findings stand on the first screen."""


def verdict(assessment: Assessment) -> str:
    """Say whether the game is fair, how long it is, what is wrong, and what to do about it."""
    every, fairness = assessment.prescriptions, assessment.fairness
    is_judged = "spread" in fairness and fairness.span != "hand"
    facts = [f"is {judgements.evenness(fairness)}"] if is_judged else []
    if length := assessment.measures.get("length"):
        is_long = any(one.fault.kind == LONG for one in every)
        facts.append(f"is long, at {_lasts(length)}" if is_long else f"lasts {_lasts(length)}")
    subject = f"the {fairness.span}"
    if assessment.swapped:
        picks = " against ".join(assessment.settings[name] for name in assessment.swapped.settings)
        subject = f"with {picks}, {subject}"
    if not every:
        return f"Nothing needs changing: {subject} {listing([*facts, 'has no dead mechanic'])}."
    others = [remedies.trouble(one) for one in every if one.fault.kind in (DEAD, DOMINANT)]
    clauses = [f"{subject} {listing(facts)}"] if facts else []
    joint = ", but " if len(others) == len(every) else ", and "
    lines = [f"{capital(joint.join([*clauses, *([listing(others)] if others else [])]))}."]
    orders = [*dict.fromkeys(remedies.change(one, assessment) for one in every if one.helps)]
    lines += [f"{capital(order)}." for order in orders]
    if unmended := [one for one in every if not one.helps]:
        was_sought = any(one.was_sought for one in unmended)
        found = "was found that mends" if was_sought else "was sought that would mend"
        harmlessly = " without harm" if any(one.turned_down for one in unmended) else ""
        lines.append(f"No setting {found} {either(map(remedies.subject, unmended))}{harmlessly}.")
        lines += [line for one in unmended for line in remedies.last_resort(one, assessment)]
    return " ".join(lines)


def _lasts(length: Measure) -> str:
    name = next(iter(length.tables))
    if readings.is_fixed(length, name):
        return said(length, f"{name}-median")
    return f"{said(length, f'{name}-mean')} on average"


def findings(assessment: Assessment) -> list[Finding]:
    measures, fairness = assessment.measures, assessment.fairness
    skill, options = measures.get("skill"), measures.get("choices") or measures["moves"]
    tension, faults = measures.get("tension"), [one.fault for one in assessment.prescriptions]
    kinds, uses = {fault.kind for fault in faults}, sorted(n for n in options if n.startswith(USE))
    cures = {one.fault.figure: prescribed(one, assessment) for one in assessment.prescriptions}
    length = _length(measures["length"]) if "length" in measures else None
    about: list[tuple[str, Finding | None]] = [
        ("spread", cures.pop("spread", None) or readings.favoured(fairness)),
        (ROLLS, cures.pop(ROLLS)) if ROLLS in cures else (LENGTH, length),
        ("", _swapped(assessment)),
        *cures.items(),
        ("", ordinary_play.finding(assessment) if slips.NAME in measures else None),
        ("", readings.favoured(measures["fairness"]) if MATCH in measures else None),
        ("", readings.bluffing(measures["bluffs"]) if "bluffs" in measures else None),
        ("", readings.secrets_worth(measures["secrets"]) if "secrets" in measures else None),
        (SKILL, _skill(skill, assessment.prescriptions) if skill else None),
        ("", readings.choices_matter(options) if "choices" in measures else None),
        (USE, _alive(options, uses) if uses and not kinds & {DEAD, DOMINANT} else None),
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
    if assessment.against:
        verdict, numbers = changes.findings(assessment.against)[0]
        found.insert(0, (verdict, f"{numbers} The other findings are about the game as it is."))
    worded = weakest(measure.accuracy for measure in measures.values()).worded
    return [(worded(one[0]), worded(one[1])) for one in found]


def _swapped(assessment: Assessment) -> Finding | None:
    if not (swapped := assessment.swapped):
        return None
    first, second = (assessment.settings[name] for name in swapped.settings)
    usual, turned = (said(one, "seat-1") for one in (assessment.fairness, swapped.seats))
    return (
        f"These figures are for {first} against {second} alone.",
        f"With the two swapped, seat 1 gets {turned} instead of {usual}. To tell the picks from "
        f"the seats, run oddsmith matchups with --between {','.join(swapped.settings)}.",
    )


def _skill(skill: Measure, faults: list[Prescription]) -> Finding:
    verdict, numbers = readings.skill_counts(skill)
    dead = [remedies.subject(one) for one in faults if one.fault.kind == DEAD]
    return verdict, numbers + (f" Random play also takes {listing(dead)}." if dead else "")


def _lesser(assessment: Assessment, options: Measure) -> Iterator[Finding | None]:
    measures = assessment.measures
    for one in (one for topic in assessment.topics for one in topic.evidence):
        if isinstance(one, Exhibit) and one.kind == "championship":
            verdict, numbers = readings.championship(one.measure)
            yield verdict, numbers
    yield readings.kingmaking(measures["kingmaking"]) if "kingmaking" in measures else None
    yield readings.fairest_table(assessment.tables) if assessment.tables else None
    yield _rule(measures["rule-of-thumb"]) if len(options.table) else None
    yield readings.rulings_matter(assessment.variants) if assessment.variants else None


def prescribed(one: Prescription, assessment: Assessment) -> Finding:
    fault, verdict = one.fault, f"{capital(remedies.trouble(one))}."
    if fault.kind == UNFAIR:
        verdict, numbers = readings.favoured(assessment.fairness)
    elif fault.kind == LONG:
        rolls = said(assessment.measures["length"], "rolls-mean")
        numbers = f"It takes {rolls} on average."
    else:
        use = said(assessment.measures.get("choices") or one.before, fault.figure)
        numbers = f"Best play takes it in {use} of the times it could."
        if one.before[fault.figure] == 0:
            numbers = "It is never better than the other options."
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
    if readings.is_fixed(length, name):
        return f"A {length.span} always lasts {said(length, f'{name}-median')}.", ""
    return (
        f"A {length.span} lasts {said(length, f'{name}-mean')} on average.",
        f"At most one in 20 takes more than {length[f'{name}-95th']:.0f}.",
    )


def _rule(rule: Measure) -> Finding:
    lines = len(rule.table)
    size = f"{lines} lines" if lines > 1 else "one line"
    verdict = f"A rule of thumb of {size} comes within {gap_of(rule, 'cost')} of best play."
    return verdict.replace("within under", "within"), " ".join(readings.rule_costs(rule)[1:])
