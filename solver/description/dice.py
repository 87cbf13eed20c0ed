"""Tables of dice results with whole-number weights, for rules to loop over."""

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence, Sized
from numbers import Real
from typing import TypeVar

import numpy as np

from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault

Faces = int | Sequence[int]
Face = TypeVar("Face")
_MOST_DICE, _MOST_FACES, _MOST_ROWS = 30, 1000, 100_000


def sorted_rolls(dice: int, faces: Faces = 6) -> dict[tuple[int, ...], int]:
    """Each distinct roll, lowest face first, with the number of ways to throw it."""
    counts = _counted(dice, faces)
    if math.comb(len(counts) + dice - 1, dice) > _MOST_ROWS:
        raise GameFault(f"{dice} such dice have over {_MOST_ROWS:,} rolls: roll them in two steps")
    return weighted_rolls(dice, counts)


def weighted_rolls(dice: int, counts: Mapping[Face, int]) -> dict[tuple[Face, ...], int]:
    """The same, from the number of ways for one die to show each face."""
    rolls = {}
    for roll in itertools.combinations_with_replacement(counts, dice):
        orders = math.factorial(dice) // math.prod(map(math.factorial, Counter(roll).values()))
        rolls[roll] = orders * math.prod(counts[face] for face in roll)
    return rolls


def dice_rolls(dice: int, faces: Faces = 6) -> Ints:
    """A row for each distinct roll: its faces from the lowest up, and then its number of ways.

    `faces` is a number of sides, or a list of what the sides show.
    """
    return _table([(*roll, ways) for roll, ways in sorted_rolls(dice, faces).items()])


def dice_sums(dice: int, faces: Faces = 6) -> Ints:
    """A row for each sum: the sum, and its number of ways."""
    counts, sums = _counted(dice, faces), Counter({0: 1})
    for _ in range(dice):
        earlier, sums = sums, Counter()
        for total, face in itertools.product(earlier, counts):
            sums[total + face] += earlier[total] * counts[face]
    return _table(sorted(sums.items()))


def _counted(dice: int, faces: Faces) -> dict[int, int]:
    shown = range(1, faces + 1) if isinstance(faces, int | np.integer) else faces
    is_whole = (
        isinstance(shown, Sized)
        and 0 < len(shown) <= _MOST_FACES
        and all(isinstance(face, Real) and float(face).is_integer() for face in shown)
    )
    if not (isinstance(dice, int | np.integer) and 0 <= dice <= _MOST_DICE and is_whole):
        raise GameFault(
            f"give up to {_MOST_DICE} dice, with 1 to {_MOST_FACES} faces that are whole numbers"
        )
    return dict(sorted(Counter(map(int, shown)).items()))


def _table(rows: Sequence[Sequence[int]]) -> Ints:
    if max(row[-1] for row in rows) >= 2**63:
        raise GameFault("there are too many ways to throw these dice: roll them in two steps")
    return np.array(rows, np.int64)
