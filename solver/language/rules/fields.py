"""What lies on the table between turns.

A field is *plain* while it holds whole numbers in a fixed shape: one, rows of them, or a dictionary
with the same keys. A state has a cell for each. Any other field is laid out by its program.
"""

import copy
import dataclasses
import sys
import weakref
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from oddsmith.solver.language.rules.declarations import resolved
from oddsmith.solver.language.rules.words import is_unique
from oddsmith.solver.language.tracebacks import Site, site_of
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault

LARGEST_STORED = 2**31 - 1
TOO_LARGE = f"is too large to be kept (the limit is ±{LARGEST_STORED:,}): scale it down"


_NOWHERE = Site("", 0, "")
_sites = weakref.WeakKeyDictionary["DeclaredField", Site]()
"""Where each field is declared. A field does not hold that, as its hash names a solution."""
_places = weakref.WeakKeyDictionary["DeclaredField", Any]()
"""The names of a row's places, which are kept apart for the same reason."""


class Row(list[Any]):
    """These are a plain field's numbers. A row that is put in their place is copied."""

    __slots__ = ()

    def __setitem__(self, place: Any, value: Any) -> None:
        own = value if type(value) is int else _like(self[place], value)
        super().__setitem__(place, own)


class TupleRow(Row):
    """This is a row that starts as a tuple, and will do for one as well as for a list."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and [*self] == [*other]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash((*self,))

    def __add__(self, more: Any) -> Any:
        return (*self,) + more if isinstance(more, tuple) else [*self, *more]  # noqa: RUF005


def _like(old: Any, new: Any) -> Any:
    if isinstance(old, Row) and isinstance(new, list | tuple | range) and len(new) == len(old) > 0:
        return type(old)(map(_like, old, new))
    return int(new) if type(old) is int and isinstance(new, Integral) else new


@dataclass(frozen=True)
class TableField:
    """A field under one choice of settings."""

    name: str
    start: Ints
    """Its cells at the opening, if it is plain."""
    is_per_seat: bool
    site: Site = _NOWHERE
    """Where it is declared."""
    low: int | None = None
    high: int | None = None
    given: Any = None
    """Its start as the rules give it, for one seat."""
    is_plain: bool = False
    keys: tuple[Any, ...] = ()
    """Those of a plain dictionary."""
    kind: type = int
    """Of a plain field's numbers, which may be `bool` or an `IntEnum`."""
    places: tuple[str, ...] = ()
    """The names of a row's places, if it was given any."""

    def allows(self, numbers: Any) -> bool:
        """Say whether a number, or all of several, are within the field's range."""
        if isinstance(numbers, list | tuple | set | dict):
            return all(map(self.allows, numbers.values() if isinstance(numbers, dict) else numbers))
        if not isinstance(numbers, Real):
            return True
        is_low = self.low is not None and numbers < self.low
        return not (is_low or (self.high is not None and not numbers <= self.high))

    def first_value(self) -> Any:
        """Return a new value for the start of a game."""
        if self.is_plain:
            return self.value_of(self.start.tolist())
        if self.is_per_seat:
            return [_copied(self.given) for _ in self.start]
        return _copied(self.given)

    def value_of(self, numbers: Any, depth: int = 0) -> Any:
        """Return what the rules see of a plain field, given its cells in nested lists."""
        if not isinstance(numbers, list):
            return numbers if self.kind is int else self._member(numbers)
        is_last = depth == self.start.ndim - 1
        if not is_last or self.kind is not int:
            numbers = [self.value_of(part, depth + 1) for part in numbers]
        if is_last and self.keys:
            return type(self.given)(dict(zip(self.keys, numbers, strict=True)))
        is_tuple = isinstance(self.given, tuple) and depth >= self.is_per_seat
        return TupleRow(numbers) if is_tuple else Row(numbers)

    def _member(self, number: int) -> Any:
        try:
            return member if (member := self.kind(number)) == number else number
        except ValueError:
            return number

    def laid_out(self, seats: int, cells: int) -> "TableField":
        """Return the field as one that is not plain, with so many cells for each seat."""
        start = np.zeros((seats, cells) if self.is_per_seat else cells, np.int32)
        given = self.given
        if self.is_plain and not self.keys:
            own = self.value_of(self.start.tolist())
            given = _unrowed(own[0] if self.is_per_seat else own)
        return TableField(self.name, start, self.is_per_seat, self.site, self.low, self.high, given)


def _unrowed(value: Any) -> Any:
    kind = tuple if isinstance(value, TupleRow) else list
    return kind(map(_unrowed, value)) if isinstance(value, Row) else value


def _copied(value: Any, is_outermost: bool = True) -> Any:
    """Things in a list that are equal only to themselves, such as cards, stay themselves."""
    if type(value) in (list, tuple, deque):
        own = [_copied(part, False) for part in value]
        return deque(own, value.maxlen) if isinstance(value, deque) else type(value)(own)
    if type(value) is dict:
        return {key: _copied(part, False) for key, part in value.items()}
    may_change = type(value).__hash__ is None or (is_outermost and is_unique(value))
    return copy.deepcopy(value) if may_change else value


@dataclass(eq=False)
class DeclaredField:
    """This is a field of the table as a class of rules declares it."""

    start: Any
    length: Any
    low: Any
    high: Any
    is_per_seat: bool
    name: str = ""

    def __post_init__(self) -> None:
        frame = sys._getframe(3)
        _sites[self] = site_of(frame.f_code.co_filename, frame.f_lineno)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, rules: Any, owner: type) -> Any:
        if rules is None:
            return self
        try:
            return rules._table[self.name]
        except (AttributeError, KeyError):
            raise GameFault(
                f"{self.name} lies on the table, and this may depend only on the settings: read "
                "it in a method"
            ) from None

    def __set__(self, rules: Any, value: Any) -> None:
        rules._table[self.name] = _like(rules._table[self.name], value)

    def under(self, rules: Any, seats: int) -> TableField:
        """Return the field under the settings of some rules."""
        start, length, low, high = resolved((self.start, self.length, self.low, self.high), rules)
        start = start.tolist() if isinstance(start, np.ndarray | np.generic) else start
        if low is not None and type(start) is int and start == 0:
            start = max(low, 0)
        if length is not None:
            start = self._repeated(start, length)
        places = tuple(map(str, resolved(_places.get(self, ()), rules)))
        if places and (len(places) != np.size(start) or len({*places}) < len(places)):
            raise GameFault(f"{self.name} needs one name for each of its places, and no two alike")
        field = TableField(
            self.name, np.empty(0, np.int32), self.is_per_seat, _sites[self], low, high, start
        )
        if not field.allows(start):
            raise GameFault(f"{self.name} starts outside its range: change its start, low or high")
        is_keyed = type(start) in (dict, Counter)
        own = [*start.values()] if is_keyed else start
        if (numbers := _whole_numbers(own)) is None or (
            is_keyed and numbers.shape != (len(start) or -1,)
        ):
            return field.laid_out(seats, 0)
        kinds = {type(one) for one in np.array(own, object).flat}
        shape = (seats, *numbers.shape) if self.is_per_seat else numbers.shape
        return dataclasses.replace(
            field,
            start=np.broadcast_to(numbers, shape).astype(np.int32),
            is_plain=True,
            keys=(*start,) if is_keyed else (),
            places=places,
            kind=kinds.pop() if len(kinds) == 1 else int,
        )

    def _repeated(self, start: Any, length: Any) -> Any:
        try:
            if _whole_numbers(start) is None or start == []:
                return [_copied(start) for _ in range(length)]
            return np.broadcast_to(np.array(start, object), length).tolist()
        except (TypeError, ValueError):
            raise GameFault(
                f"{self.name} cannot have the length {length!r} and the start {start!r}: give a "
                "whole number as its length, and one number or so many as its start"
            ) from None


def _whole_numbers(start: Any) -> Ints | None:
    """Return a start as an array, if it is a whole number or even rows of them."""
    if not (isinstance(start, Integral) or type(start) in (list, tuple, range)) or start == ():
        return None
    try:
        numbers = np.array(start)
    except ValueError:
        return None
    fits = numbers.dtype.kind in "biu" and np.abs(numbers * 1).max(initial=0) <= LARGEST_STORED
    return numbers if fits or numbers.size == 0 else None


def per_seat(
    start: Any = 0, *, length: Any = None, names: Any = (), low: Any = None, high: Any = None
) -> Any:
    """Declare something that each seat has. With a `length` or `names`, it is a row of so many."""
    return _named(DeclaredField(start, length, low, high, is_per_seat=True), names)


def shared(
    start: Any = 0, *, length: Any = None, names: Any = (), low: Any = None, high: Any = None
) -> Any:
    """Declare something that lies on the table. With a `length` or `names`, it is such a row."""
    return _named(DeclaredField(start, length, low, high, is_per_seat=False), names)


def _named(field: DeclaredField, names: Any) -> DeclaredField:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise GameFault('names takes a name for each place, as in names=("ones", "twos")')
    _places[field] = names = tuple(names)
    if names and field.length is None:
        field.length = len(names)
    return field
