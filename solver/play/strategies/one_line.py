"""A strategy that is typed in one line, such as `hold if total >= 20 else roll`.

It is read as a formula over whole columns of positions, and is never run as code.
"""

import ast
import functools
import itertools
import operator
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.runtime.errors import OddsmithError, quote, unknown
from oddsmith.solver.runtime.parsing import tidy

_EXAMPLE, _LONGEST = '"hold if total >= 20 else roll"', 500
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: np.true_divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.USub: operator.neg,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FOLDS: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum, "sum": np.add}


class OneLine(NamedTuple):
    """This is a strategy as a list of actions, each with the condition for taking it."""

    text: str
    cases: Sequence[tuple[str, ast.expr]]

    def preference(
        self, columns: Mapping[str, Any], by_seat: Collection[str], actions: Sequence[str]
    ) -> list[tuple[str, Any]]:
        """Return each action with where it is wanted.

        The `columns` are what a strategy function sees, of which some go `by_seat`.
        """
        formulas = _Formulas(columns, by_seat)
        with np.errstate(all="ignore"):
            return [(_action(own, actions), formulas.holds(one)) for own, one in self.cases]


def is_one(text: str) -> bool:
    """Say whether some text is a strategy in one line, and not a name."""
    return bool(re.search(r"\s(if|else)\b", text, re.IGNORECASE))


def split(text: str) -> list[str]:
    """Split several strategies at their commas. One in a line may have commas of its own."""
    if not is_one(text):
        return text.split(",")
    return re.split(r""",(?!\s*\d)(?![^(\[]*[)\]])""", text)


@functools.lru_cache(maxsize=16)
def read(typed: str) -> OneLine:
    """Read a strategy in one line."""
    text = " ".join(tidy(typed).replace("≥", ">=").replace("≤", "<=").split())
    cases = []
    for part in re.split(r"\belse\b", text):
        action, *conditions = (one.strip(" ,") for one in re.split(r"\bif\b", part))
        try:
            condition = ast.parse("".join(conditions or ["True"]), mode="eval").body
        except (SyntaxError, ValueError, RecursionError):
            condition = None
        if not (action and condition) or conditions[1:] or len(text) > _LONGEST:
            raise OddsmithError(
                f"cannot read the strategy {quote(typed)}: write it as in {_EXAMPLE}"
            )
        cases.append((action.strip("\"'"), condition))
    if conditions:
        raise OddsmithError(f"the strategy {quote(typed)} needs an else, as in {_EXAMPLE}")
    return OneLine(text, cases)


def _action(typed: str, actions: Sequence[str]) -> str:
    for action in actions:
        if re.split(r"[\s_]+", tidy(action)) == re.split(r"[\s_]+", typed):
            return action
    raise unknown("action", typed, actions)


class _Formulas:
    def __init__(self, columns: Mapping[str, Any], by_seat: Collection[str]) -> None:
        self._columns = {name.lower(): one for name, one in columns.items()}
        self._by_seat = {name.lower() for name in by_seat}

    def holds(self, node: ast.expr) -> Any:
        try:
            return self._number(node).astype(bool)
        except OddsmithError:
            raise
        except (TypeError, ValueError, IndexError, OverflowError):
            raise self._refusal(node) from None

    def _number(self, node: ast.expr) -> Any:
        """A name with a value for each seat stands for that of the one who decides."""
        found = self._value(node)
        if found.ndim == 2 and len(found) == 1:
            return found[0]
        if found.ndim == 2 and ast.unparse(node) in self._by_seat:
            return found[self._columns["decider"], np.arange(found.shape[1])]
        if found.ndim > 1:
            raise OddsmithError(
                f"{ast.unparse(node)} is a row: give a place as in {ast.unparse(node)}[0], or take "
                "its sum, min or max"
            )
        return found

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() | str() as value):
                return np.asarray(value)
            case ast.Name("true" | "false" as word):
                return np.asarray(word == "true")
            case ast.Name(name):
                if name not in self._columns:
                    raise unknown("name in a strategy", name, self._columns)
                own = np.asarray(self._columns[name])
                return own.astype(np.int64) if own.dtype.kind in "biu" else own
            case ast.Subscript(row, place) if (own := self._value(row)).ndim > 1:
                return own[int(self._value(place))]
            case ast.Call(ast.Name("abs"), [one], []):
                return np.abs(self._number(one))
            case ast.Call(ast.Name(name), [one], []) if name in _FOLDS:
                return _FOLDS[name].reduce(np.atleast_2d(self._value(one)))
            case ast.Call(ast.Name(name), several, []) if name in _FOLDS:
                return np.asarray(functools.reduce(_FOLDS[name], map(self._number, several)))
            case ast.UnaryOp(sign, one) if type(sign) in _OPERATORS:
                return np.asarray(_OPERATORS[type(sign)](self._number(one)))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return np.asarray(_OPERATORS[type(sign)](self._number(left), self._number(right)))
            case ast.BoolOp(sign, several):
                return np.asarray(
                    functools.reduce(_OPERATORS[type(sign)], map(self._number, several))
                )
            case ast.Compare(left, signs, others) if {*map(type, signs)} <= _OPERATORS.keys():
                sides = itertools.pairwise(map(self._number, [left, *others]))
                each = (
                    _OPERATORS[type(sign)](*pair) for sign, pair in zip(signs, sides, strict=True)
                )
                return np.asarray(functools.reduce(np.logical_and, each))
        raise self._refusal(node)

    def _refusal(self, node: ast.expr) -> OddsmithError:
        return OddsmithError(
            f"a strategy in one line cannot work out {quote(ast.unparse(node))}: use names, "
            "numbers, + - * /, comparisons, and, or, not, abs, min, max and sum"
        )
