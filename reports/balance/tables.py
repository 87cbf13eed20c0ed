"""A report's DataFrames as tables to read."""

from collections.abc import Mapping

import pandas as pd

from analysis.answers import is_share
from analysis.dossier.comparison import Compared
from reports.balance.words import capital, entry, heading
from reports.document import Span, Table, Text
from solver.accuracy import Accuracy

_CODE = ("position", "settings")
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

    names = [name for name in map(str, table.columns) if name != "endless" or table[name].any()]
    rows = [[cell(name, row[name]) for name in names] for row in table.to_dict("records")]
    header = [
        heading(name) + ", points" * (name in _SIGNED and is_share(units.get(name, "")))
        for name in names
    ]
    return Table(
        header, rows, [n for n, name in enumerate(names) if table[name].dtype.kind in "if"]
    )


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
