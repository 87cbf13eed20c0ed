"""The next roll and the rest of the turn, followed through every way that they can go."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from oddsmith.analysis.evaluation.chains import standing_of
from oddsmith.analysis.results.answers import Number
from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import CHANCE, FIRST_FIELD
from oddsmith.solver.exact.greedy import Options
from oddsmith.solver.policies.evaluators import Evaluator
from oddsmith.solver.policies.horizons import OUTSIDE, Horizon, horizon
from oddsmith.solver.runtime.accuracy import EXACT, stated
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge

_MOST_MOVES = 3_000_000


class Near:
    def __init__(
        self,
        model: Model,
        state: Ints,
        choose: Callable[[Ints, Ints], Ints],
        evaluator: Callable[[], Evaluator],
    ) -> None:
        self.model, self._state, self._choose, self._evaluator = model, state, choose, evaluator
        self.rolls_anyway: str | None = None
        """The action that the next roll takes, if the strategy would not roll again."""
        self.near_accuracy = EXACT

    def in_roll(self, event: int) -> tuple[Number, Number] | None:
        """The event's chance and its expected count; None if this turn has no roll left."""
        if self._roll is None:
            return None
        rolled = self._roll.chance_of(self._roll.counts)
        chance, count = chance_and_count(self._roll, event)
        return chance / rolled, count / rolled

    def in_turn(self, event: int) -> tuple[Number, Number]:
        return chance_and_count(self._turn, event)

    def turn_scores(self) -> dict[int, Number]:
        """The chance of each change in the standing of the player whose turn it is."""
        standing = standing_of(self.model)
        read, own = partial(standing.read, self.model.rules), self._state[standing.turn]
        own = (
            self.model.sides[own]
            if own < len(self.model.sides)
            else own - len(self.model.sides) + self.model.seats
        )
        gains = read(self._turn.after.T)[own] - read(self._state[:, None])[own]
        return by_value(self._turn, gains)

    @cached_property
    def _turn(self) -> Horizon:
        if not (found := horizon(self.model, self._state, self._choose, "turn", _MOST_MOVES)):
            raise TooLarge(
                "with these strategies the turn can go in millions of ways: ask about the next "
                "roll or the game, or choose others"
            )
        if found.is_cut.any():
            largest = float(np.abs(found.after[found.is_cut, FIRST_FIELD:]).max())
            self.near_accuracy = stated("bounded", largest * float(found.chance_of(found.is_cut)))
        return found

    @cached_property
    def _roll(self) -> Horizon | None:
        found = horizon(self.model, self._state, self._choose, "roll")
        if found and found.counts.any():
            return found
        state = self.model.settled(self._state)[0]
        moves = self.model.moves(state)[1]
        rolling = [
            place
            for place, move in enumerate(moves)
            if "turn" not in move.events and self.model.moves(move.state)[0] == CHANCE
        ]
        if not rolling:
            return None
        graph, policy = self._evaluator().look_ahead(state[None])
        move = moves[min(rolling, key=Options(graph, graph.roots, policy.bounds).loss.__getitem__)]
        self.rolls_anyway = self.model.actions[move.label].name
        return horizon(self.model, move.state, self._choose, "roll")


def chance_and_count(span: Horizon, event: int) -> tuple[Number, Number]:
    happens = span.has(event)
    return span.chance_of(happens), span.expected(happens * 1)


def by_value(span: Horizon, values: Ints) -> dict[int, Number]:
    ends = span.target == OUTSIDE
    return {
        value: span.expected(ends * (values == value) * 1)
        for value in np.unique(values[ends]).tolist()
    }
