"""The decisions of a game whose tables share the graphs of a turn."""

# mypy: disable-error-code="override"

from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.model.turn import Unsuited
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.graphs.origin import Origin, Result
from oddsmith.solver.play.shared.chain import TiledChain
from oddsmith.solver.play.shared.forward import Forward
from oddsmith.solver.play.shared.play import TiledPlay
from oddsmith.solver.play.shared.seeded import Played, seeded_games
from oddsmith.solver.play.strategies.players import BEST_RESPONSE, OPTIMAL, Player, slips_of
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.lazy import lazy
from oddsmith.solver.runtime.progress import each_at_once

_ROUGHLY = 1e-3
"""The part of play that a search for rules can do without."""


class SharedDecisions(Decisions):
    """These are decisions on shared turns.

    Its states are never listed at once. It raises `Unsuited` where play may not end.
    """

    graph = property(lambda self: self._play.graph)
    best = lazy(lambda self: self._with_ties_settled(self._play.best))
    occupancy = property(lambda self: self.chain.seen)

    def __init__(self, origin: Origin, play: TiledPlay, ties_by_name: bool = False) -> None:
        super().__init__(origin, ties_by_name)
        self._play = play

    @lazy
    def chain(self) -> TiledChain:
        return TiledChain(self._play, [self.best], in_detail=True)

    def chain_of(self, profile: Sequence[Ints]) -> TiledChain:
        return TiledChain(self._play, profile)

    def seeded_games(self) -> Played | None:
        """Play seeded games, unless they are so long that too few could be played."""
        return seeded_games(self._play, self.best, self.chain)

    def options(self, nodes: Ints) -> Options:
        return self._play.options(nodes)

    def chances_in(self, places: Ints) -> Floats:
        return self._play.bounds[self.chain.tables_of(places)].middle

    def rotated(self, profile: Sequence[Ints], banned: Flags | None = None) -> list[Result]:
        return self._play.rotated(profile, banned)

    def followed(self, choice: Ints, roughly: bool = True, halts: Flags | None = None) -> Floats:
        seats = self.model.seats
        profile = [choice, self.best][:seats]
        seen, limits = np.zeros(len(self.graph)), dict[str, Any]()
        limits |= {"left_out": _ROUGHLY} if roughly else {}
        limits |= {} if halts is None else {"halts": halts}

        def follow(seat: int) -> None:
            forward = Forward(self._play, profile[::-1] if seat else profile)
            forward.flow(forward.start / seats, seen=seen, seen_for=seat, **limits)

        try:
            # Unless the seats are renamed, each decides at nodes of its own.
            _ = [*(map if self.graph.renames_seats else each_at_once)(follow, range(seats))]
        except TooLarge:
            # The chance never drains, so play may not end.
            raise Unsuited from None
        return seen

    def fixed_profile(self, players: Sequence[Player]) -> list[Ints]:
        if Player(BEST_RESPONSE) in players:
            raise Unsuited
        profile = self.profile(players)
        if self._play.sweeper.has_cycles and not all(map(_is_sure_to_end, players)):
            # The sweeps prove that play ends.
            self._play.rotated(profile)
        return profile


def _is_sure_to_end(player: Player) -> bool:
    """Best play ends, and one who slips may always happen to play best."""
    return player == Player(OPTIMAL) or slips_of(player) is not None
