"""How a dice game's questions are answered. This is the one place that chooses."""

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.exact import ExactEvaluation
from oddsmith.analysis.evaluation.method import (
    EXACT,
    USUAL_PATIENCE,
    as_one_graph,
    chosen,
    models_of,
)
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.description.settings import Values

_LONGEST_PASS = 45.0
"""In seconds of solving."""


def evaluation_for(
    game: DiceGame,
    settings: Values,
    asked: str | None = None,
    patience: float = USUAL_PATIENCE,
    quick: bool = False,
    is_nearby: bool = False,
) -> Evaluation:
    if chosen(game, settings, asked, patience, is_nearby) != EXACT:
        from oddsmith.analysis.evaluation.fitted import FittedEvaluation

        return FittedEvaluation(game, settings, quick)
    # A profile's graph has each state once for each seat, which a large table has no room for.
    models = models_of(game, settings)
    is_long = (
        models[0].seats > 2 and max(as_one_graph([one]).seconds for one in models) > _LONGEST_PASS
    )
    if is_long and not models[0].has_gains:
        from oddsmith.analysis.evaluation.sampled import SampledEvaluation

        return SampledEvaluation(game, settings, quick)
    return ExactEvaluation(game, settings, quick)
