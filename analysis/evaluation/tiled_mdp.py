"""A set-up whose tables share the graphs of a turn, and whose states are never listed at once."""

# mypy: disable-error-code="override"

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oddsmith.analysis.evaluation.chains import Chain
from oddsmith.analysis.evaluation.chains.tiled import TiledChain
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.solver.description.model import Unsuited
from oddsmith.solver.exact.greedy import Options
from oddsmith.solver.policies.evaluation import Result
from oddsmith.solver.policies.named import open_profile
from oddsmith.solver.policies.pieces import pieces
from oddsmith.solver.policies.players import BEST_RESPONSE, OPTIMAL, Player
from oddsmith.solver.rollouts.sampling import Sample
from oddsmith.solver.rollouts.tabular import simulate
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.tiled.forward import TiledForward
from oddsmith.solver.tiled.play import TiledPlay

_ROUGHLY = 1e-3
"""The part of play that a search for rules can do without."""


class TiledMdp(SolvedMdp):
    """Strategies with which play may not end are handed to the `whole`, which lists every state."""

    doubts = None
    graph = property(lambda self: self._play.graph)
    best = property(lambda self: self._play.best)
    occupancy = property(lambda self: self.chain.seen)

    def __init__(self, whole: SolvedMdp, play: TiledPlay) -> None:
        self.setup, self.model, self.chance = whole.setup, whole.model, whole.chance
        self.start, self.solution = whole.start, whole.solution
        self._whole, self._play = whole, play

    def options(self, nodes: Ints) -> Options:
        return self._play.options(nodes)

    @cached_property
    def chain(self) -> TiledChain:
        return TiledChain(self._play, [self.best], in_detail=True)

    def chances_in(self, places: Ints) -> Floats:
        """Except where the game is over."""
        return self._play.bounds[self.chain.tables_of(places)].middle

    def profile(self, players: Sequence[Player]) -> list[Ints]:
        """A seat that gives its best response is left FREE."""
        return open_profile(self, players)

    def result(self, profile: Sequence[Ints]) -> Result:
        try:
            return self._play.rotated(profile)[0]
        except Unsuited:
            return self._whole.result([*map(self._listed, profile)])

    def rotated(self, profile: Sequence[Ints], banned: Flags | None = None) -> list[Result]:
        try:
            return self._play.rotated(profile, banned)
        except Unsuited:
            return self._whole.rotated([*map(self._listed, profile)], banned)

    def played(
        self, strategy: Ints, follow: bool, roughly: bool = True
    ) -> tuple[list[Result], Floats | None]:
        seats = self.model.seats
        profile, seen = [strategy, self.best][:seats], np.zeros(len(self.graph) * follow)
        try:
            by_seat = self._play.rotated(profile)
        except Unsuited:
            by_seat, often = self._whole.played(self._listed(strategy), follow)
            if often is not None:
                seen[self._twins] = often[self._whole.graph.decisions]
            return by_seat, seen if follow else None
        for seat in range(seats * follow):
            forward = TiledForward(self._play, profile[::-1] if seat else profile)
            if roughly:
                forward.flow(forward.start / seats, seen=seen, seen_for=seat, left_out=_ROUGHLY)
            else:
                forward.flow(forward.start / seats, seen=seen, seen_for=seat)
        return by_seat, seen if follow else None

    def chain_of(self, players: Sequence[Player]) -> Chain:
        profile = self._ending(players)
        return TiledChain(self._play, profile) if profile else self._whole.chain_of(players)

    def simulate(self, players: Sequence[Player], games: range, seed: int) -> Sample:
        if not (profile := self._ending(players)):
            return self._whole.simulate(players, games, seed)
        return simulate(self.graph, self.start, profile, games, seed)

    def _ending(self, players: Sequence[Player]) -> list[Ints] | None:
        """Their choices, if they are all fixed and are shown to end the game."""
        if Player(BEST_RESPONSE) in players:
            return None
        profile = self.profile(players)
        try:
            if self._play.sweeper.has_cycles and set(players) != {Player(OPTIMAL)}:
                self._play.rotated(profile)
        except Unsuited:
            return None
        return profile

    @cached_property
    def _twins(self) -> Ints:
        """Of the whole's decisions."""
        _ = self._whole.policy
        found = (self.graph.locator.nodes_of(states.T) for _, states in pieces(self._whole.graph))
        return np.concatenate([np.empty(0, np.int64), *found])

    def _listed(self, choice: Ints) -> Ints:
        twins, found = self._twins, np.zeros(len(self._whole.graph), np.int16)
        found[self._whole.graph.decisions] = choice[twins]
        return found
