"""One figure for each side of a game's balance, for comparing many sets of rules quickly."""

import operator
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.balance import fairness, tension
from oddsmith.analysis.balance.uses import Usage
from oddsmith.analysis.results.answers import CHANCE, Answer, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.graph.links import A_ROLL
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.standing import has_standing
from oddsmith.solver.language.rules.moves import END_OF_TURN
from oddsmith.solver.play.strategies.players import RANDOM_PLAY, Player
from oddsmith.solver.runtime.progress import in_parts

LENGTH, ROLLS, SKILL, TENSION, DECISIONS = "length", "rolls", "skill", "tension", "decisions"


class Averages(NamedTuple):
    """These are a game's averages with best play, and what a random player gets against that."""

    turns: float
    rolls: float
    tension: float
    decisions: float
    blind: float


def vitals(study: Study) -> Measure:
    """Measure one figure for each side of a game's balance."""
    model, seats = study.model, fairness.seats(study)

    def by_best_play() -> tuple[Any, ...]:
        counts = study.average(
            lambda mdp: np.array([*map(study.chain(mdp).count, (END_OF_TURN, A_ROLL))])
        )
        if is_a_race(model):
            tense = study.once(tension.comebacks)
        else:
            tense = tension.turns_in_doubt(study) if model.goal.is_share else 0
        usage = study.once(Usage)
        return *counts, tense, usage.sums.decisions, usage.figures

    _ = [mdp.best for mdp in in_parts(study.decisions)]
    passes = by_best_play, lambda: study.result_of(Player(RANDOM_PLAY))
    (*counts, used), (blind, accuracy) = study.each(operator.call, passes)
    figures = seats.figures | side_figures(model, seats, Averages._make([*counts, blind])) | used
    return Measure("", figures, {}, study.accuracy([seats.accuracy, accuracy]))


def is_a_race(model: Model) -> bool:
    """Say whether a game is played to win, and someone can be behind in it."""
    return model.goal.is_share and has_standing(model) and model.seats_at_table > 1


def side_figures(model: Model, seats: Measure, found: Averages) -> dict[str, Answer]:
    """Return the vitals other than the `seats` and the use of mechanics."""
    even = sum(seats[f"seat-{n + 1}"] for n in range(model.seats)) / model.seats
    length, unit = (found.turns, "turns") if found.turns else (found.rolls, "rolls")
    figures = {
        LENGTH: answer(length, "a game's length", unit),
        ROLLS: answer(found.rolls, "the rolls in a game", "rolls"),
        DECISIONS: answer(found.decisions, "the decisions in a game", "decisions"),
        SKILL: answer(abs(even - found.blind), "what playing at random costs", model.goal.unit),
    }
    if is_a_race(model):
        figures[TENSION] = answer(found.tension, "wins from behind", CHANCE)
    elif model.goal.is_share:
        figures[TENSION] = answer(found.tension, "the time in doubt", "turns")
    return figures
