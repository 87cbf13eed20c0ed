"""What names and attributes stand for, and calls of them."""

import ast
import builtins
import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from oddsmith.solver.language.compiler import aliasing, changing, library, moves, prelude
from oddsmith.solver.language.compiler.builder import Builder, Frame, owner_of
from oddsmith.solver.language.compiler.cells import load
from oddsmith.solver.language.compiler.ir import Declined, Limit, Static
from oddsmith.solver.language.compiler.operators import group
from oddsmith.solver.language.compiler.scalars import tabulated
from oddsmith.solver.language.compiler.sequences import inside, kind_of
from oddsmith.solver.language.compiler.source import source_of
from oddsmith.solver.language.compiler.values import (
    CONFLICT,
    NONE,
    UNBOUND,
    Deferred,
    Maybe,
    Method,
    Produced,
    TableRow,
    Value,
    Written,
    domain_of,
    is_scalar,
)
from oddsmith.solver.language.rules.base import METHODS, Rules
from oddsmith.solver.runtime.errors import GameFault, unknown
from oddsmith.solver.runtime.jit.fingerprint import is_library, plain

_INTRINSICS = library.INTRINSICS | moves.INTRINSICS
_CHANCE = "for chance, write self.roll(d6) or self.draw(bag)"


def look_up(b: Builder, name: str) -> Value:
    if not (frame := owner_of(b.frame, name)):
        return _constant(b, _global(b, name))
    value, unset = (
        b.variables.get((frame.number, name), UNBOUND),
        f"{name} has no value yet: give it one above",
    )
    if value is UNBOUND:
        b.fail(unset)
    if value is CONFLICT and b.declined:
        # It was set in a line that has been declined already.
        raise Declined({})
    if value is CONFLICT:
        b.refuse(
            f"{name} holds different kinds of value on the ways here: use a name for each kind"
        )
    if isinstance(value, Maybe) and value.absent is UNBOUND:
        b.check(value.is_there, unset)
        return value.value
    return value


def _global(b: Builder, name: str) -> Any:
    function = b.frame.function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    if name in cells:
        return cells[name].cell_contents
    for scope in function.__globals__, vars(builtins):
        if name in scope:
            return scope[name]
    hint = f"write self.{name}" if hasattr(type(b.game.rules), name) else "check its spelling"
    return b.refuse(f"the name {name} is not defined: {hint}")


def _constant(b: Builder, value: Any) -> Static:
    if isinstance(value, np.ndarray):
        b.refuse("compiled rules cannot read a NumPy array: make it a list, with .tolist()")
    if isinstance(value, Iterator) or value is os.environ:
        b.refuse("this can change between two readings: read it once, above the class")
    return Static(value)


def present(b: Builder, value: Value) -> Value:
    """For a use that None would not do for."""
    if isinstance(value, Maybe):
        b.check(value.is_there, Limit("this is None here: test for that first"))
        return value.value
    return value


def is_rules(b: Builder, value: Value) -> bool:
    return isinstance(value, Static) and value.value is b.game.rules


def attribute(b: Builder, value: Value, name: str) -> Value:
    if is_rules(b, value):
        return _of_the_rules(b, name)
    if isinstance(value, Static):
        if not hasattr(value.value, name):
            b.refuse(f"{value.value!r} has no {name}: check its spelling")
        found = getattr(value.value, name)
        is_builtin = inspect.isbuiltin(found) or (
            isinstance(found, MethodType) and is_library(found.__func__)
        )
        return (
            Method(value, name)
            if is_builtin and not inspect.ismodule(value.value) and not _is_random(found)
            else _constant(b, found)
        )
    symbols = domain_of(value).symbols if is_scalar(value) else ()
    every = [getattr(one.value, name) for one in symbols if hasattr(one.value, name)]
    if every and not any(map(callable, every)):
        return tabulated(b, getattr, value, Static(name))
    methods = {getattr(type(one.value), name, None) for one in symbols}
    if len(methods) == 1 and inspect.isfunction(own := methods.pop()) and not is_library(own):
        return Written(lambda *args, **keywords: b.call(Static(own), value, *args, **keywords))
    return Method(value, name)


def _is_random(method: Any) -> bool:
    """Only the methods of plain data are sure to give the same each time."""
    return not isinstance(
        method.__self__, str | int | tuple | list | dict | range | set | frozenset
    )


def _of_the_rules(b: Builder, name: str) -> Value:
    rules = b.game.rules
    if row := b.game.rows.get(name):
        if isinstance(row.form, int):
            # Its declaration has been declined already.
            raise Declined({})
        return row if row.shape else load(b, row)
    if name == "seat":
        return moves.on_turn(b)
    found = getattr(type(rules), name, None)
    if name in METHODS and found is getattr(Rules, name):
        return Method(Static(rules), name)
    if isinstance(found, property):
        return b.call(Static(found.fget), Static(rules))
    if not hasattr(type(rules), name):
        known = [one for one in dir(type(rules)) if not one.startswith("_")]
        b.refuse(f"{unknown('attribute', name, known)}, or declare {name} = shared()")
    try:
        return _constant(b, getattr(rules, name))
    except GameFault as error:
        b.refuse(str(error))


def call(
    b: Builder,
    callee: Value,
    args: tuple[Value, ...],
    keywords: dict[str, Value],
    run: Callable[[list[ast.stmt]], None],
) -> Value:
    """`run` writes a function's statements."""
    if isinstance(callee, Written):
        return callee.write(*args, **keywords) or NONE
    if isinstance(callee, Method):
        if is_rules(b, callee.receiver):
            return moves.write_move(b, callee.name, lambda: (args, keywords))
        return library.call_method(b, callee.receiver, callee.name, args, keywords)
    if isinstance(callee, Deferred) and isinstance(node := callee.node, ast.Lambda):
        names = [arg.arg for arg in node.args.args]
        if len(names) != len(args) or keywords:
            b.refuse(f"this lambda takes just {', '.join(names) or 'nothing'}: write a function")
        frame = b.new_frame(node, callee.frame.function, callee.frame.is_ours, callee.frame)
        b.borrowed.update((frame.number, name) for name in names)
        return _write_out(
            b, frame, dict(zip(names, args, strict=True)), lambda: b.evaluate(node.body)
        )
    if not isinstance(callee, Static):
        b.refuse("which function this is depends on the game: call each by name, under an if")
    function: Any = callee.value
    if isinstance(function, prelude.Intrinsic):
        return _INTRINSICS[function](b, *args) or NONE
    if isinstance(function, MethodType):
        args, function = (Static(function.__self__), *args), function.__func__
    if getattr(function, "__name__", "") in METHODS and function is getattr(
        Rules, function.__name__
    ):
        return moves.write_move(b, function.__name__, lambda: (args[1:], keywords))
    if library.is_known(function):
        return library.call_builtin(b, function, args, keywords)
    if not isinstance(function, FunctionType):
        function = plain(getattr(function, "__wrapped__", function))
        if isinstance(function, FunctionType) and inspect.isgeneratorfunction(function):
            b.refuse("a cached generator is used up once: return a tuple from it")
    if not isinstance(function, FunctionType) or is_library(function):
        name = getattr(callee.value, "__name__", repr(callee.value))
        is_chance = (
            "random" in f"{getattr(callee.value, '__module__', '')} {callee.value!r}".lower()
        )
        way = (
            _CHANCE
            if is_chance
            else "use your own functions, or work a constant out above the class"
        )
        b.refuse(f"compiled rules cannot call {name}: {way}")
    return _inline(b, function, args, keywords, run)


def _inline(
    b: Builder,
    function: FunctionType,
    args: tuple[Value, ...],
    keywords: dict[str, Value],
    run: Callable[[list[ast.stmt]], None],
) -> Value:
    is_ours, name = function.__module__ == prelude.__name__, function.__name__
    if not is_ours and any(f.function is function and not f.parent for f in b.frame.callers()):
        b.refuse(f"{name} calls itself, which compiled rules cannot: write it as a while loop")
    try:
        bound = inspect.signature(function, follow_wrapped=False).bind(*args, **keywords)
    except TypeError as error:
        b.refuse(f"{name} cannot take these arguments ({error}): mend the call")
    values = {}
    for own in bound.signature.parameters.values():
        if own.kind == own.VAR_KEYWORD:
            b.refuse(f"{name} takes **{own.name}, which compiled rules cannot: name each argument")
        if own.kind == own.VAR_POSITIONAL:
            values[own.name] = group("tuple", [*bound.arguments.get(own.name, ())])
        else:
            values[own.name] = bound.arguments.get(own.name) or Static(own.default)
    node = source_of(function).node
    frame, call_node = b.new_frame(node, function, is_ours), b.node
    if not is_ours:
        values = {name: passed(b, frame, name, value) for name, value in values.items()}
        _lend(b, frame, values, _arguments_of(b, bound.signature, len(args)))
    if isinstance(node, ast.Lambda):
        found = _write_out(b, frame, values, lambda: b.evaluate(node.body))
    else:
        found = _write_out(b, frame, values, lambda: run(node.body))
    if not is_ours and all(_is_its_own(b, frame, one) for one in aliasing.returned(node)):
        b.fresh_calls.add(call_node)
    return found


def passed(b: Builder, frame: Frame, name: str, value: Value) -> Value:
    """Return a value as a variable can hold it. What can be gone through only once is read once."""
    is_generator = isinstance(value, Deferred) and not isinstance(value.node, ast.Lambda)
    if is_generator or isinstance(value, Produced):
        value = run_out(b, value)
    if kind_of(value) == "generator" and not aliasing.is_read_once(frame.node, name):
        b.refuse(f"{name} can be gone through only once: put list(...) round what it is given")
    return value


def run_out(b: Builder, generator: Value) -> Value:
    """Return all of a generator's items at once, if making them does nothing else."""
    effects = b.effects
    found = b.collect(generator, "generator")
    if b.effects != effects:
        b.refuse("this generator rolls or chooses only when it is used: write it as a list")
    return found


def _arguments_of(b: Builder, signature: inspect.Signature, count: int) -> Mapping[str, Any]:
    """Return the expression that the call in hand gives for each parameter, where that is plain."""
    call = b.node
    if not isinstance(call, ast.Call) or any(isinstance(one, ast.Starred) for one in call.args):
        return {}
    given = [*[call.func] * (count - len(call.args)), *call.args]
    try:
        return signature.bind(
            *given, **{str(one.arg): one.value for one in call.keywords}
        ).arguments
    except TypeError:
        return {}


def _lend(b: Builder, frame: Frame, values: dict[str, Value], nodes: Mapping[str, Any]) -> None:
    """Tie each parameter that can be changed in place to the caller's variable, if there is one."""
    results = aliasing.returned(frame.node)
    kept = aliasing.given_away(frame.node) | {n.id for n in results if isinstance(n, ast.Name)}
    owners = {name: changing.key_of(b, node) for name, node in nodes.items()}
    for name, value in values.items():
        if isinstance(value, TableRow) or not aliasing.can_change(value):
            continue
        if owner := owners.get(name):
            b.lent[frame.number, name] = owner
            if name in kept or [*owners.values()].count(owner) > 1:
                aliasing.note_borrowed(b, owner)
        elif not (name in nodes and aliasing.is_fresh(b, nodes[name])):
            aliasing.note_borrowed(b, (frame.number, name))


def _is_its_own(b: Builder, frame: Frame, node: ast.expr | None) -> bool:
    """Say whether what a function returns has no other name once the function has ended."""
    if not isinstance(node, ast.Name):
        return aliasing.is_fresh(b, node)
    key = frame.number, node.id
    is_shared = key in b.borrowed or key in b.lent or node.id in aliasing.given_away(frame.node)
    return node.id in frame.names and not is_shared


def _write_out(
    b: Builder, frame: Frame, values: dict[str, Value], body: Callable[[], Value]
) -> Value:
    outer = {number for number, _ in b.variables} | {one.number for one in b.frame.callers()}
    b.variables.update({(frame.number, name): value for name, value in values.items()})
    changes, reshapes = b.changes.copy(), b.reshapes.copy()
    with inside(b, frame):
        paths = b.gathering(frame, body)
    outer.discard(frame.number)
    for key, owner in [*b.lent.items()]:
        if key[0] == frame.number and b.changes[key] > changes[key]:
            aliasing.note_change(b, owner)
            b.reshapes[owner] += b.reshapes[key] - reshapes[key]
            for path in paths:
                path.variables[owner] = path.variables[key]
    for place, path in enumerate(paths):
        paths[place] = path._replace(
            variables={k: v for k, v in path.variables.items() if k[0] in outer}
        )
    if (found := b.merge(paths)) is CONFLICT:
        b.refuse(f"{frame.function.__name__} returns different kinds of value: return one kind")
    return found
