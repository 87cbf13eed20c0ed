"""A turn that many tables can share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.compiling import Callback

if TYPE_CHECKING:
    from oddsmith.solver.engine.model.model import Model


OVER = 1
"""The pause of a game that is over."""


class Renaming(NamedTuple):
    """This maps the states of one program to those of another, by pause."""

    pause: Ints
    """-1 where the other has no such pause."""
    source: Ints
    """For each of the other's cells, the cell that it is taken from."""


@dataclass(frozen=True)
class Turn:
    """A turn in two parts: an inside that never sees the outer numbers of the table, and exits."""

    inside: Model
    step: Callback
    """With the inside's rules, it also goes on from an exit, once the outer numbers are put in."""
    outer: Flags
    """By the seat on turn, and by cell."""
    first_exit: int
    gate: int | None
    probe: int | None
    """These three are pauses; see `machine.splitting` and `machine.gating`."""
    far: int
    """A number beyond this may have no end."""
    inward: Renaming
    outward: Renaming
    """Between the whole game's states and the inside's."""
    keeps_form: bool
    """Whether each state of the inside, with a table's outer numbers, is a canonical state."""

    @property
    def is_listable(self) -> bool:
        """Whether its copies hold just the states and the options that the whole game has."""
        return self.keeps_form and self.gate is None


class Unsuited(Exception):
    """The game must be solved as one graph."""


class FaultInTurn(Unsuited):
    """A split turn cannot say in the rules' terms what went wrong."""
