"""The rules of Säbel & Schädel.

Islands 1 to 5 are kept in the order of `rings.islands`, not by their numbers, so that rings that
play alike share their states. Island 6 needs no field: it holds whatever is nowhere else. A
championship is played out here only by three or more: for two, it is worked out from one match.
"""

from collections.abc import Iterator
from functools import cached_property

from oddsmith import Die, Rules, d6, per_seat, setting, shared

from . import rings

LETTERS = "abcde"
PLACE = tuple(f"place {letter}" for letter in LETTERS)
ISLANDS = SIX = 5
VICTORY_POINTS, ENOUGH = (3, 2, 1), 6


class Saebel(Rules):
    """Players get rid of their tokens on six islands, without rolling one that is full."""

    players = setting(2, "each starts with one colour", low=2, high=5)
    ring = setting(
        "random",
        "the seven coasters as they lie; none gives the classic game Super Six",
        drawn=rings.every(),
        read=rings.parse,
        allowed=f"{rings.NO_RING}, or like {rings.EXAMPLE}",
    )
    tokens = setting(6, "for each player", low=1, high=30)
    championship = setting(False, "matches until someone leads alone with 6 points")

    # Both have a count for each colour.
    hands = per_seat(length=players)
    islands = shared(length=(ISLANDS, players))
    single_rolls = shared()  # The turns that are left of the first round.
    rolled = shared()  # While a colour is chosen: one more than the island's place.
    points = per_seat()
    later_ring = shared()  # After a championship's first match: its ring's class, from 1.

    symmetric = True

    @cached_property
    def is_series(self) -> bool:
        return self.championship and self.players > 2

    @cached_property
    def layouts(self) -> list[rings.Layout]:
        """By `later_ring`."""
        later = [alike[0] for alike in rings.classes().values() if self.is_series]
        return [rings.layout(ring) for ring in (self.ring, *later)]

    @property
    def layout(self) -> rings.Layout:
        return self.layouts[self.later_ring if self.is_series else 0]

    def setup(self) -> int:
        self.deal()
        return self.draw_starter() if self.is_series else 0

    def deal(self) -> None:
        for colour in range(self.players):
            for island in range(ISLANDS):
                self.islands[island][colour] = 0
            for seat in range(self.players):
                self.hands[seat][colour] = self.tokens if seat == colour else 0
        self.single_rolls = self.players

    def turn(self, me: int) -> int | None:
        while True:
            island = self.layout.places[self.roll(d6) - 1]
            if island != SIX and sum(self.islands[island]) == self.layout.limits[island]:
                self.take(me, island)
                break
            self.rolled = island + 1
            self.place(me)
            if not any(self.hands[me]):
                return self.end_match() if self.is_series else None
            if self.single_rolls or self.choose("stop", "roll") == "stop":
                break
        self.single_rolls = max(0, self.single_rolls - 1)
        return None

    def place(self, me: int) -> None:
        action = self.choose(PLACE[colour] for colour in self.colours() if self.hands[me][colour])
        colour, island, self.rolled = PLACE.index(action), self.rolled - 1, 0
        self.hands[me][colour] -= 1
        if island != SIX:
            self.islands[island][colour] += 1

    def take(self, me: int, island: int) -> None:
        self.event("take")
        raided = 0
        for colour, taken in enumerate(self.islands[island]):
            from_six = self.on_six(colour) if taken and self.layout.by_saber[island] else 0
            self.hands[me][colour] += taken + from_six
            self.islands[island][colour] = 0
            raided += from_six
        if raided:
            self.event("raid")

    def on_six(self, colour: int) -> int:
        held = sum(hand[colour] for hand in self.hands)
        return self.tokens - held - sum(pile[colour] for pile in self.islands)

    def over(self) -> bool:
        return any(self.payoff(seat) for seat in range(self.players))

    def payoff(self, seat: int) -> bool:
        if not self.is_series:
            return not any(self.hands[seat])
        own = self.points[seat]
        return own >= ENOUGH and own == max(self.points) and self.points.count(own) == 1

    def end_match(self) -> int | None:
        """The three smallest sizes of hand earn points. Returns who starts the next match."""
        sizes = sorted({sum(hand) for hand in self.hands})
        for seat, hand in enumerate(self.hands):
            if (rank := sizes.index(sum(hand))) < len(VICTORY_POINTS):
                self.points[seat] += VICTORY_POINTS[rank]
        if self.over():
            return None
        self.deal()
        if self.ring != rings.NO_RING:
            self.draw_ring()
        return self.draw_starter()

    def draw_ring(self) -> None:
        self.later_ring = self.roll(rings.BY_CLASS)

    def draw_starter(self) -> int:
        return self.roll(Die(range(self.players)))

    # The rest only helps the solver.

    def colours(self) -> list[int]:
        """Fewest on island 6 first, then fewest in the mover's hand, and so on: never by name."""
        return sorted(range(self.players), key=self.whereabouts)

    def whereabouts(self, colour: int) -> int:
        """Where its tokens are, as one number. Islands that are alike count as one place."""
        number = self.on_six(colour)
        for place in range(self.players):
            number = number << 5 | self.hands[(self.seat + place) % self.players][colour]
        for island in range(ISLANDS):
            number <<= 0 if self.layout.is_like_previous[island] else 3
            number += self.islands[island][colour]
        return number

    def canonical(self) -> None:
        """Put the colours in order, and sort the islands that are alike."""
        order = self.colours()
        if any(colour != place for place, colour in enumerate(order)):
            for hand in self.hands:
                hand[:] = [hand[colour] for colour in order]
            for pile in self.islands:
                pile[:] = [pile[colour] for colour in order]
        for last in range(1, ISLANDS):
            for island in range(last, 0, -1):
                if not self.layout.is_like_previous[island] or self.rank(island) >= self.rank(
                    island - 1
                ):
                    break
                one, other = self.islands[island], self.islands[island - 1]
                for colour in range(self.players):
                    one[colour], other[colour] = other[colour], one[colour]
                if island <= self.rolled <= island + 1:
                    self.rolled = 2 * island + 1 - self.rolled

    def rank(self, island: int) -> int:
        """Islands that are alike hold one token at most. The one just rolled sorts first."""
        held = sum(colour * tokens for colour, tokens in enumerate(self.islands[island], 1))
        return held - (self.rolled == island + 1)

    def features(self, within: tuple[str, ...]) -> Iterator[int]:
        """They include the ring, so that one fit serves all."""
        colours = range(self.players)
        six = [self.on_six(colour) for colour in colours]
        yield 5 if "draw_ring" in within else 6 if "draw_starter" in within else 1
        yield self.single_rolls
        for colour in colours:
            yield from (six[colour], self.hands[0][colour], self.hands[1][colour])
        for hand in self.hands:
            yield sum(hand)
            yield min((six[colour] for colour in colours if hand[colour]), default=self.tokens)
            yield max((six[colour] for colour in colours if hand[colour]), default=0)
        yield min(sum(self.hands[seat]) for seat in range(1, self.players))
        full = all_risks = worst_risk = 0
        for island, pile in enumerate(self.islands):
            by_saber, room = self.layout.by_saber[island], self.layout.limits[island] - sum(pile)
            raid = by_saber * sum(six[colour] for colour in colours if pile[colour])
            risk = 0 if room else sum(pile) + raid
            full, all_risks, worst_risk = (
                full + (room == 0),
                all_risks + risk,
                max(worst_risk, risk),
            )
            yield from (room, sum(pile), by_saber, raid, risk)
        yield from (full, all_risks, worst_risk)
        if self.is_series:
            yield from (points - max(ENOUGH, *self.points) for points in self.points)
