"""Market: gather goods, and sell them in pairs.

Roll two dice, and take all of one good into your basket. Then you may sell two goods, or hire a
helper who adds to your next sale. The richest after two rounds wins.
"""

from collections import Counter
from enum import Enum
from itertools import combinations

from oddsmith import Die, Rules, per_seat, setting, shared


class Good(Enum):
    FISH = 1
    WOOL = 2
    SALT = 3


GOODS = Die([Good.FISH, Good.FISH, Good.WOOL, Good.SALT])
HELPERS = {"porter": 1, "crier": 2}


class Market(Rules):
    rounds = setting(2, "rounds in a game", low=1, high=4)
    score = per_seat()
    basket = per_seat([])
    helper = per_seat(None)
    sold = shared(dict.fromkeys(Good, 0))
    played = shared()

    def turn(self, me):
        shown = Counter(self.roll(GOODS, 2))
        good = self.choose(good for good in Good if shown[good])
        for _ in range(shown[good]):
            self.basket[me].append(good)
        pairs = list(combinations(self.basket[me], 2))
        deal = self.choose([None, "hire", *pairs])
        if deal == "hire":
            self.helper[me] = self.choose(HELPERS)
            self.score[me] -= HELPERS[self.helper[me]] - 1
        elif deal is not None:
            self.sell(me, deal)
        self.played += 1

    def sell(self, me, goods):
        for good in goods:
            self.basket[me].remove(good)
            self.score[me] += max(good.value - self.sold[good], 1)
            self.sold[good] += 1
        if self.helper[me] is not None:
            self.score[me] += 2 * HELPERS[self.helper[me]]
            self.helper[me] = None
        self.event("sale")

    def over(self):
        return self.played == self.rounds * self.players
