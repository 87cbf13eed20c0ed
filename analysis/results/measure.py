"""What a balance measure returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from oddsmith.analysis.results.answers import CHANCE, Answer, Figured, answer, mean, quantile
from oddsmith.solver.play.spans.outcomes import Number
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.store.items import Item
from oddsmith.solver.store.passes import kept

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class Measure(Figured):
    """A few figures, and the tables behind them."""

    question: str
    figures: dict[str, Answer]
    """The most telling first."""
    tables: dict[str, pd.DataFrame]
    accuracy: Accuracy
    units: dict[str, str] = field(default_factory=dict)
    """For the tables' columns that have one."""
    notes: tuple[str, ...] = ()
    name: str = ""
    """As `Balance.measure` knows it."""
    span: str = "game"
    """What it is about: a game; or a hand or a match, where hands make one."""

    @property
    def table(self) -> pd.DataFrame:
        """The main table."""
        return next(iter(self.tables.values()), pd.DataFrame())

    @property
    def errors(self) -> dict[str, float]:
        """These are the errors of the figures that have their own, since they are simulated."""
        return {name: one.error for name, one in self.figures.items() if one.error}

    @property
    def _by_name(self) -> Mapping[str, Answer]:
        return self.figures

    def worded(self) -> Self:
        """With no word of best play, unless that is proven."""
        figures = {
            n: replace(f, meaning=self.accuracy.worded(f.meaning)) for n, f in self.figures.items()
        }
        return replace(self, figures=figures)

    def plain(self) -> dict[str, Any]:
        """As JSON can hold it."""
        tables = {name: columns_of(table) for name, table in self.tables.items()}
        figures = {name: asdict(figure) for name, figure in self.figures.items()}
        accuracy = asdict(self.accuracy)
        return vars(self) | {"figures": figures, "tables": tables, "accuracy": accuracy}

    @classmethod
    def kept(cls, item: Item, measure: Callable[[], Measure]) -> Self:
        """From the store, if it is there."""

        def compute() -> tuple[dict[str, Any], Accuracy]:
            found = measure()
            return found.plain(), found.accuracy

        plain, _ = kept(item, compute)
        return cls(
            plain["question"],
            {name: Answer(**figure) for name, figure in plain["figures"].items()},
            {name: pd.DataFrame(columns) for name, columns in plain["tables"].items()},
            Accuracy(**plain["accuracy"]),
            plain["units"],
            tuple(plain["notes"]),
            span=plain["span"],
        )


class TurnFlow(Measure):
    """This is the measure of a turn's flow, which also has a graph."""

    @property
    def graph(self) -> nx.DiGraph[str]:
        """Each edge has its `probability` from its source, and how often it comes `per_turn`."""
        import networkx as nx

        return nx.from_pandas_edgelist(self.table, "from", "to", True, nx.DiGraph)


class RuleOfThumb(Measure):
    """This is the measure of a rule of thumb, which also has its lines."""

    @property
    def lines(self) -> list[str]:
        """The first that applies says what to do."""
        return self.table["line"].tolist()


def distribution_table(chances: Mapping[int, Number], column: str) -> pd.DataFrame:
    """Return a distribution as a table, with its cumulative chances."""
    table = pd.DataFrame(sorted(chances.items()), columns=[column, CHANCE]).astype({CHANCE: float})
    return table.assign(cumulative=table[CHANCE].cumsum())


DISTRIBUTION_UNITS = {CHANCE: CHANCE, "cumulative": CHANCE}


def distribution_figures(
    chances: Mapping[int, Number],
    name: str,
    meaning: str,
    unit: str,
    exact_mean: float | None = None,
) -> dict[str, Answer]:
    """Return the mean, the median and the 95th percentile.

    A table of lengths stops short of the far tail, so its mean is better found another way.
    """
    average = float(mean(chances)) if exact_mean is None else exact_mean
    return {
        f"{name}-mean": answer(average, f"{meaning}, on average", unit),
        f"{name}-median": answer(quantile(chances, 0.5), "at most this, half of the time", unit),
        f"{name}-95th": answer(quantile(chances, 0.95), "at most this, 95% of the time", unit),
    }


def columns_of(table: pd.DataFrame) -> dict[Any, Any]:
    """Return a table as JSON can hold it."""
    return table.astype(object).where(table.notna(), None).to_dict("list")
