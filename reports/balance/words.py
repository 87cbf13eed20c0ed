"""Numbers as a report prints them: few digits, and never more than their accuracy supports."""

import math
import re
from collections.abc import Iterable

from analysis.answers import is_share
from reports.numbers import difference
from solver.accuracy import Accuracy

_MOST_LISTED = 6
_NOTHING_TO_SPEAK_OF = 1e-5


def number(
    value: float, unit: str, accuracy: Accuracy, finer: int = 0, signed: bool = False
) -> str:
    """For a sentence. A table asks for `finer` digits."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞"
    sign = "+" * signed
    if is_share(unit):
        digits = max(0, min(1 + finer, accuracy.decimals - 2))
        text = f"{100 * value:{sign}z.{digits}f}" + "%" * (not signed)
    else:
        digits = (
            0 if float(value).is_integer() and not finer else (1 if abs(value) >= 2 else 2) + finer
        )
        text = f"{value:{sign}z,.{min(digits, accuracy.decimals)}f}"
    return text.replace("-", "−")


def amount(value: float, unit: str, accuracy: Accuracy) -> str:
    """With its unit."""
    text = number(value, unit, accuracy)
    return text if is_share(unit) else f"{text} {singular(unit) if text == '1' else unit}"


def gap(value: float, unit: str, accuracy: Accuracy) -> str:
    """The size of a gain or a loss."""
    least = max(_NOTHING_TO_SPEAK_OF, 10.0**-accuracy.decimals)
    if abs(value) < least:
        return f"under {difference(least, unit)}"
    return (
        difference(round(abs(value), accuracy.decimals), unit)
        if math.isfinite(value)
        else f"endless {unit}"
    )


def singular(unit: str) -> str:
    return re.sub(r"s\b", "", unit, count=1)


def listing(names: Iterable[str]) -> str:
    """'a, b and c', cut short if it is long."""
    every = list(names)
    if len(every) > _MOST_LISTED + 1:
        every[_MOST_LISTED:] = [f"{len(every) - _MOST_LISTED} more"]
    *others, last = every
    return f"{', '.join(others)} and {last}" if others else last


def quoted(name: str) -> str:
    return f"“{name}”"


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def heading(column: str) -> str:
    return capital(re.sub(r"^seat-", "seat ", column))
