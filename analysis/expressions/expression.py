"""An expression: what it reads, how far each count matters, and its value in an outcome."""

import ast
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from oddsmith.analysis.expressions import values
from oddsmith.analysis.expressions.parsing import KEYWORD_MARK, parsed
from oddsmith.analysis.expressions.scope import Key, Name, Scope, identifier
from oddsmith.solver.runtime.errors import OddsmithError, counted, either, quote

Read = Mapping[Key, Any]
_Value = Callable[[Read], Any]
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_LANGUAGE = (
    "use numbers, tuples, + - * / // %, comparisons, and, or, not, in, abs, min, max, sum, len "
    "and .count"
)


class Expression:
    def __init__(self, text: object, scope: Scope, is_condition: bool = False) -> None:
        self.text, self._scope = " ".join(str(text).split()), scope
        self.caps: dict[Key, float] = {}
        """All that it reads. A count beyond its cap makes no difference."""
        tree = parsed(text, scope.names)
        self._value = self._truth(tree) if is_condition else self._compiled(tree)
        self._tree = tree

    @property
    def is_condition(self) -> bool:
        """By its form."""
        is_denial = isinstance(self._tree, ast.UnaryOp) and isinstance(self._tree.op, ast.Not)
        return is_denial or isinstance(self._tree, ast.Compare | ast.BoolOp)

    def shortfall(self, read: Read, node: ast.expr | None = None) -> float:
        """How far a condition is from holding: for a comparison, as a part of its limit."""
        if self._truth(node := node or self._tree)(read):
            return 0.0
        match node:
            case ast.BoolOp(link, parts):
                each = [self.shortfall(read, part) for part in parts]
                return sum(each) if isinstance(link, ast.And) else min(each)
            case ast.Compare(left, [sign], [right]) if not isinstance(sign, ast.In | ast.NotIn):
                one, other = (
                    float(values.number(self._compiled(side)(read))) for side in (left, right)
                )
                return abs(one - other) / (abs(other if self._reads(left) else one) or 1)
            case ast.Compare(left, [_, _, *_] as signs, rest):
                pairs = zip([left, *rest], signs, rest, strict=False)
                return sum(
                    self.shortfall(read, ast.Compare(a, [sign], [b])) for a, sign, b in pairs
                )
        return 1.0

    def __call__(self, read: Read) -> Any:
        """Raises `NoValue` where it has none."""
        try:
            found = self._value(read)
        except values.Mismatch as error:
            raise OddsmithError(f"in {quote(self.text)}, {error}") from None
        return found[0] if isinstance(found, tuple) and len(found) == 1 else found

    def _compiled(self, node: ast.expr, cap: float = math.inf) -> _Value:
        """With a `cap`, all values from there up are as good as each other."""
        cap = cap if self._grows(node) else math.inf
        match node:
            case ast.Constant(bool() | int() as whole):
                return lambda read: whole
            case ast.Constant(float(real)) if math.isfinite(real):
                exact = Fraction(str(real))
                return lambda read: exact
            case ast.Constant(str(word)):
                return self._word(word)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return _applied(lambda *found: found, *map(self._compiled, items))
            case ast.UnaryOp(ast.Not(), inner):
                return _applied(lambda holds: not holds, self._truth(inner))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, inner):
                factor = -1 if isinstance(sign, ast.USub) else 1
                return _applied(lambda one: factor * values.number(one), self._compiled(inner))
            case ast.BoolOp(link, parts):
                tests, join = [*map(self._truth, parts)], all if isinstance(link, ast.And) else any
                return lambda read: join(test(read) for test in tests)
            case ast.BinOp(left, sign, right) if type(sign) in values.OPERATORS:
                sides = (self._compiled(side, cap) for side in (left, right))
                return _applied(values.OPERATORS[type(sign)], *sides)
            case ast.Compare(_, signs) if all(type(sign) in values.OPERATORS for sign in signs):
                return self._comparison(node)
            case ast.Subscript(inner, place) if (name := self._name(inner)) and name.seats:
                return self._of_a_seat(name, ast.unparse(inner), place, cap)
            case ast.Subscript(inner, place):
                return _applied(values.item, self._compiled(inner), self._compiled(place))
            case _ if name := self._name(node):
                return self._reading((name.source, None), cap)
            case ast.Name(word) if word in _TRUTHS:
                return lambda read: _TRUTHS[word]
            case ast.Name(word) if word in self._scope.words:
                return lambda read: word
            case ast.Name(word):
                raise self._scope.unknown(word, [*self._scope.words, *values.FUNCTIONS])
            case ast.Call(ast.Attribute(inner, "count"), [wanted], []):
                if (name := self._name(inner)) and name.is_folded and not self._reads(wanted):
                    return self._reading(((name.source, self._constant(wanted)), None))
                return _applied(values.count, self._row(inner), self._compiled(wanted))
            case ast.Call(ast.Name(function), [first, *more], []) if function in values.FUNCTIONS:
                return self._call(function, first, more, cap)
        raise OddsmithError(f"{quote(ast.unparse(node))} cannot be part of a question: {_LANGUAGE}")

    def _truth(self, node: ast.expr) -> _Value:
        return _applied(lambda found: bool(values.number(found)), self._compiled(node, 1))

    def _word(self, word: str) -> _Value:
        if (plain := identifier(word)) not in self._scope.words:
            known = either(self._scope.words or ["a name without quotes"])
            raise OddsmithError(f"nothing here shows the word {quote(word)}: use {known}")
        return lambda read: plain

    def _name(self, node: ast.expr) -> Name | None:
        match node:
            case ast.Name(word) if word not in _TRUTHS or word in self._scope.names:
                is_word = word in self._scope.words and word not in self._scope.names
                return None if is_word else self._scope.find(word.removesuffix(KEYWORD_MARK))
            case ast.Call(ast.Name(function), [ast.Constant(str() | int() as text)], []):
                return (find := self._scope.quoted.get(function)) and find(str(text))
        return None

    def _reading(self, key: Key, cap: float = math.inf) -> _Value:
        self.caps[key] = max(cap, self.caps.get(key, 0))
        return lambda read: read[key]

    def _of_a_seat(self, name: Name, text: str, place: ast.expr, cap: float) -> _Value:
        def checked(seat: Any) -> int:
            if (seat := values.number(seat)) not in range(1, name.seats + 1):
                raise OddsmithError(
                    f"there is no {text.removesuffix(KEYWORD_MARK)}[{seat}]: seats count from 1, "
                    f"and it has {counted(name.seats, 'seat')}"
                )
            return int(seat) - 1

        if not self._reads(place):
            return self._reading((name.source, checked(self._constant(place))), cap)
        every, seat = self._by_seat(name, cap), self._compiled(place)
        return lambda read: every(read)[checked(seat(read))]

    def _by_seat(self, name: Name, cap: float) -> _Value:
        each = (self._reading((name.source, seat), cap) for seat in range(name.seats))
        return _applied(lambda *found: found, *each)

    def _row(self, node: ast.expr, cap: float = math.inf) -> _Value:
        name = self._name(node)
        return self._by_seat(name, cap) if name and name.seats else self._compiled(node)

    def _call(self, function: str, first: ast.expr, more: list[ast.expr], cap: float) -> _Value:
        apply, name = values.FUNCTIONS[function], self._name(first)
        if more and function not in ("min", "max"):
            raise OddsmithError(f"{function} takes one thing: put several in brackets, as a tuple")
        if more or function == "abs":
            return _applied(apply, *(self._compiled(one, cap) for one in (first, *more)))
        if name and name.is_folded:
            return self._reading(((name.source, function), None))
        if name and name.grows and function == "sum":
            return self._compiled(first, cap)
        return _applied(apply, self._row(first, cap))

    def _comparison(self, node: ast.Compare) -> _Value:
        sides, tests = [node.left, *node.comparators], []
        for left, sign, right in zip(sides, node.ops, sides[1:], strict=False):
            if isinstance(sign, ast.In | ast.NotIn):
                pair = self._compiled(left, self._above(right, 1)), self._row(right)
            else:
                is_open = isinstance(sign, ast.GtE | ast.Lt), isinstance(sign, ast.LtE | ast.Gt)
                pair = (
                    self._compiled(left, self._above(right, not is_open[0])),
                    self._compiled(right, self._above(left, not is_open[1])),
                )
            tests.append(_applied(values.OPERATORS[type(sign)], *pair))
        return lambda read: all(test(read) for test in tests)

    def _above(self, node: ast.expr, beyond: int) -> float:
        """The cap of a count that is compared with this."""
        if self._reads(node):
            return math.inf
        found = self._constant(node)
        numbers = found if isinstance(found, tuple) else (found,)
        return max([0, *(math.ceil(n) + beyond for n in numbers if isinstance(n, int | Fraction))])

    def _reads(self, node: ast.expr) -> bool:
        return any(isinstance(part, ast.expr) and self._name(part) for part in ast.walk(node))

    def _constant(self, node: ast.expr) -> Any:
        try:
            return self._compiled(node)({})
        except (values.Mismatch, values.NoValue) as error:
            raise OddsmithError(f"in {quote(self.text)}, {error}") from None

    def _grows(self, node: ast.expr) -> bool:
        """Whether it is made of counts in such a way that capping them only caps it."""
        match node:
            case ast.Constant(int(whole)):
                return whole >= 0
            case ast.BinOp(left, ast.Add(), right):
                return self._grows(left) and self._grows(right)
            case ast.Subscript(inner):
                return self._grows(inner)
            case ast.Call(ast.Name("min" | "max" | "sum"), parts):
                return all(map(self._grows, parts))
        return bool((name := self._name(node)) and name.grows)


def _applied(function: Callable[..., Any], *parts: _Value) -> _Value:
    return lambda read: function(*[part(read) for part in parts])
