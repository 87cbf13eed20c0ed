"""Calling a program from the engine's kernels.

Kernels take rules as Numba functions. These are the same for every program, and find its code by
the addresses in `rules`, so a change to a game compiles nothing of Numba's.
"""

import logging
import pickle
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from oddsmith.solver.compiler.declared import PAUSE
from oddsmith.solver.description.moves import NOBODY
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.jit.intrinsics import call_code
from oddsmith.solver.jit.numba_internals import Linked
from oddsmith.solver.machine.program import FAULTY, FUNCTIONS, Program, TurnProgram
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.files import compile_folders, replacing

Built = TypeVar("Built")
_MEMORY, _STEP, _PAYOFF, _CANONICALISE, _IS_CHECKPOINT, _FEATURES, _FIRST_EXIT = range(1, 8)
"""Places in `rules`, after the number of players."""


class Faulted(Exception):
    """The program's memory says why."""


class Running:
    def __init__(self, program: Program | TurnProgram, players: int, first_exit: int = 0) -> None:
        self._code = Linked(program.code, FUNCTIONS)
        self.memory = np.zeros(program.memory, np.int64)
        self.rules = np.array(
            [players, self.memory.ctypes.data, *self._code.addresses, first_exit], np.int64
        )


def kept(key: str | None, build: Callable[[], Built]) -> Built:
    """From among the compiled code, if it has a key and is there."""
    paths = [folder / f"rules-{key}.pickle" for folder in compile_folders()] if key else []
    for path in paths:
        try:
            return pickle.loads(path.read_bytes())
        except OSError:
            continue
        except (pickle.UnpicklingError, EOFError):
            logging.getLogger("oddsmith").warning("The compiled code in %s was unusable.", path)
    program = build()
    for path in paths:
        try:
            with replacing(path) as file:
                pickle.dump(program, file)
            break
        except OSError:
            continue
    return program


@rule
def _called(rules: Ints, function: int, s: Ints, out: Ints, number: int) -> int:
    found = call_code(rules[function], rules[_MEMORY], s, out, number)
    if found == FAULTY:
        raise Faulted
    return found


@rule
def step(rules: Ints, s: Ints, moves: Ints) -> int:
    return _called(rules, _STEP, s, moves, moves.shape[1])


@rule
def step_inside(rules: Ints, s: Ints, moves: Ints) -> int:
    return NOBODY if s[PAUSE] >= rules[_FIRST_EXIT] else step(rules, s, moves)


@rule
def decider(rules: Ints, s: Ints) -> int:
    return _called(rules, _STEP, s, s, 0)


@rule
def payoff(rules: Ints, s: Ints, seat: int) -> float:
    return np.int64(_called(rules, _PAYOFF, s, s, seat)).view(np.float64)


@rule
def canonicalise(rules: Ints, s: Ints) -> int:
    return _called(rules, _CANONICALISE, s, s, 0)


@rule
def canonicalise_for_values(rules: Ints, s: Ints) -> int:
    return _called(rules, _CANONICALISE, s, s, 1)


@rule
def is_checkpoint(rules: Ints, s: Ints) -> int:
    return _called(rules, _IS_CHECKPOINT, s, s, 0)


@rule
def features(rules: Ints, s: Ints, seen: Ints) -> int:
    return _called(rules, _FEATURES, s, seen, 0)
