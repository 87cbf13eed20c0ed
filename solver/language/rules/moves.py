"""The table in which compiled rules list what can follow a state.

A state is a row of integers. The rules fill the table with one such row for each move, and return
who moves: a seat counted from 0, CHANCE or NOBODY.
"""

from typing import Any

import numpy as np

from oddsmith.solver.runtime.arrays import Floats, Ints

CHANCE, NOBODY = -1, -2
AT_RANDOM = -2
"""In place of a chosen option: any of them, each as likely as the next."""

# Every row begins with the move that led to it; the game's own fields follow.
LABEL, WEIGHT, EVENTS, GAIN, FIRST_FIELD = range(5)
"""A gain is its points times MOST_SEATS, plus the seat that gets them."""
FIRST_FRACTION, MOST_FRACTIONS = 2**27, 2**12
"""From here on, a gain's points are a place in the program's table of other numbers."""
SAME_ROLL = 16
"""Among the events: these are more dice of a roll that is too large for one step."""

MOST_MOVES, MOST_SEATS, MOST_EVENTS, MOST_WAYS = 1024, 8, 15, 2**22 - 1
END_OF_TURN = 0
"""Every game lists the end of a turn as its first event."""

# Row 0 of the table only counts the moves, which fill the rows from 1 on.
COUNT = (0, 0)


def blank_moves(width: int) -> Ints:
    """Make an empty table of moves, for states of this width."""
    return np.zeros((MOST_MOVES + 1, width), np.int32)


def points_in(cells: Ints, fractions: Floats) -> tuple[Any, Ints]:
    """Return the points of some gains, and the seats that get them.

    The points are whole numbers unless the game has a table of `fractions`.
    """
    points, seat = np.divmod(cells.astype(np.int64), MOST_SEATS)
    if len(fractions) == 0:
        return points, seat
    listed = fractions[np.maximum(points - FIRST_FRACTION, 0)]
    return np.where(points < FIRST_FRACTION, points, listed), seat
