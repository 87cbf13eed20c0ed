"""The thresholds by which a report turns numbers into words. It prints them too."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

from oddsmith.analysis.results.answers import CHANCE
from oddsmith.solver.language.rules.goal import WIN
from oddsmith.solver.secrets.betting import COINS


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


_FAIR = ("fair", "slightly uneven", "uneven", "very uneven")
_SKILL = ("hardly counts", "counts a little", "counts", "counts for a great deal")
_SPREAD, _EDGE = "The gap between the best seat and the worst", "Best play's edge over random play"
_SIZE = ("makes almost no difference", "makes a small difference", "makes a large difference")
_CHANGE = "A change in a seat's value"

FAIRNESS = {
    WIN.unit: Scale(_SPREAD, WIN.unit, (0.02, 0.05, 0.1), _FAIR),
    COINS.unit: Scale(_SPREAD, COINS.unit, (0.04, 0.1, 0.4), _FAIR),
}
SKILL = {
    WIN.unit: Scale(_EDGE, WIN.unit, (0.03, 0.1, 0.25), _SKILL),
    COINS.unit: Scale(_EDGE, COINS.unit, (0.05, 0.2, 1), _SKILL),
}
CHANGE = {
    WIN.unit: Scale(_CHANGE, WIN.unit, (0.001, 0.01), _SIZE),
    COINS.unit: Scale(_CHANGE, COINS.unit, (0.005, 0.05), _SIZE),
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


def scales(unit: str, size: float, players: int) -> list[Scale]:
    """Return the scales for a game that is played for this unit, in which a seat gets
    about `size`.
    """
    own = [in_unit(by_unit, unit, size) for by_unit in (FAIRNESS, SKILL, CHANGE)]
    if unit == COINS.unit:
        return [*own, USE]
    to_win = [COMEBACKS, *([KINGMAKING] if players > 2 else [])] if unit == WIN.unit else []
    return [*own[players == 1 :], LENGTH, CHOICES, USE, *to_win]
