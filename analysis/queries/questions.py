"""What can be asked about a game with nothing hidden."""

import numpy as np

from oddsmith.analysis.results.answers import Question, plain_name
from oddsmith.solver.description.model import DiceGame, Model
from oddsmith.solver.description.moves import AT_RANDOM
from oddsmith.solver.description.settings import Values
from oddsmith.solver.policies.horizons import horizon
from oddsmith.solver.reading.parsing import whole
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, unknown

SPANS = {"roll": "on the next roll", "turn": "in this turn", "game": "in the rest of the game"}
_SUMMARIES = "mean", "median", "95th"
DISTRIBUTIONS = {
    "turn-score": "what this turn gains",
    "turns-left": "the turns left, this one included",
    "margin": "the final lead over the best other player",
}


def events_of(model: Model) -> dict[str, str]:
    """Their meanings, by name."""
    return {name: model.traits.events.get(name, f"{name} happens") for name in model.events[1:]}


def is_by_points(model: Model) -> bool:
    """Whether the final score is the result itself, and not a standing."""
    is_for_points = not model.goal.is_share and model.goal.fewest is None
    return is_for_points and not model.traits.standing


def questions(game: DiceGame, settings: Values) -> list[Question]:
    """The first is about the game's goal."""
    model = game.some_model(settings)
    goal = model.goal
    listed = (
        {"win": "each seat's chance"} if goal.is_share else {"average": f"the {goal.unit} expected"}
    )
    for name, meaning in events_of(model).items():
        listed.setdefault(name, f"whether {meaning}")
        listed |= {f"{name}-{span}": f"the same, {when}" for span, when in SPANS.items()}
    for name in DISTRIBUTIONS if model.traits.standing else ["turns-left"]:
        listed[name] = f"the distribution of {DISTRIBUTIONS[name]}"
    if is_by_points(model):
        listed["margin"] = "the distribution of the final score"
    return [Question(*one) for one in listed.items()]


def question_named(typed: str, names: list[str], seats: int) -> tuple[str, int | None]:
    """An answer's name will do for the question that it answers. Also gives any value asked."""
    words, equals, value = str(typed).partition("=")
    name = plain_name(words)
    stem, _, ending = name.rpartition("-")
    if name not in names and ending.isdecimal() and stem == "seat":
        whole("the seat", ending, 1, seats)
        name = names[0]
    elif name not in names and stem in names[1:]:
        name = stem if ending in (_SUMMARIES if stem in DISTRIBUTIONS else ["count"]) else name
    if name not in names:
        raise unknown("question", words, names, short=True)
    if equals and name not in DISTRIBUTIONS:
        raise OddsmithError(f"{name} is no distribution, so it takes no value: leave out ={value}")
    return name, whole(name, value, -(10**9), 10**9) if equals else None


def askable(names: list[Question], model: Model, state: Ints) -> list[Question]:
    """Those about the next roll need one to be left in the turn."""
    ahead = horizon(model, state, lambda states, _: np.full(len(states), AT_RANDOM), "roll")
    may_roll = ahead and ahead.counts.any()
    about_a_roll = {f"{event}-roll" for event in events_of(model)}
    return [one for one in names if may_roll or one.name not in about_a_roll]
