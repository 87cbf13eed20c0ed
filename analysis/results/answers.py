"""What an odds question returns."""

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

from oddsmith.analysis.results.display import Displayed
from oddsmith.solver.play.spans.outcomes import Number
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.errors import unknown
from oddsmith.solver.runtime.parsing import tidy, typed

CHANCE = "chance"
SPANS = {"roll": "on the next roll", "turn": "in this turn", "game": "in the rest of the game"}
AS_PLAYED, GOING_FOR_IT = "as played", "going for it"
"""These stand among the moves of `Odds.after`."""
Key = TypeVar("Key")


@dataclass(frozen=True)
class Answer:
    """An answer is one number, with its meaning and its unit."""

    value: float
    fraction: str | None
    """The same as 'a/b', where the question is a small finite one."""
    unit: str
    meaning: str
    error: float | None = None
    """Among simulated or estimated results: half its own 95% interval, or its proven bound."""
    at_least: float | None = None
    at_most: float | None = None
    """For one value of a distribution: the chance of that or more, and of that or less."""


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
    distribution: dict[Any, float] | None = None
    """The chance of each value, for a question about a number."""
    files: tuple[Path, ...] = ()
    method: str = "exact"
    question: str = ""
    """For a distribution: what it is of."""
    asked: str = ""
    """The answer for one value of a distribution, if just that was asked for."""
    assumed: dict[str, str] = field(default_factory=dict)
    """The fields of the position that were not given."""
    move: str | None = None
    """The action that the answers take for granted, where a player decides first."""
    is_move_assumed: bool = False
    """Whether it is the strategy's own, and was not asked about."""
    after: dict[str, dict[str, Answer]] = field(default_factory=dict)
    """The answers after each of several actions, of which the `move` is the first."""
    cases: dict[str, dict[str, Answer]] = field(default_factory=dict)
    """The answers for each value of a field that was left out, if it makes a difference."""

    @property
    def _by_name(self) -> Mapping[str, Answer]:
        return self.answers


def answer(value: Number, meaning: str, unit: str = CHANCE) -> Answer:
    """Make an answer, which keeps its fraction if the value is one."""
    exact = f"{value.numerator}/{value.denominator}" if isinstance(value, Fraction) else None
    return Answer(float(value), exact, unit, meaning)


def by_value(
    name: str, chances: Mapping[Any, Number], is_ordered: bool = True
) -> dict[str, Answer]:
    """Return an answer for each value, from the least."""
    below = itertools.accumulate(chances.values())
    above = reversed([*itertools.accumulate(reversed([*chances.values()]))])
    found = {}
    for (value, chance), at_least, at_most in zip(chances.items(), above, below, strict=True):
        one = answer(min(chance, 1.0) if isinstance(chance, float) else chance, "")
        sums = {"at_least": min(1.0, float(at_least)), "at_most": min(1.0, float(at_most))}
        found[f"{name}={spelled_value(value)}"] = replace(one, **sums) if is_ordered else one  # type: ignore[arg-type]
    return found


def spelled_value(value: Any) -> str:
    """Write a value of a distribution as it stands in an answer's name."""
    if isinstance(value, tuple):
        return ",".join(map(spelled_value, value)) or "none"
    return f"{float(value):.12g}" if isinstance(value, Fraction | float) else typed(value)


def is_share(unit: str) -> bool:
    """Say whether numbers in this unit read as percentages."""
    return unit == CHANCE or unit.startswith("share of")


def plain_name(typed: object) -> str:
    """Return a question's or a measure's name, however its words were joined."""
    return re.sub(r"[\s_:-]+", "-", tidy(typed))


def quantile(chances: Mapping[Any, Number], share: float) -> Any:
    """Return the least value that is not exceeded with at least this chance."""
    values = sorted(chances)
    sums = itertools.accumulate(chances[value] for value in values)
    return next(
        (v for v, total in zip(values, sums, strict=True) if total >= share - 1e-12), values[-1]
    )


def mean(chances: Mapping[Any, Number]) -> Number:
    """Return the mean of a distribution."""
    return sum(value * chance for value, chance in chances.items())


def pooled(parts: Iterable[tuple[Number, Mapping[Key, Number]]]) -> dict[Key, Number]:
    """Return the sum of several tables of numbers, each with its weight."""
    total: dict[Key, Number] = {}
    for weight, part in parts:
        for key, number in part.items():
            total[key] = total.get(key, 0) + weight * number
    return total
