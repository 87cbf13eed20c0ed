"""One set of questions for both kinds of game. This is the one place that chooses."""

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.analysts.dice import DiceAnalyst
from oddsmith.solver.games import AnyGame
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.planner.plan import known_method, only_exact
from oddsmith.solver.play.strategies.players import APPROXIMATE


def analyst_for(
    game: AnyGame, settings: Values, tolerance: object = None, method: object = None
) -> Analyst:
    """Return the analyst for a game, by whether it has hidden dice."""
    if isinstance(game, DiceGame):
        return DiceAnalyst(game, settings, tolerance, known_method(method))
    if known_method(method) == APPROXIMATE:
        raise only_exact(game.name)
    from oddsmith.analysis.analysts.seven_skulls import SevenSkullsAnalyst

    return SevenSkullsAnalyst(game, settings, tolerance)
