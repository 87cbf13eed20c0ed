"""What a solve keeps: values at the checkpoints, from which any position is a short lookahead."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.optimal import Interests
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.runtime.accuracy import TOLERANCE, Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    from oddsmith.solver.engine.generator.turns.tables import SharedTables


@dataclass(frozen=True)
class Solution:
    """A solution has bounds on the values at the opening and at each checkpoint."""

    model: Model
    interests: Interests
    opening: Bounds
    """One row: the value of the game to each seat."""
    keys: Ints
    """The checkpoints, in ascending order."""
    bounds: Bounds
    """One row for each checkpoint."""
    gains: NDArray[np.float32]
    """In an equilibrium: the most that a seat gains by playing otherwise, from each checkpoint."""
    override_keys: Ints
    """The few states, in ascending order, where the frozen strategy is not the first best."""
    override_choice: Ints
    accuracy: Accuracy
    anywhere: Accuracy
    """The accuracy from the worst position. It differs from the opening's in an equilibrium."""
    states: int
    seconds: float
    doubts: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    """If a tail was cut off: the most that this changes a value, from each checkpoint."""
    is_by_turn: bool = False
    """Whether the checkpoints are the tables, and best play ends however its ties are broken."""
    tables: "SharedTables | None" = None
    """If it has just been solved by turns, and they are few: the tables, so that they need not be
    found again."""

    def are_guarantees(self, values: Floats) -> bool:
        """Whether some rows of values leave part of the win to nobody, as opponents could stall.

        They are then what each seat can make sure of, and not its chance in play.
        """
        unclaimed = 1 - values.sum(axis=1).min(initial=1)
        return (
            self.interests == Interests.OPPOSED and unclaimed > 2 * self.anywhere.margin + TOLERANCE
        )
