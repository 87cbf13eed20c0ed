"""Starter: roll two dice as often as you dare, and bank the pips before a bad roll loses them.

Players take turns. Roll two dice. A **6** or a **7** ends your turn, and its total is lost. Any
other sum goes on the total; then **hold** to bank it, or **roll** again.

The first to reach the target wins.
"""

from oddsmith import Rules, d6, per_seat, setting


class Game(Rules):
    # Users change these with --set target=30.
    players = setting(2, low=2, high=3)
    target = setting(50, "the score that wins", low=1, high=200)

    # What lies on the table between turns. Unless you define payoff, the highest score wins.
    score = per_seat()

    def turn(self, me):
        total = 0
        while (pips := sum(self.roll(d6, 2))) not in (6, 7):
            total += pips
            if self.score[me] + total >= self.target or self.choose("hold", "roll") == "hold":
                self.score[me] += total
                return
        self.event("bust")

    def over(self):
        return max(self.score) >= self.target
