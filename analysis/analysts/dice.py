"""The analyst of a dice game with nothing hidden."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from oddsmith.analysis.analysts.base import Analyst, Drawable
from oddsmith.analysis.evaluation import evaluation_for
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.exact import ExactEvaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.evaluation.method import (
    EXACT,
    USUAL_PATIENCE,
    Workload,
    can_approximate,
    forecast,
    models_of,
    require_solvable,
    unsolved,
)
from oddsmith.analysis.queries.simulation import simulate
from oddsmith.analysis.queries.situation import situation_at
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.description.settings import RANDOM, Values
from oddsmith.solver.policies.leanings import leanings, leanings_listed
from oddsmith.solver.policies.players import ABOUT, APPROXIMATE, GENERAL, Player
from oddsmith.solver.reading import parsing
from oddsmith.solver.runtime.accuracy import TOLERANCE, Accuracy
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge

if TYPE_CHECKING:
    import pandas as pd

    from oddsmith.analysis.balance import Balance
    from oddsmith.analysis.cards.printed import Card
    from oddsmith.analysis.coach.moment import Moment
    from oddsmith.analysis.explorer import Table
    from oddsmith.analysis.expressions.scope import Scope
    from oddsmith.analysis.queries.advice import Advice
    from oddsmith.analysis.queries.checking import Checked
    from oddsmith.analysis.queries.request import Request
    from oddsmith.analysis.queries.simulation import Simulated
    from oddsmith.analysis.results.answers import Odds, Question
    from oddsmith.analysis.results.measure import Measure
    from oddsmith.analysis.results.values import Solved

# Beyond these numbers of states, a report that is not a full one saves time.
_MANY_SETUPS, _HEAVY_GAME, _SLOW_GAME = 10**6, 2 * 10**6, 10**7


class DiceAnalyst(Analyst):
    """An exact solve is always to the finest tolerance there is."""

    game: DiceGame
    _head_start: Sequence[int] = ()

    def __init__(
        self,
        game: DiceGame,
        settings: Values,
        tolerance: object,
        method: str | None = None,
        patience: float = USUAL_PATIENCE,
        quick: bool = False,
        is_nearby: bool = False,
    ) -> None:
        parsing.tolerance(TOLERANCE if tolerance is None else tolerance, TOLERANCE)
        self.game, self.settings = game, settings
        self.asked, self._patience, self._quick = method, patience, quick
        self._is_nearby = is_nearby
        players = settings["players"]
        usual = players == game.settings.named("players").default
        table = "" if usual else "-solo" if players == 1 else f"-{players}-players"
        self.label = game.name.removesuffix(".py") + table

    @cached_property
    def evaluation(self) -> Evaluation:
        """Shared by all passes over the whole game, so that its graph is built once."""
        found = evaluation_for(
            self.game, self.settings, self.asked, self._patience, self._quick, self._is_nearby
        )
        if self._head_start:
            found.start_with(self._head_start)
        return found

    def nearby(self) -> DiceAnalyst:
        is_exact = isinstance(vars(self).get("evaluation"), ExactEvaluation)
        return self if is_exact or self._is_nearby else self._nearby

    @cached_property
    def _nearby(self) -> DiceAnalyst:
        other = DiceAnalyst(
            self.game, self.settings, None, self.asked, self._patience, self._quick, True
        )
        other._head_start = self._head_start
        return other

    @property
    def _unsolved(self) -> Evaluation:
        """One that takes no solve to choose."""
        return vars(self).get("evaluation") or self.nearby().evaluation

    @property
    def method(self) -> str:
        return self._unsolved.method

    @property
    def notes(self) -> list[str]:
        return self._unsolved.notes

    def why_unsolved(self) -> str | None:
        try:
            lacking = unsolved(self.game, self.settings) if self.method == EXACT else ()
        except TooLarge as error:
            return str(error).partition(": ")[0]
        is_long = self.asked is None and forecast(lacking).seconds > self._patience
        return f"solving it would take {forecast(lacking)}" if is_long else None

    def workload(self) -> Workload:
        to_solve = unsolved(self.game, self.settings) if self.method == EXACT else ()
        return Workload(self._unsolved.expected_bytes, to_solve, not self.game.has_features)

    def solve(self) -> Solved:
        return self.nearby().evaluation.game_values()

    def advise(self, at: str) -> Advice:
        from oddsmith.analysis.queries.advising import advise

        situation = situation_at(self.game, self.settings, at, is_decision=True)
        return advise(self.nearby().evaluation, situation)

    def odds(self, request: Request, strategies: object) -> Odds:
        from oddsmith.analysis.evaluation.future import LineUp
        from oddsmith.analysis.queries.odds import odds

        line_up = LineUp(
            self.players(strategies), lambda whole: (self if whole else self.nearby()).evaluation
        )
        if self.asked == APPROXIMATE or APPROXIMATE in parsing.tidy(strategies):
            line_up.evaluation()
        return odds(self.game, self.settings, request, line_up)

    def questions(self, at: str = "") -> list[Question]:
        from oddsmith.analysis.queries.odds.questions import askable, questions

        every = questions(self.game.some_model(self.settings))
        starts = situation_at(self.game, self.settings, at).starts if at.strip() else ()
        for start in starts:
            every = askable(every, start.table, start.state)
        return every

    def names(self) -> Scope:
        from oddsmith.analysis.queries.odds.names import Names

        return Names(self.game.some_model(self.settings), self.settings).scope

    def strategies(self) -> dict[str, str]:
        general = ABOUT if can_approximate(self.game, self.settings) else GENERAL
        model = self.game.some_model(self.settings)
        own = {name: one.about for name, one in model.traits.strategies.items()}
        return general | own | dict(leanings_listed(model))

    def _unlisted_strategies(self) -> Sequence[str]:
        return leanings(self.game.some_model(self.settings))

    def players(self, strategies: object, seats: int | None = None) -> list[Player]:
        players = super().players(strategies, seats)
        return [
            self.evaluation.seated(one) if one == Player(APPROXIMATE) else one for one in players
        ]

    def name_of(self, player: Player) -> str:
        return self.evaluation.name_of(player)

    def simulate(self, at: str, strategies: object, games: int | None, seed: int) -> Simulated:
        return simulate(self.evaluation, at, self.players(strategies), games, seed)

    def balance(self) -> Balance:
        from oddsmith.analysis.balance.catalogue import balance

        return balance(self.evaluation)

    @property
    def _is_pooled(self) -> bool:
        from oddsmith.analysis.charts.tables import is_pooled

        return is_pooled(self.game, self.settings)

    def charts(
        self, at: str, axes: tuple[str | None, str | None] = (None, None)
    ) -> Sequence[Drawable]:
        from oddsmith.analysis.charts.overview import overview
        from oddsmith.analysis.charts.tables import strategy_tables

        if at.strip():
            raise OddsmithError(
                f"the charts of {self.game.name} cover all positions: leave out --at"
            )
        tables = strategy_tables(self.evaluation, axes)
        has_overview = self._is_pooled and self.method == EXACT
        return [*tables, overview(self.game, self.settings)] if has_overview else tables

    def card(self) -> Card:
        from oddsmith.analysis.charts.card import card

        return card(self.evaluation)

    def explorer(self) -> tuple[list[Table], Accuracy]:
        from oddsmith.analysis.explorer import explorer

        return explorer(self.evaluation)

    def opening(self) -> Moment:
        from oddsmith.analysis.coach.dice_moments import opening

        return opening(self.game.model(self.settings), lambda: self.evaluation)

    def under(self, changes: Values) -> DiceAnalyst:
        settings = self.game.settings.read({**self.settings, **changes})
        asked = self.asked if can_approximate(self.game, settings) else None
        return self if settings == self.settings else DiceAnalyst(self.game, settings, None, asked)

    def typical(self, always: bool = False) -> DiceAnalyst:
        is_wanted = self._is_pooled and (always or self.evaluation.states_to_visit > _MANY_SETUPS)
        return self._example if is_wanted else self

    @cached_property
    def _example(self) -> DiceAnalyst:
        drawn = {s.name: s.example for s in self.game.settings if self.settings[s.name] == RANDOM}
        return DiceAnalyst(self.game, {**self.settings, **drawn}, None, self.evaluation.method)

    def vitals(self) -> Measure:
        from oddsmith.analysis.balance import catalogue, vitals

        if not self.can_compare():
            raise TooLarge("it is too large to go through: choose smaller numbers")
        return catalogue.briefly(self.evaluation, vitals.vitals)

    def seat_values(self) -> Measure:
        from oddsmith.analysis.balance import catalogue, fairness

        return catalogue.briefly(self.nearby().evaluation, fairness.seats)

    def figure_names(self) -> dict[str, list[str]]:
        from oddsmith.analysis.balance.figure_names import figure_names

        model = self.game.some_model(self.settings)
        return figure_names(model, bool(self.game.stakes(self.settings, model.position(""))))

    def kind_of_game(self) -> object:
        model = self.game.some_model(self.settings)
        return model.goal.unit, [*model.sides], self.game.is_series(self.settings)

    def head_start_for(self, amount: int) -> tuple[int, ...]:
        model = self.game.some_model(self.settings)
        if not model.traits.standing:
            return super().head_start_for(amount)
        if not amount:
            return ()
        found, sign = self.seat_values(), 1 if model.goal.fewest is None else -1
        worst = min(range(len(model.sides)), key=lambda n: round(sign * found[f"seat-{n + 1}"], 9))
        return tuple(amount * (side == model.sides[worst]) for side in range(model.seats))

    def with_head_start(self, given: Sequence[int]) -> DiceAnalyst:
        other = DiceAnalyst(self.game, self.settings, None, self.asked, self._patience, self._quick)
        other._head_start = given
        return other

    def can_compare(self) -> bool:
        return isinstance(self.evaluation, ExactEvaluation)

    def is_heavy(self) -> bool:
        return self.evaluation.states_to_visit > _HEAVY_GAME

    def effort(self) -> tuple[float, float]:
        """Also if it is stored, so that a report does not depend on what is."""
        expected = forecast(models_of(self.game, self.settings))
        return expected.states, expected.seconds

    def is_slow(self) -> bool:
        return self.evaluation.states_to_visit > _SLOW_GAME

    def measure_names(self) -> Sequence[str]:
        from oddsmith.analysis.balance.catalogue import MEASURES

        return list(MEASURES)

    def slow_measures(self) -> tuple[str, ...]:
        return ("skill", "mechanics") if self.is_slow() else ()

    def _whole_game(self) -> ExactEvaluation:
        """An export has no other method to turn to."""
        require_solvable(models_of(self.game, self.settings))
        return ExactEvaluation(self.game, self.settings)

    def strategy_table(self) -> Iterator[pd.DataFrame]:
        from oddsmith.analysis.exports.tables import options_of

        return options_of(self._whole_game())

    def mdp(self) -> SolvedMdp:
        for setting in self.game.settings:
            if self.settings[setting.name] == RANDOM:
                raise OddsmithError(
                    f"a position depends on the {setting.name} that was drawn: say which, as in "
                    f"--set {setting.name}={setting.example}"
                )
        return self._whole_game().wholes[0]

    def check(self) -> Checked:
        from oddsmith.analysis.queries.checking import check

        return check(self.game, self.settings)
