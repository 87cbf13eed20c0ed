"""What one step of each setting does."""

import numpy as np
import pandas as pd

from oddsmith.analysis.assessment.findings.trials import Trials
from oddsmith.analysis.balance.vitals import LENGTH, SKILL, TENSION
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.settings import as_told, spelled
from oddsmith.solver.runtime.accuracy import of_a_difference, weakest

QUESTION = "What does each setting do?"


def aspects(vitals: Measure) -> list[str]:
    """Where there is no gap between seats, the result stands in for fairness."""
    first = "spread" if "spread" in vitals else "seat-1"
    return [name for name in (first, LENGTH, SKILL, TENSION) if name in vitals]


def sensitivity(trials: Trials) -> Measure | None:
    """Measure how a small change to each setting moves the balance.

    Its figures are those of the rules as they are. Its table has the changes to them, and half
    the 95% interval of any that are simulated.
    """
    if not trials.steps:
        return None
    usual = trials.usual
    names, rows, told = aspects(usual), [], trials.analyst.change_in_words
    for lever, after in trials.steps.items():
        changes = (after[name] - usual[name] if name in after else np.nan for name in names)
        way = ("up" if lever.step > 0 else "down") if lever.is_number else "other"
        rows.append((spelled(own := lever.at(1) or {}), way, *changes, told(own)))
    notes = [
        f"It cannot be played if you {told(one)}, since {why}." for one, why in trials.failures
    ]
    drawn = {
        name: one
        for name, one in trials.analyst.settings.items()
        if one != trials.whole.settings[name]
    }
    if drawn:
        notes.append(
            f"To save time, these changes are those of one draw: {as_told(spelled(drawn))}."
        )
    table = pd.DataFrame(rows, columns=["settings", "step", *names, "in words"])
    errors = pd.DataFrame([one.errors for one in trials.steps.values()]).filter(names).fillna(0)
    return Measure(
        QUESTION,
        {name: usual.figures[name] for name in names},
        {"steps": table.assign(**errors.add_suffix(" error"))},
        of_a_difference(usual.accuracy, weakest(one.accuracy for one in trials.steps.values())),
        {name: usual.figures[name].unit for name in names},
        tuple(notes),
        span=usual.span,
    )
