"""Which findings hold whatever the truth of something that had to be assumed."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from oddsmith.analysis.assessment.findings import verdicts
from oddsmith.analysis.assessment.findings.faults import UNFAIR, faults_in
from oddsmith.analysis.assessment.findings.judgements import evenness
from oddsmith.analysis.assessment.findings.prescriptions import Prescription
from oddsmith.analysis.assessment.findings.trials import Trials
from oddsmith.analysis.balance.uses import USE
from oddsmith.analysis.balance.vitals import DECISIONS, ROLLS, SKILL, TENSION
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.guide.topics import Assumption
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.progress import in_parts, labelled

_WITHOUT_TIME = 3
_ALIKE = 0.1
"""A finding that is just a number holds while that moves by no more than this part."""


@dataclass(frozen=True)
class Robustness:
    """This says which findings hold under each other guess at an assumption."""

    what: str
    """That is assumed, as a noun."""
    usual: Measure
    others: Mapping[str, Measure]
    """The vitals under each alternative, by its name."""
    mended: Mapping[str, Mapping[str, bool]]
    """By the figure of a fault: whether its prescription does as well under each alternative."""
    table: Measure

    def against(self, figure: str) -> list[str]:
        """The alternatives under which a report would judge this figure otherwise."""
        usual = self._judged(self.usual, figure)
        return [name for name, one in self.others.items() if self._judged(one, figure) != usual]

    def _judged(self, vitals: Measure, figure: str) -> object:
        if figure == USE:
            return {one.figure for one in faults_in(vitals.figures) if one.figure.startswith(USE)}
        if figure not in vitals:
            return None
        value = vitals[figure]
        if figure == "spread":
            seats = (name for name in vitals if name.startswith("seat-"))
            return evenness(vitals), max(seats, key=vitals.__getitem__)
        scales = {
            SKILL: verdicts.scale_for(verdicts.SKILL, vitals.figures),
            TENSION: verdicts.COMEBACKS,
            ROLLS: verdicts.LENGTH,
        }
        if scale := verdicts.USE if figure.startswith(USE) else scales.get(figure):
            return scale(value)
        return abs(value - self.usual[figure]) <= _ALIKE * abs(self.usual[figure])


def robustness(
    assumption: Assumption, trials: Trials, prescriptions: list[Prescription]
) -> Robustness:
    """Measure the game under each other guess at an assumption, and try the prescriptions there."""
    chosen = [*assumption.alternatives.items()][: _WITHOUT_TIME if trials.is_brief else None]
    others, mended = {}, dict[str, dict[str, bool]]()
    for name, own in in_parts(chosen):
        with labelled(f"trying the {name} {assumption.what}"):
            others[name] = trials.measured(other := trials.whole.under(own))
        for one in (one for one in prescriptions if one.helps):
            with labelled(f"trying the change with the {name} {assumption.what}"):
                changed = one.applied_to(other)
                is_unfair = one.fault.kind == UNFAIR
                after = changed.seat_values() if is_unfair else trials.measured(changed)
            excess = one.fault.excess(after.figures) or 0
            enough = 0 if one.is_mended else one.fault.excess(others[name].figures) or 0
            mended.setdefault(one.fault.figure, {})[name] = excess <= enough
    usual = trials.whole.vitals()
    every = {"assumed": usual, **others}
    names = [
        name for name in usual if name not in (ROLLS, DECISIONS) and not name.startswith("seat-")
    ]
    changes = {"assumed": "", **{name: spelled(own) for name, own in chosen}}
    simulated = [name for name in names if any(name in one.errors for one in others.values())]
    rows = [
        {
            assumption.what: name,
            "seat-1": one["seat-1"],
            **{n: one[n] for n in names if n in one},
            "settings": changes[name],
            **{f"{n} error": one.errors.get(n, 0.0) for n in simulated},
        }
        for name, one in every.items()
    ]
    units = {name: one.unit for name, one in usual.figures.items()}
    accuracy = weakest(one.accuracy for one in every.values())
    table = Measure("", {}, {"alternatives": pd.DataFrame(rows)}, accuracy, units)
    return Robustness(assumption.what, usual, others, mended, table)
