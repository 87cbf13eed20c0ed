"""What a game is worth to each seat."""

from dataclasses import dataclass
from typing import Any

from solver import store
from solver.accuracy import Accuracy, weakest
from solver.description.game import WIN, Game, Goal
from solver.description.model import Model
from solver.description.settings import Values


@dataclass(frozen=True)
class SetupValue:
    """The values under one of the set-ups that a draw can give."""

    about: str
    chance: float
    values: tuple[float, ...]


@dataclass(frozen=True)
class Solved:
    """The result of `solve`."""

    game: str
    rules: dict[str, Any]
    """Every setting."""
    values: tuple[float, ...]
    """For each seat in order, from the opening, in `unit`."""
    unit: str
    accuracy: Accuracy
    worst_position: Accuracy
    """The accuracy that holds from every position. Only an equilibrium's can be weaker."""
    setups: tuple[SetupValue, ...]
    """What `values` is the average of, if the settings leave something to a draw."""
    states: int
    seconds: float
    """What enumerating, solving and proving took, whenever that was done."""
    stored: bool
    """Whether it all came from the store."""


def possible(value: float, goal: Goal) -> float:
    """The middle of an interval around 0 or 1 can stray just outside what a share can be."""
    return min(1.0, max(0.0, float(value))) if goal == WIN else float(value)


def game_values(game: Game, settings: Values) -> Solved:
    setups = game.setups(settings)
    solutions, stored = zip(*(store.fetch(Model(game, s.settings)) for s in setups), strict=True)
    goal = solutions[0].model.goal
    parts = [
        SetupValue(
            setup.about,
            float(setup.chance),
            tuple(possible(value, goal) for value in solution.opening.middle[0]),
        )
        for setup, solution in zip(setups, solutions, strict=True)
    ]
    seats = range(settings["players"])
    return Solved(
        game=game.name,
        rules=dict(settings),
        values=tuple(sum(part.chance * part.values[seat] for part in parts) for seat in seats),
        unit=goal.unit,
        accuracy=weakest(solution.accuracy for solution in solutions),
        worst_position=weakest(solution.anywhere for solution in solutions),
        setups=tuple(parts) if len(parts) > 1 else (),
        states=sum(solution.states for solution in solutions),
        seconds=sum(solution.seconds for solution in solutions),
        stored=all(stored),
    )
