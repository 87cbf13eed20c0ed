"""A turn that goes on in the open, once its secrets are shown."""

from oddsmith import Die, Rules, per_seat, setting, shared


class BidAndRoll(Rules):
    """A sealed bid of points says who rolls, for as long as they dare. A 2 adds nothing."""

    in_one_turn = setting(True)
    score = per_seat()
    roller = shared(-1)
    paid = shared(0)

    def turn(self, me):
        if self.roller < 0:
            bids = [self.choose(0, 1, by=seat, secret=True) for seat in (0, 1)]
            self.show(bids)
            self.roller, self.paid = int(bids[1] >= bids[0]), max(bids)
            if not self.in_one_turn:
                return 0
        who, total = self.roller, -self.paid
        self.roller, self.paid = -1, 0
        while self.score[who] + total < 5:
            if (die := self.roll(Die(4))) == 1:
                return 0
            total += die * (die > 2)
            if self.choose("hold", "roll", by=who) == "hold":
                break
        self.score[who] = min(5, self.score[who] + max(total, 0))
        return 0

    def over(self):
        return max(self.score) >= 5
