"""How long is it?"""

from functools import partial
from typing import Any

import numpy as np

from oddsmith.analysis.results.answers import Answer
from oddsmith.analysis.results.measure import (
    DISTRIBUTION_UNITS,
    Measure,
    distribution_figures,
    distribution_table,
)
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.graph.links import A_ROLL
from oddsmith.solver.language.rules.moves import END_OF_TURN
from oddsmith.solver.play.graphs.decisions import Decisions

QUESTION = "How long is it?"
_DRAWS = "Each draw, and each roll that the rules make apart, counts as a roll."


def length(study: Study) -> Measure:
    """Measure how many turns and rolls a game takes."""

    def lengths(event: int, mdp: Decisions) -> dict[int, float]:
        return study.chain(mdp).lengths(event)

    def count(event: int, mdp: Decisions) -> float:
        return study.chain(mdp).count(event)

    def both(event: int) -> tuple[Any, float]:
        return study.pooled(partial(lengths, event)), study.average(partial(count, event))

    figures: dict[str, Answer] = {}
    tables, found = {}, study.each(both, [END_OF_TURN, A_ROLL])
    for name, (chances, average) in zip(["turns", "rolls"], found, strict=True):
        if name == "turns" and not average:
            continue
        figures |= distribution_figures(
            chances, name, f"all players' {name} in a game", name, average
        )
        tables[name] = distribution_table(chances, name)
    notes = (_DRAWS,) * bool(np.any(study.model.draws))
    return Measure(QUESTION, figures, tables, study.accuracy(), DISTRIBUTION_UNITS, notes)
