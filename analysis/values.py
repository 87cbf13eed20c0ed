"""What a game is worth to each seat."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.display import Displayed
from analysis.kept import kept, pass_item
from analysis.method import announce, models_of
from analysis.source import Source
from solver.accuracy import Accuracy, weakest
from solver.arrays import Floats
from solver.description.game import WIN, Game, Goal, Stakes
from solver.description.model import Model
from solver.description.settings import Values
from solver.engine.solution import Solution
from solver.engine.stored import fetch_all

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


def possible(value: float, goal: Goal) -> float:
    """The middle of an interval around 0 or 1 can stray just outside what a share can be."""
    return min(1.0, max(0.0, float(value))) if goal == WIN else float(value)


def setup_values(game: Game, settings: Values) -> tuple[list[SetupValue], list[Solution], bool]:
    """Each set-up's values and solution, and whether they all came from the store."""
    setups = game.setups(settings)
    solutions, stored = zip(*fetch_all(models_of(game, settings)), strict=True)
    parts = [
        SetupValue(
            setup.about,
            float(setup.chance),
            tuple(possible(value, solution.model.goal) for value in solution.opening.middle[0]),
        )
        for setup, solution in zip(setups, solutions, strict=True)
    ]
    return parts, list(solutions), all(stored)


def simulated_values(source: Source) -> tuple[Floats, Accuracy]:
    """Of the approximate strategy in every seat."""
    from analysis.sampled import Casino
    from solver.engine.lockstep import best

    def compute() -> tuple[list[float], Accuracy]:
        casino = Casino(source, source.game.setups(source.settings))
        (result,) = casino.results([best] * source.settings["players"])
        return [possible(value, WIN) for value in result.values], result.accuracy

    item = pass_item(source.game, source.settings, f"values{source.variant}")
    values, accuracy = kept(item, compute)
    return np.array(values), accuracy


def game_values(source: Source) -> Solved:
    game, settings = source.game, source.settings
    stakes = game.stakes(settings, game.position(""))
    notes = source.notes
    if source.is_fitted:
        (values, accuracy), (fit, stored) = simulated_values(source), source.fit
        parts = [SetupValue("", 1, tuple(values.tolist()))]
        anywhere, states, seconds = None, fit.lessons, fit.seconds
    else:
        announce(game, settings, least_seconds=0)
        parts, solutions, stored = setup_values(game, settings)
        accuracy = weakest(solution.accuracy for solution in solutions)
        anywhere = weakest(solution.anywhere for solution in solutions)
        if any(one.are_guarantees(one.opening.middle) for one in solutions):
            notes.insert(0, GUARANTEES)
        states = sum(one.states for one in solutions)
        seconds = sum(one.seconds for one in solutions)
    if stakes:
        parts = _by_starter(stakes, _average(parts))
    return Solved(
        game=game.name,
        rules=dict(settings),
        values=_average(parts),
        unit=Model(game, game.setups(settings)[0].settings).goal.unit,
        accuracy=accuracy,
        worst_position=anywhere,
        setups=tuple(parts) if len(parts) > 1 else (),
        states=states,
        seconds=seconds,
        stored=stored,
        notes=tuple(notes),
        method=source.method,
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
