"""All of the designer's own that a game's rules can get at: functions, and constants."""

import contextlib
import dis
import functools
import inspect
from collections import deque
from collections.abc import Iterator
from enum import Enum
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from oddsmith.solver.language.rules.base import Rules, table_of
from oddsmith.solver.language.tracebacks import Site, site_of
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.jit.fingerprint import (
    fingerprint,
    is_installed,
    is_library,
    is_ours,
    names_in,
)

_ENTRIES = {"setup", "turn", "over", "payoff", "canonical"}
_CHANCE = "for chance, write self.roll(d6) or self.draw(bag)"
_CLOCK = "count turns in a field instead"
_UNSTEADY = {
    **dict.fromkeys(["random", "_random", "secrets", "uuid", "urandom", "numpy.random"], _CHANCE),
    **dict.fromkeys(["time", "datetime"], _CLOCK),
    "input": "ask a player with self.choose",
}
"""What gives something else each time, and what to write instead."""
_CHANGED = "the rules change {}, which would outlast the game: keep it in a field, with shared()"
_ATOMS = type(None), int, float, complex, str, bytes, range, Enum


class Surroundings:
    """This is found by the names in the code, so it may hold more than the rules really use."""

    def __init__(self, rules: Rules) -> None:
        self.functions: list[FunctionType] = []
        self.objects: list[Any] = []
        """In an order that is the same in each process."""
        self.names = {*_ENTRIES}
        self._named: dict[str, Any] = {}
        self._scopes: dict[int, Any] = {id(type(rules)): type(rules)}
        self._seen = {id(rules)}
        for name, value in vars(rules).items():
            self._add(value, name)
        known = -1
        while known < (known := len(self._seen) + len(self.names)):
            for scope in [*self._scopes.values()]:
                self._add_members(scope)
        for field in table_of(rules):
            self._add(field.given)

    def _add_members(self, scope: Any) -> None:
        for base in getattr(scope, "__mro__", [scope]):
            if not (is_library(base) or _is_ours(base)):
                for name, value in [*vars(base).items()]:
                    if name in self.names or (name[:2] == "__" and inspect.isfunction(value)):
                        self._add(value, name)

    def _add(self, start: Any, name: str = "") -> None:
        waiting = [start]
        if name and not isinstance(start, (*_ATOMS, ModuleType)):
            self._named.setdefault(name, start)
        while waiting:
            value = waiting.pop()
            if isinstance(value, Enum):
                value = type(value)
            if not (isinstance(value, _ATOMS) or id(value) in self._seen):
                self._seen.add(id(value))
                self.objects.append(value)
                waiting += reversed([*self._parts(value)])

    def _parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, type | ModuleType):
            self._scopes[id(value)] = value
        elif isinstance(value, FunctionType):
            if _is_built_in(value) or not (
                is_ours(value) or is_installed(value.__code__.co_filename)
            ):
                self._add_function(value)
            yield from (*(value.__defaults__ or ()), *_closure_of(value).values())
        elif isinstance(value, MethodType):
            yield from (value.__func__, value.__self__)
        elif isinstance(value, property | functools.cached_property | functools.partial):
            yield getattr(value, "fget", None) or value.func  # type: ignore[union-attr]
        elif isinstance(value, dict):
            yield from (*value, *value.values())
        elif isinstance(value, tuple | list | deque):
            yield from (*value, type(value))
        elif not (_is_ours(type(value)) or is_library(type(value))):
            yield from (type(value), *getattr(value, "__dict__", {}).values())
        if not isinstance(value, type | ModuleType) and is_library(type(value)):
            yield getattr(value, "__wrapped__", None)

    def _add_function(self, function: FunctionType) -> None:
        self.functions.append(function)
        self.names.update(names := names_in(function.__code__))
        for name in names:
            if name in function.__globals__ and name[:2] != "__":
                self._add(function.__globals__[name], name)

    def lines_with(self, name: str) -> Iterator[Site]:
        """Yield the lines whose code has a name in it."""
        for function in self.functions:
            yield from (site for site, op in _instructions(function.__code__) if op.argval == name)

    def require_steady(self) -> None:
        """Refuse rules that use chance of their own or the clock, or that set a global."""
        self._digests = self._fingerprints()
        for function in self.functions:
            scope = function.__globals__ | _closure_of(function)
            last: Any = None
            for site, op in _instructions(function.__code__):
                if op.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                    raise GameFault(f"{site}: {_CHANGED.format(op.argval)}")
                homes, last = _read_by(op, scope, last, self._named)
                if fix := next((_UNSTEADY[one] for one in homes if one in _UNSTEADY), None):
                    raise GameFault(
                        f"{site}: {op.argval} gives something else each time, so the game cannot "
                        f"be worked out: {fix}"
                    )

    def _fingerprints(self) -> dict[str, str]:
        """Data comes first, since a function's hash covers the data that it reads."""
        named = sorted(self._named.items(), key=lambda pair: callable(pair[1]))
        return {name: fingerprint(value, is_whole=True).digest for name, value in named}

    def require_unchanged(self) -> None:
        """Refuse rules that have changed anything outside the table since `require_steady`."""
        for name, digest in self._fingerprints().items():
            if digest != self._digests[name]:
                site = next(self.lines_with(name), None)
                raise GameFault(f"{f'{site}: ' if site else ''}{_CHANGED.format(name)}")


def _is_built_in(thing: object) -> bool:
    return str(getattr(thing, "__module__", "")).startswith("oddsmith.solver.games.")


def _is_ours(thing: object) -> bool:
    """A built-in game is replayed as a designer's is."""
    return is_ours(thing) and not _is_built_in(thing)


def _closure_of(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    found = {}
    for name, cell in cells:
        # A cell may be empty.
        with contextlib.suppress(ValueError):
            found[name] = cell.cell_contents
    return found


def _instructions(code: CodeType) -> Iterator[tuple[Site, dis.Instruction]]:
    for op in dis.get_instructions(code):
        if isinstance(op.argval, CodeType):
            yield from _instructions(op.argval)
        elif op.opcode in (*dis.hasname, *dis.hasfree) and op.positions and op.positions.lineno:
            yield site_of(code.co_filename, op.positions.lineno), op


def _read_by(
    op: dis.Instruction, scope: dict[str, Any], last: Any, named: dict[str, Any]
) -> tuple[list[str], Any]:
    """Return the modules that what an instruction reads is from, and what it reads."""
    if op.opname == "IMPORT_NAME" or (op.opname, op.argval) == ("LOAD_GLOBAL", "input"):
        return [op.argval] * (op.argval not in scope), None
    if op.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
        value = scope.get(op.argval)
    elif op.opname in ("LOAD_ATTR", "LOAD_METHOD"):
        value = getattr(last, op.argval, None) if inspect.ismodule(last) else named.get(op.argval)
    else:
        return [], None
    own = getattr(value, "__self__", None) if inspect.isroutine(value) else None
    homes = [value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "")]
    homes += [
        type(own).__module__,
        getattr(value, "__name__", "") if inspect.isbuiltin(value) else "",
    ]
    is_theirs = is_library(value) or (
        not inspect.ismodule(value) and is_library(type(own or value))
    )
    return [".".join(str(one).split(".")[:2]) for one in homes if is_theirs], value
