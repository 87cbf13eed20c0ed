"""One set of questions for both kinds of game. This is the one place that chooses."""

from analysis.analysts.base import Analyst
from analysis.analysts.dice import OpenAnalyst
from analysis.method import known, only_exact
from solver.description.model import DiceGame
from solver.description.settings import Values
from solver.games import AnyGame
from solver.players import APPROXIMATE


def analyst_for(
    game: AnyGame, settings: Values, tolerance: object = None, method: object = None
) -> Analyst:
    if isinstance(game, DiceGame):
        return OpenAnalyst(game, settings, tolerance, known(method))
    if known(method) == APPROXIMATE:
        raise only_exact(game.name)
    from analysis.analysts.seven_skulls import BettingAnalyst

    return BettingAnalyst(game, settings, tolerance)
