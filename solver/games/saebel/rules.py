"""The rules of Säbel & Schädel.

Islands 1 to 5 are kept in the order of `rings.islands`, not by their numbers. Island 6 needs no
field: it holds whatever is nowhere else. A championship is played out here only by three or more:
for two, `championship` works it out from a single match.
"""

import numpy as np

from oddsmith.solver.description.fields import Fields
from oddsmith.solver.description.moves import (
    CHANCE,
    END_OF_TURN,
    NOBODY,
    happen,
    next_seat,
    option,
    outcome,
    rotate,
)
from oddsmith.solver.description.settings import RANDOM, Setting, Settings
from oddsmith.solver.games.saebel import rings
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.jit.fingerprint import plain
from oddsmith.solver.runtime.arrays import Ints

MOST_PLAYERS = COLOURS = 5
ISLANDS = 5
SIX = ISLANDS
WINNERS_POINTS, ENOUGH = 3, 6

# For each class of ring: how many rings it has, and then the same numbers as in the setting.
CLASSES = np.array([[len(alike), *rings.encode(alike[0])] for alike in rings.classes().values()])

settings = Settings()
PLAYERS = settings.whole("players", 2, 2, MOST_PLAYERS, "each starts with one colour")
LIMIT = settings.add(
    Setting(
        "ring",
        RANDOM,
        "the seven coasters as they lie; none gives the classic game Super Six",
        f"{RANDOM}, {rings.NO_RING}, or like {rings.EXAMPLE}",
        rings.parse,
        encode=rings.encode,
        width=2 * ISLANDS,
        example=rings.EXAMPLE,
        pool=lambda: [ring for alike in rings.classes().values() for ring in alike],
    )
)
BY_SABER = LIMIT + ISLANDS
TOKENS = settings.whole("tokens", 6, 1, 30, "for each player")
settings.flag("championship", False, "matches until someone leads alone with 6 points")
SERIES = settings.derived(lambda values: values["championship"] and values["players"] > 2)
HAS_RING = settings.derived(lambda values: values["ring"] != rings.NO_RING)

fields = Fields()


def pile(name: str, most: int, owner: int = 0) -> int:
    """A count for each colour, at most the setting `most`; unused if its owner is not playing."""
    return fields.numbers(
        name,
        room=COLOURS,
        used=lambda rules: rules[PLAYERS] * (owner < rules[PLAYERS]),
        high=lambda rules: rules[most],
    )


SEAT = fields.seat()
SINGLE_ROLLS = fields.number("single_rolls", high=lambda rules: rules[PLAYERS])
POINTS = fields.numbers(
    "points", room=MOST_PLAYERS, used=lambda rules: rules[PLAYERS] * rules[SERIES], high=999
)
# 0 for the ring in the settings, or one more than the row of CLASSES for a later match's.
RING = fields.numbers("ring", room=1, used=lambda rules: rules[SERIES], high=len(CLASSES))
# Read these as s[HAND + seat * COLOURS + colour] and s[ISLAND + island * COLOURS + colour].
HAND = min(pile(f"hand{seat}", TOKENS, seat) for seat in range(MOST_PLAYERS))
ISLAND = min(pile(f"island{island}", LIMIT + island) for island in range(ISLANDS))
PHASE = fields.number("phase", high=6)
READY, ROLLING, PLACING, PLACED, OVER, NEW_RING, NEW_STARTER = range(7)
ROLLED = fields.number("rolled", high=SIX)

# Colour c is placed by the action PLACE + c.
STOP, ROLL, PLACE = range(3)
EVENT_NAMES = ("turn", "take", "raid")
TAKE, RAID = 1, 2


def opening(rules: Ints, s: Ints) -> None:
    plain(deal)(rules, s)
    s[PHASE] = NEW_STARTER if rules[SERIES] else READY


@rule
def deal(rules: Ints, s: Ints) -> None:
    for slot in range(HAND, PHASE):
        s[slot] = 0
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
            if island == SIX or count(s, ISLAND + island * COLOURS) < limit(rules, s, island):
                after[PHASE], after[ROLLED] = PLACING, island
            else:
                take(rules, after, island)
        return CHANCE
    if s[PHASE] == PLACING:
        order = colours_in_order(rules, s)
        for place_in_order in range(rules[PLAYERS]):
            colour = nth(order, place_in_order)
            if s[HAND + s[SEAT] * COLOURS + colour] > 0:
                place(rules, option(moves, s, PLACE + colour), colour)
        return s[SEAT]
    if s[PHASE] >= NEW_RING:
        list_draws(rules, s, moves)
        return CHANCE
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
        if rules[SERIES]:
            award_points(rules, s)
    elif s[SINGLE_ROLLS] > 0:
        end_turn(rules, s)


@rule
def take(rules: Ints, s: Ints, island: int) -> None:
    happen(s, TAKE)
    for colour in range(rules[PLAYERS]):
        taken = s[ISLAND + island * COLOURS + colour]
        raided = on_six(rules, s, colour) if taken and by_saber(rules, s, island) else 0
        if raided:
            happen(s, RAID)
        s[ISLAND + island * COLOURS + colour] = 0
        s[HAND + s[SEAT] * COLOURS + colour] += taken + raided
    end_turn(rules, s)


@rule
def end_turn(rules: Ints, s: Ints) -> None:
    next_seat(rules, s, SEAT)
    s[SINGLE_ROLLS] = max(0, s[SINGLE_ROLLS] - 1)
    s[PHASE] = ROLLING


@rule
def award_points(rules: Ints, s: Ints) -> None:
    """The three smallest sizes of hand get 3, 2 and 1. Then the next match begins, if any."""
    paid_up_to = -1
    for points in range(WINNERS_POINTS, 0, -1):
        smallest = rules[PLAYERS] * rules[TOKENS]
        for seat in range(rules[PLAYERS]):
            if paid_up_to < count(s, HAND + seat * COLOURS) < smallest:
                smallest = count(s, HAND + seat * COLOURS)
        for seat in range(rules[PLAYERS]):
            s[POINTS + seat] += points * (count(s, HAND + seat * COLOURS) == smallest)
        paid_up_to = smallest
    if champion(rules, s) == NOBODY:
        deal(rules, s)
        s[PHASE] = NEW_RING if rules[HAS_RING] else NEW_STARTER


@rule
def champion(rules: Ints, s: Ints) -> int:
    leader, most = NOBODY, ENOUGH - 1
    for seat in range(rules[PLAYERS]):
        if s[POINTS + seat] >= most:
            leader, most = seat if s[POINTS + seat] > most else NOBODY, s[POINTS + seat]
    return leader


@rule
def list_draws(rules: Ints, s: Ints, moves: Ints) -> None:
    is_ring = s[PHASE] == NEW_RING
    for drawn in range(len(CLASSES) if is_ring else rules[PLAYERS]):
        after = outcome(moves, s, drawn, CLASSES[drawn, 0] if is_ring else 1)
        if is_ring:
            after[RING], after[PHASE] = drawn + 1, NEW_STARTER
        else:
            after[SEAT], after[PHASE] = drawn, ROLLING


@rule
def limit(rules: Ints, s: Ints, island: int) -> int:
    return CLASSES[s[RING] - 1, 1 + island] if s[RING] else rules[LIMIT + island]


@rule
def by_saber(rules: Ints, s: Ints, island: int) -> int:
    return limit(rules, s, ISLANDS + island)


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
    wins = seat == champion(rules, s) if rules[SERIES] else count(s, HAND + seat * COLOURS) == 0
    return 1.0 if wins else 0.0


@rule
def is_checkpoint(rules: Ints, s: Ints) -> bool:
    # Before every roll, since one turn can reach most of the game.
    return s[PHASE] == ROLLING


@rule
def colours_in_order(rules: Ints, s: Ints) -> int:
    """Fewest on island 6 first, then fewest in the mover's hand, and so on: never by name.

    The result holds three bits for each colour, to be read with `nth`.
    """
    order, standings = 0, (0, 0, 0, 0, 0)
    for colour in range(rules[PLAYERS]):
        own, behind = standing(rules, s, colour), 0
        for earlier in range(colour):
            behind += standings[earlier] <= own
        standings = (own, standings[0], standings[1], standings[2], standings[3])
        before = order & ((1 << 3 * behind) - 1)
        order = (order - before) << 3 | colour << 3 * behind | before
    return order


@rule
def nth(order: int, place: int) -> int:
    return order >> 3 * place & 7


@rule
def standing(rules: Ints, s: Ints, colour: int) -> int:
    """Where a colour's tokens are, as one number. Islands that are alike count as one place."""
    number, seat = on_six(rules, s, colour), s[SEAT]
    for _ in range(rules[PLAYERS]):
        number = 32 * number + s[HAND + seat * COLOURS + colour]
        seat = seat + 1 if seat + 1 < rules[PLAYERS] else 0
    for island in range(ISLANDS):
        number *= 1 if alike_to_previous(rules, s, island) else 8
        number += s[ISLAND + island * COLOURS + colour]
    return number


@rule
def alike_to_previous(rules: Ints, s: Ints, island: int) -> bool:
    return (
        island > 0
        and limit(rules, s, island) == limit(rules, s, island - 1)
        and by_saber(rules, s, island) == by_saber(rules, s, island - 1)
    )


@rule
def canonicalise(rules: Ints, s: Ints) -> int:
    """Count seats from the mover, put the colours in order, and sort islands that are alike."""
    order, players = colours_in_order(rules, s), rules[PLAYERS]
    if order != 0o43210 & ((1 << 3 * players) - 1):
        for number in range(players + ISLANDS):
            pile = HAND + COLOURS * (
                number if number < players else number + MOST_PLAYERS - players
            )
            old = s[pile], s[pile + 1], s[pile + 2], s[pile + 3], s[pile + 4]
            for colour in range(players):
                s[pile + colour] = old[nth(order, colour)]
    mover, s[SEAT] = s[SEAT], 0
    rotate(s, POINTS, players, mover * rules[SERIES])
    for _ in range(mover):
        for seat in range(1, players):
            swap_with_previous(s, HAND + seat * COLOURS)
    for last in range(1, ISLANDS):
        island = last
        while alike_to_previous(rules, s, island) and rank(s, island) < rank(s, island - 1):
            swap_with_previous(s, ISLAND + island * COLOURS)
            if s[PHASE] == PLACING and island - 1 <= s[ROLLED] <= island:
                s[ROLLED] = 2 * island - 1 - s[ROLLED]
            island -= 1
    return mover


@rule
def rank(s: Ints, island: int) -> int:
    """Islands that are alike hold one token at most. The one just rolled sorts first."""
    held = 0
    for colour in range(COLOURS):
        held += (colour + 1) * s[ISLAND + island * COLOURS + colour]
    return held - (s[PHASE] == PLACING and s[ROLLED] == island)


@rule
def swap_with_previous(s: Ints, pile: int) -> None:
    for slot in range(pile, pile + COLOURS):
        s[slot], s[slot - COLOURS] = s[slot - COLOURS], s[slot]
