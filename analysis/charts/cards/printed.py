"""A card, as the words that are printed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from oddsmith.analysis.results.sheets import Subject
from oddsmith.solver.runtime.accuracy import Accuracy

Axis = tuple[str, Sequence[str]]
"""The title of some rows or columns, and each one's label."""
NO_AXIS: Axis = ("", [""])


@dataclass(frozen=True)
class Panel:
    """A panel is a small table under a heading, or a sentence if all its cells are alike."""

    heading: str
    rows: Axis = NO_AXIS
    columns: Axis = NO_AXIS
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
    A cell that is left to a coin has two marks, with a slash between them."""
    last: str = ""
    """What to do if nothing else can be done."""
    aid: Sequence[Sequence[str]] = ()
    """A table of facts, with its header first."""
    is_overleaf: bool = False

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Section":
        return replace(cls(**plain), panels=[Panel(**one) for one in plain["panels"]])


@dataclass(frozen=True)
class Blunders:
    """This is the chance that a game has a mistake of over some size."""

    chance: float
    size: float
    accuracy: Accuracy


@dataclass(frozen=True)
class Card:
    """A card has all that is printed on it."""

    subject: Subject
    credit: str
    how: str
    sections: Sequence[Section]
    example: str
    costs: Sequence[float]
    """What each seat loses against best play by following exactly what is printed."""
    accuracy: Accuracy
    blunders: Blunders
    exploited: float | None = None
    """With hidden dice: what a best response wins against it."""

    @property
    def cost(self) -> float:
        return max(0.0, sum(self.costs) / len(self.costs))
