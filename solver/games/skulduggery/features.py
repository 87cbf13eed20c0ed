"""What a fitted value function sees of Skulduggery."""

from oddsmith.solver.description.features import UNVALUED, note
from oddsmith.solver.games.skulduggery.rules import seats
from oddsmith.solver.games.skulduggery.state import (
    COIN_OUT,
    DICE,
    FIRST_ROLL,
    PHASE,
    ROLLER,
    ROLLING,
    SCORE,
    SKULLS,
    START,
    STRUCK,
)
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.runtime.arrays import Ints


@rule
def features(rules: Ints, s: Ints, seen: Ints) -> int:
    if s[PHASE] != ROLLING:
        return UNVALUED
    best_other = skulls_against = 0
    for seat in range(seats(rules)):
        note(seen, s[SCORE + seat])
        note(seen, s[SKULLS + seat])
        if seat != s[ROLLER]:
            best_other = max(best_other, s[SCORE + seat])
            skulls_against += s[SKULLS + seat]
    for field in (ROLLER, COIN_OUT, DICE, FIRST_ROLL, START, STRUCK):
        note(seen, s[field])
    note(seen, best_other)
    note(seen, s[SCORE + s[ROLLER]] - best_other)
    note(seen, skulls_against)
    return 0
