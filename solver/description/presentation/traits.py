"""What a game tells the analyses: how people play it, what they can see, and who is ahead.

Like layouts, these functions take `rules` and many states at once, as `s[FIELD]` arrays. They are
given states in canonical form, except for `Standing.read`, which must take any.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oddsmith.solver.reading.position import Position
from oddsmith.solver.runtime.arrays import Flags, Ints

FIRST, LAST = -1, -2
"""In place of an action's label: whichever option the game lists first, or last."""
NO_LABEL = -3

MOST_NAMED = 12
"""With more actions than this, they are not worth telling apart by name."""

Reader = Callable[[Ints, Ints], Any]


def pick(s: Ints, fields: Any) -> Ints:
    """From each state the field that is given for it, as in `pick(s, SCORE + s[SEAT])`."""
    return s[fields, np.arange(s.shape[1])]


def best_other(by_seat: Ints, seat: Any) -> Ints:
    """The highest of the other seats' numbers; 0 for a player who is alone."""
    if len(by_seat) == 1:
        return np.zeros_like(by_seat[0])
    if len(by_seat) == 2:
        return np.where(seat, by_seat[0], by_seat[1])
    own = np.arange(len(by_seat))[:, None] == seat
    return np.where(own, np.iinfo(np.int32).min, by_seat).max(axis=0)


@dataclass(frozen=True)
class Strategy:
    """A way that people play. One whose name ends in N takes a number there."""

    about: str
    prefer: Callable[..., Any]
    """`prefer(rules, s, n)` gives labels, of which the first that is open is taken. If none is,
    the game's first option is. In a guide, `prefer(p, n)` gives names."""
    usual: Callable[[Any], Sequence[int]] = lambda rules: [0]
    """The numbers to put on the ladder."""


@dataclass(frozen=True)
class Imitation:
    """A strategy that plays as would be best under other settings."""

    about: str
    settings: Mapping[str, object]
    states: Callable[[Any, Any], Any]
    """The positions to imitate."""


@dataclass(frozen=True)
class Feature:
    """Something that the player who decides can see. One with an `opposite` is a yes or a no."""

    words: str
    read: Callable[..., Any]
    opposite: str = ""
    phrase: str = ""
    """How to say an amount of it, as in "you hold {} perk(s)"."""


@dataclass(frozen=True)
class Habit:
    """An action as a person would remember it."""

    words: str
    prefer: Callable[[Ints, Ints], Sequence[Any]]
    """As for a strategy. If none of the labels is open, the habit does not apply."""


def habit(words: str, *labels: int) -> Habit:
    return Habit(words, lambda rules, s: labels)


@dataclass(frozen=True)
class Decision:
    """One kind of choice, from which rules of thumb are made."""

    name: str
    when: str
    """How a line about it begins, if the action does not make that clear."""
    select: Callable[[Ints, Ints], Flags]
    habits: Sequence[Habit]
    """The first is always open, and is what a player does who has not thought about it."""
    features: Sequence[Feature]
    note: str = ""


@dataclass(frozen=True)
class Standing:
    """How far each seat has come, in `unit`. More is better."""

    unit: str
    read: Reader
    """By seat, with any scripted opponent after the players."""
    turn: int
    """The field that says whose turn it is."""
    head_start: Callable[[Ints, Ints, int], bool]
    """`head_start(rules, s, seat)` gives one more unit in an opening state, if there is room."""
    earned: Callable[[Position], int] = lambda position: 0
    """What a typed position says this turn has gained, if `read` counts that already."""
    step: Callable[[], int] = lambda: 1
    """A head start goes in so many units, as points may go in fifties."""


@dataclass(frozen=True)
class Traits:
    standing: Standing | None = None
    events: Mapping[str, str] = field(default_factory=dict)
    """What each event means, by name."""
    bust: str = "bust"
    causes: Mapping[str, str] = field(default_factory=dict)
    strategies: Mapping[str, Strategy | Imitation] = field(default_factory=dict)
    decisions: Sequence[Decision] = ()
    """The main one first."""
    mechanics: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """The labels of each mechanic's actions. A player who may use none of the options picks one
    at random."""
    canonical_actions: Mapping[int, str] = field(default_factory=dict)
    """What actions mean in the canonical form, where their own names would mislead."""
    axes: Sequence[Feature] = ()
    """A default chart's columns, rows and panels, if they are not left to a search."""


def usual_strategies() -> dict[str, Strategy | Imitation]:
    """For a game that names none."""
    return {
        "always-first": Strategy("takes the first option that is listed", lambda *_: [FIRST]),
        "always-last": Strategy("takes the last option that is listed", lambda *_: [LAST]),
    }
