"""Solitaire Yatzy solved by a program written for nothing else, on one core. Nothing is proven.

Sheets go from the fullest to the emptiest, with all 64 upper totals of one side by side in vectors.
Dice are rolled, and dropped, one at a time.
"""

import itertools
import runpy
import time
from pathlib import Path

import numpy as np

from benchmarks.racing import Lap
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.lanes import if_above, read_as, write

_RULES = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "yatzy.py"))
_DICE, _FACES, _FOR_A_BONUS, _BONUS, _TOTALS = 5, 6, 63, 50, 64
_WIDTH = (0,) * _TOTALS


def yatzy(small: bool) -> Lap:
    start, faces = time.perf_counter(), range(1, _FACES + 1)
    sets = [
        dice
        for count in range(_DICE + 1)
        for dice in itertools.combinations_with_replacement(faces, count)
    ]
    number = {dice: place for place, dice in enumerate(sets)}
    partial = [dice for dice in sets if len(dice) < _DICE]
    added = [[number[tuple(sorted((*dice, face)))] for face in faces] for dice in partial]
    boxes = _RULES["BOXES"][: 2 if small else None]
    scores = np.array([[_RULES["points"](b, dice) for dice in sets[len(partial) :]] for b in boxes])
    sheets, values = np.zeros((1 << len(boxes), _TOTALS)), np.zeros((len(sets), _TOTALS))
    _solve.call(np.array(added), scores, sheets, values, np.zeros((scores.max() + 1, _TOTALS)))
    return Lap(0, time.perf_counter() - start, sheets[0, 0], 1e-9)


@Kernel
def _solve(added: Ints, scores: Ints, sheets: Floats, values: Floats, worths: Floats) -> None:
    """`added[dice, face]` is the set with one more die. The whole rolls come after those."""
    for sheet in range(len(sheets) - 2, -1, -1):
        for roll in range(len(added), len(values)):
            write(values, roll, 0, read_as(_WIDTH, sheets, len(sheets) - 1, 0))
        for box in range(len(scores)):
            if not sheet >> box & 1:
                _fill(values[len(added) :], scores, box, sheets, sheet | 1 << box, worths)
        for throw in range(3):
            _roll(values, added)
            if throw < 2:
                _keep(values, added)
        write(sheets, sheet, 0, read_as(_WIDTH, values, 0, 0))


@helper
def _fill(
    rolls: Floats, scores: Ints, box: int, sheets: Floats, after: int, worths: Floats
) -> None:
    for score in range(0, (_DICE * (box + 1) + 1) * (box < _FACES), box + 1):
        for total in range(_TOTALS):
            bonus = _BONUS * (total < _FOR_A_BONUS <= total + score)
            worths[score, total] = bonus + sheets[after, min(total + score, _FOR_A_BONUS)]
    for roll in range(len(rolls)):
        rows, row = (worths, scores[box, roll]) if box < _FACES else (sheets, after)
        _raise_to(rolls, roll, read_as(_WIDTH, rows, row, 0) + scores[box, roll])


@helper
def _roll(values: Floats, added: Ints) -> None:
    for dice in range(len(added) - 1, -1, -1):
        total = read_as(_WIDTH, values, added[dice, 0], 0)
        for face in range(1, _FACES):
            total = total + read_as(_WIDTH, values, added[dice, face], 0)
        write(values, dice, 0, total * (1 / _FACES))


@helper
def _keep(values: Floats, added: Ints) -> None:
    for dice in range(len(added)):
        for more in added[dice]:
            _raise_to(values, more, read_as(_WIDTH, values, dice, 0))


@helper
def _raise_to(values: Floats, row: int, other: Floats) -> None:
    own = read_as(_WIDTH, values, row, 0)
    write(values, row, 0, if_above(other, own, other, own))
