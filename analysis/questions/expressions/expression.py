"""An expression: what it reads, how far each count matters, and its value in an outcome."""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from oddsmith.analysis.questions.expressions import values
from oddsmith.analysis.questions.expressions.growth import Growth, growth_of
from oddsmith.analysis.questions.expressions.parsing import KEYWORD_MARK, parsed
from oddsmith.analysis.questions.expressions.scope import Each, Key, Name, Scope, identifier
from oddsmith.solver.runtime.errors import OddsmithError, counted, either, quote

Read = Mapping[Key, Any]
_Value = Callable[[Read], Any]
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_LANGUAGE = (
    "use numbers, tuples, + - * / // %, comparisons, and, or, not, in, if, generators, .count, "
    + either(values.FUNCTIONS, "and")
)
_FOLDS = "min", "max", "sum", "len"
_MOST_LOOPS = 3


class Expression:
    """A typed expression, which is called with what was read in an outcome to give its value."""

    def __init__(self, text: object, scope: Scope, is_condition: bool = False) -> None:
        self.text, self._scope = " ".join(str(text).split()), scope
        self.caps: dict[Key, float] = {}
        """All that it reads. A count beyond its cap makes no difference."""
        self._loop_variables: list[str] = []
        """Those that are bound in the part that is being compiled."""
        self._tree = tree = parsed(text, scope.names)
        self._is_truth = is_condition or self._joins_happenings(tree)
        self._value = self._truth(tree) if self._is_truth else self._compiled(tree)

    @property
    def growth(self) -> Growth:
        """How large its value can get."""
        return Growth(1) if self._is_truth else growth_of(self._tree, self._name)

    @property
    def is_condition(self) -> bool:
        """Whether it has the form of a condition."""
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
        """Return its value in one outcome, or raise `NoValue` if it has none there."""
        try:
            return values.frozen(self._value(read))
        except values.Mismatch as error:
            raise OddsmithError(f"in {quote(self.text)}, {error}") from None

    def _joins_happenings(self, node: ast.expr) -> bool:
        """Say whether it is like `bust and win`, which asks whether things happen."""

        def is_happening(part: ast.expr) -> bool:
            name = self._name(part.value if isinstance(part, ast.Subscript) else part)
            match part:
                case ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("any" | "all")):
                    return True
            if name:
                return name.grows or (name.is_share and not name.may_be_fraction)
            return self._joins_happenings(part)

        return isinstance(node, ast.BoolOp) and all(map(is_happening, node.values))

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
                collect = values.COLLECTORS[type(node)]
                return _applied(lambda *found: collect(found), *map(self._compiled, items))
            case ast.ListComp() | ast.SetComp():
                return self._comprehension(node)
            case ast.GeneratorExp() | ast.Call(ast.Name("range")):
                raise OddsmithError(
                    f"{quote(ast.unparse(node))} can only be gone through: put it after in, or "
                    "inside sum, any, all, min, max, set or sorted"
                )
            case ast.IfExp(test, chosen, otherwise):
                holds, one, other = self._truth(test), *map(self._compiled, (chosen, otherwise))
                return lambda read: (one if holds(read) else other)(read)
            case ast.UnaryOp(ast.Not(), inner):
                return _applied(lambda holds: not holds, self._truth(inner))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, inner):
                factor = -1 if isinstance(sign, ast.USub) else 1
                return _applied(lambda one: factor * values.number(one), self._compiled(inner))
            case ast.BoolOp(link, parts):
                return _first_to_settle(isinstance(link, ast.Or), [*map(self._compiled, parts)])
            case ast.BinOp(left, sign, right) if type(sign) in values.OPERATORS:
                sides = (self._compiled(side, cap) for side in (left, right))
                return _applied(values.OPERATORS[type(sign)], *sides)
            case ast.Compare(_, signs) if all(type(sign) in values.OPERATORS for sign in signs):
                return self._comparison(node)
            case ast.Subscript(inner, ast.Slice(lower, upper, step)):
                if (name := self._name(inner)) and name.seats:
                    raise OddsmithError("seats count from 1, so they cannot be sliced: name each")
                ends = (self._compiled(end) if end else _nothing for end in (lower, upper, step))
                return _applied(
                    values.item, self._compiled(inner), _applied(values.slice_of, *ends)
                )
            case ast.Subscript(inner, place) if (name := self._name(inner)) and name.seats:
                return self._of_a_seat(name, ast.unparse(inner), place, cap)
            case ast.Subscript(inner, place):
                return _applied(values.item, self._compiled(inner), self._compiled(place))
            case ast.Name(word) if word in self._loop_variables:
                return lambda read: read[_loop_key(word)]
            case _ if name := self._name(node):
                return self._reading((name.source, None), cap)
            case ast.Name(word) if word in _TRUTHS:
                return lambda read: _TRUTHS[word]
            case ast.Name(word) if word in self._scope.words:
                return lambda read: word
            case ast.Name(word):
                raise self._scope.unknown(word, [*self._scope.words, *values.FUNCTIONS])
            case ast.Call(ast.Attribute(ast.GeneratorExp())):
                raise _unsupported(node)
            case ast.Call(ast.Attribute(inner, "count"), [wanted], []):
                return self._count(inner, wanted)
            case ast.Call(ast.Attribute(inner, "values"), [], []):
                return _applied(values.values_of, self._compiled(inner))
            case ast.Attribute(inner, word) if not word.startswith("_"):
                return _applied(lambda record: values.part(record, word), self._compiled(inner))
            case ast.Call(ast.Name(function), [_, *_]) if function in values.FUNCTIONS:
                return self._call(function, node, cap)
        raise _unsupported(node)

    def _truth(self, node: ast.expr) -> _Value:
        """Compile a part of which it matters only whether it is true."""
        if isinstance(node, ast.BoolOp):
            return _first_to_settle(isinstance(node.op, ast.Or), [*map(self._truth, node.values)])
        return _applied(values.truth, self._compiled(node, 1))

    def _comprehension(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> _Value:
        collect, each = values.COLLECTORS[type(node)], self._loop(node.elt, node.generators)
        return lambda read: collect([*each(read)])

    def _loop(
        self, element: ast.expr, loops: Sequence[ast.comprehension]
    ) -> Callable[[Read], Iterator[Any]]:
        """Compile the items of a comprehension."""
        if not loops:
            value = self._compiled(element)
            return lambda read: iter([value(read)])
        loop, *inner = loops
        if not isinstance(loop.target, ast.Name) or loop.is_async:
            raise _unsupported(loop.target)
        if len(self._loop_variables) == _MOST_LOOPS:
            raise OddsmithError(f"loops go up to {_MOST_LOOPS} deep: use fewer")
        items, key = self._row(loop.iter), _loop_key(loop.target.id)
        self._loop_variables.append(loop.target.id)
        tests, following = [*map(self._truth, loop.ifs)], self._loop(element, inner)
        self._loop_variables.pop()

        def each(read: Read) -> Iterator[Any]:
            within = {**read}
            for within[key] in values.row(items(read)):
                if all(test(within) for test in tests):
                    yield from following(within)

        return each

    def _word(self, word: str) -> _Value:
        if (plain := identifier(word)) not in self._scope.words:
            known = either(self._scope.words or ["a name without quotes"])
            raise OddsmithError(f"nothing here shows the word {quote(word)}: use {known}")
        return lambda read: plain

    def _name(self, node: ast.expr) -> Name | None:
        match node:
            case ast.Name(word) if word in self._loop_variables:
                return None
            case ast.Name(word) if word not in _TRUTHS or word in self._scope.names:
                is_word = word in self._scope.words and word not in self._scope.names
                return None if is_word else self._scope.find(word.removesuffix(KEYWORD_MARK))
            case ast.Call(ast.Name(function), [ast.Constant(str() | int() as text)], []):
                return (find := self._scope.quoted.get(function)) and find(str(text))
        return None

    def _reading(self, key: Key, cap: float = math.inf) -> _Value:
        self.caps[key] = max(cap, self.caps.get(key, 0))
        return lambda read: values.Row(found) if type(found := read[key]) is tuple else found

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
        return _applied(lambda *found: values.Row(found), *each)

    def _row(self, node: ast.expr, cap: float = math.inf) -> _Value:
        """Compile a part that is gone through, item by item."""
        match node:
            case ast.GeneratorExp():
                return self._comprehension(node)
            case ast.Call(ast.Name("range"), [_, *_]):
                return self._call("range", node, cap)
        name = self._name(node)
        return self._by_seat(name, cap) if name and name.seats else self._compiled(node)

    def _count(self, items: ast.expr, wanted: ast.expr) -> _Value:
        if (name := self._name(items)) and name.is_folded and not self._reads(wanted):
            face = self._checked(_applied(values.single, self._compiled(wanted)))({})
            return self._reading(((name.source, face), None))
        return _applied(values.count, self._row(items), self._compiled(wanted))

    def _call(self, function: str, call: ast.Call, cap: float) -> _Value:
        (first, *more), apply = call.args, values.FUNCTIONS[function]
        if len(call.args) > values.MOST_ARGUMENTS.get(function, 1):
            raise OddsmithError(f"{function} takes one thing: put several in brackets, as a tuple")
        if call.keywords:
            keyword, *others = call.keywords
            if more or others or keyword.arg != values.KEYWORDS.get(function, ""):
                raise _unsupported(keyword)
            sides = self._row(first), self._compiled(keyword.value)
            return _applied(lambda items, given: apply(items, **{str(keyword.arg): given}), *sides)
        is_generator = isinstance(first, ast.GeneratorExp)
        if more or function in ("abs", "range") or (function == "len" and is_generator):
            return _applied(apply, *(self._compiled(one, cap) for one in call.args))
        name = self._name(first)
        if name and name.is_folded and function in _FOLDS:
            return self._reading(((name.source, function), None))
        if name and name.grows and function == "sum":
            return self._compiled(first, cap)
        if function in ("sum", "any", "all") and (folded := self._folded_loop(function, first)):
            return folded
        return _applied(apply, self._row(first, cap))

    def _folded_loop(self, function: str, node: ast.expr) -> _Value | None:
        """Compile a loop over dice that looks at one at a time, so that the row is not needed."""
        if not isinstance(node, ast.GeneratorExp | ast.ListComp) or node.generators[1:]:
            return None
        (loop,), target = node.generators, ast.unparse(node.generators[0].target)
        parts = [part for one in (node.elt, *loop.ifs) for part in ast.walk(one)]
        is_plain = all(
            part.id == target if isinstance(part, ast.Name) else not _may_lack_a_value(part)
            for part in parts
        )
        if not ((name := self._name(loop.iter)) and name.is_folded and is_plain):
            return None
        self._loop_variables.append(target)
        tests, value = [*map(self._truth, loop.ifs)], self._compiled(node.elt)
        self._loop_variables.pop()

        def of_a_die(read: Read) -> Any:
            if not all(test(read) for test in tests):
                return 0
            if function == "sum":
                return values.number(value(read))
            return int(values.truth(value(read)) == (function == "any"))

        checked = self._checked(of_a_die)
        each = Each(lambda face: checked({_loop_key(target): face}))
        total = self._reading(((name.source, each), None))
        if function == "sum":
            return total
        return _applied(bool if function == "any" else operator.not_, total)

    def _comparison(self, node: ast.Compare) -> _Value:
        sides, tests = [node.left, *node.comparators], []
        for left, sign, right in zip(sides, node.ops, sides[1:], strict=False):
            if isinstance(sign, ast.In | ast.NotIn):
                if (name := self._name(right)) and name.is_folded:
                    test = bool if isinstance(sign, ast.In) else operator.not_
                    tests.append(_applied(test, self._count(right, left)))
                    continue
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
        numbers = found if isinstance(found, tuple | list | frozenset) else (found,)
        return max([0, *(math.ceil(n) + beyond for n in numbers if isinstance(n, int | Fraction))])

    def _reads(self, node: ast.expr) -> bool:
        """Say whether it can have different values, as it reads the game or a loop's variable."""
        return any(
            self._name(part) or (isinstance(part, ast.Name) and part.id in self._loop_variables)
            for part in ast.walk(node)
            if isinstance(part, ast.expr)
        )

    def _constant(self, node: ast.expr) -> Any:
        return self._checked(self._row(node))({})

    def _checked(self, value: _Value) -> _Value:
        """Wrap a part that must have a value, so that it is refused if it has none."""

        def checked(read: Read) -> Any:
            try:
                return value(read)
            except (values.Mismatch, values.NoValue) as error:
                raise OddsmithError(f"in {quote(self.text)}, {error}") from None

        return checked

    def _grows(self, node: ast.expr) -> bool:
        """Whether it is made of counts in such a way that capping them only caps it."""
        match node:
            case ast.Constant(int(whole)):
                return whole >= 0
            case ast.BinOp(left, ast.Add(), right):
                return self._grows(left) and self._grows(right)
            case ast.Subscript(inner):
                return self._grows(inner)
            case ast.Call(ast.Name("min" | "max" | "sum"), parts, []):
                return all(map(self._grows, parts))
        return bool((name := self._name(node)) and name.grows)


def _applied(function: Callable[..., Any], *parts: _Value) -> _Value:
    return lambda read: function(*[part(read) for part in parts])


def _first_to_settle(settles_if: bool, parts: Sequence[_Value]) -> _Value:
    """Compile `or` or `and`, which give the first operand that decides the matter, or the last."""

    def value(read: Read) -> Any:
        for part in parts[:-1]:
            if values.truth(found := part(read)) == settles_if:
                return found
        return parts[-1](read)

    return value


def _may_lack_a_value(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod):
        return not isinstance(node.right, ast.Constant)
    return isinstance(node, ast.Subscript)


def _loop_key(variable: str) -> Key:
    return ("loop", variable), None


def _nothing(read: Read) -> None:
    return None


def _unsupported(node: ast.AST) -> OddsmithError:
    return OddsmithError(f"{quote(ast.unparse(node))} cannot be part of a question: {_LANGUAGE}")
