"""How a game's step lists what can follow a state.

A state is a row of integers. The step fills a table with one such row per move, each starting as
a copy of the state, and returns who moves: a seat counted from 0, CHANCE or NOBODY.
"""

import numpy as np

from oddsmith.solver.description.settings import PLAYERS
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault

CHANCE, NOBODY = -1, -2
AT_RANDOM = -2
"""In place of a chosen option: any of them, each as likely as the next."""

# Every row begins with the move that led to it; the game's own fields follow.
LABEL, WEIGHT, EVENTS, GAIN, FIRST_FIELD = range(5)
"""A gain is its points times MOST_SEATS, plus the seat that gets them."""
SAME_ROLL = 16
"""Among the events: these are more dice of a roll that is too large for one step."""

MOST_MOVES, MOST_SEATS, MOST_EVENTS, MOST_WAYS = 1024, 8, 15, 2**22 - 1
LONGEST_GAME = 1_000_000
"""In steps, for a game that is played out."""
END_OF_TURN = 0
"""Every game lists the end of a turn as its first event."""
_TOO_MANY = f"a step listed more than {MOST_MOVES} moves: split it into two steps"

# Row 0 of the table only counts the moves, which fill the rows from 1 on.
COUNT = (0, 0)


def blank_moves(width: int) -> Ints:
    return np.zeros((MOST_MOVES + 1, width), np.int32)


@rule
def outcome(moves: Ints, s: Ints, label: int, ways: int) -> Ints:
    """List a result of chance that happens in so many `ways`. Returns its state, to be changed."""
    row = moves[COUNT] + 1
    if row > MOST_MOVES:
        raise GameFault(_TOO_MANY)
    moves[COUNT] = row
    after = moves[row]
    for slot in range(len(s)):
        after[slot] = s[slot]
    after[LABEL] = label
    # The enumerator refuses 0, which any weight that is no small whole number becomes.
    after[WEIGHT] = ways if 0 < ways < 2**30 and int(ways) == ways else 0
    after[EVENTS] = after[GAIN] = 0
    return after


@rule
def option(moves: Ints, s: Ints, label: int) -> Ints:
    """List an action that the mover may take, the cautious one first. Returns its state."""
    return outcome(moves, s, label, 1)


@rule
def happen(after: Ints, event: int) -> None:
    """Record that `event` takes place in the move that leads to `after`."""
    after[EVENTS] |= 1 << (event if 0 <= event < MOST_EVENTS else MOST_EVENTS)


@rule
def next_seat(rules: Ints, after: Ints, field: int) -> None:
    """End the turn, and give the next one to the next player."""
    happen(after, END_OF_TURN)
    after[field] = after[field] + 1 if after[field] + 1 < rules[PLAYERS] else 0


@rule
def rotate(s: Ints, field: int, seats: int, by: int) -> None:
    """Shift a per-seat field so that seat `by` comes first."""
    for _ in range(by):
        carried = s[field]
        for slot in range(field + seats - 1, field - 1, -1):
            s[slot], carried = carried, s[slot]


def gains_in(rows: Ints, seats: int) -> Ints:
    """By move and seat."""
    points, seat = np.divmod(rows[:, [GAIN]].astype(np.int64), MOST_SEATS)
    return points * (seat == np.arange(seats))
