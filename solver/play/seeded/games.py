"""Seeded games without a graph of the whole game: many at once, a move at a time.

So any strategy can take part, also one that is written in NumPy or in the user's own Python.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.graph.playout import one_move_on
from oddsmith.solver.language.rules.moves import FIRST_FIELD
from oddsmith.solver.play.spans.counting import GAME, Facts, Tally
from oddsmith.solver.play.spans.unfolding import unfolded
from oddsmith.solver.play.spans.walk import STAGE, TRAPPED, Choose, Stand, Walk, states_in
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.streams import streams_for
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.runtime.samples import too_long_a_game

_LAP, _LAPS = 2**13, 16
"""After each lap of so many moves, the games that can no longer end are stopped."""
_LARGEST_TRAP = 2_000_000


class Step(NamedTuple):
    """One move of each game that is still going."""

    games: Ints
    before: Stand
    places: Ints
    """Of the options that were taken."""
    facts: Facts
    after: Ints
    """The real states that follow, each with the move that led to it."""


class SeededGames:
    """These are many games that are played a move at a time.

    Each game has its own random stream, so it goes the same way whatever others are played.
    """

    def __init__(
        self,
        walk: Walk,
        choose: Choose,
        numbers: range,
        seed: int,
        tally: Tally | None = None,
        rotated: bool = False,
    ) -> None:
        """If `rotated`, `choose` is asked by side, and in game g the sides sit g seats on."""
        self._walk, self._choose, self._seed, self._rotated = walk, choose, seed, rotated
        self._numbers, self._tally = np.array(numbers, np.int64), tally or Tally(GAME)
        self.rows = np.tile(walk.opening(), (len(numbers), 1))
        """Where each game is."""
        self.counts = np.zeros((len(numbers), len(self._tally.caps)), np.int64)

    def steps(self) -> Iterator[Step]:
        """Play the games to the end of the span."""
        walk, tally = self._walk, self._tally
        games: Ints = np.arange(len(self.rows))
        for number in range(_LAP * _LAPS):
            report("Playing", len(self.rows) - len(games), len(self.rows))
            lap, move = divmod(number, _LAP)
            if lap and not move:
                games = self._without_traps(games)
            stand = walk.stand(self.rows[games], False)
            is_used_up = stand.rests & (self.counts[games, 0] == tally.span.length)
            goes_on = ~(stand.is_end | is_used_up)
            if not goes_on.any():
                return
            games, stand = games[goes_on], stand.only(goes_on)
            deciders = walk.deciders(stand)
            places = walk.places(stand, self._players(deciders, games), self._choose)
            streams = streams_for(self._seed + (lap << 40), self._numbers[games] * _LAP + move)
            after = one_move_on(walk.model, stand.states, places, streams)
            facts, self.rows[games] = walk.made(
                stand, deciders, np.arange(len(games)), after.copy()
            )
            self.counts[games] = tally.after(self.counts[games], tally.steps(walk.model, facts))
            yield Step(games, stand, places, facts, after)
        raise too_long_a_game(_LAP * _LAPS)

    def _players(self, deciders: Ints, games: Ints | int) -> Ints:
        if not self._rotated:
            return deciders
        model = self._walk.model
        sides = (np.array(model.sides)[deciders] - self._numbers[games]) % model.seats
        return np.where(deciders < 0, -1, sides)

    def _without_traps(self, games: Ints) -> Ints:
        """Stop the games that are shown to have no way left to an end, and return the others."""
        model, rows = self._walk.model, self.rows
        shifts = self._numbers % model.seats if self._rotated else 0 * self._numbers
        for game in games if self._tally.span == GAME else ():
            if rows[game, STAGE] == TRAPPED:
                continue

            def choose(states: Ints, deciders: Ints, game: int = game) -> Ints:
                return self._choose(states, self._players(deciders, game))

            ahead = unfolded(Walk(model, states_in(rows[[game]])[0], GAME), choose, _LARGEST_TRAP)
            if ahead is None or not np.diff(ahead.first).all():
                break
            inside = {row[FIRST_FIELD:].tobytes() for row in ahead.rows}
            is_inside = np.array([row[FIRST_FIELD:].tobytes() in inside for row in rows])
            rows[is_inside & (shifts == shifts[game]), STAGE] = TRAPPED
        return games[rows[games, STAGE] != TRAPPED]
