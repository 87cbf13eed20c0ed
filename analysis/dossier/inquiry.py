"""One set of rules, measured as far as a report has time for."""

from functools import cached_property

from analysis.analyst import Analyst, Drawable
from analysis.balance.measure import Measure


class Inquiry:
    def __init__(self, analyst: Analyst, full: bool, sampled: bool = False) -> None:
        """With `sampled`, one set-up stands for all even if there would be time for them."""
        self.analyst, self.full = analyst, full
        self.typical = analyst if full else analyst.typical(sampled)
        """For all but fairness, which is quick once the game is solved."""
        self.skipped = () if full else self.typical.slow_measures()
        self.names = [name for name in analyst.reported_measures() if name not in self.skipped]

    @property
    def is_sampled(self) -> bool:
        return self.typical is not self.analyst

    def measure(self, name: str) -> Measure:
        return (self.analyst if name == "fairness" else self.typical).balance().measure(name)

    @cached_property
    def charts(self) -> dict[str, Drawable]:
        """Where one set of charts serves all set-ups, those of a typical one come too."""
        analysts = dict.fromkeys([self.analyst, self.analyst.typical(self.analyst.is_pooled)])
        return {chart.name: chart for analyst in analysts for chart in analyst.charts("")}
