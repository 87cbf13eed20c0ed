"""The Game of Ur: race your pieces round the board, and knock the other's off it.

The game is from ancient Mesopotamia, and these rules follow Irving Finkel's reconstruction.

Throw four two-sided dice, and move one piece that many squares along a track of 14. A piece leaves
the board by an exact throw. Squares 5 to 12 are shared, and landing on the other's piece there is a
**capture**, which sends it back to the start. A **rosette** gives another turn, and keeps a piece
safe. Whoever first brings all their pieces home wins.
"""

from oddsmith import Die, Rules, per_seat, setting

DIE = Die([0, 1])
START, HOME = 0, 15
SHARED, ROSETTES = range(5, 13), {4, 8, 14}


class Ur(Rules):
    pieces = setting(3, "for each player; the full game has 7", low=1, high=7)

    squares = per_seat(set())
    score = per_seat()

    def can_land(self, me, square):
        is_safe = square in SHARED and square in ROSETTES and square in self.squares[1 - me]
        return square <= HOME and square not in self.squares[me] and not is_safe

    def movable(self, me, steps):
        origins = sorted(self.squares[me])
        if len(origins) + self.score[me] < self.pieces:
            origins.insert(0, START)
        return [square for square in origins if self.can_land(me, square + steps)]

    def turn(self, me):
        steps = sum(self.roll(DIE, 4))
        if steps == 0 or not self.movable(me, steps):
            return None
        origin = self.choose(self.movable(me, steps))
        target = origin + steps
        self.squares[me].discard(origin)
        if target == HOME:
            self.score[me] += 1
        else:
            self.squares[me].add(target)
        if target in SHARED and target in self.squares[1 - me]:
            self.squares[1 - me].remove(target)
            self.event("capture")
        return me if target in ROSETTES else None

    def over(self):
        return self.pieces in self.score
