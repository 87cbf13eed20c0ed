"""How large an expression can get, which says how far rare outcomes can move its mean."""

import ast
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from oddsmith.analysis.questions.expressions.scope import Name


class Growth(NamedTuple):
    """The promise that a value's `size` is at most `factor * B ** degree`.

    B is any number from 1 up that is at least the size of everything that is read.
    """

    factor: float
    degree: int = 0

    def plus(self, other: "Growth") -> "Growth":
        return Growth(self.factor + other.factor, max(self.degree, other.degree))

    def times(self, other: "Growth") -> "Growth":
        return Growth(self.factor * other.factor, self.degree + other.degree)

    def mean_limit(self, scale: Callable[[], float]) -> float:
        """Return the most that the size can be on average, if B has a tail like a waiting time's.

        For such a B, with a mean of at most `scale` from wherever it stands, the mean of B ** d is
        at most (d * scale) ** d (Khasminskii's lemma).
        """
        if not self.degree:
            return self.factor
        return self.factor * math.prod([self.degree * max(1.0, scale())] * self.degree)


_ONE = Growth(1)


def size(value: Any) -> float:
    """Return a number's distance from 0. A row's size covers its length and all of its items."""
    if isinstance(value, tuple):
        return len(value) + sum(map(size, value))
    return 0 if value is None or isinstance(value, str) else abs(float(value))


def growth_of(tree: ast.expr, name_of: Callable[[ast.expr], Name | None]) -> Growth:
    """Work out an expression's growth from its form. The factor is infinite if that cannot tell."""

    def of(node: ast.AST, bound: Mapping[str, Growth]) -> Growth:
        match node:
            case ast.Name(word) if word in bound:
                return bound[word]
            case ast.expr() if name := name_of(node):
                return Growth(2 * name.seats or 1) if name.is_share else Growth(1 + name.seats, 1)
            case ast.Subscript(inner) if (name := name_of(inner)) and name.seats:
                return _ONE if name.is_share else Growth(1, 1)
            case ast.Constant(int() | float() as constant):
                return Growth(abs(constant))
            case ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("any" | "all")):
                return _ONE
            case ast.Name():
                return _ONE
            case ast.BinOp(left, ast.Mult(), right):
                return of(left, bound).times(of(right, bound))
            case ast.BinOp(_, ast.Mod(), right):
                return of(right, bound)
            case ast.BinOp(left, ast.Div() | ast.FloorDiv(), right):
                return of(left, bound).times(Growth(_reciprocal(right, name_of))).plus(_ONE)
            case ast.GeneratorExp() | ast.ListComp() | ast.SetComp():
                length = _ONE
                for loop in node.generators:
                    items = of(loop.iter, bound)
                    bound, length = {**bound, ast.unparse(loop.target): items}, length.times(items)
                return length.times(of(node.elt, bound).plus(_ONE))
        parts = [of(child, bound) for child in ast.iter_child_nodes(node)]
        together = Growth(len(parts) if isinstance(node, ast.Tuple | ast.List | ast.Set) else 0)
        for part in parts:
            together = together.plus(part)
        match node:
            case ast.Call(ast.Name("range")):
                return together.times(together.plus(_ONE))
        return together

    return of(tree, {})


def _reciprocal(divisor: ast.expr, name_of: Callable[[ast.expr], Name | None]) -> float:
    """Return the most that 1 over a divisor can be. A whole one is at least 1, or has no value."""
    if isinstance(divisor, ast.Constant) and isinstance(divisor.value, float) and divisor.value:
        return float(1 / Fraction(str(divisor.value)))
    for part in ast.walk(divisor):
        name = name_of(part) if isinstance(part, ast.expr) else None
        is_decimal = isinstance(part, ast.Constant) and isinstance(part.value, float)
        if is_decimal or isinstance(part, ast.Div) or (name and name.may_be_fraction):
            return math.inf
    return 1
