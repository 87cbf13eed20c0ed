"""How a dice game's questions are answered. This is the one place that chooses."""

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.exact import ExactEvaluation
from oddsmith.analysis.evaluation.method import (
    EXACT,
    USUAL_PATIENCE,
    chosen,
    is_sampled,
    models_of,
)
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.description.settings import Values


def evaluation_for(
    game: DiceGame,
    settings: Values,
    asked: str | None = None,
    patience: float = USUAL_PATIENCE,
    quick: bool = False,
    is_nearby: bool = False,
) -> Evaluation:
    """Work that `is_nearby` needs a solution, but no choice or value for every state."""
    if chosen(game, settings, asked, patience) != EXACT:
        from oddsmith.analysis.evaluation.fitted import FittedEvaluation

        return FittedEvaluation(game, settings, quick)
    if any(is_sampled(model, asked, is_nearby) for model in models_of(game, settings)):
        from oddsmith.analysis.evaluation.sampled import SampledEvaluation

        return SampledEvaluation(game, settings, quick)
    return ExactEvaluation(game, settings, quick)
