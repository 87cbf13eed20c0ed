"""The named parts of a game's state."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from solver.arrays import Ints
from solver.description.moves import FIRST_FIELD

Limit = int | Callable[[Ints], int]
"""The end of a range: a number, or a function of `rules`."""


@dataclass(frozen=True)
class Slot:
    """One integer of the state, with its range under given rules."""

    name: str
    index: int
    low: int
    high: int


@dataclass(frozen=True)
class _Field:
    name: str
    index: int
    low: Limit
    high: Limit
    used: Limit
    room: int


class Fields:
    """Declares fields one by one. Each declaration returns the field's place in a state."""

    def __init__(self) -> None:
        self._declared: list[_Field] = []
        self.width = FIRST_FIELD

    def number(self, name: str, *, high: Limit, low: Limit = 0) -> int:
        return self.numbers(name, room=1, used=1, high=high, low=low)

    def flag(self, name: str) -> int:
        return self.number(name, high=1)

    def numbers(self, name: str, *, room: int, used: Limit, high: Limit, low: Limit = 0) -> int:
        """A row of numbers, such as one per seat, read as `s[SCORE + seat]`.

        `room` is the longest that any settings make it, and `used` its length under `rules`.
        """
        self._declared.append(_Field(name, self.width, low, high, used, room))
        self.width += room
        return self.width - room

    def by_name(self, rules: Ints, states: Ints) -> dict[str, Ints]:
        """Many states, as an array for each field. One that is a row has a row for each place."""
        return {
            field.name: states[
                field.index if field.room == 1 else slice(field.index, field.index + used)
            ]
            for field in self._declared
            if (used := int(field.used(rules) if callable(field.used) else field.used))
        }

    def slots(self, rules: Ints) -> Iterator[Slot]:
        for field in self._declared:
            low, high, used = (
                int(limit(rules) if callable(limit) else limit)
                for limit in (field.low, field.high, field.used)
            )
            for offset in range(used):
                name = field.name if used == 1 else f"{field.name}[{offset}]"
                yield Slot(name, field.index + offset, low, high)
