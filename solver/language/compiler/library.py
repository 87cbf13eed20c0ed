"""The built-in functions and methods that rules may call."""

import builtins
import inspect
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from oddsmith.solver.language.compiler import prelude
from oddsmith.solver.language.compiler.builder import Builder
from oddsmith.solver.language.compiler.ir import Domain, Operand, Register, Static
from oddsmith.solver.language.compiler.operators import (
    UNCHANGING,
    binary,
    group,
    in_rising_order,
    place_of,
    snapshot,
    subscript,
    truth,
)
from oddsmith.solver.language.compiler.scalars import (
    OVERFLOW,
    arithmetic,
    compare,
    constant,
    extreme,
    tabulated,
    whole,
)
from oddsmith.solver.language.compiler.sequences import collect, item, length, ranged, sliced
from oddsmith.solver.language.compiler.values import (
    FALSE,
    NONE,
    ONE,
    ZERO,
    Deferred,
    Group,
    Series,
    TableRow,
    Unordered,
    Value,
    domain_of,
    is_real,
    is_scalar,
)
from oddsmith.solver.language.rules.dice import Die
from oddsmith.solver.language.rules.goal import Goal

Writer = Callable[..., Value]
"""Takes the builder and the arguments, and writes what the call does."""
_MISSING = Static(prelude.MISSING)
_FEW = 8
_ON_CONSTANTS = {
    *(
        getattr(builtins, name)
        for name in ["dict", "float", "frozenset", "round", "str", "bin", "chr", "ord"]
    ),
    *(function for function in vars(math).values() if callable(function)),
    *(itertools.product, itertools.combinations, itertools.combinations_with_replacement),
    *(itertools.permutations, Counter, Die, Goal),
}
_CHANGING = {
    *("append", "extend", "insert", "remove", "pop", "popitem", "clear", "sort", "reverse"),
    *("add", "discard", "update", "setdefault", "subtract"),
}


def _listed(b: Builder, items: Value) -> Value:
    return collect(b, "list", items) if isinstance(items, Deferred) else items


def _range(b: Builder, first: Value, stop: Value = None, step: Value = ONE, /) -> Series:
    start, stop = (ZERO, first) if stop is None else (first, stop)
    return ranged(b, whole(b, start), whole(b, stop), whole(b, step))


def _enumerate(b: Builder, iterable: Value, start: Value = ZERO) -> Series:
    items = _listed(b, iterable)
    return Series(
        length(b, items),
        lambda place: group("tuple", [arithmetic(b, "add", place, start), item(b, items, place)]),
    )


def _zip(b: Builder, first: Value, *others: Value, strict: Value = FALSE) -> Series:
    rows = [_listed(b, one) for one in (first, *others)]
    count = length(b, rows[0])
    for row in rows[1:]:
        if strict != FALSE:
            b.check(compare(b, "eq", count, length(b, row)), "these differ in length: mend that")
        count = extreme(b, "min", count, length(b, row))
    return Series(count, lambda place: group("tuple", [item(b, row, place) for row in rows]))


def _extreme(name: str) -> Writer:
    def write(b: Builder, *args: Value, key: Value = NONE, default: Value = _MISSING) -> Value:
        are_numbers = all(is_scalar(arg) and not domain_of(arg).symbols for arg in args)
        if len(args) > 1 and key == NONE and are_numbers:
            found = args[0]
            for arg in args[1:]:
                found = extreme(b, name, found, arg)
            return found
        items = args[0] if len(args) == 1 else Group("tuple", args)
        return b.inline(prelude.extreme_of, items, Static(name == "max"), key, default)

    return write


def _abs(b: Builder, number: Value, /) -> Value:
    opposite = arithmetic(b, "sub", ZERO, number)
    if is_real(number):
        return b.either(compare(b, "lt", number, ZERO), lambda: opposite, lambda: number)
    return extreme(b, "max", extreme(b, "max", whole(b, number), opposite), ZERO)


def _int(b: Builder, value: Value = ZERO, /) -> Operand:
    if is_real(value):
        for pair in (value, Static(2.0**63)), (Static(-(2.0**63)), value):
            b.check(compare(b, "lt", *pair), OVERFLOW)
        return b.emit("truncate", Domain(), value)
    return (
        tabulated(b, int, value)
        if is_scalar(value) and domain_of(value).symbols
        else whole(b, value)
    )


def _sorted(b: Builder, items: Value, /, *, key: Value = NONE, reverse: Value = FALSE) -> Value:
    own = collect(b, "list", items)
    keys = own if key == NONE else b.inline(prelude.keys_of, own, key)
    return b.inline(prelude.sort, own, keys, reverse)


def _copy(kind: str) -> Writer:
    def write(b: Builder, items: Value, /) -> Value:
        is_short = isinstance(items, TableRow) and items.shape[0] <= _FEW
        own = snapshot(b, items) if is_short else items
        return Group(kind, own.parts) if isinstance(own, Group) else collect(b, kind, own)

    return write


def as_set(b: Builder, items: Value, /) -> Register:
    return b.inline(prelude.drop_twins, in_rising_order(b, "set", items))


def _len(b: Builder, items: Value, /) -> Operand:
    if isinstance(items, Deferred):
        b.refuse("a generator has no len: write sum(1 for ...)")
    return length(b, items)


def _next(b: Builder, items: Value, default: Value = _MISSING, /) -> Value:
    if not isinstance(items, Deferred):
        b.refuse("next needs a generator in its brackets: write next(item for item in ...)")
    return b.inline(prelude.first_of, items, default)


def _inlined(function: Callable[..., Any]) -> Writer:
    return lambda b, *args, **keywords: b.call(Static(function), *args, **keywords)


_BUILTINS: dict[object, Writer] = {
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    reversed: lambda b, items, /: sliced(b, items, NONE, NONE, Static(-1)),
    len: _len,
    next: _next,
    sum: _inlined(prelude.sum_of),
    any: _inlined(prelude.any_of),
    all: _inlined(prelude.all_of),
    min: _extreme("min"),
    max: _extreme("max"),
    abs: _abs,
    int: _int,
    bool: truth,
    divmod: lambda b, x, y, /: group(
        "tuple", [arithmetic(b, n, x, y) for n in ("floordiv", "mod")]
    ),
    pow: lambda b, base, exponent, /: binary(b, "pow", base, exponent),
    sorted: _sorted,
    tuple: _copy("tuple"),
    list: _copy("list"),
    set: as_set,
}


def _as_roll(b: Builder, items: Value) -> Register:
    return collect(b, "roll", items)


def _put(b: Builder, items: Register, place: Operand, value: Operand) -> None:
    items.type = replace(items.type, items=items.type.items | domain_of(value))
    b.do("put", items, place, value)


def _shorten(b: Builder, items: Register, count: Operand) -> None:
    b.do("shorten", items, count)


INTRINSICS: dict[str, Writer] = {
    "in_any_order": lambda b, items: Unordered(items),
    "require": lambda b, holds, cause: b.check(truth(b, holds), cause.value),
    "put": _put,
    "shorten": _shorten,
    "as_roll": _as_roll,
    "rises": lambda b, one, other: b.flag("lt", one, other),
}


def is_known(function: object) -> bool:
    is_record = isinstance(function, type) and issubclass(function, tuple)
    return callable(function) and (is_record or function in _BUILTINS or function in _ON_CONSTANTS)


def call_builtin(
    b: Builder, function: Any, args: tuple[Value, ...], keywords: dict[str, Value]
) -> Value:
    given = [*args, *keywords.values()]
    # A function among the arguments could do anything, so it is never run here.
    is_constant = all(isinstance(one, Static) and not callable(one.value) for one in given)
    if is_constant or function not in _BUILTINS:
        return _by_python(b, function, args, keywords)
    return written(b, _BUILTINS[function], function.__name__, args, keywords)


def written(
    b: Builder, writer: Writer, name: str, args: tuple[Value, ...], keywords: dict[str, Value]
) -> Value:
    try:
        inspect.signature(writer).bind(b, *args, **keywords)
    except TypeError as error:
        b.refuse(f"{name} cannot take these arguments ({error}): mend the call")
    found = writer(b, *args, **keywords)
    return NONE if found is None else found


def _by_python(
    b: Builder, function: Any, args: tuple[Value, ...], keywords: dict[str, Value]
) -> Operand:
    def settled(*values: Any) -> Any:
        found = function(
            *values[: len(args)], **dict(zip(keywords, values[len(args) :], strict=True))
        )
        return tuple(found) if isinstance(found, Iterator) else found

    if not all(map(is_scalar, given := [*args, *keywords.values()])) and not all(
        isinstance(one, Static) for one in given
    ):
        b.refuse(
            f"{function.__name__} works only on constants and small whole numbers in rules: use "
            "//, .count, sum or a loop"
        )
    return tabulated(b, settled, *given)


def call_method(
    b: Builder, receiver: Value, name: str, args: tuple[Value, ...], keywords: dict[str, Value]
) -> Value:
    if name in _CHANGING:
        b.refuse(UNCHANGING)
    is_constant = isinstance(receiver, Static)
    if is_constant and all(isinstance(arg, Static) for arg in args):
        return _by_python(b, constant(b, getattr, receiver.value, name).value, args, keywords)
    if is_constant and isinstance(receiver.value, Mapping) and name == "get" and 0 < len(args) < 3:
        place, values = place_of(b, receiver, args[0]), Static(tuple(receiver.value.values()))
        otherwise = args[1] if args[1:] else NONE
        return b.either(
            compare(b, "le", ZERO, place), lambda: subscript(b, values, place), lambda: otherwise
        )
    is_text = is_scalar(receiver) and any(
        isinstance(s.value, str) for s in domain_of(receiver).symbols
    )
    if name == "count" and len(args) == 1 and not is_text:
        return b.inline(prelude.count_of, receiver, *args)
    if name == "index" and len(args) == 1 and not is_text:
        place = place_of(b, receiver, *args)
        b.check(
            compare(b, "le", ZERO, place), "what index looks for is not there: test with in first"
        )
        return extreme(b, "max", place, ZERO)
    if name == "bit_count" and not args:
        return b.emit("ones", Domain(0, 63), _abs(b, whole(b, receiver)))
    if not is_scalar(receiver):
        b.refuse(f"there is no {name} here: a roll or a row has count and index")

    def method(own: Any, *values: Any, **named: Any) -> Any:
        if inspect.ismethod(function := getattr(own, name)):
            raise TypeError(
                f"{name} belongs to an object of your own, which rules cannot call like this"
            )
        return function(*values, **named)

    method.__name__ = name
    return _by_python(b, method, (receiver, *args), keywords)
