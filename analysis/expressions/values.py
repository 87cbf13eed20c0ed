"""What the operators and functions do. Where Python would give a silent no, they complain."""

import ast
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from oddsmith.solver.reading.parsing import typed
from oddsmith.solver.rules.dice import rising


class Dice(tuple[Any, ...]):
    """In rising order. They equal the same faces in any order."""


class Mismatch(Exception):
    """The expression makes no sense. It has the cause and the fix."""


class NoValue(Exception):
    """The expression has no value in one outcome. It has the cause."""


def single(value: Any) -> Any:
    """One die, or the score of a player who is alone, is also a number."""
    if not isinstance(value, tuple):
        return value
    if not value:
        raise NoValue("no dice are rolled")
    if len(value) > 1:
        fix = "sum(dice), dice[0] or dice.count(6)" if isinstance(value, Dice) else "[1] after it"
        raise Mismatch(f"({typed(value)}) is several numbers: say which you mean, as with {fix}")
    return value[0]


def number(value: Any) -> Any:
    if isinstance(value := single(value), str):
        raise Mismatch(f"{value!r} is a word, not a number: compare it with ==, or count it")
    return value


def row(value: Any) -> tuple[Any, ...]:
    if not isinstance(value, tuple):
        raise Mismatch(
            f"{value} is one number, not a row: use it as it stands, and for whether it ever gets "
            "somewhere, add --until"
        )
    return value


def is_equal(one: Any, other: Any) -> bool:
    if not (isinstance(one, tuple) and isinstance(other, tuple)):
        return () not in (one, other) and bool(single(one) == single(other))
    if isinstance(one, Dice) or isinstance(other, Dice):
        return sorted(map(single, one), key=rising) == sorted(map(single, other), key=rising)
    return one == other


def count(items: Any, wanted: Any) -> int:
    return sum(is_equal(item, wanted) for item in row(items))


def item(items: Any, place: Any) -> Any:
    if (place := number(place)) != int(place):
        raise Mismatch(f"{float(place):g} is no place in a row: give a whole number")
    if not -len(row(items)) <= place < len(items):
        raise NoValue(f"the row has no place {place}, counting from 0")
    return items[int(place)]


def _of_numbers(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(one: Any, other: Any) -> Any:
        try:
            return function(number(one), number(other))
        except ZeroDivisionError:
            raise NoValue("it divides by 0") from None

    return apply


def _extreme(function: Callable[[Any], Any]) -> Callable[..., Any]:
    def apply(*values: Any) -> Any:
        if not (items := values if values[1:] else row(values[0])):
            raise NoValue("no dice are rolled")
        return function(map(number, items))

    return apply


OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: _of_numbers(operator.add),
    ast.Sub: _of_numbers(operator.sub),
    ast.Mult: _of_numbers(operator.mul),
    ast.Div: _of_numbers(lambda one, other: Fraction(one) / other),
    ast.FloorDiv: _of_numbers(operator.floordiv),
    ast.Mod: _of_numbers(operator.mod),
    ast.Lt: _of_numbers(operator.lt),
    ast.LtE: _of_numbers(operator.le),
    ast.Gt: _of_numbers(operator.gt),
    ast.GtE: _of_numbers(operator.ge),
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
}
