"""Ship, Captain and Crew: find a 6, a 5 and a 4 in that order, and score the other two dice.

A traditional game. Each player has one turn of up to three rolls of five dice. A 6 is set aside as
the ship, then a 5 as the captain, then a 4 as the crew; one roll may give several. With all three,
the other two dice are the cargo: **keep** its pips as your score, or **roll** both again if a roll
is left. Without all three you score nothing. The highest score wins.
"""

from oddsmith import WIN, Goal, Rules, d6, per_seat, setting, shared


class ShipCaptainCrew(Rules):
    players = setting(2, "1 plays for the highest average", low=1, high=5)
    rolls = setting(3, "in a turn", low=1, high=6)
    score = per_seat()
    done = shared()

    def goal(self):
        return Goal("points") if self.players == 1 else WIN

    def turn(self, me):
        aboard = 0
        for rolls_left in range(self.rolls - 1, -1, -1):
            dice = self.roll(d6, 5 - aboard)
            cargo = sum(dice)
            while aboard < 3 and 6 - aboard in dice:
                cargo -= 6 - aboard
                aboard += 1
            if aboard == 3 and (not rolls_left or self.choose("keep", "roll") == "keep"):
                self.score[me] = cargo
                break
        self.done = me == self.players - 1

    def over(self):
        return self.done

    def payoff(self, seat):
        if self.players == 1:
            return self.score[seat]
        return (self.score[seat] == max(self.score)) / self.score.count(max(self.score))
