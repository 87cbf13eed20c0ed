"""Shut the Box: shut tiles that add up to your roll, until all are shut or none fit.

A traditional game, played here alone. Tiles 1 to 9 stand open. Roll two dice, and **shut** any open
tiles that add up to their sum. Once no tile above 6 is open you may roll one die instead. You lose
when no tiles fit, and win by shutting them all.
"""

from itertools import combinations

from oddsmith import Rules, d6, shared

TILES = range(1, 10)
SHUTS = {
    "shut " + "+".join(map(str, tiles)): tiles
    for count in range(1, 5)
    for tiles in combinations(TILES[::-1], count)
    if sum(tiles) <= 12
}


class ShutTheBox(Rules):
    players = 1
    shut = shared(length=len(TILES))
    stuck = shared()

    def turn(self, me):
        one_die = all(self.shut[6:]) and self.choose("two dice", "one die") == "one die"
        pips = sum(self.roll(d6, 1 if one_die else 2))
        if not any(self.fits(action, pips) for action in SHUTS):
            self.stuck = True
            return
        for tile in SHUTS[self.choose(action for action in SHUTS if self.fits(action, pips))]:
            self.shut[tile - 1] = True

    def fits(self, action, pips):
        return sum(SHUTS[action]) == pips and not any(self.shut[tile - 1] for tile in SHUTS[action])

    def over(self):
        return self.stuck or all(self.shut)

    def payoff(self, seat):
        return all(self.shut)
