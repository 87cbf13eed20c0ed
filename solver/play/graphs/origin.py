"""Where play begins, and what best play is worth there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.solver.engine.exact.forecast import POLICY_MEMORY, with_the_way_out
from oddsmith.solver.engine.exact.lookahead import chances_at, look_ahead
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.exact.solving import shared_turn
from oddsmith.solver.engine.graph.memory import require_bytes
from oddsmith.solver.engine.model.model import model_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.guide.draws import Setup
from oddsmith.solver.runtime.accuracy import Accuracy, simulated, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.store.solutions import solution_of


@dataclass(frozen=True)
class Result:
    """What some strategies can expect."""

    values: Floats
    """For each seat. They are fractions where the rest of the game is short enough."""
    accuracy: Accuracy
    endless: float = 0.0
    """If every strategy is fixed: the chance that the game never ends."""


class Origin:
    """One set-up of a game, and the state in it from which play goes on."""

    memory = POLICY_MEMORY
    """What the work on it takes at its peak, as a multiple of a solve."""

    def __init__(
        self, game: DiceGame, setup: Setup, state: Ints | None = None, chance: float | None = None
    ) -> None:
        """The state is by default the opening, and the chance that of the set-up."""
        self.setup, self.model = setup, model_of(game, setup.settings)
        self.chance = float(setup.chance) if chance is None else chance
        self._state = state

    @cached_property
    def state(self) -> Ints:
        return self.model.opening() if self._state is None else self._state

    def at(self, state: Ints) -> "Origin":
        """Return the same set-up, with another state."""
        return Origin(self.model.game, self.setup, state, self.chance)

    @cached_property
    def solution(self) -> Solution:
        return solution_of(self.model)

    @cached_property
    def states(self) -> int:
        """About so many are in the game's graph. A solve by turns counts some more than once."""
        counted, model = self.solution.states, self.model
        is_known_better = model.guide.size and shared_turn(model)
        return int(min(counted, model.size)) if is_known_better else counted

    def require_bytes(self, needed: float, edges: float = 0) -> None:
        """Refuse a pass over the whole game for which there is no room."""
        try:
            require_bytes(self.model, self.states, needed, edges)
        except TooLarge as error:
            words = with_the_way_out(error, self.model.game)
            raise TooLarge(f"{words}; solve, advise and the odds of a turn take far less") from None

    @cached_property
    def guaranteed(self) -> Floats:
        """What each seat can make sure of."""
        if np.array_equal(self.state, self.model.opening()):
            return self.solution.opening.middle[0]
        graph, policy = look_ahead(self.solution, self.state[None])
        return policy.bounds[graph.roots].middle[0]

    @cached_property
    def values(self) -> Floats:
        """What each seat gets if all play their best. It may be more than it can make sure of."""
        if self.solution.are_guarantees(self.guaranteed[None]):
            return chances_at(self.solution, self.state[None])[0]
        return self.guaranteed

    def shortfall(
        self, by_seat: Sequence[Result], adapting: bool = False
    ) -> tuple[Floats, Accuracy]:
        """Return how much less than best play a profile's first player gets, in each seat.

        Against an `adapting` opponent, that is measured from what the seat could make sure of.
        """
        best = self.guaranteed if adapting else self.values
        lost = best - [result.values[0] for result in by_seat]
        accuracy = weakest(result.accuracy for result in by_seat)
        return np.asarray(lost if self.model.goal.fewest is None else -lost), accuracy


def averaged(results: Sequence[Result], chances: Sequence[Any] | Floats) -> Result:
    """Return the mean of some results. Any that are simulated must be from games of their own."""
    pairs = [*zip(chances, results, strict=True)]
    accuracy = weakest(result.accuracy for result in results)
    if all(result.accuracy.kind == "simulated" for result in results):
        accuracy = simulated(math.hypot(*(chance * one.accuracy.margin for chance, one in pairs)))
    values = sum(np.array([chance * value for value in one.values]) for chance, one in pairs)
    return Result(np.asarray(values), accuracy, sum(chance * one.endless for chance, one in pairs))


def over_seats(by_seat: Sequence[Result]) -> Result:
    """Return the mean of a player's results in each seat."""
    return averaged(by_seat, np.full(len(by_seat), 1 / len(by_seat)))


def in_real_seats(by_seat: Any, first_seat: Ints) -> Any:
    """Put rows that are in the canonical form's seats into the real ones."""
    seats = by_seat.shape[1]
    as_seen = (np.arange(seats) - first_seat[:, None].astype(np.int64)) % seats
    return np.take_along_axis(by_seat, as_seen, axis=1)
