"""Results that a notebook shows as a table."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayed:
    """A result of this kind is shown as HTML in a notebook."""

    _renderer: ClassVar[Callable[[Any], str] | None] = None

    def _repr_html_(self) -> str | None:
        return Displayed._renderer(self) if Displayed._renderer else None


def show_with(renderer: Callable[[Any], str]) -> None:
    """Set how results are shown in a notebook.

    The public interface calls this, since this layer writes no HTML.
    """
    Displayed._renderer = renderer
