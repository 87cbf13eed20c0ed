"""What a fitted value function sees of a state, for a game that can be too large to solve.

`features(rules, s, seen)` is given a canonical state. If dice are about to be rolled, it notes
whole numbers that describe the state, always as many and in one order, and returns the seat that
they count from. Otherwise it returns UNVALUED, and the lookahead goes on.
"""

from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.runtime.arrays import Ints

UNVALUED = -1
MOST_FEATURES = 127


@rule
def note(seen: Ints, number: int) -> None:
    """Numbers that span over 64 values are told apart less finely."""
    if seen[0] < MOST_FEATURES:
        seen[0] += 1
        seen[seen[0]] = number


@rule
def note_within(seen: Ints, number: int, reach: int) -> None:
    note(seen, max(-reach, min(reach, number)))
