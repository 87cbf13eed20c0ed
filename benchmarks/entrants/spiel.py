"""OpenSpiel's solvers."""

import math
import sys
import time
from pathlib import Path
from typing import Any

import pyspiel

from benchmarks.racing import Lap


def pig(target: int, small: bool) -> Lap:
    """Its own Pig. Listing the states is part of its value iteration."""
    from open_spiel.python.algorithms.value_iteration import value_iteration

    sys.setrecursionlimit(10**6)
    start = time.perf_counter()
    game = pyspiel.load_game("pig", {"winscore": 5 if small else target, "horizon": 10**6})
    values = value_iteration(game, -1, 1e-9, cyclic_game=True)
    chance = (1 + values[str(game.new_initial_state())]) / 2
    return Lap(0, time.perf_counter() - start, chance, 1e-8)


def load(tree: Path, small: bool) -> Any:
    return pyspiel.load_game("kuhn_poker") if small else pyspiel.load_efg_game(tree.read_text())


def cfr_plus(tree: Path, tolerance: float, small: bool) -> Lap:
    """The C++ solver. Only its steps are timed, not the checks that say when to stop."""
    start = time.perf_counter()
    game = load(tree, small)
    solver = pyspiel.CFRPlusSolver(game)
    build, solve, steps, gains = time.perf_counter() - start, 0.0, 0, math.inf
    # The two seats' gains may add up to twice the tolerance, which is easier than our own test.
    while gains > (1 if small else 2 * tolerance):
        start, more = time.perf_counter(), 5 + steps // 20
        for _ in range(more):
            solver.evaluate_and_update_policy()
        solve, steps = solve + time.perf_counter() - start, steps + more
        gains = pyspiel.nash_conv(game, solver.average_policy())
    value = pyspiel.expected_returns(game.new_initial_state(), solver.average_policy(), -1, True)[0]
    return Lap(build, solve, value, gains)


def linear_program(tree: Path, small: bool) -> Lap:
    from open_spiel.python.algorithms.sequence_form_lp import solve_zero_sum_game

    start = time.perf_counter()
    game = load(tree, small)
    built = time.perf_counter()
    value = solve_zero_sum_game(game)[0]
    return Lap(built - start, time.perf_counter() - built, value, 1e-6)
