"""The rules of Halloween Dice."""

from collections.abc import Iterator
from functools import cached_property

from oddsmith import WIN, Goal, Rules, d6, per_seat, setting, shared

DICE = {"roll 1": 1, "roll 2": 2, "roll 3": 3}


class Halloween(Rules):
    """Players roll one, two or three dice at a time toward a target, and earn pumpkins."""

    players = setting(2, "1 plays for the highest average, more play to win", low=1, high=8)
    rounds = setting(3, "turns for each player", low=1, high=50)
    target = setting(13, "the total of pips to aim at", low=1, high=100)
    pay = setting((2, 5, 9), "pumpkins for rolling 1, 2 and 3 dice", low=0, high=100)
    under = setting(1, "pumpkins lost for each pip short of the target", low=0, high=100)
    beyond = setting(
        2, "pumpkins lost for each pip beyond the target", low=0, high=100, name="over"
    )

    round = shared(1)
    score = per_seat()

    def goal(self) -> Goal:
        return Goal("pumpkins") if self.players == 1 else WIN

    def turn(self, me: int) -> None:
        total = 0
        while total < self.target:
            action = self.choose(["stop", *DICE] if total else [*DICE])
            if action == "stop":
                break
            dice = DICE[action]
            total += sum(self.roll(d6, dice))
            # Pumpkins cannot be lost once earned, so they count toward the score at once.
            self.score[me] += self.pay[dice - 1]

        if total < self.target:
            self.score[me] -= (self.target - total) * self.under
        else:
            self.score[me] -= (total - self.target) * self.beyond
            self.event("on-target" if total == self.target else "beyond")
        if me == self.players - 1:
            self.round += 1

    def over(self) -> bool:
        return self.round > self.rounds

    def payoff(self, seat: int) -> float:
        if self.players == 1:
            return self.score[seat]
        most = max(self.score)
        return (self.score[seat] == most) / self.score.count(most)

    # The rest only helps the solver.

    def canonical(self) -> None:
        """Only the leads matter."""
        if self.players > 1:
            first = self.score[0]
            for seat in range(self.players):
                self.score[seat] -= first

    def canonical_for_values(self) -> None:
        """Where a player cannot win, their score makes no difference, and is put just so low."""
        sure = max(
            self.score[seat] - self.most_lost * self.turns_left(seat)
            for seat in range(self.players)
        )
        for seat in range(self.players):
            hopeless = sure - self.most_earned * self.turns_left(seat) - 1
            self.score[seat] = max(self.score[seat], hopeless)

    def turns_left(self, seat: int) -> int:
        return self.rounds - self.round + (seat >= self.seat)

    @cached_property
    def most_earned(self) -> int:
        """In a turn, or in what is left of one; and likewise `most_lost`."""
        by_total = [0] * (self.target + 3 * 6)
        for total in reversed(range(len(by_total))):
            if total >= self.target:
                by_total[total] = (self.target - total) * self.beyond
                continue
            by_total[total] = max(
                pay + by_total[total + pips]
                for dice, pay in enumerate(self.pay, 1)
                for pips in range(dice, 6 * dice + 1)
            )
        return max(0, *by_total)

    @cached_property
    def most_lost(self) -> int:
        beyond = ((6 * dice - 1) * self.beyond - pay for dice, pay in enumerate(self.pay, 1))
        return max((self.target - 1) * self.under, *beyond)

    @cached_property
    def largest_score(self) -> int:
        """Further from 0 than play can take a score, with room for a head start."""
        # All but the last roll of a turn stay short of the target, and a die shows at least 1.
        by_dice = (self.target * pay // dice for dice, pay in enumerate(self.pay, 1))
        earned = max(by_dice) + max(self.pay)
        lost = max(self.target * self.under, 18 * self.beyond)
        return max(999 if self.players <= 3 else 99, self.rounds * max(earned, lost))

    def features(self, dice: int, total: int) -> Iterator[int]:
        me, short = self.seat, self.target - total
        # The roll's pumpkins are sure, and a typical turn earns about three dice for ten pips.
        mine = self.score[me] + self.pay[dice - 1]
        reach = self.target + self.pay[-1] * ((self.target + 9) // 10)
        best_done = best_to_come = mine - 2 * reach
        for place in range(1, self.players):
            other = (me + place) % self.players
            yield within(reach, mine - self.score[other])
            if other < me:
                best_done = max(best_done, self.score[other])
            else:
                best_to_come = max(best_to_come, self.score[other])
        on_average = short - 7 * dice // 2
        for best in best_done, best_to_come:
            yield within(reach, mine - best)
            yield within(reach, mine - best - max(0, on_average) * self.under)
        yield self.rounds - self.round
        yield (self.rounds - self.round + 1) * self.players - me
        yield me
        yield dice
        yield on_average
        yield dice * self.target + short


def within(reach: int, number: int) -> int:
    return max(-reach, min(reach, number))
