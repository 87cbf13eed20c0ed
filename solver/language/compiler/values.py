"""What an expression is while it is being compiled, and the type that two of them have in common.

A compound value and its type are the same class: the one holds registers, the other their types.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace
from typing import Any

from oddsmith.solver.language.compiler.ir import (
    FLAG,
    LEAST,
    MOST,
    MOST_VALUES,
    NOTHING,
    REAL,
    Domain,
    Operand,
    Register,
    Sequence,
    Static,
)
from oddsmith.solver.language.compiler.source import Comprehension
from oddsmith.solver.language.rules.dice import MOST_DICE, Roll
from oddsmith.solver.language.rules.moves import MOST_MOVES
from oddsmith.solver.language.rules.words import rising

Value = Any
Type = Any
NONE, TRUE, FALSE, ZERO, ONE = map(Static, (None, True, False, 0, 1))
UNBOUND, CONFLICT = Static(object()), Static(object())
"""A variable that was never set, and one whose values are too unlike to share a register."""


@dataclass(frozen=True)
class Group:
    """A tuple or a list of a known length."""

    kind: str
    parts: tuple[Value, ...]


@dataclass(frozen=True)
class TableRow:
    """Numbers of a field, from `offset` plus `stride` for each seat before `seat`."""

    fields: frozenset[str]
    shape: tuple[int, ...]
    stride: int
    offset: Value
    seat: Value
    """NONE in a field for each seat, until one is picked."""
    keys: tuple[Static, ...] = ()
    """If the innermost row is a dictionary."""
    form: Type = None
    """If the field is not plain: the Domain of a cell, or the Sequence that a row of cells holds,
    after its length."""

    @property
    def is_keyed(self) -> bool:
        return bool(self.keys) and len(self.shape) == 1

    @property
    def is_listed(self) -> bool:
        return isinstance(self.form, Sequence) and len(self.shape) == 1


@dataclass(frozen=True)
class Pairs:
    """A "dict" or a "counter", as two sequences in the order in which the keys came."""

    kind: str
    keys: Value
    values: Value


class Once(tuple[Any, ...]):
    """These are the items of an iterator, which can be gone through only once."""


@dataclass(frozen=True)
class Maybe:
    """A value, unless the flag says that it is NONE or UNBOUND instead."""

    absent: Static
    is_there: Value
    value: Value


@dataclass(frozen=True, eq=False)
class Series:
    """Items that are worked out by their place: a range, or what enumerate and zip give."""

    length: Operand
    item: Callable[[Operand], Value]
    bounds: tuple[Operand, Operand, int] | None = None
    """A range's start, stop and step."""
    kind: str = "range"
    """Or it is a "generator", a "view" of a dictionary, or a "list" that is never changed."""


@dataclass(frozen=True, eq=False)
class Deferred:
    """A generator expression or a lambda, with the frame whose variables it sees."""

    node: Comprehension | ast.Lambda
    frame: Any


@dataclass(frozen=True, eq=False)
class Unordered:
    """Items for a loop whose result does not depend on their order."""

    items: Value


@dataclass(frozen=True, eq=False)
class Produced:
    """Items that come from a loop of their own. `run` writes it round a body, as `each` does."""

    run: Callable[[Callable[[Value], Any]], int]


@dataclass(frozen=True, eq=False)
class Method:
    receiver: Value
    name: str


@dataclass(frozen=True, eq=False)
class Written:
    """A function that the compiler writes out by itself."""

    write: Callable[..., Value]


def type_of(value: Value) -> Type:
    return value.type if isinstance(value, Register) else _rebuilt(value, type_of)


def fresh(kind: Type, name: str = "held") -> Value:
    """New registers to hold any value of a type."""
    if isinstance(kind, Domain | Sequence) or kind is REAL:
        return Register(kind, name)
    return _rebuilt(kind, lambda part: fresh(part, name))


def _rebuilt(value: Value, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, Group):
        return Group(value.kind, tuple(map(change, value.parts)))
    if isinstance(value, Pairs):
        return Pairs(value.kind, change(value.keys), change(value.values))
    if isinstance(value, TableRow):
        return replace(value, offset=change(value.offset), seat=change(value.seat))
    if isinstance(value, Maybe):
        return Maybe(value.absent, change(value.is_there), change(value.value))
    return value


def named_registers(name: str, value: Value) -> Iterator[tuple[str, Register]]:
    if isinstance(value, Register):
        yield name, value
    elif isinstance(value, Group):
        for number, part in enumerate(value.parts, 1):
            yield from named_registers(f"{name}_{number}", part)
    elif isinstance(value, Pairs):
        yield from named_registers(name, value.keys)
        yield from named_registers(f"{name}_values", value.values)
    elif isinstance(value, Maybe):
        yield from named_registers(name, value.value)
        yield from named_registers(f"{name}_set", value.is_there)
    elif isinstance(value, TableRow):
        yield from named_registers(f"{name}_place", value.offset)
        yield from named_registers(f"{name}_seat", value.seat)


def domain_of(value: Value) -> Domain:
    """Of a scalar, or of a scalar's type."""
    if isinstance(value, Static):
        return Domain.of((value,))
    return value if isinstance(value, Domain) else value.type


def is_scalar(value: Value) -> bool:
    kind = value.type if isinstance(value, Register) else value
    return isinstance(kind, Domain) or (isinstance(kind, Static) and not is_real(kind))


def is_real(value: Value) -> bool:
    kind = value.type if isinstance(value, Register) else value
    return kind is REAL or (isinstance(kind, Static) and isinstance(kind.value, float))


_KINDS = {Once: "generator", Roll: "roll", tuple: "tuple", list: "list", range: "range", Set: "set"}
_DICTIONARIES: dict[type, str] = {dict: "dict", Counter: "counter"}


def kind_of_constant(constant: object) -> str | None:
    return next((name for kind, name in _KINDS.items() if isinstance(constant, kind)), None)


def as_pairs(kind: Type) -> Pairs | None:
    """Return the type that holds the same entries, whatever their number."""
    if isinstance(kind, Static) and (name := _DICTIONARIES.get(type(kind.value))):
        keys, values = ((*map(Static, own),) for own in (kind.value, kind.value.values()))
        if any(is_real(one) or not is_fixed(one.value) for one in (*keys, *values)):
            return None
        return Pairs(
            name,
            Sequence("keys", Domain.of(keys), len(keys)),
            Sequence("values", Domain.of(values), len(keys)),
        )
    return kind if isinstance(kind, Pairs) else None


def is_fixed(constant: object) -> bool:
    """Say whether a constant can never change."""
    try:
        hash(constant)
    except TypeError:
        return False
    return True


def room_for(items: Domain, most: int) -> int:
    """Return how many distinct items there can be."""
    values = items.values(most)
    return min(most, MOST_MOVES if values is None else len(values))


def as_group(value: Value) -> Group | None:
    if isinstance(value, Static) and (kind := kind_of_constant(value.value)) in ("tuple", "list"):
        return Group(kind, tuple(map(Static, value.value)))
    return value if isinstance(value, Group) else None


def as_sequence(kind: Type) -> Sequence | None:
    """The type that holds the same items, whatever their number."""
    if isinstance(kind, Sequence):
        return kind
    if isinstance(kind, Group) and all(map(is_scalar, kind.parts)):
        items = NOTHING
        for part in kind.parts:
            items |= domain_of(part)
        return Sequence(kind.kind, items, len(kind.parts))
    if isinstance(kind, Static) and (name := kind_of_constant(kind.value)):
        if isinstance(kind.value, range) and kind.value[MOST_VALUES:]:
            return Sequence(name, Domain(), MOST_MOVES)
        return Sequence(name, Domain.of(tuple(map(Static, kind.value))), len(kind.value))
    if isinstance(kind, Domain) and not kind.has_numbers:
        found = [as_sequence(symbol) for symbol in kind.symbols]
        return joined(*found) if found and all(found) else None
    return None


def joined(kind: Type, *others: Type) -> Type:
    for other in others:
        kind = kind if kind == other else _joined(kind, other)
    return kind


def _joined(one: Type, other: Type) -> Type:
    if CONFLICT in (one, other):
        return CONFLICT
    if absent := _absence(one, other) or _absence(other, one):
        values = [k.value if isinstance(k, Maybe) else k for k in (one, other) if k != absent]
        is_plain = not any(
            isinstance(kind, Maybe) and kind.absent != absent for kind in (one, other)
        )
        inner = joined(*values) if is_plain else CONFLICT
        is_lost = inner is CONFLICT or isinstance(inner, Series | Deferred | Method | Produced)
        return CONFLICT if is_lost else Maybe(absent, FLAG, inner)
    if isinstance(one, TableRow) and isinstance(other, TableRow):
        looks = [(k.shape, k.stride, k.seat == NONE, k.keys, k.form) for k in (one, other)]
        if looks[0] != looks[1]:
            return CONFLICT
        offset, seat = joined(one.offset, other.offset), joined(one.seat, other.seat)
        return replace(one, fields=one.fields | other.fields, offset=offset, seat=seat)
    if is_real(one) or is_real(other):
        are_numbers = all(
            is_real(k) or (is_scalar(k) and not domain_of(k).symbols) for k in (one, other)
        )
        return REAL if are_numbers else CONFLICT
    if is_scalar(one) and is_scalar(other):
        return domain_of(one) | domain_of(other)
    if isinstance(one, Pairs) or isinstance(other, Pairs):
        return _joined_pairs(as_pairs(one), as_pairs(other))
    left, right = as_group(one), as_group(other)
    if left and right and (left.kind, len(left.parts)) == (right.kind, len(right.parts)):
        parts = tuple(map(joined, left.parts, right.parts))
        return CONFLICT if CONFLICT in parts else Group(left.kind, parts)
    first, second = as_sequence(one), as_sequence(other)
    if not (first and second):
        return CONFLICT
    kinds = {
        "roll" if _is_rising(given) and "roll" in (first.kind, second.kind) else own.kind
        for given, own in ((one, first), (other, second))
    }
    if len(kinds) > 1 and not kinds <= {"roll", "tuple", "mixed", "list", "unlike", "range"}:
        return CONFLICT
    name = "mixed" if kinds <= {"roll", "tuple", "mixed"} else "unlike"
    name = kinds.pop() if len(kinds) == 1 else name
    plain = max(own.most if own.kind == "tuple" else own.plain for own in (first, second))
    items, most = first.items | second.items, max(first.most, second.most)
    return Sequence(name, items, most, plain if name == "roll" else -1)


def _joined_pairs(one: Pairs | None, other: Pairs | None) -> Type:
    if not (one and other and one.kind == other.kind):
        return CONFLICT
    return Pairs(one.kind, joined(one.keys, other.keys), joined(one.values, other.values))


def _absence(one: Type, other: Type) -> Static | None:
    if isinstance(one, Maybe):
        return one.absent
    is_absent = one is UNBOUND or (one == NONE and not is_scalar(other) and other is not UNBOUND)
    return one if is_absent and not isinstance(other, Maybe) else None


def _is_rising(kind: Type) -> bool:
    """A constant such as (), with which a variable that holds dice begins."""
    if not (isinstance(kind, Static) and isinstance(kind.value, tuple)):
        return False
    return list(kind.value) == sorted(kind.value, key=rising)


def widened(old: Type, new: Type) -> Type:
    """For a variable that has grown from `old` to `new` in a loop: a type that it stays within."""
    if isinstance(old, Domain) and isinstance(new, Domain):
        if len(new.symbols) > len(old.symbols) > 8 and (sequence := as_sequence(new)):
            return sequence
        if not old.has_numbers:
            return new
        low, high = (
            (LEAST if new.low < old.low else old.low),
            (MOST if new.high > old.high else old.high),
        )
        among = old.among if old.among == new.among else None
        return Domain(low, high, among, new.symbols, new.has_flags)
    if isinstance(old, Sequence) and isinstance(new, Sequence):
        most = old.most if new.most == old.most else max(MOST_DICE, old.most)
        items = widened(old.items, new.items)
        is_distinct = new.kind in ("set", "keys")
        return replace(new, items=items, most=room_for(items, most) if is_distinct else most)
    if isinstance(old, Pairs) and isinstance(new, Pairs):
        keys = widened(old.keys, new.keys)
        return Pairs(new.kind, keys, replace(widened(old.values, new.values), most=keys.most))
    if isinstance(old, Maybe) and isinstance(new, Maybe):
        return replace(new, value=widened(old.value, new.value))
    if isinstance(old, Group) and isinstance(new, Group):
        return Group(new.kind, tuple(map(widened, old.parts, new.parts)))
    return new
