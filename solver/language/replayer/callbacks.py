"""A replayer behind the functions that a compiled program has, so that kernels can call it."""

import ctypes
import functools
import logging
import struct
import traceback
from array import array
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from oddsmith.solver.language.compiler.declared import DRAW, PAUSE, ROLL, SEAT, TABLE
from oddsmith.solver.language.compiler.scalars import in_words
from oddsmith.solver.language.machine.lessons import Learned
from oddsmith.solver.language.machine.program import CAUSE, CLAIMED, FAULTY, STATE
from oddsmith.solver.language.replayer.guards import GUARD, LONGEST_MOVE, RanOn, TooDeep
from oddsmith.solver.language.replayer.replayer import Listed, Replayer
from oddsmith.solver.language.replayer.run import State
from oddsmith.solver.language.replayer.stops import STARTING
from oddsmith.solver.language.rules.moves import MOST_FRACTIONS
from oddsmith.solver.language.tracebacks import Site, site_of
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge, unknown
from oddsmith.solver.runtime.memory import spare_bytes

MOVES_A_SECOND = 15_000
"""Roughly."""
_WORTH_SAYING, _LOOK_EVERY = 100_000, 2**15
"""In moves."""
_SIGNATURE = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)
_CELL = 4
"""In bytes."""


class Callbacks:
    """Each move is replayed only once, and then remembered for as long as there is room."""

    most_moves = 30_000_000
    """A game that has more is refused."""

    def __init__(self, name: str, replayer: Replayer, width: int, reads_the_outside: bool) -> None:
        self._name, self.replayer, self._width = name, replayer, width
        self.fractions_at = STATE + width
        self.memory = np.zeros(self.fractions_at + MOST_FRACTIONS, np.int64)
        self.faults: list[tuple[Site, str]] = []
        self.pending: BaseException | None = None
        """What has gone wrong, if it is no fault of one line of the rules."""
        self.reads_the_outside = reads_the_outside
        """Whether the rules have read a file or the environment, so that nothing can be kept."""
        self.chance = Random(0)
        self._known: dict[bytes, tuple[int, int, bytes]] = {}
        self._tables: dict[tuple[bytes, int], Any] = {}
        self._bytes, self._room, self._next_look = 0, spare_bytes() / 4, _LOOK_EVERY
        own = self._step, self._payoff, self._canonicalise, self._is_checkpoint, self._sample
        self._functions = [_SIGNATURE(self._guarded(one)) for one in own]
        *self.addresses, self.sampling = (
            ctypes.cast(one, ctypes.c_void_p).value for one in self._functions
        )
        self.addresses.append(0)

    def how_to_compile(self) -> str:
        """Say which lines keep the rules from being compiled."""
        return f"To have it compiled, mend these lines: {self.replayer.lessons.how_to_compile()}"

    def _guarded(self, function: Callable[[bytes, int, int, int], int]) -> Callable[..., int]:
        def call(_: int, address: int, out: int, number: int) -> int:
            cells = ctypes.string_at(address + _CELL * SEAT, _CELL * (self._width - SEAT))
            try:
                return function(cells, address, out, number)
            # An error cannot pass through a kernel, so it is kept for the caller.
            except BaseException as error:
                self._note(error, cells)
                return FAULTY

        return call

    def _state(self, cells: bytes) -> State:
        state = [0] * SEAT + array("i", cells).tolist()
        return state[: self.replayer.stops.width_of(state[PAUSE])]

    def _run(self, work: Callable[..., Any], cells: bytes, *more: Any) -> Any:
        with GUARD:
            opened = GUARD.files_opened
            found = work(self._state(cells), *more)
            self.reads_the_outside |= GUARD.files_opened > opened
        if self.replayer.moves >= self._next_look:
            self._look_up()
        return found

    def _look_up(self) -> None:
        moves = self.replayer.moves
        self._next_look, self._room = moves + _LOOK_EVERY, spare_bytes() / 4
        self.replayer.around.require_unchanged()
        slow = f"{self._name} is run as plain Python, at about {MOVES_A_SECOND:,} moves a second"
        if moves > self.most_moves:
            raise TooLarge(f"{slow}, and has over {self.most_moves:,}. {self.how_to_compile()}")
        if moves > _WORTH_SAYING:
            slow = f"{self._name} is run as plain Python, which is some hundred times slower"
            _say_once(f"{slow}. {self.how_to_compile()}.")

    def _packed(self, listed: Listed) -> tuple[int, int, bytes]:
        stops, cells = self.replayer.stops, array("i")
        for row in listed.rows:
            if len(row) > self._width:
                raise Learned(variables=stops.most_held * 3 // 2)
            cells.extend(row + [0] * (self._width - len(row)))
        if fractions := self.replayer.fractions:
            self.memory[self.fractions_at :].view(np.float64)[: len(fractions)] = fractions
        return listed.decider, len(listed.rows), cells.tobytes()

    def _step(self, cells: bytes, address: int, out: int, width: int) -> int:
        if not (found := self._known.get(cells)):
            found = self._packed(self._run(self.replayer.listed, cells))
            self._bytes += 200 + len(cells) + len(found[2])
            if self._bytes > self._room:
                self._known, self._tables, self._bytes = {}, {}, 0
            self._known[cells] = found
        return self._written(found, out, width)

    def _sample(self, cells: bytes, address: int, out: int, width: int) -> int:
        return self._written(
            self._packed(self._run(self.replayer.sampled, cells, self.chance)), out, width
        )

    def _written(self, found: tuple[int, int, bytes], out: int, width: int) -> int:
        """With rows of length 0, a step only says which player decides."""
        decider, count, rows = found
        if not width:
            return decider
        ctypes.c_int32.from_address(out).value = count
        ctypes.memmove(out + _CELL * width, rows, len(rows))
        return decider if decider < 0 else self.replayer.game.sides[decider]

    def _of_the_table(self, work: Callable[..., Any], cells: bytes, *side: int) -> Any:
        key = cells[: _CELL * (self.replayer.game.end - SEAT)], (*side, -1)[0]
        if key not in self._tables:
            self._tables[key] = self._run(work, cells, *side)
        return self._tables[key]

    def _payoff(self, cells: bytes, address: int, out: int, side: int) -> int:
        paid = self._of_the_table(self.replayer.payoff, cells, side)
        return struct.unpack("q", struct.pack("d", paid))[0]

    def _canonicalise(self, cells: bytes, address: int, out: int, _: int) -> int:
        if self.replayer.stops.shapes[self._state(cells)[PAUSE]].is_merged:
            table = array("i", self._of_the_table(self.replayer.canonical, cells)).tobytes()
            ctypes.memmove(address + _CELL * TABLE, table, len(table))
        return 0

    def _is_checkpoint(self, cells: bytes, address: int, out: int, _: int) -> int:
        """All rolls are kept, so that advice need replay little."""
        (stop,) = struct.unpack_from("i", cells, _CELL * (PAUSE - SEAT))
        return stop == STARTING or self.replayer.stops.shapes[stop].kind in (ROLL, DRAW)

    def _note(self, error: BaseException, cells: bytes) -> None:
        """Describe a fault in the memory, as a compiled program does."""
        self.memory[CLAIMED] = 1
        self.pending = None
        if not (fault := fault_of(error, self.replayer, self._state(cells))):
            self.pending = error
            return
        if fault not in self.faults:
            self.faults.append(fault)
        label = self.replayer.trying
        self.memory[CAUSE:STATE] = self.faults.index(fault), 0, label is not None, label or 0
        self.memory[STATE:].view(np.int32)[SEAT : self._width] = array("i", cells)


def fault_of(error: BaseException, replayer: Replayer, state: State) -> tuple[Site, str] | None:
    """Return the line and the cause of an error, if it is a fault of the rules."""
    if isinstance(error, Learned | TooDeep | TooLarge | MemoryError | KeyboardInterrupt):
        return None
    frames = traceback.walk_tb(error.__traceback__)
    own = [(f, line) for f, line in frames if f.f_code.co_filename in replayer.run.twins.texts]
    if own:
        site = site_of(own[-1][0].f_code.co_filename, own[-1][1])
    elif isinstance(error, OddsmithError) and ", line " not in str(error):
        site = replayer.stops.stops[state[PAUSE]].site
    else:
        return None
    # What is no Python is no compiled Python either, and the compiler may know what was meant.
    meant = dict(replayer.lessons.declined).get(site, "compiled")
    is_known = isinstance(error, TypeError) and "compiled" not in meant
    return site, meant if is_known else _cause(error)


def _cause(error: Any) -> str:
    if isinstance(error, RanOn):
        return (
            f"this has run for {LONGEST_MOVE:.0f} s with no roll or choice in it: let it end, or "
            "roll inside it"
        )
    if isinstance(error, AttributeError) and error.name and hasattr(error.obj, "_table"):
        known = [name for name in dir(error.obj) if not name.startswith("_")]
        return str(unknown("attribute", error.name, known))
    if isinstance(error, TypeError) and "'Roll'" in str(error) and "'int'" in str(error):
        return "a roll of several dice is a tuple, not one number: take their sum, max or len"
    if isinstance(error, UnboundLocalError):
        return f"{str(error).split(chr(39))[1]} has no value yet: give it one above"
    if isinstance(error, OddsmithError | ZeroDivisionError | KeyError | IndexError):
        return in_words(error)
    return f"{type(error).__name__}{f' ({error})' * bool(str(error))}: mend this line"


@functools.cache
def _say_once(notice: str) -> None:
    logging.getLogger("oddsmith").warning("%s", notice)
