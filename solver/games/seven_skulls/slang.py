"""The game's slang, as tests on dice and as names for them."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.games.seven_skulls.rules import score_dice
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.secrets.betting import Deal


def sides_of(deal: Deal) -> int:
    return int(deal.hands.max())


def _third(sides: int) -> int:
    return max(1, sides // 3)


DIE_WORDS: dict[str, Callable[[Ints, int], Flags]] = {
    "goblin": lambda faces, sides: faces <= _third(sides),
    "dragon": lambda faces, sides: faces > sides - _third(sides),
    "any": lambda faces, sides: faces > 0,
}


def _triple_of(deal: Deal, faces: Ints) -> Flags:
    """Whether each hand makes three of a face that is given for each roll."""
    common = (deal.rolls == faces[:, None]).sum(axis=1)
    return common[:, None] + (deal.hands == faces[:, None, None]).sum(axis=2) >= 3


def _is_axe(deal: Deal) -> Flags:
    sides = sides_of(deal)
    return deal.hands[:, 0] - deal.hands[:, 1] >= min(math.ceil(2 * sides / 3), sides - 1)


def _holds(word: str) -> Callable[[Deal], Flags]:
    return lambda deal: DIE_WORDS[word](deal.hands, sides_of(deal)).any(axis=1)  # type: ignore[return-value]


class Term(NamedTuple):
    name: str
    meaning: str
    test: Callable[[Deal], Any]
    """By hand, or by roll and hand."""


HAND_TERMS = {
    "big-dog": Term(
        "Big Dog", "three of the highest common face", lambda d: _triple_of(d, d.rolls[:, 0])
    ),
    "dog": Term(
        "dog", "three of a kind", lambda d: np.any([_triple_of(d, f) for f in d.rolls.T], axis=0)
    ),
    "big-ettin": Term("Big Ettin", "the highest pair", lambda d: d.hands[:, 1] == sides_of(d)),
    "ettin": Term("ettin", "a private pair", lambda d: d.hands[:, 0] == d.hands[:, 1]),
    "axe": Term("axe", "two dice far apart", _is_axe),
    "dragon": Term("dragon", "at least one high die", _holds("dragon")),
    "goblin": Term("goblin", "at least one low die", _holds("goblin")),
}
"""The most telling first."""


def is_common_dog(deal: Deal) -> Flags:
    return deal.rolls[:, 0] == deal.rolls[:, -1]


def spell(dice: Iterable[int]) -> str:
    return "-".join(map(str, dice))


def spell_score(deal: Deal, roll: int, hand: int) -> str:
    return spell(score_dice(int(deal.scores[roll, hand])))


def nicknames(deal: Deal, roll: int | None = None) -> list[str]:
    """Each hand's most telling name, or nothing. Dogs need the roll."""
    names = np.full(len(deal.hands), "", object)
    for word in ("goblin", "dragon"):
        count = DIE_WORDS[word](deal.hands, sides_of(deal)).sum(axis=1)
        names[count == 1], names[count == 2] = word, f"two {word}s"
    for key in ("axe", "ettin", "big-ettin", *(() if roll is None else ("dog", "big-dog"))):
        fits = HAND_TERMS[key].test(deal)
        names[fits[roll] if fits.ndim == 2 else fits] = HAND_TERMS[key].name
    return names.tolist()


def name_hand(deal: Deal, hand: int, roll: int | None = None) -> str:
    """'12-3 (axe)', and with a roll what it scores."""
    names = dict.fromkeys(filter(None, [nicknames(deal)[hand], nicknames(deal, roll)[hand]]))
    words = spell(deal.hands[hand]) + (f" ({', '.join(names)})" if names else "")
    return words if roll is None else f"{words}, which scores {spell_score(deal, roll, hand)}"


def spell_hands(deal: Deal, hands: Sequence[int]) -> str:
    """The hands that score alike on some roll. They share a die, unless their dice play no part."""
    dice = deal.hands[hands]
    shared = [face for face in dice[0] if (dice == face).any(axis=1).all()]
    if len(hands) == 1:
        return spell(dice[0])
    if not shared:
        return "any" if len(hands) == len(deal.hands) else "any other"
    others = np.sort(dice.sum(axis=1) - shared[0])
    runs = np.split(others, np.flatnonzero(np.diff(others) > 1) + 1)
    spans = (f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{shared[0]} with {', '.join(spans)}"
