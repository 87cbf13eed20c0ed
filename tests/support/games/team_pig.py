"""Partnership Pig: a team wins when either partner gets there."""

from oddsmith import Rules, d6, per_seat, setting


class TeamPig(Rules):
    players = 4
    teams = ((0, 2), (1, 3))
    target = setting(6, "points needed")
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
