"""How long is it?"""

from functools import partial
from typing import Any

import numpy as np

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.results.answers import Answer
from oddsmith.analysis.results.measure import (
    DISTRIBUTION_UNITS,
    Measure,
    distribution_figures,
    distribution_table,
)
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.graph.links import A_ROLL

QUESTION = "How long is it?"
_DRAWS = "Each draw, and each roll that the rules make apart, counts as a roll."


def length(evaluation: Evaluation) -> Measure:
    def lengths(event: int, mdp: SolvedMdp) -> dict[int, float]:
        return evaluation.chain(mdp).lengths(event)

    def count(event: int, mdp: SolvedMdp) -> float:
        return evaluation.chain(mdp).count(event)

    def both(event: int) -> tuple[Any, float]:
        return evaluation.pooled(partial(lengths, event)), evaluation.average(partial(count, event))

    figures: dict[str, Answer] = {}
    tables, found = {}, evaluation.each(both, [END_OF_TURN, A_ROLL])
    for name, (chances, average) in zip(["turns", "rolls"], found, strict=True):
        if name == "turns" and not average:
            continue
        figures |= distribution_figures(
            chances, name, f"all players' {name} in a game", name, average
        )
        tables[name] = distribution_table(chances, name)
    notes = (_DRAWS,) * bool(np.any(getattr(evaluation.model, "draws", 0)))
    return Measure(QUESTION, figures, tables, evaluation.accuracy(), DISTRIBUTION_UNITS, notes)
