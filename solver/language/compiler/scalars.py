"""Arithmetic and comparisons, as Python means them. A check is left out where ranges prove it."""

import contextlib
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Number
from typing import Any

from oddsmith.solver.language.compiler.builder import Builder
from oddsmith.solver.language.compiler.ir import (
    LEAST,
    MOST,
    REAL,
    Declined,
    Domain,
    Limit,
    Operand,
    Register,
    Static,
)
from oddsmith.solver.language.compiler.values import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Value,
    domain_of,
    is_fixed,
    is_real,
    is_scalar,
)
from oddsmith.solver.language.rules.fields import LARGEST_STORED, TOO_LARGE
from oddsmith.solver.runtime.errors import GameFault

OVERFLOW = Limit("the result does not fit 64 bits: use smaller numbers")
BY_ZERO = "this divides by zero: test the divisor first"
A_FRACTION = "this needs a whole number, not a fraction: divide with //"
_NO_NUMBER = Limit("this needs a whole number, not {}: test for that first")
STORED = Domain(-LARGEST_STORED, LARGEST_STORED)
_MOST_CASES = 50_000


def constant(b: Builder, function: Callable[..., Any], *args: Any, **keywords: Any) -> Static:
    """Worked out now. As in Python, an error is one only once play gets here."""
    try:
        return Static(function(*args, **keywords))
    except Exception as error:
        b.fail(in_words(error))


def in_words(error: Exception) -> str:
    if isinstance(error, ZeroDivisionError):
        return BY_ZERO
    if isinstance(error, KeyError):
        return f"the dictionary has no key {error}: add it, or use .get with a default"
    if isinstance(error, IndexError):
        return f"the index is out of range ({error}): test it first"
    return str(error) if isinstance(error, GameFault) else f"{error}: mend this line"


def narrowed(b: Builder, value: Operand, domain: Domain) -> Operand:
    """A value that is known to lie in a domain."""
    if isinstance(value, Static) or value.type == domain:
        return value
    return b.emit("copy", domain, value)


def whole(b: Builder, value: Value) -> Operand:
    """The value, once it is checked to be a whole number."""
    if is_real(value):
        b.refuse(A_FRACTION)
    if not is_scalar(value):
        b.refuse("this needs one number, not several: take one of them, or their sum or len")
    domain = domain_of(value)
    if isinstance(value, Static) and not domain.symbols and not LEAST <= value.value <= MOST:
        b.fail(OVERFLOW)
    if domain.symbols:
        is_number = compare(b, "lt", find(b, value, domain.symbols), ZERO)
        b.check(is_number if domain.has_numbers else FALSE, _NO_NUMBER, value)
        return narrowed(b, value, replace(domain, symbols=()))
    return value


def real(b: Builder, value: Value) -> Operand:
    if is_real(value):
        return value
    own = whole(b, value)
    return Static(float(own.value)) if isinstance(own, Static) else b.emit("real", REAL, own)


def arithmetic(b: Builder, name: str, one: Value, other: Value) -> Operand:
    """`name` is that of a function in `operator`."""
    if isinstance(one, Static) and isinstance(other, Static):
        return constant(b, getattr(operator, name), one.value, other.value)
    if name == "truediv" or is_real(one) or is_real(other):
        return _with_fractions(b, name, real(b, one), real(b, other))
    one, other = whole(b, one), whole(b, other)
    if name in ("floordiv", "mod"):
        return _divided(b, name, one, other)
    if name in ("lshift", "rshift"):
        return _shifted(b, name, one, other)
    x, y = domain_of(one), domain_of(other)
    if name in ("and_", "or_", "xor"):
        kind = replace(_bitwise(name, x, y), has_flags=x.has_flags and y.has_flags)
        return b.emit(name, kind, one, other)
    if other == (ONE if name == "mul" else ZERO):
        return one
    if name == "add" and one == ZERO:
        return other
    low, high = _corners(getattr(operator, name), x, y)
    may_overflow = low < LEAST or high > MOST
    likely = _corners(getattr(operator, name), Domain(*x.ends), Domain(*y.ends))
    kind = Domain(max(low, LEAST), min(high, MOST), likely=likely)
    return b.emit(name, kind, one, other, detail=OVERFLOW if may_overflow else None)


def _corners(operation: Callable[[int, int], int], x: Domain, y: Domain) -> tuple[int, int]:
    results = [operation(one, other) for one in (x.low, x.high) for other in (y.low, y.high)]
    return min(results), max(results)


def _bitwise(name: str, x: Domain, y: Domain) -> Domain:
    highs = [own.high for own in (x, y) if own.low >= 0]
    if name == "and_" and highs:
        return Domain(0, min(highs))
    return Domain(0, 2 ** max(highs).bit_length() - 1) if len(highs) == 2 else Domain()


def _divided(b: Builder, name: str, one: Operand, other: Operand) -> Operand:
    b.check(compare(b, "ne", other, ZERO), BY_ZERO)
    x, y = domain_of(one), domain_of(other)
    if y.low < 0:
        is_safe = arithmetic(
            b, "or_", compare(b, "ne", one, Static(LEAST)), compare(b, "ne", other, Static(-1))
        )
        b.check(is_safe, OVERFLOW)
        return b.emit(name, Domain(), one, other)
    y = Domain(max(1, y.low), y.high)
    kind = Domain(0, y.high - 1) if name == "mod" else Domain(*_corners(operator.floordiv, x, y))
    return b.emit(name, kind, one, other)


def _shifted(b: Builder, name: str, one: Operand, places: Operand) -> Operand:
    b.check(compare(b, "le", ZERO, places), "this shifts by {}: shift by 0 or more", places)
    if name == "lshift":
        is_safe = arithmetic(
            b, "or_", compare(b, "le", places, Static(62)), compare(b, "eq", one, ZERO)
        )
        b.check(is_safe, OVERFLOW)
    places = extreme(b, "min", extreme(b, "max", places, ZERO), Static(63 - (name == "lshift")))
    if name == "rshift":
        kind = Domain(*_corners(operator.rshift, domain_of(one), domain_of(places)))
        return b.emit(name, kind, one, places)
    own = domain_of(places)
    factor = (
        Static(1 << own.low)
        if own.low == own.high
        else b.emit(name, Domain(1 << own.low, 1 << own.high), ONE, places)
    )
    return factor if one == ONE else arithmetic(b, "mul", one, factor)


def _with_fractions(b: Builder, name: str, one: Operand, other: Operand) -> Operand:
    if name not in ("add", "sub", "mul", "truediv"):
        b.refuse(A_FRACTION)
    if name == "truediv":
        b.check(compare(b, "ne", other, Static(0.0)), BY_ZERO)
    return b.emit(f"real_{name}", REAL, one, other)


def extreme(b: Builder, name: str, one: Operand, other: Operand) -> Operand:
    """The "min" or the "max" of two whole numbers."""
    takes_other = compare(b, "lt", *((other, one) if name == "min" else (one, other)))
    if isinstance(takes_other, Static):
        return other if takes_other.value else one
    x, y, pick = domain_of(one), domain_of(other), min if name == "min" else max
    likely = pick(x.ends[0], y.ends[0]), pick(x.ends[1], y.ends[1])
    low, high = pick(x.low, y.low), pick(x.high, y.high)
    kind = Domain(low, high, has_flags=x.has_flags or y.has_flags, likely=likely)
    return b.emit("select", kind, takes_other, other, one)


def compare(b: Builder, name: str, one: Operand, other: Operand) -> Operand:
    """By "eq", "ne", "lt" or "le"."""
    if isinstance(one, Static) and isinstance(other, Static):
        return Static(bool(constant(b, getattr(operator, name), one.value, other.value).value))
    if is_real(one) or is_real(other):
        return b.flag(f"real_{name}", real(b, one), real(b, other))
    x, y = domain_of(one), domain_of(other)
    if name in ("eq", "ne"):
        require_unlike(b, x, y)
        if max(x.low, y.low, LEAST) > min(x.high, y.high, MOST) and set(x.symbols).isdisjoint(
            y.symbols
        ):
            return Static(name == "ne")
    elif not _are_words(x, y):
        if not (x.has_numbers or y.has_numbers):
            return _by_rank(b, name, one, other)
        one, other = whole(b, one), whole(b, other)
        holds = getattr(operator, name)
        if holds(x.high, y.low) or not holds(x.low, y.high):
            return Static(holds(x.high, y.low))
    return b.flag(name, one, other)


def _by_rank(b: Builder, name: str, one: Operand, other: Operand) -> Operand:
    """Symbols that are all in one order, such as pairs, are compared by their places in it."""
    symbols = (domain_of(one) | domain_of(other)).symbols
    with contextlib.suppress(TypeError):
        order = sorted(symbols, key=lambda symbol: symbol.value)
        if all(low.value < high.value for low, high in itertools.pairwise(order)):
            return compare(b, name, find(b, one, order), find(b, other, order))
    return tabulated(b, getattr(operator, name), one, other)


def require_unlike(b: Builder, *domains: Domain) -> None:
    """Decline symbols that Python finds equal, as it does a str Enum's member and its word."""
    symbols = dict.fromkeys(symbol for domain in domains for symbol in domain.symbols)
    values = [symbol.value for symbol in symbols if is_fixed(symbol.value)]
    if len({*values}) < len(values) or any(isinstance(value, Number) for value in values):
        b.refuse("this compares values that are equal but of different kinds: keep to one kind")


def _are_words(*domains: Domain) -> bool:
    """Words are numbered by the alphabet."""
    return all(not d.has_numbers and all(type(s.value) is str for s in d.symbols) for d in domains)


def negated(b: Builder, flag: Operand) -> Operand:
    return compare(b, "eq", flag, ZERO)


def is_true(b: Builder, value: Operand) -> Operand:
    if isinstance(value, Static):
        return TRUE if value.value else FALSE
    if is_real(value) or not value.type.symbols:
        return (
            value
            if not is_real(value) and value.type.within(0, 1)
            else compare(b, "ne", value, ZERO)
        )
    empty = (ZERO, *(symbol for symbol in value.type.symbols if not symbol.value))
    return compare(b, "lt", find(b, value, empty), ZERO)


def find(b: Builder, value: Operand, among: Sequence[Static]) -> Operand:
    """The first place of a scalar among some constants, or -1."""
    if isinstance(value, Static):
        return Static(among.index(value) if value in among else -1)
    if is_real(value):
        b.refuse(A_FRACTION)
    require_unlike(b, value.type, Domain.of((*among,)))
    own = value.type.values()
    is_sure = own is not None and set(own) <= set(among)
    return b.emit("find", Domain(0 if is_sure else -1, len(among) - 1), value, detail=tuple(among))


def picked(b: Builder, place: Operand, constants: Sequence[Static]) -> Operand:
    """The place has been checked."""
    if isinstance(place, Static):
        return constants[place.value]
    possible = tuple(constants[max(0, place.type.low) : place.type.high + 1])
    if len(set(possible)) == 1:
        return possible[0]
    values = [one.value for one in possible]
    if any(isinstance(v, float) for v in values) and all(
        isinstance(v, int | float) for v in values
    ):
        within = range(place.type.low, place.type.high + 1)
        reals = [Static(float(one.value if n in within else 0)) for n, one in enumerate(constants)]
        return b.emit("pick", REAL, place, detail=tuple(reals))
    if any(isinstance(value, int) and not LEAST <= value <= MOST for value in values):
        b.refuse(OVERFLOW)
    return b.emit("pick", Domain.of(possible), place, detail=tuple(constants))


def tabulated(
    b: Builder, function: Callable[..., Any], *args: Value, is_safe: bool = False
) -> Operand:
    """Any Python function of some scalars, by a table of all its cases.

    If it `is_safe`, the cases in which it fails are known not to come up.
    """
    if all(isinstance(arg, Static) for arg in args):
        return constant(b, function, *(arg.value for arg in args))
    cases = [_cases(arg) for arg in args]
    if not all(cases) or math.prod(map(len, cases)) > _MOST_CASES:
        b.refuse(
            "this works only on constants, and on values of which there are few: choose among "
            "them with if, or index a constant tuple"
        )
    results, errors = list[Static | None](), list[Exception]()
    may_be_flag = [isinstance(arg, Register) and arg.type.has_flags for arg in args]
    for case in itertools.product(*cases):
        try:
            results.append(Static(function(*(one.value for one in case))))
            if any(may_be_flag):
                _require_same_for_flags(b, function, case, may_be_flag, results[-1])
        except Declined:
            raise
        except Exception as error:
            results.append(None)
            errors.append(error)
    if len(errors) == len(results):
        b.fail(in_words(errors[0]))
    place: Operand = ZERO
    for arg, own in zip(args, cases, strict=True):
        if isinstance(arg, Register):
            b.check(
                compare(b, "le", ZERO, found := find(b, arg, own)),
                Limit("this cannot take {}: test for it first"),
                arg,
            )
            found = narrowed(b, found, Domain(0, len(own) - 1))
            place = arithmetic(b, "add", arithmetic(b, "mul", place, Static(len(own))), found)
    if errors and not is_safe:
        shown = next(arg for arg in reversed(args) if isinstance(arg, Register))
        fine = picked(b, place, [Static(result is not None) for result in results])
        cause = (
            in_words(KeyError("?")).replace("'?'", "{}")
            if isinstance(errors[0], KeyError)
            else None
        )
        b.check(
            fine,
            cause or f"this cannot take {{}} ({type(errors[0]).__name__}): test for it first",
            shown,
        )
    some = next(result for result in results if result is not None)
    return picked(b, place, [some if result is None else result for result in results])


def _require_same_for_flags(
    b: Builder, function: Any, case: tuple[Static, ...], may_be_flag: list[bool], result: Any
) -> None:
    pairs = zip(case, may_be_flag, strict=True)
    flags = (
        bool(one.value) if is_flag and one in (ZERO, ONE) else one.value for one, is_flag in pairs
    )
    if Static(function(*flags)) != result:
        b.refuse("this tells True from 1, which compiled rules cannot: put int(...) round it")


def _cases(value: Value) -> tuple[Static, ...]:
    if isinstance(value, Static):
        return (value,)
    if not is_scalar(value):
        return ()
    own = value.type
    likely = replace(own, low=max(own.low, own.ends[0]), high=min(own.high, own.ends[1]))
    return likely.values() or own.symbols


def storable(b: Builder, number: Operand) -> Operand:
    """Return a number, once it is checked to fit a cell."""
    for pair in (number, Static(STORED.high)), (Static(STORED.low), number):
        b.check(compare(b, "le", *pair), Limit(f"{{}} {TOO_LARGE}"), number)
    return number
