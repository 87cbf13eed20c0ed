"""A betting game: two seats, each with hidden dice, and one common roll in the open."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from oddsmith.solver.language.base_game import BaseGame
from oddsmith.solver.language.guide.typed import TypedPosition
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.arrays import Ints

COINS = Goal("coins")


@dataclass(frozen=True, eq=False)
class Deal:
    """Every private hand and common roll, highest die first, with the ways to throw each.

    The two hands and the roll are independent: unlike cards, dice block nothing.
    """

    hands: Ints
    hand_ways: Ints
    rolls: Ints
    roll_ways: Ints
    scores: Ints
    """`scores[roll, hand]`. The higher score takes the pot."""


class Vocabulary(NamedTuple):
    """How positions are typed: each field's meaning by its name, and an example."""

    fields: Mapping[str, str]
    example: str


class Stage(NamedTuple):
    """All that the betting so far means for the betting to come."""

    mover: int
    """A seat, or NOBODY once the hand is over."""
    paid: tuple[int, int]
    """What each seat has put in the pot."""
    rolled: bool = False
    """Whether the common dice are on the table. Only one line of play may lead to the roll."""
    dropped: int | None = None
    """The seat that gave up the pot."""

    @property
    def to_call(self) -> int:
        """What the mover has put in less than the other."""
        return max(self.paid) - self.paid[self.mover]


@dataclass(frozen=True, eq=False, kw_only=True)
class BettingGame(BaseGame):
    """Its settings must include `coins`, a stack for each seat, and `goal`: `hand` or `match`."""

    notation: Vocabulary
    deal: Callable[[Values], Deal]
    opening: Callable[[int], Stage]
    """`opening(limit)`, where `limit` is the most that a seat may put in."""
    options: Callable[[Values, int, Stage], Mapping[str, Stage]]
    """`options(settings, limit, stage)`: what each action leads to, the cautious one first."""

    def position(self, text: str) -> TypedPosition:
        names = [setting.name for setting in self.settings]
        return TypedPosition(text, self.notation.fields, self.notation.example, names)
