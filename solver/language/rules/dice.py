"""Dice, and what they show."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from oddsmith.solver.language.rules.moves import MOST_MOVES, MOST_WAYS
from oddsmith.solver.language.rules.words import rising, scalar
from oddsmith.solver.runtime.errors import GameFault, quote

Face = Any
MOST_FACES, MOST_DICE = 1000, 64
_PLAINLY_SORTED = {int}, {str}


@dataclass(frozen=True, init=False, repr=False)
class Die:
    """A die with these faces, such as numbers or words. One listed twice is twice as likely.

    `Die(8)` has the faces 1 to 8.
    """

    faces: tuple[Face, ...]

    def __init__(self, faces: Iterable[Face] | int) -> None:
        if type(faces) is int and 0 < faces <= MOST_FACES:
            # Rules may make their die anew in each turn, which is replayed for each move.
            object.__setattr__(self, "faces", tuple(range(1, faces + 1)))
            return
        given: Any = range(1, int(faces) + 1) if isinstance(faces, Integral) else faces
        if not isinstance(given, Iterable):
            raise GameFault(f"a die takes a list of faces, not {quote(faces)}")
        listed = list(itertools.islice(given, MOST_FACES + 1))
        if not 0 < len(listed) <= MOST_FACES:
            raise GameFault(f"a die has from 1 to {MOST_FACES} faces: list them, as in Die([1, 2])")
        for face in listed:
            if not isinstance(face, Hashable):
                raise GameFault(f"a face cannot be {face!r}, which can change: use a tuple")
        own = (face.item() if isinstance(face, np.generic) else face for face in listed)
        object.__setattr__(self, "faces", tuple(sorted(own, key=rising)))

    def __repr__(self) -> str:
        is_usual = self.faces == tuple(range(1, len(self.faces) + 1))
        return f"d{len(self.faces)}" if is_usual else f"d({'|'.join(map(str, self.faces))})"


d4, d6, d8, d10, d12, d20 = (Die(sides) for sides in (4, 6, 8, 10, 12, 20))


class Roll(tuple[Any, ...]):
    """Faces in rising order. It stays so when it is joined to more, or sliced."""

    def __new__(cls, faces: Iterable[Face] = ()) -> "Roll":
        faces = [*faces]
        faces.sort(key=None if {*map(type, faces)} in _PLAINLY_SORTED else rising)
        return super().__new__(cls, faces)

    def __add__(self, more: Any) -> "Roll":
        return Roll([*self, *more]) if isinstance(more, tuple) else NotImplemented

    __radd__ = __add__

    def __getitem__(self, place: Any) -> Any:
        found = super().__getitem__(place)
        return Roll(found) if isinstance(place, slice) and place.step is None else found


def parts_of(dice: Iterable[Face]) -> Sequence[Roll]:
    """Return what can be kept of some dice, from all to none.

    The lowest face is the first to go.
    """
    return _parts_of(Roll(dice))


@functools.lru_cache(maxsize=4096)
def _parts_of(dice: Roll) -> Sequence[Roll]:
    counts = Counter(reversed(dice))
    ways = itertools.product(*(range(count, -1, -1) for count in counts.values()))
    return tuple(
        Roll(Counter(dict(zip(counts, kept, strict=True))).elements())
        for kept in itertools.islice(ways, MOST_MOVES + 1)
    )


def keep_name(kept: Iterable[object]) -> str:
    """Return the name of the action that keeps some dice."""
    return f"keep {','.join(str(scalar(face)) for face in kept) or 'none'}"


def weighted_rolls(dice: int, ways: Mapping[Any, int]) -> dict[tuple[Any, ...], int]:
    """Return each distinct roll with its number of ways, given the `ways` of each face of a die."""
    rolls = {}
    for roll in itertools.combinations_with_replacement(ways, dice):
        orders = math.factorial(dice) // math.prod(map(math.factorial, Counter(roll).values()))
        rolls[roll] = orders * math.prod(ways[face] for face in roll)
    return rolls


@functools.lru_cache(maxsize=256)
def ways_of(die: Die) -> dict[Face, int]:
    """Return each face's number of ways, in lowest terms."""
    counts = Counter(die.faces)
    return {face: count // math.gcd(*counts.values()) for face, count in counts.items()}


@functools.lru_cache(maxsize=256)
def most_at_once(die: Die) -> int:
    """Return how many of a die one move can roll. More are rolled in batches."""
    kinds, total = len(ways_of(die)), sum(ways_of(die).values())
    fitting = (
        n
        for n in range(1, MOST_DICE + 1)
        if math.comb(n + kinds - 1, n) <= MOST_MOVES and total**n <= MOST_WAYS
    )
    return max(fitting)


@functools.lru_cache(maxsize=256)
def outcomes_of(die: Die, count: int) -> tuple[tuple[Roll, int], ...]:
    """Return each distinct roll of one batch, with its number of ways."""
    return tuple((Roll(roll), ways) for roll, ways in weighted_rolls(count, ways_of(die)).items())
