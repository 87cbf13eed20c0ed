"""How a game is spoken of at a table, for playing it and for keeping its record."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from solver.arrays import Ints

if TYPE_CHECKING:
    from solver.description.model import Model


@dataclass(frozen=True)
class Talk:
    """The defaults suit one die whose face is the label of a roll."""

    dice: Callable[[Model, Ints], int] = lambda model, s: 1
    """How many are rolled in this state."""
    label: Callable[[Model, Ints, Sequence[int]], int | None] = lambda model, s, faces: faces[0]
    """The roll that these faces make, if any."""
    faces: Callable[[Model, int], Sequence[int]] = lambda model, label: [label]
    unspoken: Sequence[int] = ()
    """The actions that nobody announces, and that a record may leave out."""
    board: Callable[[Model, Ints], str] = lambda model, s: model.write(s)
    """What a player sees before deciding."""


def by_seat(values: Sequence[object] | Ints) -> str:
    return " : ".join(map(str, values))
