"""What a fitted value function sees of Säbel & Schädel. It sees the ring, so one serves all."""

from oddsmith.solver.description.features import UNVALUED, note
from oddsmith.solver.games.saebel.rules import (
    COLOURS,
    ENOUGH,
    HAND,
    ISLAND,
    ISLANDS,
    NEW_RING,
    PHASE,
    PLAYERS,
    POINTS,
    ROLLING,
    SERIES,
    SINGLE_ROLLS,
    TOKENS,
    by_saber,
    count,
    limit,
    on_six,
)
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.runtime.arrays import Ints


@rule
def features(rules: Ints, s: Ints, seen: Ints) -> int:
    if s[PHASE] != ROLLING and s[PHASE] < NEW_RING:
        return UNVALUED
    note(seen, s[PHASE])
    note(seen, s[SINGLE_ROLLS])
    # Five bits for each colour's tokens on island 6.
    six = 0
    for colour in range(rules[PLAYERS]):
        six |= on_six(rules, s, colour) << 5 * colour
        note(seen, six >> 5 * colour)
        note(seen, s[HAND + colour])
        note(seen, s[HAND + COLOURS + colour])
    note_hands(rules, s, six, seen)
    note_islands(rules, s, six, seen)
    if rules[SERIES]:
        most = ENOUGH
        for seat in range(rules[PLAYERS]):
            most = max(most, s[POINTS + seat])
        for seat in range(rules[PLAYERS]):
            note(seen, s[POINTS + seat] - most)
    return 0


@rule
def note_hands(rules: Ints, s: Ints, six: int, seen: Ints) -> None:
    smallest = rules[PLAYERS] * rules[TOKENS]
    for seat in range(rules[PLAYERS]):
        hand, safest, boldest = HAND + seat * COLOURS, rules[TOKENS], 0
        for colour in range(rules[PLAYERS]):
            if s[hand + colour]:
                safest = min(safest, six >> 5 * colour & 31)
                boldest = max(boldest, six >> 5 * colour & 31)
        note(seen, count(s, hand))
        note(seen, safest)
        note(seen, boldest)
        smallest = min(smallest, count(s, hand)) if seat else smallest
    note(seen, smallest)


@rule
def note_islands(rules: Ints, s: Ints, six: int, seen: Ints) -> None:
    full = all_risks = worst_risk = 0
    for island in range(ISLANDS):
        pile, raid = ISLAND + island * COLOURS, 0
        for colour in range(rules[PLAYERS] * by_saber(rules, s, island)):
            raid += (s[pile + colour] > 0) * (six >> 5 * colour & 31)
        room = limit(rules, s, island) - count(s, pile)
        risk = 0 if room else count(s, pile) + raid
        full, all_risks, worst_risk = full + (room == 0), all_risks + risk, max(worst_risk, risk)
        note(seen, room)
        note(seen, count(s, pile))
        note(seen, by_saber(rules, s, island))
        note(seen, raid)
        note(seen, risk)
    note(seen, full)
    note(seen, all_risks)
    note(seen, worst_risk)
