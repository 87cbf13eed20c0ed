"""What a game's explorer shows: grids of typed positions, picked with a few controls."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Dial:
    """A dial is one control of the explorer, or one side of its grid."""

    label: str
    values: Sequence[Any]
    words: Sequence[str] = ()
    """What to call each value, where the value itself would not do."""
    start: int = 0
    """The place of the value that is shown first."""

    @staticmethod
    def worded(label: str, values: Mapping[str, Any], start: int = 0) -> "Dial":
        """Make a dial from its values by their words."""
        return Dial(label, list(values.values()), list(values), start)

    @staticmethod
    def spread(low: int, high: int, most: int) -> range:
        """Return evenly spaced numbers from `low` up to `high`, and no more than `most` of them."""
        return range(low, high + 1, max(1, math.ceil((high - low + 1) / most)))


@dataclass(frozen=True)
class View:
    """A view is a grid of positions, with dials that choose among such grids."""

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
    circle: Sequence[str] = ()
    """What lies in a circle on the table, in order."""
