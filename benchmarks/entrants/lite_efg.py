"""LiteEFG's solvers, on OpenSpiel's games."""

import math
import os
import tempfile
import time
from importlib import import_module
from unittest import mock

import pyspiel

from benchmarks.racing import Lap

_AVERAGES = {"CFRplus": "linear-avg-iterate", "DCFR": "last-iterate", "PCFR": "linear-avg-iterate"}


def liars_dice(method: str, tolerance: float, small: bool) -> Lap:
    """Only the building and the steps are timed, not the checks that say when to stop."""
    lite, baseline = import_module("LiteEFG"), import_module(f"LiteEFG.baselines.{method}")
    start = time.perf_counter()
    game = pyspiel.load_game("liars_dice", {"dice_sides": 2 if small else 6})
    # It keeps the game's tree in the home folder, and a kept one would hide the building.
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, HOME=home):
        tree, graph = lite.OpenSpielEnv(game, traverse_type="Enumerate"), baseline.graph()
    tree.set_graph(graph)
    build, solve, gains, average = time.perf_counter() - start, 0.0, math.inf, _AVERAGES[method]
    # The game pays 1 or -1, and both seats' gains are added up.
    while gains > (1 if small else 4 * tolerance):
        start = time.perf_counter()
        for _ in range(5):
            graph.update_graph(tree)
            strategy = graph.current_strategy(*["average-iterate"] * (method == "DCFR"))
            tree.update_strategy(strategy)
        solve += time.perf_counter() - start
        gains = sum(tree.exploitability(strategy, average))
    return Lap(build, solve, (1 + tree.utility(strategy, average)[0]) / 2, gains / 2)
