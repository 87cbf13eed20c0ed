"""The Game of Ur solved by a program written for nothing else.

A *side* is one player's squares, a bit each, and their score. There is one value for each pair of
sides, and none within a turn. A piece past the shared squares never goes back, so the pairs that
agree in those pieces form a small block. Each block is swept, the furthest pairs first, until it
stops changing. Nothing is proven.
"""

import time

import numba
import numpy as np

from benchmarks.racing import Lap
from oddsmith.solver.runtime.arrays import Floats, Ints

_HOME, _SHARED, _SAFE = 15, sum(1 << square for square in range(5, 13)), 8
_ROSETTES = 1 << 4 | 1 << _SAFE | 1 << 14
_CHANCES = np.array([1, 4, 6, 4, 1]) / 16


def ur(pieces: int, small: bool) -> Lap:
    start, pieces = time.perf_counter(), 1 if small else pieces
    every = [(score, board) for score in range(pieces + 1) for board in range(0, 1 << _HOME, 2)]
    sides = [(score, board) for score, board in every if score + board.bit_count() <= pieces]
    sides.sort(key=lambda side: (side[0], side[1] >> 13, _distance(side[1])), reverse=True)
    scores, boards = np.array(sides).T.copy()
    firsts = np.flatnonzero(np.r_[True, np.diff(4 * scores + (boards >> 13)) != 0, True])
    values = np.full((len(sides), len(sides)), 0.5)
    values[:, 0] = 0
    _solve(values, boards, firsts, *_moves(sides, pieces), 1e-11)
    return Lap(0, time.perf_counter() - start, values[-1, -1], 1e-9)


def _distance(board: int) -> int:
    return sum(square for square in range(_HOME) if board >> square & 1)


def _moves(sides: list[tuple[int, int]], pieces: int) -> tuple[Ints, Ints]:
    """Return each side's moves by throw, as a side and a square, and what a capture leaves it."""
    number = {side: place for place, side in enumerate(sides)}
    moves = np.zeros((len(sides), 5, pieces + 1, 2), np.uint16)
    without = np.zeros((len(sides), _HOME + 1), np.uint16)
    for (score, board), side in number.items():
        waiting = score + board.bit_count() < pieces
        origins = [square for square in range(_HOME) if (board | waiting) >> square & 1]
        for square in range(_HOME + 1):
            without[side, square] = number[score, board & ~(1 << square & _SHARED)]
        for steps in range(1, 5):
            able = [one for one in origins if one + steps <= _HOME and not board >> one + steps & 1]
            for place, origin in enumerate(able):
                after = board & ~(1 << origin) | 1 << origin + steps
                moved = number[score + (after >> _HOME), after % (1 << _HOME)]
                moves[side, steps, place] = moved, origin + steps
    return moves, without


@numba.njit  # type: ignore[untyped-decorator]
def _solve(
    values: Floats, boards: Ints, firsts: Ints, moves: Ints, without: Ints, tolerance: float
) -> None:
    for one in range(1, len(firsts) - 1):
        for other in range(1, one + 1):
            change = 1.0
            while change > tolerance:
                change = 0.0
                for a in range(np.uint32(firsts[one]), np.uint32(firsts[one + 1])):
                    stop = a + 1 if one == other else firsts[other + 1]
                    for b in range(np.uint32(firsts[other]), np.uint32(stop)):
                        if not boards[a] & boards[b] & _SHARED:
                            change = max(change, _both_turns(values, boards, moves, without, a, b))


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _both_turns(values: Floats, boards: Ints, moves: Ints, without: Ints, a: int, b: int) -> float:
    """Either player may have to pass, which is solved for at once. Returns the change."""
    mine, my_pass = _turn(values, boards, moves, without, a, b)
    theirs, their_pass = _turn(values, boards, moves, without, b, a)
    value = (mine + my_pass * (1 - theirs - their_pass)) / (1 - my_pass * their_pass)
    reply = theirs + their_pass * (1 - value)
    change = max(abs(value - values[a, b]), abs(reply - values[b, a]))
    values[a, b], values[b, a] = value, reply
    return change


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _turn(
    values: Floats, boards: Ints, moves: Ints, without: Ints, me: int, other: int
) -> tuple[float, float]:
    """Return what the throws that can be played are worth, and the chance of the others."""
    worth, passing = 0.0, _CHANCES[0]
    for steps in range(1, 5):
        best = -1.0
        for place in range(moves.shape[2]):
            moved, square = moves[me, steps, place, 0], moves[me, steps, place, 1]
            if square == 0:
                break
            left = without[other, square]
            if not _ROSETTES >> square & 1:
                best = max(best, 1 - values[left, moved])
            elif left == other:
                best = max(best, values[moved, other])
        if best < 0:
            passing += _CHANCES[steps]
        else:
            worth += _CHANCES[steps] * best
    return worth, passing
