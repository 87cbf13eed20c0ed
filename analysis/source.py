"""Where a game's values come from: its exact solutions, or a fit."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from analysis import method as methods
from solver.arrays import Ints
from solver.description.game import Game, Setup
from solver.description.model import Model
from solver.description.settings import Values
from solver.engine.graph import Graph
from solver.engine.judge import Consulted, Judge
from solver.engine.stored import fetch
from solver.players import APPROXIMATE, OPTIMAL, Player

if TYPE_CHECKING:
    from solver.fitted.training import Effort, Fit

_LONGEST_PASS = 45.0
"""In seconds of solving."""
_SAMPLED = "The game is solved exactly, but is too large to go through: these come from its games."
_QUICK = "This rests on a quick fit, which plays a little less well than the usual one."


class Source:
    def __init__(
        self,
        game: Game,
        settings: Values,
        asked: str | None = None,
        patience: float = methods.USUAL_PATIENCE,
        quick: bool = False,
        worth_saying: float = methods.WORTH_SAYING,
    ) -> None:
        self.game, self.settings, self.asked, self.quick = game, settings, asked, quick
        self._patience, self._worth_saying = patience, worth_saying
        self._judges = cache(self._judge)

    @cached_property
    def method(self) -> str:
        method = methods.chosen(self.game, self.settings, self.asked, self._patience)
        if method == methods.EXACT:
            methods.announce(self.game, self.settings, self._worth_saying)
        return method

    @property
    def is_fitted(self) -> bool:
        return self.method == APPROXIMATE

    @cached_property
    def is_sampled(self) -> bool:
        """Whether questions about the whole game are answered from sampled games.

        A line-up's graph has each state once for each seat, which a large table has no room for.
        """
        models = methods.models_of(self.game, self.settings)
        longest = max(methods.forecast([model]).seconds for model in models)
        return self.is_fitted or (models[0].seats > 2 and longest > _LONGEST_PASS)

    @property
    def effort(self) -> Effort:
        from solver.fitted.training import QUICK, THOROUGH

        return QUICK if self.quick else THOROUGH

    @property
    def variant(self) -> str:
        """What tells its stored passes from those of another source."""
        if not self.is_sampled:
            return ""
        return (
            f" by {self.effort.name}"
            if self.is_fitted
            else " by sampling" + " quickly" * self.quick
        )

    @property
    def notes(self) -> list[str]:
        """For any result."""
        fitted = [methods.APPROXIMATED, *[_QUICK] * self.quick] if self.is_fitted else []
        return [*fitted, *self.game.caveats(self.settings)]

    @property
    def sampling_notes(self) -> list[str]:
        return [_SAMPLED] * (self.is_sampled and not self.is_fitted)

    def name_of(self, player: Player) -> str:
        return APPROXIMATE if self.is_fitted and player.name == OPTIMAL else player.name

    def seated(self, player: Player) -> Player:
        """With fitted values, the best there is is the approximate strategy."""
        if player != Player(APPROXIMATE):
            return player
        return Player(OPTIMAL) if self.is_fitted else replace(player, choose=self._approximately)

    @cached_property
    def fit(self) -> tuple[Fit, bool]:
        """And whether it came from the store."""
        from solver.fitted import training

        return training.fetch(self.game, self.settings, self.effort)

    def judge(self, setup: Setup) -> Judge:
        return self._judges(tuple(setup.settings.items()))

    def adviser(self, setup: Setup) -> Judge:
        """For a few positions, which can have more thought."""
        if not self.is_fitted:
            return self.judge(setup)
        from solver.fitted.judge import Pondering

        return Pondering(Model(self.game, setup.settings), self.fit[0].network)

    def _judge(self, settings: tuple[tuple[str, object], ...]) -> Judge:
        model = Model(self.game, dict(settings))
        return self._fitted(model) if self.is_fitted else Consulted(fetch(model)[0])

    def _fitted(self, model: Model) -> Judge:
        from solver.fitted.judge import Fitted

        return Fitted(model, self.fit[0].network, self.effort.close)

    def _approximately(self, graph: Graph) -> Ints:
        import numpy as np

        from solver.engine.strategies import pieces

        judge, choice = self._fitted(graph.model), np.zeros(len(graph), np.int16)
        for nodes, states in pieces(graph):
            fan, play = judge.look_ahead(np.ascontiguousarray(states.T))
            choice[nodes] = play.choice[fan.roots]
        return choice
