"""One set of rules, measured as far as a report has time for."""

from functools import cached_property

from oddsmith.analysis.analysts.base import Analyst, Drawable
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.play.planner.plan import EXACT


class Measurements:
    """These are the measures and charts of one set of rules, each made when it is first needed."""

    def __init__(self, analyst: Analyst, full: bool, one_setup: bool = False) -> None:
        """With `one_setup`, one set-up stands for all even if there would be time for them."""
        self.analyst, self.full = analyst, full
        is_whole = full or not (one_setup or analyst.is_slow())
        self.typical = analyst if is_whole else analyst.typical(one_setup)
        """For all but fairness, which is quick once the game is solved."""
        self.skipped = () if full else self.typical.slow_measures()
        self.names = [name for name in analyst.reported_measures() if name not in self.skipped]

    @property
    def has_time(self) -> bool:
        """For solving the game under other rules too."""
        return self.full or (not self.skipped and self.analyst.method == EXACT)

    @property
    def has_trials(self) -> bool:
        """Whether it can be gone through under many other settings."""
        return self.has_time and self.analyst.typical().can_compare()

    def measure(self, name: str) -> Measure:
        return (self.analyst if name == "fairness" else self.typical).balance().measure(name)

    @cached_property
    def charts(self) -> dict[str, Drawable]:
        """Where one set of charts serves all set-ups, those of a typical one come too."""
        analysts = dict.fromkeys([self.analyst, self.analyst.typical(always=True)])
        return {chart.name: chart for analyst in analysts for chart in analyst.charts("")}
