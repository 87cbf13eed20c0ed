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

from oddsmith.solver.language.replayer.freezing import (
    CONSTANT,
    NAMED,
    SAME,
    Freezer,
    Frozen,
    Met,
    Unfreezable,
)
from oddsmith.solver.language.replayer.rewriting import CALLEE
from oddsmith.solver.language.replayer.twins import Place, Twins
from oddsmith.solver.language.rules.fields import LARGEST_STORED

NUMBER, VALUE, NAMESAKE, SCOPE, RUNNING = "number", "value", "namesake", "scope", "running"
"""What a variable is. A namesake holds the very same as an earlier variable of its name."""
Entry = tuple[int, str, Frozen]
"""The number of a scope, a variable's name, and what it is: one of the above, or a frozen value."""
_UNBOUND = object()
_MOST_SCOPES = 100


class Scopes:
    """This reads and writes the scopes of one game's rules."""

    def __init__(self, twins: Twins, freezer: Freezer, seat_name: str) -> None:
        """The `seat_name` is what `turn` calls the seat on turn."""
        self._twins, self._freezer, self._seat_name = twins, freezer, seat_name

    def places(self, frames: Sequence[FrameType]) -> list[Place]:
        return [self._twins.place_of(frame.f_code, frame.f_lasti) for frame in frames]

    def read(
        self, frames: Sequence[FrameType], places: list[Place], seat: int, met: Met, is_whole: bool
    ) -> tuple[list[Entry], list[Frozen]]:
        """Return the entries of a stack, the outermost frame first, and its numbers and values.

        If it `is_whole`, they must be all that matters, or else `Unfreezable` is raised.
        """
        scopes = [(frame.f_locals, place.live) for frame, place in zip(frames, places, strict=True)]
        if is_whole and not _is_plain(frames, places, [own for own, _ in scopes]):
            raise Unfreezable
        entries, values, by_name = list[Entry](), list[Frozen](), {self._seat_name: seat}
        for number, (variables, live) in enumerate(scopes):
            for name in live:
                if (value := variables.get(name, _UNBOUND)) is _UNBOUND:
                    continue
                what: Frozen = NAMESAKE
                if by_name.get(name, _UNBOUND) is not value:
                    by_name[name] = value
                    if type(value) is int and -LARGEST_STORED <= value <= LARGEST_STORED:
                        what = NUMBER
                        values.append(value)
                    else:
                        what = self._what(value, met, values, scopes, is_whole)
                entries.append((number, name, what))
        return entries, values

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
        (place,) = self.places([frame])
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
        frames: Sequence[FrameType],
        entries: Sequence[Entry],
        values: Iterator[Any],
        seat: int,
        things: list[Any],
    ) -> None:
        """Give a stack with these entries other numbers and values, which are thawed as needed."""
        holders: list[Any] = [*frames]
        changes: list[dict[str, Any]] = [{} for _ in frames]
        by_name = {self._seat_name: seat}
        for number, name, what in entries:
            if what in (NUMBER, VALUE):
                value = next(values)
            elif what == NAMESAKE:
                value = by_name[name]
            elif what[0] in (SCOPE, RUNNING):
                value = _value_in(holders[number], name)
                if what[0] == SCOPE:
                    holders.append(getattr(value, "gi_frame", value))
                    changes.append({})
            else:
                value = self._freezer.thawed(what, things)
            by_name[name] = changes[number][name] = value
        for holder, own in zip(holders, changes, strict=True):
            _write(holder, own)


def _is_plain(
    frames: Sequence[FrameType], places: Sequence[Place], variables: Sequence[Any]
) -> bool:
    """Say whether each frame was called straight from the one before, by a rewritten call."""
    for frame, callers in zip(frames[1:], variables, strict=False):
        callee = callers.get(CALLEE)
        is_called = getattr(callee, "__code__", None) is frame.f_code
        if not (is_called or getattr(callee, "gi_frame", None) is frame):
            return False
    return all(place.is_rewritten for place in places)


def _value_in(holder: Any, name: str) -> Any:
    if isinstance(holder, FrameType):
        return holder.f_locals[name]
    return holder.__closure__[holder.__code__.co_freevars.index(name)].cell_contents


def _write(holder: Any, values: dict[str, Any]) -> None:
    if isinstance(holder, FrameType):
        holder.f_locals.update(values)
        if sys.version_info < (3, 13):
            # Until then, `f_locals` was a copy.
            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(holder), 0)
        return
    for name, value in values.items():
        holder.__closure__[holder.__code__.co_freevars.index(name)].cell_contents = value
