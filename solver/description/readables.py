"""What a question may read from a state."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from oddsmith.solver.runtime.arrays import Ints


class Readable(NamedTuple):
    meaning: str
    cells: Sequence[int]
    """All of a state that it depends on."""
    read: Callable[[Ints], Any]
    """Python's own numbers, words and tuples; or None where a variable plays no part."""
    seats: int = 0
    """If it has a value for each."""
    blank: Any = None
    """For a variable: what it counts as where it plays no part."""
    adds_pips: bool = False
    """Whether it is the sum of the turn's dice, and so can be told even as the turn ends."""


class Spoken(NamedTuple):
    """A field or a variable as players speak of it."""

    source: str
    meaning: str
    read: Callable[[Any], Any] = lambda value: value
    """Of its value, or of each seat's."""
    adds_pips: bool = False


def field(meaning: str, first: int, shape: Sequence[int], is_per_seat: bool) -> Readable:
    def nested(numbers: Any) -> Any:
        return tuple(map(nested, numbers)) if isinstance(numbers, list) else numbers

    cells = range(first, first + math.prod(shape))
    return Readable(
        meaning,
        cells,
        lambda state: nested(state[cells].reshape(shape).tolist()),
        shape[0] if is_per_seat else 0,
    )


def as_spoken(own: Readable, spoken: Spoken) -> Readable:
    def read(state: Ints) -> Any:
        if (value := own.read(state)) is None:
            return None
        return tuple(map(spoken.read, value)) if own.seats else spoken.read(value)

    blank = None if own.blank is None else spoken.read(own.blank)
    return own._replace(meaning=spoken.meaning, read=read, blank=blank, adds_pips=spoken.adds_pips)
