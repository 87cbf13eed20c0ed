"""The settings, state, actions and events of Skulduggery."""

from oddsmith.solver.description.fields import Fields, Limit
from oddsmith.solver.description.settings import Settings
from oddsmith.solver.runtime.arrays import Ints

MOST_PLAYERS, ALL_DICE, SPECTRE_SKULLS = 4, 3, 3
YOU, SPECTRE = 0, 1

settings = Settings()
PLAYERS = settings.whole("players", 2, 1, MOST_PLAYERS, "1 plays against the Spectre")
SPIRIT = settings.drawn("spirit", 1, 6, "the spirit number; 1, 2, 3 play alike, as do 4, 5, 6")
ADVANCED = settings.flag("advanced", False, "pairs on two dice also cause coin events")
BUST_TAKES_TURN = settings.word("bust", ["roll", "turn"], "whose points a bust takes back")
BANISH_AT_ONCE = settings.word(
    "spectre_banish", ["later", "any"], "after which of its rolls the Spectre may banish"
)
TARGET = settings.whole("target", 15, 1, 200, "the exact score that wins")
POINTS = settings.wholes("points", (1, 5, 10), 1, 200, "points for 1, 2 and 3 spirit dice")

fields = Fields()


def per_seat(name: str, high: Limit, low: Limit = 0) -> int:
    def seats(rules: Ints) -> int:
        return max(rules[PLAYERS], 2)

    return fields.numbers(name, room=MOST_PLAYERS, used=seats, low=low, high=high)


ROLLER = fields.number("roller", high=lambda rules: max(rules[PLAYERS], 2) - 1)
SCORE = per_seat("score", high=lambda rules: rules[TARGET])
SKULLS = per_seat("skulls", high=lambda rules: SPECTRE_SKULLS if rules[PLAYERS] == 1 else 1)
COIN_OUT = fields.flag("coin_out")
PHASE = fields.number("phase", high=3)
READY, ROLLING, SHATTERING, OVER = range(4)

# This turn. A field stays 0 under settings that never look at it, so that equal positions meet.
DICE = fields.number("dice", high=ALL_DICE)
FIRST_ROLL = fields.flag("first_roll")
START = fields.number("start", high=lambda rules: rules[TARGET] * rules[BUST_TAKES_TURN])
STRUCK = fields.flag("struck")

# This roll, while it is being resolved.
SHOWING = fields.number("showing", high=ALL_DICE)
MATCH = fields.number("match", high=3)
NO_MATCH, TRIPLE, PLAIN_PAIR, SPIRIT_PAIR = range(4)
STRAIGHT = per_seat("straight", low=-1, high=1)
RECLAIMED = fields.flag("reclaimed")
SHATTERED = per_seat("shattered", high=1)
BANISHED = fields.flag("banished")
DECIDER = fields.number("decider", high=MOST_PLAYERS - 1)

ROLL, BANISH, PASS, SHATTER = range(4)
EVENT_NAMES = ("turn", "bust", "shatter", "banish", "straight", "triple", "coin", "swap", "shared")
BUSTS, SHATTERS, BANISHES, A_STRAIGHT, A_TRIPLE, COIN_COMES_OUT, SWAP, SHARED_WIN = range(1, 9)
