"""Anderson acceleration: a better next guess for x = g(x), from the last few steps.

It finds the mix of recent steps whose residuals g(x) - x cancel best. A guess proves nothing, and
needs no more than single precision.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import helper

DEPTH = 5
_MOST_ENTRIES = 2_000_000
"""Beyond this, the history would take too much memory, and steps are plain."""
_INDEPENDENT = 1e-6
"""A step is left out if less than this share of its squared length is new."""


class History(NamedTuple):
    """This holds the last few guesses, and how far each missed."""

    guess: Floats
    residual: Floats
    """g(guess) - guess, to be filled in before each `improve`."""
    turns: NDArray[np.float32]
    """For each entry and recent step, how the residual changed."""
    moves: NDArray[np.float32]
    """Likewise, how g changed."""
    system: Floats


def blank_history(size: int) -> History:
    """Make an empty history for so many values."""
    steps = (min(size, _MOST_ENTRIES), DEPTH)
    return History(
        np.empty(size),
        np.empty(size),
        np.zeros(steps, np.float32),
        np.zeros(steps, np.float32),
        np.empty((DEPTH, DEPTH + 1)),
    )


@helper
def note_guess(history: History, feedback: Ints, values: Floats) -> None:
    """Record the values of the nodes that close a cycle, before a sweep."""
    for place in range(len(feedback)):
        for seat in range(values.shape[1]):
            history.guess[place * values.shape[1] + seat] = values[feedback[place], seat]


@helper
def adopt_guess(
    history: History, limits: tuple[float, float], feedback: Ints, values: Floats
) -> bool:
    """Move to the accelerated guess, and return whether all of it was plausible.

    If not, its history is best forgotten.
    """
    low, high = limits
    plausible = True
    for place in range(len(feedback)):
        for seat in range(values.shape[1]):
            guess = history.guess[place * values.shape[1] + seat]
            plausible &= low <= guess <= high
            values[feedback[place], seat] = min(guess, high) if guess > low else low
    return plausible


@helper
def note_residual(
    history: History, side: float, slack: float, feedback: Ints, values: Floats
) -> float:
    """Record how far a sweep moved the guess.

    Return the worst miss, or 0 if every value moved inward, and by at most twice the slack.
    """
    miss = 0.0
    for place in range(len(feedback)):
        for seat in range(values.shape[1]):
            entry = place * values.shape[1] + seat
            inward = side * (history.guess[entry] - values[feedback[place], seat])
            history.residual[entry] = side * (slack - inward)
            if not 0 <= inward <= 2 * slack:
                miss = max(miss, abs(slack - inward))
    return miss


@helper
def improve(history: History, size: int, steps: int) -> None:
    """Replace the first `size` entries of the guess, given `steps` earlier calls to learn from."""
    turns, moves, system = history.turns, history.moves, history.system
    if size > len(turns):
        for entry in range(size):
            history.guess[entry] += history.residual[entry]
        return
    depth = min(steps, DEPTH)
    system[:] = 0.0
    # Column 0 is the newest step. The last call left in it what it knew of that step.
    for entry in range(size):
        turns[entry, 0] += history.residual[entry]
        moves[entry, 0] += history.residual[entry]
        for row in range(depth):
            turn = np.float64(turns[entry, row])
            system[row, DEPTH] += turn * history.residual[entry]
            for column in range(row, depth):
                system[row, column] += turn * turns[entry, column]
    _solve(system, depth)
    for entry in range(size):
        leap = 0.0
        for column in range(depth):
            leap -= system[column, DEPTH] * moves[entry, column]
        for column in range(DEPTH - 1, 0, -1):
            turns[entry, column] = turns[entry, column - 1]
            moves[entry, column] = moves[entry, column - 1]
        turns[entry, 0], moves[entry, 0] = -history.residual[entry], leap
        history.guess[entry] += history.residual[entry] + leap


@helper
def _solve(system: Floats, depth: int) -> None:
    """Solve normal equations, given as an upper triangle, into their last column."""
    for row in range(depth):
        length = system[row, row]
        for above in range(row):
            if system[above, above] > 0:
                factor = system[above, row] / system[above, above]
                for column in range(row, DEPTH + 1):
                    system[row, column] -= factor * system[above, column]
        if not system[row, row] > _INDEPENDENT * length:
            system[row, row] = 0.0
    for row in range(depth - 1, -1, -1):
        rest = system[row, DEPTH]
        for column in range(row + 1, depth):
            rest -= system[row, column] * system[column, DEPTH]
        system[row, DEPTH] = rest / system[row, row] if system[row, row] > 0 else 0.0
