"""Seeded games without a graph of the whole game: many at once, a move at a time.

So any strategy can take part, also one that is written in NumPy or in the user's own Python.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import (
    AT_RANDOM,
    CHANCE,
    END_OF_TURN,
    EVENTS,
    FIRST_FIELD,
    LONGEST_GAME,
    NOBODY,
)
from oddsmith.solver.exact.optimal import ValuedPolicy
from oddsmith.solver.graph.playout import one_move_on
from oddsmith.solver.graph.storage import AnyGraph, Graph
from oddsmith.solver.jit.streams import streams_for
from oddsmith.solver.policies.evaluators import Evaluator, fan_of, option_values, rewards_on
from oddsmith.solver.policies.horizons import OUTSIDE, horizon
from oddsmith.solver.rollouts.sampling import too_long_a_game
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.progress import report

_LAP = 2**13
"""After each so many moves, the games get new streams, and those that cannot end are stopped."""
_LARGEST_TRAP = 2_000_000


class Decisions(Protocol):
    """Some decisions: those of the whole game, or those that sampled games have just come to."""

    @property
    def model(self) -> Model: ...

    @property
    def graph(self) -> AnyGraph: ...

    @property
    def best(self) -> Ints: ...


Policy = Callable[[Decisions], Ints]
"""Gives a choice for each node of the graph."""


def best(board: Decisions) -> Ints:
    return board.best


class DecisionBatch:
    """The options in some canonical states. They are valued only if a strategy asks."""

    def __init__(self, evaluator: Evaluator, states: Ints) -> None:
        self._evaluator, self._states, self.model = evaluator, states, evaluator.model

    @cached_property
    def graph(self) -> Graph:
        return fan_of(self.model, self._states)

    @cached_property
    def _ahead(self) -> tuple[Graph, ValuedPolicy]:
        return self._evaluator.look_ahead(self._states)

    @cached_property
    def best(self) -> Ints:
        (graph, policy), choice = self._ahead, self.graph.free_choice()
        choice[self.graph.roots] = policy.choice[graph.roots]
        return choice

    @cached_property
    def values(self) -> Floats:
        """By leaf and seat."""
        graph, policy = self._ahead
        return option_values(graph, policy, graph.edges_of(graph.roots)[0])

    def places(self, strategy: Policy) -> Ints:
        if strategy is best:
            graph, policy = self._ahead
            return policy.choice[graph.roots]
        return strategy(self)[self.graph.roots]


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

            def choose(some: Ints, movers: Ints, shift: int = shifts[row]) -> Ints:
                return self.choose(model.canonical(some)[0], (movers - shift) % model.seats)[0]

            ahead = horizon(model, states[row], choose, "game", _LARGEST_TRAP)
            if ahead is None or OUTSIDE in ahead.target:
                break
            inside = {state[FIRST_FIELD:].tobytes() for state in (states[row], *ahead.after)}
            is_inside = np.array([state[FIRST_FIELD:].tobytes() in inside for state in states])
            trapped |= is_inside & (shifts == shifts[row])
        return trapped

    def choose(self, forms: Ints, players: Ints) -> tuple[Ints, list[tuple[Ints, DecisionBatch]]]:
        places, offers = np.full(len(forms), AT_RANDOM), list[tuple[Ints, DecisionBatch]]()
        for strategy in dict.fromkeys(self.strategies):
            own = np.array([*(one is strategy for one in self.strategies), False])
            if len(rows := np.flatnonzero(own[players])):
                offers.append((rows, DecisionBatch(self.evaluator, forms[rows])))
                places[rows] = offers[-1][1].places(strategy)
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
