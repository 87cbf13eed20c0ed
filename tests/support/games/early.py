"""Early: a race in which something can happen before a turn's first roll."""

from oddsmith import Die, Rules, per_seat


class Early(Rules):
    score = per_seat()

    def turn(self, me):
        if self.score[me] < max(self.score):
            self.event("behind")
        total = self.roll(Die(3))
        if self.choose("stop", "roll") == "roll":
            total = (total + self.roll(Die(3))) % 5
        self.score[me] += total

    def over(self):
        return max(self.score) >= 6
