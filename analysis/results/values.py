"""What a game is worth to each seat."""

import math
from dataclasses import dataclass, replace
from typing import Any

from oddsmith.analysis.results.display import Displayed
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.model.model import model_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.guide.draws import Stakes
from oddsmith.solver.language.rules.goal import WIN, Goal
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.store.solutions import fetch_all

CUT_OFF = (
    "The rules put no limit on some number, so play was followed only so far. Whatever lies beyond "
    "is within the stated accuracy."
)
UNPROVEN = (
    "The rules put no limit on some number. Play was followed further and further until the value "
    "stopped changing, but nothing is proven about what lies beyond."
)
GUARANTEES = (
    "A player could stall for ever, and then nobody wins. So each figure is what a seat can make "
    "sure of. For the chances when both follow the advice, ask odds for 'win'."
)


@dataclass(frozen=True)
class SetupValue:
    """The values under one of the set-ups that a draw can give."""

    about: str
    chance: float
    values: tuple[float, ...]


@dataclass(frozen=True)
class Solved(Displayed):
    """The result of `solve`."""

    game: str
    rules: dict[str, Any]
    """Every setting."""
    values: tuple[float, ...]
    """For each seat in order, from the opening, in `unit`."""
    unit: str
    accuracy: Accuracy
    worst_position: Accuracy | None
    """The accuracy that holds from every position. Only an equilibrium's can be weaker, and with
    hidden dice or the approximate method there is none."""
    setups: tuple[SetupValue, ...]
    """What `values` is the average of, if the settings leave something to a draw."""
    states: int
    """With the approximate method, those that it learned from."""
    seconds: float
    """What enumerating, solving and proving took, whenever that was done. Set-ups that were solved
    side by side are added up."""
    stored: bool
    """Whether it all came from the store."""
    notes: tuple[str, ...]
    """What the result rests on, where that is an assumption."""
    method: str = "exact"
    bound: str = ""
    """For a fit of a game with one side: whether best play gets "at least" or "at most" that."""


def possible(value: float, goal: Goal) -> float:
    """Keep a value within what its goal allows.

    The middle of an interval around 0 or 1 can stray just outside what a share can be.
    """
    return min(1.0, max(0.0, float(value))) if goal == WIN else float(value)


def setup_values(game: DiceGame, settings: Values) -> tuple[list[SetupValue], list[Solution], bool]:
    """Return each set-up's values and solution, and whether they all came from the store."""
    setups = game.setups(settings)
    solutions, stored = zip(
        *fetch_all([model_of(game, setup.settings) for setup in setups]), strict=True
    )
    parts = []
    for setup, solution in zip(setups, solutions, strict=True):
        values = tuple(possible(value, solution.model.goal) for value in solution.opening.middle[0])
        parts.append(SetupValue(setup.about, float(setup.chance), values))
    return parts, list(solutions), all(stored)


def in_a_series(match: Solved, stakes: Stakes | None) -> Solved:
    """Turn the values of one match into those of its series, if it is part of one."""
    if not stakes:
        return match
    parts = _by_starter(stakes, match.values)
    return replace(match, values=mean_values(parts), setups=tuple(parts))


def mean_values(parts: list[SetupValue]) -> tuple[float, ...]:
    """Average each seat's value over the set-ups."""
    seats = range(len(parts[0].values))
    return tuple(math.fsum(one.chance * one.values[seat] for one in parts) for seat in seats)


def _by_starter(stakes: Stakes, match: tuple[float, ...]) -> list[SetupValue]:
    """The values of a series, by who is drawn to start its first match."""
    seats, parts = len(match), []
    for starter in range(seats):
        values = tuple(stakes.worth(seat, match[(seat - starter) % seats]) for seat in range(seats))
        parts.append(SetupValue(f"if seat {starter + 1} starts", 1 / seats, values))
    return parts
