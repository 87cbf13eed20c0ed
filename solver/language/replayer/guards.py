"""What surrounds the designer's code as it runs: it prints nothing, and cannot run on for ever."""

import builtins
import ctypes
import io
import sys
import threading
import time
import traceback
from typing import Any

from oddsmith.solver.runtime.errors import GameFault

_OPEN = open
LONGEST_MOVE = 5.0
"""In seconds."""
_LOOKS = 10
"""How often the watch looks in that time."""
_CALLERS = "oddsmith.solver.language.", "oddsmith.solver.engine.model.positions"


class TooDeep(GameFault):
    """A method that rolls or chooses has called itself too often to be followed further."""


class RanOn(BaseException):
    """The rules have run for too long with no roll or choice."""


class _Silence(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class _Guard:
    """Only one thread at a time runs a designer's code, within `with GUARD`."""

    def __init__(self) -> None:
        self._lock, self._usual = threading.RLock(), list[tuple[Any, ...]]()
        self._watcher: threading.Thread | None = None
        self._thread = 0
        self.moves = 0
        """Whoever runs the code counts each move here."""
        self.files_opened = 0

    def __enter__(self) -> None:
        self._lock.acquire()
        self._watcher = self._watcher or threading.Thread(target=self._watch, daemon=True)
        if not self._watcher.ident:
            self._watcher.start()
        self.moves += 1
        self._usual.append((sys.stdout, sys.breakpointhook, builtins.open, io.open))
        sys.stdout, sys.breakpointhook = _SILENCE, _ignore
        builtins.open = io.open = self._open
        self._thread = threading.get_ident()

    def __exit__(self, *_: object) -> None:
        sys.stdout, sys.breakpointhook, builtins.open, io.open = self._usual.pop()
        self._thread *= bool(self._usual)
        self._lock.release()

    def _open(self, file: Any, *args: Any, **keywords: Any) -> Any:
        """An audit hook would see more, but makes each call of `id` twenty times slower."""
        is_theirs = self._thread == threading.get_ident()
        self.files_opened += is_theirs and not str(file).endswith(".py")
        return _OPEN(file, *args, **keywords)

    def _watch(self) -> None:
        last, looks = 0, 0
        while True:
            time.sleep(LONGEST_MOVE / _LOOKS)
            is_stuck = self._thread and last == self.moves
            last, looks = self.moves, looks + _is_in_the_rules(self._thread) if is_stuck else 0
            if looks >= _LOOKS and (thread := self._thread):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread), ctypes.py_object(RanOn)
                )
                looks = 0


def _is_in_the_rules(thread: int) -> bool:
    """Rules may be waiting for our own work, such as the compiling of a kernel."""
    frames = traceback.walk_stack(sys._current_frames().get(thread))
    modules = (str(frame.f_globals.get("__name__")) for frame, _ in frames)
    innermost = next((name for name in modules if name.startswith("oddsmith.solver.")), "")
    return innermost.startswith(_CALLERS)


def _ignore(*_: object, **__: object) -> None:
    pass


_SILENCE, GUARD = _Silence(), _Guard()
