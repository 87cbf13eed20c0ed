"""Where a span ends, and what is counted in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.rules.moves import points_in
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.parsing import words_in

TURNS, ROUNDS, ROLLS = "turns", "rounds", "rolls"
EVENT, ACTION, ACTIONS, GAINS, PIPS = "event", "action", "actions", "gains", "pips"
DICE_ROLLED = "dice rolled"
NEVER = 2**60
"""As a length or a cap, it is beyond anything that play can come to."""


class Facts(NamedTuple):
    """These are what can be counted of some moves, in real seats."""

    weight: Ints
    total: Ints
    events: Ints
    label: Ints
    decider: Ints
    """Both are -1 where chance moves."""
    on_turn: Ints
    gain: Ints
    is_roll: Ints
    begins_turn: Ints
    ticks: Ints
    """Whether it uses up one of the span's turns, rounds or rolls."""
    pips: Ints
    """Of a roll, if the dice are followed."""
    dice: Ints
    """How many are rolled, if the span runs `to_a_decision`."""


class Counter(NamedTuple):
    """A counter counts one kind of thing in a span, for one seat or all, up to a cap."""

    kind: str
    which: Any = None
    """An event's number, an action's words, or the first words of several actions."""
    seat: int | None = None
    """For gains it is the team."""
    cap: int = NEVER

    def steps(self, model: Model, facts: Facts) -> Ints:
        if self.kind == PIPS:
            return facts.pips
        if self.kind == DICE_ROLLED:
            return facts.dice
        if self.kind == GAINS:
            points, side = points_in(facts.gain, model.running.fractions)
            return in_steps(model, points) * (side == self.seat)
        found: Ints
        if self.kind in (ACTION, ACTIONS):
            labels = np.unique(facts.label[facts.label >= 0]).tolist()
            own = [label for label in labels if self.covers(model.actions[label].name)]
            found, seats = np.isin(facts.label, own) * 1, facts.decider
        elif self.kind == EVENT:
            found, seats = facts.events >> self.which & 1, facts.on_turn
        else:
            found, seats = facts.is_roll if self.kind == ROLLS else facts.begins_turn, facts.on_turn
        return found if self.seat is None else found * (seats == self.seat)

    def covers(self, action: str) -> bool:
        words = words_in(action)
        return bool((words[: len(self.which)] if self.kind == ACTIONS else words) == self.which)


def in_steps(model: Model, points: Any) -> Ints:
    """Return some gains as the whole numbers that a counter adds up."""
    return np.rint(points * model.gain_scale).astype(np.int64)


def in_points(model: Model, steps: Any) -> Any:
    """Return what a counter of gains has added up, as points."""
    return steps if model.gain_scale == 1 else steps * Fraction(1, model.gain_scale)


@dataclass(frozen=True)
class Span:
    """A span is a stretch of play.

    It runs to the first of the game's end, its length, and what it goes `until`.
    """

    unit: str | None = None
    length: int = NEVER
    until: Counter | None = None
    is_next_roll: bool = False
    """Just this turn's next throw, with all that is decided before the dice are picked up again.
    The rules may make a throw by several calls of `roll`."""
    stops: Callable[[Ints], Flags] | None = None
    """Of real states: where it ends too."""
    is_one_turn: bool = False
    """Whether it ends with this turn at the latest."""
    to_a_decision: bool = False
    """For the next roll: whether it takes in all that must be rolled before anyone decides."""

    @property
    def is_short(self) -> bool:
        is_turn = self.is_one_turn or (self.unit, self.length) == (TURNS, 1)
        return is_turn or (self.unit == ROLLS and self.length <= 3)


GAME, TURN, ROLL = Span(), Span(TURNS, 1), Span(ROLLS, 1)
NEXT_ROLL = Span(ROLLS, 1, is_next_roll=True, is_one_turn=True)
TO_A_DECISION = replace(NEXT_ROLL, to_a_decision=True)


@dataclass(frozen=True)
class Tally:
    """A tally says what is counted in a span.

    Its counts are a row: how much of the span is used up, and then each counter.
    """

    span: Span
    counters: tuple[Counter, ...] = ()
    settles: bool = False
    """Whether nothing matters once all the counters are at their caps."""
    waits: bool = False
    """Whether the counting starts only with the first roll."""
    depth: int = 0
    """Each step up from 0 follows rarer outcomes, for a question that turns on them."""

    @property
    def fineness(self) -> float:
        """The part of the usual chance that may be left out."""
        return 10.0 ** (-10 * self.depth**2)

    @cached_property
    def caps(self) -> Ints:
        return np.array([self.span.length, *(one.cap for one in self.counters)])

    def steps(self, model: Model, facts: Facts) -> Ints:
        return np.column_stack([facts.ticks, *(one.steps(model, facts) for one in self.counters)])

    def after(self, counts: Any, steps: Ints) -> Ints:
        counts = np.atleast_2d(counts)
        if self.waits:
            steps = steps * (counts[:, :1] + steps[:, :1] > 0)
        return np.minimum(counts + steps, self.caps)


class Beyond(NamedTuple):
    """What is known of the outcomes that were not followed."""

    counts: float
    """The most that their counts add up to, on average and from wherever they stand. It is
    infinite if play was cut off at a number with no limit."""
    rows: Ints
    """All the places where they could end."""


class Endings(NamedTuple):
    """The ways in which a span can end. All but the first have an entry for each."""

    rows: Ints
    """States, with the marks of a `Walk`."""
    row: Ints
    counts: Ints
    chances: Any
    """Fractions, or floats."""
    left_out: float = 0.0
    games: int = 0
    """If they were sampled."""
    beyond: Callable[[], Beyond] | None = None
    """If any are left out. It takes another pass, which only a mean needs."""
