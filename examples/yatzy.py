"""Yatzy for one: throw five dice up to three times, and fill a box of the sheet.

A traditional Scandinavian game. After the first and the second throw, **keep** any of the dice and
throw the rest. Then **fill** an open box, even if it scores nothing. The first six boxes score the
dice that show their face, and 63 points in them earn a bonus of 50. Fifteen turns fill the sheet.
"""

from oddsmith import Goal, Rules, d6, shared

UPPER = ("ones", "twos", "threes", "fours", "fives", "sixes")
ALIKE = {"pair": 2, "three of a kind": 3, "four of a kind": 4}
STRAIGHTS = {"small straight": (1, 2, 3, 4, 5), "large straight": (2, 3, 4, 5, 6)}
BOXES = (*UPPER, *ALIKE, "two pairs", *STRAIGHTS, "full house", "chance", "yatzy")
FOR_A_BONUS, BONUS = 63, 50


def points(box, dice):
    if box in UPPER:
        return sum(face for face in dice if face == UPPER.index(box) + 1)
    if box in ALIKE:
        return ALIKE[box] * max([f for f in dice if dice.count(f) >= ALIKE[box]], default=0)
    if box in STRAIGHTS:
        return sum(dice) if dice == STRAIGHTS[box] else 0
    pairs = [face for face in range(1, 7) if dice.count(face) >= 2]
    if box == "two pairs":
        return 2 * sum(pairs) if len(pairs) == 2 else 0
    if box == "full house":
        return sum(dice) if len(pairs) == len(set(dice)) == 2 else 0
    if box == "yatzy":
        return 50 if dice[0] == dice[4] else 0
    return sum(dice)


class Yatzy(Rules):
    players = 1
    goal = Goal("points")
    filled = shared(names=BOXES)
    upper = shared()

    def turn(self, me):
        dice, throws = self.roll(d6, 5), 1
        while throws < 3:
            kept = self.keep(dice)
            dice, throws = kept + self.roll(d6, 5 - len(kept)), throws + 1
        box = self.choose(box for place, box in enumerate(BOXES) if not self.filled[place])
        self.filled[BOXES.index(box)] = 1
        self.gain(points(box, dice))
        if box in UPPER and self.upper < FOR_A_BONUS:
            self.upper = min(FOR_A_BONUS, self.upper + points(box, dice))
            if self.upper == FOR_A_BONUS:
                self.event("bonus")
                self.gain(BONUS)

    def over(self):
        return all(self.filled)
