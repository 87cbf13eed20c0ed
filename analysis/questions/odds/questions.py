"""The questions that have names, for a game with nothing hidden."""

import re

from oddsmith.analysis.questions.odds.names import Names, events_of, is_for_points
from oddsmith.analysis.results.answers import SPANS, Question, plain_name
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.standing import has_standing, unit_of
from oddsmith.solver.play.spans.counting import NEXT_ROLL
from oddsmith.solver.play.spans.product import SMALL
from oddsmith.solver.play.spans.unfolding import unfolded
from oddsmith.solver.play.spans.walk import Walk, at_random
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, quote
from oddsmith.solver.runtime.parsing import tidy, whole

TIMES = "times"
DISTRIBUTIONS = {
    "turn-score": "what this turn gains",
    "turns-left": "the turns left, this one included",
    "margin": "the final lead over the best other player",
}
_SUMMARIES = "mean", "median", "95th"


def questions(model: Model) -> list[Question]:
    """List a game's named questions. The first is about the game's goal."""
    goal = model.goal
    listed = (
        {"win": "each seat's chance"} if goal.is_share else {"average": f"the {goal.unit} expected"}
    )
    for name, meaning in events_of(model).items():
        listed.setdefault(name, f"whether {meaning}")
        listed |= {f"{name}-{span}": f"the same, {when}" for span, when in SPANS.items()}
    for name in DISTRIBUTIONS if has_standing(model) else ["turns-left"]:
        listed[name] = f"the distribution of {DISTRIBUTIONS[name]}"
    if is_for_points(model) and not has_standing(model):
        listed["margin"] = "the distribution of the final score"
    return [Question(*one) for one in listed.items()]


def about_number(model: Model, name: str, player: int) -> tuple[str, str]:
    """Return a distribution's meaning and unit."""
    unit = "turns" if name == "turns-left" else unit_of(model)
    about = DISTRIBUTIONS[name]
    if name == "margin":
        lead = f"seat {player + 1}'s {about.removeprefix('the ')}"
        about = lead if model.goal.is_share else "the final score"
    return f"{about}, in {unit}", unit


def question_named(typed: str, names: list[str], seats: int) -> tuple[str | None, int | None]:
    """Find the question that a name means, and any value that is asked for.

    An answer's name will do for its question.
    """
    words, equals, value = typed.partition("=")
    name = plain_name(words)
    stem, _, ending = name.rpartition("-")
    if name not in names and ending.isdecimal() and stem == "seat":
        whole("the seat", ending, 1, seats)
        name = names[0]
    elif name not in names and stem in names[1:]:
        name = stem if ending in (_SUMMARIES if stem in DISTRIBUTIONS else ["count"]) else name
    if equals and name == names[0] and tidy(value).isdecimal() and int(value) > 1:
        raise OddsmithError(f"{name} is no distribution, so it takes no value: leave out ={value}")
    is_value = name in DISTRIBUTIONS and re.fullmatch(r"[+-]?\d+(\.0*)?", tidy(value))
    if name not in names or (equals and not is_value):
        return None, None
    return name, whole(name, value, -(10**9), 10**9) if equals else None


def refuse_named_spans(names: Names, text: str) -> None:
    """Refuse a name like `bust-turn` in an expression, which Python would read as a subtraction."""
    for event in events_of(names.model):
        stem = re.escape(event).replace(r"\-", "[-_]")
        if found := re.search(rf"\b{stem}[-_](roll|turn|game)\b", tidy(text)):
            span = "" if found[1] == "game" else f', and add --within "1 {found[1]}"'
            raise OddsmithError(
                f"{quote(found[0])} is a whole question: in an expression, write "
                f"{event.replace('-', '_')}{span}"
            )


def askable(every: list[Question], model: Model, state: Ints) -> list[Question]:
    """Keep the questions that can be asked at a position.

    Those about the next roll need one to be left in the turn.
    """
    ahead = unfolded(Walk(model, state, NEXT_ROLL), at_random, SMALL)
    may_roll = not ahead or ahead.facts.is_roll.any()
    about_a_roll = {f"{event}-roll" for event in events_of(model)}
    return [one for one in every if may_roll or one.name not in about_a_roll]
