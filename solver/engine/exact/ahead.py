"""Compiling the largest kernels of a solve, in a process that runs beside a first command.

Numba compiles on one core only. While the command compiles the kernels that list states, this
compiles those that it will need afterwards, and it then finds them in the cache.
"""

import os
import sys
import threading
from typing import Any

import numpy as np

from oddsmith.solver.engine.exact import value_iteration
from oddsmith.solver.engine.exact.acceleration import History, blank_history
from oddsmith.solver.engine.exact.by_turn import lane_sweeps
from oddsmith.solver.engine.exact.by_turn.blocks import Plan
from oddsmith.solver.engine.generator.turns.exits import Copies
from oddsmith.solver.engine.generator.turns.shapes import Shapes
from oddsmith.solver.engine.graph.links import Kinds, Links
from oddsmith.solver.engine.graph.scheduling import WorkQueue
from oddsmith.solver.runtime.jit.compiling import Kernel
from oddsmith.solver.runtime.jit.lanes import LANES


def calls() -> list[tuple[Kernel, tuple[Any, ...]]]:
    """Return each kernel with arguments of the types that a solve gives it."""
    flags, i1, i2, i8, u2, u4, f8 = (
        np.empty(0, kind) for kind in ("?", "i1", "i2", "i8", "u2", "u4", "f8")
    )
    seats, numbers, values = (np.empty((0, 0), kind) for kind in ("u1", "i8", "f8"))
    links, history, limits = Links(i1, u4, u4, u2), blank_history(0), (0.0, 0.0)
    queue = WorkQueue(numbers, i8), f8, i8

    task = value_iteration.Task(i2, 0, False, False, False, 0, values, 0.0, 0.0, 0.0, limits)
    listed = links, Kinds(f8, seats, i8, i8, i8, values), (i8, numbers), task, values, history
    shapes, copies = Shapes(links, i8, i8, u4), Copies(np.empty(0, np.int32), i8, i8, i8, i8)
    game = lane_sweeps.Game(shapes, f8, values, flags, f8, copies, u4, u2, seats, values)
    scratch = lane_sweeps.Scratch(values, values, i8, History._make(one[None] for one in history))

    def by_turn(width: int) -> tuple[Kernel, tuple[Any, ...]]:
        task = lane_sweeps.Task((0,) * width, 0, values, False, 0.0, limits, values, 0.0)
        plan = Plan(numbers, *[i8] * 8)
        return lane_sweeps.sweep_runs, (game, plan, task, values, scratch, None, *queue)

    return [by_turn(2), (value_iteration.iterate_runs, (*listed, *queue)), by_turn(LANES)]


def _end_with_the_command() -> None:
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    for kernel, arguments in calls():
        kernel.compiled_for(*arguments)
    os._exit(0)
