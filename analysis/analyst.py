"""One set of questions for both kinds of game.

Each method imports what it needs, so that a quick answer does not wait for pandas.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from analysis.method import USUAL_PATIENCE, can_approximate, known, only_exact
from analysis.source import Source
from solver.accuracy import TOLERANCE, Accuracy
from solver.description import parsing
from solver.description.betting import BettingGame
from solver.description.game import Game
from solver.description.model import Model
from solver.description.settings import RANDOM, Values
from solver.errors import OddsmithError
from solver.players import ABOUT, APPROXIMATE, GENERAL, Player, lineup_of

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
    """For a game with nothing hidden. An exact solve is always to the finest tolerance there is."""

    def __init__(
        self,
        game: Game,
        settings: Values,
        tolerance: object,
        method: str | None = None,
        patience: float = USUAL_PATIENCE,
        quick: bool = False,
    ) -> None:
        parsing.tolerance(TOLERANCE if tolerance is None else tolerance, TOLERANCE)
        self.game, self.settings = game, settings
        self.source = Source(game, settings, method, patience, quick)
        players = settings["players"]
        usual = players == game.settings.named("players").default
        table = "" if usual else "-solo" if players == 1 else f"-{players}-players"
        self.label = game.name.removesuffix(".py") + table
        """What the names of its files begin with."""

    @property
    def is_approximate(self) -> bool:
        return self.source.is_fitted

    def solve(self) -> Solved:
        from analysis.values import game_values

        return game_values(self.source)

    def advise(self, at: str) -> Advice:
        from analysis.advice import advise

        return advise(self.source, at)

    def odds(self, question: str | None, at: str, strategies: object) -> Odds:
        from analysis.odds import odds

        return odds(self.source, question, at, self.players(strategies))

    def questions(self, at: str = "") -> list[Question]:
        from analysis.advice import start_of
        from analysis.odds.catalogue import askable, questions

        game, settings = self.game, self.settings
        state = start_of(game, settings, game.position(at), bool(at.strip()))
        every = questions(game, settings)
        return every if state is None else askable(every, Model(game, settings), state)

    def strategies(self) -> dict[str, str]:
        general = ABOUT if can_approximate(self.game, self.settings) else GENERAL
        return general | {name: one.about for name, one in self.game.traits.strategies.items()}

    def players(self, strategies: object, seats: int | None = None) -> list[Player]:
        seats = self.settings["players"] if seats is None else seats
        names = [name for name in self.strategies() if name not in GENERAL]
        return [self.source.seated(player) for player in lineup_of(strategies, seats, names)]

    def name_of(self, player: Player) -> str:
        return self.source.name_of(player)

    def simulate(self, at: str, strategies: object, games: int | None, seed: int) -> Simulated:
        from analysis.simulation import simulate

        return simulate(self.source, at, self.players(strategies), games, seed)

    def balance(self) -> Balance:
        from analysis.balance.catalogue import balance

        return balance(self.survey)

    @cached_property
    def survey(self) -> Survey:
        """Shared by all passes over the whole game, so that its graph is built once."""
        from analysis.sampled import SampledSurvey
        from analysis.survey import Survey

        return (SampledSurvey if self.source.is_sampled else Survey)(self.source)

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
        has_overview = self.is_pooled and not self.is_approximate
        return [*tables, overview(self.game, self.settings)] if has_overview else tables

    def card(self) -> Card:
        from analysis.card import card

        return card(self.survey, lambda: self.typical().survey)

    def explorer(self) -> tuple[list[Table], Accuracy]:
        from analysis.explorer import explorer

        return explorer(self.survey)

    def opening(self) -> Moment:
        from analysis.coach.open_game import opening

        return opening(self.source)

    def under(self, changes: Values) -> OpenAnalyst:
        settings = self.game.settings.read({**self.settings, **changes})
        return (
            self
            if settings == self.settings
            else OpenAnalyst(
                self.game,
                settings,
                None,
                self.source.asked if can_approximate(self.game, settings) else None,
            )
        )

    def typical(self, always: bool = False) -> OpenAnalyst:
        """For one set-up that stands for all, if there are too many to measure each."""
        many = not self.source.is_sampled and self.is_pooled and self._states > _MANY_SETUPS
        return self._example if many or (always and self.is_pooled) else self

    @cached_property
    def _example(self) -> OpenAnalyst:
        drawn = {s.name: s.example for s in self.game.settings if self.settings[s.name] == RANDOM}
        return OpenAnalyst(self.game, {**self.settings, **drawn}, None, self.source.method)

    @cached_property
    def _states(self) -> int:
        return sum(study.solution.states for study in self.survey)

    def is_slow(self) -> bool:
        return not self.source.is_sampled and self._states > _SLOW_GAME

    def measure_names(self) -> Sequence[str]:
        """Under any settings."""
        from analysis.balance.catalogue import MEASURES

        return list(MEASURES)

    def reported_measures(self) -> Sequence[str]:
        return self.balance().names

    def slow_measures(self) -> tuple[str, ...]:
        """Those that play or solve the whole game many times over."""
        return ("skill", "mechanics") if self.is_slow() else ()


class BettingAnalyst:
    is_pooled = is_approximate = False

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

    def name_of(self, player: Player) -> str:
        return player.name

    def simulate(self, at: str, strategies: object, games: int | None, seed: int) -> Simulated:
        from analysis.betting.lineups import simulated
        from analysis.simulation import USUAL_GAMES

        if at.strip():
            raise OddsmithError("betting is simulated from the opening: leave out --at")
        return simulated(self.contest, self.players(strategies), games or USUAL_GAMES, seed)

    def balance(self) -> Balance:
        return self._balance

    @cached_property
    def _balance(self) -> Balance:
        from analysis.betting.balance import balance

        return balance(self.contest, self._tolerance)

    def questions(self, at: str = "") -> list[Question]:
        from analysis.betting.odds import questions, questions_at

        return questions_at(self.contest, at) if at.strip() else questions()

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

    def measure_names(self) -> Sequence[str]:
        return self.balance().names

    def reported_measures(self) -> Sequence[str]:
        """The length of a match belongs to the match."""
        return [name for name in self.balance().names if name != "length" or self.contest.is_match]

    def slow_measures(self) -> tuple[str, ...]:
        return ()


Analyst = OpenAnalyst | BettingAnalyst


def analyst_for(
    game: Game | BettingGame, settings: Values, tolerance: object = None, method: object = None
) -> Analyst:
    if isinstance(game, BettingGame):
        if known(method) == APPROXIMATE:
            raise only_exact(game.name)
        return BettingAnalyst(game, settings, tolerance)
    return OpenAnalyst(game, settings, tolerance, known(method))
