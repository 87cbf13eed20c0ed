"""The thresholds by which a report turns numbers into words. It prints them too."""

import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from oddsmith.analysis.balance.figure_names import STAKES
from oddsmith.analysis.results.answers import CHANCE, Answer
from oddsmith.solver.language.rules.goal import WIN


@dataclass(frozen=True)
class Scale:
    """A scale gives a word to each range of one figure."""

    of: str
    unit: str
    limits: Sequence[float]
    words: Sequence[str]
    """For a number below each limit, and then for any other."""

    def rank(self, value: float) -> int:
        return bisect.bisect_right(self.limits, round(value, 9))

    def __call__(self, value: float) -> str:
        return self.words[self.rank(value)]


COINS = "coins"
_FAIR = ("fair", "slightly uneven", "uneven", "very uneven")
_SKILL = ("hardly counts", "counts a little", "counts", "counts for a great deal")
_SPREAD, _EDGE = "The gap between the best seat and the worst", "Best play's edge over random play"
_SIZE = ("makes almost no difference", "makes a small difference", "makes a large difference")
_CHANGE = "A change in a seat's value"

FAIRNESS = {
    WIN.unit: Scale(_SPREAD, WIN.unit, (0.02, 0.05, 0.1), _FAIR),
    COINS: Scale(_SPREAD, COINS, (0.04, 0.1, 0.4), _FAIR),
}
SKILL = {
    WIN.unit: Scale(_EDGE, WIN.unit, (0.03, 0.1, 0.25), _SKILL),
    COINS: Scale(_EDGE, COINS, (0.05, 0.2, 1), _SKILL),
}
CHANGE = {
    WIN.unit: Scale(_CHANGE, WIN.unit, (0.001, 0.01), _SIZE),
    COINS: Scale(_CHANGE, COINS, (0.005, 0.05), _SIZE),
}
CHOICES = Scale(
    "The part of a sensible player's decisions that are close calls or traps",
    CHANCE,
    (0.1, 0.3),
    ("nearly every choice is obvious", "some choices take thought", "many choices take thought"),
)
LENGTH = Scale(
    "The rolls in a game, if it has over 50 turns and decisions",
    "rolls",
    (100,),
    ("short enough", "long"),
)
COMEBACKS = Scale(
    "The chance that the winner was behind",
    CHANCE,
    (0.25, 0.5),
    ("comebacks are rare", "comebacks are common", "most wins are comebacks"),
)
KINGMAKING = Scale(
    "The chance that a game has a kingmaking decision",
    CHANCE,
    (0.05, 0.25),
    ("kingmaking is rare", "kingmaking comes up", "kingmaking is common"),
)
USE = Scale(
    "How often best play takes a mechanic when it could do otherwise",
    CHANCE,
    (0.01, 0.99),
    ("nearly dead", "alive", "dominant"),
)


def in_unit(scales: dict[str, Scale], unit: str, size: float) -> Scale:
    """Put a scale of verdicts in a game's unit.

    A game's own unit has no limits of its own, so a hundredth of its `size` is a point.
    """
    if unit in scales:
        return scales[unit]
    usual = scales[WIN.unit]
    return replace(usual, unit=unit, limits=[limit * (abs(size) or 1) for limit in usual.limits])


def size_of(figures: Mapping[str, Answer]) -> float:
    """Return how large a game's results are: its stakes if it has any, or else what seat 1 gets."""
    return (figures.get(STAKES) or figures["seat-1"]).value


def scale_for(scales: dict[str, Scale], figures: Mapping[str, Answer]) -> Scale:
    """Put a scale of verdicts in the unit of the game that some figures are of."""
    return in_unit(scales, figures["seat-1"].unit, size_of(figures))


def scales(figures: Mapping[str, Answer], players: int, has_secrets: bool) -> list[Scale]:
    """Return the scales by which the game of some figures is judged."""
    own = [scale_for(by_unit, figures) for by_unit in (FAIRNESS, SKILL, CHANGE)]
    if has_secrets:
        return [*own[players == 1 :], USE]
    unit = figures["seat-1"].unit
    to_win = [COMEBACKS, *([KINGMAKING] if players > 2 else [])] if unit == WIN.unit else []
    return [*own[players == 1 :], LENGTH, CHOICES, USE, *to_win]
