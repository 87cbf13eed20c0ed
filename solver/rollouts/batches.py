"""Seeded games without a graph of the whole game: many at once, a move at a time.

So any strategy can take part, also one that is written in NumPy or in the user's own Python.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from oddsmith.solver.description.moves import (
    AT_RANDOM,
    CHANCE,
    END_OF_TURN,
    EVENTS,
    FIRST_FIELD,
    LONGEST_GAME,
    NOBODY,
)
from oddsmith.solver.graph.playout import one_move_on
from oddsmith.solver.jit.streams import streams_for
from oddsmith.solver.policies.choosers import DecisionBatch
from oddsmith.solver.policies.evaluators import Evaluator, rewards_on
from oddsmith.solver.policies.leanings import Board
from oddsmith.solver.rollouts.sampling import too_long_a_game
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.spans.counting import GAME
from oddsmith.solver.spans.unfolding import unfolded
from oddsmith.solver.spans.walk import Walk

_LAP = 2**13
"""After each so many moves, the games get new streams, and those that cannot end are stopped."""
_LARGEST_TRAP = 2_000_000


Policy = Callable[[Board], Ints]
"""Gives a choice for each node of the graph."""


def best(board: Board) -> Ints:
    return board.best


@dataclass(frozen=True)
class Move:
    """One move of each game that is still going."""

    games: Ints
    before: Ints
    after: Ints
    """Both in real seats."""
    forms: Ints
    first_seats: Ints
    """The canonical form of `before`, and the real seat that is its seat 0."""
    movers: Ints
    counts: Ints
    rolls: Flags
    places: Ints
    offers: Sequence[tuple[Ints, DecisionBatch]]
    """The rows with a decision, by the strategy that made it."""


@dataclass(frozen=True)
class Rollouts:
    evaluator: Evaluator
    start: Ints
    strategies: Sequence[Policy]
    """By seat."""
    games: range
    seed: int
    rotated: bool = False
    """Whether in game g the strategies sit g seats further on."""
    one_turn: bool = False

    def moves(self) -> Iterator[Move]:
        model, numbers = self.evaluator.model, np.array(self.games)
        games, states = np.arange(len(numbers)), np.tile(self.start, (len(numbers), 1))
        for number in range(LONGEST_GAME):
            movers, counts, _, _, rolls = model.expand(states, room=0)
            going = movers != NOBODY
            if self.one_turn and number:
                going &= states[:, EVENTS] >> END_OF_TURN & 1 == 0
            shifts, (lap, move) = numbers[games] * self.rotated % model.seats, divmod(number, _LAP)
            if lap and not move:
                going[going] = ~self._trapped(states[going], shifts[going])
            games, states, movers, counts, rolls, shifts = (
                column[going] for column in (games, states, movers, counts, rolls, shifts)
            )
            if len(games) == 0:
                return
            report("Playing", len(numbers) - len(games), len(numbers))
            forms, first_seats = model.canonical(states)
            players = (movers - shifts) % model.seats
            places, offers = self.choose(forms, np.where((movers >= 0) & (counts > 1), players, -1))
            streams = streams_for(self.seed + (lap << 40), numbers[games] * _LAP + move)
            after = one_move_on(model, states, places, streams)
            yield Move(
                games, states, after, forms, first_seats, movers, counts, rolls, places, offers
            )
            states = after
        raise too_long_a_game()

    def _trapped(self, states: Ints, shifts: Ints) -> Flags:
        """The games that are shown to have no way left to an end."""
        model, trapped = self.evaluator.model, np.zeros(len(states), np.bool_)
        for row in (row for row in range(len(states)) if not trapped[row]):

            def choose(some: Ints, deciders: Ints, shift: int = shifts[row]) -> Ints:
                sides = (np.array(model.sides)[deciders] - shift) % model.seats
                return self.choose(model.canonical(some)[0], sides)[0]

            ahead = unfolded(Walk(model, states[row], GAME), choose, _LARGEST_TRAP)
            if ahead is None or not np.diff(ahead.first).all():
                break
            inside = {state[FIRST_FIELD:].tobytes() for state in ahead.rows}
            is_inside = np.array([state[FIRST_FIELD:].tobytes() in inside for state in states])
            trapped |= is_inside & (shifts == shifts[row])
        return trapped

    def choose(self, forms: Ints, players: Ints) -> tuple[Ints, list[tuple[Ints, DecisionBatch]]]:
        places, offers = np.full(len(forms), AT_RANDOM), list[tuple[Ints, DecisionBatch]]()
        for strategy in dict.fromkeys(self.strategies):
            own = np.array([*(one is strategy for one in self.strategies), False])
            if len(rows := np.flatnonzero(own[players])):
                batch = DecisionBatch(self.evaluator.model, lambda: self.evaluator, forms[rows])
                is_best = strategy is best
                places[rows] = batch.best_places if is_best else strategy(batch)[batch.graph.roots]
                offers.append((rows, batch))
        return places, offers


@dataclass(frozen=True)
class Outcomes:
    """A row for each game."""

    paid: Floats
    events: Ints
    rolls: Ints
    ends: Ints
    unfinished: Flags


def outcomes(rollouts: Rollouts, without_luck: bool = False) -> Outcomes:
    """Taking off each roll's luck, by the evaluator, takes most of the spread away. It leaves
    every mean as it is, since that luck averages 0 however wrong the values are."""
    evaluator, model, count = rollouts.evaluator, rollouts.evaluator.model, len(rollouts.games)
    paid, rolls = np.zeros((count, model.seats)), np.zeros(count, np.int64)
    events = np.zeros((count, len(model.events)), np.int64)
    ends = np.tile(rollouts.start, (count, 1))
    for move in rollouts.moves():
        rolled = (move.movers == CHANCE) & (move.counts > 1)
        events[move.games] += move.after[:, EVENTS, None] >> np.arange(events.shape[1]) & 1
        rolls[move.games] += move.rolls
        ends[move.games] = move.after
        paid[move.games] += (gained := rewards_on(model, move.after))
        if without_luck and rolled.any():
            got = evaluator.values(move.after[rolled]) + gained[rolled]
            paid[move.games[rolled]] -= got - evaluator.values(move.before[rolled], rolls=1)
    over = model.expand(ends, room=0).movers == NOBODY
    paid[over] += model.payoffs(ends[over])
    return Outcomes(paid, events, rolls, ends, ~over)
