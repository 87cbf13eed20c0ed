"""What a game's balance report covers besides the measures that every game has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

Changes = Mapping[str, object]
"""Settings that replace those of the report."""


@dataclass(frozen=True)
class Variant:
    """Another way to play, whose effect on the result is worth knowing."""

    about: str
    changes: Changes
    is_ruling: bool = False
    """Whether it is another reading of the same rulebook."""
    within: Changes = field(default_factory=dict)
    """If it matters only under some settings: those. Other reports leave it out."""


@dataclass(frozen=True)
class Draw:
    """The game's value under each set-up that can be drawn."""


@dataclass(frozen=True)
class Comparison:
    """Some measures under other settings, beside the report's own."""

    name: str
    changes: Changes
    measures: Sequence[str]


@dataclass(frozen=True)
class Mode:
    """A way to play that is too different to compare, with measures and charts of its own."""

    changes: Changes
    measures: Sequence[str]
    charts: Sequence[str] = ()
    """By name, if not all are wanted."""


@dataclass(frozen=True)
class Duel:
    """How one of the game's strategies does against best play."""

    strategy: str


@dataclass(frozen=True)
class Starts:
    """Seat 1's value from some typed positions, by their descriptions. The first is the norm."""

    positions: Mapping[str, str]
    changes: Changes = field(default_factory=dict)


@dataclass(frozen=True)
class Uptake:
    """How often best play takes the actions whose names begin with one of these words."""

    words: Sequence[str]


@dataclass(frozen=True)
class Shown:
    """One of the game's charts or measures, by name, moved here from its usual place."""

    name: str


@dataclass(frozen=True)
class Assumption:
    """Something that had to be guessed, and other guesses by name, the most telling first."""

    what: str
    alternatives: Mapping[str, Changes]


@dataclass(frozen=True)
class Series:
    """The championship as a whole, from the measures of one match."""

    changes: Changes


Part = Assumption | Series | Draw | Comparison | Mode | Duel | Starts | Uptake | Shown


@dataclass(frozen=True)
class Topic:
    """A section of the report. Its `about` must hold under any settings, so it has no results."""

    title: str
    about: str
    parts: Sequence[Part]
