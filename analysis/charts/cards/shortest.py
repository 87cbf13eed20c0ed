"""The search for the best rule of thumb, which has only a few lines."""

import numpy as np

from oddsmith.analysis.charts.cards import rules
from oddsmith.analysis.charts.cards.improving import Tryouts
from oddsmith.analysis.charts.cards.lines import candidates
from oddsmith.analysis.charts.cards.rules import Rule
from oddsmith.analysis.charts.cards.wording import in_words
from oddsmith.analysis.study import Study
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.store.passes import kept

_FEW_STATES = 1_000_000


_PER_CONDITION = 0.002
"""What a condition must save to be worth remembering, in percentage points."""


def best_rule(study: Study) -> tuple[Rule, list[str], Floats, Accuracy]:
    """The rule, its words, and what it costs each seat."""
    (rule, lines, costs), accuracy = kept(study.item("rule of thumb"), lambda: _search(study))
    return rules.from_plain(rule), lines, np.array(costs), accuracy


def _search(study: Study) -> tuple[tuple[Rule, list[str], list[float]], Accuracy]:
    tryouts = Tryouts(study)
    is_quick = tryouts.is_exact and study.states_to_visit < _FEW_STATES
    for left in reversed(range(1 + tryouts.is_exact + is_quick)):
        found = candidates(tryouts.kinds, _PER_CONDITION * study.point)
        fresh = [rule for rule in found[: 4 if is_quick else 1] if rule not in tryouts.tried]
        if not fresh:
            break
        for rule in fresh:
            tryouts.play(rule, follows=left > 0 and rule == fresh[0])
    costs, accuracy = tryouts.tried[best := tryouts.best]
    return (best, in_words(tryouts.kinds, best), costs.tolist()), accuracy
