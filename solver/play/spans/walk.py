"""The moves of a span, by the game's own step.

A *row* is a state with marks in the cells that would hold the move that led to it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.model.model import Faces, Model
from oddsmith.solver.engine.model.successors import Expansion
from oddsmith.solver.language.compiler.declared import PAUSE, SEAT
from oddsmith.solver.language.rules.moves import (
    AT_RANDOM,
    CHANCE,
    END_OF_TURN,
    EVENTS,
    FIRST_FIELD,
    GAIN,
    LABEL,
    MOST_EVENTS,
    NOBODY,
    WEIGHT,
)
from oddsmith.solver.language.rules.words import rising
from oddsmith.solver.play.spans.counting import ROLLS, ROUNDS, TURNS, Facts, Span
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.numbering import Numbering

FIRST_SEAT, DICE, UNDER_WAY, STAGE = range(FIRST_FIELD)
"""The real seat that is seat 0, the last roll, what is under way, and one of these:"""
GOING, TO_BE_TOLD, ENDED, TRAPPED = range(4)
_TURN_BEGUN, _THROW_BEGUN = 1, 2
"""The bits for what is under way."""
_ANY_EVENT = (1 << MOST_EVENTS) - 1

Choose = Callable[[Ints, Ints], Ints]
"""From states and the players who decide in them, to their options' places."""


def at_random(states: Ints, deciders: Ints) -> Ints:
    """Leave every choice open, so that each option is as likely as the next."""
    return np.full(len(states), AT_RANDOM)


def states_in(rows: Ints) -> Ints:
    """Return the states in a walk's rows, without what the walk has noted in them."""
    states = rows.copy()
    states[:, :FIRST_FIELD] = 0
    return states


class Stand(NamedTuple):
    """How things stand at some rows."""

    rows: Ints
    states: Ints
    found: Expansion
    has_dice: Flags
    is_roll: Flags
    """Whether those dice begin a roll, and are not more of one."""
    rests: Flags
    """Whether a span whose length is used up ends here."""

    @property
    def is_end(self) -> Flags:
        return (self.found.movers == NOBODY) | (self.rows[:, STAGE] == ENDED)

    def only(self, some: Flags) -> "Stand":
        """Return how things stand at some of the rows. It must be one that lists no moves."""
        movers, counts, after, owner, rolls = self.found
        found = Expansion(movers[some], counts[some], after, owner, rolls[some])
        others = self.has_dice[some], self.is_roll[some], self.rests[some]
        return Stand(self.rows[some], self.states[some], found, *others)


@dataclass(frozen=True, eq=False)
class Walk:
    """A walk makes the moves of a span from one start, many rows at a time."""

    model: Model
    start: Ints
    span: Span
    first: int | None = None
    """The place of the option that is taken at the first decision, whatever the strategy."""
    with_dice: bool = False
    is_canonical: bool = False
    """Whether states may be merged that differ in their seats, or in what cannot matter."""
    dice: dict[Faces, int] = field(default_factory=lambda: {(): 0})
    """The numbers of the rolls that have been met."""

    def opening(self) -> Ints:
        rows = states_in(self.start[None])
        rows[:, STAGE] = GOING if self.first is None else TO_BE_TOLD
        if self.span.stops:
            rows[self.span.stops(self.start[None]), STAGE] = ENDED
        return rows

    def stand(self, rows: Ints, with_moves: bool) -> Stand:
        states = states_in(rows)
        found = self.model.expand(states, None if with_moves else 0)
        is_random = (found.movers == CHANCE) & (found.counts > 1)
        has_dice = is_random & ~self.model.draws[states[:, PAUSE]]
        is_roll = found.rolls & has_dice & (rows[:, UNDER_WAY] & _THROW_BEGUN == 0)
        # A large roll is made in parts, and no span ends between them.
        rests = (found.counts > (self.span.unit == ROLLS)) & (found.rolls | ~is_random)
        return Stand(
            rows, states, found, has_dice, is_roll, is_roll if self.span.is_next_roll else rests
        )

    def deciders(self, stand: Stand) -> Ints:
        """-1 where no player moves."""
        own, found = stand.found.movers >= 0, np.full(len(stand.rows), -1)
        found[own] = self._real(self.model.deciders(stand.states[own]), stand.rows[own])
        return found

    def places(self, stand: Stand, deciders: Ints, choose: Choose) -> Ints:
        places = np.full(len(deciders), AT_RANDOM)
        deciding, is_told = (deciders >= 0) & (stand.found.counts > 1), stand.rows[:, STAGE] > GOING
        places[deciding & is_told] = self.first or 0
        if (asked := deciding & ~is_told).any():
            places[asked] = choose(stand.states[asked], deciders[asked])
        return places

    def made(self, stand: Stand, deciders: Ints, owner: Ints, after: Ints) -> tuple[Facts, Ints]:
        """Of some moves from the stand: their facts, and the rows to which they lead."""
        model, marks, events = self.model, stand.rows[owner, :FIRST_FIELD], after[:, EVENTS].copy()
        on_turn = self._real(stand.states[:, SEAT], stand.rows)[owner]
        is_open, ends_turn = (stand.found.counts > 1)[owner], events >> END_OF_TURN & 1 == 1
        is_roll, decider = stand.is_roll[owner], deciders[owner]
        has_begun = marks[:, UNDER_WAY] & _TURN_BEGUN > 0
        ticks = {TURNS: ends_turn, ROLLS: is_roll}.get(self.span.unit or "", ends_turn & False)
        if self.span.unit == ROUNDS:
            ticks = ends_turn & self._ends_round(on_turn, after, marks)
        facts = Facts(
            after[:, WEIGHT].copy(),
            np.bincount(owner, after[:, WEIGHT]).astype(np.int64)[owner],
            events,
            np.where(decider < 0, -1, after[:, LABEL]),
            decider,
            on_turn,
            after[:, GAIN].copy(),
            is_roll * 1,
            ((is_open | ends_turn) & ~has_begun) * 1,
            ticks * 1,
            *np.zeros((2, len(after)), np.int64),
        )
        marks[:, UNDER_WAY] = _TURN_BEGUN * ((has_begun | is_open) & ~ends_turn)
        if self.span.is_next_roll:
            marks[self._throw_goes_on(stand, owner, after), UNDER_WAY] |= _THROW_BEGUN
        if self.span.to_a_decision:
            moves = np.flatnonzero(stand.has_dice[owner])
            faces, which = self._faces(stand, owner[moves], after[moves])
            facts.dice[moves] = np.array([*map(len, faces)], np.int64)[which]
        marks[is_open, STAGE] = GOING
        if self.span.is_one_turn:
            marks[ends_turn, STAGE] = ENDED
        if self.span.stops and len(after):
            marks[self.span.stops(states_in(after)), STAGE] = ENDED
        if self.span.until:
            marks[self.span.until.steps(model, facts) > 0, STAGE] = ENDED
        if self.with_dice:
            self._note_dice(stand, owner, after, facts, marks)
        if self.is_canonical:
            after, turned = model.canonical(after)
            marks[:, FIRST_SEAT] = (marks[:, FIRST_SEAT] + turned) % model.seats
        after[:, :FIRST_FIELD] = marks
        return facts, after

    def _real(self, seats: Ints, rows: Ints) -> Ints:
        first = rows[:, FIRST_SEAT]
        return np.where(first, (seats + first) % self.model.seats, seats)

    def _ends_round(self, on_turn: Ints, after: Ints, marks: Ints) -> Flags:
        """The turn comes back round to the seat that began, or goes past it."""
        seats = self.model.seats_at_table
        (leader,) = self.start[None][:, SEAT]
        following = self._real(after[:, SEAT], marks)
        return ((following - leader) % seats < (on_turn - leader) % seats) | (seats == 1)

    def _throw_goes_on(self, stand: Stand, owner: Ints, after: Ints) -> Flags:
        """Say for each move whether any dice that follow it belong to the same throw.

        A decision ends a throw. So does going round a loop in the rules to roll again, unless that
        was sure to happen and nothing came of these dice alone.
        """
        is_throwing = stand.is_roll | (stand.rows[:, UNDER_WAY] & _THROW_BEGUN > 0)
        is_decision = (stand.found.movers >= 0) & (stand.found.counts > 1)
        goes_on = (is_throwing & ~is_decision)[owner]
        if self.span.to_a_decision:
            return goes_on
        site, every = stand.states[:, PAUSE], self.model.expand(stand.states)
        has_effect = (every.after[:, EVENTS] & _ANY_EVENT != 0) | (every.after[:, GAIN] != 0)
        is_exit = has_effect | (every.after[:, PAUSE] != site[every.owner])
        is_sure = np.bincount(every.owner, is_exit, len(site)) == 0
        return goes_on & (is_sure[owner] | (after[:, PAUSE] > site[owner]))

    def _faces(self, stand: Stand, owner: Ints, after: Ints) -> tuple[list[Faces], Ints]:
        """Return the distinct faces that some moves roll, and which of them each move has."""
        alike, sites = Numbering(2), stand.states[:, PAUSE][owner]
        which = alike.of(np.column_stack([sites, after[:, LABEL]]))
        examples = np.zeros(alike.count, np.int64)
        examples[which] = owner
        pairs = zip(stand.states[examples], alike.rows[:, 1].tolist(), strict=True)
        return [self.model.faces_of(state, label) for state, label in pairs], which

    def _note_dice(self, stand: Stand, owner: Ints, after: Ints, facts: Facts, marks: Ints) -> None:
        marks[facts.is_roll == 1, DICE] = 0
        moves, joined, earlier = np.flatnonzero(stand.has_dice[owner]), Numbering(2), [*self.dice]
        faces, which = self._faces(stand, owner[moves], after[moves])
        pips = [sum(face for face in own if isinstance(face, int)) for own in faces]
        facts.pips[moves] = np.array(pips, np.int64)[which]
        which = joined.of(np.column_stack([marks[moves, DICE], which]))
        rolls = (sorted(earlier[old] + faces[new], key=rising) for old, new in joined.rows.tolist())
        numbers = [self.dice.setdefault(tuple(roll), len(self.dice)) for roll in rolls]
        marks[moves, DICE] = np.array(numbers, np.int64)[which]
        if self.span.unit != ROLLS:
            # Where another roll is sure to follow within the span, this one is forgotten.
            goes_on = (facts.ticks == 0) & (marks[:, STAGE] != ENDED)
            marks[goes_on & self.stand(after, False).is_roll, DICE] = 0
