"""Two-dice Pig: a class of rules, whose solution version 0.1.0 stored."""

from oddsmith import Die, Guide, Rules, per_seat, setting, shared

DIE = Die([1, 2, 3, 4])


class TwoDicePig(Rules):
    target = setting(20, "points to win", low=1, high=100)
    score = per_seat()
    doubles = shared()
    guide = Guide(events={"bust": "a 1 is rolled"})

    def turn(self, me):
        total = 0
        while 1 not in (dice := self.roll(DIE, 2)):
            total += sum(dice)
            self.doubles = dice[0] == dice[1]
            if self.score[me] + total >= self.target or self.choose("hold", "roll") == "hold":
                self.score[me] += total
                return
        self.event("bust")

    def over(self):
        return max(self.score) >= self.target
