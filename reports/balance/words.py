"""Names and lists as a report prints them."""

import re
from collections.abc import Iterable

from oddsmith.analysis.charts.cards.wording import capital

_MOST_LISTED = 6

WITH_INTERVALS = "A figure with ± is simulated, and has its 95% interval."


def listing(names: Iterable[str]) -> str:
    """'a, b and c', cut short if it is long."""
    every = list(names)
    if len(every) > _MOST_LISTED + 1:
        every[_MOST_LISTED:] = [f"{len(every) - _MOST_LISTED} more"]
    *others, last = every
    return f"{', '.join(others)} and {last}" if others else last


def quoted(name: str) -> str:
    return f"“{name}”"


def heading(column: str) -> str:
    return capital(re.sub(r"^(seat|team)-", r"\1 ", column))
