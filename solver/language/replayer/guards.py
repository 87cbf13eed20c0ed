"""What surrounds the designer's code as it runs: it prints nothing, and cannot run on for ever."""

import ctypes
import functools
import io
import sys
import threading
import time
from typing import Any

LONGEST_MOVE = 5.0
"""In seconds."""
_LOOKS = 10
"""How often the watch looks in that time."""


class RanOn(BaseException):
    """The rules have run for too long with no roll or choice."""


class _Silence(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class _Guard:
    """Only one thread at a time runs a designer's code, within `with GUARD`."""

    def __init__(self) -> None:
        self._lock, self._streams = threading.RLock(), list[tuple[Any, Any]]()
        self._thread = 0
        self.moves = 0
        """Whoever runs the code counts each move here."""
        self.files_opened = 0

    def __enter__(self) -> None:
        self._lock.acquire()
        self._start_watching()
        self.moves += 1
        self._streams.append((sys.stdout, sys.breakpointhook))
        sys.stdout, sys.breakpointhook = _SILENCE, _ignore
        self._thread = threading.get_ident()

    def __exit__(self, *_: object) -> None:
        sys.stdout, sys.breakpointhook = self._streams.pop()
        self._thread *= bool(self._streams)
        self._lock.release()

    @functools.cache  # noqa: B019
    def _start_watching(self) -> None:
        sys.addaudithook(self._audit)
        threading.Thread(target=self._watch, daemon=True).start()

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and self._thread == threading.get_ident():
            self.files_opened += not str(details[0]).endswith((".py", ".pyc"))

    def _watch(self) -> None:
        last, looks = 0, 0
        while True:
            time.sleep(LONGEST_MOVE / _LOOKS)
            last, looks = self.moves, looks + 1 if self._thread and last == self.moves else 0
            if looks >= _LOOKS and (thread := self._thread):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread), ctypes.py_object(RanOn)
                )
                looks = 0


def _ignore(*_: object, **__: object) -> None:
    pass


_SILENCE, GUARD = _Silence(), _Guard()
