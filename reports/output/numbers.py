"""Numbers in words, with no more digits than their accuracy supports."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from oddsmith.analysis.results.answers import Answer, is_share
from oddsmith.solver.runtime.accuracy import EXACT, MOST_DECIMALS, Accuracy, simulated, stated
from oddsmith.solver.runtime.errors import singular

if TYPE_CHECKING:
    import pandas as pd


_FINEST_IN_A_TABLE, _NOTHING_TO_SPEAK_OF = 1e-4, 1e-5
_SIGNIFICANT = 13
"""Further digits of a sum in floating point are rounding."""


def amount(
    value: float,
    unit: str,
    accuracy: Accuracy,
    places: int = MOST_DECIMALS,
    signed: bool = False,
    thousands: str = "",
) -> str:
    """Write a chance or a share as a percentage, and anything else as a plain number."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞"
    value, most = (
        (100 * value, accuracy.decimals - 2) if is_share(unit) else (value, accuracy.decimals)
    )
    most = min(most, _SIGNIFICANT - len(f"{abs(value):.0f}"))
    text = f"{value:z{thousands}.{max(0, min(places, most))}f}"
    sign = "+" if signed and value > 0 and text.strip("0.") else ""
    return sign + text + ("%" if is_share(unit) else "")


def places_at_a_glance(value: float, unit: str) -> int:
    """Return one decimal, or as many as give a small number three digits."""
    size = 100 * min(abs(value), abs(1 - value) * 10) if is_share(unit) else abs(value)
    return max(1, 2 - math.floor(math.log10(size))) if 1e-9 < size < math.inf else 1


def for_reading(accuracy: Accuracy) -> Accuracy:
    """Return the accuracy to which a table at the terminal is rounded. JSON has every digit."""
    return Accuracy(accuracy.kind, max(accuracy.margin, _FINEST_IN_A_TABLE))


def _typeset(text: str, is_change: bool) -> str:
    """For a page, where a change in a share is in percentage points."""
    return (text.removesuffix("%") if is_change else text).replace("-", "−")


def number(value: float, unit: str, accuracy: Accuracy, signed: bool = False) -> str:
    """Write a number for a sentence."""
    places = 1 if is_share(unit) or abs(value) >= 2 else 2
    whole = not is_share(unit) and round(float(value), 6).is_integer()
    return _typeset(amount(value, unit, accuracy, 0 if whole else places, signed, ","), signed)


def entry(
    value: float, unit: str, accuracy: Accuracy, beside: Iterable[float] = (), signed: bool = False
) -> str:
    """Write a number for a table: with a digit more, and as many as the numbers `beside` it."""
    known = [abs(one) for one in (value, *beside) if math.isfinite(one)]
    places = 2 if is_share(unit) or min(known, default=0) >= 2 else 3
    whole = not is_share(unit) and all(float(one).is_integer() for one in known)
    return _typeset(amount(value, unit, accuracy, 0 if whole else places, signed, ","), signed)


def with_unit(value: float, unit: str, accuracy: Accuracy) -> str:
    """Write a number for a sentence, with its unit."""
    text = number(value, unit, accuracy)
    return text if is_share(unit) else f"{text} {singular(unit) if text == '1' else unit}"


def gap(value: float, unit: str, accuracy: Accuracy) -> str:
    """Write the size of a gain or a loss."""
    least = max(_NOTHING_TO_SPEAK_OF, 10.0**-accuracy.decimals, accuracy.margin)
    if abs(value) < least:
        return f"under {difference(least, unit)}"
    size = round(abs(value), accuracy.decimals)
    return difference(size, unit) if math.isfinite(value) else f"endless {unit}"


def size_of(value: float, unit: str, accuracy: Accuracy, signed: bool = False) -> str:
    """Write a gain or a loss for a table or a plot, with the digits that `gap` gives it."""
    if not math.isfinite(value):
        return amount(value, unit, accuracy)
    digits = gap(value, unit, accuracy).split()[0].replace("under", "0")
    return digits if digits == "0" or not signed else f"{'+' if value > 0 else '−'}{digits}"


def with_interval(
    value: float, unit: str, accuracy: Accuracy, is_brief: bool = False, signed: bool = False
) -> str:
    """Write an amount, with its interval if it is simulated."""
    is_brief &= accuracy.kind != "simulated"
    places = places_at_a_glance(value, unit) if is_brief else MOST_DECIMALS
    text = amount(value, unit, accuracy, places, signed)
    if accuracy.kind != "simulated":
        return text
    return f"{text} ± {amount(stated('simulated', accuracy.margin).margin, unit, accuracy)}"


def estimate(value: float, unit: str, error: float, is_gap: bool, signed: bool = False) -> str:
    """Write a simulated number for a table, with its interval. A gap in a share is in points."""
    text = with_interval(value, unit, simulated(error), signed=signed)
    return _typeset(text.replace("%", "") if is_gap else text, False)


def accuracy_of(one: Answer, shared: Accuracy) -> Accuracy:
    """Return the accuracy of one answer, which is the `shared` one unless it has its own error."""
    return shared if one.error is None else simulated(one.error) if one.error > 1e-9 else EXACT


def figure(one: Answer, accuracy: Accuracy, is_brief: bool = False) -> str:
    """Write one figure of a measure. A count, such as a median, needs no decimals."""
    if not is_share(one.unit) and float(one.value).is_integer():
        return f"{one.value:.0f}" + (
            f" ± {math.ceil(one.error or 0)}" if (one.error or 0) > 1e-9 else ""
        )
    return with_interval(one.value, one.unit, accuracy_of(one, accuracy), is_brief)


def by_seat(strategies: Sequence[str]) -> str:
    """Say which strategy each seat plays."""
    return " ".join(f"Seat {seat} plays {name}." for seat, name in enumerate(strategies, 1))


def one_in(chance: float, error: float) -> str:
    """Write a chance as '1 in N'."""
    if chance in (0, 1) and not error:
        return "always" if chance else "never"
    if chance == 1:
        return ""
    if error >= 0.001 and not 3 * error < chance < 1 - error:
        return ""
    if chance < 10 * error < 0.01:
        return f"under 1 in {0.09 / error:,.0f}"
    odds = 1 / chance
    digits = f"{odds:,.0f}" if 100 <= odds < 1e9 else f"{odds:.3g}"
    return "nearly always" if digits == "1" else f"1 in {digits}"


def difference(value: float, unit: str) -> str:
    """Write a small gain or loss with its unit: to a tenth, or to two digits if it is under 1."""
    if is_share(unit):
        value, unit = 100 * value, "percentage points"
    rounded = round(value, 1) if abs(value) >= 1 else float(f"{value:.2g}")
    digits = f"{rounded:.12f}".rstrip("0").rstrip(".")
    return f"{digits} {unit.removesuffix('s') if digits == '1' else unit}"


def file_size(count: int) -> str:
    """Write a number of bytes in kB or MB."""
    return f"{count / 1e6:,.1f} MB" if count >= 1e5 else f"{count / 1e3:.0f} kB"


def without_idle_columns(table: "pd.DataFrame") -> "pd.DataFrame":
    """Leave out the chance of no end if it is 0 throughout, since it then says nothing."""
    return table[[name for name in table.columns if name != "endless" or table[name].any()]]
