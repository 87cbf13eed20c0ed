"""The rules of Halloween Dice."""

from oddsmith.solver.description.dice import ways_to_total
from oddsmith.solver.description.fields import Fields
from oddsmith.solver.description.moves import CHANCE, NOBODY, happen, next_seat, option, outcome
from oddsmith.solver.description.settings import Settings
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.runtime.arrays import Ints

MOST_PLAYERS, MOST_DICE, SIDES = 8, 3, 6
WAYS = ways_to_total(MOST_DICE, SIDES)

settings = Settings()
PLAYERS = settings.whole(
    "players", 2, 1, MOST_PLAYERS, "1 plays for the highest average, more play to win"
)
ROUNDS = settings.whole("rounds", 3, 1, 50, "turns for each player")
TARGET = settings.whole("target", 13, 1, 100, "the total of pips to aim at")
PAY = settings.wholes("pay", (2, 5, 9), 0, 100, "pumpkins for rolling 1, 2 and 3 dice")
UNDER = settings.whole("under", 1, 0, 100, "pumpkins lost for each pip short of the target")
OVER = settings.whole("over", 2, 0, 100, "pumpkins lost for each pip beyond the target")


def largest_score(rules: Ints) -> int:
    """Further from 0 than play can take a score, with room for a head start."""
    pay = rules[PAY : PAY + MOST_DICE]
    # All but the last roll of a turn stay short of the target, and a die shows at least 1.
    most_earned = max(rules[TARGET] * pay[n] // (n + 1) for n in range(MOST_DICE)) + pay.max()
    most_lost = max(rules[TARGET] * rules[UNDER], MOST_DICE * SIDES * rules[OVER])
    # The more scores there are, the fewer bits a state has for each.
    return int(max(999 if rules[PLAYERS] <= 3 else 99, rules[ROUNDS] * max(most_earned, most_lost)))


fields = Fields()
ROUND = fields.number("round", low=1, high=lambda rules: rules[ROUNDS] + 1)
SEAT = fields.seat()
# A typed position may start at the largest score and play on, and a lead spans two scores.
SCORE = fields.per_seat(
    "score",
    low=lambda rules: -5 * largest_score(rules),
    high=lambda rules: 5 * largest_score(rules),
)
TOTAL = fields.number("total", high=lambda rules: rules[TARGET] - 1)
ROLLING = fields.number("rolling", high=MOST_DICE)

# The other actions are numbered by the dice they roll.
STOP = 0
ON_TARGET, BEYOND = 1, 2


@rule
def step(rules: Ints, s: Ints, moves: Ints) -> int:
    if s[ROUND] > rules[ROUNDS]:
        return NOBODY
    dice = s[ROLLING]
    if dice == 0:
        if s[TOTAL] > 0:
            stop(rules, option(moves, s, STOP))
        for dice in range(1, MOST_DICE + 1):
            option(moves, s, dice)[ROLLING] = dice
        return s[SEAT]
    for pips in range(dice, dice * SIDES + 1):
        after = outcome(moves, s, pips, WAYS[dice, pips])
        # Pumpkins cannot be lost once earned, so they count toward the score at once.
        after[SCORE + s[SEAT]] += rules[PAY + dice - 1]
        after[TOTAL], after[ROLLING] = s[TOTAL] + pips, 0
        if after[TOTAL] >= rules[TARGET]:
            happen(after, ON_TARGET if after[TOTAL] == rules[TARGET] else BEYOND)
            stop(rules, after)
    return CHANCE


@rule
def stop(rules: Ints, s: Ints) -> None:
    short = rules[TARGET] - s[TOTAL]
    s[SCORE + s[SEAT]] -= short * rules[UNDER] if short > 0 else -short * rules[OVER]
    next_seat(rules, s, SEAT)
    s[TOTAL] = 0
    s[ROUND] += s[SEAT] == 0


@rule
def is_checkpoint(rules: Ints, s: Ints) -> bool:
    return s[TOTAL] == 0 and s[ROLLING] == 0 and s[ROUND] <= rules[ROUNDS]


@rule
def keep_only_leads(rules: Ints, s: Ints) -> int:
    if rules[PLAYERS] > 1:
        first = s[SCORE]
        for seat in range(rules[PLAYERS]):
            s[SCORE + seat] -= first
    return 0
