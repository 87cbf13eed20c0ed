"""Farkle: set scoring dice aside and roll the rest, until you bank the points or lose them.

A traditional game, in its plainest form. Roll six dice. A 1 scores 100 and a 5 scores 50. Three of
a kind score 100 times their face, or 1,000 for three 1s. Set aside at least one die that scores,
and then **bank** the turn's points or **roll** the rest. Once all six are aside, you roll all six
again. A roll with nothing to score is a *farkle*, and loses the turn's points.

The first to bank the target wins. People play to 10,000: try `--set target=10000`.
"""

from oddsmith import Guide, Rules, d6, per_seat, setting

TRIPLE = {1: 1000, 2: 200, 3: 300, 4: 400, 5: 500, 6: 600}
SINGLE = {1: 100, 5: 50}


def best_points(dice, count):
    """The most that just so many of the dice score, with each of them scoring; or 0."""
    best = 0
    triples = [face for face in TRIPLE for times in (3, 6) if dice.count(face) >= times]
    for used in range(1 << len(triples)):
        faces = [face for place, face in enumerate(triples) if used >> place & 1]
        points, left = sum(TRIPLE[face] for face in faces), count - 3 * len(faces)
        for face, each in SINGLE.items():
            singles = max(0, min(left, dice.count(face) - 3 * faces.count(face)))
            points, left = points + singles * each, left - singles
        if left == 0:
            best = max(best, points)
    return best


class Farkle(Rules):
    target = setting(2000, "the points to bank", low=50)
    score = per_seat()
    guide = Guide(bust="farkle", spoken=lambda action: action + " of the dice" * (action in ASIDE))

    def turn(self, me):
        total, dice = 0, 6
        while True:
            # Only the best way to set aside each number of dice is worth a thought.
            roll = self.roll(d6, dice)
            points = [best_points(roll, count) for count in range(1, dice + 1)]
            if not any(points):
                self.event("farkle")
                return
            if self.score[me] + total + max(points) >= self.target:
                self.score[me] = self.target
                return
            count = self.set_aside(points)
            total, dice = total + points[count - 1], len(points) - count or 6
            if self.choose("bank", "roll") == "bank":
                self.score[me] += total
                return

    def set_aside(self, points):
        counts = range(len(points), 0, -1)
        return ASIDE.index(self.choose(ASIDE[count] for count in counts if points[count - 1]))

    def over(self):
        return max(self.score) >= self.target


ASIDE = tuple(f"set aside {count}" for count in range(7))
