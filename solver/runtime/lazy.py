"""Attributes that are worked out on first use, by any of several threads."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Found = TypeVar("Found")


class lazy(Generic[Found]):
    """This is like `functools.cached_property`, but a thread waits only for the same object's.

    Python 3.11 has one lock for all objects, so two games could not be gone through side by side.
    Later versions have none, so two threads could build the same graph.
    """

    def __init__(self, work: Callable[[Any], Found]) -> None:
        self._work, self.__doc__ = work, work.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type | None = None) -> Found:
        if instance is None:
            return self  # type: ignore[return-value]
        own = vars(instance)
        with own.setdefault(f"{self._name} lock", threading.RLock()):
            if self._name not in own:
                own[self._name] = self._work(instance)
        return own[self._name]
