"""Results that a notebook shows as a table."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayed:
    renderer: ClassVar[Callable[[Any], str] | None] = None
    """Set by the public interface, since this layer writes no HTML."""

    def _repr_html_(self) -> str | None:
        return Displayed.renderer(self) if Displayed.renderer else None
