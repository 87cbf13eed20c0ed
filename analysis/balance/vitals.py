"""One figure for each side of a game's balance, for comparing many sets of rules quickly."""

import operator
from typing import Any

import numpy as np

from oddsmith.analysis.balance import fairness, tension
from oddsmith.analysis.balance.uses import Usage
from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.graph.links import A_ROLL
from oddsmith.solver.engine.model.standing import has_standing
from oddsmith.solver.language.rules.moves import END_OF_TURN
from oddsmith.solver.play.strategies.players import RANDOM_PLAY, Player
from oddsmith.solver.runtime.progress import in_parts

LENGTH, ROLLS, SKILL, TENSION, DECISIONS = "length", "rolls", "skill", "tension", "decisions"


def vitals(study: Study) -> Measure:
    """Measure one figure for each side of a game's balance."""
    model, seats = study.model, fairness.seats(study)
    is_race = model.goal.is_share and has_standing(model) and model.seats_at_table > 1

    def by_best_play() -> tuple[Any, ...]:
        counts = study.average(
            lambda mdp: np.array([*map(study.chain(mdp).count, (END_OF_TURN, A_ROLL))])
        )
        if is_race:
            tense = study.once(tension.comebacks)
        else:
            tense = tension.turns_in_doubt(study) if model.goal.is_share else 0
        usage = study.once(Usage)
        return *counts, tense, usage.sums.decisions, usage.figures

    _ = [mdp.best for mdp in in_parts(study.decisions)]
    passes = by_best_play, lambda: study.result_of(Player(RANDOM_PLAY))
    (turns, rolls, tense, decisions, used), (blind, accuracy) = study.each(operator.call, passes)
    unit = model.goal.unit
    even = sum(seats[f"seat-{n + 1}"] for n in range(model.seats)) / model.seats
    figures = seats.figures | {
        LENGTH: answer(turns or rolls, "a game's length", "turns" if turns else "rolls"),
        ROLLS: answer(rolls, "the rolls in a game", "rolls"),
        DECISIONS: answer(decisions, "the decisions in a game", "decisions"),
        SKILL: answer(abs(even - blind), "what playing at random costs", unit),
    }
    if is_race:
        figures[TENSION] = answer(tense, "wins from behind", CHANCE)
    elif model.goal.is_share:
        figures[TENSION] = answer(tense, "the time in doubt", "turns")
    return Measure("", figures | used, {}, study.accuracy([seats.accuracy, accuracy]))
