"""How much work a report may spend on other rules than its own.

Work is counted in states and not in seconds, so that a report is the same on every machine, and
whatever the store holds.
"""

import contextlib
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.solver.engine.generator.sizes import Outgrown, given_up_beyond
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.progress import labelled

Found = TypeVar("Found")
Other = TypeVar("Other", bound=Analyst)

_EACH, _IN_ALL, _IF_FULL = 3, 16, 30
"""One trial may have so many times the game's states, and all of them together so many."""
_SMALL = 150_000
"""A game with fewer states gets the budget of one with so many."""
_MARGIN = 2
"""A solve is stopped only this far beyond its limit, since its count so far is not exact."""


class Budget:
    """A budget lets trials go ahead while they are in proportion to the game's own solve."""

    def __init__(self, own: Analyst, full: bool, left_out: list[Values]) -> None:
        """The changes that it has no room for are added to those `left_out`."""
        self._own, self._times, self._spent = own, _IF_FULL if full else 1, 0.0
        self._left_out = left_out

    @cached_property
    def _unit(self) -> float:
        return self._times * max(self._own.states(), _SMALL / self._own.slowness)

    def tried(self, other: Other, work: Callable[[Other], Found]) -> Found | None:
        """Do some work on the game under other settings, or return None if there is no room."""
        own = self._own.settings
        changes = {name: value for name, value in other.settings.items() if value != own[name]}
        if not changes:
            return work(other)
        with labelled(f"trying {spelled(changes)}"), contextlib.suppress(Outgrown, TooLarge):
            if not self._own.is_solved or self._has_room_for(other):
                return work(other)
        if changes not in self._left_out:
            self._left_out.append(changes)
        return None

    def _has_room_for(self, other: Analyst) -> bool:
        room = min(_EACH * self._unit, _IN_ALL * self._unit - self._spent)
        if self._own.states() * other.rough_size() > room * self._own.rough_size():
            return False
        # An estimate can be far too low, so the solve itself is held to the limit.
        self._spent += room
        with given_up_beyond(_MARGIN * room):
            states = other.states()
        self._spent -= max(0, room - states)
        return states <= room
