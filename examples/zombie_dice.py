"""Zombie Dice: draw dice from a cup and roll for brains, until you stop or are shot three times.

Designed by Steve Jackson (Steve Jackson Games, 2010). The cup holds 6 green dice, 4 yellow and 3
red. Draw until you hold three, and roll them. Brains and shots are set aside, and a die that shows
feet stays in your hand. A third shot ends the turn with nothing. Otherwise **stop** and score your
brains, or **roll** again. If the cup runs short, the dice that showed brains go back into it.

In this version the first to have the target wins at once. The rulebook finishes the round.
"""

from oddsmith import Die, Guide, Rules, per_seat, setting, shared

CUP = (6, 4, 3)
DICE = [
    Die(["brain"] * brains + ["feet"] * 2 + ["shot"] * (4 - brains)) for brains in (3, 2, 1)
]  # Green, yellow and red.


class ZombieDice(Rules):
    target = setting(13, "the brains that win", low=1)
    score = per_seat()
    # Dice by colour.
    cup = shared(CUP)
    hand = shared(length=3)
    eaten = shared(length=3)
    guide = Guide(bust="shotgunned")

    def turn(self, me):
        brains = shots = 0
        while True:
            if sum(self.cup) + sum(self.hand) < 3:
                for colour in range(3):
                    self.cup[colour], self.eaten[colour] = self.cup[colour] + self.eaten[colour], 0
            while sum(self.hand) < 3:
                self.hand[self.draw(self.cup)] += 1
            for colour in range(3):
                faces = self.roll(DICE[colour], self.hand[colour])
                brains, shots = brains + faces.count("brain"), shots + faces.count("shot")
                self.hand[colour] = faces.count("feet")
                self.eaten[colour] += faces.count("brain")
            if shots >= 3:
                self.event("shotgunned")
                break
            if self.score[me] + brains >= self.target or self.choose("stop", "roll") == "stop":
                self.score[me] += brains
                break
        self.cup, self.hand, self.eaten = CUP, (0, 0, 0), (0, 0, 0)

    def over(self):
        return max(self.score) >= self.target
