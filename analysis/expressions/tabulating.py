"""From the outcomes of a question to its answers."""

import contextlib
import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from oddsmith.analysis.expressions.expression import Expression, Read
from oddsmith.analysis.expressions.scope import Key, Scope
from oddsmith.analysis.expressions.values import NoValue
from oddsmith.analysis.results.answers import (
    CHANCE,
    Answer,
    Number,
    answer,
    by_value,
    mean,
    quantile,
    spelled_value,
)
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy, simulated, stated
from oddsmith.solver.runtime.errors import OddsmithError, quote

ANSWER, GIVEN, NUMBER = "answer", "given", "number"
_Z_95, _FEWEST_GAMES, _ROUNDING = 1.96, 30, 1e-14


class Asked:
    """Some expressions, under one condition."""

    def __init__(self, scope: Scope, given: object, *texts: object) -> None:
        self.expressions = [Expression(text, scope) for text in texts]
        self.given = None if given is None else Expression(given, scope, is_condition=True)
        self.caps: dict[Key, float] = {}
        for expression in filter(None, [*self.expressions, self.given]):
            for key, cap in expression.caps.items():
                self.caps[key] = max(cap, self.caps.get(key, 0))

    def verdict(self, read: Read) -> Hashable:
        """Their values; None outside the condition; or why there are none."""
        try:
            is_left_out = self.given is not None and not self.given(read)
        except NoValue:
            return None
        try:
            return None if is_left_out else tuple(one(read) for one in self.expressions)
        except NoValue as error:
            return str(error)

    def check(self, read: Read) -> None:
        """With any outcome, so that what makes no sense is refused before the work."""
        for expression in filter(None, [self.given, *self.expressions]):
            with contextlib.suppress(NoValue):
                expression(read)


@dataclass
class Table:
    """The chance of each verdict."""

    chances: dict[Any, Number] = field(default_factory=dict)
    left_out: float = 0.0
    noise: float = 0.0
    """If some of it is simulated: one over the games that it is as good as."""

    def add(self, verdicts: Iterable[tuple[Hashable, Number]]) -> None:
        for verdict, chance in verdicts:
            self.chances[verdict] = self.chances.get(verdict, 0) + chance


class Tabulated:
    """A table under its condition."""

    def __init__(self, asked: Asked, table: Table) -> None:
        self._asked, self._table = asked, table
        self._chances = {key: n for key, n in table.chances.items() if key is not None and n}
        self._total = sum(self._chances.values())
        self._require_values()

    def _require_values(self) -> None:
        table, given = self._table, self._asked.given
        if given and table.noise and self._total < _FEWEST_GAMES * table.noise:
            raise OddsmithError(
                f"the condition {quote(given.text)} held in only {self._total / table.noise:.0f} "
                f"of {1 / table.noise:,.0f} simulated games: loosen it, or shorten the span"
            )
        if not self._total:
            rare = f" or has a chance under {table.left_out:.0e}" * (table.left_out > 1e-12)
            raise OddsmithError(
                f"the condition {quote(given and given.text)} cannot happen here{rare}: loosen it, "
                "or leave it out"
            )
        for cause, chance in self._chances.items():
            if isinstance(cause, str):
                raise OddsmithError(
                    f"{quote(self._asked.expressions[0].text)} has no value where {cause}, which "
                    f"happens {100 * float(chance / self._total):.3g}% of the time: rule that out "
                    "with --given"
                )

    def chances(self, place: int = 0) -> dict[Any, Number]:
        """Of each value of one of the expressions, in order."""
        found = Table()
        found.add((_plain(key[place]), n / self._total) for key, n in self._chances.items())
        return dict(sorted(found.chances.items(), key=lambda pair: _rank(pair[0])))

    def floats(self) -> dict[Any, float]:
        """As a result gives them."""
        return {as_key(value): float(chance) for value, chance in self.chances().items()}

    @property
    def is_chance(self) -> bool:
        return all(isinstance(key[0], bool) for key in self._chances)

    @cached_property
    def is_number(self) -> bool:
        return not any(isinstance(key[0], str | tuple) for key in self._chances)

    def mean(self, place: int, meaning: str, unit: str = CHANCE) -> Answer:
        chances = self.chances(place)
        found = answer(average := mean(chances), meaning, unit)
        spread = sum(float(chance * (value - average) ** 2) for value, chance in chances.items())
        return self._with_error(found, spread)

    def answers(self, meaning: str) -> dict[str, Answer]:
        """Of the first expression."""
        if self.is_chance:
            return {ANSWER: self.mean(0, meaning)}
        return self.distribution(ANSWER, "", meaning, NUMBER)

    def distribution(
        self, name: str, prefix: str, meaning: str, unit: str, asked: int | None = None
    ) -> dict[str, Answer]:
        """The value that is `asked` for has an answer even if it never comes up."""
        chances, found = self.chances(), {}
        if self.is_number:
            found[f"{prefix}mean"] = self.mean(0, meaning, unit)
            for label, share in ("median", 0.5), ("95th", 0.95):
                found[prefix + label] = self._quantile(chances, share, unit)
        if asked is not None:
            chances = dict(sorted({asked: 0 * self._total, **chances}.items()))
        for key, one in by_value(name, chances, self.is_number).items():
            found[key] = self._with_error(one, one.value * (1 - one.value))
        return found

    def condition(self) -> dict[str, Answer]:
        if not self._asked.given:
            return {}
        found = answer(self._total, f"the condition holds: {self._asked.given.text}")
        spread = float(self._total * (1 - self._total) * self._total)
        return {GIVEN: self._with_error(found, max(0, spread))}

    def accuracy(self, answers: Iterable[Answer]) -> Accuracy:
        errors = [one.error for one in answers if one.error and one.unit == CHANCE]
        if errors:
            return simulated(max(errors))
        if self._table.left_out < _ROUNDING * self._total:
            return EXACT
        numbers = [abs(key[0]) for key in self._chances] if self.is_number else []
        share = self._table.left_out / self._total
        return stated("bounded", 2 * float(share * max([1, *numbers])))

    def _quantile(self, chances: dict[Any, Number], share: float, unit: str) -> Answer:
        most = quantile(chances, share)
        found = answer(Fraction(most), f"at most this, {share:.0%} of the time", unit)
        if not self._table.noise:
            return found
        reach = _Z_95 * math.sqrt(share * (1 - share) * self._table.noise / self._total)
        error = max(abs(quantile(chances, share + side) - most) for side in (-reach, reach))
        return replace(found, fraction=None, error=float(error))

    def _with_error(self, found: Answer, spread: float) -> Answer:
        """What no game met may still happen three times in as many."""
        if not (noise := self._table.noise / float(self._total)):
            return found
        error = max(_Z_95 * math.sqrt(max(0, spread) * noise), 3 * noise)
        return replace(found, fraction=None, error=error)


def as_key(value: Any) -> Any:
    """One that JSON can have."""
    if isinstance(value, tuple):
        return spelled_value(value)
    return float(value) if isinstance(value, Fraction) else value


def _plain(value: Any) -> Any:
    return int(value) if isinstance(value, int | Fraction) and value == int(value) else value


def _rank(value: Any) -> tuple[Any, ...]:
    if isinstance(value, tuple):
        return 2, len(value), *map(_rank, value)
    return isinstance(value, str), value
