"""One figure for each side of a game's balance, for comparing many sets of rules quickly."""

import operator
from typing import Any

import numpy as np

from oddsmith.analysis.balance import fairness, tension
from oddsmith.analysis.balance.uses import uses
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.graph.links import A_ROLL
from oddsmith.solver.policies.players import RANDOM_PLAY, Player

LENGTH, ROLLS, SKILL, TENSION, DECISIONS = "length", "rolls", "skill", "tension", "decisions"


def vitals(evaluation: Evaluation) -> Measure:
    model, seats = evaluation.model, fairness.seats(evaluation)
    is_race = model.goal.is_share and model.traits.standing and model.seats_at_table > 1

    def by_best_play() -> tuple[Any, ...]:
        counts = evaluation.average(
            lambda mdp: np.array([*map(evaluation.chain(mdp).count, (END_OF_TURN, A_ROLL))])
        )
        if is_race:
            tense = evaluation.average(lambda mdp: tension.wins_from_behind(evaluation.chain(mdp)))
        else:
            tense = tension.turns_in_doubt(evaluation) if model.goal.is_share else 0
        return *counts, tense, *uses(evaluation)

    _ = [mdp.best for mdp in evaluation]
    passes = by_best_play, lambda: evaluation.result_of(Player(RANDOM_PLAY))
    (turns, rolls, tense, decisions, used), (blind, accuracy) = evaluation.each(
        operator.call, passes
    )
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
    return Measure("", figures | used, {}, evaluation.accuracy([seats.accuracy, accuracy]))
