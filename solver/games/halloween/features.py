"""What a fitted value function sees of Halloween Dice."""

from oddsmith.solver.description.features import UNVALUED, note, note_within
from oddsmith.solver.games.halloween.rules import (
    MOST_DICE,
    PAY,
    PLAYERS,
    ROLLING,
    ROUND,
    ROUNDS,
    SCORE,
    SEAT,
    TARGET,
    TOTAL,
    UNDER,
)
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.runtime.arrays import Ints


@rule
def features(rules: Ints, s: Ints, seen: Ints) -> int:
    dice, seat, players = s[ROLLING], s[SEAT], rules[PLAYERS]
    if dice == 0:
        return UNVALUED
    short = rules[TARGET] - s[TOTAL]
    # The roll's pumpkins are sure, and a typical turn earns about three dice for ten pips.
    mine = s[SCORE + seat] + rules[PAY + dice - 1]
    reach = rules[TARGET] + rules[PAY + MOST_DICE - 1] * ((rules[TARGET] + 9) // 10)
    best_done = best_to_come = mine - reach - reach
    for place in range(1, players):
        other = (seat + place) % players
        note_within(seen, mine - s[SCORE + other], reach)
        if other < seat:
            best_done = max(best_done, s[SCORE + other])
        else:
            best_to_come = max(best_to_come, s[SCORE + other])
    on_average = short - 7 * dice // 2
    for best in (best_done, best_to_come):
        note_within(seen, mine - best, reach)
        note_within(seen, mine - best - max(0, on_average) * rules[UNDER], reach)
    note(seen, rules[ROUNDS] - s[ROUND])
    note(seen, (rules[ROUNDS] - s[ROUND] + 1) * players - seat)
    note(seen, seat)
    note(seen, dice)
    note(seen, on_average)
    note(seen, dice * rules[TARGET] + short)
    return seat
