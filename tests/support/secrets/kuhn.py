"""Kuhn poker: one card each of three, and one bet."""

from oddsmith import Goal, Rules, shared


class Kuhn(Rules):
    goal = Goal("chips")
    won = shared()

    def turn(self, me):
        deck = {"jack": 1, "queen": 1, "king": 1}
        card = [self.draw(deck, seen_by=seat) for seat in (0, 1)]
        stake = 1
        for seat in 0, 1:
            if self.choose("check", "bet", by=seat) == "bet":
                if self.choose("fold", "call", by=1 - seat) == "fold":
                    self.won = 1 - 2 * seat
                    return
                stake = 2
                break
        first, second = map([*deck].index, card)
        self.won = stake if first > second else -stake

    def over(self):
        return True

    def payoff(self, seat):
        return -self.won if seat else self.won
