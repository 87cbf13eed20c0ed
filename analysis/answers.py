"""What an odds question returns."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from solver.accuracy import Accuracy

CHANCE = "chance"


@dataclass(frozen=True)
class Answer:
    value: float
    fraction: str | None
    """The same as 'a/b', where the question is a small finite one."""
    unit: str
    meaning: str


@dataclass(frozen=True)
class Question:
    """One line of `questions`."""

    name: str
    meaning: str


@dataclass(frozen=True)
class Odds:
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


def answer(value: float | Fraction, meaning: str, unit: str = CHANCE) -> Answer:
    exact = f"{value.numerator}/{value.denominator}" if isinstance(value, Fraction) else None
    return Answer(float(value), exact, unit, meaning)
