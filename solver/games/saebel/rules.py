"""The rules of one match of Säbel & Schädel.

Islands 1 to 5 are kept in the order of `rings.islands`, not by their numbers. Island 6 needs no
field: it holds whatever is nowhere else.
"""

from solver.arrays import Ints
from solver.compiling import rule
from solver.description.fields import Fields
from solver.description.game import END_OF_TURN
from solver.description.moves import CHANCE, NOBODY, happen, option, outcome
from solver.description.settings import RANDOM, Setting, Settings
from solver.games.saebel import rings

MOST_PLAYERS = COLOURS = 3
ISLANDS = 5
SIX = ISLANDS

settings = Settings()
PLAYERS = settings.whole("players", 2, 2, MOST_PLAYERS, "each starts with one colour")
LIMIT = settings.add(
    Setting(
        "ring",
        RANDOM,
        "the seven coasters as they lie; none gives the classic game Super Six",
        f"{RANDOM}, {rings.NO_RING}, or like {rings.EXAMPLE}",
        rings.parse,
        encode=lambda ring: [n for column in zip(*rings.shape(ring), strict=True) for n in column],
        width=2 * ISLANDS,
        example=rings.EXAMPLE,
        pool=lambda: [ring for alike in rings.classes().values() for ring in alike],
    )
)
BY_SABER = LIMIT + ISLANDS
TOKENS = settings.whole("tokens", 6, 1, 30, "for each player")
settings.flag("championship", False, "matches until someone leads alone with 6 points")

fields = Fields()


def pile(name: str, limit: int, owner: int = 0) -> int:
    """A count for each colour, at most the setting `limit`; unused if its owner is not playing."""
    return fields.numbers(
        name,
        room=COLOURS,
        used=lambda rules: rules[PLAYERS] * (owner < rules[PLAYERS]),
        high=lambda rules: rules[limit],
    )


SEAT = fields.number("seat", high=lambda rules: rules[PLAYERS] - 1)
SINGLE_ROLLS = fields.number("single_rolls", high=lambda rules: rules[PLAYERS])
# Read these as s[HAND + seat * COLOURS + colour] and s[ISLAND + island * COLOURS + colour].
HAND = min(pile(f"hand{seat}", TOKENS, seat) for seat in range(MOST_PLAYERS))
ISLAND = min(pile(f"island{island}", LIMIT + island) for island in range(ISLANDS))
PHASE = fields.number("phase", high=4)
READY, ROLLING, PLACING, PLACED, OVER = range(5)
ROLLED = fields.number("rolled", high=SIX)

# Colour c is placed by the action PLACE + c.
STOP, ROLL, PLACE = range(3)
EVENT_NAMES = ("turn", "take", "raid")
TAKE, RAID = 1, 2


def opening(rules: Ints, s: Ints) -> None:
    s[SINGLE_ROLLS] = rules[PLAYERS]
    for seat in range(rules[PLAYERS]):
        s[HAND + seat * COLOURS + seat] = rules[TOKENS]


@rule
def step(rules: Ints, s: Ints, moves: Ints) -> int:
    if s[PHASE] == OVER:
        return NOBODY
    if s[PHASE] == ROLLING:
        for island in range(SIX + 1):
            after = outcome(moves, s, island, 1)
            if island == SIX or count(s, ISLAND + island * COLOURS) < rules[LIMIT + island]:
                after[PHASE], after[ROLLED] = PLACING, island
            else:
                take(rules, after, island)
        return CHANCE
    if s[PHASE] == PLACING:
        for colour in colours_in_order(rules, s):
            if s[HAND + s[SEAT] * COLOURS + colour] > 0:
                place(rules, option(moves, s, PLACE + colour), colour)
        return s[SEAT]
    if s[PHASE] == PLACED:
        end_turn(rules, option(moves, s, STOP))
    option(moves, s, ROLL)[PHASE] = ROLLING
    return s[SEAT]


@rule
def place(rules: Ints, s: Ints, colour: int) -> None:
    hand = HAND + s[SEAT] * COLOURS
    s[hand + colour] -= 1
    if s[ROLLED] != SIX:
        s[ISLAND + s[ROLLED] * COLOURS + colour] += 1
    s[PHASE], s[ROLLED] = PLACED, 0
    if count(s, hand) == 0:
        happen(s, END_OF_TURN)
        s[PHASE] = OVER
    elif s[SINGLE_ROLLS] > 0:
        end_turn(rules, s)


@rule
def take(rules: Ints, s: Ints, island: int) -> None:
    happen(s, TAKE)
    for colour in range(rules[PLAYERS]):
        taken = s[ISLAND + island * COLOURS + colour]
        raided = on_six(rules, s, colour) if taken and rules[BY_SABER + island] else 0
        if raided:
            happen(s, RAID)
        s[ISLAND + island * COLOURS + colour] = 0
        s[HAND + s[SEAT] * COLOURS + colour] += taken + raided
    end_turn(rules, s)


@rule
def end_turn(rules: Ints, s: Ints) -> None:
    happen(s, END_OF_TURN)
    s[SEAT] = s[SEAT] + 1 if s[SEAT] + 1 < rules[PLAYERS] else 0
    s[SINGLE_ROLLS] = max(0, s[SINGLE_ROLLS] - 1)
    s[PHASE] = ROLLING


@rule
def count(s: Ints, pile: int) -> int:
    tokens = 0
    for colour in range(COLOURS):
        tokens += s[pile + colour]
    return tokens


@rule
def on_six(rules: Ints, s: Ints, colour: int) -> int:
    elsewhere = 0
    for pile in range(MOST_PLAYERS + ISLANDS):
        elsewhere += s[HAND + pile * COLOURS + colour]
    return rules[TOKENS] - elsewhere


@rule
def payoff(rules: Ints, s: Ints, seat: int) -> float:
    return 1.0 if count(s, HAND + seat * COLOURS) == 0 else 0.0


@rule
def is_checkpoint(rules: Ints, s: Ints) -> bool:
    # Before every roll, since one turn can reach most of the game.
    return s[PHASE] == ROLLING


@rule
def colours_in_order(rules: Ints, s: Ints) -> tuple[int, int, int]:
    """Fewest on island 6 first, then fewest in the mover's hand, and so on: never by name."""
    a, b, c = (standing(rules, s, 0), 0), (standing(rules, s, 1), 1), (standing(rules, s, 2), 2)
    a, b = (b, a) if b[0] < a[0] else (a, b)
    b, c = (c, b) if c[0] < b[0] else (b, c)
    a, b = (b, a) if b[0] < a[0] else (a, b)
    return a[1], b[1], c[1]


@rule
def standing(rules: Ints, s: Ints, colour: int) -> int:
    """Where a colour's tokens are, as one number. Islands that are alike count as one place."""
    if colour >= rules[PLAYERS]:
        return 2**62
    number, seat = on_six(rules, s, colour), s[SEAT]
    for _ in range(rules[PLAYERS]):
        number = 32 * number + s[HAND + seat * COLOURS + colour]
        seat = seat + 1 if seat + 1 < rules[PLAYERS] else 0
    for island in range(ISLANDS):
        number *= 1 if alike_to_previous(rules, island) else 8
        number += s[ISLAND + island * COLOURS + colour]
    return number


@rule
def alike_to_previous(rules: Ints, island: int) -> bool:
    return (
        island > 0
        and rules[LIMIT + island] == rules[LIMIT + island - 1]
        and rules[BY_SABER + island] == rules[BY_SABER + island - 1]
    )


@rule
def fold(rules: Ints, s: Ints) -> int:
    """Count seats from the mover, put the colours in order, and sort islands that are alike."""
    first, second, third = colours_in_order(rules, s)
    if first != 0 or second != 1:
        for pile in range(HAND, ISLAND + ISLANDS * COLOURS, COLOURS):
            s[pile], s[pile + 1], s[pile + 2] = s[pile + first], s[pile + second], s[pile + third]
    mover, s[SEAT] = s[SEAT], 0
    for _ in range(mover):
        for seat in range(1, rules[PLAYERS]):
            swap_with_previous(s, HAND + seat * COLOURS)
    for last in range(1, ISLANDS):
        island = last
        while alike_to_previous(rules, island) and rank(s, island) < rank(s, island - 1):
            swap_with_previous(s, ISLAND + island * COLOURS)
            if s[PHASE] == PLACING and island - 1 <= s[ROLLED] <= island:
                s[ROLLED] = 2 * island - 1 - s[ROLLED]
            island -= 1
    return mover


@rule
def rank(s: Ints, island: int) -> int:
    """Islands that are alike hold one token at most. The one just rolled sorts first."""
    pile = ISLAND + island * COLOURS
    return (
        s[pile] + 2 * s[pile + 1] + 3 * s[pile + 2] - (s[PHASE] == PLACING and s[ROLLED] == island)
    )


@rule
def swap_with_previous(s: Ints, pile: int) -> None:
    for slot in range(pile, pile + COLOURS):
        s[slot], s[slot - COLOURS] = s[slot - COLOURS], s[slot]
