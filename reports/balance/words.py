"""Numbers as a report prints them: few digits, and never more than their accuracy supports."""

import math
import re
from collections.abc import Iterable

from analysis.answers import is_share
from reports.numbers import difference
from solver.accuracy import Accuracy

_MOST_LISTED = 6
_NOTHING_TO_SPEAK_OF = 1e-5


def number(value: float, unit: str, accuracy: Accuracy, signed: bool = False) -> str:
    """For a sentence."""
    places = 1 if is_share(unit) or abs(value) >= 2 else 2
    whole = not is_share(unit) and float(value).is_integer()
    return _written(value, unit, accuracy, 0 if whole else places, signed)


def entry(
    value: float, unit: str, accuracy: Accuracy, beside: Iterable[float] = (), signed: bool = False
) -> str:
    """For a table: a digit more, and as many as the numbers `beside` it."""
    known = [abs(one) for one in (value, *beside) if math.isfinite(one)]
    places = 2 if is_share(unit) or min(known, default=0) >= 2 else 3
    whole = not is_share(unit) and all(float(one).is_integer() for one in known)
    return _written(value, unit, accuracy, 0 if whole else places, signed)


def _written(value: float, unit: str, accuracy: Accuracy, places: int, signed: bool) -> str:
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞"
    value, most = (
        (100 * value, accuracy.decimals - 2) if is_share(unit) else (value, accuracy.decimals)
    )
    text = f"{value:z,.{max(0, min(places, most))}f}".replace("-", "−")
    if signed:
        return "+" * (value > 0 and bool(text.strip("0."))) + text
    return text + "%" * is_share(unit)


def with_unit(value: float, unit: str, accuracy: Accuracy) -> str:
    text = number(value, unit, accuracy)
    return text if is_share(unit) else f"{text} {singular(unit) if text == '1' else unit}"


def gap(value: float, unit: str, accuracy: Accuracy) -> str:
    """The size of a gain or a loss."""
    least = max(_NOTHING_TO_SPEAK_OF, 10.0**-accuracy.decimals, accuracy.margin)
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
