"""Playing seeded games on by their own step: to the end by a table of choices, or for one move."""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.graph.keys import ABSENT
from oddsmith.solver.engine.graph.locating import Locator, locate
from oddsmith.solver.engine.graph.mixtures import MIXED, MIXTURES, with_room_for
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.running import no_symmetry
from oddsmith.solver.engine.model.successors import Canonicalise, Step, copy_state, draw, points_of
from oddsmith.solver.language.rules.moves import (
    AT_RANDOM,
    CHANCE,
    COUNT,
    EVENTS,
    GAIN,
    MOST_SEATS,
    NOBODY,
    blank_moves,
)
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Callback, Kernel, callback, helper
from oddsmith.solver.runtime.jit.intrinsics import borrowed
from oddsmith.solver.runtime.jit.streams import next_fraction

GOING, OVER, TRAPPED = range(3)
_STEPS_BEFORE_CHECKING = 500


class Games(NamedTuple):
    """A row for each."""

    states: Ints
    streams: Ints
    first_seats: Ints
    """The real seat that the state calls seat 0."""
    events: Ints
    status: Ints
    gains: Floats
    fractions: Floats
    """The program's table of gains that are no small whole numbers."""
    mixtures: Floats


class ChoiceTable(NamedTuple):
    """This has each seat's choice at every node, and finds the node of a state."""

    places: Ints
    """By seat and node; or with no locator, one row with a place for each game."""
    locator: Locator = Locator()
    trapped: Flags = np.empty((0, 1), np.bool_)
    """`trapped[node, first_seat]`: play can no longer end. No rows if that cannot happen."""


def played_on(
    model: Model,
    canonicalise: Callback,
    states: Ints,
    streams: Ints,
    table: ChoiceTable,
    most_moves: int,
) -> Games:
    """Play some games on, by a table of choices.

    `canonicalise` is applied before each move. The states are changed in place.
    """
    count, width = states.shape
    first_seats, events, status = (
        np.zeros(n, np.int64) for n in (count, (count, len(model.events)), count)
    )
    gains = np.zeros((count, model.seats))
    tables = model.running.fractions, MIXTURES.chances
    games = Games(states, streams, first_seats, events, status, gains, *tables)
    with np.errstate(over="ignore"), model.explaining():
        _play_on.call(
            model.step, canonicalise, model.rules, games, table, blank_moves(width), most_moves
        )
    return games


def one_move_on(model: Model, states: Ints, places: Ints, streams: Ints) -> Ints:
    """Return each state after the move at its place, in its own seats."""
    as_it_is = callback(no_symmetry, model.canonicalise.signature)
    table = ChoiceTable(with_room_for(np.zeros((1, len(places)), np.int16), places))
    table.places[0] = places
    return played_on(model, as_it_is, states.copy(), streams, table, 1).states


@Kernel
def _play_on(
    step: Step,
    canonicalise: Canonicalise,
    rules: Ints,
    games: Games,
    table: ChoiceTable,
    moves: Ints,
    most_moves: int,
) -> None:
    rules, width = borrowed(rules, len(rules)), games.states.shape[1]
    states, moves = borrowed(games.states, width), borrowed(moves, width)
    seats = len(table.places)
    for game in range(len(states)):
        state, first_seat = states[game], 0
        for steps in range(most_moves):
            first_seat = (first_seat + canonicalise(rules, state)) % seats
            moves[COUNT] = 0
            mover = step(rules, state, moves)
            if mover == NOBODY or (
                steps > _STEPS_BEFORE_CHECKING and _is_trapped(table, state, first_seat)
            ):
                games.status[game] = OVER if mover == NOBODY else TRAPPED
                break
            place = AT_RANDOM if mover == CHANCE else 0
            if mover != CHANCE and moves[COUNT] > 1:
                column = locate(table.locator, state) if len(table.locator.codec.rows) else game
                # Beyond a tail that was cut off, the cautious option will do.
                place = (
                    0 if column == ABSENT else table.places[(first_seat + mover) % seats, column]
                )
            if place <= MIXED:
                place = _drawn(games.mixtures, MIXED - place, moves[COUNT], games.streams[game])
            row = draw(moves, games.streams[game]) if place == AT_RANDOM else 1 + place
            copy_state(moves[row], state)
            games.gains[game, state[GAIN] % MOST_SEATS] += points_of(state, games.fractions)
            for event in range(games.events.shape[1]):
                games.events[game, event] += state[EVENTS] >> event & 1
        games.first_seats[game] = first_seat
        # One game that runs on spoils the whole sample.
        if most_moves > 1 and games.status[game] == GOING:
            return


@helper
def _drawn(chances: Floats, start: int, options: int, stream: Ints) -> int:
    left, drawn = next_fraction(stream), 0
    for place in range(options):
        if left >= 0 and chances[start + place] > 0:
            left, drawn = left - chances[start + place], place
    return drawn


@helper
def _is_trapped(table: ChoiceTable, state: Ints, first_seat: int) -> bool:
    node = locate(table.locator, state) if len(table.trapped) else ABSENT
    return node != ABSENT and table.trapped[node, first_seat % table.trapped.shape[1]]
