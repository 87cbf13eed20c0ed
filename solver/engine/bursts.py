"""Sweeping in bursts, between which all that a solve has done is in a few arrays.

A burst ends after a set amount of work, never at a set time, so a solve that was saved and taken up
again takes the very same steps.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from solver.arrays import Floats
from solver.compiling import helper

RUN, IDLE, RECORD, PEAK, WORK = range(5)
"""The run of nodes in hand, its sweeps since the last record, that record, its worst sweep, and the
nodes that this burst may still sweep."""
FINISHED, PAUSED, GAVE_UP = range(3)
_BURST = 1e8


@helper
def finish_run(place: Floats) -> None:
    place[RUN] += 1
    place[IDLE], place[RECORD], place[PEAK] = 0, math.inf, 0


@dataclass(frozen=True)
class Cursor:
    place: Floats = field(default_factory=lambda: np.array([0, 0, math.inf, 0, 0]))
    between: Callable[[], None] = lambda: None

    def follow(self, burst: Callable[[Floats], int]) -> bool:
        """Run bursts to the end, and return to the start. False if one gave up."""
        while True:
            self.place[WORK] = _BURST
            if (status := burst(self.place)) != PAUSED:
                self.place[:] = Cursor().place
                return status == FINISHED
            self.between()
