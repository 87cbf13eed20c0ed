"""Calling a program from the engine's kernels.

Kernels take rules as Numba functions. These are the same for every program, and find its code by
the addresses in `rules`, so a change to a game compiles nothing of Numba's.
"""

import numpy as np
from numba import float64, int32, int64

from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.machine.program import FAULTY, FUNCTIONS, Program, TurnProgram
from oddsmith.solver.language.rules.moves import MOST_FRACTIONS, NOBODY
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import helper
from oddsmith.solver.runtime.jit.intrinsics import call_code
from oddsmith.solver.runtime.jit.numba_internals import Linked

_RULES, _STATE, _MOVES = int64[::1], int32[::1], int32[:, ::1]
STEP, PAYOFF = int64(_RULES, _STATE, _MOVES), float64(_RULES, _STATE, int64)
OF_A_STATE, FEATURES = int64(_RULES, _STATE), int64(_RULES, _STATE, _STATE)
_MEMORY, _STEP, _PAYOFF, _CANONICALISE, _IS_CHECKPOINT, _FEATURES, _FIRST_EXIT = range(1, 8)
"""Places in `rules`, after the number of players."""


class Faulted(Exception):
    """The compiled rules have failed, and the program's memory says why."""


class Running:
    """This is a program that has been loaded into memory, ready to be called."""

    def __init__(self, program: Program | TurnProgram, players: int, first_exit: int = 0) -> None:
        replay = getattr(program, "replay", None)
        self._code = replay or Linked(program.code, FUNCTIONS)
        self.memory = replay.memory if replay else np.zeros(program.memory, np.int64)
        self.rules = np.array(
            [players, self.memory.ctypes.data, *self._code.addresses, first_exit], np.int64
        )
        self.for_random_games = self.rules.copy()
        """The same, except that a replayer's step lists just one move, picked at random."""
        if replay:
            self.for_random_games[_STEP] = replay.sampling
        count = MOST_FRACTIONS * bool(program.fractions)
        self.fractions = self.memory[program.fractions :][:count].view(np.float64)
        """The gains that are no small whole numbers."""


@helper
def _called(rules: Ints, function: int, s: Ints, out: Ints, number: int) -> int:
    found = call_code(rules[function], rules[_MEMORY], s, out, number)
    if found == FAULTY:
        raise Faulted
    return found


@helper
def step(rules: Ints, s: Ints, moves: Ints) -> int:
    """List what can follow a state in `moves`, and return who moves."""
    return _called(rules, _STEP, s, moves, moves.shape[1])


@helper
def step_inside(rules: Ints, s: Ints, moves: Ints) -> int:
    """Do what `step` does, but end play at the exits of a turn."""
    return NOBODY if s[PAUSE] >= rules[_FIRST_EXIT] else step(rules, s, moves)


@helper
def decider(rules: Ints, s: Ints) -> int:
    """Return the player who decides in a state."""
    return _called(rules, _STEP, s, s, 0)


@helper
def payoff(rules: Ints, s: Ints, seat: int) -> float:
    """Return what a seat gets if the game ends in this state."""
    return np.int64(_called(rules, _PAYOFF, s, s, seat)).view(np.float64)


@helper
def canonicalise(rules: Ints, s: Ints) -> int:
    """Put a state in canonical form, and return the seat that became seat 0."""
    return _called(rules, _CANONICALISE, s, s, 0)


@helper
def canonicalise_for_values(rules: Ints, s: Ints) -> int:
    """Do what `canonicalise` does, and also merge states that only have the same values."""
    return _called(rules, _CANONICALISE, s, s, 1)


@helper
def is_checkpoint(rules: Ints, s: Ints) -> int:
    """Say whether a solution keeps this state."""
    return _called(rules, _IS_CHECKPOINT, s, s, 0)


@helper
def features(rules: Ints, s: Ints, seen: Ints) -> int:
    """Write a state's features in `seen`, and return how many there are."""
    return _called(rules, _FEATURES, s, seen, 0)


@helper
def no_symmetry(rules: Ints, s: Ints) -> int:
    """Leave a state as it is, in place of `canonicalise`."""
    return 0
