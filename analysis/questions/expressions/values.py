"""What the operators and functions do: as in Python, or else they complain.

They complain where Python would give a silent no, such as for a list against a tuple.
"""

import ast
import operator
from collections.abc import Callable, Collection
from fractions import Fraction
from typing import Any

from oddsmith.solver.language.rules.words import rising
from oddsmith.solver.runtime.errors import either
from oddsmith.solver.runtime.parsing import typed

_COLLECTIONS = tuple, list, frozenset
_LONGEST_RANGE = 1000


class Row(tuple[Any, ...]):
    """A tuple that is read from the game. If it has one item, it also stands for that item."""


class Dice(Row):
    """The faces of some dice, in rising order."""


class Keyed(tuple[Any, ...]):
    """These are the keys of a dictionary, which also has a value for each."""

    values: tuple[Any, ...]

    def __new__(cls, entries: Collection[tuple[Any, Any]]) -> "Keyed":
        keys = super().__new__(cls, (key for key, _ in entries))
        keys.values = tuple(value for _, value in entries)
        return keys

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Keyed) and (*self, *self.values) == (*other, *other.values)

    def __hash__(self) -> int:
        return hash((*self, *self.values))


class Record(tuple[Any, ...]):
    """This is a dataclass of the rules, whose parts can also be read by name."""

    parts: dict[str, Any]


class Named(str):
    """This is a record or an enum that goes by a name. Its parts can be read too."""

    parts: dict[str, Any]


class Mismatch(Exception):
    """The expression makes no sense. It has the cause and the fix."""


class NoValue(Exception):
    """The expression has no value in one outcome. It has the cause."""


def single(value: Any) -> Any:
    """Return a number or a word. One die, or the score of a player who is alone, will do."""
    if not isinstance(value, _COLLECTIONS):
        return value
    if not isinstance(value, Row):
        raise Mismatch(
            f"a {_kind(value)} is not one number: take an item of it, or use in, sum or len"
        )
    if not value:
        raise NoValue("no dice are rolled")
    if len(value) > 1:
        fix = "sum(dice), dice[0] or dice.count(6)" if isinstance(value, Dice) else "[1] after it"
        raise Mismatch(f"({typed(value)}) is several numbers: say which you mean, as with {fix}")
    return value[0]


def number(value: Any) -> Any:
    """Return a value as a number, or complain if it is none."""
    if isinstance(value := single(value), str):
        raise Mismatch(f"{value!r} is a word, not a number: compare it with ==, or count it")
    return value


def whole(value: Any) -> int:
    if not isinstance(value := number(value), int):
        raise Mismatch(f"{float(value)} is no place in a row: give a whole number, as // does")
    return int(value)


def truth(value: Any) -> bool:
    """Say whether a value counts as true. A row of the game must be asked about in some way."""
    if isinstance(value, _COLLECTIONS) and not isinstance(value, Row):
        return bool(value)
    return bool(number(value))


def row(value: Any) -> Collection[Any]:
    """Return a value as a row, or complain if it is none."""
    if not isinstance(value, _COLLECTIONS):
        raise Mismatch(
            f"{value} is one number, not a row: use it as it stands, and for whether it ever gets "
            "somewhere, add --until"
        )
    return value


def frozen(value: Any) -> Any:
    """Return a value in a form that can head a row of a table: a list or a set becomes a tuple."""
    if not isinstance(value, _COLLECTIONS):
        return value
    if isinstance(value, Keyed):
        return tuple(f"{key}:{typed(own)}" for key, own in zip(value, value.values, strict=True))
    if isinstance(value, Row) and len(value) == 1:
        return value[0]
    return tuple(map(frozen, _sorted(value) if isinstance(value, frozenset) else value))


def is_equal(one: Any, other: Any) -> bool:
    if not (isinstance(one, _COLLECTIONS) and isinstance(other, _COLLECTIONS)):
        is_empty = any(isinstance(side, Row) and not side for side in (one, other))
        return not is_empty and bool(single(one) == single(other))
    if _kind(one) != _kind(other):
        raise Mismatch(
            f"a {_kind(one)} never equals a {_kind(other)}: compare dice with (1, 2), "
            "sorted(dice) with [1, 2], and set(dice) with {1, 2}"
        )
    if isinstance(one, Dice) != isinstance(other, Dice):
        written = other if isinstance(one, Dice) else one
        if (in_order := tuple(_sorted(written))) != written:
            raise Mismatch(f"dice are in rising order: write {in_order}, not {written}")
    return bool(one == other)


def count(items: Any, wanted: Any) -> int:
    """Count the items of a row that equal a value."""
    if isinstance(items, Dice) and not isinstance(wanted, _COLLECTIONS):
        return items.count(wanted)
    return sum(is_equal(item, wanted) for item in row(items))


def item(items: Any, place: Any) -> Any:
    """Return one item of a row, or a slice of it."""
    if isinstance(row(items), frozenset):
        raise Mismatch("a set has no order: put sorted() around it")
    if isinstance(items, Keyed):
        # As in a Counter, what is not there counts as 0.
        return items.values[items.index(place)] if place in items else 0
    if isinstance(place, slice):
        return items[place]
    if not -len(items) <= whole(place) < len(items):
        raise NoValue(f"the row has no place {place}, counting from 0")
    return items[whole(place)]


def part(record: Any, name: str) -> Any:
    """Return a part of a record. It is 0 for None, and for a variable not in play."""
    if record in (0, "none"):
        return 0
    if name not in (parts := getattr(record, "parts", {})):
        fix = f"use {either(parts)}" if parts else "leave that out, or read its items with [0]"
        raise Mismatch(f"there is no part called {name}: {fix}")
    return parts[name]


def values_of(entries: Any) -> tuple[Any, ...]:
    """Return the values of a dictionary. A variable that plays no part has none."""
    if not (isinstance(entries, Keyed) or entries == ()):
        raise Mismatch("only a dictionary has values(): leave that out")
    return entries and entries.values


def slice_of(*ends: Any) -> slice:
    """Make a slice from its start, stop and step."""
    found = slice(*(None if end is None else whole(end) for end in ends))
    if found.step == 0:
        raise Mismatch("a slice cannot go in steps of 0: leave the step out")
    return found


def _kind(collection: object) -> str:
    if isinstance(collection, tuple):
        return "tuple"
    return "list" if isinstance(collection, list) else "set"


def _set(items: Any) -> frozenset[Any]:
    if any(isinstance(one, list) for one in row(items)):
        raise Mismatch("a set cannot hold a list: write a tuple in its place")
    return frozenset(items)


def _sorted(items: Any, reverse: Any = False) -> list[Any]:
    return sorted(map(single, row(items)), key=rising, reverse=truth(reverse))


def _range(*ends: Any) -> tuple[int, ...]:
    limits = slice_of(*ends)
    found = range(limits.start or 0, limits.stop, limits.step or 1)
    if found[_LONGEST_RANGE:]:
        raise Mismatch(f"a range has up to {_LONGEST_RANGE} numbers: shorten it")
    return tuple(found)


def _extreme(function: Callable[[Any], Any]) -> Callable[..., Any]:
    def apply(*values: Any, default: Any = None) -> Any:
        if items := values if values[1:] else row(values[0]):
            return function(map(number, items))
        if default is None:
            raise NoValue("there is nothing to take the min or max of")
        return default

    return apply


def _of_numbers(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(one: Any, other: Any) -> Any:
        try:
            return function(number(one), number(other))
        except ZeroDivisionError:
            raise NoValue("it divides by 0") from None

    return apply


def _of_numbers_or_sets(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(one: Any, other: Any) -> Any:
        if isinstance(one, frozenset) and isinstance(other, frozenset):
            return function(one, other)
        return function(number(one), number(other))

    return apply


def _of_sets(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(one: Any, other: Any) -> Any:
        if not (isinstance(one, frozenset) and isinstance(other, frozenset)):
            raise Mismatch("& and | are for sets: join conditions with and, or")
        return function(one, other)

    return apply


OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: _of_numbers(operator.add),
    ast.Sub: _of_numbers_or_sets(operator.sub),
    ast.Mult: _of_numbers(operator.mul),
    ast.Div: _of_numbers(lambda one, other: Fraction(one) / other),
    ast.FloorDiv: _of_numbers(operator.floordiv),
    ast.Mod: _of_numbers(operator.mod),
    ast.BitAnd: _of_sets(operator.and_),
    ast.BitOr: _of_sets(operator.or_),
    ast.Lt: _of_numbers_or_sets(operator.lt),
    ast.LtE: _of_numbers_or_sets(operator.le),
    ast.Gt: _of_numbers_or_sets(operator.gt),
    ast.GtE: _of_numbers_or_sets(operator.ge),
    ast.Eq: is_equal,
    ast.NotEq: lambda one, other: not is_equal(one, other),
    ast.In: lambda one, items: count(items, one) > 0,
    ast.NotIn: lambda one, items: count(items, one) == 0,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda value: abs(number(value)),
    "min": _extreme(min),
    "max": _extreme(max),
    "sum": lambda items: sum(map(number, row(items))),
    "len": lambda items: len(row(items)),
    "any": lambda items: any(map(truth, row(items))),
    "all": lambda items: all(map(truth, row(items))),
    "set": _set,
    "sorted": _sorted,
    "range": _range,
}
KEYWORDS = {"min": "default", "max": "default", "sorted": "reverse"}
"""The one keyword that each of these functions takes."""
MOST_ARGUMENTS = {"min": 1000, "max": 1000, "range": 3}
"""The other functions take one."""
COLLECTORS: dict[type, Callable[[Any], Any]] = {
    ast.Tuple: tuple,
    ast.List: list,
    ast.Set: _set,
    ast.GeneratorExp: list,
    ast.ListComp: list,
    ast.SetComp: _set,
}
