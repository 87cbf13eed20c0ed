"""The best rule of thumb, and what it costs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from oddsmith.analysis.cards import rules
from oddsmith.analysis.cards.improving import Tryouts
from oddsmith.analysis.cards.lines import candidates
from oddsmith.analysis.cards.rules import Rule
from oddsmith.analysis.cards.wording import in_words
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.results.stored import kept
from oddsmith.solver.description.base import Goal
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats

QUESTION = "What is the best rule of thumb?"
_FEW_STATES = 1_000_000
_PER_CONDITION = 0.002
"""What a condition must save to be worth remembering, in percentage points."""


def rule_of_thumb(evaluation: Evaluation) -> Measure:
    rule, lines, costs, accuracy = best_rule(evaluation)
    found = report_rule(lines, costs, evaluation.model.goal, evaluation.point, accuracy)
    decisions = evaluation.model.traits.decisions
    notes = (one.note for one, part in zip(decisions, rule, strict=True) if part.lines and one.note)
    return replace(found, notes=(*notes, *found.notes))


def best_rule(evaluation: Evaluation) -> tuple[Rule, list[str], Floats, Accuracy]:
    """The rule, its words, and what it costs each seat."""
    (rule, lines, costs), accuracy = kept(
        evaluation.item("rule of thumb"), lambda: _search(evaluation)
    )
    return rules.from_plain(rule), lines, np.array(costs), accuracy


def _search(evaluation: Evaluation) -> tuple[tuple[Rule, list[str], list[float]], Accuracy]:
    tryouts = Tryouts(evaluation)
    is_quick = tryouts.is_exact and evaluation.states_to_visit < _FEW_STATES
    for left in reversed(range(1 + tryouts.is_exact + is_quick)):
        found = candidates(tryouts.kinds, _PER_CONDITION * evaluation.point)
        fresh = [rule for rule in found[: 4 if is_quick else 1] if rule not in tryouts.tried]
        if not fresh:
            break
        for rule in fresh:
            tryouts.play(rule, follows=left > 0 and rule == fresh[0])
    costs, accuracy = tryouts.tried[best := tryouts.best]
    return (best, in_words(tryouts.kinds, best), costs.tolist()), accuracy


def report_rule(
    lines: Sequence[str], costs: Floats, goal: Goal, point: float | None, accuracy: Accuracy
) -> Measure:
    cost = max(0.0, float(costs.mean()))
    figures = {"cost": answer(cost, "lost against best play, over all seats", goal.unit)}
    for seat, lost in enumerate(costs if len(costs) > 1 else ()):
        figures[f"cost-seat-{seat + 1}"] = answer(
            max(0.0, lost), f"lost in seat {seat + 1}", goal.unit
        )
    notes = ["Follow the first line that applies and can be done."] if len(lines) > 1 else []
    if point and cost >= point:
        a_point = "one percentage point" if goal.is_share else "1% of the game's value"
        notes.append(f"The search found no rule this short that costs under {a_point}.")
    return Measure(
        QUESTION, figures, {"rule": pd.DataFrame({"line": lines})}, accuracy, {}, tuple(notes)
    )
