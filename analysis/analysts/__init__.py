"""One set of questions for both kinds of game. This is the one place that chooses."""

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.analysts.dice import DiceAnalyst
from oddsmith.analysis.evaluation.method import known, only_exact
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.description.settings import Values
from oddsmith.solver.games import AnyGame
from oddsmith.solver.policies.players import APPROXIMATE


def analyst_for(
    game: AnyGame, settings: Values, tolerance: object = None, method: object = None
) -> Analyst:
    if isinstance(game, DiceGame):
        return DiceAnalyst(game, settings, tolerance, known(method))
    if known(method) == APPROXIMATE:
        raise only_exact(game.name)
    from oddsmith.analysis.analysts.seven_skulls import SevenSkullsAnalyst

    return SevenSkullsAnalyst(game, settings, tolerance)
