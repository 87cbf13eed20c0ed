"""Simulations, balance measures and sweeps as text for the terminal."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from oddsmith.reports.output.numbers import (
    amount,
    by_seat,
    figure,
    for_reading,
    with_interval,
    without_idle_columns,
)
from oddsmith.reports.terminal.console import print_line, print_notes, print_table, terminal
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.runtime.accuracy import Accuracy, stated
from oddsmith.solver.runtime.errors import counted
from oddsmith.solver.runtime.parsing import typed

if TYPE_CHECKING:
    import pandas as pd

    from oddsmith.analysis.assessment.sweeps import Sweep
    from oddsmith.analysis.balance import Balance
    from oddsmith.analysis.questions.simulation import Simulated
    from oddsmith.analysis.results.measure import Measure

_LONGEST_TABLE = 40
_DISTRIBUTION = "cumulative"


def simulated(result: Simulated) -> None:
    at = f"\nAt {result.position}" if result.position else ""
    print_line(f"{result.game}: {spelled(result.rules)}{at}")
    print_line(f"{result.games:,} games from seed {result.seed}. {by_seat(result.strategies)}")

    seats = [
        (str(seat), with_interval(value, result.unit, result.accuracy))
        for seat, value in enumerate(result.values, 1)
    ]
    print_table(["seat", result.unit], seats, numbers=[1])
    events = [
        (name, with_interval(one.value, "", stated("simulated", one.error)))
        for name, one in result.events.items()
    ]
    print_table(["event", "per game"], events, numbers=[1])
    print_line(f"Accuracy: {result.accuracy}.")
    print_notes(result.notes)


def measure(balance: Balance, name: str, found: Measure, first: bool, last: bool) -> None:
    if first:
        print_line(f"{balance.game}: {spelled(balance.rules)}")
    terminal().print(f"\n{found.question} ({name})", style="bold")
    digits = for_reading(found.accuracy)
    figures = [(key, figure(one, digits), one.meaning) for key, one in found.figures.items()]
    print_table(["figure", "", ""], figures, numbers=[1])
    for table in found.tables.values():
        if list(table.columns) == ["line"]:
            print_table(
                ["", "the rule"], ((f"{n}.", line) for n, line in enumerate(table["line"], 1))
            )
        elif 0 < len(table) <= _LONGEST_TABLE and _DISTRIBUTION not in table:
            _frame(table, found.units, digits)
    print_line(f"Accuracy: {found.accuracy}.")
    print_notes(note for note in found.notes if last or note not in balance.notes)


def sweep(result: Sweep) -> None:
    print_line(f"{result.game}: {spelled(result.rules)}")
    failed, shown = result.table["problem"] != "", result.brief
    _frame(shown, result.units, for_reading(result.accuracy or Accuracy("exact", 0)))
    if result.fairest:
        terminal().print(
            f"The fairest settings are {spelled(result.fairest)}.", style="bold", soft_wrap=True
        )
    counts = [(result.reused, "finished earlier"), (int(failed.sum()), "failed")]
    parts = [counted(len(shown), "job"), *(f"{n} {what}" for n, what in counts if n)]
    print_line(", ".join(parts) + ".")
    if result.accuracy:
        print_line(f"Accuracy: {result.accuracy}.")
    for path in result.files:
        print_line(str(path))
    print_notes(result.notes)


def _frame(table: pd.DataFrame, units: Mapping[str, str], digits: Accuracy) -> None:
    def cell(column: str, value: object) -> str:
        if not isinstance(value, float):
            return typed(value)
        if column.endswith("-error") and value > 0:
            own = stated("simulated", value)
            return amount(own.margin, units.get(column, ""), own)
        return amount(value, units.get(column, ""), digits)

    table = without_idle_columns(table)
    names = [str(name) for name in table.columns]
    rows = (
        [cell(*pair) for pair in zip(names, row, strict=True)]
        for row in table.itertuples(index=False)
    )
    print_table(
        names, rows, numbers=[n for n, kind in enumerate(table.dtypes) if kind.kind in "if"]
    )
