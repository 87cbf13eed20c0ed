"""Starter: roll two dice as often as you dare, and bank the pips before a bad roll loses them.

Players take turns. Roll two dice. A **6** or a **7** ends your turn, and its total is lost. Any
other sum goes on the total; then **hold** to bank it, or **roll** again.
The first to reach the target wins.
"""

from oddsmith import (
    CHANCE,
    NOBODY,
    Fields,
    Game,
    Settings,
    dice_sums,
    happen,
    next_seat,
    option,
    outcome,
)

# Each of these gives a place in `rules`. Users change them with --set target=30.
settings = Settings()
PLAYERS = settings.whole("players", 2, 2, 3)
TARGET = settings.whole("target", 50, 1, 200, "the score that wins")

# Each of these gives a place in a state `s`. They all start at 0.
fields = Fields()
SEAT = fields.seat()
SCORE = fields.per_seat("score")
TOTAL = fields.number("total")
ROLLING = fields.flag("rolling")

HOLD, ROLL = 0, 1  # Places in `actions` below.
BUST = 1  # A place in `events` below.
TWO_DICE = dice_sums(2)


def step(rules, s, moves):
    """List what can follow the state, and return who moves. Change `after`, never `s`."""
    score = SCORE + s[SEAT]
    if s[score] >= rules[TARGET]:
        return NOBODY
    if not s[ROLLING]:
        if s[TOTAL] > 0:
            after = option(moves, s, HOLD)
            after[score], after[TOTAL] = s[score] + s[TOTAL], 0
            next_seat(rules, after, SEAT)
        option(moves, s, ROLL)[ROLLING] = True
        return s[SEAT]
    for pips, ways in TWO_DICE:
        after = outcome(moves, s, pips, ways)
        after[TOTAL], after[ROLLING] = s[TOTAL] + pips, False
        if pips in (6, 7):
            happen(after, BUST)
            after[TOTAL] = 0
            next_seat(rules, after, SEAT)
        elif s[score] + after[TOTAL] >= rules[TARGET]:
            after[score], after[TOTAL] = rules[TARGET], 0
    return CHANCE


# With no payoff given, the highest score wins.
GAME = Game(
    settings=settings, fields=fields, step=step, actions=["hold", "roll"], events=["turn", "bust"]
)
