"""The moves of a state, with who sees what of each."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from oddsmith.solver.language.rules.base import Seats
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.language.tracebacks import Site

SHOWN = "shown"
"""All shown values have this name, since that of a variable could give a secret away."""


class Sight(NamedTuple):
    """A sight is one roll, draw, secret choice or shown value, as a player sees it."""

    name: str
    value: Any
    """As `shown` gives it."""
    identity: Any = None
    action: str | None = None
    """For a choice."""


Sights = tuple[Sight, ...]


class Tally(NamedTuple):
    """This is what some moves have added to the game's result, and to its events."""

    gains: tuple[float, float] = (0, 0)
    events: tuple[str, ...] = ()


NOTHING = Tally()


@functools.lru_cache(maxsize=2**16)
def added(one: Tally, other: Tally) -> Tally:
    """Return the sum of two tallies."""
    gains = one.gains[0] + other.gains[0], one.gains[1] + other.gains[1]
    return Tally(gains, tuple(sorted(one.events + other.events)))


class Effect(NamedTuple):
    """This is all that a move does, besides leading to a state."""

    tally: Tally = NOTHING
    shown: tuple[tuple[Seats | None, Sight], ...] = ()
    """Each with who sees it; None for everyone."""


NO_EFFECT = Effect()


@dataclass(frozen=True, eq=False)
class Pause:
    """This is what is asked at a state. Many states share one."""

    place: object
    """Where the rules stand, which everyone knows."""
    site: Site
    mover: int
    """A seat, CHANCE or NOBODY."""
    seen_by: Seats | None = None
    """Who sees the move; None for everyone."""
    sights: Sights = ()
    """For each move. There are none if a turn only begins here."""
    actions: tuple[str, ...] = ()
    """For each move of a choice."""
    ways: Sequence[int] = (1,)
    """For each move of chance."""
    verb: str = ""
    """For a move of chance: roll or draw."""
    values: Sequence[Any] = ()
    """For each move of a roll: what the rules get."""
    score: Callable[..., Any] | None = None
    """For a showdown, whose moves are a win for seat 0, a tie, and a win for seat 1."""
    scoring: object = None
    """This is equal for showdowns that score alike."""

    @functools.cached_property
    def chances(self) -> list[float]:
        """This is each move's chance, or 1 for each option."""
        if self.mover != CHANCE:
            return [1.0] * len(self.actions)
        total = sum(self.ways)
        return [ways / total for ways in self.ways]


class View(NamedTuple):
    """This is what the seats see of one move."""

    public: tuple[str | None, Sights]
    """An open choice, and anything else."""
    first: Sights
    second: Sights
    """What each seat sees besides."""
    action: str | None


def view_of(pause: Pause, move: int, effect: Effect) -> View:
    """Work out who sees what of a move."""
    action = pause.actions[move] if pause.actions else None
    is_open = action is not None and pause.seen_by is None
    seen = [(pause.seen_by, pause.sights[move])] if pause.sights and not is_open else []
    seen += effect.shown
    first, second = (tuple(one for to, one in seen if seat in (to or ())) for seat in range(2))
    public = action if is_open else None, tuple(one for to, one in seen if to is None)
    return View(public, first, second, action)
