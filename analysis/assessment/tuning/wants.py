"""What a designer wants of a game, as expressions over its measures."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from oddsmith.analysis.balance.figure_names import SEATS
from oddsmith.analysis.questions.expressions.expression import Expression
from oddsmith.analysis.questions.expressions.scope import Key, Name, Scope, identifier
from oddsmith.analysis.questions.expressions.values import NoValue
from oddsmith.analysis.results.answers import is_share
from oddsmith.solver.runtime.errors import OddsmithError, quote

Figures = Mapping[str, float]
"""By their names in the measures, and each numeric setting after a `=`."""
_VALUE, _SETTING = "value", "="


class Wants:
    """These are the conditions that a designer wants met, and what is to be made least."""

    def __init__(
        self,
        wants: Sequence[str],
        minimize: str | None,
        figures: Mapping[str, str],
        settings: Sequence[str],
    ) -> None:
        """`figures` has each one's measure."""
        if not wants and minimize is None:
            raise OddsmithError(
                'say what is wanted, as in --want "spread < 0.01" or --minimize spread'
            )
        seats = sum(name.startswith("seat-") for name in figures)
        names = {_VALUE: Name(_VALUE, "", seats)}
        names |= {identifier(name): Name(name, measure) for name, measure in figures.items()}
        listed = [name for name in names if not name.startswith("seat_")]
        scope = Scope(
            {identifier(n): Name(_SETTING + n, "") for n in settings} | names, listed=listed
        )
        self.wants = [Expression(_plain(text), scope) for text in wants]
        self.typed = {one.text: text.strip() for one, text in zip(self.wants, wants, strict=True)}
        self.goal = None if minimize is None else Expression(_plain(minimize), scope)
        self.figures: list[str] = []
        """Those that they read."""
        for one in filter(None, [*self.wants, self.goal]):
            own = [name for name in map(_figure, one.caps) if name in figures]
            if not own and one is not self.goal:
                raise OddsmithError(
                    f"{quote(one.text)} names no measure: try one such as spread < 0.01"
                )
            if one.is_condition == (one is self.goal):
                fix = (
                    "give it to --want" if one.is_condition else f"compare it, as in {one.text} < 1"
                )
                kind = "condition" if one.is_condition else "number"
                raise OddsmithError(f"{quote(one.text)} is a {kind}: {fix}")
            self.figures += own
        self.measures = [*dict.fromkeys([SEATS, *(figures[name] for name in self.figures)])]

    def require_percent_signs(self, units: Mapping[str, str]) -> None:
        """Refuse a want such as spread < 2, which any share would meet or miss."""
        shares = {identifier(name) for name, unit in units.items() if is_share(unit)}
        for text in self.typed.values():
            found = re.fullmatch(r"(\w+) *[<>]=? *(\d+\.?\d*)", text)
            if found and found[1] in shares and float(found[2]) > 1:
                raise OddsmithError(
                    f"{found[1]} is a share, which is never over 1: write {quote(text + '%')}"
                )

    def missed(self, figures: Figures) -> dict[str, float]:
        """The wants that are not met, each with how far off it is."""
        found = {}
        for one in self.wants:
            try:
                if not one(read := self._read(one, figures)):
                    found[self.typed[one.text]] = one.shortfall(read)
            except (KeyError, NoValue):
                found[self.typed[one.text]] = math.inf
        return found

    def cost(self, figures: Figures) -> float:
        """What is to be minimised."""
        try:
            return round(float(self.goal(self._read(self.goal, figures))), 9) if self.goal else 0.0
        except (KeyError, NoValue):
            return math.inf

    @staticmethod
    def _read(one: Expression, figures: Figures) -> dict[Key, Any]:
        return {key: figures[_figure(key)] for key in one.caps}


def with_settings(figures: Figures, settings: Mapping[str, Any]) -> Figures:
    """Return some figures together with the settings, which a want may also read."""
    return {**figures, **{_SETTING + name: value for name, value in settings.items()}}


def _figure(key: Key) -> str:
    source, seat = key
    return f"seat-{(seat or 0) + 1}" if source == _VALUE else str(source)


def _plain(text: str) -> str:
    """A share may be written as a percentage."""
    return re.sub(r"(\d+\.?\d*|\.\d+)\s*%(?!\s*[\d(])", r"(\1 / 100)", text)
