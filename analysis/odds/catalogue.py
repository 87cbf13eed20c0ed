"""What can be asked about a game with nothing hidden."""

import re

from analysis.answers import Question, plain_name
from solver.description.game import Game
from solver.description.model import Model
from solver.description.settings import Values
from solver.errors import unknown

SPANS = {"roll": "on the next roll", "turn": "in this turn", "game": "in the rest of the game"}
DISTRIBUTIONS = {
    "turn-score": "what this turn gains",
    "turns-left": "the turns left, this one included",
    "margin": "the final lead over the best other player",
}


def events_of(game: Game) -> dict[str, str]:
    """Their meanings, by name."""
    return {name: game.traits.events.get(name, f"{name} happens") for name in game.events[1:]}


def questions(game: Game, settings: Values) -> list[Question]:
    """The first is about the game's goal."""
    goal = Model(game, game.setups(settings)[0].settings).goal
    listed = (
        {"win": "each seat's chance"} if goal.is_share else {"average": f"the {goal.unit} expected"}
    )
    for name, meaning in events_of(game).items():
        listed[name] = f"whether {meaning}"
        listed |= {f"{name}-{span}": f"the same, {when}" for span, when in SPANS.items()}
    for name in DISTRIBUTIONS if game.traits.standing else ["turns-left"]:
        listed[name] = f"the distribution of {DISTRIBUTIONS[name]}"
    return [Question(*one) for one in listed.items()]


def question_named(typed: str, names: list[str]) -> str:
    """An answer's name will do for the question that it answers."""
    name = re.sub(r"-(count|mean|median|95th)$|=.*", "", plain_name(typed))
    if re.fullmatch(r"seat-\d+", name):
        return names[0]
    if name not in names:
        raise unknown("question", str(typed), names, short=True)
    return name
