"""The parts of a pocket card, as the words that are printed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

Side = tuple[str, Sequence[str]]
"""The title of some rows or columns, and each one's label."""
NO_SIDE: Side = ("", [""])


@dataclass(frozen=True)
class Panel:
    """A panel is a small table under a heading, or a sentence if all its cells are alike."""

    heading: str
    rows: Side = NO_SIDE
    columns: Side = NO_SIDE
    cells: Sequence[Sequence[str]] = ()
    corner: str = ""
    """What the numbers in its cells are, such as "Hold at"."""
    words: str = ""
    """What to do, if it has no cells."""


@dataclass(frozen=True)
class Section:
    """A section tells one kind of decision: by its lines first, and else by its panels."""

    title: str
    note: str = ""
    lines: Sequence[str] = ()
    lead: str = ""
    """How to use the panels."""
    panels: Sequence[Panel] = ()
    legend: dict[str, str] = field(default_factory=dict)
    """What the marks in cells mean, the most cautious first. Any other mark is a number.
    A cell that is left to chance has several marks, with slashes between them."""
    last: str = ""
    """What to do if nothing else can be done."""
    aid: Sequence[Sequence[str]] = ()
    """A table of facts, with its header first."""
    is_overleaf: bool = False

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Section":
        return replace(cls(**plain), panels=[Panel(**one) for one in plain["panels"]])
