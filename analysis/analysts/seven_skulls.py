"""The analyst of Seven Skulls, whose dice are hidden."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.questions.simulation import USUAL_GAMES
from oddsmith.analysis.seven_skulls import advice, odds, profiles
from oddsmith.analysis.seven_skulls.names import scope_of
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.strategies.players import GENERAL, Player
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.secrets.betting import BettingGame
from oddsmith.solver.secrets.solution import BettingModel

if TYPE_CHECKING:
    import pandas as pd

    from oddsmith.analysis.balance import Balance
    from oddsmith.analysis.balance.slips import Met
    from oddsmith.analysis.charts.cards.printed import Card
    from oddsmith.analysis.charts.explorer import Table
    from oddsmith.analysis.coach.moment import Moment
    from oddsmith.analysis.questions.advice import Advice
    from oddsmith.analysis.questions.expressions.scope import Scope
    from oddsmith.analysis.questions.request import Request
    from oddsmith.analysis.questions.simulation import Simulated
    from oddsmith.analysis.results.answers import Odds, Question
    from oddsmith.analysis.results.measure import Measure
    from oddsmith.analysis.results.sheets import Sheet
    from oddsmith.analysis.results.values import Solved
    from oddsmith.analysis.seven_skulls.exports import Node

_SLOW_MATCH = 10**7
"""In states."""


class SevenSkullsAnalyst(Analyst):
    game: BettingGame

    def __init__(self, game: BettingGame, settings: Values, tolerance: object) -> None:
        self.model = BettingModel(game, settings, tolerance)
        self.game, self.settings, self._tolerance = game, settings, tolerance
        self.label = game.name + ("-match" if self.model.is_match else "")

    def solve(self) -> Solved:
        return advice.game_values(self.model)

    def advise(self, at: str, card: bool = False) -> Advice:
        return advice.advise(self.model, at, card)

    def odds(self, request: Request, strategies: object) -> Odds:
        return odds.odds(self.model, request, self.players(strategies))

    def names(self) -> Scope:
        return scope_of(self.model)

    def strategies(self) -> dict[str, str]:
        return GENERAL | profiles.NAMED | profiles.ABOUT_LEANINGS

    def _unlisted_strategies(self) -> Sequence[str]:
        return profiles.LEANINGS

    def simulate(self, at: str, strategies: object, games: int | None, seed: int) -> Simulated:
        if at.strip():
            raise OddsmithError("betting is simulated from the opening: leave out --at")
        return profiles.simulated(self.model, self.players(strategies), games or USUAL_GAMES, seed)

    def balance(self) -> Balance:
        return self._balance

    @cached_property
    def _balance(self) -> Balance:
        from oddsmith.analysis.seven_skulls.balance import balance

        return balance(self.model, self._tolerance)

    def questions(self, at: str = "") -> list[Question]:
        return odds.questions_at(self.model, at) if at.strip() else odds.questions()

    def charts(
        self, at: str, axes: tuple[str | None, str | None] = (None, None)
    ) -> Sequence[Sheet]:
        from oddsmith.analysis.seven_skulls.charts import sheets

        if any(axes):
            raise OddsmithError("these charts go by your two dice: leave out --rows and --columns")
        return sheets(self.model, at)

    def card(self) -> Card:
        from oddsmith.analysis.seven_skulls.card import card

        return card(self.model)

    def explorer(self) -> tuple[list[Table], Accuracy]:
        from oddsmith.analysis.seven_skulls.explorer import explorer

        return explorer(self.model)

    def opening(self) -> Moment:
        from oddsmith.analysis.seven_skulls.moments import opening

        return opening(self.model)

    def under(self, changes: Values) -> SevenSkullsAnalyst:
        from oddsmith.analysis.seven_skulls.balance import MATCH_TOLERANCE

        settings = self.game.settings.read({**self.settings, **changes})
        becomes_match = settings["goal"] == "match" and not self.model.is_match
        tolerance = self._tolerance or (MATCH_TOLERANCE if becomes_match else None)
        return SevenSkullsAnalyst(self.game, settings, tolerance)

    def vitals(self) -> Measure:
        from oddsmith.analysis.seven_skulls.balance import vitals

        return vitals(self.balance())

    def figure_names(self) -> dict[str, list[str]]:
        from oddsmith.analysis.seven_skulls.balance import FIGURES

        return FIGURES

    def kind_of_game(self) -> object:
        return self.model.is_match

    def can_compare(self) -> bool:
        return not self.model.is_match and not self.is_slow()

    def is_slow(self) -> bool:
        return self.states() > _SLOW_MATCH

    def states(self) -> float:
        self.model.require_room()
        return sum(self.model.hand(n).states for n in self.model.all_coins)

    def met(self, one: Player, others: Player) -> Met:
        return profiles.met(self.model, one, others)

    def units(self) -> set[tuple[str, str]]:
        return {("fairness", self.model.goal.unit), ("length", "hands")}

    def strategy_table(self) -> Iterator[pd.DataFrame]:
        from oddsmith.analysis.seven_skulls.exports import strategy_of

        return strategy_of(self.model)

    def tree(self) -> Iterator[Node]:
        from oddsmith.analysis.seven_skulls.exports import tree_of

        return tree_of(self.model)
