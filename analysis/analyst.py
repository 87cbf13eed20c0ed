"""One set of questions for both kinds of game.

Each method imports what it needs, so that a quick answer does not wait for pandas.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from solver.accuracy import TOLERANCE, Accuracy
from solver.description import parsing
from solver.description.betting import BettingGame
from solver.description.game import Game
from solver.description.settings import RANDOM, Values
from solver.errors import OddsmithError
from solver.players import GENERAL, Player, lineup_of

if TYPE_CHECKING:
    from analysis.advice import Advice
    from analysis.answers import Odds, Question
    from analysis.balance import Balance
    from analysis.card import Card
    from analysis.charts import StrategyTable
    from analysis.coach.moment import Moment
    from analysis.explorer import Table
    from analysis.overview import Overview
    from analysis.sheets import Sheet
    from analysis.simulation import Simulated
    from analysis.survey import Survey
    from analysis.values import Solved

Drawable: TypeAlias = "StrategyTable | Overview | Sheet"

# Beyond these numbers of states, a report that is not a full one saves time.
_MANY_SETUPS, _SLOW_GAME, _SLOW_MATCH = 10**6, 10**7, 10**7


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

        return odds(self.game, self.settings, question, at, self.players(strategies))

    def questions(self) -> list[Question]:
        from analysis.odds.catalogue import questions

        return questions(self.game, self.settings)

    def strategies(self) -> dict[str, str]:
        return GENERAL | {name: one.about for name, one in self.game.traits.strategies.items()}

    def players(self, strategies: object, seats: int | None = None) -> list[Player]:
        seats = self.settings["players"] if seats is None else seats
        return lineup_of(strategies, seats, list(self.game.traits.strategies))

    def simulate(self, at: str, strategies: object, games: int, seed: int) -> Simulated:
        from analysis.simulation import simulate

        return simulate(self.game, self.settings, at, self.players(strategies), games, seed)

    def balance(self) -> Balance:
        from analysis.balance.catalogue import balance

        return balance(self.survey)

    @cached_property
    def survey(self) -> Survey:
        """Shared by all passes over the whole game, so that its graph is built once."""
        from analysis.survey import Survey

        return Survey(self.game, self.settings)

    @property
    def is_pooled(self) -> bool:
        from analysis.charts import is_pooled

        return is_pooled(self.game, self.settings)

    def charts(self, at: str) -> Sequence[Drawable]:
        from analysis.charts import strategy_tables
        from analysis.overview import overview

        if at.strip():
            raise OddsmithError(
                f"the charts of {self.game.name} cover all positions: leave out --at"
            )
        tables = strategy_tables(self.survey)
        return [*tables, overview(self.game, self.settings)] if self.is_pooled else tables

    def card(self) -> Card:
        from analysis.card import card

        return card(self.survey, lambda: self.typical().survey)

    def explorer(self) -> tuple[list[Table], Accuracy]:
        from analysis.explorer import explorer

        return explorer(self.survey)

    def opening(self) -> Moment:
        from analysis.coach.open_game import opening

        return opening(self.game, self.settings)

    def under(self, changes: Values) -> OpenAnalyst:
        settings = self.game.settings.read({**self.settings, **changes})
        return self if settings == self.settings else OpenAnalyst(self.game, settings, None)

    def typical(self, always: bool = False) -> OpenAnalyst:
        """For one set-up that stands for all, if there are too many to measure each."""
        return self._example if self.is_pooled and (always or self._states > _MANY_SETUPS) else self

    @cached_property
    def _example(self) -> OpenAnalyst:
        return self.under(
            {s.name: s.example for s in self.game.settings if self.settings[s.name] == RANDOM}
        )

    @cached_property
    def _states(self) -> int:
        return sum(study.solution.states for study in self.survey)

    def is_slow(self) -> bool:
        return self._states > _SLOW_GAME

    def reported_measures(self) -> Sequence[str]:
        return self.balance().names

    def slow_measures(self) -> tuple[str, ...]:
        """Those that play or solve the whole game many times over."""
        return ("skill", "mechanics") if self.is_slow() else ()


class BettingAnalyst:
    is_pooled = False

    def __init__(self, game: BettingGame, settings: Values, tolerance: object) -> None:
        from solver.betting.solution import Contest

        self.contest = Contest(game, settings, tolerance)
        self.game, self.settings, self._tolerance = game, settings, tolerance
        self.label = game.name + "-match" * self.contest.is_match

    def solve(self) -> Solved:
        from analysis.betting.advice import game_values

        return game_values(self.contest)

    def advise(self, at: str) -> Advice:
        from analysis.betting.advice import advise

        return advise(self.contest, at)

    def odds(self, question: str | None, at: str, strategies: object) -> Odds:
        from analysis.betting.odds import odds

        return odds(self.contest, question, at, self.players(strategies))

    def strategies(self) -> dict[str, str]:
        from analysis.betting.lineups import NAMED

        return GENERAL | NAMED

    def players(self, strategies: object, seats: int = 2) -> list[Player]:
        return lineup_of(
            strategies, seats, [name for name in self.strategies() if name not in GENERAL]
        )

    def simulate(self, at: str, strategies: object, games: int, seed: int) -> Simulated:
        from analysis.betting.lineups import simulated

        if at.strip():
            raise OddsmithError("betting is simulated from the opening: leave out --at")
        return simulated(self.contest, self.players(strategies), games, seed)

    def balance(self) -> Balance:
        return self._balance

    @cached_property
    def _balance(self) -> Balance:
        from analysis.betting.balance import balance

        return balance(self.contest, self._tolerance)

    def questions(self) -> list[Question]:
        from analysis.betting.odds import questions

        return questions()

    def charts(self, at: str) -> Sequence[Sheet]:
        from analysis.betting.charts import sheets

        return sheets(self.contest, at)

    def card(self) -> Card:
        from analysis.betting.card import card

        return card(self.contest)

    def explorer(self) -> tuple[list[Table], Accuracy]:
        from analysis.betting.explorer import explorer

        return explorer(self.contest)

    def opening(self) -> Moment:
        from analysis.coach.betting_game import opening

        return opening(self.contest)

    def under(self, changes: Values) -> BettingAnalyst:
        from analysis.betting.balance import MATCH_TOLERANCE

        settings = self.game.settings.read({**self.settings, **changes})
        becomes_match = settings["goal"] == "match" and not self.contest.is_match
        tolerance = self._tolerance or (MATCH_TOLERANCE if becomes_match else None)
        return BettingAnalyst(self.game, settings, tolerance)

    def typical(self, always: bool = False) -> BettingAnalyst:
        return self

    def is_slow(self) -> bool:
        self.contest.require_room()
        return sum(self.contest.hand(n).states for n in self.contest.all_coins) > _SLOW_MATCH

    def reported_measures(self) -> Sequence[str]:
        """The length of a match belongs to the match."""
        return [name for name in self.balance().names if name != "length" or self.contest.is_match]

    def slow_measures(self) -> tuple[str, ...]:
        return ()


Analyst = OpenAnalyst | BettingAnalyst


def analyst_for(game: Game | BettingGame, settings: Values, tolerance: object = None) -> Analyst:
    if isinstance(game, BettingGame):
        return BettingAnalyst(game, settings, tolerance)
    return OpenAnalyst(game, settings, tolerance)
