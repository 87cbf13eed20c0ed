"""Anderson acceleration: a better next guess for x = g(x), from the last few steps.

It finds the mix of recent steps whose residuals g(x) - x cancel best. A guess proves nothing, and
needs no more than single precision.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import helper
from oddsmith.solver.runtime.jit.lanes import filled, if_above, read_as, summed, write

DEPTH = 8
_WIDTH, _ONLY = (0,) * DEPTH, np.eye(DEPTH)
_MOST_ENTRIES = 2_000_000
"""Beyond this, the history would take too much memory, and steps are plain."""
_INDEPENDENT = 1e-6
"""A step is left out if less than this share of its squared length is new."""


class History(NamedTuple):
    """This holds the last few guesses, and how far each missed."""

    guess: Floats
    residual: Floats
    """g(guess) - guess, to be filled in before each `improve`."""
    turns: NDArray[Any]
    """For each entry and recent step, how the residual changed. A new step replaces the oldest."""
    moves: NDArray[Any]
    """Likewise, how g changed."""
    products: Floats
    """These are the dot products of the turns, by two steps. The last row has those with the
    residual, which `_find_mix` replaces by the weights of the steps."""
    system: Floats


def blank_history(size: int) -> History:
    """Make an empty history for so many values."""
    steps = (min(size, _MOST_ENTRIES), DEPTH)
    return History(
        np.empty(size),
        np.empty(size),
        np.zeros(steps, np.float32),
        np.zeros(steps, np.float32),
        np.empty((DEPTH + 1, DEPTH)),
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
    guess, residual, turns, moves, products, _ = history
    if size > len(turns):
        for entry in range(size):
            guess[entry] += residual[entry]
        return
    if steps == 0:
        turns[:size] = moves[:size] = products[:] = 0
    else:
        _complete_step(history, size, (steps - 1) % DEPTH)
        _find_mix(history, steps)
    # The next step starts with what is known of it so far.
    mix, is_next = read_as(_WIDTH, products, DEPTH, 0), read_as(_WIDTH, _ONLY, steps % DEPTH, 0)
    for entry in range(size):
        turned, moved = read_as(_WIDTH, turns, entry, 0), read_as(_WIDTH, moves, entry, 0)
        leap = -summed(mix * moved)
        write(turns, entry, 0, if_above(is_next, 0.0, -residual[entry], turned))
        write(moves, entry, 0, if_above(is_next, 0.0, leap, moved))
        guess[entry] += residual[entry] + leap


@helper
def _complete_step(history: History, size: int, newest: int) -> None:
    _, residual, turns, moves, products, _ = history
    only = read_as(_WIDTH, _ONLY, newest, 0)
    by_turn = by_residual = filled(_WIDTH, 0.0)
    for entry in range(size):
        turned = read_as(_WIDTH, turns, entry, 0) + only * residual[entry]
        by_turn = by_turn + turned * (turns[entry, newest] + residual[entry])
        by_residual = by_residual + turned * residual[entry]
        write(turns, entry, 0, turned)
        write(moves, entry, 0, read_as(_WIDTH, moves, entry, 0) + only * residual[entry])
    write(products, newest, 0, by_turn)
    write(products, DEPTH, 0, by_residual)
    for other in range(DEPTH):
        products[other, newest] = products[newest, other]


@helper
def _find_mix(history: History, steps: int) -> None:
    """The newest step comes first, so that of two which are alike the older is left out."""
    products, system, depth = history.products, history.system, min(steps, DEPTH)
    for row in range(depth):
        own = (steps - 1 - row) % DEPTH
        system[row, DEPTH] = products[DEPTH, own]
        for column in range(row, DEPTH):
            system[row, column] = products[own, (steps - 1 - column) % DEPTH]
    _solve(system, depth)
    for row in range(depth):
        products[DEPTH, (steps - 1 - row) % DEPTH] = system[row, DEPTH]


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
