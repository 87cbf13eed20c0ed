"""What a game's explorer shows: grids of typed positions, picked with a few controls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Dial:
    label: str
    values: Sequence[Any]
    words: Sequence[str] = ()
    """What to call each value, where the value itself would not do."""
    start: int = 0
    """The place of the value that is shown first."""


def worded(label: str, values: dict[str, Any], start: int = 0) -> Dial:
    return Dial(label, list(values.values()), list(values), start)


@dataclass(frozen=True)
class View:
    title: str
    note: str
    """How to read it, and what it holds fixed."""
    dials: Sequence[Dial]
    rows: Dial
    columns: Dial
    position: Callable[..., str | None]
    """Takes a value from each dial, then the row's and the column's. A cell stays empty if this
    gives None, or a position that is impossible or leaves no choice."""
    is_separable: bool = False
    """Whether a row and a column each change a position in their own way, which depends on no
    dial but the first. Its `start` cell must be possible. Such a view can be far larger."""
    safely: Callable[..., str | None] | None = None
    """If that fails, or a position breaks the rules: a `position` with only sure ones."""
    settings: Sequence[tuple[int, ...]] = ()
    """If not all ways to set the dials have a grid: those that do, the commonest first."""


def spread(low: int, high: int, most: int) -> range:
    """Evenly spaced numbers from `low`, up to `high`, and no more than `most` of them."""
    return range(low, high + 1, max(1, -((low - high - 1) // most)))
