"""Sid Sackson's Can't Stop for one, on a board whose eleven columns are all as short.

Four dice make two pairs, and each pair's sum climbs a step in that column. A turn may climb in
three columns. Stopping keeps its steps, and a roll that cannot climb loses them.
"""

from oddsmith import Goal, Rules, d6, setting, shared

COLUMNS, RUNNERS = 11, 3


class Climbing(Rules):
    players = 1
    goal = Goal("turns", fewest=0)
    height = setting(2, "steps in a column", low=1, high=13)
    need = setting(1, "columns to win", low=1, high=11)

    camps = shared([0] * COLUMNS)

    def can_climb(self, steps, column):
        has_runner = steps[column] > 0 or steps.count(0) > COLUMNS - RUNNERS
        return has_runner and self.camps[column] + steps[column] < self.height

    def ways(self, steps, dice):
        a, b, c, d = dice
        found = set()
        for one, other in [(a + b, c + d), (a + c, b + d), (a + d, b + c)]:
            low, high = min(one, other) - 2, max(one, other) - 2
            after = [n + (column == low) for column, n in enumerate(steps)]
            if self.can_climb(steps, low) and self.can_climb(after, high):
                found.add((low, high))
            else:
                found.update((n, -1) for n in (low, high) if self.can_climb(steps, n))
        return sorted(found)

    def turn(self, me):
        steps = [0] * COLUMNS
        while ways := self.ways(steps, self.roll(d6, 4)):
            for column in self.choose(ways):
                if column >= 0:
                    steps[column] += 1
            if self.choose("stop", "roll") == "stop":
                for column in range(COLUMNS):
                    self.camps[column] += steps[column]
                return

    def over(self):
        return sum(camp == self.height for camp in self.camps) >= self.need
