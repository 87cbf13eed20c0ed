"""Two-player Pig solved by a program written for nothing else: the yardstick for the engine.

Scores only rise, so the positions with banked scores {i, j} depend on each other and on higher
scores alone. Each such block is iterated until it stops changing. Nothing is proven.
"""

import time

import numba
import numpy as np

from benchmarks.racing import Lap
from oddsmith.solver.runtime.arrays import Floats


def pig(small: bool) -> Lap:
    start = time.perf_counter()
    value = first_player_wins(5 if small else 100, 1e-10)
    return Lap(0, time.perf_counter() - start, value, 1e-9)


@numba.njit  # type: ignore[untyped-decorator]
def first_player_wins(target: int, tolerance: float) -> float:
    start = np.zeros((target, target))
    by_total = np.ones(target + 6)
    for both in range(2 * target - 2, -1, -1):
        for low in range(max(0, both - target + 1), both // 2 + 1):
            high, change = both - low, 1.0
            while change > tolerance:
                change = max(_turn(start, by_total, low, high), _turn(start, by_total, high, low))
    return start[0, 0]


@numba.njit  # type: ignore[untyped-decorator]
def _turn(start: Floats, by_total: Floats, mine: int, theirs: int) -> float:
    needed = len(start) - mine
    by_total[needed : needed + 6] = 1.0
    bust = 1 - start[theirs, mine]
    for total in range(needed - 1, -1, -1):
        roll = bust
        for face in range(6, 1, -1):
            roll += by_total[total + face]
        hold = 1 - start[theirs, mine + total] if total > 0 else 0.0
        by_total[total] = max(roll * (1 / 6), hold)
    change = abs(by_total[0] - start[mine, theirs])
    start[mine, theirs] = by_total[0]
    return change
