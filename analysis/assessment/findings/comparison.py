"""Two sets of rules, measure by measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from oddsmith.analysis.assessment.findings.measurements import Measurements
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.accuracy import Accuracy, of_a_difference, weakest


@dataclass(frozen=True)
class Compared:
    """These are the same measures under two sets of rules."""

    name: str
    """Of the other rules."""
    changes: dict[str, tuple[object, object]]
    """Each setting that differs: as it is here, and there."""
    measures: dict[str, tuple[Measure, Measure]]
    notes: tuple[str, ...]

    @property
    def accuracy(self) -> Accuracy:
        """Of a change."""
        here, there = (
            weakest(m.accuracy for m in side) for side in zip(*self.measures.values(), strict=True)
        )
        return of_a_difference(here, there)

    @property
    def table(self) -> pd.DataFrame:
        """Every figure. One that only one side has, or has in another unit, shows no change."""
        sides = self._side(0, "before"), self._side(1, "after")
        rows = sorted(
            dict.fromkeys([*sides[0].index, *sides[1].index]),
            key=lambda row: list(self.measures).index(row[0]),
        )
        table = sides[0].combine_first(sides[1]).loc[rows, ["meaning", "before", "after"]]
        return table.assign(change=table["after"] - table["before"]).reset_index()

    def _side(self, side: int, column: str) -> pd.DataFrame:
        rows = [
            (name, key, one.unit, one.meaning, one.value)
            for name, pair in self.measures.items()
            for key, one in pair[side].figures.items()
        ]
        index = ["measure", "figure", "unit"]
        return pd.DataFrame(rows, columns=[*index, "meaning", column]).set_index(index)


def compare(here: Measurements, settings: Values, name: str, names: Sequence[str] = ()) -> Compared:
    """Compare two sets of rules on the measures that both have time for, or on some of those."""
    sides = here.analyst, here.analyst.under(settings)
    one_setup = not here.full and any(one.typical() is not one for one in sides)
    here, there = (Measurements(one, here.full, one_setup) for one in sides)
    shared = [n for n in names or here.names if n in here.names and n in there.names]
    own, other = here.analyst.settings, there.analyst.settings
    return Compared(
        name,
        {key: (own[key], other[key]) for key in own if own[key] != other[key]},
        {name: (here.measure(name), there.measure(name)) for name in shared if name != "flow"},
        tuple(here.analyst.game.caveats(other)),
    )
