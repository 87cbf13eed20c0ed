"""One set of questions for both kinds of game.

Each method imports what it needs, so that a quick answer does not wait for pandas.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from solver.accuracy import TOLERANCE
from solver.description import parsing
from solver.description.betting import BettingGame
from solver.description.game import Game
from solver.description.settings import Values
from solver.errors import OddsmithError
from solver.players import GENERAL, Player, lineup_of

if TYPE_CHECKING:
    from analysis.advice import Advice
    from analysis.answers import Odds, Question
    from analysis.balance import Balance
    from analysis.charts import StrategyTable
    from analysis.overview import Overview
    from analysis.sheets import Sheet
    from analysis.simulation import Simulated
    from analysis.values import Solved


class OpenAnalyst:
    """For a game with nothing hidden. It is always solved to the finest tolerance there is."""

    def __init__(self, game: Game, settings: Values, tolerance: object) -> None:
        parsing.tolerance(TOLERANCE if tolerance is None else tolerance, TOLERANCE)
        self.game, self.settings = game, settings
        players = settings["players"]
        self.label = game.name + {1: "-solo", 2: ""}.get(players, f"-{players}-players")
        """What the names of its files begin with."""

    def solve(self) -> Solved:
        from analysis.values import game_values

        return game_values(self.game, self.settings)

    def advise(self, at: str) -> Advice:
        from analysis.advice import advise

        return advise(self.game, self.settings, at)

    def odds(self, question: str | None, at: str, strategies: object) -> Odds:
        from analysis.odds import odds

        return odds(self.game, self.settings, question, at, self._players(strategies))

    def questions(self) -> list[Question]:
        from analysis.odds.catalogue import questions

        return questions(self.game, self.settings)

    def strategies(self) -> dict[str, str]:
        return GENERAL | {name: one.about for name, one in self.game.traits.strategies.items()}

    def _players(self, strategies: object) -> list[Player]:
        return lineup_of(strategies, self.settings["players"], list(self.game.traits.strategies))

    def simulate(self, at: str, strategies: object, games: int, seed: int) -> Simulated:
        from analysis.simulation import simulate

        return simulate(self.game, self.settings, at, self._players(strategies), games, seed)

    def balance(self) -> Balance:
        from analysis.balance.catalogue import balance

        return balance(self.game, self.settings)

    def charts(self, at: str) -> Sequence[StrategyTable | Overview]:
        from analysis.charts import is_pooled, strategy_tables
        from analysis.overview import overview

        if at.strip():
            raise OddsmithError(
                f"the charts of {self.game.name} cover all positions: leave out --at"
            )
        tables = strategy_tables(self.game, self.settings)
        pooled = is_pooled(self.game, self.settings)
        return [*tables, overview(self.game, self.settings)] if pooled else tables


class BettingAnalyst:
    def __init__(self, game: BettingGame, settings: Values, tolerance: object) -> None:
        from solver.betting.solution import Contest

        self.contest = Contest(game, settings, tolerance)
        self._tolerance = tolerance
        self.label = game.name + "-match" * self.contest.is_match

    def solve(self) -> Solved:
        from analysis.betting.advice import game_values

        return game_values(self.contest)

    def advise(self, at: str) -> Advice:
        from analysis.betting.advice import advise

        return advise(self.contest, at)

    def odds(self, question: str | None, at: str, strategies: object) -> Odds:
        from analysis.betting.odds import odds

        return odds(self.contest, question, at, self._players(strategies))

    def strategies(self) -> dict[str, str]:
        from analysis.betting.lineups import NAMED

        return GENERAL | NAMED

    def _players(self, strategies: object) -> list[Player]:
        return lineup_of(strategies, 2, [name for name in self.strategies() if name not in GENERAL])

    def simulate(self, at: str, strategies: object, games: int, seed: int) -> Simulated:
        from analysis.betting.lineups import simulated

        if at.strip():
            raise OddsmithError("betting is simulated from the opening: leave out --at")
        return simulated(self.contest, self._players(strategies), games, seed)

    def balance(self) -> Balance:
        from analysis.betting.balance import balance

        return balance(self.contest, self._tolerance)

    def questions(self) -> list[Question]:
        from analysis.betting.odds import questions

        return questions()

    def charts(self, at: str) -> Sequence[Sheet]:
        from analysis.betting.charts import sheets

        return sheets(self.contest, at)


Analyst = OpenAnalyst | BettingAnalyst


def analyst_for(game: Game | BettingGame, settings: Values, tolerance: object = None) -> Analyst:
    if isinstance(game, BettingGame):
        return BettingAnalyst(game, settings, tolerance)
    return OpenAnalyst(game, settings, tolerance)
