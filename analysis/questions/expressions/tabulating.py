"""From the outcomes of a question to its answers."""

import contextlib
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from oddsmith.analysis.questions.expressions.expression import Expression, Read
from oddsmith.analysis.questions.expressions.scope import Key, Scope
from oddsmith.analysis.questions.expressions.values import NoValue
from oddsmith.analysis.results.answers import (
    CHANCE,
    Answer,
    answer,
    by_value,
    mean,
    quantile,
    spelled_value,
)
from oddsmith.solver.play.spans.outcomes import Number
from oddsmith.solver.runtime.accuracy import (
    ESTIMATED,
    EXACT,
    TOLERANCE,
    Z_95,
    Accuracy,
    interval_of_a_chance,
    simulated,
    stated,
)
from oddsmith.solver.runtime.errors import OddsmithError, quote

ANSWER, GIVEN, NUMBER = "answer", "given", "number"
_FEWEST_GAMES, _MOST_DOUBT, _SETTLED, _ROUNDING = 30, 1e-3, 1e-4, 1e-15
_UNPROVEN = (
    "Some number has no limit, so play was followed only so far. The chances are proven, but what "
    "lies beyond could move a mean, which is therefore an estimate."
)
_UNSETTLED = (
    "No mean is given. The rarest outcomes that could be followed still move it, so it may be far "
    "larger than they show, or infinite."
)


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
    """The most that the chance is of the outcomes that were not followed."""
    noise: float = 0.0
    """If some of it is simulated: one over the games that it is as good as."""
    scales: list[Callable[[], float]] = field(default_factory=list)
    """For each part that is left out, a function that gives the most that the size of anything
    read can be there, on average and from wherever play stands. It may be infinite."""

    def scale(self) -> float:
        return max((one() for one in self.scales), default=math.inf)

    def add(self, verdicts: Iterable[tuple[Hashable, Number]]) -> None:
        for verdict, chance in verdicts:
            self.chances[verdict] = self.chances.get(verdict, 0) + chance


class Finished(NamedTuple):
    """Some answers as they are given out."""

    answers: dict[str, Answer]
    accuracy: Accuracy
    notes: tuple[str, ...] = ()


class TooRare(OddsmithError):
    """A condition did not come up often enough among the outcomes that were followed."""


class Tabulated:
    """A table under its condition."""

    def __init__(self, asked: Asked, table: Table) -> None:
        self._asked, self._table = asked, table
        self._chances = {key: n for key, n in table.chances.items() if key is not None and n}
        self._total = sum(self._chances.values())
        self._errors_of_means: list[float] = []
        self._by_place: dict[int, dict[Any, Number]] = {}
        self._require_values()

    def _require_values(self) -> None:
        table, given = self._table, self._asked.given
        if given and table.noise and self._total < _FEWEST_GAMES * table.noise:
            raise OddsmithError(
                f"the condition {quote(given.text)} held in only {self._total / table.noise:.0f} "
                f"of {1 / table.noise:,.0f} simulated games: loosen it, or shorten the span"
            )
        if given and table.left_out > _MOST_DOUBT * self._total:
            has = "has a chance" if self._total else "either cannot happen here or has a chance"
            limit = 10.0 ** math.ceil(math.log10(self._total + table.left_out))
            raise TooRare(
                f"the condition {quote(given.text)} {has} under {limit:.0e}, which is too rare "
                "to work out: loosen it, or leave it out"
            )
        if not self._total:
            raise OddsmithError(
                f"the condition {quote(given and given.text)} cannot happen here: loosen it, or "
                "leave it out"
            )
        for cause, chance in self._chances.items():
            if isinstance(cause, str):
                raise OddsmithError(
                    f"{quote(self._asked.expressions[0].text)} has no value where {cause}, which "
                    f"happens {100 * float(chance / self._total):.3g}% of the time: rule that out "
                    "with --given"
                )

    def chances(self, place: int = 0) -> dict[Any, Number]:
        """Return the chance of each value of one of the expressions, in order."""
        if place not in self._by_place:
            found = Table()
            found.add((_plain(key[place]), n / self._total) for key, n in self._chances.items())
            self._by_place[place] = dict(sorted(found.chances.items(), key=lambda p: _rank(p[0])))
        return self._by_place[place]

    def floats(self) -> dict[Any, float]:
        """As a result gives them."""
        return {as_key(value): float(chance) for value, chance in self.chances().items()}

    @property
    def is_chance(self) -> bool:
        return all(isinstance(key[0], bool) for key in self._chances)

    @cached_property
    def is_number(self) -> bool:
        return not any(isinstance(key[0], str | tuple) for key in self._chances)

    @property
    def doubt(self) -> float:
        """The most that a chance can be off, because of what was left out."""
        return 2 * float(self._table.left_out / self._total)

    def mean(self, place: int, meaning: str, unit: str = CHANCE) -> Answer:
        """Give the mean of one of the expressions. It must still be `finished`."""
        chances = self.chances(place)
        found = answer(average := mean(chances), meaning, unit)
        if noise := self._noise:
            spread = sum(float(n * (value - average) ** 2) for value, n in chances.items())
            if chances.keys() <= {0, 1}:
                return self._chance_with_error(found)
            # What no game met may still happen three times in as many.
            error = max(Z_95 * math.sqrt(spread * noise), 3 * noise)
            return replace(found, fraction=None, error=error)
        if math.isfinite(error := self.error_of_mean(place)):
            self._errors_of_means.append(error)
            return found
        is_settled = self.part_of_the_rarest(place) < _SETTLED
        return replace(found, value=found.value if is_settled else math.nan, error=math.inf)

    def error_of_mean(self, place: int) -> float:
        """Return the most that a mean can be off, which is infinite if that cannot be proven."""
        if not self._table.left_out:
            return 0
        largest = self._asked.expressions[place].growth.mean_limit(self._table.scale)
        average = sum(abs(value) * chance for value, chance in self.chances(place).items())
        # Chances that should add up to 1 show how much rounding has gathered.
        drift = max(
            _ROUNDING, abs(1 - math.fsum(self._table.chances.values())) - self._table.left_out
        )
        return self.doubt * (largest + average) / 2 + 4 * drift * average

    def part_of_the_rarest(self, place: int) -> float:
        """Return the part of a mean that comes from outcomes nearly as rare as those left out.

        If that is small the mean has settled, though nothing is proven.
        """
        chances = self.chances(place)
        largest = sorted(chances, key=abs, reverse=True)
        part, met = self.doubt * abs(largest[0]), 0.0
        for value in largest:
            if (met := met + chances[value]) > self.doubt / _MOST_DOUBT:
                break
            part += chances[value] * abs(value)
        return float(part / max(1, abs(float(mean(chances)))))

    def is_mean_open(self) -> bool:
        """Say whether following rarer outcomes would improve a mean that has no proof."""
        return self.is_number and any(
            math.isinf(self.error_of_mean(place)) and self.part_of_the_rarest(place) > TOLERANCE
            for place in range(len(self._asked.expressions))
        )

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
            found[key] = self._chance_with_error(one)
        return found

    def condition(self) -> dict[str, Answer]:
        if not self._asked.given:
            return {}
        found = answer(self._total, f"the condition holds: {self._asked.given.text}")
        return {GIVEN: self._chance_with_error(found, is_under_condition=False)}

    def finished(self, answers: Mapping[str, Answer]) -> Finished:
        """Give some of this table's answers their accuracy, and leave out a mean that has none."""
        if self._table.noise:
            errors = [one.error or 0 for one in answers.values() if one.unit == CHANCE]
            if any("=" in name for name in answers):
                # It must also cover the sums of rows, such as the chance of at least a value.
                errors.append(interval_of_a_chance(0.5, self._noise))
            return Finished({**answers}, simulated(max(errors, default=0)))
        if not self._table.left_out:
            return Finished({**answers}, EXACT)
        proven = stated("bounded", max([self.doubt, *self._errors_of_means]))
        kept = {name: one for name, one in answers.items() if not math.isnan(one.value)}
        notes = [_UNSETTLED] if len(kept) < len(answers) else []
        if not any(one.error for one in kept.values()):
            return Finished(kept, proven, tuple(notes))
        with_errors = {
            name: replace(
                one, error=None if one.error else max([self.doubt, *self._errors_of_means])
            )
            for name, one in kept.items()
        }
        return Finished(with_errors, ESTIMATED, (*notes, _UNPROVEN))

    @property
    def _noise(self) -> float:
        return self._table.noise / float(self._total)

    def _quantile(self, chances: dict[Any, Number], share: float, unit: str) -> Answer:
        most = quantile(chances, share)
        found = answer(Fraction(most), f"at most this, {share:.0%} of the time", unit)
        if not self._table.noise:
            return found
        reach = Z_95 * math.sqrt(share * (1 - share) * self._noise)
        error = max(abs(quantile(chances, share + side) - most) for side in (-reach, reach))
        return replace(found, fraction=None, error=float(error))

    def _chance_with_error(self, found: Answer, is_under_condition: bool = True) -> Answer:
        if not self._table.noise:
            return found
        noise = self._noise if is_under_condition else self._table.noise
        return replace(found, fraction=None, error=interval_of_a_chance(found.value, noise))


def finest(
    asked: Asked, tables: Iterable[Table], is_enough: Callable[[Tabulated], bool]
) -> Tabulated:
    """Take the first of some ever finer tables that is fine enough, or else the last."""
    found: Tabulated | TooRare
    for table in tables:
        try:
            found = Tabulated(asked, table)
        except TooRare as error:
            found = error
            continue
        if table.noise or not table.left_out or is_enough(found):
            break
    if isinstance(found, TooRare):
        raise found
    return found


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
