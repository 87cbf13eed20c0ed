"""What the players of a game want."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Goal:
    """What the players want: the highest payoff, or the `fewest` of one event."""

    unit: str
    fewest: Any = None
    """The event's number, of which 0 is the end of a turn; or in a class of rules, its name."""

    @property
    def is_share(self) -> bool:
        return self == WIN


WIN = Goal("share of the win")
