"""Dare: picture dice, a bag, and an opponent who picks your die."""

from oddsmith import Die, Rules, per_seat, setting, shared

SAFE = Die(["coin", "coin", "blank", "skull"])
WILD = Die(["gem", "gem", "skull"])


class Dare(Rules):
    players = setting(2, "at the table", low=2, high=3)
    target = setting(3, "to win")
    score = per_seat()
    bag = shared([2, 1])

    def turn(self, me):
        total = 0
        if not sum(self.bag):
            self.bag[0], self.bag[1] = 2, 1
        n = self.draw(self.bag) + 2
        die = SAFE if self.choose("safe", "wild", by=(me + 1) % self.players) == "safe" else WILD
        dice = self.roll(die, n)
        kept = self.keep(dice)
        dice = kept + self.roll(die, n - len(kept))
        if dice.count("skull") >= 2:
            self.event("two skulls")
            return
        total = dice.count("coin") + 2 * dice.count("gem")
        if "skull" not in dice and self.choose("bank", "steal") == "steal":
            left = (me + 1) % self.players
            self.score[left] = max(0, self.score[left] - total)
            self.score[me] += 1
        else:
            self.score[me] += total

    def over(self):
        return max(self.score) >= self.target
