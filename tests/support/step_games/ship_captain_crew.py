"""Ship, Captain and Crew: find a 6, a 5 and a 4 in that order, and score the other two dice.

A traditional game. Each player has one turn of up to three rolls of five dice. A 6 is set aside as
the ship, then a 5 as the captain, then a 4 as the crew; one roll may give several. With all three,
the other two dice are the cargo: **keep** its pips as your score, or **roll** both again if a roll
is left. Without all three you score nothing. The highest score wins.
"""

from oddsmith import CHANCE, NOBODY, Fields, Game, Settings, dice_rolls, next_seat, option, outcome

settings = Settings()
PLAYERS = settings.whole("players", 2, 1, 5, "1 plays for the highest average")
ROLLS = settings.whole("rolls", 3, 1, 6, "in a turn")

fields = Fields()
SEAT = fields.seat()
SCORE = fields.per_seat("score", high=12)
ROLLS_LEFT = fields.number("rolls_left", high=6, start=lambda rules: rules[ROLLS])
ABOARD = fields.number("aboard", high=3)
CARGO = fields.number("cargo", high=12)
OVER = fields.flag("over")

KEEP, ROLL = 0, 1
FIVE, FOUR, THREE, TWO = (dice_rolls(dice) for dice in (5, 4, 3, 2))


def step(rules, s, moves):
    if s[OVER]:
        return NOBODY
    if s[CARGO]:
        end_turn(rules, option(moves, s, KEEP))
        option(moves, s, ROLL)[CARGO] = 0
        return s[SEAT]
    for row in (FIVE, FOUR, THREE, TWO)[s[ABOARD]]:
        faces, ways = row[:-1], row[-1]
        label = pips = 0
        for face in faces:
            label, pips = 10 * label + face, pips + face
        after = outcome(moves, s, label, ways)
        while after[ABOARD] < 3 and 6 - after[ABOARD] in faces:
            pips -= 6 - after[ABOARD]
            after[ABOARD] += 1
        after[CARGO] = pips if after[ABOARD] == 3 else 0
        after[ROLLS_LEFT] -= 1
        if after[ROLLS_LEFT] == 0:
            end_turn(rules, after)
    return CHANCE


def end_turn(rules, after):
    after[SCORE + after[SEAT]] = after[CARGO]
    after[ROLLS_LEFT], after[ABOARD], after[CARGO] = rules[ROLLS], 0, 0
    next_seat(rules, after, SEAT)
    after[OVER] = after[SEAT] == 0


GAME = Game(settings=settings, fields=fields, step=step, actions=["keep", "roll"])
