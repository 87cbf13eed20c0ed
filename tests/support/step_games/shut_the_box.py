"""Shut the Box: shut tiles that add up to your roll, until all are shut or none fit.

A traditional game, played here alone. Tiles 1 to 9 stand open. Roll two dice, and **shut** any open
tiles that add up to their sum. Once no tile above 6 is open you may roll one die instead. You lose
when no tiles fit, and win by shutting them all.
"""

from oddsmith import (
    CHANCE,
    NOBODY,
    WIN,
    Fields,
    Game,
    Settings,
    dice_sums,
    next_seat,
    option,
    outcome,
)

TILES = 9

settings = Settings()
PLAYERS = settings.whole("players", 1, 1, 1)
ONE_DIE = settings.flag("one_die", True, "one die may be rolled once no tile above 6 is open")

fields = Fields()
SEAT = fields.seat()
OPEN = fields.numbers("open", room=TILES, high=1, start=1)
DICE = fields.number("dice", high=2)
PIPS = fields.number("pips", high=12)

# Every set of tiles that two dice can pay for, as a 0 or a 1 for each tile and then their sum.
SETS = [
    [*bits, total]
    for number in range(1, 2**TILES)
    for bits in [[number >> tile & 1 for tile in range(TILES)]]
    if (total := sum(tile * bit for tile, bit in enumerate(bits, 1))) <= 12
]
ACTIONS = ["roll two", "roll one"] + [
    "shut " + "+".join(str(tile) for tile, bit in enumerate(row[:TILES], 1) if bit) for row in SETS
]
ROLL_TWO, ROLL_ONE, SHUT = 0, 1, 2
ONE, TWO = dice_sums(1), dice_sums(2)


def step(rules, s, moves):
    tiles = s[OPEN : OPEN + TILES]
    if tiles.sum() == 0:
        return NOBODY
    if s[DICE]:
        for pips, ways in ONE if s[DICE] == 1 else TWO:
            after = outcome(moves, s, pips, ways)
            after[DICE], after[PIPS] = 0, pips
        return CHANCE
    if not s[PIPS]:
        option(moves, s, ROLL_TWO)[DICE] = 2
        if rules[ONE_DIE] and tiles[6:].sum() == 0:
            option(moves, s, ROLL_ONE)[DICE] = 1
        return 0
    stuck = True
    for number, row in enumerate(SETS):
        if row[TILES] == s[PIPS] and (row[:TILES] <= tiles).all():
            after, stuck = option(moves, s, SHUT + number), False
            after[OPEN : OPEN + TILES] = tiles - row[:TILES]
            after[PIPS] = 0
            next_seat(rules, after, SEAT)
    return NOBODY if stuck else 0


def payoff(rules, s, seat):
    return s[OPEN : OPEN + TILES].sum() == 0


GAME = Game(settings=settings, fields=fields, step=step, payoff=payoff, actions=ACTIONS, goal=WIN)
