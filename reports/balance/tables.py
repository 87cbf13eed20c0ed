"""A report's DataFrames as tables to read."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from oddsmith.analysis.assessment.findings.comparison import Compared
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance.words import heading
from oddsmith.reports.document import Span, Table, Text
from oddsmith.reports.output.numbers import entry, number, with_interval, without_idle_columns
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy, simulated

_CODE = ("position", "settings")
_ACTIONS = ("action", "best", "mistake")
_SIGNED = ("change",)


def readable(table: pd.DataFrame, units: Mapping[str, str], accuracy: Accuracy) -> Table:
    def cell(column: str, value: object) -> Text:
        if isinstance(value, float):
            return entry(
                value, units.get(column, ""), accuracy, table[column].dropna(), column in _SIGNED
            )
        return (
            [Span(str(value), "code")] if column in _CODE else "" if value is None else str(value)
        )

    names = [str(name) for name in without_idle_columns(table).columns]
    rows = [[cell(name, row[name]) for name in names] for row in table.to_dict("records")]
    header = [
        heading(name) + (", points" if name in _SIGNED and is_share(units.get(name, "")) else "")
        for name in names
    ]
    return Table(
        header, rows, [n for n, name in enumerate(names) if table[name].dtype.kind in "if"]
    )


def by_table_size(sizes: Measure) -> list[Table]:
    """The seats, and then the other figures."""

    def cell(row: dict[Any, Any], column: str, error: str) -> str:
        if pd.isna(row[column]):
            return ""
        unit, half = sizes.units.get(column, ""), row[f"{error} error"]
        if half < 1e-9:
            return number(row[column], unit, EXACT)
        return with_interval(row[column], unit, simulated(half))

    def interval(half: float) -> str:
        """Rounded up."""
        return f"± {number(half + 0.0005, sizes.units['spread'], EXACT)}" if half else ""

    is_simulated = bool(sizes.table["seats error"].any())
    rows, seats = sizes.table.to_dict("records"), [*sizes.table.filter(like="seat-").columns]
    shares = [
        [
            str(row["players"]),
            row["method"],
            *(number(row[seat], sizes.units[seat], EXACT) for seat in seats),
            *([interval(row["seats error"])] if is_simulated else []),
        ]
        for row in rows
    ]
    header = ["Players", "Method", *map(heading, seats), *(["Interval"] if is_simulated else [])]
    others = {"turns": "Turns", "random": "Random", "kingmaking": "Kingmaking decisions"}
    figures = [[str(row["players"]), *(cell(row, name, name) for name in others)] for row in rows]
    return [
        Table(header, shares, range(2, len(header))),
        Table(["Players", *others.values()], figures, range(1, 4)),
    ]


def side_by_side(compared: Compared, names: tuple[str, str]) -> Table:
    rows = []
    for row in compared.table.to_dict("records"):
        both = row["before"], row["after"]
        before, after, change = (
            entry(row[column], row["unit"], compared.accuracy, both, column == "change")
            for column in ("before", "after", "change")
        )
        figure: Text = [
            Span(capital(row["figure"].replace("-", " ")), "strong"),
            f": {row['meaning']}",
        ]
        rows.append([figure, before, after, change])
    return Table(["Figure", capital(names[0]), names[1], "Change"], rows, [1, 2, 3])


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """A typed position is left to the CSV file."""
    if "in words" not in table:
        return table
    rest = table.drop(columns=["position", "in words", "set-up"], errors="ignore")
    return pd.concat([table["in words"].map(capital).rename("when"), rest], axis=1)


def as_spoken(measure: Measure, spoken: Callable[[str], str]) -> Measure:
    """With actions as a player says them. The CSV files keep their names."""

    def told(table: pd.DataFrame) -> pd.DataFrame:
        names = (name for name in _ACTIONS if name in table and table[name].dtype.kind not in "if")
        return table.assign(**{name: table[name].map(spoken) for name in names})

    return replace(measure, tables={name: told(one) for name, one in measure.tables.items()})
