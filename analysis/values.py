"""What a game is worth to each seat."""

import math
from dataclasses import dataclass
from typing import Any

from analysis.display import Displayed
from solver.accuracy import Accuracy, weakest
from solver.description.game import WIN, Game, Goal, Stakes
from solver.description.model import Model
from solver.description.settings import Values
from solver.engine.solution import Solution
from solver.engine.stored import fetch
from solver.progress import part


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
    hidden dice there is none."""
    setups: tuple[SetupValue, ...]
    """What `values` is the average of, if the settings leave something to a draw."""
    states: int
    seconds: float
    """What enumerating, solving and proving took, whenever that was done."""
    stored: bool
    """Whether it all came from the store."""
    notes: tuple[str, ...]
    """What the result rests on, where that is an assumption."""


def possible(value: float, goal: Goal) -> float:
    """The middle of an interval around 0 or 1 can stray just outside what a share can be."""
    return min(1.0, max(0.0, float(value))) if goal == WIN else float(value)


def setup_values(game: Game, settings: Values) -> tuple[list[SetupValue], list[Solution], bool]:
    """Each set-up's values and solution, and whether they all came from the store."""
    setups, parts, solutions, all_stored = game.setups(settings), [], [], True
    for number, setup in enumerate(setups):
        with part(number, len(setups)):
            solution, stored = fetch(Model(game, setup.settings))
        values = tuple(possible(value, solution.model.goal) for value in solution.opening.middle[0])
        parts.append(SetupValue(setup.about, float(setup.chance), values))
        solutions.append(solution)
        all_stored &= stored
    return parts, solutions, all_stored


def game_values(game: Game, settings: Values) -> Solved:
    stakes = game.stakes(settings, game.position(""))
    parts, solutions, stored = setup_values(game, settings)
    if stakes:
        parts = _by_starter(stakes, _average(parts))
    return Solved(
        game=game.name,
        rules=dict(settings),
        values=_average(parts),
        unit=solutions[0].model.goal.unit,
        accuracy=weakest(solution.accuracy for solution in solutions),
        worst_position=weakest(solution.anywhere for solution in solutions),
        setups=tuple(parts) if len(parts) > 1 else (),
        states=sum(solution.states for solution in solutions),
        seconds=sum(solution.seconds for solution in solutions),
        stored=stored,
        notes=tuple(game.caveats(settings)),
    )


def _average(parts: list[SetupValue]) -> tuple[float, ...]:
    seats = range(len(parts[0].values))
    return tuple(math.fsum(one.chance * one.values[seat] for one in parts) for seat in seats)


def _by_starter(stakes: Stakes, match: tuple[float, ...]) -> list[SetupValue]:
    """The values of a series, by who is drawn to start its first match."""
    seats = len(match)
    return [
        SetupValue(
            f"if seat {starter + 1} starts",
            1 / seats,
            tuple(stakes.worth(seat, match[(seat - starter) % seats]) for seat in range(seats)),
        )
        for starter in range(seats)
    ]
