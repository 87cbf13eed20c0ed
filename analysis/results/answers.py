"""What an odds question returns."""

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

from oddsmith.analysis.results.display import Displayed
from oddsmith.solver.reading.parsing import tidy
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.errors import unknown

CHANCE = "chance"
Number = float | Fraction
Key = TypeVar("Key")


@dataclass(frozen=True)
class Answer:
    value: float
    fraction: str | None
    """The same as 'a/b', where the question is a small finite one."""
    unit: str
    meaning: str
    error: float | None = None
    """Among simulated results: half its own 95% interval, or 0 if it is exact."""


@dataclass(frozen=True)
class Question:
    """One line of `questions`."""

    name: str
    meaning: str


class Figured(Displayed, ABC):
    """A result whose numbers can be looked up by name, as in a dictionary."""

    @property
    @abstractmethod
    def _by_name(self) -> Mapping[str, Answer]: ...

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __getitem__(self, name: str) -> float:
        if name not in self._by_name:
            raise unknown("figure", name, self._by_name)
        return self._by_name[name].value


@dataclass(frozen=True)
class Odds(Figured):
    """The result of `odds`."""

    game: str
    rules: dict[str, Any]
    position: str
    """The position as it was understood."""
    about: str
    """The position in words, where the game has any for it."""
    answers: dict[str, Answer]
    accuracy: Accuracy
    notes: tuple[str, ...]
    strategies: tuple[str, ...] = ()
    """By seat, where the answers depend on how the game is played."""
    distribution: dict[int, float] | None = None
    """The chance of each value, for a question about a number."""
    files: tuple[Path, ...] = ()
    method: str = "exact"

    @property
    def _by_name(self) -> Mapping[str, Answer]:
        return self.answers


def answer(value: Number, meaning: str, unit: str = CHANCE) -> Answer:
    exact = f"{value.numerator}/{value.denominator}" if isinstance(value, Fraction) else None
    return Answer(float(value), exact, unit, meaning)


def is_share(unit: str) -> bool:
    """Whether numbers in this unit read as percentages."""
    return unit == CHANCE or unit.startswith("share of")


def plain_name(typed: object) -> str:
    """A question's or a measure's name, however its words were joined."""
    return re.sub(r"[\s_:-]+", "-", tidy(typed))


def quantile(chances: Mapping[int, Number], share: float) -> int:
    """The least value that is not exceeded with at least this chance."""
    values = sorted(chances)
    sums = itertools.accumulate(chances[value] for value in values)
    return next(
        (v for v, total in zip(values, sums, strict=True) if total >= share - 1e-12), values[-1]
    )


def mean(chances: Mapping[int, Number]) -> Number:
    return sum(value * chance for value, chance in chances.items())


def pooled(parts: Iterable[tuple[Number, Mapping[Key, Number]]]) -> dict[Key, Number]:
    """The sum of several tables of numbers, each with its weight."""
    total: dict[Key, Number] = {}
    for weight, part in parts:
        for key, number in part.items():
            total[key] = total.get(key, 0) + weight * number
    return total
