"""A moment of a game in play, as the coach sees it in either kind of game."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple, Protocol

from oddsmith.analysis.questions.advice import Advice
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import OddsmithError

Faces = tuple[Any, ...]
UNSEEN: Faces = ()
"""This stands for hidden dice, or a secret choice, that were never shown."""


class Unshown(OddsmithError):
    """A showdown needs dice that were hidden."""


class Sheet(NamedTuple):
    """This is how a game stands, for a page that keeps the score."""

    rows: Sequence[tuple[str, Sequence[str]]]
    """Each has a label, and a value for each seat or one for all."""
    words: str
    """This says the rest of what the mover sees."""


class Moment(Protocol):
    """A moment is how a game stands between two moves. It never changes: a move gives a new one."""

    @property
    def mover(self) -> int:
        """This is a seat, CHANCE or NOBODY."""

    @property
    def actor(self) -> int | None:
        """This is who decides, or whose dice are rolled. It is None for dice that are common."""

    @property
    def options(self) -> Sequence[str]: ...

    @property
    def unspoken(self) -> str | None:
        """This is the option that a record may leave out."""

    @property
    def verb(self) -> str:
        """This says what chance does next: roll, or draw."""

    @property
    def is_secret(self) -> bool:
        """This says whether only the actor may see the move."""

    @property
    def begins_turn(self) -> bool: ...

    @property
    def news(self) -> Sequence[str]:
        """What happened on the way here, in sentences."""

    @property
    def dice(self) -> int:
        """How many are about to be rolled."""

    @property
    def faces(self) -> Faces:
        """These are all that one of those dice can show."""

    @property
    def is_open(self) -> bool:
        """Whether no dice are hidden."""

    @property
    def goal(self) -> Goal: ...

    @property
    def accuracy(self) -> Accuracy: ...

    def after(self, action: str) -> Moment: ...

    def after_roll(self, faces: Faces) -> Moment | None:
        """None if the dice cannot show that."""

    def throw(self, dice: Random) -> Faces: ...

    def pick(self, player: Player, whim: Random) -> str: ...

    def board(self) -> str:
        """What the mover sees."""

    def position(self) -> str | None:
        """The mover's position as it is typed. None if it would take dice that were never shown."""

    def spoken(self, action: str) -> str:
        """An action in a player's words."""

    def sheet(self) -> Sheet: ...

    def advice(self, with_reasons: bool = False) -> Advice | None:
        """None if it would take dice that were never shown."""

    def values(self) -> Floats | None:
        """What each seat can expect of the whole game. None while any dice are hidden."""


@dataclass(frozen=True)
class Step:
    """A step is one action or roll, with the moments before and after it."""

    before: Moment
    move: str | Faces
    after: Moment
    line: int = 0
    """Of the record that it was read from."""
