"""Rules that are run as plain Python, because they cannot be compiled."""

import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.measuring import row, timed
from oddsmith.solver import games
from oddsmith.solver.engine.exact.solving import solve
from oddsmith.solver.engine.model.model import some_model
from oddsmith.solver.language.compiler.ir import Declined
from oddsmith.solver.language.machine.lessons import relearning
from oddsmith.solver.language.tracebacks import Site

EXAMPLES = Path(__file__).parents[1] / "examples"
CASES = {"pig": {"target": 30}, "heckmeck": {"turns": 1}, "ur": {"pieces": 2}}


def replayed() -> None:
    """One whole solve each of some examples, which the compiler is made to decline."""
    declined = Declined({Site("benchmark", 1, ""): "it is to be replayed"})
    with patch("oddsmith.solver.language.machine.building.draft", side_effect=declined):
        _moves_a_second("pig", {"target": 5})
        for name, settings in CASES.items():
            pace, plain = _moves_a_second(name, settings), _additions_a_second()
            yardstick = f"{plain / pace:,.0f} additions in a Python loop"
            row(f"{name}, replayed", f"{pace:,.0f} moves a second; a move takes {yardstick}")


@relearning
def _moves_a_second(name: str, settings: dict[str, int]) -> float:
    game = games.find(str(EXAMPLES / f"{name}.py"))
    model = some_model(game, game.settings.read(settings))
    replayer = model.program.replay.replayer
    before, seconds = replayer.moves, timed(partial(solve, model))
    return float(replayer.moves - before) / seconds


def _additions_a_second() -> float:
    total, start = 0, time.perf_counter()
    for number in range(5_000_000):
        total += number
    return 5_000_000 / (time.perf_counter() - start)
