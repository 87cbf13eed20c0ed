"""About how many states Säbel & Schädel has."""

import itertools
import math
from collections import Counter

from oddsmith.solver.games.saebel.rules import Saebel

_STATES_PER_LAYOUT = 3.0
"""With those within a turn, and without the layouts that play cannot reach."""


def size(game: Saebel) -> float:
    """Counts the ways to lay out the tokens, taking the colours to be independent."""
    players, tokens = game.players, game.tokens
    if game.is_series:
        return math.inf
    limits, sabers = game.layouts[0][:2]
    # By the number of tokens on islands 1 to 5, the ways to fill them.
    ways = Counter({0: 1})
    for (limit, _), alike in Counter(zip(limits, sabers, strict=True)).items():
        # A group of several islands has a limit of 1, so either way it is one heap of colours.
        filled = Counter[int]()
        for (earlier, so_many), more in itertools.product(ways.items(), range(limit * alike + 1)):
            filled[earlier + more] += so_many * math.comb(more + players - 1, more)
        ways = filled

    def elsewhere(left: float) -> float:
        """The ways to share one colour among the hands and island 6."""
        return math.prod((left + n) / n for n in range(1, players + 1)) if left >= 0 else 0

    layouts = sum(n * elsewhere(tokens - lying / players) ** players for lying, n in ways.items())
    # With few tokens, most layouts leave someone with none, and the game ended before them.
    in_play = min(1, 1.2 * (1 - 1 / max(tokens, 2))) ** players
    return _STATES_PER_LAYOUT * in_play * layouts / math.factorial(players)
