"""The named parts of a game's state."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from oddsmith.solver.description import readables
from oddsmith.solver.description.codec import KEY_BITS
from oddsmith.solver.description.moves import FIRST_FIELD, MOST_SEATS
from oddsmith.solver.description.settings import PLAYERS
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault

Limit = int | Callable[[Ints], int]
"""The end of a range: a number, or a function of `rules`."""

MOST_NUMBERS, _WIDEST_BITS = 250, 30
SEAT, SCORE = "seat", "score"
"""The names of the fields that a game's defaults go by."""


@dataclass(frozen=True)
class Slot:
    """One integer of the state, with its range under given rules."""

    name: str
    index: int
    low: int
    high: int
    is_open_ended: bool = False

    @property
    def bits(self) -> int:
        return (self.high - self.low).bit_length()


@dataclass(frozen=True)
class Field:
    name: str
    index: int
    low: Limit
    high: Limit | None
    start: Limit | None
    used: Limit
    room: int


def _under(rules: Ints, limit: Limit) -> int:
    return int(limit(rules) if callable(limit) else limit)


def _seats(rules: Ints) -> int:
    return rules[PLAYERS]


class Fields:
    """Declares fields one by one. Each declaration returns the field's place in a state.

    A field runs from `low` to `high`, or with no `high` as far as a state has room for. It begins
    at `start`, or as near to 0 as it can.
    """

    def __init__(self) -> None:
        self.declared: dict[str, Field] = {}
        self.width = FIRST_FIELD

    def number(
        self, name: str, *, high: Limit | None = None, low: Limit = 0, start: Limit | None = None
    ) -> int:
        return self.numbers(name, room=1, high=high, low=low, start=start)

    def flag(self, name: str, *, start: bool = False) -> int:
        return self.number(name, high=1, start=start)

    def seat(self) -> int:
        """Whose turn it is, from 0."""
        return self.number(SEAT, high=lambda rules: rules[PLAYERS] - 1)

    def per_seat(
        self,
        name: str,
        *,
        high: Limit | None = None,
        low: Limit = 0,
        start: Limit | None = None,
        room: int = MOST_SEATS,
    ) -> int:
        """A number for each seat, read as `s[SCORE + seat]`."""
        return self.numbers(name, room=room, used=_seats, high=high, low=low, start=start)

    def numbers(
        self,
        name: str,
        *,
        room: int,
        used: Limit | None = None,
        high: Limit | None = None,
        low: Limit = 0,
        start: Limit | None = None,
    ) -> int:
        """A row of numbers. `used` is its length, if settings can make that less than `room`."""
        if not re.fullmatch(r"[a-z][a-z0-9_]*", str(name)) or name in self.declared:
            raise GameFault(
                f"a field cannot be called {name!r}: give each its own lower-case name, such as "
                "'turn_total'"
            )
        if not 0 < room <= MOST_NUMBERS - (self.width - FIRST_FIELD):
            raise GameFault(
                f"a state holds from 1 to {MOST_NUMBERS} numbers: give {name} other room"
            )
        self.declared[name] = Field(
            name, self.width, low, high, start, room if used is None else used, room
        )
        self.width += room
        return self.width - room

    def is_per_seat(self, name: str) -> bool:
        return name in self.declared and self.declared[name].used is _seats

    def readables(self, rules: Ints) -> dict[str, readables.Readable]:
        found = {}
        for one in self.declared.values():
            shape = [_under(rules, one.used)] * (one.room > 1)
            is_per_seat = one.used is _seats and bool(shape)
            found[one.name] = readables.field("a field", one.index, shape, is_per_seat)
        return found

    def places(self, rules: Ints) -> Iterator[tuple[Field, slice]]:
        """The fields that these rules use, and where they lie in a state."""
        for field in self.declared.values():
            if used := _under(rules, field.used):
                yield field, slice(field.index, field.index + used)

    def begin(self, rules: Ints, s: Ints) -> None:
        for field, place in self.places(rules):
            high = 0 if field.high is None else _under(rules, field.high)
            nearest = max(_under(rules, field.low), min(0, high))
            s[place] = nearest if field.start is None else _under(rules, field.start)

    def slots(self, rules: Ints) -> list[Slot]:
        slots = []
        for field, place in self.places(rules):
            low, used = _under(rules, field.low), place.stop - place.start
            high = low if field.high is None else _under(rules, field.high)
            if not (
                -(2**_WIDEST_BITS) <= low <= high <= 2**_WIDEST_BITS and 0 < used <= field.room
            ):
                raise GameFault(
                    f"the field {field.name} would have {used} numbers from {low} to {high}: keep "
                    f"within its room of {field.room}, and within ±2^{_WIDEST_BITS} with low up "
                    "to high"
                )
            for offset in range(used):
                name = field.name if used == 1 else f"{field.name}[{offset}]"
                slots.append(Slot(name, field.index + offset, low, high, field.high is None))
        spare = (KEY_BITS - sum(slot.bits for slot in slots)) // max(
            1, sum(slot.is_open_ended for slot in slots)
        )
        reach = 2 ** max(1, min(_WIDEST_BITS, spare)) - 1
        return [
            Slot(s.name, s.index, s.low, s.low + reach, True) if s.is_open_ended else s
            for s in slots
        ]
