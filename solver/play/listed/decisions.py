"""The decisions of a game whose states are all listed."""

# What all decisions have as attributes is worked out here on first use.
# mypy: disable-error-code="override"

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.lookahead import doubts_in, in_play, stored_policy
from oddsmith.solver.engine.exact.optimal import ValuedPolicy
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.generator.exploration import from_position
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.memory import bytes_for
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import TYPICAL_MOVES
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.graphs.origin import Result
from oddsmith.solver.play.listed.chain import ListedChain
from oddsmith.solver.play.listed.induced import induce, without_traps
from oddsmith.solver.play.listed.occupancy import at_roots, occupancy, push
from oddsmith.solver.play.listed.results import best_response, evaluate, results, rotations
from oddsmith.solver.play.strategies.named import need_solution
from oddsmith.solver.play.strategies.players import BEST_RESPONSE, Player
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.lazy import lazy


class ListedDecisions(Decisions):
    """These are decisions on a graph of every state.

    It suits any game and any strategies, if there is room.
    """

    @lazy
    def graph(self) -> Graph:
        if len(self.model.limits):
            # The solve finds how far a tail must be followed.
            self._require_room(1)
        return from_position(self.model, self.origin.state)

    @lazy
    def policy(self) -> ValuedPolicy:
        # The solution comes first, so that a solve's graph and this one never exist together.
        self._require_room(self.origin.memory)
        return stored_policy(self.origin.solution, self.graph)

    def _require_room(self, times: float) -> None:
        states = self.origin.states
        self.origin.require_bytes(times * bytes_for(states), TYPICAL_MOVES * states)

    @lazy
    def best(self) -> Ints:
        listed = self.policy.choice
        if (settled := self._with_ties_settled(listed)) is listed or self.graph.must_end:
            return settled
        return np.where(self.graph.can_end(settled), settled, listed)

    @lazy
    def doubts(self) -> Floats | None:
        graph = self.graph
        if len(graph.cut) == 0 or not self.model.tail_range:
            return None
        by_node = doubts_in(self.origin.solution, graph, self.policy)
        edges, owner = graph.edges_of(graph.decisions)
        np.maximum.at(by_node, graph.decisions[owner], by_node[graph.links.target[edges]])
        return by_node

    @lazy
    def occupancy(self) -> Floats:
        choice = self.best
        return occupancy(self.graph, choice).seen

    @lazy
    def chain(self) -> ListedChain:
        return self.chain_of([self.best] * self.model.seats)

    def chain_of(self, profile: Sequence[Ints]) -> ListedChain:
        return ListedChain(self.graph, profile)

    @lazy
    def _chances(self) -> Bounds:
        return in_play(self.origin.solution, self.graph, self.policy)

    def options(self, nodes: Ints) -> Options:
        return Options(self.graph, nodes, self.policy.bounds)

    def chances_in(self, places: Ints) -> Floats:
        return self._chances[self.chain.induced.origin[places]].middle

    def profile(self, players: Sequence[Player]) -> list[Ints]:
        if need_solution(self.model, players):
            _ = self.policy
        profile = super().profile(players)
        if Player(BEST_RESPONSE) in players:
            side = self.model.sides[players.index(Player(BEST_RESPONSE))]
            profile[side] = best_response(self.graph, profile, side)
        return profile

    fixed_profile = profile

    def result(self, profile: Sequence[Ints]) -> Result:
        return evaluate(self.graph, profile)

    def rotated(self, profile: Sequence[Ints], banned: Flags | None = None) -> list[Result]:
        if banned is None and self._are_alike(profile):
            (found,) = results(induce(self.graph, profile, brief=True, is_seated=False))
            return [replace(found, values=np.roll(found.values, -n)) for n in range(len(profile))]
        return [
            one for seated in rotations(self.graph, profile, banned) for one in results(*seated)
        ]

    def _are_alike(self, profile: Sequence[Ints]) -> bool:
        is_fixed = not (profile[0][self.graph.decisions] == FREE).any()
        return is_fixed and self.graph.root_seat == 0 and all(one is profile[0] for one in profile)

    def chain_for_lengths(self, profile: Sequence[Ints]) -> ListedChain:
        return ListedChain(self.graph, profile, is_seated=not self._are_alike(profile))

    def followed(self, choice: Ints, roughly: bool = True, halts: Flags | None = None) -> Floats:
        seats, often = self.model.seats, np.zeros(len(self.graph))
        profile = [choice, *[self.best] * (seats - 1)]
        for induced, turn in rotations(self.graph, profile, brief=False):
            chain, own = without_traps(induced.graph)[0], induced.graph.links.mover == turn
            if halts is not None:
                mover = np.where(own & halts[induced.origin], np.int8(NOBODY), chain.links.mover)
                chain = replace(chain, links=chain.links._replace(mover=mover))
            seen = push(chain, at_roots(chain)).seen * len(chain.roots) / seats
            often += np.bincount(induced.origin[own], seen[own], len(often))
        return often
