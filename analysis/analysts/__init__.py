"""One set of questions for both kinds of game. This is the one place that chooses."""

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.analysts.dice import DiceAnalyst
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.planner.plan import known_method, only_exact
from oddsmith.solver.play.strategies.players import APPROXIMATE
from oddsmith.solver.secrets.detecting import has_secrets


def analyst_for(
    game: DiceGame, settings: Values, tolerance: object = None, method: object = None
) -> Analyst:
    """Return the analyst for a game, by whether it has secrets."""
    if not has_secrets(game, settings):
        return DiceAnalyst(game, settings, tolerance, known_method(method))
    if known_method(method) == APPROXIMATE:
        raise only_exact(game.name)
    from oddsmith.analysis.analysts.secrets import SecretsAnalyst

    return SecretsAnalyst(game, settings, tolerance)
