"""Heckmeck: grab the tiles with the most worms off the grill.

Heckmeck am Bratwurmeck (Pickomino) is by Reiner Knizia. This is a game for one, over a few turns.

Roll eight dice, and set aside all of one face that you have not set aside yet. A **worm** counts 5.
Once you have a worm, you may stop and take the highest tile that is not above your total. If you
can set nothing aside, or run out of dice with no tile to take, you **bust**: your top tile goes
back, and the highest other tile leaves the game. Each tile has from one to four worms.
"""

from oddsmith import Die, Goal, Rules, setting, shared

PIPS = {1: 1, 2: 2, 3: 3, 4: 4, 5: 5, "worm": 5}
DIE = Die(list(PIPS))
WORMS = {tile: (tile - 17) // 4 for tile in range(21, 37)}


class Heckmeck(Rules):
    players = 1
    goal = Goal("worms")
    turns = setting(2, "turns in a game", low=1, high=8)

    grill = shared(set(WORMS))
    stack = shared([])
    played = shared()

    def turn(self, me):
        kept, left, total = set(), 8, 0
        while left:
            dice = self.roll(DIE, left)
            if set(dice) <= kept:
                break
            face = self.choose(face for face in dice if face not in kept)
            kept.add(face)
            left -= dice.count(face)
            total += dice.count(face) * PIPS[face]
            can_stop = "worm" in kept and total >= min(self.grill)
            if can_stop and (not left or self.choose("stop", "roll") == "stop"):
                return self.take(max(tile for tile in self.grill if tile <= total))
        return self.bust()

    def take(self, tile):
        self.grill.remove(tile)
        self.stack.append(tile)
        self.played += 1

    def bust(self):
        self.event("bust")
        self.played += 1
        if self.stack:
            tile = self.stack.pop()
            if tile < max(self.grill, default=0):
                self.grill.remove(max(self.grill))
            self.grill.add(tile)

    def over(self):
        return self.played == self.turns or not self.grill

    def payoff(self, seat):
        return sum(WORMS[tile] for tile in self.stack)
