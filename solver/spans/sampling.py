"""A span that can go in too many ways, played with seeded dice."""

import numpy as np

from oddsmith.solver.graph.playout import one_move_on
from oddsmith.solver.jit.streams import streams_for
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.spans.counting import Endings, Tally
from oddsmith.solver.spans.walk import Choose, Walk

_FEWEST_GAMES, _MOST_GAMES, _LONGEST = 100, 400_000, 2**15
_OUTCOMES_A_MOVE = 4
"""Listing so many takes as long as making a move."""


def sampled(walk: Walk, choose: Choose, tally: Tally, moves: float, seed: int) -> Endings:
    """As many games as take about so many moves."""
    rows, counts, made = _played(walk, choose, tally, range(_FEWEST_GAMES), seed)
    games = int(min(_MOST_GAMES, _FEWEST_GAMES * moves / max(1, made)))
    more = _played(walk, choose, tally, range(_FEWEST_GAMES, games), seed)
    rows, counts = np.vstack([rows, more[0]]), np.vstack([counts, more[1]])
    games = len(rows)
    return Endings(rows, np.arange(games), counts, np.full(games, 1 / games), games=games)


def _played(
    walk: Walk, choose: Choose, tally: Tally, numbers: range, seed: int
) -> tuple[Ints, Ints, int]:
    """Each game's last row and its counts; and the moves that were made."""
    rows, games, made = np.tile(walk.opening(), (len(numbers), 1)), np.arange(len(numbers)), 0
    counts = np.zeros((len(rows), len(tally.caps)), np.int64)
    for move in range(_LONGEST):
        report("Playing", len(rows) - len(games), len(rows))
        stand = walk.stand(rows[games], False)
        goes_on = ~(stand.is_end | (stand.rests & (counts[games, 0] == tally.span.length)))
        if len(games := games[goes_on]) == 0:
            return rows, counts, made
        deciders = np.where(goes_on, walk.deciders(stand), -1)
        places, owner = walk.places(stand, deciders, choose), np.flatnonzero(goes_on)
        streams = streams_for(seed, (numbers.start + games) * _LONGEST + move)
        after = one_move_on(walk.model, stand.states[owner], places[owner], streams)
        facts, rows[games] = walk.made(stand, deciders, owner, after)
        counts[games] = tally.after(counts[games], tally.steps(walk.model, facts))
        made += len(games) + int(stand.found.counts.sum()) // _OUTCOMES_A_MOVE
    raise TooLarge(
        f"with these strategies play ran to {_LONGEST:,} moves without an end: choose others, or "
        "add --within"
    )
