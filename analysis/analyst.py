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

if TYPE_CHECKING:
    from analysis.advice import Advice
    from analysis.answers import Odds, Question
    from analysis.charts import StrategyTable
    from analysis.overview import Overview
    from analysis.sheets import Sheet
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

    def odds(self, question: str | None, at: str) -> Odds:
        raise OddsmithError(f"{self.game.name} has no odds questions: try solve or advise")

    def questions(self) -> list[Question]:
        return []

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
        self.label = game.name + "-match" * self.contest.is_match

    def solve(self) -> Solved:
        from analysis.betting.advice import game_values

        return game_values(self.contest)

    def advise(self, at: str) -> Advice:
        from analysis.betting.advice import advise

        return advise(self.contest, at)

    def odds(self, question: str | None, at: str) -> Odds:
        from analysis.betting.odds import odds

        return odds(self.contest, question, at)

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
