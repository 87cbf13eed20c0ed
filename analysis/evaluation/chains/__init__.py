"""One profile's game as a Markov chain, and what can be read off it from its start."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.description.presentation.traits import Standing, best_other
from oddsmith.solver.exact.bounds import ROUNDOFF
from oddsmith.solver.graph.links import A_ROLL
from oddsmith.solver.graph.storage import AnyGraph
from oddsmith.solver.policies.induced import in_real_seats
from oddsmith.solver.runtime.accuracy import ESTIMATED, EXACT, TAIL, Accuracy, stated
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge
from oddsmith.solver.spans.counting import EVENT, GAINS, ROLLS, TURNS, Counter, Tally
from oddsmith.solver.spans.walk import FIRST_SEAT

_LONGEST_TO_TABULATE = 10_000


def standing_of(model: Model) -> Standing:
    if model.traits.standing is None:
        raise OddsmithError(f"{model.game.name} does not say who is ahead: ask something else")
    return model.traits.standing


def margins(standings: Ints, seat: int) -> Ints:
    """A seat's lead over the best of the others, or alone its own standing."""
    return standings[seat] - best_other(standings, seat)


def whole_points(chances: Mapping[float, float]) -> dict[int, float]:
    if any(value != int(value) for value in chances):
        raise OddsmithError("a result can be a fraction, so it has no such table: ask 'average'")
    return {int(value): chance for value, chance in chances.items()}


class TurnEnds(NamedTuple):
    """The moves with which a turn ends."""

    source: Ints
    target: Ints
    """Both are places."""
    often: Floats
    """In a game."""


class Stopped(NamedTuple):
    held: Floats
    """By place."""
    ended: Floats
    """By end."""


class Chain(ABC):
    """A *place* is a state in real seats. Those between turns are always among them."""

    model: Model
    places: int
    roots: Ints
    ends: Ints
    """The places where the game is over."""
    may_not_end = False
    endless: float = 0.0
    """The chance that play never ends."""
    turn_ends: TurnEnds
    ended: Floats
    """The chance of each end."""
    graph: AnyGraph
    seen: Floats
    """How often play comes to each of the graph's nodes that it goes on from."""
    is_choice: Flags
    """By node."""

    longest: float
    """At least the mean number of moves that are left, from any state. It is infinite if play can
    come to where a number with no limit is cut off."""
    left_off_tables = 0.0
    """The most chance that is missing from a distribution so far."""

    @property
    @abstractmethod
    def left_out(self) -> float:
        """The most chance that a pass has not followed to an end."""

    @property
    @abstractmethod
    def moves(self) -> float:
        """The mean number of moves in a game, if positions can repeat; and otherwise 0."""

    @property
    def accuracy(self) -> Accuracy:
        """That of the chances and counts that are made here. The strategies are taken as given."""
        return self._accuracy(self.left_out, 0, 1)

    @property
    def accuracy_of_tables(self) -> Accuracy:
        """That of the distributions that have been made here, with the means taken from them."""
        left_out = self.left_out + self.left_off_tables
        return self._accuracy(left_out, self.largest_result(), max(1, self.largest_gain()))

    def _accuracy(self, left_out: float, at_the_end: float, in_a_move: float) -> Accuracy:
        """Bound a mean to which at most so much is added at the end, and in each move.

        A roll's chances add up to 1 only to rounding, which a count gathers at every move.
        """
        usual = at_the_end + in_a_move * self.moves
        error = self.model.cut_error + self.left_off_tables + ROUNDOFF * self.moves * usual
        if left_out:
            error += left_out * (1 + usual + in_a_move * self.longest)
        if math.isinf(error):
            return ESTIMATED
        return stated("bounded", error) if error else EXACT

    @abstractmethod
    def count(self, event: int) -> float: ...

    @abstractmethod
    def chance(self, event: int) -> float:
        """That it happens at all."""

    @abstractmethod
    def until(self, stops: Flags, start: Floats | None = None) -> Stopped:
        """Follow play from some places until it ends, or a turn ends in a way that `stops` it."""

    @abstractmethod
    def points(self, seat: int, average: float) -> dict[float, float]:
        """The chance of each result, with what is gained on the way."""

    @abstractmethod
    def taken(self, nodes: Ints, owner: Ints) -> Flags:
        """Of the moves of some nodes, those that the profile can make."""

    @abstractmethod
    def states(self, places: Ints) -> tuple[Ints, Ints]:
        """As columns in canonical form, and the real seat that is seat 0 in each."""

    @abstractmethod
    def _lengths(self, event: int, done: Flags | None, mean: float) -> Floats: ...

    def lengths(self, event: int, done: Flags | None = None) -> dict[int, float]:
        """The chance of each number of times that the event happens.

        Play also counts as ended at the start, or just after the event, at a place that is `done`.
        """
        if (mean := self.count(event)) > _LONGEST_TO_TABULATE:
            raise TooLarge(
                f"played like this, a game lasts {mean:,.0f} "
                f"{'turns' if event == END_OF_TURN else 'rolls'} on average, which is too long to "
                "tabulate: ask for 'win' or for fairness, or choose other settings"
            )
        chances = self._lengths(event, done, mean).tolist()
        if self.moves:
            self.left_off_tables = max(self.left_off_tables, TAIL / len(chances))
        return {count: chance for count, chance in enumerate(chances) if chance > 0}

    def standings(self, places: Ints) -> Ints:
        """By real seat and place."""
        states, first_seat = self.states(places)
        found = standing_of(self.model).read(self.model.rules, states)
        return in_real_seats(found.T, first_seat).T  # type: ignore[return-value]

    def rows(self, places: Ints) -> Ints:
        """As a span has them."""
        states, first_seats = self.states(places)
        rows = np.ascontiguousarray(states.T)
        rows[:, FIRST_SEAT] = first_seats
        return rows

    def paid(self) -> Floats:
        """By end and real seat."""
        states, first_seat = self.states(self.ends)
        return in_real_seats(self.model.payoffs(states.T), first_seat)

    def largest_gain(self) -> float:
        """Return the most that one move can gain or lose."""
        return float(np.abs(self.graph.kinds.gain).max(initial=0))

    def largest_result(self) -> float:
        """Return the most that a payoff or a lead can be from 0, at any end."""
        leads = 2 * np.abs(self.standings(self.ends)).max() if self.model.traits.standing else 0
        return float(max(leads, np.abs(self.paid()).max()))

    def whose_turn(self, places: Ints) -> Ints:
        standing, (states, first_seat) = standing_of(self.model), self.states(places)
        seats = max(len(standing.read(self.model.rules, states[:, :1])), len(self.model.sides))
        return (states[standing.turn] + first_seat) % seats

    def final_margins(self, seat: int) -> dict[int, float]:
        values, which = np.unique(margins(self.standings(self.ends), seat), return_inverse=True)
        chances = np.bincount(which, self.ended).tolist()
        return {value: own for value, own in zip(values.tolist(), chances, strict=True) if own}


def can_count(model: Model, tally: Tally) -> bool:
    """A game's graph has lost the forced choices, and does not tell a draw from a roll."""
    kinds = {EVENT, TURNS, GAINS} | (set() if np.any(getattr(model, "draws", 0)) else {ROLLS})
    counters = filter(None, [*tally.counters, tally.span.until])
    is_plain = tally.span.unit != ROLLS and not (tally.span.stops or tally.span.is_one_turn)
    return is_plain and all(one.kind in kinds for one in counters)


def event_of(counter: Counter) -> int:
    return {TURNS: END_OF_TURN, ROLLS: A_ROLL}.get(counter.kind, counter.which)
