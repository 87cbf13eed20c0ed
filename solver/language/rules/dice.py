"""Dice, and what they show."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from oddsmith.solver.runtime.errors import GameFault, quote

Face = int | str
MOST_FACES, MOST_DICE = 1000, 64


def rising(face: Face) -> tuple[bool, Face]:
    """Return the key that sorts faces: numbers first, and then words by the alphabet."""
    return isinstance(face, str), face


@dataclass(frozen=True, init=False, repr=False)
class Die:
    """A die with these faces: whole numbers or words. One that is listed twice is twice as likely.

    `Die(8)` has the faces 1 to 8.
    """

    faces: tuple[Face, ...]

    def __init__(self, faces: Iterable[Face] | int) -> None:
        given: Any = range(1, int(faces) + 1) if isinstance(faces, Integral) else faces
        if not isinstance(given, Iterable):
            raise GameFault(f"a die takes a list of faces, not {quote(faces)}")
        listed = list(itertools.islice(given, MOST_FACES + 1))
        if not 0 < len(listed) <= MOST_FACES:
            raise GameFault(f"a die has from 1 to {MOST_FACES} faces: list them, as in Die([1, 2])")
        for face in listed:
            if not isinstance(face, Integral | str):
                raise GameFault(f"a face is a whole number or a word, not {face!r}: scale the die")
        own = (face if isinstance(face, str) else int(face) for face in listed)
        object.__setattr__(self, "faces", tuple(sorted(own, key=rising)))

    def __repr__(self) -> str:
        is_usual = self.faces == tuple(range(1, len(self.faces) + 1))
        return f"d{len(self.faces)}" if is_usual else f"d({'|'.join(map(str, self.faces))})"


d4, d6, d8, d10, d12, d20 = (Die(sides) for sides in (4, 6, 8, 10, 12, 20))


class Roll(tuple[Any, ...]):
    """Faces in rising order. It stays so when it is joined to more, or sliced."""

    def __new__(cls, faces: Iterable[Face] = ()) -> "Roll":
        return super().__new__(cls, sorted(faces, key=rising))

    def __add__(self, more: Any) -> "Roll":
        return Roll([*self, *more]) if isinstance(more, tuple) else NotImplemented

    __radd__ = __add__

    def __getitem__(self, place: Any) -> Any:
        found = super().__getitem__(place)
        return Roll(found) if isinstance(place, slice) and place.step is None else found


def parts_of(dice: Iterable[Face]) -> list[Roll]:
    """Return what can be kept of some dice, from all to none.

    The lowest face is the first to go.
    """
    counts = Counter(reversed(Roll(dice)))
    return [
        Roll(Counter(dict(zip(counts, kept, strict=True))).elements())
        for kept in itertools.product(*(range(count, -1, -1) for count in counts.values()))
    ]


def keep_name(kept: Iterable[object]) -> str:
    """Return the name of the action that keeps some dice."""
    return f"keep {','.join(map(str, kept)) or 'none'}"


def weighted_rolls(dice: int, ways: Mapping[Any, int]) -> dict[tuple[Any, ...], int]:
    """Return each distinct roll with its number of ways, given the `ways` of each face of a die."""
    rolls = {}
    for roll in itertools.combinations_with_replacement(ways, dice):
        orders = math.factorial(dice) // math.prod(map(math.factorial, Counter(roll).values()))
        rolls[roll] = orders * math.prod(ways[face] for face in roll)
    return rolls
