"""The rules of Mint Tin Mini Skulduggery, with the Spectre's script for solo play."""

from collections.abc import Iterator

from oddsmith import Rules, d6, per_seat, setting, shared

ALL_DICE, SPECTRE_SKULLS = 3, 3
YOU, SPECTRE = 0, 1
NO_MATCH, TRIPLE, PLAIN_PAIR, SPIRIT_PAIR = range(4)


class Skulduggery(Rules):
    """Players roll spirit dice to reach an exact score, and spend skulls to spoil rolls."""

    players = setting(2, "1 plays against the Spectre", low=1, high=4)
    spirit = setting(
        "random", "the spirit number; 1, 2, 3 play alike, as do 4, 5, 6", drawn=range(1, 7)
    )
    advanced = setting(False, "pairs on two dice also cause coin events")
    bust = setting("roll", "whose points a bust takes back", words=("roll", "turn"))
    spectre_banish = setting(
        "later", "after which of its rolls the Spectre may banish", words=("later", "any")
    )
    target = setting(15, "the exact score that wins", low=1, high=200)
    points = setting((1, 5, 10), "points for 1, 2 and 3 spirit dice", low=1, high=200)
    banish_price = setting(1, "the skulls that a player pays to banish", low=0, high=1)
    banish_gain = setting(0, "points for a player's banish, though never the last", low=0, high=200)

    score = per_seat()
    skulls = per_seat(1)
    coin_out = shared()
    # While a roll is settled: what its straight did to each score, and who took a die from it.
    straight = per_seat()
    shattered = per_seat()

    symmetric = True

    def scripted_seats(self) -> int:
        return int(self.players == 1)

    def is_spectre(self, seat: int) -> bool:
        return self.players == 1 and seat == SPECTRE

    def setup(self) -> None:
        if self.players == 1:
            self.skulls[SPECTRE] = SPECTRE_SKULLS

    def turn(self, me: int) -> None:
        if self.coin_out and self.skulls[me] >= self.banish_price and not self.is_spectre(me):
            self.offer_banish(me)

        dice, start = ALL_DICE, self.score[me]
        # Only the Spectre cares which roll of the turn it is.
        first, struck = self.players == 1, False
        while True:
            roll = self.roll(d6, dice)
            spirits, match = roll.count(self.spirit), self.match_in(roll)
            self.settle_straight(roll)
            reclaimed = match == TRIPLE and self.settle_triple(me)

            banished = False
            if self.is_spectre(me):
                self.spectre_saves_itself(spirits)
                if self.coin_out and not self.skulls[SPECTRE]:
                    self.coin_event()
                    self.end_roll()
                    return
                banished = self.spectre_banishes(first)  # noqa: F841
            elif self.players == 1 and self.spectre_strikes(spirits, match, first, struck):
                self.shatter(SPECTRE)
                struck = first
            self.offer_shatters(me, spirits)

            showing, dice = spirits - self.shattered.count(True), dice - self.shattered.count(True)
            busts = self.collect(me, showing, start)
            rolls_on = showing > 0 and not busts
            coin_moves = (
                (match == TRIPLE and not reclaimed)
                or match == PLAIN_PAIR
                or (match == SPIRIT_PAIR and busts)
            )
            if coin_moves and not rolls_on and not self.over():
                self.coin_event()
            self.end_roll()
            if self.over() or not rolls_on:
                return
            first = False

    def over(self) -> bool:
        return self.target in self.score

    def offer_banish(self, me: int) -> None:
        if self.choose("roll", "banish") == "banish":
            self.banish(me, self.banish_price)
            self.score[me] = min(self.score[me] + self.banish_gain, self.target - 1)

    def banish(self, seat: int, price: int) -> None:
        self.event("banish")
        self.skulls[seat] -= price
        self.coin_out = False

    def match_in(self, roll: tuple[int, ...]) -> int:
        if roll[0] == roll[-1] and len(roll) == 3:
            return TRIPLE
        if roll[0] == roll[-1] and len(roll) == 2 and self.advanced:
            return SPIRIT_PAIR if roll[0] == self.spirit else PLAIN_PAIR
        return NO_MATCH

    def settle_straight(self, roll: tuple[int, ...]) -> None:
        """A point to all who have the lowest score, or one from all who have the highest."""
        if roll == (1, 2, 3):
            change, tied_on = 1, min(self.score)
        elif roll == (4, 5, 6):
            change, tied_on = -1, max(self.score)
        else:
            return
        self.event("straight")
        for seat, score in enumerate(self.score):
            if score == tied_on and score + change >= 0:
                self.score[seat] += change
                self.straight[seat] = change

    def settle_triple(self, me: int) -> bool:
        """Returns whether it gives a skull back."""
        self.event("triple")
        if self.skulls[me]:
            return False
        self.skulls[me] = SPECTRE_SKULLS if self.is_spectre(me) else 1
        return True

    def offer_shatters(self, me: int, spirits: int) -> None:
        for place in range(len(self.score)):
            holder = (me + place) % len(self.score)
            may = (
                self.skulls[holder]
                and spirits > self.shattered.count(True)
                and not self.is_spectre(holder)
            )
            if may and self.choose("pass", "shatter", by=holder) == "shatter":
                self.shatter(holder)

    def shatter(self, seat: int) -> None:
        self.event("shatter")
        self.skulls[seat] -= 1
        self.shattered[seat] = True

    def score_with(self, seat: int, spirit_dice: int) -> int:
        return self.score[seat] + (self.points[spirit_dice - 1] if spirit_dice > 0 else 0)

    def collect(self, me: int, showing: int, start: int) -> bool:
        """Returns whether the roller busts."""
        if self.score_with(me, showing) <= self.target:
            self.score[me] = self.score_with(me, showing)
            return False
        self.event("bust")
        self.score[me] -= self.straight[me]
        if self.bust == "turn":
            self.score[me] = min(self.score[me], start)
        return True

    def coin_event(self) -> None:
        self.event("swap" if self.coin_out else "coin")
        if self.coin_out:
            self.score = self.score[-1:] + self.score[:-1]
        self.coin_out = not self.coin_out

    def end_roll(self) -> None:
        for seat in range(len(self.score)):
            self.straight[seat] = self.shattered[seat] = 0
        if self.score.count(self.target) > 1:
            self.event("shared")

    def spectre_strikes(self, spirits: int, match: int, first: bool, struck: bool) -> bool:
        """Whether it shatters one of your spirit dice."""
        if not (self.skulls[SPECTRE] and spirits) or self.score_with(YOU, spirits) > self.target:
            return False
        if first:
            return spirits > 1 or self.score_with(YOU, 1) == self.target
        return not struck and match != TRIPLE

    def spectre_saves_itself(self, spirits: int) -> None:
        is_saved = (
            self.score_with(SPECTRE, spirits) > self.target >= self.score_with(SPECTRE, spirits - 1)
        )
        if self.skulls[SPECTRE] and is_saved:
            self.shatter(SPECTRE)

    def spectre_banishes(self, first: bool) -> bool:
        may_banish = self.coin_out and (self.spectre_banish == "any" or not first)
        if may_banish and self.score[SPECTRE] > self.score[YOU]:
            self.banish(SPECTRE, 1)
            return True
        return False

    # The rest only helps the solver.

    def features(self, dice: int, first: int, start: int, struck: int) -> Iterator[int]:
        seats, me = range(len(self.score)), self.seat
        for seat in seats:
            yield self.score[seat]
            yield self.skulls[seat]
        yield from (me, self.coin_out, dice, first, start, struck)
        best_other = max(self.score[seat] for seat in seats if seat != me)
        yield best_other
        yield self.score[me] - best_other
        yield sum(self.skulls) - self.skulls[me]
