"""Dice Duel: both players pick a stance in secret, and then the dice decide what it does.

A lunge hits on 3 or more, and a feint only on 5 or more. A parry stops a lunge and hits back on 4
or more, but a feint always gets past it. The first to take three hits loses, and if both do at once
they share the win.
"""

from oddsmith import Rules, d6, per_seat, setting

NEEDS = {
    ("lunge", "lunge"): 3,
    ("lunge", "feint"): 3,
    ("feint", "lunge"): 5,
    ("feint", "feint"): 5,
    ("feint", "parry"): 1,
    ("parry", "lunge"): 4,
}


class DiceDuel(Rules):
    hits = setting(3, "hits to win", low=1)
    score = per_seat()

    def turn(self, me):
        stance = [self.choose("parry", "feint", "lunge", by=seat, secret=True) for seat in (0, 1)]
        self.show(stance)
        for seat in 0, 1:
            needs = NEEDS.get((stance[seat], stance[1 - seat]))
            if needs and self.roll(d6) >= needs:
                self.score[seat] += 1
        return 0

    def over(self):
        return max(self.score) >= self.hits
