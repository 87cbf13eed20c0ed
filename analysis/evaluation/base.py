"""What every way of evaluating a dice game offers, averaged over the set-ups that can be drawn.

Unless a subclass says otherwise, values come from the exact solutions.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from oddsmith.analysis.evaluation.chains import Chain
from oddsmith.analysis.evaluation.mdp import SolvedMdp, with_head_start
from oddsmith.analysis.evaluation.method import EXACT, announce, solution_of, unsolved
from oddsmith.analysis.results.answers import Answer, Key, Number, pooled
from oddsmith.analysis.results.stored import pass_item
from oddsmith.analysis.results.values import (
    CUT_OFF,
    GUARANTEES,
    Solved,
    in_a_series,
    mean_values,
    setup_values,
)
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.model import DiceGame, Model
from oddsmith.solver.description.settings import RANDOM, Values
from oddsmith.solver.graph.storage import AnyGraph
from oddsmith.solver.policies.evaluators import Evaluator, SolutionEvaluator
from oddsmith.solver.policies.pieces import pieces
from oddsmith.solver.policies.players import APPROXIMATE, OPTIMAL, Player
from oddsmith.solver.rollouts.batches import Policy
from oddsmith.solver.rollouts.sampling import Sample
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.progress import in_parts
from oddsmith.solver.store.items import Item

if TYPE_CHECKING:
    from oddsmith.solver.fitted.training import Effort, Fit

T = TypeVar("T")
R = TypeVar("R")
MEASURING_MEMORY = 3.0
"""What the balance measures take at their peak, in solves."""


class AnyOutlook(Protocol):
    """The future of one position. `Outlook` says what each member gives."""

    model: Model

    def shares(self) -> tuple[list[Number], float]: ...
    def in_game(self, event: int) -> tuple[Number, Number, float]: ...
    def turns_left(self) -> dict[int, Number]: ...
    def final_margins(self, seat: int) -> dict[int, Number]: ...
    def final_points(self, seat: int) -> dict[int, Number]: ...


Start = tuple[Setup, Ints]
Ask = Callable[[Sequence[tuple[Number, AnyOutlook]]], dict[str, Answer]]
"""Answers a question from some outlooks, each with its weight."""
Opening = tuple[Floats, Accuracy, list[tuple[str, float, Floats]]]
"""What each seat gets by best play; and the same by set-up, with its words and its chance."""
ChartCost = tuple[float | None, Accuracy]


class Evaluation(ABC):
    method, best_name = EXACT, OPTIMAL
    weight = 1
    """What the MDPs' chances must be multiplied by to add up to 1."""
    head_start: tuple[int, ...] = ()
    usual_games: int
    sampling_notes: Sequence[str]

    def __init__(
        self, game: DiceGame, settings: Values, quick: bool = False, setups: Sequence[Setup] = ()
    ) -> None:
        self.game, self.settings, self.quick = game, settings, quick
        self.setups = setups or game.setups(settings)
        self.wholes = [SolvedMdp(game, setup) for setup in self.setups]
        """One for each set-up."""
        for mdp in self.wholes:
            mdp.chance /= float(sum(setup.chance for setup in self.setups))
        self.model = self.wholes[0].model
        self._chains: dict[SolvedMdp, Chain] = {}
        self._evaluators: dict[bytes, Evaluator] = {}

    def start_with(self, head_start: Sequence[int]) -> None:
        """By seat. It comes before any other work."""
        self.head_start = tuple(head_start)
        for mdp in self.wholes:
            mdp.start = with_head_start(self.head_start, mdp)

    @property
    def stored_as(self) -> str:
        """What tells its stored results from those of another evaluation."""
        return self.variant + f" from {self.head_start}" * any(self.head_start)

    @property
    @abstractmethod
    def variant(self) -> str:
        """Its way of working, in a few words."""

    @property
    @abstractmethod
    def states_to_visit(self) -> int:
        """What going through the game takes, in states that are listed."""

    @property
    @abstractmethod
    def expected_bytes(self) -> float:
        """Roughly, for measuring a game that is not solved yet."""

    @property
    @abstractmethod
    def mdps(self) -> list[SolvedMdp]:
        """Of best play."""

    @property
    @abstractmethod
    def widely(self) -> list[SolvedMdp]:
        """MDPs that hold as many different decisions as can be had."""

    @abstractmethod
    def accuracy(self, others: Sequence[Accuracy] = ()) -> Accuracy:
        """Of a measure that also rests on some `others`."""

    @abstractmethod
    def costs(self, strategy: Policy) -> tuple[Floats, Accuracy]:
        """What each seat loses by a strategy against best play."""

    @abstractmethod
    def chart_cost(self, strategy: Policy, is_always_right: bool) -> ChartCost:
        """The most that a seat loses by a chart, if anything."""

    @abstractmethod
    def result_of(self, player: Player) -> tuple[float, Accuracy]:
        """Among the best players, over all seats."""

    @abstractmethod
    def commonest(self, weights: Floats, count: int) -> Ints:
        """The places of the largest weights, which go by how often positions come up."""

    @abstractmethod
    def rollouts(
        self, mdp: SolvedMdp, players: Sequence[Player], games: range, seed: int
    ) -> Sample:
        """From the MDP's start."""

    @abstractmethod
    def answers(
        self, starts: Sequence[Start], players: Sequence[Player], ask: Ask
    ) -> tuple[dict[str, Answer], Accuracy]:
        """It asks first with all its outlooks, and may then ask again with some."""

    @property
    def notes(self) -> list[str]:
        """For any result."""
        return list(self.game.caveats(self.settings))

    @property
    def solution_accuracy(self) -> Accuracy:
        solutions = (mdp.solution for mdp in in_parts(self.wholes))
        return weakest(one.anywhere if self.head_start else one.accuracy for one in solutions)

    def name_of(self, player: Player) -> str:
        return self.best_name if player.name == OPTIMAL else player.name

    def seated(self, player: Player) -> Player:
        """The player as this evaluation plays it."""
        is_fitted = player == Player(APPROXIMATE)
        return replace(player, choose=self._approximately) if is_fitted else player

    def evaluator(self, setup: Setup) -> Evaluator:
        model = self.game.model(setup.settings)
        if (key := model.rules.tobytes()) not in self._evaluators:
            self._evaluators[key] = self._evaluator(model)
        return self._evaluators[key]

    def _evaluator(self, model: Model) -> Evaluator:
        return SolutionEvaluator(solution_of(model))

    def in_play(self, mdp: SolvedMdp) -> Evaluator:
        """For the games that follow its start."""
        return self.evaluator(mdp.setup)

    def adviser(self, setup: Setup) -> Evaluator:
        """For a few positions, which can have more thought."""
        return self.evaluator(setup)

    @property
    def effort(self) -> Effort:
        from oddsmith.solver.fitted.training import QUICK, THOROUGH

        return (QUICK if self.quick else THOROUGH).afforded(self.model)

    @cached_property
    def fit(self) -> tuple[Fit, bool]:
        """And whether it came from the store."""
        from oddsmith.solver.fitted import training

        return training.fetch(self.game, self.settings, self.effort)

    def _by_the_fit(self, model: Model) -> Evaluator:
        from oddsmith.solver.fitted.evaluators import NetworkEvaluator

        return NetworkEvaluator(model, self.fit[0].network, self.effort.close)

    def _approximately(self, graph: AnyGraph) -> Ints:
        evaluator, choice = self._by_the_fit(graph.model), np.zeros(len(graph), np.int16)
        for nodes, states in pieces(graph):
            fan, policy = evaluator.look_ahead(np.ascontiguousarray(states.T))
            choice[nodes] = policy.choice[fan.roots]
        return choice

    def game_values(self) -> Solved:
        return in_a_series(self.solved(), self.game.stakes(self.settings, self.model.position("")))

    def solved(self) -> Solved:
        """Of one match, if the game is a series."""
        announce(unsolved(self.game, self.settings), least_seconds=0)
        parts, solutions, stored = setup_values(self.game, self.settings)
        may_stall = any(one.are_guarantees(one.opening.middle) for one in solutions)
        return self._solved(
            mean_values(parts),
            weakest(one.accuracy for one in solutions),
            [GUARANTEES] * may_stall
            + [CUT_OFF] * any(len(one.doubts) for one in solutions)
            + self.notes,
            worst_position=weakest(one.anywhere for one in solutions),
            setups=tuple(
                replace(one, values=tuple(self.model.by_player(one.values)))
                for one in parts
                if parts[1:]
            ),
            states=sum(one.states for one in solutions),
            seconds=sum(one.seconds for one in solutions),
            stored=stored,
        )

    def _solved(
        self, values: tuple[float, ...], accuracy: Accuracy, notes: list[str], **more: Any
    ) -> Solved:
        known = (
            self.game.name,
            dict(self.settings),
            tuple(self.model.by_player(values)),
            self.model.goal.unit,
            accuracy,
        )
        return Solved(*known, notes=tuple(notes), method=self.method, **more)

    def opening(self) -> Opening:
        rows = [
            (one.setup.about or "the only one", one.chance, one.values)
            for one in in_parts(self.wholes)
        ]
        values = np.sum([chance * shares for _, chance, shares in rows], axis=0)
        return values, self.solution_accuracy, rows

    def __iter__(self) -> Iterator[SolvedMdp]:
        return in_parts(self.mdps)

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """For passes over the game. Where they take little memory, they go side by side."""
        return [work(item) for item in in_parts([*items])]

    def over(self, work: Callable[[SolvedMdp], R]) -> list[R]:
        """For each of the `mdps`. Small ones go side by side."""
        return [work(mdp) for mdp in self]

    def only(self, mdp: SolvedMdp) -> Evaluation:
        return type(self)(self.game, self.settings, self.quick, [mdp.setup])

    def plan_for(self, memory: float) -> None:
        """Work on an MDP is refused if there is no room for so many solves."""
        for mdp in self.wholes:
            mdp.memory = max(mdp.memory, memory)

    def as_played(self, mdp: SolvedMdp) -> Model:
        """The MDP's model with what the user drew, and not another that plays alike."""
        own = {s.name: self.settings[s.name] for s in self.game.settings if s.example}
        drawn = {name: value for name, value in own.items() if value != RANDOM}
        return self.game.model({**mdp.setup.settings, **drawn})

    def item(self, holds: str) -> Item:
        return pass_item(self.game, self.settings, holds + self.stored_as)

    def chain(self, mdp: SolvedMdp) -> Chain:
        """Of best play."""
        self._chains[mdp] = mdp.chain
        return mdp.chain

    def average(self, read: Callable[[SolvedMdp], Any]) -> Any:
        return sum(self.over(lambda mdp: self.weight * mdp.chance * read(mdp)))

    def pooled(self, read: Callable[[SolvedMdp], Mapping[Key, Number]]) -> dict[Key, Number]:
        return pooled(self.over(lambda mdp: (self.weight * mdp.chance, read(mdp))))

    def looked_up(self, start_in: Callable[[SolvedMdp], Ints]) -> tuple[Floats, Accuracy]:
        """Each seat's value from a state where someone moves, by lookahead."""
        values, accuracies = np.zeros(self.model.seats), []
        for mdp in in_parts(self.wholes):
            evaluator, states = self.evaluator(mdp.setup), start_in(mdp)[None]
            values += mdp.chance * evaluator.values(states, rolls=1)[0]
            accuracies.append(evaluator.accuracy_at(states))
        return values, weakest(accuracies)

    def worth(self, start_in: Callable[[SolvedMdp], Ints]) -> tuple[Floats, Accuracy]:
        """The same, as accurately as it can be had."""
        return self.looked_up(start_in)

    @cached_property
    def point(self) -> float:
        """A percentage point; where the goal is not to win, a hundredth of the game's value."""
        if self.model.goal.is_share:
            return 0.01
        return 0.01 * abs(self.opening()[0][0])
