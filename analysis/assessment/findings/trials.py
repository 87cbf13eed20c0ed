"""The game under other settings, measured as far as a report has time for."""

import gc
from functools import cached_property

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.assessment.findings.levers import Lever, levers
from oddsmith.analysis.assessment.findings.measurements import Measurements
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.settings import Values, as_told, spelled
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import in_parts

MOST_LEVERS = 24
_PATIENCE, _FULL_PATIENCE = 20, 600
"""In seconds of solving, for one trial."""
_GROWTH, _SMALL = 3, 50_000
"""A search stops where the game has grown so many times in states, unless it is still small."""


class Trials:
    """This measures the game under other settings, and keeps what it has found."""

    def __init__(self, measurements: Measurements) -> None:
        self._full, self.analyst = measurements.full, measurements.analyst
        self.typical = self.analyst if self._full else self.analyst.typical()
        """It stands for all the set-ups in what is tried."""
        self.is_brief = not self._full and self.typical.is_heavy()
        """Whether each trial takes so long that a search must be a short one."""
        self.failures: dict[str, str] = {}
        """By the change."""

    @property
    def notes(self) -> list[str]:
        own = self.analyst.settings
        drawn = {name: value for name, value in self.typical.settings.items() if value != own[name]}
        if not drawn:
            return []
        which = as_told(spelled(drawn))
        return [f"Side effects and other settings were measured for {which} alone."]

    @cached_property
    def usual(self) -> Measure:
        return self.typical.vitals()

    @cached_property
    def steps(self) -> dict[Lever, Measure]:
        """One step of each lever that does anything, and leaves it the same kind of game."""
        every = levers(self.analyst.game, self.analyst.settings)
        found = {
            one: self.at(one, 1) for one in in_parts(every[: None if self._full else MOST_LEVERS])
        }
        return {lever: one for lever, one in found.items() if one and _differs(one, self.usual)}

    def at(self, lever: Lever, steps: int, also: Values | None = None) -> Measure | None:
        changes = lever.at(steps)
        found = self.under({**(also or {}), **changes}, steps > 1) if changes else None
        if self.is_brief:
            # A large game's graphs are held in cycles, and would pile up.
            gc.collect()
        return found

    def under(self, changes: Values, is_far: bool) -> Measure | None:
        try:
            if not _is_alike(other := self.typical.under(changes), self.typical):
                return None
            states, seconds = other.effort()
            if is_far and states > max(_GROWTH * self.typical.effort()[0], _SMALL):
                return None
            if seconds > (_FULL_PATIENCE if self._full else _PATIENCE):
                raise OddsmithError("it would take long to solve")
            return other.vitals()
        except OddsmithError as error:
            self.failures[spelled(changes)] = str(error).partition(": ")[0]
            return None


def _is_alike(one: Analyst, other: Analyst) -> bool:
    return one.kind_of_game() == other.kind_of_game()


def _differs(one: Measure, other: Measure) -> bool:
    return any(name not in one or abs(one[name] - other[name]) > 1e-8 for name in other)
