"""Whether a game is solved or fitted, and whether it is gone through or sampled."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from oddsmith.solver.engine.evaluators import Evaluator, SolutionEvaluator
from oddsmith.solver.engine.exact.forecast import (
    LEAST_BYTES,
    POLICY_MEMORY,
    as_one_graph,
    bytes_to_measure,
    forecast,
    is_tiled,
    require_solvable,
    with_the_way_out,
)
from oddsmith.solver.engine.exact.solving import shared_turn
from oddsmith.solver.engine.generator.sizes import why_large
from oddsmith.solver.engine.model.model import Model, models_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.strategies.leanings import Board
from oddsmith.solver.play.strategies.pieces import pieces
from oddsmith.solver.play.strategies.players import APPROXIMATE, OPTIMAL, Player
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge
from oddsmith.solver.runtime.memory import shortfall
from oddsmith.solver.store.solutions import solution_of, stored_states, unsolved

if TYPE_CHECKING:
    from oddsmith.solver.engine.fitted.training import Effort, Fit

EXACT = "exact"
USUAL_PATIENCE = 180.0
"""The seconds of solving up to which a game is solved exactly, unless the user says otherwise."""
MEASURING_MEMORY = 3.0
"""What the balance measures take at their peak, as a multiple of a solve."""
_LONGEST_PASS = 45.0
"""In seconds of solving, for three seats or more."""
_MOST_LISTED, _MOST_SHARED = 5e7, 1.5e8
"""In states, for fewer seats."""
_BYTES_TO_FIT = 2e9
_APPROXIMATED = (
    "The approximate method was used: strong play by fitted values, which is not proven best."
)
_QUICK = "This rests on a quick fit, which plays a little less well than the usual one."
_SAMPLED = "The game is solved exactly, but is too large to go through: these come from its games."


def known_method(method: object) -> str | None:
    """Read the method that a user asked for, if any."""
    return None if method is None else parsing.word("the method", method, [EXACT, APPROXIMATE])


def method_notes(method: str) -> list[str]:
    """Return what a result has to say about its method."""
    return [] if method == EXACT else [_APPROXIMATED]


def only_exact(name: str) -> OddsmithError:
    """Make the error for a game that cannot be fitted."""
    return OddsmithError(f"{name} has no approximate method: leave out --method")


class Plan:
    """How one game is answered under one choice of settings.

    Nothing is decided until it is asked for, so a question that needs no solution never sizes up
    the game.
    """

    def __init__(
        self,
        game: DiceGame,
        settings: Values,
        asked: str | None = None,
        patience: float = USUAL_PATIENCE,
        quick: bool = False,
    ) -> None:
        """`asked` is the user's method. With `quick`, a fit and its games take less time."""
        self.game, self.settings = game, settings
        self.asked, self.patience, self.quick = asked, patience, quick
        self._evaluators: dict[Model, Evaluator] = {}

    @cached_property
    def models(self) -> list[Model]:
        return models_of(self.game, self.settings)

    @cached_property
    def method(self) -> str:
        """Exact or approximate. An exact job that is too large is refused here, before any work."""
        if self.asked == APPROXIMATE:
            if not self.game.guide.approximate:
                raise only_exact(self.game.name)
            return self._by_a_fit()
        lacking = unsolved(self.game, self.settings)
        is_replayed = any(model.program.replay for model in lacking[:1] if self.game.source)
        may_change = self.game.guide.approximate and self.asked is None and not is_replayed
        # The time is that of all the set-ups, so that a few in the store do not change the method.
        if may_change and lacking and forecast(self.models).seconds > self.patience:
            return self._by_a_fit()
        try:
            require_solvable(lacking)
        except TooLarge as error:
            if may_change:
                return self._by_a_fit()
            raise TooLarge(
                str(error) if is_replayed else with_the_way_out(error, self.game)
            ) from None
        return EXACT

    def _by_a_fit(self) -> str:
        """Refuse a user's game that self-play would take far too long over."""
        for model in self.models[:1] if self.game.source else ():
            if replay := model.program.replay:
                raise TooLarge(
                    f"{self.game.name} is run as plain Python, which is too slow for the "
                    f"approximate method. {replay.how_to_compile()}"
                )
            if not model.surveyed.ended.any():
                raise TooLarge(
                    f"with these settings {self.game.name} has some {model.rough_size:.0e} states, "
                    "and its games are too long to learn from: choose smaller numbers. "
                    f"{why_large(model)}".strip(". ")
                )
        return APPROXIMATE

    @property
    def is_consulted(self) -> bool:
        """Whether anything has needed the method so far."""
        return "method" in vars(self)

    @property
    def is_fitted(self) -> bool:
        return self.method == APPROXIMATE

    @cached_property
    def is_sampled(self) -> bool:
        """Whether the game is too large to go through, so that seeded games must stand for it."""
        return self.is_fitted or any(map(self._is_too_large, self.models))

    def _is_too_large(self, model: Model) -> bool:
        if model.seats > 2:
            # A profile's graph has each state once for each seat, which there is no room for.
            return as_one_graph([model]).seconds > _LONGEST_PASS
        if not shared_turn(model):
            return False
        # An estimate from random play is too rough for this.
        states = model.size if model.guide.size else stored_states(model)
        most = _MOST_SHARED if is_tiled(model) else _MOST_LISTED
        is_long = self.asked is None and states > most
        return is_long or bool(shortfall(bytes_to_measure(model, states, POLICY_MEMORY)))

    @property
    def expected_bytes(self) -> float:
        """Roughly what measuring the game takes, as far as can be told before it is solved."""
        if self.is_fitted:
            return _BYTES_TO_FIT
        if self.models[0].seats > 2 and self.is_sampled:
            return LEAST_BYTES + forecast(self.models).bytes
        each = (bytes_to_measure(model, model.size, MEASURING_MEMORY) for model in self.models)
        return LEAST_BYTES + max(each)

    @property
    def notes(self) -> list[str]:
        """What any result that rests on best play has to say."""
        quick = [_QUICK] if self.is_fitted and self.quick else []
        is_forced = self.is_fitted and not self.asked
        why = filter(None, [why_large(self.models[0])] if is_forced else [])
        return [*method_notes(self.method), *why, *quick, *self.game.caveats(self.settings)]

    @property
    def notes_so_far(self) -> list[str]:
        """The same, for a result that may have needed no solution."""
        return self.notes if self.is_consulted else [*self.game.caveats(self.settings)]

    @property
    def sampling_notes(self) -> list[str]:
        """What a result that rests on the whole game has to say as well."""
        return [_SAMPLED] if self.is_sampled and not self.is_fitted else []

    @property
    def variant(self) -> str:
        """A few words that tell its stored results from those of another plan."""
        if self.is_fitted:
            return f" by {self.effort.name}"
        if self.is_sampled:
            return " by sampling quickly" if self.quick else " by sampling"
        return ""

    def name_of(self, player: Player) -> str:
        """Return a player's name, by which a fit is never called optimal."""
        is_fit = player.name == OPTIMAL and self.is_consulted and self.is_fitted
        return APPROXIMATE if is_fit else player.name

    def seated(self, player: Player) -> Player:
        """Return the player as this plan plays it. In a fitted game, the best is the fit."""
        if player != Player(APPROXIMATE):
            return player
        return Player(OPTIMAL) if self.is_fitted else Player(APPROXIMATE, choose=self._by_the_fit)

    @property
    def effort(self) -> Effort:
        from oddsmith.solver.engine.fitted.training import QUICK, THOROUGH

        return (QUICK if self.quick else THOROUGH).afforded(self.models[0])

    @cached_property
    def fit(self) -> tuple[Fit, bool]:
        """The game's fit, and whether it came from the store."""
        from oddsmith.solver.store.fits import fetch_fit

        return fetch_fit(self.game, self.settings, self.effort)

    def evaluator(self, model: Model) -> Evaluator:
        """Return what values the positions of one set-up: its solution, or the fit."""
        if model not in self._evaluators:
            found = (
                self._network(model) if self.is_fitted else SolutionEvaluator(solution_of(model))
            )
            self._evaluators[model] = found
        return self._evaluators[model]

    def adviser(self, model: Model) -> Evaluator:
        """Return an evaluator for a few positions, to which a fit can give more thought."""
        if not self.is_fitted:
            return self.evaluator(model)
        from oddsmith.solver.engine.fitted.evaluators import DeepeningEvaluator

        return DeepeningEvaluator(model, self.fit[0].network)

    def _network(self, model: Model) -> Evaluator:
        from oddsmith.solver.engine.fitted.evaluators import NetworkEvaluator

        return NetworkEvaluator(model, self.fit[0].network, self.effort.close)

    def _by_the_fit(self, board: Board) -> Ints:
        evaluator, choice = self._network(board.model), np.zeros(len(board.graph), np.int16)
        for nodes, states in pieces(board.graph):
            fan, policy = evaluator.look_ahead(np.ascontiguousarray(states.T))
            choice[nodes] = policy.choice[fan.roots]
        return choice
