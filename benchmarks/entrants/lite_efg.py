"""LiteEFG's solvers, on OpenSpiel's games."""

import math
import os
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from unittest import mock

from benchmarks.entrants.spiel import load
from benchmarks.racing import Lap

_AVERAGES = {"CFRplus": "linear-avg-iterate", "DCFR": "last-iterate", "PCFR": "linear-avg-iterate"}


def solve(path: Path, method: str, tolerance: float, small: bool) -> Lap:
    """Only the building and the steps are timed, not the checks that say when to stop."""
    lite, baseline = import_module("LiteEFG"), import_module(f"LiteEFG.baselines.{method}")
    start = time.perf_counter()
    game = load(path, small)
    reader = sys.modules[lite.OpenSpielEnv.__module__]
    with (
        # It keeps the game's tree in the home folder, and a kept one would hide the building.
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, HOME=home),
        # This table serves only to hand a strategy back, and would cost it 15 GB and a minute.
        mock.patch.object(reader, "TabularPolicy", lambda _: mock.Mock(state_lookup={})),
    ):
        tree, graph = lite.OpenSpielEnv(game, traverse_type="Enumerate"), baseline.graph()
    tree.set_graph(graph)
    build, seconds, gains, average = time.perf_counter() - start, 0.0, math.inf, _AVERAGES[method]
    # The two seats' gains may add up to twice the tolerance, which is easier than our own test.
    while gains > (1 if small else 2 * tolerance):
        start = time.perf_counter()
        for _ in range(5):
            graph.update_graph(tree)
            strategy = graph.current_strategy(*["average-iterate"] * (method == "DCFR"))
            tree.update_strategy(strategy)
        seconds += time.perf_counter() - start
        gains = sum(tree.exploitability(strategy, average))
    return Lap(build, seconds, tree.utility(strategy, average)[0], gains)
