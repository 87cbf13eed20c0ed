"""The rules of Mint Tin Mini Skulduggery, with the Spectre's script for solo play."""

import numpy as np

from oddsmith.solver.description.dice import sorted_rolls
from oddsmith.solver.description.moves import (
    CHANCE,
    END_OF_TURN,
    NOBODY,
    happen,
    option,
    outcome,
    rotate,
)
from oddsmith.solver.games.skulduggery.state import (
    A_STRAIGHT,
    A_TRIPLE,
    ADVANCED,
    ALL_DICE,
    BANISH,
    BANISH_AT_ONCE,
    BANISHED,
    BANISHES,
    BUST_TAKES_TURN,
    BUSTS,
    COIN_COMES_OUT,
    COIN_OUT,
    DECIDER,
    DICE,
    FIRST_ROLL,
    MATCH,
    NO_MATCH,
    OVER,
    PASS,
    PHASE,
    PLAIN_PAIR,
    PLAYERS,
    POINTS,
    READY,
    RECLAIMED,
    ROLL,
    ROLLER,
    ROLLING,
    SCORE,
    SHARED_WIN,
    SHATTER,
    SHATTERED,
    SHATTERING,
    SHATTERS,
    SHOWING,
    SKULLS,
    SPECTRE,
    SPECTRE_SKULLS,
    SPIRIT,
    SPIRIT_PAIR,
    START,
    STRAIGHT,
    STRUCK,
    SWAP,
    TARGET,
    TRIPLE,
    YOU,
)
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.runtime.arrays import Ints


def roll_label(faces: tuple[int, ...]) -> int:
    """A roll's faces as the digits of one number, lowest first: 225."""
    return int("".join(map(str, sorted(faces))))


# One row for each distinct roll: its dice, label and weight, then how many dice show each face.
_DICE, _LABEL, _WAYS, _FACES = range(4)
ROLLS = np.array(
    [
        (dice, roll_label(faces), ways, *(faces.count(face) for face in range(1, 7)))
        for dice in range(1, ALL_DICE + 1)
        for faces, ways in sorted_rolls(dice).items()
    ]
)
LOW_STRAIGHT, HIGH_STRAIGHT = 123, 456


def opening(rules: Ints, s: Ints) -> None:
    s[SKULLS : SKULLS + rules[PLAYERS]] = 1
    if rules[PLAYERS] == 1:
        s[SKULLS + SPECTRE] = SPECTRE_SKULLS
    s[DICE], s[FIRST_ROLL] = ALL_DICE, True


@rule
def step(rules: Ints, s: Ints, moves: Ints) -> int:
    if s[PHASE] == OVER:
        return NOBODY
    if s[PHASE] == ROLLING:
        for row in range(len(ROLLS)):
            if ROLLS[row, _DICE] == s[DICE]:
                resolve_roll(rules, outcome(moves, s, ROLLS[row, _LABEL], ROLLS[row, _WAYS]), row)
        return CHANCE
    if s[PHASE] == SHATTERING:
        for action in (PASS, SHATTER):
            after = option(moves, s, action)
            if action == SHATTER:
                shatter(after, s[DECIDER])
            offer_shatter(rules, after, (s[DECIDER] - s[ROLLER]) % seats(rules) + 1)
        return s[DECIDER]
    pick_up_dice(rules, option(moves, s, ROLL))
    if is_spectre(rules, s[ROLLER]):
        return CHANCE
    if s[FIRST_ROLL] and s[COIN_OUT] and s[SKULLS + s[ROLLER]] > 0:
        after = option(moves, s, BANISH)
        banish(after)
        pick_up_dice(rules, after)
    return s[ROLLER]


@rule
def pick_up_dice(rules: Ints, s: Ints) -> None:
    s[PHASE] = ROLLING
    if rules[PLAYERS] > 1:
        # From here on, only the Spectre cares which roll of the turn it is.
        s[FIRST_ROLL] = False


@rule
def resolve_roll(rules: Ints, s: Ints, row: int) -> None:
    label, dice = ROLLS[row, _LABEL], s[DICE]
    s[SHOWING] = ROLLS[row, _FACES + rules[SPIRIT] - 1]
    all_alike = ROLLS[row, _FACES + label % 10 - 1] == dice
    if label in (LOW_STRAIGHT, HIGH_STRAIGHT):
        straight(rules, s, 1 if label == LOW_STRAIGHT else -1)
    elif all_alike and dice == 3:
        triple(rules, s)
    elif all_alike and dice == 2 and rules[ADVANCED]:
        s[MATCH] = SPIRIT_PAIR if s[SHOWING] else PLAIN_PAIR

    if is_spectre(rules, s[ROLLER]):
        spectre_saves_itself(rules, s)
        if s[COIN_OUT] and s[SKULLS + SPECTRE] == 0:
            coin_event(rules, s)
            end_roll(rules, s, False)
            return
        spectre_banishes(rules, s)
    elif rules[PLAYERS] == 1:
        spectre_strikes(rules, s)
    offer_shatter(rules, s, 0)


@rule
def straight(rules: Ints, s: Ints, change: int) -> None:
    """A point to everyone tied for the lowest score, or one from everyone tied for the highest."""
    happen(s, A_STRAIGHT)
    lowest = highest = s[SCORE]
    for seat in range(seats(rules)):
        lowest, highest = min(lowest, s[SCORE + seat]), max(highest, s[SCORE + seat])
    for seat in range(seats(rules)):
        if s[SCORE + seat] == (lowest if change > 0 else highest) and s[SCORE + seat] + change >= 0:
            s[SCORE + seat] += change
            s[STRAIGHT + seat] = change


@rule
def triple(rules: Ints, s: Ints) -> None:
    happen(s, A_TRIPLE)
    s[MATCH] = TRIPLE
    if s[SKULLS + s[ROLLER]] == 0:
        s[SKULLS + s[ROLLER]] = SPECTRE_SKULLS if is_spectre(rules, s[ROLLER]) else 1
        s[RECLAIMED] = True


@rule
def offer_shatter(rules: Ints, s: Ints, first_place: int) -> None:
    """Ask the next player who can shatter, clockwise from the roller; if none can, collect."""
    if s[SHOWING] > 0:
        for place in range(first_place, seats(rules)):
            seat = (s[ROLLER] + place) % seats(rules)
            if s[SKULLS + seat] > 0 and not is_spectre(rules, seat):
                s[PHASE], s[DECIDER] = SHATTERING, seat
                return
    collect(rules, s)


@rule
def shatter(s: Ints, seat: int) -> None:
    happen(s, SHATTERS)
    s[SKULLS + seat] -= 1
    s[SHATTERED + seat] = True
    s[SHOWING] -= 1
    s[DICE] -= 1


@rule
def banish(s: Ints) -> None:
    happen(s, BANISHES)
    s[SKULLS + s[ROLLER]] -= 1
    s[COIN_OUT] = False


@rule
def collect(rules: Ints, s: Ints) -> None:
    score, busts = SCORE + s[ROLLER], would_bust(rules, s, s[SHOWING])
    collects = s[SHOWING] > 0 and not busts
    if busts:
        happen(s, BUSTS)
        s[score] -= s[STRAIGHT + s[ROLLER]]
        if rules[BUST_TAKES_TURN]:
            s[score] = min(s[score], s[START])
    else:
        s[score] += points(rules, s[SHOWING])
    coin_moves = (
        (s[MATCH] == TRIPLE and not s[RECLAIMED])
        or s[MATCH] == PLAIN_PAIR
        or (s[MATCH] == SPIRIT_PAIR and busts)
    )
    if coin_moves and not collects and winners(rules, s) == 0:
        coin_event(rules, s)
    end_roll(rules, s, collects)


@rule
def coin_event(rules: Ints, s: Ints) -> None:
    if s[COIN_OUT]:
        happen(s, SWAP)
        rotate(s, SCORE, seats(rules), seats(rules) - 1)
    else:
        happen(s, COIN_COMES_OUT)
    s[COIN_OUT] = not s[COIN_OUT]


@rule
def end_roll(rules: Ints, s: Ints, roll_again: bool) -> None:
    s[SHOWING] = s[RECLAIMED] = s[BANISHED] = s[DECIDER] = 0
    s[MATCH] = NO_MATCH
    for seat in range(seats(rules)):
        s[STRAIGHT + seat] = s[SHATTERED + seat] = 0
    won = winners(rules, s)
    if won > 1:
        happen(s, SHARED_WIN)
    s[PHASE], s[FIRST_ROLL] = OVER if won else READY, False
    if won or not roll_again:
        happen(s, END_OF_TURN)
        s[ROLLER] = (s[ROLLER] + 1) % seats(rules)
        s[DICE], s[FIRST_ROLL], s[STRUCK] = ALL_DICE, True, False
        s[START] = s[SCORE + s[ROLLER]] if rules[BUST_TAKES_TURN] else 0


@rule
def spectre_strikes(rules: Ints, s: Ints) -> None:
    """On your roll, the Spectre may shatter one of your spirit dice."""
    if s[SKULLS + SPECTRE] == 0 or s[SHOWING] == 0 or would_bust(rules, s, s[SHOWING]):
        return
    if s[FIRST_ROLL]:
        if s[SHOWING] > 1 or s[SCORE + YOU] + points(rules, 1) == rules[TARGET]:
            shatter(s, SPECTRE)
            s[STRUCK] = True
    elif not s[STRUCK] and s[MATCH] != TRIPLE:
        shatter(s, SPECTRE)


@rule
def spectre_saves_itself(rules: Ints, s: Ints) -> None:
    in_danger = s[SKULLS + SPECTRE] > 0 and would_bust(rules, s, s[SHOWING])
    if in_danger and not would_bust(rules, s, s[SHOWING] - 1):
        shatter(s, SPECTRE)


@rule
def spectre_banishes(rules: Ints, s: Ints) -> None:
    may_banish = s[COIN_OUT] and (rules[BANISH_AT_ONCE] or not s[FIRST_ROLL])
    if may_banish and s[SCORE + SPECTRE] > s[SCORE + YOU]:
        banish(s)
        s[BANISHED] = True


@rule
def seats(rules: Ints) -> int:
    """The places at the table, the Spectre's included."""
    return max(rules[PLAYERS], 2)


@rule
def is_spectre(rules: Ints, seat: int) -> bool:
    return rules[PLAYERS] == 1 and seat == SPECTRE


@rule
def points(rules: Ints, spirit_dice: int) -> int:
    return rules[POINTS + spirit_dice - 1] if spirit_dice > 0 else 0


@rule
def would_bust(rules: Ints, s: Ints, spirit_dice: int) -> bool:
    return s[SCORE + s[ROLLER]] + points(rules, spirit_dice) > rules[TARGET]


@rule
def winners(rules: Ints, s: Ints) -> int:
    count = 0
    for seat in range(seats(rules)):
        count += s[SCORE + seat] == rules[TARGET]
    return count


@rule
def payoff(rules: Ints, s: Ints, seat: int) -> float:
    return 1 / winners(rules, s) if s[SCORE + seat] == rules[TARGET] else 0.0


@rule
def is_checkpoint(rules: Ints, s: Ints) -> bool:
    # Not just the start of a turn: a leader's 4-5-6 can repeat a position within one.
    return s[PHASE] == ROLLING


@rule
def count_from_roller(rules: Ints, s: Ints) -> int:
    roller = s[ROLLER]
    if roller == 0 or rules[PLAYERS] == 1:
        return 0
    for field in (SCORE, SKULLS, STRAIGHT, SHATTERED):
        rotate(s, field, rules[PLAYERS], roller)
    if s[PHASE] == SHATTERING:
        s[DECIDER] = (s[DECIDER] - roller) % rules[PLAYERS]
    s[ROLLER] = 0
    return roller
