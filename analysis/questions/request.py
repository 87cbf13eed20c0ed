"""An odds question as it is typed, with its span, its condition and its first move."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from oddsmith.solver.runtime.errors import OddsmithError, either, quote
from oddsmith.solver.runtime.parsing import in_digits, tidy, whole, words_in

_LONGEST_SPAN = 10**6
_UNITS = {"turn": "turns", "round": "rounds", "roll": "rolls", "throw": "rolls"}


@dataclass(frozen=True)
class Request:
    """A request is an odds question with all its options, as they were typed."""

    question: str | None = None
    at: str = ""
    given: str | None = None
    within: str | None = None
    until: str | None = None
    after: Sequence[str] = ()

    @property
    def has_span(self) -> bool:
        return self.within is not None or self.until is not None

    @property
    def is_qualified(self) -> bool:
        return self.has_span or self.given is not None

    def length(self) -> tuple[int, str]:
        """And its unit."""
        words = in_digits(tidy(self.within).strip("\"'"))
        found = re.fullmatch(
            r"(?:the |this |an? )?(?:next )?(-?\d*)[\s-]*([a-z]+?)(?:s|\(s\))?", words
        )
        if not (found and found[2] in _UNITS):
            raise OddsmithError(
                f"cannot read --within {quote(self.within)}: give a number of turns, rounds or "
                'rolls, as in "3 turns"'
            )
        unit = _UNITS[found[2]]
        return whole(f"the number of {unit}", found[1] or 1, 1, _LONGEST_SPAN), unit

    def meaning(self, otherwise: str) -> str:
        """Of the span and the condition."""
        ends = [f"until {tidy(self.until)}"] if self.until is not None else []
        if self.within is not None:
            count, unit = self.length()
            ends.insert(0, f"within {count} {unit if count > 1 else unit[:-1]}")
        condition = f", given {' '.join(self.given.split())}" if self.given is not None else ""
        return (" or ".join(ends) or otherwise) + condition

    def actions(self, options: Sequence[str]) -> list[str]:
        """Those that it asks about. One text may list several, or say `all`."""
        found: list[str] = []
        for text in self.after:
            every = options if tidy(text) in ("all", "each") else []
            parts = [_option(part, options) for part in re.split(r"[,;]| or ", text)]
            if not (
                own := [*filter(None, [_option(text, options)])] or every or parts * all(parts)
            ):
                raise OddsmithError(
                    f"{quote(text)} is not open at this position: after --after, give "
                    f"{either(options)}"
                )
            found += filter(None, own)
        return [*dict.fromkeys(found)]


def _option(text: str, options: Iterable[str]) -> str | None:
    """Its words may be joined in any way, and its dice be in any order."""

    def plain(action: str) -> list[str]:
        words = words_in(in_digits(tidy(action).replace("_", " ")))
        return sorted(word for word in words if word not in ("die", "dice", "again", "on"))

    def without_marks(action: str) -> list[str]:
        return [word for word in words_in(action) if word[-1].isalnum()]

    options = [*options]
    for test in str.strip, tidy, words_in, without_marks, plain:
        if len(found := [one for one in options if test(one) == test(text)]) == 1:
            return found[0]
    return None
