"""Operators, subscripts and stores, for every kind of value."""

import ast
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import Enum

from oddsmith.solver.language.compiler import entries, prelude, scalars
from oddsmith.solver.language.compiler.builder import Builder
from oddsmith.solver.language.compiler.ir import Operand, Register, Sequence, Static
from oddsmith.solver.language.compiler.scalars import (
    arithmetic,
    compare,
    constant,
    find,
    negated,
    require_unlike,
    tabulated,
    whole,
)
from oddsmith.solver.language.compiler.sequences import (
    boxed,
    collect,
    item,
    kind_of,
    length,
    listed,
    place_in,
    sliced,
)
from oddsmith.solver.language.compiler.values import (
    FALSE,
    NONE,
    TRUE,
    ZERO,
    Deferred,
    Group,
    Maybe,
    Produced,
    Series,
    TableRow,
    Unordered,
    Value,
    as_group,
    as_sequence,
    domain_of,
    is_real,
    is_scalar,
    room_for,
    type_of,
)
from oddsmith.solver.language.rules.moves import MOST_MOVES
from oddsmith.solver.language.rules.words import is_unique

NAMES: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.MatMult: "matmul",
}


_REPEATABLE = "list", "tuple", "roll", "mixed"


def group(kind: str, parts: list[Value]) -> Value:
    if all(isinstance(part, Static) for part in parts):
        return Static((list if kind == "list" else tuple)(part.value for part in parts))
    return Group(kind, tuple(parts))


def in_rising_order(b: Builder, kind: str, *sources: Value) -> Register:
    return b.inline(prelude.sort, collect(b, kind, *sources), NONE, FALSE)


def as_set(b: Builder, *sources: Value) -> Register:
    """Write a set of the items of all the sources."""
    made = b.inline(prelude.drop_twins, in_rising_order(b, "list", *map(Unordered, sources)))
    require_unlike(b, items := made.type.items)
    return b.emit("clone", Sequence("set", items, room_for(items, made.type.most)), made)


def _difference(b: Builder, one: Value, other: Value) -> Value:
    return b.inline(prelude.among, one, other, FALSE)


_OF_SETS: dict[str, Callable[[Builder, Value, Value], Value]] = {
    "or_": as_set,
    "and_": lambda b, one, other: b.inline(prelude.among, one, other, TRUE),
    "sub": _difference,
    "xor": lambda b, one, other: as_set(b, _difference(b, one, other), _difference(b, other, one)),
}


def _is_symbol(value: Value) -> bool:
    return is_scalar(value) and not domain_of(value).has_numbers


def binary(b: Builder, name: str, one: Value, other: Value) -> Value:
    if isinstance(one, Static) and isinstance(other, Static):
        return constant(b, getattr(operator, name), one.value, other.value)
    kinds = kind_of(one), kind_of(other)
    if name == "add" and all(kinds):
        return _concatenated(b, one, other)
    if name == "mul" and any(kinds) and not all(kinds) and {*kinds} <= {None, *_REPEATABLE}:
        items, times = (one, other) if kinds[0] else (other, one)
        if (own := as_group(items)) and isinstance(times, Static):
            return Group(own.kind, own.parts * times.value)
        kind = "list" if "list" in kinds else "tuple"
        return collect(b, kind, b.inline(prelude.repeated, items, whole(b, times)))
    if kinds == ("set", "set") and name in _OF_SETS:
        return _OF_SETS[name](b, one, other)
    if any(kinds) or name == "matmul":
        b.refuse("compiled rules do not have this operator: use a loop, or in, any or all")
    if _is_symbol(one) or _is_symbol(other):
        return tabulated(b, getattr(operator, name), one, other)
    if name == "pow":
        return b.inline(prelude.power, whole(b, one), whole(b, other))
    return arithmetic(b, name, one, other)


def _concatenated(b: Builder, one: Value, other: Value) -> Value:
    kinds = {kind_of(one), kind_of(other)}
    if "roll" in kinds and kinds <= {"roll", "tuple", "mixed"}:
        # Two plain tuples are joined as they stand.
        plain = sorted(_as_plain(value) for value in (one, other))
        if plain[0] >= 0 and plain[1] > 0:
            b.refuse("this may join two plain tuples, or sort a roll: put tuple(...) round both")
        found = in_rising_order(b, "roll", one, other)
        found.type = replace(found.type, plain=plain[0])
        return found
    if kinds not in ({"tuple"}, {"list"}):
        b.refuse(
            "these are not sure to be of one kind, so + cannot join them: put tuple(...) round both"
        )
    left, right = as_group(one), as_group(other)
    if left and right:
        return Group(left.kind, left.parts + right.parts)
    return collect(b, str(kinds.pop()), one, other)


def _as_plain(value: Value) -> int:
    """Return the most items that a value has as a plain tuple, or -1 if it is surely a roll."""
    own = value.form if isinstance(value, TableRow) else as_sequence(type_of(value))
    return MOST_MOVES if own is None else own.plain if own.kind == "roll" else own.most


def truth(b: Builder, value: Value) -> Operand:
    if isinstance(value, Maybe):
        return b.either(value.is_there, lambda: truth(b, value.value), lambda: FALSE)
    if is_scalar(value) or is_real(value):
        return scalars.is_true(b, value)
    if isinstance(value, Deferred | Produced) or kind_of(value) == "generator":
        b.refuse("a generator is always true: put any(...) round it")
    return compare(b, "ne", length(b, value), ZERO)


def relation(b: Builder, relating: ast.cmpop, one: Value, other: Value) -> Operand:
    match relating:
        case ast.Eq() | ast.NotEq():
            found = equal(b, one, other)
        case ast.In() | ast.NotIn():
            found = contains(b, other, one)
        case ast.Is() | ast.IsNot():
            found = _identical(b, one, other)
        case ast.Lt() | ast.LtE():
            return _before(b, one, other, isinstance(relating, ast.LtE))
        case _:
            return _before(b, other, one, isinstance(relating, ast.GtE))
    return negated(b, found) if isinstance(relating, ast.NotEq | ast.NotIn | ast.IsNot) else found


def _identical(b: Builder, one: Value, other: Value) -> Operand:
    if (
        isinstance(one, Static)
        and isinstance(other, Static)
        and not any(map(kind_of, (one, other)))
    ):
        return Static(one.value is other.value)
    if not any(map(_is_unique, (one, other))):
        b.refuse("compiled rules have 'is' only for None and for an Enum: write ==")
    return equal(b, one, other)


def _is_unique(value: Value) -> bool:
    """Say whether nothing else is equal to a value."""
    if not is_scalar(value) or (own := domain_of(value)).has_numbers:
        return False
    return all(
        isinstance(one.value, Enum) or is_unique(one.value) or one == NONE for one in own.symbols
    )


def equal(b: Builder, one: Value, other: Value) -> Operand:
    for own, rest in (one, other), (other, one):
        if isinstance(own, Maybe):
            return _equal_if_there(b, own, rest)
    kinds = {kind_of(one), kind_of(other)}
    if all(is_real(value) or is_scalar(value) for value in (one, other)):
        return compare(b, "eq", one, other)
    if kinds & {"unlike", "generator", "view", "dict", "counter"} and NONE not in (one, other):
        b.refuse("compiled rules cannot compare these: put sorted(...) round both")
    if None in kinds:
        if any(kinds) and any(
            isinstance(v, Register) and is_scalar(v) and v.type.symbols and not kind_of(v)
            for v in (one, other)
        ):
            return compare(b, "eq", boxed(b, one), boxed(b, other))
        return FALSE
    if len({"tuple" if kind in ("roll", "mixed") else kind for kind in kinds}) > 1:
        b.refuse(
            "in Python these are never equal, as a roll is a tuple and a row is a list: put "
            "tuple(...) round both"
        )
    left, right = as_group(one), as_group(other)
    if left and right:
        is_same = len(left.parts) == len(right.parts)
        return _all_equal(b, left.parts, right.parts) if is_same else FALSE
    if kinds == {"set"}:
        one, other = (in_rising_order(b, "list", Unordered(value)) for value in (one, other))
    return b.inline(prelude.are_equal, one, other)


def _equal_if_there(b: Builder, own: Maybe, rest: Value) -> Operand:
    return b.either(own.is_there, lambda: equal(b, own.value, rest), lambda: equal(b, NONE, rest))


def _all_equal(b: Builder, left: tuple[Value, ...], right: tuple[Value, ...]) -> Operand:
    found: Operand = TRUE
    for pair in zip(left, right, strict=True):
        found = arithmetic(b, "and_", found, equal(b, *pair))
    return found


def _before(b: Builder, one: Value, other: Value, or_equal: bool) -> Operand:
    if all(is_real(value) or is_scalar(value) for value in (one, other)):
        return compare(b, "le" if or_equal else "lt", one, other)
    kinds = kind_of(one), kind_of(other)
    if kinds == ("set", "set"):
        return b.inline(prelude.is_part_of, one, other, Static(or_equal))
    if "set" in kinds:
        b.refuse("a set can only be compared with another: put set(...) round both")
    if not all(kinds):
        b.refuse("several numbers cannot be compared with one: take their sum, max or len")
    left, right = as_group(one), as_group(other)
    if not (left and right and left.parts and right.parts):
        return b.inline(prelude.comes_before, one, other, Static(or_equal))
    rest = [group(own.kind, [*own.parts[1:]]) for own in (left, right)]
    firsts = left.parts[0], right.parts[0]
    return b.either(
        equal(b, *firsts),
        lambda: _before(b, rest[0], rest[1], or_equal),
        lambda: _before(b, *firsts, False),
    )


def contains(b: Builder, items: Value, wanted: Value) -> Operand:
    if isinstance(items, Static) and isinstance(wanted, Static):
        return constant(b, operator.contains, items.value, wanted.value)
    if entries.has_entries(items):
        return compare(b, "le", ZERO, entries.place_of(b, items, boxed(b, wanted)))
    if is_scalar(items) and any(isinstance(one.value, str) for one in domain_of(items).symbols):
        return tabulated(b, operator.contains, items, wanted)
    is_range = isinstance(items, Static) and isinstance(items.value, range)
    if is_range and items.value.step == 1 and is_scalar(wanted) and not domain_of(wanted).symbols:
        ends = (
            compare(b, "le", Static(items.value.start), wanted),
            compare(b, "lt", wanted, Static(items.value.stop)),
        )
        return arithmetic(b, "and_", *ends)
    return (
        b.inline(prelude.contains, items, wanted)
        if not _is_lookup(items, wanted)
        else compare(b, "le", ZERO, place_of(b, items, wanted))
    )


def _is_lookup(items: Value, wanted: Value) -> bool:
    return isinstance(items, Static) and hasattr(items.value, "__len__") and is_scalar(wanted)


def place_of(b: Builder, items: Value, wanted: Value) -> Operand:
    """The first place of an item, or of a dictionary's key; -1 if it has none."""
    if _is_lookup(items, wanted):
        return find(b, wanted, [*map(Static, listed(items.value))])
    return b.inline(prelude.place_of, items, wanted)


def subscript(b: Builder, items: Value, index: Value) -> Value:
    if (
        isinstance(items, Static)
        and isinstance(index, Static)
        and type(items.value) is not defaultdict
    ):
        return constant(b, operator.getitem, items.value, index.value)
    if entries.has_entries(items):
        return entries.look_up(b, items, index)
    if kind_of(items) in ("set", "generator", "view") and not b.frame.is_ours:
        b.refuse("this has no order to index by: put sorted(...) round it")
    if is_scalar(items) and any(isinstance(one.value, Mapping) for one in domain_of(items).symbols):
        if any(isinstance(one.value, defaultdict) for one in domain_of(items).symbols):
            b.refuse("looking into a defaultdict changes it: use a Counter, or .get")
        if isinstance(items, Register) or (is_scalar(index) and domain_of(index).values()):
            return tabulated(b, operator.getitem, items, index)
        if type(items.value) is Counter:
            return entries.look_up(b, b.pairs(items), index)
        if type(items.value) is not dict:
            b.refuse("this kind of dictionary cannot be looked up here: use a plain one, with .get")
        place, shown = place_of(b, items, index), index if is_scalar(index) else ZERO
        key = "key {}" if is_scalar(index) else "such key"
        b.check(
            compare(b, "le", ZERO, place),
            f"the dictionary has no {key}: add it, or use .get with a default",
            shown,
        )
        items, index = Static(tuple(items.value.values())), place
    return item(b, items, place_in(b, items, index))


def slice_of(b: Builder, items: Value, *bounds: Value) -> Value:
    if all(isinstance(bound, Static) for bound in bounds):
        cut = slice(*(bound.value for bound in bounds))
        if is_scalar(items):
            return tabulated(b, lambda own: own[cut], items)
        if isinstance(items, Group):
            return group(items.kind, [*items.parts[cut]])
    part, kind = sliced(b, items, *bounds), kind_of(items)
    if kind not in (*_REPEATABLE, "range"):
        b.refuse("only a roll, a tuple, a list or a row can be sliced like this: index it instead")
    if isinstance(items, Series):
        return replace(part, kind=kind)
    found = collect(b, "tuple" if kind == "roll" and bounds[2] != NONE else kind, part)
    if found.type.kind == "roll":
        found.type = replace(found.type, plain=_as_plain(items))
    return found
