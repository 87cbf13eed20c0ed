"""The kernel that plays seeded games through the copies of a turn.

All the games go forward together, so that each copy's choices are read while they are at hand.
"""

from typing import NamedTuple

from oddsmith.solver.engine.generator.turns.shapes import exits_of
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.play.shared.flowing import Course, place_after
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.streams import next_bits, next_fraction
from oddsmith.solver.runtime.progress import DONE, STOP

NONE = -1
PLACE, BLIND, NEXT, ROLLS, DECISIONS = range(5)
"""These are the facts of a game: where it is, the real seat that plays at random or NONE, the game
that waits after it, and its counts."""
TURNS, VISITS, MOVES_LEFT = range(3)


class Lookups(NamedTuple):
    """This is what the games need to know besides the course."""

    choice: Ints
    """This has the option that best play takes at each node."""
    first: Ints
    """This has the number of each copy's node in slot 0."""
    entry: Ints
    """This has each table's copy, or NONE if the game is over there, and its slot."""
    is_roll: Ints
    reward: Floats
    """Both go by the kind of edge: first those inside a turn, and then those of the exits."""


class Games(NamedTuple):
    """These are some games under way, and what is recorded of them."""

    facts: Ints
    streams: Ints
    gained: Floats
    """All three have a row for each game. The gain is that of the seat that plays at random."""
    waiting: Ints
    """This has the first game that waits at each copy, or NONE."""
    turns: Ints
    """Each turn of best play gets a row, with its game and the places before and after it."""
    visits: Ints
    """Each decision of the games that are `watched` gets a row, with its game and its node."""
    watched: int
    counts: Ints


@Kernel
def walk(course: Course, lookups: Lookups, games: Games, pulse: Ints) -> None:
    """Play games to their ends, unless they run out of moves.

    Rows that a record has no room for are only counted.
    """
    for game in range(len(games.facts)):
        _wait(course, lookups, games, game)
    for system in range(len(course.is_cyclic) - 1, -1, -1):
        is_moving = True
        while is_moving and games.counts[MOVES_LEFT] > 0 and not pulse[STOP]:
            is_moving = False
            for member in range(course.first_member[system + 1], course.first_member[system], -1):
                copy = course.member[member - 1]
                game, games.waiting[copy] = games.waiting[copy], NONE
                while game != NONE:
                    following, is_moving = games.facts[game, NEXT], True
                    _play_turn(course, lookups, games, copy, game)
                    _wait(course, lookups, games, game)
                    game = following
        pulse[DONE] += 1


@helper
def _wait(course: Course, lookups: Lookups, games: Games, game: int) -> None:
    copy = lookups.entry[games.facts[game, PLACE] // course.next_seat.shape[1], 0]
    if copy != NONE:
        games.facts[game, NEXT], games.waiting[copy] = games.waiting[copy], game


@helper
def _play_turn(course: Course, lookups: Lookups, games: Games, copy: int, game: int) -> None:
    links, graph, facts = course.shapes.links, course.copies.graph[copy], games.facts[game]
    table, seat = divmod(facts[PLACE], course.next_seat.shape[1])
    blind = NONE if facts[BLIND] == NONE else facts[BLIND] ^ seat
    exits, slot = exits_of(course.shapes, graph), lookups.entry[table, 1]
    shift = course.shapes.first_node[graph] - exits
    while slot >= exits:
        edge, end = int(links.first[shift + slot]), int(links.first[shift + slot + 1])
        if links.mover[shift + slot] == CHANCE:
            left = next_fraction(games.streams[game])
            for outcome in range(edge, end - 1):
                left -= course.chance[links.kind[outcome]]
                edge += left >= 0
        elif links.mover[shift + slot] == blind:
            edge += next_bits(games.streams[game]) % (end - edge)
        elif end - edge > 1:
            edge += lookups.choice[lookups.first[copy] + slot]
            _note_decision(games, game, lookups.first[copy] + slot)
        _cross(lookups, games, game, links.kind[edge], blind)
        slot = links.target[edge]
    exit = course.copies.first_exit[copy] + slot
    _cross(lookups, games, game, len(course.chance) + course.kind[exit], blind)
    source, facts[PLACE] = facts[PLACE], place_after(course, exit, seat)
    if blind == NONE:
        if games.counts[TURNS] < len(games.turns):
            row = games.turns[games.counts[TURNS]]
            row[0], row[1], row[2] = game, source, facts[PLACE]
        games.counts[TURNS] += 1


@helper
def _note_decision(games: Games, game: int, node: int) -> None:
    games.facts[game, DECISIONS] += 1
    if game < games.watched:
        if games.counts[VISITS] < len(games.visits):
            row = games.visits[games.counts[VISITS]]
            row[0], row[1] = game, node
        games.counts[VISITS] += 1


@helper
def _cross(lookups: Lookups, games: Games, game: int, kind: int, blind: int) -> None:
    games.facts[game, ROLLS] += lookups.is_roll[kind]
    games.gained[game] += lookups.reward[kind, max(0, blind)]
    games.counts[MOVES_LEFT] -= 1
