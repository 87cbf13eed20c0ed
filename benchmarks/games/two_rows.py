"""A solo score sheet of two rows, after Steffen Benndorf's Qwixx.

One row counts up from 2 to 12, and the other down. Crosses go from left to right, and the last box
needs five before it and counts twice. Each turn offers the two white dice for either row, and then
a white die with a row's own. A turn without a cross is a miss, and costs 5 points.
"""

from oddsmith import Goal, Rules, d6, setting, shared

ROWS, LAST_BOX, FOR_THE_LAST, PENALTY = (0, 1), 10, 5, 5


class TwoRows(Rules):
    players = 1
    goal = Goal("points")
    allowed = setting(4, "misses that end the game")

    passed = shared([0, 0])
    crosses = shared([0, 0])
    misses = shared()

    def is_open(self, row, box):
        return box >= self.passed[row] and (box < LAST_BOX or self.crosses[row] >= FOR_THE_LAST)

    def may_cross(self, sums):
        boxes = {(row, 12 - total if row else total - 2) for row, total in sums}
        options = sorted((row, box) for row, box in boxes if self.is_open(row, box))
        row, box = self.choose([(-1, -1), *options])
        if row >= 0:
            self.passed[row] = box + 1
            self.crosses[row] += 2 if box == LAST_BOX else 1
        return row >= 0

    def turn(self, me):
        white = self.roll(d6, 2)
        own = [self.roll(d6) for _ in ROWS]
        first = self.may_cross([(row, sum(white)) for row in ROWS])
        second = self.may_cross([(row, die + own[row]) for row in ROWS for die in white])
        if not (first or second):
            self.misses += 1

    def over(self):
        return self.misses == self.allowed or min(self.passed) > LAST_BOX

    def payoff(self, seat):
        return sum(n * (n + 1) // 2 for n in self.crosses) - PENALTY * self.misses
