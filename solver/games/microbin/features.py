"""What a fitted value function sees of Microbin."""

from oddsmith.solver.description.features import UNVALUED, note, note_within
from oddsmith.solver.games.microbin.rules import (
    CANCELS,
    FACES,
    FORCE_PRICE,
    PHASE,
    PLAYERS,
    POINTS,
    REROLLED,
    REROLLS,
    ROLLING,
    SCORE,
    SEAT,
    TARGET,
    is_covered,
    perks,
)
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.runtime.arrays import Ints


@rule
def features(rules: Ints, s: Ints, seen: Ints) -> int:
    """Before every roll: a whole turn of four players has a million states to look through."""
    if s[PHASE] != ROLLING:
        return UNVALUED
    roller, target = s[SEAT], rules[TARGET]
    best_other, may_force = -target, 0
    for place in range(rules[PLAYERS]):
        seat = (roller + place) % rules[PLAYERS]
        note(seen, max(-1, s[SCORE + seat]))
        note(seen, s[REROLLS + seat])
        note(seen, s[CANCELS + seat])
        note(seen, perks(s, seat))
        if place:
            best_other = max(best_other, s[SCORE + seat])
            may_force += perks(s, seat) >= FORCE_PRICE
    covered = pips = points = 0
    for face in range(1, FACES + 1):
        note(seen, is_covered(s, face))
        covered, pips = covered + is_covered(s, face), pips + face * is_covered(s, face)
    for row in range(pips + 1):
        points = max(points, rules[POINTS + row])
    note(seen, covered)
    note(seen, pips)
    note(seen, points)
    note(seen, s[SCORE + roller] + points)
    note(seen, best_other)
    note_within(seen, s[SCORE + roller] - best_other, 20)
    note_within(seen, s[SCORE + roller] + points - best_other, 20)
    note(seen, may_force)
    note(seen, s[REROLLED])
    note(seen, roller)
    return roller
