"""Seeded games on shared turns, which take a small part of the time of exact passes."""

from dataclasses import dataclass

import numpy as np

from oddsmith.solver.engine.exact.bounds import rewards_in
from oddsmith.solver.engine.graph.links import A_ROLL
from oddsmith.solver.play.graphs.chain import Chain
from oddsmith.solver.play.shared.forward import Forward
from oddsmith.solver.play.shared.play import TiledPlay
from oddsmith.solver.play.shared.walking import (
    BLIND,
    DECISIONS,
    MOVES_LEFT,
    NONE,
    PLACE,
    ROLLS,
    TURNS,
    VISITS,
    Games,
    Lookups,
    walk,
)
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.streams import streams_for

_TRIAL_GAMES, _FEWEST_GAMES, _MOST_GAMES = 400, 10_000, 200_000
_MOVES, _ROOM = 16_000_000, 2
"""The games take about so many moves. Records have room for twice what trial games suggest."""
_FOR_EACH_BLIND, _FOR_EACH_WATCHED = 3, 6
"""There are so many games of best play for each with a random player, and for each whose decisions
are recorded."""


@dataclass(frozen=True)
class Played:
    """These are seeded games of best play, and some in which one seat plays at random."""

    turns: Ints
    """Each turn of best play has a row, with its game and the places of the `Chain` before and
    after it. A game's turns are in order."""
    rolls: Ints
    decisions: Ints
    """Both have a count for each game of best play."""
    visits: Ints
    """Each decision in the games that are `watched` has a row, with its game and its node."""
    watched: int
    """These are the first so many games."""
    blind: Floats
    """This is what the random player got in each of the other games, taking each seat in turn."""


def seeded_games(play: TiledPlay, best: Ints, chain: Chain) -> Played | None:
    """Play as many games as there is time for, or return None if that would be too few."""
    walker = _Walker(play, best)
    moves = _MOVES * _TRIAL_GAMES // _FEWEST_GAMES
    counts = walker.walked(_TRIAL_GAMES, 0, 0, moves).counts
    if counts[MOVES_LEFT] <= 0:
        return None
    count = min(_MOST_GAMES, _MOVES * _TRIAL_GAMES // int(moves - counts[MOVES_LEFT]))
    turns, visits = (_ROOM * int(counts[one]) * count // _TRIAL_GAMES for one in (TURNS, VISITS))
    games = walker.walked(count, turns, visits, _ROOM * _MOVES)
    counts, facts = games.counts, games.facts
    if counts[MOVES_LEFT] <= 0 or counts[TURNS] > turns or counts[VISITS] > visits:
        return None
    paid = np.take_along_axis(chain.paid(facts[count:, PLACE]), facts[count:, [BLIND]], axis=1)
    return Played(
        games.turns[: counts[TURNS]],
        facts[:count, ROLLS],
        facts[:count, DECISIONS],
        games.visits[: counts[VISITS]],
        games.watched,
        paid[:, 0] + games.gained[count:],
    )


class _Walker:
    def __init__(self, play: TiledPlay, best: Ints) -> None:
        self._play, self._forward = play, Forward(play, [best])
        graph, copies, goal = play.graph, play.graph.tables.copies, play.model.goal
        entry = np.full((len(graph.tables.keys), 2), NONE)
        entry[copies.table, 0] = np.arange(len(copies.graph)).repeat(np.diff(copies.first_table))
        entry[copies.table, 1] = graph.shapes.root_slot[copies.root]
        is_roll = np.concatenate(self._forward.steps_of(A_ROLL))
        reward = np.vstack([rewards_in(kinds, goal) for kinds in self._forward.kinds])
        self._lookups = Lookups(best, graph.first, entry, is_roll, reward)

    def walked(self, count: int, turns: int, visits: int, moves: int) -> Games:
        """Play so many games of best play, with room for so many turns, visits and moves."""
        course, seats = self._forward.course, self._play.model.seats
        blind = np.tile(np.arange(seats), count // _FOR_EACH_BLIND // seats)
        facts = np.zeros((count + len(blind), DECISIONS + 1), np.int64)
        facts[:, PLACE] = self._forward.start.argmax()
        facts[:, BLIND] = np.r_[np.full(count, NONE), blind]
        games = Games(
            facts,
            streams_for(0, np.arange(len(facts))),
            gained=np.zeros(len(facts)),
            waiting=np.full(len(course.copies.graph), NONE),
            turns=np.empty((turns, 3), np.int32),
            visits=np.empty((visits, 2), np.int32),
            watched=count // _FOR_EACH_WATCHED,
            counts=np.array([0, 0, moves]),
        )
        walk.run("Playing", len(course.is_cyclic), course, self._lookups, games)
        return games
