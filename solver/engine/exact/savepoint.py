"""Keeping a long solve's work in the store now and then, so that it can be taken up again."""

import logging
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

_LEAST_SECONDS = 5.0
_WORK_PER_SAVE = 12
"""Saving takes at most one part in so many of the time."""


class Keeper(Protocol):
    """A place in the store."""

    def load(self, build: Callable[[Any, Any], Any]) -> Any: ...
    def save(self, header: dict[str, Any], arrays: Mapping[str, Any]) -> None: ...


class Savepoint:
    """Where a solve leaves its work now and then."""

    def __init__(self, item: Keeper | None = None) -> None:
        """With no item, nothing is kept."""
        self._item, self._due = item, time.monotonic() + _LEAST_SECONDS
        self._began, self.earlier_seconds = time.monotonic(), 0.0

    def load(self, name: str) -> dict[str, Any] | None:
        """The work that was saved, if it is of the kind that has an array of this name."""
        self._began = time.monotonic()
        found = self._item and self._item.load(lambda header, arrays: (header["seconds"], arrays))
        if not found or name not in found[1]:
            return None
        logging.getLogger("oddsmith").info("Taking up an unfinished solve where it was saved.")
        self.earlier_seconds, arrays = found
        return arrays

    @property
    def is_due(self) -> bool:
        return self._item is not None and time.monotonic() >= self._due

    def offer(self, arrays: Mapping[str, Any]) -> None:
        if self._item and self.is_due:
            start = time.monotonic()
            self._item.save({"seconds": self.earlier_seconds + start - self._began}, arrays)
            spent = time.monotonic() - start
            self._due = time.monotonic() + max(_LEAST_SECONDS, _WORK_PER_SAVE * spent)
