"""The best rule of thumb, and what it costs."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from oddsmith.analysis.charts.cards.shortest import best_rule
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.play.words.choices import kinds_of_choice
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats

QUESTION = "What is the best rule of thumb?"


def rule_of_thumb(study: Study) -> Measure:
    """Measure what the best rule of thumb costs."""
    rule, lines, costs, accuracy = best_rule(study)
    found = report_rule(lines, costs, study.model.goal, study.point, accuracy)
    decisions = kinds_of_choice(study.model)
    notes = (one.note for one, part in zip(decisions, rule, strict=True) if part.lines and one.note)
    return replace(found, notes=(*notes, *found.notes))


def report_rule(
    lines: Sequence[str], costs: Floats, goal: Goal, point: float | None, accuracy: Accuracy
) -> Measure:
    """Make the measure of a rule of thumb, from its lines and what it costs each seat."""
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
