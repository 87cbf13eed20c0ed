"""For a game with something drawn before play, or with several matches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oddsmith.solver.language.rules.settings import Values


@dataclass(frozen=True)
class Setup:
    """One class of set-ups that play alike, and its chance of being drawn."""

    settings: Values
    chance: Fraction = Fraction(1)
    name: str = ""
    about: str = ""


@dataclass(frozen=True)
class Stakes:
    """Each of two seats' chance in a series, if it loses the match in hand and if it wins it.

    Who starts a match of the series is drawn at random.
    """

    lost: Sequence[float]
    won: Sequence[float]
    matches: Mapping[int, float]
    """The chance of each number of matches that are left, between equals."""
    title: Callable[[float], float]
    """The first seat's chance in the series, from its chance in any one match."""

    def worth(self, seat: int, share: Any) -> Any:
        return self.lost[seat] + share * (self.won[seat] - self.lost[seat])
