"""Making a move without running the rules, where a like state has shown how it goes.

A bid goes the same way whatever dice lie under the cups. So a move is watched as it runs, and the
variables that none of its lines names are taken to the next state as they are.
"""

import dis
import functools
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from operator import itemgetter
from types import CodeType, FrameType
from typing import Any, Generic, TypeVar

from oddsmith.solver.language.compiler.declared import PAUSE, SEAT, TABLE
from oddsmith.solver.language.replayer.freezing import SAME
from oddsmith.solver.language.replayer.run import Move, Run, State

Cells = tuple[int, ...]
Told = TypeVar("Told")
Getter = Callable[[Cells], Any]
_SEEING_ALL = {"locals", "vars", "eval", "exec", "_getframe", "currentframe"}
_TRIAL = 200
"""Watching slows a move. After so many at one stop, it goes on only if it has paid."""


class Shortcuts(Generic[Told]):
    """This makes moves, and remembers each for all states that differ only where it is blind."""

    def __init__(self, run: Run, end: int, tell: Callable[[Cells, Move], Told]) -> None:
        """The table's cells stop at `end`. `tell` says what a move did that was just run."""
        self._run, self._end, self._tell = run, end, tell
        self._known = defaultdict[Any, dict[Cells, tuple[Getter, dict[Any, Any]]]](dict)
        """By stop and move, then by the cells that were read, and then by their values."""
        self._thorough: set[tuple[int, Move]] = set()
        self._credit = Counter[int]()
        self._lines: set[tuple[CodeType, int]] = set()
        self._has_alias = functools.cache(lambda value: repr(SAME) in repr(value))

    def after(self, state: Cells, move: Move) -> tuple[Cells | None, Told]:
        """Return the state after a move, or None if the move must be some dice, and what it did."""
        kind = stop, _ = state[PAUSE], move
        for read, by_values in self._known[kind].values():
            if found := by_values.get(read(state)):
                self._credit[stop] += 1
                pick, constants, told = found
                return pick(state + constants), told
        if kind in self._thorough or self._credit[stop] < -_TRIAL:
            after = self._run.after(state, move)
            return _as_cells(after), self._tell(state, move)
        self._credit[stop] -= 1
        after, told = self._watched(state, move), self._tell(state, move)
        if after and not self._remember(state, move, after, told):
            self._thorough.add(kind)
        return after, told

    def _watched(self, state: Cells, move: Move) -> Cells | None:
        files, lines, usual = self._run.twins.texts, self._lines, sys.gettrace()

        def trace(frame: FrameType, *_: object) -> Any:
            if frame.f_code.co_filename not in files:
                return None
            lines.add((frame.f_code, frame.f_lineno))
            return trace

        def begin() -> None:
            lines.clear()
            frame: FrameType | None = sys._getframe()
            while frame and frame is not outermost:
                trace(frame)
                frame = frame.f_back

        outermost, self._run.as_a_move_begins = sys._getframe(), begin
        sys.settrace(trace)
        try:
            after = self._run.after(state, move)
        finally:
            sys.settrace(usual)
            self._run.as_a_move_begins = None
        return _as_cells(after)

    def _remember(self, state: Cells, move: Move, after: Cells, told: Told) -> bool:
        """Return whether the move was blind to anything."""
        named = set[str]().union(
            *(_names_by_line(code)[n] for code, line in self._lines for n in (line, None))
        )
        if named & _SEEING_ALL or not (self._is_plain(state) and self._is_plain(after)):
            return False
        before, stops = self._cells_by_name(state), self._run.stops
        unread = {name: at[0] for name, at in before.items() if name not in named and not at[1:]}
        sources = {} if self._run.table.is_touched else {n: n for n in range(TABLE, self._end)}
        blind = {*sources.values(), *(at + n for at in unread.values() for n in range(2))}
        for place, (name, _) in enumerate(stops.held_at(after[PAUSE])):
            if name in unread:
                sources |= {self._end + 2 * place + n: unread[name] + n for n in range(2)}
        if not blind:
            return False
        cells = tuple(cell for cell in range(SEAT, len(state)) if cell not in blind)
        read, by_values = self._known[state[PAUSE], move].setdefault(
            cells, (itemgetter(*cells), {})
        )
        pick = itemgetter(*(sources.get(cell, len(state) + cell) for cell in range(len(after))))
        by_values[read(state)] = pick, after, told
        return True

    def _cells_by_name(self, state: Cells) -> dict[str, list[int]]:
        found = defaultdict(list)
        for place, (name, _) in enumerate(self._run.stops.held_at(state[PAUSE])):
            found[name].append(self._end + 2 * place)
        return found

    def _is_plain(self, state: Cells) -> bool:
        """A list with two names can be read by either, and a pause that is not merged has more."""
        stops = self._run.stops
        shape, values = stops.shapes[state[PAUSE]], self._run.catalogue.values
        own = (values[state[cell]] for cell in stops.catalogued_cells(state[PAUSE]))
        return shape.is_merged and not any(map(self._has_alias, (shape.entries, *own)))


def _as_cells(state: State | None) -> Cells | None:
    return None if state is None else (*state,)


@functools.lru_cache(maxsize=256)
def _names_by_line(code: CodeType) -> dict[int | None, set[str]]:
    """Return the names that each line may read or set. The first sets the arguments."""
    found = defaultdict[int | None, set[str]](set)
    found[code.co_firstlineno] = {*code.co_varnames, *code.co_cellvars}
    for op in dis.get_instructions(code):
        if op.opcode in (*dis.haslocal, *dis.hasfree, *dis.hasname) and op.opname != "MAKE_CELL":
            names = op.argval if isinstance(op.argval, tuple) else [op.argval]
            found[op.positions and op.positions.lineno].update(names)
    return found
