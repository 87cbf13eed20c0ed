"""Frogs: hop both your frogs home. Landing on the other player's frog sends it back."""

from oddsmith import Rules, d4, per_seat

HOME = 7


class Frogs(Rules):
    frogs = per_seat(0, length=2)

    def turn(self, me):
        hop = self.roll(d4)
        frog = self.choose(n for n in range(2) if self.frogs[me][n] < HOME)
        pad = self.frogs[me][frog] = min(HOME, self.frogs[me][frog] + hop)
        for other in range(2):
            if self.frogs[1 - me][other] == pad < HOME:
                self.frogs[1 - me][other] = 0
                self.event("capture")

    def over(self):
        return self.payoff(0) or self.payoff(1)

    def payoff(self, seat):
        return min(self.frogs[seat]) == HOME
