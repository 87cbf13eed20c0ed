"""Which graph serves a pass over the whole game: shared turns if they will do, or else a list.

The shared form is imported only where it is used, since that takes longer than a stored answer.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from oddsmith.solver.engine.evaluators import Evaluator, SolutionEvaluator
from oddsmith.solver.engine.exact.forecast import BYTES_A_SHARED_NODE, is_tiled
from oddsmith.solver.engine.exact.solving import shared_turn
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.engine.model.turn import Unsuited
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.graphs.origin import Origin, Result
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.play.strategies.named import need_solution, open_profile
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.runtime.arrays import Ints

if TYPE_CHECKING:
    from oddsmith.solver.play.shared.play import TiledPlay

Found = TypeVar("Found")
_FEW_STATES = 5_000_000


class Graphs:
    """The graphs of all that can follow one origin, each made when it is first needed."""

    def __init__(self, origin: Origin, ties_by_name: bool = False) -> None:
        self._origin, self._model, self._ties_by_name = origin, origin.model, ties_by_name
        self.listed = ListedDecisions(origin, ties_by_name)

    @cached_property
    def shared(self) -> TiledPlay | None:
        """Best play on shared turns, if the game has them. This works at any size."""
        if not shared_turn(self._model):
            return None
        from oddsmith.solver.play.shared.play import TiledPlay

        with contextlib.suppress(Unsuited):
            return TiledPlay(self._origin.solution, self._origin.state)
        return None

    @cached_property
    def decisions(self) -> Decisions:
        """They are on shared turns if a choice can be kept for each of the nodes there."""
        if not (self.shared and self.shared.graph.turn.is_listable):
            return self.listed
        from oddsmith.solver.play.shared.decisions import SharedDecisions

        self._origin.require_bytes(BYTES_A_SHARED_NODE * len(self.shared.graph))
        return SharedDecisions(self._origin, self.shared, self._ties_by_name)

    @property
    def is_light(self) -> bool:
        """Whether a pass takes so little memory that several can go side by side."""
        return self._origin.states < _FEW_STATES or self.decisions is not self.listed

    def through(self, work: Callable[[Decisions], Found]) -> Found:
        """Do some work on the decisions. Strategies that may never end the game take the list."""
        try:
            return work(self.decisions)
        except Unsuited:
            return work(self.listed)

    def result(self, players: Sequence[Player]) -> Result:
        """Return what some players get. It needs no solution if none of them does."""
        if not need_solution(self._model, players) and is_tiled(self._model):
            from oddsmith.solver.play.shared.play import TiledGame

            with contextlib.suppress(Unsuited):
                game = TiledGame(self._model, self._origin.state)
                self._origin.require_bytes(BYTES_A_SHARED_NODE * len(game.graph))
                return game.rotated(open_profile(game, players))[0]  # type: ignore[arg-type]
        return self.through(lambda decisions: decisions.result(decisions.profile(players)))

    def fixed_profile(self, players: Sequence[Player]) -> tuple[AnyGraph, list[Ints]]:
        """Return a graph, and the players' choices on it."""

        def on(decisions: Decisions) -> tuple[AnyGraph, list[Ints]]:
            profile = decisions.fixed_profile(players)
            return decisions.graph, profile

        return self.through(on)

    def evaluator(self) -> Evaluator:
        """Return the solution's evaluator for states that follow the origin."""
        if not (self.shared and self.shared.graph.turn.keeps_form):
            return SolutionEvaluator(self._origin.solution)
        from oddsmith.solver.play.shared.evaluator import TiledEvaluator

        return TiledEvaluator(self._origin.solution, self.shared)
