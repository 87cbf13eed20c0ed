"""The whole of one set-up: every decision, how often it comes up, and what errors cost.

Each part is worked out when it is first asked for.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from oddsmith.analysis.evaluation.chains import Chain
from oddsmith.analysis.evaluation.chains.listed import ListedChain
from oddsmith.analysis.evaluation.method import (
    POLICY_MEMORY,
    can_approximate,
    solution_of,
    with_the_way_out,
)
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.model import DiceGame, Unsuited
from oddsmith.solver.exact.bounds import Bounds
from oddsmith.solver.exact.greedy import Options
from oddsmith.solver.exact.lookahead import (
    chances_at,
    doubts_in,
    in_play,
    look_ahead,
    stored_policy,
)
from oddsmith.solver.exact.optimal import ValuedPolicy
from oddsmith.solver.exact.solution import Solution
from oddsmith.solver.exact.solving import shared_turn
from oddsmith.solver.generator.exploration import from_position
from oddsmith.solver.graph.memory import TYPICAL_EDGES, bytes_for, require_bytes
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.policies.evaluation import (
    Result,
    evaluate,
    evaluate_rotated,
    results,
    rotations,
)
from oddsmith.solver.policies.induced import without_traps
from oddsmith.solver.policies.named import need_solution, profile_on
from oddsmith.solver.policies.occupancy import at_roots, occupancy, push
from oddsmith.solver.policies.players import Player
from oddsmith.solver.rollouts.sampling import Sample
from oddsmith.solver.rollouts.tabular import simulate
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge

if TYPE_CHECKING:
    from oddsmith.solver.tiled.play import TiledPlay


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
    def tiled(self) -> "TiledPlay | None":
        """If its tables share their turns, and can be analysed so."""
        if not shared_turn(self.model):
            return None
        # Its imports take longer than a stored answer does.
        from oddsmith.solver.tiled.play import TiledPlay

        try:
            return TiledPlay(self.solution, self.start)
        except Unsuited:
            return None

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
        self.require_bytes(times * bytes_for(self.states), TYPICAL_EDGES * self.states)

    def require_bytes(self, needed: float, edges: float = 0) -> None:
        try:
            require_bytes(self.model, self.states, needed, edges)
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
        """What each seat gets from the start by best play."""
        are_guarantees = self.solution.are_guarantees(self._guaranteed)
        return (
            chances_at(self.solution, self.start[None]) if are_guarantees else self._guaranteed
        )[0]

    @cached_property
    def _guaranteed(self) -> Floats:
        if np.array_equal(self.start, self.model.opening()):
            return self.solution.opening.middle
        graph, policy = look_ahead(self.solution, self.start[None])
        return policy.bounds[graph.roots].middle

    @cached_property
    def _chances(self) -> Bounds:
        return in_play(self.solution, self.graph, self.policy)

    def chances_in(self, places: Ints) -> Floats:
        """The same at some places of the `chain`, in the seats of their canonical form."""
        return self._chances[self.chain.induced.origin[places]].middle

    @cached_property
    def occupancy(self) -> Floats:
        choice = self.policy.choice
        return occupancy(self.graph, choice).seen

    def options(self, nodes: Ints) -> Options:
        return Options(self.graph, nodes, self.policy.bounds)

    def losses(self, nodes: Ints) -> Floats:
        return self.options(nodes).loss

    @cached_property
    def chain(self) -> ListedChain:
        """Of best play."""
        choice = self.policy.choice
        return ListedChain(self.graph, [choice] * self.model.seats)

    def chain_of(self, players: Sequence[Player]) -> Chain:
        profile = self.profile(players)
        return ListedChain(self.graph, profile)

    def profile(self, players: Sequence[Player]) -> list[Ints]:
        if need_solution(self.model, players):
            _ = self.policy
        return profile_on(self, players)

    def result(self, profile: Sequence[Ints]) -> Result:
        return evaluate(self.graph, profile)

    def rotated(self, profile: Sequence[Ints], banned: Flags | None = None) -> list[Result]:
        """The results as each player moves 0, 1, ... seats on."""
        return evaluate_rotated(self.graph, profile, banned)

    def played(
        self, strategy: Ints, follow: bool, roughly: bool = True
    ) -> tuple[list[Result], Floats | None]:
        """The results in each seat against best play, and how often the player meets each node."""
        seats = self.model.seats
        by_seat, often = [], np.zeros(len(self.graph) * follow)
        profile = [strategy, *[self.best] * (seats - 1)]
        for induced, turn in rotations(self.graph, profile, brief=not follow):
            by_seat += results(induced, turn)
            if follow:
                chain, own = without_traps(induced.graph)[0], induced.graph.links.mover == turn
                seen = push(chain, at_roots(chain)).seen * len(chain.roots) / seats
                often += np.bincount(induced.origin[own], seen[own], len(often))
        return by_seat, often if follow else None

    def simulate(self, players: Sequence[Player], games: range, seed: int) -> Sample:
        profile = self.profile(players)
        return simulate(self.graph, self.start, profile, games, seed)

    def cost(self, strategy: Ints) -> tuple[Floats, Accuracy]:
        """What each seat would lose by `strategy`, if the others played their best."""
        return self.shortfall(self.rotated([strategy, *[self.best] * (self.model.seats - 1)]))

    def shortfall(
        self, by_seat: Sequence[Result], adapting: bool = False
    ) -> tuple[Floats, Accuracy]:
        """How much less than best play a profile's first player gets, in each seat.

        Against an `adapting` opponent, that is measured from what the seat could guarantee.
        """
        best = self._guaranteed[0] if adapting else self.values
        lost = best - [result.values[0] for result in by_seat]
        accuracy = weakest(result.accuracy for result in by_seat)
        return np.asarray(lost if self.model.goal.fewest is None else -lost), accuracy


def opening_of(mdp: SolvedMdp) -> Ints:
    return mdp.start


class NoRoom(OddsmithError):
    pass


def with_head_start(given: Sequence[int], mdp: SolvedMdp) -> Ints:
    """The opening, with so much given to each seat."""
    state, standing = mdp.model.opening(), mdp.model.traits.standing
    for seat in np.repeat(np.arange(len(given)), given).tolist():
        if not (standing and standing.head_start(mdp.model.rules, state, seat)):
            raise NoRoom(f"there is no room for a head start of {given[seat]}: try a smaller one")
    return state
