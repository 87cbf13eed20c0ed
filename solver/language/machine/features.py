"""What a fitted value function sees of a state, for a game that can be too large to solve.

`features(rules, s, seen)` is given a canonical state. If dice are about to be rolled, it lists
whole numbers that describe the state, after their count, and returns the seat that they count
from. Otherwise it returns UNVALUED, and the lookahead goes on.
"""

UNVALUED = -1
MOST_FEATURES = 127
