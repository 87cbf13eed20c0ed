"""A report's DataFrames as tables to read."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from oddsmith.analysis.balance.vitals import LENGTH, SKILL, TENSION
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import CHANCE, is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance.words import WITH_INTERVALS, heading
from oddsmith.reports.document import Block, Paragraph, Span, Table, Text
from oddsmith.reports.output.numbers import (
    entry,
    estimate,
    number,
    size_of,
    with_interval,
    without_idle_columns,
)
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy, simulated

_CODE = ("position", "settings")
_ACTIONS = ("action", "best", "mistake")
_SIZES = ("change", "spread", "cost", "loss")
"""These columns have gains and losses, and not values."""
_HEADINGS = {"spread": "gap", "after": "seat 1 gets", "per game": "times a game"}
_LEFT_TO_THE_FILE = ["position", "in words", "settings", "before", "open per game"]


def readable(
    table: pd.DataFrame, units: Mapping[str, str], accuracy: Accuracy, finely: bool = False
) -> Table:
    """Set a table with the digits that a sentence would give each figure, or `finely` with more."""
    names = [str(name) for name in without_idle_columns(table).columns]
    sizes = [] if finely else [n for n in names if n in units and (n in _SIZES or "loss" in names)]

    def cell(column: str, value: object) -> Text:
        if not isinstance(value, float):
            words = "" if value is None else str(value)
            return [Span(words, "code")] if column in _CODE else words
        if column in sizes:
            return size_of(value, units[column], accuracy, column == "change")
        if column in units and not finely:
            return number(value, units[column], accuracy)
        return entry(value, units.get(column, ""), accuracy, table[column].dropna())

    rows = [[cell(name, row[name]) for name in names] for row in table.to_dict("records")]

    def titled(column: str) -> str:
        words, unit = (
            heading(column if finely else _HEADINGS.get(column, column)),
            units.get(column),
        )
        if unit and not finely and not is_share(unit):
            return f"{words}, in {unit}"
        return f"{words}, in % points" if column in sizes else words

    header = [*map(titled, names)]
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


def of_each_step(sensitivity: Measure) -> Iterator[Block]:
    """Yield what one step of each setting changes."""
    names = {"spread": "Gap", LENGTH: "Length", SKILL: "Skill", TENSION: "Tension"}
    figures, accuracy = sensitivity.figures, sensitivity.accuracy
    header = [
        f"{names.get(name, 'Result')}, in {'% points' if is_share(one.unit) else one.unit}"
        for name, one in figures.items()
    ]

    def cell(row: Mapping[Hashable, Any], name: str) -> str:
        if error := row.get(f"{name} error"):
            return estimate(row[name], figures[name].unit, error, is_gap=True, signed=True)
        return size_of(row[name], figures[name].unit, accuracy, True)

    rows: list[list[Text]] = [
        [capital(row["in words"]), *(cell(row, name) for name in figures)]
        for row in sensitivity.table.to_dict("records")
    ]
    yield Table(["Change", *header], rows, range(1, 1 + len(header)))
    if any(f"{name} error" in sensitivity.table for name in figures):
        yield Paragraph(WITH_INTERVALS, "small")


def steps_in_words(flow: Measure) -> pd.DataFrame:
    """Return the flow of a turn, with each step called by what it means."""
    meanings = dict(zip(flow.tables["steps"]["step"], flow.tables["steps"]["meaning"], strict=True))
    return flow.table.assign(**{end: flow.table[end].map(meanings) for end in ("from", "to")})


def of_a_turn(flow: Measure) -> Table:
    """Return each step of a turn, with all that can come next."""

    def following(ways: pd.DataFrame) -> list[Span | str]:
        parts = list[Span | str]()
        for step, chance in zip(ways["to"], ways["probability"], strict=True):
            share = number(chance, CHANCE, flow.accuracy) if chance >= 0.0005 else "under 0.1%"
            parts += [" · ", Span(share, "strong"), f" {step}"]
        return parts[1:]

    by_step = steps_in_words(flow).groupby("from", sort=False)
    return Table(
        ["After", "Comes"], [[capital(str(step)), following(ways)] for step, ways in by_step]
    )


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """Leave to the CSV file what is only for typing, and what the page has elsewhere."""
    rest = table.drop(columns=_LEFT_TO_THE_FILE, errors="ignore")
    if "in words" not in table:
        return rest
    rest = rest.drop(columns="set-up", errors="ignore")
    return pd.concat([table["in words"].map(capital).rename("when"), rest], axis=1)


def as_spoken(measure: Measure, spoken: Callable[[str], str]) -> Measure:
    """With actions as a player says them. The CSV files keep their names."""

    def told(table: pd.DataFrame) -> pd.DataFrame:
        names = (name for name in _ACTIONS if name in table and table[name].dtype.kind not in "if")
        return table.assign(**{name: table[name].map(spoken) for name in names})

    return replace(measure, tables={name: told(one) for name, one in measure.tables.items()})
