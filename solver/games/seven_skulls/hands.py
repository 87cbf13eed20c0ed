"""What players call a hand of Seven Skulls, and how good it is."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from oddsmith.solver.games.seven_skulls.rules import Dice, score


def faces(game: Any) -> dict[str, Callable[[int], bool]]:
    """Return the words for a low and a high die."""
    third = max(1, game.sides // 3)
    return {"goblin": lambda face: face <= third, "dragon": lambda face: face > game.sides - third}


def is_dog(hand: Dice, common: Dice) -> bool:
    """Say whether there are three of a kind."""
    return max(Counter((*hand, *common)).values()) >= 3


def is_big_dog(hand: Dice, common: Dice) -> bool:
    """Say whether there are three of the highest common face."""
    return (*hand, *common).count(common[-1]) >= 3


def is_axe(sides: int, hand: Dice) -> bool:
    """Say whether two dice are far apart."""
    return hand[1] - hand[0] >= min(math.ceil(2 * sides / 3), sides - 1)


def without_dogs(hand: Dice, common: Dice) -> Dice:
    """Return the score that some dice would have if three of a kind did not count."""
    return tuple(sorted((*hand, *common))[2:])


def nickname(game: Any, hand: Dice, common: Dice | None) -> str:
    """Return a hand's most telling names, or nothing."""
    names = ["Big Ettin" if hand[0] == game.sides else "ettin"] * (hand[0] == hand[1])
    if common and is_dog(hand, common):
        names.append("Big Dog" if is_big_dog(hand, common) else "dog")
    if names:
        return ", ".join(names)
    if is_axe(game.sides, hand):
        return "axe"
    counts = {word: sum(map(test, hand)) for word, test in faces(game).items()}
    word = "dragon" if counts["dragon"] else "goblin"
    return ["", word, f"two {word}s"][counts[word]]


@functools.cache
def throws(dice: int, sides: int) -> tuple[Any, Any]:
    """Return each way for some dice to fall, in rising order, and how many orders it has."""
    rolls = Counter(
        tuple(sorted(one)) for one in itertools.product(range(1, sides + 1), repeat=dice)
    )
    return np.array([*rolls]), np.array([*rolls.values()])


@functools.cache
def equities(
    sides: int, common: Dice, scoring: Callable[[Dice, Dice], Dice] = score
) -> dict[Dice, float]:
    """Return each hand's share of the pot against a random hand, on one common roll."""
    hands, ways = throws(2, sides)
    scores = {(*hand,): scoring(hand, common) for hand in hands.tolist()}
    _, ranks = np.unique([*scores.values()], axis=0, return_inverse=True)
    equal = np.bincount(ranks, ways)
    shares = (equal.cumsum() - equal / 2) / ways.sum()
    return dict(zip(scores, shares[ranks].tolist(), strict=True))
