"""Reading the live variables of a paused turn, and putting others in their place.

A *scope* is a frame on the stack; or a waiting generator or a closure that a variable holds. A
pause's *shape* has all of it but the values that differ from state to state.
"""

import contextlib
import ctypes
import sys
from collections.abc import Iterator, Sequence
from types import FrameType, FunctionType, GeneratorType
from typing import Any

from oddsmith.solver.language.replayer.catalogue import Catalogue
from oddsmith.solver.language.replayer.freezing import (
    CONSTANT,
    NAMED,
    SAME,
    Freezer,
    Frozen,
    Met,
    Things,
    Unfreezable,
)
from oddsmith.solver.language.replayer.rewriting import CALLEE
from oddsmith.solver.language.replayer.twins import Twins
from oddsmith.solver.language.rules.fields import LARGEST_STORED

NUMBER, VALUE, RULES, NAMESAKE = "number", "value", "rules", "namesake"
SCOPE, RUNNING = "scope", "running"
"""What a variable is. A namesake holds the very same as an earlier variable of its name."""
Entry = tuple[int, str, Frozen]
"""The number of a scope, a variable's name, and what it is: one of the above, or a frozen value."""
_UNBOUND = object()
_MOST_SCOPES = 100
if sys.version_info < (3, 13):
    _LOCALS_TO_FAST = ctypes.PYFUNCTYPE(None, ctypes.py_object, ctypes.c_int)(
        ("PyFrame_LocalsToFast", ctypes.pythonapi)
    )


class Scopes:
    """This reads and writes the scopes of one game's rules."""

    def __init__(
        self, twins: Twins, freezer: Freezer, catalogue: Catalogue, seat_name: str
    ) -> None:
        """The `seat_name` is what `turn` calls the seat on turn."""
        self._twins, self._freezer, self._catalogue = twins, freezer, catalogue
        self._seat_name = seat_name

    def read(
        self, frames: Sequence[FrameType], seat: int, met: Met, is_whole: bool
    ) -> tuple[list[Any], list[Entry], list[Frozen]]:
        """Return the places and the entries of a stack, the outermost first, and its values.

        If it `is_whole`, they must be all that matters, or else `Unfreezable` is raised.
        """
        keys, scopes, callee = list[Any](), [], None
        for frame in frames:
            key, live, is_rewritten = self._twins.place_of(code := frame.f_code, frame.f_lasti)
            # Each frame must have been called straight from the one before, by a rewritten call.
            is_called = not keys or getattr(callee, "__code__", None) is code
            if is_whole and not (
                is_rewritten and (is_called or getattr(callee, "gi_frame", None) is frame)
            ):
                raise Unfreezable
            keys.append(key)
            scopes.append((variables := frame.f_locals, live))
            callee = variables.get(CALLEE)
        entries, values, by_name, rules = [], [], {self._seat_name: seat}, met.things[0]
        for number, (variables, live) in enumerate(scopes):
            for name in live:
                if (value := variables.get(name, _UNBOUND)) is _UNBOUND:
                    continue
                if value is rules:
                    what: Frozen = RULES
                elif by_name.get(name, _UNBOUND) is value:
                    what = NAMESAKE
                elif type(value) is int and -LARGEST_STORED <= value <= LARGEST_STORED:
                    what, by_name[name] = NUMBER, value
                    values.append(value)
                else:
                    what, by_name[name] = self._what(value, met, values, scopes, is_whole), value
                entries.append((number, name, what))
        return keys, entries, values

    def _what(
        self, value: Any, met: Met, values: list[Frozen], scopes: list[Any], is_whole: bool
    ) -> Frozen:
        """Say what a variable is, and add it to the `values` or the `scopes` if it is one."""
        try:
            if type(value) is GeneratorType:
                return self._generator(value, scopes)
            if (
                type(value) is FunctionType
                and value.__closure__
                and not self._freezer.is_constant(value)
            ):
                return self._closure(value, scopes)
            frozen = self._freezer.frozen(value, met)
        except Unfreezable:
            if is_whole:
                raise
            return RUNNING
        if type(frozen) is tuple and (
            frozen[0] == SAME or (frozen[0] in (NAMED, CONSTANT) and callable(value))
        ):
            return frozen
        values.append(frozen)
        return VALUE

    def _generator(self, generator: Any, scopes: list[Any]) -> Frozen:
        if generator.gi_running or not (frame := generator.gi_frame):
            return RUNNING, int(generator.gi_running)
        place = self._twins.place_of(frame.f_code, frame.f_lasti)
        if generator.gi_yieldfrom or not place.is_rewritten or len(scopes) > _MOST_SCOPES:
            raise Unfreezable
        scopes.append((frame.f_locals, place.live))
        return SCOPE, place.key

    def _closure(self, function: FunctionType, scopes: list[Any]) -> Frozen:
        code, variables = function.__code__, {}
        if function.__defaults__ or function.__kwdefaults__ or len(scopes) > _MOST_SCOPES:
            raise Unfreezable
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):
                variables[name] = cell.cell_contents
        scopes.append((variables, code.co_freevars))
        return SCOPE, self._twins.place_of(code, len(code.co_code)).key

    def write(
        self,
        holders: list[Any],
        entries: Sequence[Entry],
        cells: Iterator[int],
        seat: int,
        things: Things,
    ) -> None:
        """Give the frames of a stack with these entries the variables in some cells of a state."""
        changes: list[dict[str, Any]] = [{} for _ in holders]
        by_name = {self._seat_name: seat}
        for number, name, what in entries:
            if what == RULES:
                continue
            if what == NAMESAKE:
                value = by_name[name]
            elif what in (NUMBER, VALUE):
                first, second = next(cells), next(cells)
                value = second if what == NUMBER else self._catalogue.thawed(first, things)
            elif what[0] in (SCOPE, RUNNING):
                value = _value_in(holders[number], name)
                if what[0] == SCOPE:
                    holders.append(getattr(value, "gi_frame", value))
                    changes.append({})
            else:
                value = self._freezer.thawed(what, things)
            by_name[name] = changes[number][name] = value
        for holder, own in zip(holders, changes, strict=False):
            if own:
                _write(holder, own)


def _value_in(holder: Any, name: str) -> Any:
    if isinstance(holder, FrameType):
        return holder.f_locals[name]
    return holder.__closure__[holder.__code__.co_freevars.index(name)].cell_contents


def _write(holder: Any, values: dict[str, Any]) -> None:
    if isinstance(holder, FrameType):
        holder.f_locals.update(values)
        if sys.version_info < (3, 13):
            # Until then, `f_locals` was a copy.
            _LOCALS_TO_FAST(holder, 0)
        return
    for name, value in values.items():
        holder.__closure__[holder.__code__.co_freevars.index(name)].cell_contents = value
