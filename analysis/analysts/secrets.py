"""The analyst of a game with secrets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.questions.simulation import USUAL_GAMES
from oddsmith.analysis.secrets import strategies
from oddsmith.analysis.secrets.asking import advice, odds, simulation
from oddsmith.analysis.secrets.asking.names import scope_of
from oddsmith.analysis.secrets.asking.positions import Position, vocabulary
from oddsmith.analysis.secrets.words import words_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.strategies.players import GENERAL, Player
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.rules.states import as_typed
from oddsmith.solver.secrets.solving.equilibrium import require_room

if TYPE_CHECKING:
    import pandas as pd

    from oddsmith.analysis.balance import Balance
    from oddsmith.analysis.balance.slips import Met
    from oddsmith.analysis.charts.cards.printed import Card
    from oddsmith.analysis.charts.explorer import Table
    from oddsmith.analysis.coach.moment import Moment
    from oddsmith.analysis.questions.advice import Advice
    from oddsmith.analysis.questions.checking import Checked
    from oddsmith.analysis.questions.expressions.scope import Scope
    from oddsmith.analysis.questions.request import Request
    from oddsmith.analysis.questions.simulation import Simulated
    from oddsmith.analysis.results.answers import Odds, Question
    from oddsmith.analysis.results.measure import Measure
    from oddsmith.analysis.results.sheets import Sheet
    from oddsmith.analysis.results.values import Solved
    from oddsmith.analysis.secrets.exports import Node

_SLOW = 10**7
"""In decisions."""


class SecretsAnalyst(Analyst):
    """This answers for a game in which some seat does not see everything."""

    def __init__(self, game: DiceGame, settings: Values, tolerance: object) -> None:
        self.model = SecretModel(game, settings, tolerance)
        self.game, self.settings, self._tolerance = game, settings, tolerance
        self.label = game.name.removesuffix(".py") + "-match" * self.model.is_match

    def solve(self) -> Solved:
        return advice.game_values(self.model)

    def advise(self, at: str, card: bool = False) -> Advice:
        position = Position(self.model, at)
        asked = position.decision()
        if not card:
            return advice.advise(position.model, asked)
        from oddsmith.analysis.secrets.charts.card import card_policy

        return advice.advise(position.model, asked, card_policy(position.model))

    def odds(self, request: Request, strategies: object) -> Odds:
        return odds.odds(self.model, request, self.players(strategies))

    def names(self) -> Scope:
        return scope_of(words_of(self.model))

    def vocabulary(self) -> tuple[dict[str, str], str, Sequence[str]]:
        return *vocabulary(words := words_of(self.model)), words.actions

    def opening_fields(self) -> dict[str, str]:
        states, opening = self.model.states, words_of(self.model).opening
        return {"seat": str(states.seat_at(opening) + 1), **states.typed_fields(opening)}

    def questions(self, at: str = "") -> list[Question]:
        Position(self.model, at).start(is_played=False)
        return odds.questions(self.model)

    def strategies(self) -> dict[str, str]:
        return GENERAL | strategies.listed(self.model)

    def _unlisted_strategies(self) -> Sequence[str]:
        return [*strategies.leanings(self.model)]

    def simulate(self, at: str, strategies: object, games: int | None, seed: int) -> Simulated:
        players = self.players(strategies)
        return simulation.simulated(self.model, at, players, games or USUAL_GAMES, seed)

    def check(self) -> Checked:
        return simulation.checked(self.model)

    def balance(self) -> Balance:
        return self._balance

    @cached_property
    def _balance(self) -> Balance:
        from oddsmith.analysis.secrets.balance.measures import balance
        from oddsmith.analysis.secrets.charts.rule_of_thumb import rule_of_thumb

        return balance(self.model, self._tolerance, rule_of_thumb)

    def charts(
        self, at: str, axes: tuple[str | None, str | None] = (None, None)
    ) -> Sequence[Sheet]:
        from oddsmith.analysis.secrets.charts.sheets import sheets

        if any(axes):
            raise OddsmithError("these charts go by what you hold: leave out --rows and --columns")
        return sheets(self.model, at)

    def card(self) -> Card:
        from oddsmith.analysis.secrets.charts.card import card

        return card(self.model)

    def explorer(self) -> tuple[list[Table], Accuracy]:
        from oddsmith.analysis.secrets.charts.explorer import explorer

        return explorer(self.model)

    def opening(self) -> Moment:
        from oddsmith.analysis.secrets.moments import opening

        return opening(self.model)

    def under(self, changes: Values) -> Analyst:
        from oddsmith.analysis.analysts import analyst_for
        from oddsmith.analysis.secrets.balance.measures import MATCH_TOLERANCE

        other = self.model.under(changes, None)
        becomes_match = other.is_match and not self.model.is_match
        return analyst_for(
            self.game,
            other.settings,
            self._tolerance or (MATCH_TOLERANCE if becomes_match else None),
        )

    def head_start_for(self, amount: int) -> tuple[int, ...]:
        if Position(self.model, "").has_a_setup():
            raise OddsmithError("with secrets, a head start needs a fixed setup: vary a setting")
        if [*map(type, self._opening_scores() or ())] != [int] * self.model.states.players:
            return super().head_start_for(amount)
        merits = [round(self.model.network.sign * one, 9) for one in self.solve().values]
        worst = merits.index(min(merits))
        return tuple(amount * (seat == worst) for seat in range(len(merits))) if amount else ()

    def with_head_start(self, given: Sequence[int]) -> Analyst:
        if not any(given):
            return self
        scores = [sum(pair) for pair in zip(self._opening_scores(), given, strict=True)]
        position = Position(self.model, f"score={as_typed(scores)}")
        found = SecretsAnalyst(self.game, self.settings, self._tolerance)
        found.model = position.as_an_opening(tuple(given))
        return found

    def _opening_scores(self) -> Any:
        scores = self.model.states.fields_at(words_of(self.model).opening).get("score")
        return scores if isinstance(scores, list) else None

    def vitals(self) -> Measure:
        from oddsmith.analysis.secrets.balance.measures import vitals

        return vitals(self.balance(), self.model.one_hand)

    def figure_names(self) -> dict[str, list[str]]:
        from oddsmith.analysis.secrets.balance.measures import figure_names

        return figure_names(self.model)

    def kind_of_game(self) -> object:
        return self.model.goal.unit, self.settings["players"], "secrets"

    def can_compare(self) -> bool:
        return not self.model.is_match and not self.is_slow()

    def is_slow(self) -> bool:
        return self.states() > _SLOW

    def states(self) -> float:
        require_room(self.model.network, self.model.tolerance)
        return self.model.decisions

    def met(self, one: Player, others: Player) -> Met:
        return strategies.met(self.model, one, others)

    def units(self) -> set[tuple[str, str]]:
        return {
            ("fairness", self.model.goal.unit),
            ("length", "hands" if self.game.guide.secrets.match else "turns"),
        }

    def strategy_table(self) -> Iterator[pd.DataFrame]:
        from oddsmith.analysis.secrets.exports import strategy_of

        return strategy_of(self.model)

    def tree(self) -> Iterator[Node]:
        from oddsmith.analysis.secrets.exports import tree_of

        return tree_of(self.model)
