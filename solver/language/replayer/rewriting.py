"""Rewriting functions so that all which matters at a pause is in their variables.

In `kept + self.roll(d6)`, `kept` waits on the interpreter's stack while the die is rolled, as do a
loop's iterator and a comprehension's items so far. Each gets a variable here, which is read again
once the pause is over. What is left as it was still runs; its pauses are only never merged.
"""

import ast
import itertools
from collections.abc import Collection, Iterator
from typing import Any

from oddsmith.solver.language.compiler.source import Comprehension, names_bound, sets_variables
from oddsmith.solver.language.rules.base import PAUSING

HOOKS = "<hooks>"
"""This constant stands for an object with `enter`, `iter`, `next`, `in_order` and `end`."""
CALLEE = "<callee>"
"""The variable that has what is being called, to tell whether the next frame is its own."""
HELD, LOOP, ITEMS = "held", "loop", "<items>"
"""A variable that is added here is named by one of the first two, a space and a number."""
Function = ast.FunctionDef | ast.Lambda
Slot = tuple[Any, str | int]
"""Where an expression stands: in a node's attribute, or at a place in a list."""

_GATHERED = {
    ast.ListComp: ("[]", "MADE.append(ITEM)"),
    ast.SetComp: ("{*()}", "MADE.add(ITEM)"),
    ast.DictComp: ("{}", "MADE.update([ITEM])"),
    "sum": ("0", "MADE += ITEM"),
    "any": ("False", "if ITEM: return True"),
    "all": ("True", "if not ITEM: return False"),
    "max": ("()", "MADE = (max((*MADE, ITEM)),)"),
}
"""For a comprehension, or a generator in a call: what it starts as, and how it takes an item."""
_READING_ALL = {"list", "tuple", "set", "frozenset", "sorted", "dict", "Counter", "join", "extend"}
_READING_ALL |= {"sum", "max", "min"}


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes within one that run when it does."""
    waiting = [*ast.iter_child_nodes(node)]
    while waiting:
        yield (part := waiting.pop())
        waiting += () if isinstance(part, Function | ast.ClassDef) else ast.iter_child_nodes(part)


def _functions(node: ast.AST, outer: frozenset[str]) -> Iterator[tuple[Function, frozenset[str]]]:
    """Yield each function within a node, with its variables and those of the ones around it."""
    for part in _parts(node):
        if isinstance(part, Function):
            own = outer | names_bound(part)
            own |= {one.name for one in _parts(part) if isinstance(one, ast.FunctionDef)}
            yield from [*_functions(part, own), (part, own)]
        elif isinstance(part, ast.ClassDef):
            yield from _functions(part, outer)


def _may_pause(node: ast.AST, pausing: Collection[str], variables: Collection[str]) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Constant())):
            return False
        case ast.Call(ast.Name(name)):
            return name in pausing or name in variables
        case ast.Call(ast.Attribute(attr=name)) | ast.Attribute(attr=name):
            return (name if isinstance(node, ast.Call) else f"@{name}") in pausing
    return isinstance(node, ast.Call | ast.Yield | ast.YieldFrom)


def pausing_names(trees: Collection[ast.Module]) -> frozenset[str]:
    """Return the names of the functions that may pause. A property's is also there after an @."""
    functions = [pair for tree in trees for pair in _functions(tree, frozenset())]
    found, known = {*PAUSING}, 0
    while known < (known := len(found)):
        for node, variables in functions:
            if (
                isinstance(node, ast.FunctionDef)
                and node.name not in found
                and any(_may_pause(part, found, variables) for part in _parts(node))
            ):
                is_property = "property" in ast.dump(ast.List(node.decorator_list))
                found |= {node.name, "@" * is_property + node.name}
    return frozenset(found)


def rewrite(tree: ast.Module, pausing: frozenset[str]) -> None:
    """Rewrite, in place, each function of a module that may pause."""
    for node, variables in [*_functions(tree, frozenset())]:
        _Rewriter(pausing, variables).function(node)
    ast.fix_missing_locations(tree)


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _set(name: str, value: ast.expr) -> ast.NamedExpr:
    return ast.NamedExpr(ast.Name(name, ast.Store()), value)


def _hook(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Constant(HOOKS), name, ast.Load())


def _get(slot: Slot) -> Any:
    holder, key = slot
    return holder[key] if isinstance(key, int) else getattr(holder, key)


def _put(slot: Slot, node: ast.expr) -> None:
    holder, key = slot
    holder.__setitem__(key, node) if isinstance(key, int) else setattr(holder, key, node)


def _operands(node: ast.AST) -> Iterator[Slot]:
    """Yield where the operands of a node stand, in the order in which Python works them out."""
    slots: list[Slot] = []
    if isinstance(node, ast.Dict):
        slots = [(own, n) for n in range(len(node.keys)) for own in (node.keys, node.values)]
    for name, own in () if slots else ast.iter_fields(node):
        slots += [(own, n) for n in range(len(own))] if isinstance(own, list) else [(node, name)]
    for slot in slots:
        part = _get(slot)
        is_method = isinstance(part, ast.Attribute) and slot == (node, "func")
        is_format = isinstance(part, ast.JoinedStr) and slot == (node, "format_spec")
        if is_method or is_format or isinstance(part, ast.keyword | ast.Slice | ast.FormattedValue):
            yield from _operands(part)
        elif isinstance(part, ast.Starred):
            # Its items are taken at once, before any later operand can change them.
            if isinstance(node, ast.Call) or len(slots) > 2:
                part.value = ast.Tuple([ast.Starred(part.value, ast.Load())], ast.Load())
            yield part, "value"
        elif isinstance(part, ast.expr):
            yield slot


class _Rewriter:
    def __init__(self, pausing: frozenset[str], variables: frozenset[str]) -> None:
        self._pausing, self._variables = pausing, {*variables}
        self._numbers, self._hoisted = itertools.count(), list[ast.stmt]()
        self._may_hoist, self._unsteady = False, set[str]()

    def function(self, node: Function) -> None:
        if not any(map(self._pauses, node.body if isinstance(node.body, list) else [node.body])):
            return
        for part in _parts(node):
            if isinstance(part, ast.For | ast.comprehension):
                part.iter = ast.copy_location(
                    ast.Call(_hook("in_order"), [part.iter], []), part.iter
                )
        # These may be set while an operand that reads them waits.
        shared = {
            name for part in ast.walk(node) if isinstance(part, ast.Nonlocal) for name in part.names
        }
        self._unsteady = shared | {
            one.target.id for one in _parts(node) if isinstance(one, ast.NamedExpr)
        }
        if isinstance(node, ast.Lambda):
            node.body = self._expression(node.body)
        else:
            self._may_hoist = not shared
            node.body = self._block(node.body)
            node.body[:0] = self._hoisted

    def _pauses(self, node: ast.AST) -> bool:
        parts = () if isinstance(node, Function | ast.ClassDef) else [node, *_parts(node)]
        return any(_may_pause(part, self._pausing, self._variables) for part in parts)

    def _variable(self, stem: str = HELD) -> str:
        return f"{stem} {next(self._numbers)}"

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [
            ast.copy_location(new, old)
            for old in statements
            for new in (self._statement(old) if self._pauses(old) else [old])
        ]

    def _statement(self, node: Any) -> list[ast.stmt]:
        match node:
            case ast.For():
                return self._loop(node)
            case ast.AugAssign():
                return self._update(node)
            case ast.Assign([ast.Subscript() | ast.Attribute() as target]) if self._pauses(target):
                value = self._variable()
                steps = [_set(value, self._expression(node.value)), *self._held(target, True)]
                return [*map(ast.Expr, steps), ast.Assign([target], _name(value))]
            case ast.With() | ast.Delete():
                return [node]
        for name in "test", "value", "subject", "exc":
            if isinstance(own := getattr(node, name, None), ast.expr):
                setattr(node, name, self._expression(own))
        # A `finally` block may have a result waiting for it, so it is left as it is.
        for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for name in "body", "orelse":
                if hasattr(part, name):
                    setattr(part, name, self._block(getattr(part, name)))
        return [node]

    def _loop(self, node: ast.For) -> list[ast.stmt]:
        loop, item = self._variable(LOOP), self._variable()
        start = _set(loop, ast.Call(_hook("iter"), [self._expression(node.iter)], []))
        step = ast.Call(_hook("next"), [_set(CALLEE, _name(loop)), _hook("end")], [])
        test = ast.Compare(_set(item, ast.copy_location(step, node)), [ast.IsNot()], [_hook("end")])
        body = [ast.Assign([node.target], _name(item)), *self._block(node.body)]
        return [ast.Expr(start), ast.While(test, body, self._block(node.orelse))]

    def _update(self, node: ast.AugAssign) -> list[ast.stmt]:
        target, change = node.target, self._variable()
        steps = [] if isinstance(target, ast.Name) else self._held(target, True)
        calls = (one.func for one in ast.walk(node.value) if isinstance(one, ast.Call))
        only_moves = all(getattr(one, "attr", "") in ("roll", "choose", "keep") for one in calls)
        is_steady = only_moves or isinstance(target, ast.Name)
        if (is_steady and getattr(target, "id", "") not in self._unsteady) or not self._pauses(
            node.value
        ):
            # Nothing can change the target meanwhile, so it need not be remembered.
            steps.append(_set(change, self._expression(node.value)))
            return [*map(ast.Expr, steps), ast.AugAssign(target, node.op, _name(change))]
        old, read = self._variable(), type(target)(**{**vars(target), "ctx": ast.Load()})
        steps += [_set(old, read), _set(change, self._expression(node.value))]
        update = ast.AugAssign(ast.Name(old, ast.Store()), node.op, _name(change))
        return [*map(ast.Expr, steps), update, ast.Assign([target], _name(old))]

    def _expression(self, node: Any) -> ast.expr:
        if not self._pauses(node):
            return node
        match node := self._without_comprehension(node):
            case ast.BoolOp() | ast.IfExp():
                for slot in [*_operands(node)]:
                    _put(slot, self._expression(_get(slot)))
                return node
            case ast.NamedExpr():
                node.value = self._expression(node.value)
                return node
            case ast.Compare(left, [first, *signs], [middle, *rest]) if signs:
                self._unsteady.add(name := self._variable())
                pair = ast.Compare(left, [first], [_set(name, middle)])
                return self._expression(
                    ast.BoolOp(ast.And(), [pair, ast.Compare(_name(name), signs, rest)])
                )
        if isinstance(node, Comprehension):
            return node
        is_call = isinstance(node, ast.Call) and _may_pause(node, self._pausing, self._variables)
        steps = self._held(node)
        if is_call:
            entered = ast.copy_location(ast.Call(_hook("enter"), [node.func], []), node)
            node.func = _set(CALLEE, entered)
        if not steps:
            return node
        every = ast.Tuple([*steps, node], ast.Load())
        return ast.Subscript(every, ast.Constant(-1), ast.Load())

    def _held(self, node: ast.AST, is_target: bool = False) -> list[ast.expr]:
        """Move a node's operands into variables, up to the last that may pause; or else all."""
        slots, steps = [*_operands(node)], list[ast.expr]()
        while slots and not (is_target or self._pauses(_get(slots[-1]))):
            slots.pop()
        for slot in slots:
            own = _get(slot)
            is_steady = isinstance(own, ast.Name) and own.id not in self._unsteady
            if not (is_steady or isinstance(own, ast.Constant)):
                steps.append(_set(name := self._variable(), self._expression(own)))
                _put(slot, _name(name))
        return steps

    def _without_comprehension(self, node: Any) -> Any:
        """Turn one that pauses into the call of a function with a loop in it."""
        match node:
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self._gathered(node, *_GATHERED[type(node)])
            case ast.Call(function, [ast.GeneratorExp() as items, *others], keywords) if (
                self._pauses(items)
            ):
                name = getattr(function, "id", None) or getattr(function, "attr", "")
                if name in self._variables or name in self._pausing:
                    return node
                if name in ("sum", "any", "all") and not (others or keywords):
                    found = self._gathered(items, *_GATHERED[name])
                    return node if found is items else found
                if name in ("max", "min") and not keywords:
                    start, take = _GATHERED["max"]
                    node.args[0] = self._gathered(items, start, take.replace("max", name))
                elif name in _READING_ALL:
                    node.args[0] = self._gathered(items, *_GATHERED[ast.ListComp])
        return node

    def _gathered(self, node: Any, start: str, take: str) -> ast.expr:
        if sets_variables(node) or not self._may_hoist:
            return node
        first, made, item = node.generators[0], self._variable(), self._variable()
        items, first.iter = first.iter, _name(ITEMS)
        read = {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}
        given = sorted(read & self._variables - names_bound(node))
        is_entry = isinstance(node, ast.DictComp)
        value = ast.Tuple([node.key, node.value], ast.Load()) if is_entry else node.elt
        function: Any = ast.parse(f"def items():\n MADE = {start}\n {take}\n return MADE").body[0]
        for part in ast.walk(function):
            ast.copy_location(part, node)
            if isinstance(part, ast.Name):
                part.id = {"MADE": made, "ITEM": item}.get(part.id, part.id)
        body: list[ast.stmt] = [ast.Expr(_set(item, value)), function.body[1]]
        for clause in reversed(node.generators):
            for condition in reversed(clause.ifs):
                body = [ast.copy_location(ast.If(condition, body, []), condition)]
            body = [ast.copy_location(ast.For(clause.target, clause.iter, body, []), clause.target)]
        function.name, function.body[1:2] = f"<{self._variable()}>", body
        function.args.args = [ast.arg(name) for name in (ITEMS, *given)]
        inner = _Rewriter(self._pausing, frozenset(given) | names_bound(node))
        inner._numbers = self._numbers
        inner.function(function)
        self._hoisted.append(function)
        self._variables.add(function.name)
        return ast.copy_location(
            ast.Call(_name(function.name), [items, *map(_name, given)], []), node
        )
