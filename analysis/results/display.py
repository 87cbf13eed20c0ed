"""Results that a notebook shows as a table."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayed:
    _renderer: ClassVar[Callable[[Any], str] | None] = None

    def _repr_html_(self) -> str | None:
        return Displayed._renderer(self) if Displayed._renderer else None


def show_with(renderer: Callable[[Any], str]) -> None:
    """For the public interface to call, since this layer writes no HTML."""
    Displayed._renderer = renderer
