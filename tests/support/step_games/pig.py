"""Pig: roll one die for points, and bank them before a 1 wipes out the turn."""

from oddsmith import CHANCE, NOBODY, Fields, Game, Settings, next_seat, option, outcome

settings = Settings()
TARGET = settings.whole("target", 100, 1, 1000, "points needed to win")

fields = Fields()
SEAT = fields.seat()
SCORE = fields.per_seat("score")
TOTAL = fields.number("total")
ROLLING = fields.flag("rolling")
HOLD, ROLL = 0, 1


def step(rules, s, moves):
    score = SCORE + s[SEAT]
    if s[score] + s[TOTAL] >= rules[TARGET]:
        return NOBODY
    if s[ROLLING]:
        for face in range(1, 7):
            after = outcome(moves, s, face, 1)
            after[TOTAL], after[ROLLING] = s[TOTAL] + face, False
            if face == 1:
                after[TOTAL] = 0
                next_seat(rules, after, SEAT)
            elif s[score] + after[TOTAL] >= rules[TARGET]:
                after[score], after[TOTAL] = rules[TARGET], 0
        return CHANCE
    if s[TOTAL] > 0:
        after = option(moves, s, HOLD)
        after[score], after[TOTAL] = s[score] + s[TOTAL], 0
        next_seat(rules, after, SEAT)
    option(moves, s, ROLL)[ROLLING] = True
    return s[SEAT]


GAME = Game(settings=settings, fields=fields, step=step, actions=["hold", "roll"])
