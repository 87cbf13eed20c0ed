"""The whole of one set-up: every decision, how often it comes up, and what errors cost.

Each part is worked out when it is first asked for.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oddsmith.analysis.evaluation.method import (
    POLICY_MEMORY,
    can_approximate,
    solution_of,
    with_the_way_out,
)
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.exact.bounds import Bounds
from oddsmith.solver.exact.lookahead import chances_at, doubts_in, in_play, stored_policy
from oddsmith.solver.exact.optimal import ValuedPolicy
from oddsmith.solver.exact.solution import Solution
from oddsmith.solver.exact.solving import shared_turn
from oddsmith.solver.generator.exploration import from_position
from oddsmith.solver.graph.memory import require_room
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.policies.evaluation import Result, evaluate_rotated
from oddsmith.solver.policies.named import profile_on
from oddsmith.solver.policies.occupancy import occupancy
from oddsmith.solver.policies.players import OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge


class SolvedMdp:
    memory = POLICY_MEMORY
    """What it takes at its peak, in solves."""

    def __init__(self, game: DiceGame, setup: Setup, start: Ints | None = None) -> None:
        """It covers what can follow `start`, which is the opening unless it is given."""
        self.setup = setup
        self.model = game.model(setup.settings)
        self.chance = float(setup.chance)
        self.start = self.model.opening() if start is None else start

    @cached_property
    def solution(self) -> Solution:
        return solution_of(self.model)

    @cached_property
    def graph(self) -> Graph:
        if len(self.model.limits):
            # The solve finds how far a tail must be followed.
            self._require_room(1)
        return from_position(self.model, self.start)

    @cached_property
    def policy(self) -> ValuedPolicy:
        # The solution comes first, so that a solve's graph and this one never exist together.
        self._require_room(self.memory)
        return stored_policy(self.solution, self.graph)

    @cached_property
    def states(self) -> int:
        """About so many are in the graph. A solve by turns counts some more than once."""
        counted, model = self.solution.states, self.model
        is_known_better = not model.game.edition and shared_turn(model)
        return int(min(counted, model.size)) if is_known_better else counted

    def _require_room(self, times: float) -> None:
        states = self.states
        try:
            require_room(self.model, states, times=times)
        except TooLarge as error:
            words = with_the_way_out(error, can_approximate(self.model.game, self.model.settings))
            raise TooLarge(f"{words}; solve, advise and the odds of a turn take far less") from None

    @cached_property
    def doubts(self) -> Floats | None:
        """If a tail is cut off: at each node, the most that this changes any move's value."""
        graph = self.graph
        if len(graph.cut) == 0:
            return None
        by_node = doubts_in(self.solution, graph, self.policy)
        edges, owner = graph.edges_of(graph.decisions)
        np.maximum.at(by_node, graph.decisions[owner], by_node[graph.links.target[edges]])
        return by_node

    @property
    def best(self) -> Ints:
        return self.policy.choice

    @cached_property
    def values(self) -> Floats:
        """What each seat gets from the opening by best play."""
        values = self.solution.opening.middle
        if self.solution.are_guarantees(values):
            values = chances_at(self.solution, self.model.opening()[None])
        return values[0]

    @cached_property
    def chances(self) -> Bounds:
        """The same at every node."""
        return in_play(self.solution, self.graph, self.policy)

    @cached_property
    def occupancy(self) -> Floats:
        choice = self.policy.choice
        return occupancy(self.graph, choice).seen

    def profile(self, players: Sequence[Player]) -> list[Ints]:
        if Player(OPTIMAL) in players:
            _ = self.policy
        return profile_on(self.graph, players, lambda: self.policy.choice)

    def cost(self, strategy: Ints) -> tuple[Floats, Accuracy]:
        """What each seat would lose by `strategy`, if the others played their best."""
        profile = [strategy, *[self.policy.choice] * (self.model.seats - 1)]
        return self.shortfall(evaluate_rotated(self.graph, profile))

    def shortfall(
        self, by_seat: Sequence[Result], adapting: bool = False
    ) -> tuple[Floats, Accuracy]:
        """How much less than best play a profile's first player gets, in each seat.

        Against an `adapting` opponent, that is measured from what the seat could guarantee.
        """
        best = self.solution.opening.middle[0] if adapting else self.values
        lost = best - [result.values[0] for result in by_seat]
        accuracy = weakest(result.accuracy for result in by_seat)
        return np.asarray(lost if self.model.goal.fewest is None else -lost), accuracy


def opening_of(mdp: SolvedMdp) -> Ints:
    return mdp.model.opening()
