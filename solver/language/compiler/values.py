"""What an expression is while it is being compiled, and the type that two of them have in common.

A compound value and its type are the same class: the one holds registers, the other their types.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace
from typing import Any

from oddsmith.solver.language.compiler.ir import (
    FLAG,
    LEAST,
    MOST,
    NOTHING,
    REAL,
    Domain,
    Operand,
    Register,
    Sequence,
    Static,
)
from oddsmith.solver.language.rules.dice import MOST_DICE, Roll, rising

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


@dataclass(frozen=True, eq=False)
class Deferred:
    """A generator expression or a lambda, with the frame whose variables it sees."""

    node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.Lambda
    frame: Any


@dataclass(frozen=True, eq=False)
class Unordered:
    """Items for a loop whose result does not depend on their order."""

    items: Value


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
    elif isinstance(value, Maybe):
        yield from named_registers(name, value.value)
        yield from named_registers(f"{name}_set", value.is_there)
    elif isinstance(value, TableRow):
        yield from named_registers(f"{name}_place", value.offset)
        yield from named_registers(f"{name}_seat", value.seat)


def domain_of(value: Value) -> Domain:
    """Of a scalar, or of a scalar's type."""
    if isinstance(value, Static):
        own = value.value
        return (
            Domain(int(own), int(own), (int(own),)) if isinstance(own, int) else Domain.of((value,))
        )
    return value if isinstance(value, Domain) else value.type


def is_scalar(value: Value) -> bool:
    kind = value.type if isinstance(value, Register) else value
    return isinstance(kind, Domain) or (isinstance(kind, Static) and not is_real(kind))


def is_real(value: Value) -> bool:
    kind = value.type if isinstance(value, Register) else value
    return kind is REAL or (isinstance(kind, Static) and isinstance(kind.value, float))


def kind_of_constant(constant: object) -> str | None:
    kinds = ((Roll, "roll"), (tuple, "tuple"), (list, "list"), (range, "range"), (Set, "set"))
    return next((name for kind, name in kinds if isinstance(constant, kind)), None)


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
        is_lost = inner is CONFLICT or isinstance(inner, Series | Deferred | Method)
        return CONFLICT if is_lost else Maybe(absent, FLAG, inner)
    if isinstance(one, TableRow) and isinstance(other, TableRow):
        if (one.shape, one.stride, one.seat == NONE) != (
            other.shape,
            other.stride,
            other.seat == NONE,
        ):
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
    name = kinds.pop() if len(kinds) == 1 else "mixed"
    return Sequence(name, first.items | second.items, max(first.most, second.most))


def _absence(one: Type, other: Type) -> Static | None:
    if isinstance(one, Maybe):
        return one.absent
    is_absent = one is UNBOUND or (one == NONE and not is_scalar(other) and other is not UNBOUND)
    return one if is_absent and not isinstance(other, Maybe) else None


def _is_rising(kind: Type) -> bool:
    """A constant such as (), with which a variable that holds dice begins."""
    if not (isinstance(kind, Static) and isinstance(kind.value, tuple)):
        return False
    are_faces = all(isinstance(face, int | str) for face in kind.value)
    return are_faces and list(kind.value) == sorted(kind.value, key=rising)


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
        return Domain(low, high, old.among if old.among == new.among else None, new.symbols)
    if isinstance(old, Sequence) and isinstance(new, Sequence):
        most = old.most if new.most == old.most else max(MOST_DICE, old.most)
        return Sequence(new.kind, widened(old.items, new.items), most)
    if isinstance(old, Maybe) and isinstance(new, Maybe):
        return replace(new, value=widened(old.value, new.value))
    if isinstance(old, Group) and isinstance(new, Group):
        return Group(new.kind, tuple(map(widened, old.parts, new.parts)))
    return new
