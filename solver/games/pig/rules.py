"""The rules of Pig."""

from oddsmith import WIN, Die, Goal, Rules, per_seat, setting


class Pig(Rules):
    """Players roll one die for points, and bank them before a 1 wipes out the turn."""

    players = setting(2, "1 plays for the fewest turns, 2 play to win", low=1, high=2)
    target = setting(100, "points needed to win", low=1, high=10_000)
    sides = setting(6, "faces on the die", low=2, high=100)

    score = per_seat()

    def goal(self) -> Goal:
        return Goal("turns", fewest=0) if self.players == 1 else WIN

    def turn(self, me: int) -> None:
        total = 0
        while (face := self.roll(Die(self.sides))) != 1:
            total += face
            if self.score[me] + total >= self.target or self.choose("hold", "roll") == "hold":
                self.score[me] += total
                return
        self.event("bust")

    def over(self) -> bool:
        return max(self.score) >= self.target
