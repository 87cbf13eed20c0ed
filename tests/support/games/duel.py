"""Duel: two fighters, each with a weapon and a stance."""

from dataclasses import dataclass, replace
from enum import Enum

from oddsmith import Rules, d4, per_seat, setting


class Stance(Enum):
    GUARD = "guard"
    LUNGE = "lunge"


@dataclass(frozen=True)
class Fighter:
    health: int
    stance: Stance = Stance.GUARD


class Duel(Rules):
    life = setting(4, "health at the start", low=1, high=9)
    fighters = per_seat(lambda self: Fighter(self.life))
    potions = per_seat({"red", "blue"})

    def blow(self, depth=1):
        face = self.roll(d4)
        return face + self.blow(depth - 1) if face == 4 and depth else face

    def turn(self, me):
        mine, theirs = self.fighters[me], self.fighters[1 - me]
        moves = [("strike", stance) for stance in Stance] + [
            ("drink", p) for p in sorted(self.potions[me])
        ]
        verb, what = self.choose(moves)
        if verb == "drink":
            self.potions[me].remove(what)
            self.fighters[me] = replace(
                mine, health=min(self.life, mine.health + (3 if what == "red" else 2))
            )
            return
        hit = self.blow() + (what is Stance.LUNGE) - 2 * (theirs.stance is Stance.GUARD)
        self.fighters[me] = replace(mine, stance=what)
        if hit > 0:
            self.event("hit")
            self.fighters[1 - me] = replace(theirs, health=max(0, theirs.health - hit))

    def over(self):
        return any(one.health == 0 for one in self.fighters)

    def payoff(self, seat):
        return self.fighters[seat].health > 0
