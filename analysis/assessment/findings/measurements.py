"""One set of rules, measured as far as a report has time for."""

from functools import cached_property

from oddsmith.analysis.analysts.base import Analyst, Drawable
from oddsmith.analysis.assessment.findings.budget import Budget
from oddsmith.analysis.balance import slips
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.settings import Values


class Measurements:
    """These are the measures and charts of one set of rules, each made when it is first needed."""

    def __init__(self, analyst: Analyst, full: bool) -> None:
        self.analyst, self.full = analyst, full
        self.typical = analyst.typical() if analyst.is_slow() and not full else analyst
        """For all but fairness, which is quick once the game is solved."""
        self.skipped = () if full else self.typical.slow_measures()
        if self.typical is not analyst:
            # Slips are told beside fairness, so they must be of the same set-ups.
            self.skipped = (*dict.fromkeys([*self.skipped, slips.NAME]),)
        self.names = [name for name in analyst.balance().names if name not in self.skipped]
        self.too_large: list[Values] = []
        """These are the other settings that no budget had room for."""

    @property
    def sample(self) -> Values:
        """If one set-up stands for all after fairness, these are the settings that give it."""
        own = self.analyst.settings
        return {name: value for name, value in self.typical.settings.items() if value != own[name]}

    def budget(self, own: Analyst | None = None) -> Budget:
        """Return a new budget, for one section's trials of the game, or of its `own` set-up."""
        return Budget(own or self.analyst, self.full, self.too_large)

    @property
    def has_time(self) -> bool:
        """For solving the game under other rules too."""
        return self.full or (not self.typical.slow_measures() and self.analyst.is_solved)

    @property
    def has_trials(self) -> bool:
        """Whether it can be gone through under many other settings."""
        return self.has_time and self.typical is self.analyst and self.analyst.can_compare()

    def measure(self, name: str) -> Measure:
        return (self.analyst if name == "fairness" else self.typical).balance().measure(name)

    @cached_property
    def charts(self) -> dict[str, Drawable]:
        """Where one set of charts serves all set-ups, those of a typical one come too."""
        analysts = dict.fromkeys([self.analyst, self.analyst.typical()])
        return {chart.name: chart for analyst in analysts for chart in analyst.charts("")}
