"""One profile's game as a Markov chain, and what can be read off it from its start."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.exact.bounds import ROUNDOFF
from oddsmith.solver.engine.graph.links import A_ROLL
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.standing import standings
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.moves import END_OF_TURN
from oddsmith.solver.play.graphs.origin import in_real_seats
from oddsmith.solver.play.spans.counting import (
    EVENT,
    GAINS,
    ROLLS,
    TURNS,
    Beyond,
    Counter,
    Endings,
    Tally,
)
from oddsmith.solver.play.spans.walk import FIRST_SEAT
from oddsmith.solver.runtime.accuracy import ESTIMATED, EXACT, TAIL, Accuracy, stated
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge

_LONGEST_TO_TABULATE = 10_000


class TurnEnds(NamedTuple):
    """The moves with which a turn ends."""

    source: Ints
    target: Ints
    """Both are places."""
    often: Floats
    """In a game."""


class Stopped(NamedTuple):
    """This is the chance that was stopped at each place, and the chance that ended the
    game first.
    """

    held: Floats
    """By place."""
    ended: Floats
    """By end."""


class Chain(ABC):
    """A chain is a game in which every choice has been made.

    A *place* is a state in real seats. Those between turns are always among them.
    """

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
        # A roll's chances add up to 1 only to rounding, which a count gathers at every move.
        error = self.model.guide.cut_error(self.model.configured) + ROUNDOFF * self.moves**2
        error += self.left_off_tables
        if self.left_out:
            error += self.left_out * (1 + self.moves + self.longest)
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

    def length_endings(self, event: int, row: Ints) -> Endings:
        """Return the `lengths` as those of a span that always ends in one row."""
        lengths = self.lengths(event)
        counts, chances = np.array([*lengths]), np.array([*lengths.values()])
        left_out = self.left_out + self.left_off_tables + ROUNDOFF

        def beyond() -> Beyond:
            return Beyond(counts.max() + self.longest, row)

        tallies = np.column_stack([0 * counts, counts])
        return Endings(row, 0 * counts, tallies, chances, left_out, 0, beyond)

    def standings(self, places: Ints) -> Ints:
        """By real seat and place."""
        states, first_seat = self.states(places)
        found = standings(self.model, states)
        return in_real_seats(found.T, first_seat).T

    def rows(self, places: Ints) -> Ints:
        """As a span has them."""
        states, first_seats = self.states(places)
        rows = np.ascontiguousarray(states.T)
        rows[:, FIRST_SEAT] = first_seats
        return rows

    def paid(self, ends: Ints) -> Floats:
        """Return what each real seat gets at some places where the game is over."""
        states, first_seat = self.states(ends)
        return in_real_seats(self.model.payoffs(states.T), first_seat)

    def whose_turn(self, places: Ints) -> Ints:
        """Return the real seat on turn at each of some places."""
        states, first_seat = self.states(places)
        return (states[SEAT] + first_seat) % self.model.seats_at_table


def can_count(model: Model, tally: Tally) -> bool:
    """Say whether a game's graph can count all of a tally.

    A game's graph has lost the forced choices, and does not tell a draw from a roll.
    """
    kinds = {EVENT, TURNS, GAINS} | (set() if np.any(model.draws) else {ROLLS})
    counters = filter(None, [*tally.counters, tally.span.until])
    is_plain = tally.span.unit != ROLLS and not (tally.span.stops or tally.span.is_one_turn)
    return is_plain and all(one.kind in kinds for one in counters)


def event_of(counter: Counter) -> int:
    """Return the event of a game's graph that a counter counts."""
    return {TURNS: END_OF_TURN, ROLLS: A_ROLL}.get(counter.kind, counter.which)
