"""Blackjack from an endless shoe, with no splits. The dealer stands on 17."""

from oddsmith import Die, Goal, Rules, shared

CARD = Die([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10])


def best(total, ace):
    return total + 10 * (ace and total <= 11)


class Blackjack(Rules):
    players = 1
    goal = Goal("points")
    done = shared(False)

    def turn(self, me):
        self.done = True
        cards, up = self.roll(CARD, 2), self.roll(CARD)
        total, ace, stake, fresh = sum(cards), 1 in cards, 1, True
        while stake == 1 and best(total, ace) < 21:
            action = self.choose(["stand", "hit", "double"] if fresh else ["stand", "hit"])
            if action == "stand":
                break
            card = self.roll(CARD)
            total, ace, fresh = total + card, ace or card == 1, False
            stake += action == "double"
        mine = best(total, ace)
        theirs = self.dealt(up) if mine <= 21 else 99
        self.gain(stake * ((mine > theirs) - (mine < theirs)))

    def dealt(self, up):
        dealer, soft = up, up == 1
        while best(dealer, soft) < 17:
            card = self.roll(CARD)
            dealer, soft = dealer + card, soft or card == 1
        return best(dealer, soft) if dealer <= 21 else 0

    def over(self):
        return self.done
