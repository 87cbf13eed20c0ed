from oddsmith import Goal, Rules, d4, shared


class Boxes(Rules):
    """Three dice and four boxes."""

    players = 1
    goal = Goal("points")
    filled = shared(length=4)

    def turn(self, me):
        dice = self.roll(d4, 3)
        for _ in range(2):
            kept = self.keep(dice)
            dice = kept + self.roll(d4, 3 - len(kept))
        box = self.choose(box for box in range(4) if not self.filled[box])
        self.filled[box] = 1
        self.gain((box + 1) * dice.count(box + 1))
        if dice[0] == dice[-1]:
            self.event("triple")

    def over(self):
        return all(self.filled)
