"""Leduc poker: a private card, a common one, and two rounds of betting."""

from oddsmith import Goal, Rules, per_seat, shared


class Leduc(Rules):
    goal = Goal("chips")
    deck = shared([2, 2, 2])
    chips = per_seat()

    def turn(self, me):
        mine = self.draw(self.deck, seen_by=0)
        yours = self.draw(self.deck, seen_by=1)
        stake, winner = self.betting(1, 2)
        if winner is None:
            board = self.draw(self.deck)
            stake, winner = self.betting(stake, 4)
            hands = [(card == board, card) for card in (mine, yours)]
            if winner is None and hands[0] != hands[1]:
                winner = int(hands[1] > hands[0])
        if winner is not None:
            self.chips[winner], self.chips[1 - winner] = stake, -stake

    def betting(self, stake, size):
        seat, raises = 0, 0
        while True:
            options = ["fold", "call"] if raises else ["check"]
            action = self.choose(options + ["raise"] * (raises < 2), by=seat)
            if action == "fold":
                return stake, 1 - seat
            stake += size * bool(raises)
            if action == "call" or (action == "check" and seat):
                return stake, None
            seat, raises = 1 - seat, raises + (action == "raise")

    def over(self):
        return True

    def payoff(self, seat):
        return self.chips[seat]
