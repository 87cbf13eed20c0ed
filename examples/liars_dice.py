"""Liar's Dice: bid on all the dice, seeing only your own, until someone calls.

Both players roll their dice under a cup. A bid such as 2x5 claims that at least two of all the dice
show a five. Each bid must have more dice than the last, or as many of a higher face. In place of a
bid, a player may call. Whoever was wrong about the last bid loses a die and opens the next round,
and the last player with dice wins.
"""

from oddsmith import Die, Rules, per_seat, setting


class LiarsDice(Rules):
    sides = setting(6, "faces of a die", low=2, high=8)
    dice = setting(1, "dice for each player at the start", low=1, high=5)
    wild = setting(False, "ones count as any face")
    cup = per_seat(dice)

    def turn(self, me):
        die = Die(self.sides)
        hand = [self.roll(die, self.cup[seat], seen_by=seat) for seat in (0, 1)]
        faces = range(1, self.sides + 1)
        bids = [f"{count}x{face}" for count in range(1, sum(self.cup) + 1) for face in faces]
        bidder, bid = me, self.choose(bids)
        while (
            answer := self.choose("call", *bids[bids.index(bid) + 1 :], by=1 - bidder)
        ) != "call":
            bidder, bid = 1 - bidder, answer
        self.show(showing := hand[0] + hand[1])
        count, face = map(int, bid.split("x"))
        found = sum(one == face or (self.wild and one == 1) for one in showing)
        loser = 1 - bidder if found >= count else bidder
        self.cup[loser] -= 1
        return loser

    def over(self):
        return 0 in self.cup

    def payoff(self, seat):
        return int(self.cup[seat] > 0)
