"""The game under other settings, measured as far as a report's budget allows."""

from functools import cached_property

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.assessment.findings.faults import is_clear
from oddsmith.analysis.assessment.findings.levers import Lever, levers
from oddsmith.analysis.assessment.findings.measurements import Measurements
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import in_parts

MOST_LEVERS = 24


class Trials:
    """This measures the game under other settings, and keeps what it has found."""

    def __init__(self, measurements: Measurements) -> None:
        self._measurements, self.whole = measurements, measurements.analyst
        is_many = not measurements.full and self.whole.is_heavy()
        self.analyst = self.whole.typical() if is_many else self.whole
        """Where a large game has many set-ups, the trials are of one. They then only show the way,
        and whatever is prescribed is measured on the `whole` game."""
        self.is_brief = not measurements.full and self.analyst.is_heavy()
        """Whether each trial takes so long that a search must be a short one."""
        self.failures: list[tuple[Values, str]] = []
        """These are the changes with which the game cannot be played, and why."""
        self._budget = measurements.budget(self.analyst)

    @cached_property
    def usual(self) -> Measure:
        found = self.analyst.vitals()
        self.analyst.unload()
        return found

    @cached_property
    def steps(self) -> dict[Lever, Measure]:
        """One step of each lever that does anything, and leaves it the same kind of game."""
        every = levers(self.analyst.game, self.analyst.settings)
        most = len(every) if self._measurements.full else MOST_LEVERS
        self._measurements.too_large += filter(None, (lever.at(1) for lever in every[most:]))
        found = {lever: self.at(lever, 1) for lever in in_parts(every[:most])}
        # Looking further, for a cure, must not have to make do with what the single steps left.
        self._budget = self._measurements.budget(self.analyst)
        return {lever: one for lever, one in found.items() if one and _differs(one, self.usual)}

    def at(self, lever: Lever, steps: int, also: Values | None = None) -> Measure | None:
        """Return the vitals after some steps of a lever, and `also` some other changes."""
        if not (changes := lever.at(steps)):
            return None
        return self._under({**(also or {}), **changes})

    def measured(self, other: Analyst) -> Measure:
        """Return the vitals under other settings, from seeded games if the game is large.

        They are measured exactly if seeded games leave a fault in doubt, or if the change may do
        nothing at all.
        """
        if not self.is_brief:
            return other.vitals()
        rough = other.rough_vitals()
        is_enough = is_clear(rough, self.usual) and _differs(rough, self.usual)
        return rough if is_enough or not rough.errors else other.vitals()

    def _under(self, changes: Values) -> Measure | None:
        try:
            other = self.analyst.under(changes)
            is_alike = other.kind_of_game() == self.analyst.kind_of_game()
            return self._budget.tried(other, self.measured) if is_alike else None
        except OddsmithError as error:
            self.failures.append((changes, str(error).partition(": ")[0]))
            return None


def _differs(one: Measure, other: Measure) -> bool:
    """Say whether two sets of vitals differ in any figure that is not simulated."""
    exact = (name for name in other if name not in one.errors)
    return any(name not in one or abs(one[name] - other[name]) > 1e-8 for name in exact)
