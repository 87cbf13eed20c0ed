"""Numbers in words, with no more digits than their accuracy supports."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from analysis.answers import Answer, is_share
from solver.accuracy import EXACT, Accuracy, simulated, stated
from solver.description.game import WIN

if TYPE_CHECKING:
    import pandas as pd


def amount(value: float, unit: str, accuracy: Accuracy) -> str:
    """A chance or a share as a percentage; anything else as a plain number."""
    if is_share(unit):
        return f"{100 * value:z.{max(0, accuracy.decimals - 2)}f}%"
    return f"{value:z.{accuracy.decimals}f}"


def with_interval(value: float, unit: str, accuracy: Accuracy) -> str:
    text = amount(value, unit, accuracy)
    if accuracy.kind != "simulated":
        return text
    return f"{text} ± {amount(stated('simulated', accuracy.margin).margin, unit, accuracy)}"


def accuracy_of(one: Answer, shared: Accuracy) -> Accuracy:
    return shared if one.error is None else simulated(one.error) if one.error > 1e-9 else EXACT


def figure(one: Answer, accuracy: Accuracy) -> str:
    """A count, such as a median, needs no decimals."""
    if not is_share(one.unit) and float(one.value).is_integer():
        return f"{one.value:.0f}" + f" ± {math.ceil(one.error or 0)}" * ((one.error or 0) > 1e-9)
    return with_interval(one.value, one.unit, accuracy_of(one, accuracy))


def by_seat(strategies: Sequence[str]) -> str:
    return " ".join(f"Seat {seat} plays {name}." for seat, name in enumerate(strategies, 1))


def one_in(chance: float, error: float) -> str:
    """A chance as '1 in N'."""
    if chance in (0, 1) and error < 1e-6:
        return "always" if chance else "never"
    if error >= 0.001 and not 3 * error < chance < 1 - error:
        return ""
    if chance < 10 * error < 0.01:
        return f"under 1 in {0.09 / error:,.0f}"
    odds = 1 / chance
    digits = f"{odds:,.0f}" if 100 <= odds < 1e9 else f"{odds:.3g}"
    return "nearly always" if digits == "1" else f"1 in {digits}"


def difference(value: float, unit: str) -> str:
    """A small gain or loss, to two digits, with its unit."""
    if unit == WIN.unit:
        value, unit = 100 * value, "percentage points"
    digits = f"{float(f'{value:.2g}'):.12f}".rstrip("0").rstrip(".")
    return f"{digits} {unit.removesuffix('s') if digits == '1' else unit}"


def file_size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e5 else f"{count / 1e3:.0f} kB"


def without_idle_columns(table: "pd.DataFrame") -> "pd.DataFrame":
    """The chance of no end says nothing if it is 0 throughout."""
    return table[[name for name in table.columns if name != "endless" or table[name].any()]]
