"""Exploding dice: one turn each, with no limit on its total."""

from oddsmith import Rules, d6, per_seat, shared


class Boom(Rules):
    score = per_seat()
    turns = shared()

    def turn(self, me):
        total = 0
        while True:
            face = self.roll(d6)
            if face == 1:
                total = 0
                break
            total += face
            if face != 6 and self.choose("stop", "go") == "stop":
                break
        self.score[me] += total
        self.turns += 1

    def over(self):
        return self.turns == 2
