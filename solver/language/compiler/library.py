"""The built-in functions and methods that rules may call."""

import builtins
import inspect
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from enum import Enum
from typing import Any

from oddsmith.solver.language.compiler import entries, prelude
from oddsmith.solver.language.compiler.builder import Builder
from oddsmith.solver.language.compiler.ir import Domain, Operand, Register, Static
from oddsmith.solver.language.compiler.operators import (
    as_set,
    binary,
    group,
    place_of,
    subscript,
    truth,
)
from oddsmith.solver.language.compiler.scalars import (
    OVERFLOW,
    arithmetic,
    compare,
    constant,
    extreme,
    negated,
    tabulated,
    whole,
)
from oddsmith.solver.language.compiler.sequences import (
    collect,
    inside,
    item,
    kind_of,
    length,
    listed,
    ranged,
    require_order,
    sliced,
)
from oddsmith.solver.language.compiler.storing import spread
from oddsmith.solver.language.compiler.values import (
    FALSE,
    NONE,
    ONE,
    TRUE,
    ZERO,
    Deferred,
    Group,
    Once,
    Pairs,
    Produced,
    Series,
    TableRow,
    Unordered,
    Value,
    Written,
    as_sequence,
    domain_of,
    is_real,
    is_scalar,
    type_of,
)
from oddsmith.solver.language.rules.dice import Die
from oddsmith.solver.language.rules.goal import Goal

Writer = Callable[..., Value]
"""Takes the builder and the arguments, and writes what the call does."""
_MISSING = Static(prelude.MISSING)
_FEW, _MOST_CONSTANTS = 8, 1_000_000
_IN_ANY_ORDER = {len, sum, any, all, min, max, sorted, set, frozenset, bool}
CHANGING = {
    *("append", "extend", "insert", "remove", "pop", "popitem", "clear", "sort", "reverse"),
    *("add", "discard", "update", "setdefault", "subtract"),
}
"""The methods that change a list, a set or a dictionary in place."""
_ON_CONSTANTS = {
    *(
        getattr(builtins, name)
        for name in ["float", "frozenset", "round", "str", "bin", "chr", "ord"]
    ),
    *(function for function in vars(math).values() if callable(function)),
    *(itertools.product, itertools.combinations_with_replacement),
    *(itertools.permutations, Die, Goal),
}


def _listed(b: Builder, items: Value) -> Value:
    require_order(b, items)
    return collect(b, "list", items) if isinstance(items, Deferred | Produced) else items


def _range(b: Builder, first: Value, stop: Value = None, step: Value = ONE, /) -> Series:
    start, stop = (ZERO, first) if stop is None else (first, stop)
    return ranged(b, whole(b, start), whole(b, stop), whole(b, step))


def _enumerate(b: Builder, iterable: Value, start: Value = ZERO) -> Series:
    items = _listed(b, iterable)
    return Series(
        length(b, items),
        lambda place: group("tuple", [arithmetic(b, "add", place, start), item(b, items, place)]),
        kind="generator",
    )


def _zip(b: Builder, first: Value, *others: Value, strict: Value = FALSE) -> Series:
    rows = [_listed(b, one) for one in (first, *others)]
    count = length(b, rows[0])
    for row in rows[1:]:
        if strict != FALSE:
            b.check(compare(b, "eq", count, length(b, row)), "these differ in length: mend that")
        count = extreme(b, "min", count, length(b, row))
    return Series(
        count, lambda place: group("tuple", [item(b, row, place) for row in rows]), kind="generator"
    )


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


def sorted_items(
    b: Builder, items: Value, /, *, key: Value = NONE, reverse: Value = FALSE
) -> Value:
    """Write `sorted(items)`."""
    own = collect(b, "list", Unordered(items) if key == NONE else items)
    keys = own if key == NONE else b.inline(prelude.keys_of, own, key)
    return b.inline(prelude.sort, own, keys, reverse)


def _copy(kind: str) -> Writer:
    def write(b: Builder, items: Value, /) -> Value:
        is_short = isinstance(items, TableRow) and (items.shape[0] <= _FEW or items.shape[1:])
        own = spread(b, items) if is_short else items
        return Group(kind, own.parts) if isinstance(own, Group) else collect(b, kind, own)

    return write


def _len(b: Builder, items: Value, /) -> Operand:
    if isinstance(items, Deferred | Produced) or kind_of(items) == "generator":
        b.refuse("a generator has no len: write sum(1 for ...)")
    return length(b, items)


def _sum(b: Builder, items: Value, /, start: Value = ZERO) -> Value:
    if kind_of(start):
        return b.inline(prelude.chain_of, items, start)
    found, own = b.inline(prelude.sum_of, items, start), as_sequence(type_of(items))
    if own and own.items.has_numbers and isinstance(found, Register) and start == ZERO:
        ends = [count * end for count in (own.least, own.most) for end in own.items.ends]
        found.type = replace(found.type, likely=(min(ends), max(ends)))
    return found


def _reversed(b: Builder, items: Value, /) -> Series:
    return replace(sliced(b, items, NONE, NONE, Static(-1)), kind="generator")


def _combinations(b: Builder, iterable: Value, /, r: Value) -> Produced:
    items, size = _listed(b, iterable), whole(b, r)
    b.check(compare(b, "le", ZERO, size), "this takes {} at a time: take 0 or more", size)
    items, count = collect(b, "tuple", items), domain_of(length(b, items)).high

    def run(body: Callable[[Value], Any]) -> int:
        consumer = b.frame

        def take(some: Register) -> None:
            if isinstance(size, Static):
                some = Group("tuple", tuple(item(b, some, Static(n)) for n in range(size.value)))  # type: ignore[assignment]
            with inside(b, consumer):
                body(some)

        b.inline(prelude.combinations, items, size, Written(take))
        return math.comb(count, min(count // 2, max(0, domain_of(size).high)))

    return Produced(run)


def _dict(b: Builder, source: Value, /) -> Pairs:
    if entries.is_dictionary(source):
        return entries.copy_of(b, source, "dict")
    return entries.updated(b, entries.empty(b, "dict"), source)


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
    reversed: _reversed,
    len: _len,
    next: _next,
    sum: _sum,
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
    sorted: sorted_items,
    tuple: _copy("tuple"),
    list: _copy("list"),
    set: lambda b, items, /: as_set(b, items),
    dict: _dict,
    Counter: lambda b, items, /: entries.counted(b, entries.empty(b, "counter"), items),
    itertools.combinations: _combinations,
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
    is_frozen = getattr(getattr(function, "__dataclass_params__", None), "frozen", False)
    is_record = isinstance(function, type) and (is_frozen or issubclass(function, tuple | Enum))
    return callable(function) and (is_record or function in _BUILTINS or function in _ON_CONSTANTS)


def call_builtin(
    b: Builder, function: Any, args: tuple[Value, ...], keywords: dict[str, Value]
) -> Value:
    given = [*args, *keywords.values()]
    # A function among the arguments could do anything, so it is never run here.
    is_constant = all(isinstance(one, Static) and not inspect.isroutine(one.value) for one in given)
    if is_constant and (function not in _IN_ANY_ORDER or keywords):
        for one in given:
            require_order(b, one)
        args = tuple(_in_order(one) for one in args)
    if is_constant or function not in _BUILTINS:
        return _by_python(b, function, args, keywords)
    return written(b, _BUILTINS[function], function.__name__, args, keywords)


def _in_order(constant: Static) -> Static:
    """A set of words would otherwise be gone through in an order that changes from run to run."""
    return Static(listed(constant.value)) if kind_of(constant) == "set" else constant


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
        if not isinstance(found, Iterator):
            return found
        if len(items := Once(itertools.islice(found, _MOST_CONSTANTS + 1))) > _MOST_CONSTANTS:
            raise ValueError("this has too many items")
        return items

    if not all(map(is_scalar, given := [*args, *keywords.values()])) and not all(
        isinstance(one, Static) for one in given
    ):
        b.refuse(
            f"{function.__name__} works only on constants and small whole numbers in rules: use "
            "//, .count, sum or a loop"
        )
    return tabulated(b, settled, *given)


_OF_SETS: dict[str, Writer] = {
    "union": lambda b, one, other: binary(b, "or_", one, other),
    "intersection": lambda b, one, other: binary(b, "and_", one, other),
    "difference": lambda b, one, other: binary(b, "sub", one, other),
    "issubset": lambda b, one, other: b.inline(prelude.is_part_of, one, other, TRUE),
    "issuperset": lambda b, one, other: b.inline(prelude.is_part_of, other, one, TRUE),
    "isdisjoint": lambda b, one, other: negated(b, truth(b, binary(b, "and_", one, other))),
}


def call_method(
    b: Builder, receiver: Value, name: str, args: tuple[Value, ...], keywords: dict[str, Value]
) -> Value:
    if entries.has_entries(receiver) and name in entries.METHODS:
        return written(b, entries.METHODS[name], name, (receiver, *args), keywords)
    if name in CHANGING or name.endswith("_update"):
        b.refuse(f"compiled rules call {name} only straight on a variable or a field")
    if kind_of(receiver) == "set" and name in _OF_SETS and len(args) == 1:
        return _OF_SETS[name](b, as_set(b, receiver), as_set(b, *args))
    if name == "copy" and not args and kind_of(receiver) in ("list", "set"):
        return (as_set if kind_of(receiver) == "set" else _copy("list"))(b, receiver)
    is_constant = isinstance(receiver, Static)
    if is_constant and all(isinstance(arg, Static) for arg in args):
        if name in ("keys", "values", "items") and isinstance(receiver.value, dict):
            return Static((*getattr(receiver.value, name)(),))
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
                f"{name} is a method of your own object, which compiled rules cannot call so"
            )
        return function(*values, **named)

    method.__name__ = name
    return _by_python(b, method, (receiver, *args), keywords)
