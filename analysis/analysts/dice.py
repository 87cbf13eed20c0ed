"""The analyst of a dice game with nothing hidden."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from oddsmith.analysis.analysts.base import Analyst, Drawable, Workload
from oddsmith.analysis.questions.simulation import simulate
from oddsmith.analysis.questions.situation import situation_at
from oddsmith.analysis.questions.solving import solved
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.exact.forecast import forecast, require_solvable
from oddsmith.solver.engine.model.model import model_of, some_model
from oddsmith.solver.engine.model.standing import has_standing
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.graphs.origin import Origin
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.play.planner.graphs import Graphs
from oddsmith.solver.play.planner.plan import EXACT, USUAL_PATIENCE, Plan
from oddsmith.solver.play.strategies.leanings import leanings, leanings_listed
from oddsmith.solver.play.strategies.players import ABOUT, FOR_ODDS, GENERAL, Player
from oddsmith.solver.play.words.choices import named_strategies
from oddsmith.solver.play.words.describing import tick_lists
from oddsmith.solver.play.words.notation import fields_at, stakes_of, vocabulary
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.accuracy import TOLERANCE, Accuracy
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge
from oddsmith.solver.runtime.progress import in_parts
from oddsmith.solver.store.solutions import unsolved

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
    from oddsmith.analysis.results.values import Solved

# Beyond these numbers of states, a report that is not a full one saves time.
_HEAVY_GAME, _SLOW_GAME = 2 * 10**6, 10**7


class DiceAnalyst(Analyst):
    """This answers for a game with nothing hidden.

    An exact solve is always to the finest tolerance there is.
    """

    def __init__(
        self,
        game: DiceGame,
        settings: Values,
        tolerance: object,
        method: str | None = None,
        patience: float = USUAL_PATIENCE,
        quick: bool = False,
        head_start: Sequence[int] = (),
    ) -> None:
        parsing.tolerance(TOLERANCE if tolerance is None else tolerance, TOLERANCE)
        self.game, self.settings, self._head_start = game, settings, head_start
        self.plan = Plan(game, settings, method, patience, quick)
        players = settings["players"]
        usual = players == game.settings.named("players").default
        table = "" if usual else "-solo" if players == 1 else f"-{players}-players"
        self.label = game.name.removesuffix(".py") + table

    @cached_property
    def study(self) -> Study:
        """All passes over the whole game share it, so that its graph is built once."""
        return Study(self.plan, self._head_start)

    def unload(self) -> None:
        vars(self).pop("study", None)

    @property
    def method(self) -> str:
        return self.plan.method

    @property
    def notes(self) -> list[str]:
        return self.plan.notes

    def why_unsolved(self) -> str | None:
        try:
            expected = forecast(self.workload().to_solve)
        except TooLarge as error:
            return str(error).partition(": ")[0]
        is_long = self.plan.asked is None and expected.seconds > self.plan.patience
        return f"solving it would take {expected}" if is_long else None

    def workload(self) -> Workload:
        to_solve = () if self.plan.is_fitted else unsolved(self.game, self.settings)
        return Workload(self.plan.expected_bytes, to_solve, not self.game.has_features)

    def solve(self) -> Solved:
        return solved(self.study)

    def advise(self, at: str, card: bool = False) -> Advice:
        from oddsmith.analysis.questions.advising import advise

        situation = situation_at(self.game, self.settings, at, is_decision=True)
        if not card:
            return advise(self.plan, situation)
        from oddsmith.analysis.charts.card import card_strategy

        return advise(self.plan, situation, Player("card", choose=card_strategy(self.study)))

    def odds(self, request: Request, strategies: object) -> Odds:
        from oddsmith.analysis.questions.odds import odds

        return odds(self.plan, self.players(strategies, also=FOR_ODDS), request)

    def questions(self, at: str = "") -> list[Question]:
        from oddsmith.analysis.questions.odds.questions import askable, questions

        every = questions(some_model(self.game, self.settings))
        starts = situation_at(self.game, self.settings, at).starts if at.strip() else ()
        for start in starts:
            every = askable(every, start.table, start.state)
        return every

    def names(self) -> Scope:
        from oddsmith.analysis.questions.odds.names import Names

        return Names(some_model(self.game, self.settings), self.settings).scope

    def vocabulary(self) -> tuple[Mapping[str, str], str, Sequence[str]]:
        model = some_model(self.game, self.settings)
        return *vocabulary(model), [*model.actions.named, *model.actions.unnamed()]

    def opening_fields(self) -> Mapping[str, str]:
        model = some_model(self.game, self.settings)
        return {name: parsing.typed(one) for name, one in fields_at(model, model.opening()).items()}

    def tick_lists(self) -> Mapping[str, Sequence[str]]:
        model = some_model(self.game, self.settings)
        return {} if model.guide.notation else tick_lists(model)

    def strategies(self) -> dict[str, str]:
        general = ABOUT if self.game.guide.approximate else GENERAL
        model = some_model(self.game, self.settings)
        own = {name: one.about for name, one in named_strategies(model).items()}
        return general | own | dict(leanings_listed(model))

    def strategies_for_odds(self) -> dict[str, str]:
        return self.strategies() | FOR_ODDS

    def _unlisted_strategies(self) -> Sequence[str]:
        return leanings(some_model(self.game, self.settings))

    def players(
        self, strategies: object, seats: int | None = None, also: Iterable[str] = ()
    ) -> list[Player]:
        return [*map(self.plan.seated, super().players(strategies, seats, also))]

    def name_of(self, player: Player) -> str:
        return self.plan.name_of(player)

    def simulate(self, at: str, strategies: object, games: int | None, seed: int) -> Simulated:
        return simulate(self.plan, at, self.players(strategies), games, seed)

    def balance(self) -> Balance:
        from oddsmith.analysis.balance.catalogue import balance

        return balance(self.study)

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
        tables = strategy_tables(self.study, axes)
        has_overview = self._is_pooled and self.method == EXACT
        return [*tables, overview(self.game, self.settings)] if has_overview else tables

    def card(self) -> Card:
        from oddsmith.analysis.charts.card import card

        return card(self.study)

    def explorer(self) -> tuple[list[Table], Accuracy]:
        from oddsmith.analysis.charts.explorer import explorer

        return explorer(self.study)

    def opening(self) -> Moment:
        from oddsmith.analysis.coach.dice_moments import opening

        return opening(model_of(self.game, self.settings), self.plan)

    def under(self, changes: Values) -> DiceAnalyst:
        settings = self.game.settings.read({**self.settings, **changes})
        asked = self.plan.asked
        return self if settings == self.settings else DiceAnalyst(self.game, settings, None, asked)

    def typical(self) -> DiceAnalyst:
        return self._example if self._is_pooled else self

    @cached_property
    def _example(self) -> DiceAnalyst:
        drawn = {one.name: one.example for one in self.game.left_to_a_draw(self.settings)}
        return DiceAnalyst(self.game, {**self.settings, **drawn}, None, self.study.plan.method)

    def vitals(self) -> Measure:
        from oddsmith.analysis.balance import catalogue, vitals

        if not self.can_compare():
            raise TooLarge("it is too large to go through: choose smaller numbers")
        return catalogue.briefly(self.study, vitals.vitals)

    def rough_vitals(self) -> Measure:
        from oddsmith.analysis.balance import catalogue, rough_vitals

        if not self.can_compare():
            return self.vitals()
        return catalogue.briefly(self.study, rough_vitals.rough_vitals)

    def seat_values(self) -> Measure:
        from oddsmith.analysis.balance import catalogue, fairness

        return catalogue.briefly(self.study, fairness.seats)

    def figure_names(self) -> dict[str, list[str]]:
        from oddsmith.analysis.balance.figure_names import figure_names

        is_series = bool(stakes_of(self.game, self.settings))
        return figure_names(some_model(self.game, self.settings), is_series)

    def kind_of_game(self) -> object:
        model = some_model(self.game, self.settings)
        return model.goal.unit, [*model.sides], self.game.guide.is_series(self.settings)

    def head_start_for(self, amount: int) -> tuple[int, ...]:
        model = some_model(self.game, self.settings)
        if not has_standing(model):
            return super().head_start_for(amount)
        if not amount:
            return ()
        found, sign = self.seat_values(), 1 if model.goal.fewest is None else -1
        worst = min(range(len(model.sides)), key=lambda n: round(sign * found[f"seat-{n + 1}"], 9))
        return tuple(amount * (side == model.sides[worst]) for side in range(model.seats))

    def with_head_start(self, given: Sequence[int]) -> DiceAnalyst:
        how = self.plan.asked, self.plan.patience, self.plan.quick
        return DiceAnalyst(self.game, self.settings, None, *how, given)

    def can_compare(self) -> bool:
        return self.study.is_exact

    def is_heavy(self) -> bool:
        return self.study.states_to_visit > _HEAVY_GAME

    def states(self) -> float:
        return sum(origin.states for origin in in_parts(self.study.origins))

    def rough_size(self) -> float:
        return sum(model.rough_size for model in self.plan.models)

    @property
    def slowness(self) -> float:
        return self.plan.models[0].slowness

    def met(self, one: Player, others: Player) -> Met:
        from oddsmith.analysis.balance.slips import met

        return met(self.study, one, others)

    def units(self) -> set[tuple[str, str]]:
        return {("fairness", some_model(self.game, self.settings).goal.unit), ("length", "turns")}

    def is_slow(self) -> bool:
        return self.study.states_to_visit > _SLOW_GAME

    def measure_names(self) -> Sequence[str]:
        from oddsmith.analysis.balance.catalogue import MEASURES

        return list(MEASURES)

    def slow_measures(self) -> tuple[str, ...]:
        return ("skill", "slips", "mechanics") if self.is_slow() else ()

    def _origins(self) -> list[Origin]:
        """An export has no other method to turn to."""
        require_solvable(self.plan.models)
        return self.study.origins

    def strategy_table(self) -> Iterator[pd.DataFrame]:
        from oddsmith.analysis.exports.tables import options_of

        return options_of([Graphs(origin).decisions for origin in self._origins()])

    def mdp(self) -> ListedDecisions:
        for setting in self.game.left_to_a_draw(self.settings):
            raise OddsmithError(
                f"a position depends on the {setting.name} that was drawn: say which, as in "
                f"--set {setting.name}={setting.example}"
            )
        return ListedDecisions(self._origins()[0])

    def check(self) -> Checked:
        from oddsmith.analysis.questions.checking import check

        return check(self.game, self.settings)
