"""A card, as the words that are printed."""

from collections.abc import Sequence
from dataclasses import dataclass

from oddsmith.analysis.results.sheets import Subject
from oddsmith.solver.language.guide.sections import Section
from oddsmith.solver.runtime.accuracy import Accuracy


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
    """With secrets: what a best response gets against it, on average over the seats."""
    span: str = "game"
    """What its costs are for: a game, or a hand."""

    @property
    def cost(self) -> float:
        return max(0.0, sum(self.costs) / len(self.costs))
