"""What names and attributes stand for, and calls of them."""

import ast
import builtins
import inspect
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from oddsmith.solver.language.compiler import library, moves, prelude
from oddsmith.solver.language.compiler.builder import Builder, Frame
from oddsmith.solver.language.compiler.ir import Static
from oddsmith.solver.language.compiler.operators import group
from oddsmith.solver.language.compiler.scalars import tabulated
from oddsmith.solver.language.compiler.sequences import inside, load
from oddsmith.solver.language.compiler.source import source_of
from oddsmith.solver.language.compiler.values import (
    CONFLICT,
    NONE,
    UNBOUND,
    Deferred,
    Maybe,
    Method,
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


def owner_of(frame: Frame, name: str) -> Frame | None:
    return frame if name in frame.names else frame.parent and owner_of(frame.parent, name)


def look_up(b: Builder, name: str) -> Value:
    if not (frame := owner_of(b.frame, name)):
        return _constant(b, _global(b, name))
    value, unset = (
        b.variables.get((frame.number, name), UNBOUND),
        f"{name} has no value yet: give it one above",
    )
    if value is UNBOUND:
        b.fail(unset)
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
        b.refuse("rules cannot read a NumPy array: make it a list, with .tolist()")
    return Static(value)


def present(b: Builder, value: Value) -> Value:
    """For a use that None would not do for."""
    if isinstance(value, Maybe):
        b.check(value.is_there, "this is None here: test for that first")
        return value.value
    return value


def is_rules(b: Builder, value: Value) -> bool:
    return isinstance(value, Static) and value.value is b.game.rules


def attribute(b: Builder, value: Value, name: str) -> Value:
    if is_rules(b, value):
        return _of_the_rules(b, name)
    if isinstance(value, Static):
        if not hasattr(value.value, name):
            b.fail(f"{value.value!r} has no {name}: check its spelling")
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
    if symbols and not any(callable(getattr(one.value, name, len)) for one in symbols):
        return tabulated(b, getattr, value, Static(name))
    return Method(value, name)


def _is_random(method: Any) -> bool:
    """Only the methods of plain data are sure to give the same each time."""
    return not isinstance(
        method.__self__, str | int | tuple | list | dict | range | set | frozenset
    )


def _of_the_rules(b: Builder, name: str) -> Value:
    rules = b.game.rules
    if row := b.game.rows.get(name):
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
        return callee.write(*args)
    if isinstance(callee, Method):
        if is_rules(b, callee.receiver):
            return moves.write_move(b, callee.name, lambda: (args, keywords))
        return library.call_method(b, callee.receiver, callee.name, args, keywords)
    if isinstance(callee, Deferred) and isinstance(node := callee.node, ast.Lambda):
        names = [arg.arg for arg in node.args.args]
        if len(names) != len(args) or keywords:
            b.refuse(f"this lambda takes just {', '.join(names) or 'nothing'}: write a function")
        frame = b.new_frame(node, callee.frame.function, callee.frame.is_ours, callee.frame)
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
        b.refuse(f"rules cannot call {name}: {way}")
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
        b.refuse(f"{name} calls itself, which rules cannot: write it as a while loop")
    try:
        bound = inspect.signature(function, follow_wrapped=False).bind(*args, **keywords)
    except TypeError as error:
        b.refuse(f"{name} cannot take these arguments ({error}): mend the call")
    values = {}
    for own in bound.signature.parameters.values():
        if own.kind == own.VAR_KEYWORD:
            b.refuse(f"{name} takes **{own.name}, which rules cannot: name each argument")
        if own.kind == own.VAR_POSITIONAL:
            values[own.name] = group("tuple", [*bound.arguments.get(own.name, ())])
        else:
            values[own.name] = bound.arguments.get(own.name) or Static(own.default)
        if (
            not is_ours
            and isinstance(one := values[own.name], Deferred)
            and not isinstance(one.node, ast.Lambda)
        ):
            values[own.name] = b.collect(one, "list")
    node = source_of(function).node
    frame = b.new_frame(node, function, is_ours)
    if isinstance(node, ast.Lambda):
        return _write_out(b, frame, values, lambda: b.evaluate(node.body))
    return _write_out(b, frame, values, lambda: run(node.body))


def _write_out(
    b: Builder, frame: Frame, values: dict[str, Value], body: Callable[[], Value]
) -> Value:
    outer = {number for number, _ in b.variables} | {one.number for one in b.frame.callers()}
    b.variables.update({(frame.number, name): value for name, value in values.items()})
    with inside(b, frame):
        paths = b.gathering(frame, body)
    outer.discard(frame.number)
    for place, path in enumerate(paths):
        paths[place] = path._replace(
            variables={k: v for k, v in path.variables.items() if k[0] in outer}
        )
    if (found := b.merge(paths)) is CONFLICT:
        b.refuse(f"{frame.function.__name__} returns different kinds of value: return one kind")
    return found
