"""Pig: roll one die for points, and bank them before a 1 wipes out the turn."""

from oddsmith import Rules, d6, per_seat, setting


class Pig(Rules):
    target = setting(100, "points needed to win", low=1)
    score = per_seat()

    def turn(self, me):
        total = 0
        while (face := self.roll(d6)) != 1:
            total += face
            if self.score[me] + total >= self.target or self.choose("hold", "roll") == "hold":
                self.score[me] += total
                return
        self.event("bust")

    def over(self):
        return max(self.score) >= self.target
