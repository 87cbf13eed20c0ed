"""The questions that every kind of game answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from oddsmith.analysis.questions.rulebook import Rulebook, rulebook
from oddsmith.solver.engine.exact.forecast import LEAST_BYTES
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.changes import change_in_words
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.play.planner.plan import EXACT
from oddsmith.solver.play.strategies.players import GENERAL, Player, profile_of
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.errors import OddsmithError

if TYPE_CHECKING:
    import pandas as pd

    from oddsmith.analysis.balance import Balance
    from oddsmith.analysis.balance.slips import Met
    from oddsmith.analysis.charts.cards.printed import Card
    from oddsmith.analysis.charts.explorer import Table
    from oddsmith.analysis.charts.overview import Overview
    from oddsmith.analysis.charts.tables import StrategyTable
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


@dataclass(frozen=True)
class Workload:
    """Roughly what measuring a game takes, for planning jobs side by side."""

    bytes: float = LEAST_BYTES
    to_solve: Sequence[Model] = ()
    """Those that the store lacks, and that will be solved exactly."""
    is_quick: bool = False
    """Whether its report has neither betting to learn nor large tables to fit."""


Drawable: TypeAlias = "StrategyTable | Overview | Sheet"


class Analyst(ABC):
    """An analyst answers every command for one game, under one choice of settings.

    Each method imports what it needs, so that a quick answer does not wait for pandas.
    """

    game: DiceGame
    settings: Values
    label: str
    """What the names of its files begin with."""

    @abstractmethod
    def solve(self) -> Solved: ...
    @abstractmethod
    def advise(self, at: str, card: bool = False) -> Advice: ...
    @abstractmethod
    def odds(self, request: Request, strategies: object) -> Odds: ...
    @abstractmethod
    def names(self) -> Scope: ...
    @abstractmethod
    def vocabulary(self) -> tuple[Mapping[str, str], str, Sequence[str]]:
        """Return the meaning of each field of a position, an example, and the actions."""

    @abstractmethod
    def opening_fields(self) -> Mapping[str, str]:
        """Return the fields of the opening position, as they are typed."""

    def tick_lists(self) -> Mapping[str, Sequence[str]]:
        """Return the fields that are a yes or a no for each of some names, with those names."""
        return {}

    @abstractmethod
    def check(self) -> Checked: ...

    def rulebook(self) -> Rulebook:
        """Gather what a player needs to know of the game."""
        return rulebook(self.game, self.settings, *self.vocabulary())

    @abstractmethod
    def questions(self, at: str = "") -> list[Question]: ...
    @abstractmethod
    def strategies(self) -> dict[str, str]: ...
    @abstractmethod
    def simulate(self, at: str, strategies: object, games: int | None, seed: int) -> Simulated: ...
    @abstractmethod
    def balance(self) -> Balance: ...
    @abstractmethod
    def charts(
        self, at: str, axes: tuple[str | None, str | None] = (None, None)
    ) -> Sequence[Drawable]: ...
    @abstractmethod
    def card(self) -> Card: ...
    @abstractmethod
    def explorer(self) -> tuple[list[Table], Accuracy]: ...
    @abstractmethod
    def opening(self) -> Moment: ...
    @abstractmethod
    def strategy_table(self) -> Iterator[pd.DataFrame]: ...
    @abstractmethod
    def under(self, changes: Values) -> Analyst: ...
    @abstractmethod
    def is_slow(self) -> bool: ...
    @abstractmethod
    def vitals(self) -> Measure: ...
    @abstractmethod
    def figure_names(self) -> dict[str, list[str]]: ...
    @abstractmethod
    def kind_of_game(self) -> object:
        """Settings under which this differs cannot be compared figure by figure."""

    def rough_vitals(self) -> Measure:
        """Like `vitals`, but a figure may come from seeded games, and then has its own error."""
        return self.vitals()

    def seat_values(self) -> Measure:
        """Fairness, without a search for a head start."""
        return self.balance().fairness()

    def head_start_for(self, amount: int) -> tuple[int, ...]:
        """By seat: it goes to the one that is worst off."""
        raise OddsmithError(
            f"{self.game.name} has no score to give a head start in: vary a setting"
        )

    def with_head_start(self, given: Sequence[int]) -> Analyst:
        raise NotImplementedError

    def can_compare(self) -> bool:
        """Whether it can be gone through again and again, under other settings."""
        return not self.is_slow()

    def is_heavy(self) -> bool:
        """Whether that takes many seconds each time."""
        return False

    def unload(self) -> None:  # noqa: B027
        """Let go of any large graphs. They are built again if they are needed."""

    @property
    def is_solved(self) -> bool:
        """Whether its values come from a solve, and not from a fit."""
        return self.method == EXACT

    @abstractmethod
    def states(self) -> float:
        """Count the game's states, which may take a solve."""

    def rough_size(self) -> float:
        """Estimate the states at once. It may be far out, but grows as they do."""
        return self.states()

    @property
    def slowness(self) -> float:
        """How many times longer than usual each state takes."""
        return 1

    @abstractmethod
    def met(self, one: Player, others: Player) -> Met:
        """Return what a player gets in each seat, against a table of others."""

    @abstractmethod
    def units(self) -> set[tuple[str, str]]:
        """Return what fairness and length are counted in, which can be told before any work."""

    @property
    def method(self) -> str:
        return EXACT

    @property
    def notes(self) -> list[str]:
        """For any result."""
        return list(self.game.caveats(self.settings))

    def change_in_words(self, changes: Values) -> str:
        """Say a change to its settings as an order, in the words of the rules."""
        return change_in_words(self.game, self.settings, changes)

    def name_of(self, player: Player) -> str:
        return player.name

    def why_unsolved(self) -> str | None:
        """If nobody would wait for a solution before playing."""
        return None

    def workload(self) -> Workload:
        """Of measuring the game."""
        return Workload()

    def players(
        self, strategies: object, seats: int | None = None, also: Iterable[str] = ()
    ) -> list[Player]:
        """Read a player for each seat. Some more names may `also` be given."""
        names = [name for name in (*self.strategies(), *also) if name not in GENERAL]
        seats = self.settings["players"] if seats is None else seats
        return profile_of(strategies, seats, names, self._unlisted_strategies())

    def strategies_for_odds(self) -> dict[str, str]:
        """Return the strategies, with those that only an odds question can have."""
        return self.strategies()

    def _unlisted_strategies(self) -> Sequence[str]:
        return ()

    def typical(self) -> Analyst:
        """For one set-up that stands for all, if there are too many to chart each."""
        return self

    def measure_names(self) -> Sequence[str]:
        """Under any settings."""
        return self.balance().names

    def slow_measures(self) -> tuple[str, ...]:
        """Those that play or solve the whole game many times over."""
        return ()

    def tree(self) -> Iterator[Node]:
        raise OddsmithError(f"efg is for a game with secrets: for {self.game.name}, use drn or csv")

    def mdp(self) -> ListedDecisions:
        raise OddsmithError(f"{self.game.name} has secrets: export it as efg or csv")
