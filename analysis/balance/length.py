"""How long is it?"""

from functools import partial

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import Study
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


def length(survey: Evaluation) -> Measure:
    def lengths(event: int, study: Study) -> dict[int, float]:
        return survey.chain(study).lengths(event)

    def count(event: int, study: Study) -> float:
        return survey.chain(study).count(event)

    figures: dict[str, Answer] = {}
    tables = {}
    for name, event in ("turns", END_OF_TURN), ("rolls", A_ROLL):
        chances = survey.pooled(partial(lengths, event))
        average = survey.average(partial(count, event))
        if name == "turns" and not average:
            continue
        figures |= distribution_figures(
            chances, name, f"all players' {name} in a game", name, average
        )
        tables[name] = distribution_table(chances, name)
    return Measure(QUESTION, figures, tables, survey.accuracy(), DISTRIBUTION_UNITS)
