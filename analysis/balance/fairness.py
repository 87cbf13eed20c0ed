"""Is it fair?"""

import numpy as np
import pandas as pd

from analysis.answers import answer
from analysis.balance.measure import Measure
from analysis.survey import Survey
from solver.accuracy import Accuracy
from solver.arrays import Floats, Ints
from solver.engine.lookahead import accuracy_of, look_ahead

QUESTION = "Is it fair?"
_MOST_HEAD_STARTS = 100


def fairness(survey: Survey) -> Measure:
    unit, seats = survey.model.goal.unit, [f"seat-{n + 1}" for n in range(survey.model.seats)]
    by_setup = np.array([study.solution.opening.middle[0] for study in survey])
    chances = [study.chance for study in survey.studies]
    values = np.dot(chances, by_setup)
    figures = {
        name: answer(v, f"{unit} for {name.replace('-', ' ')}", unit)
        for name, v in zip(seats, values, strict=True)
    }
    setups = {
        "set-up": [study.setup.about or "the only one" for study in survey.studies],
        "chance": chances,
    }
    tables = {"set-ups": pd.DataFrame(setups).join(pd.DataFrame(by_setup, columns=seats))}
    accuracies: list[Accuracy] = []
    if len(seats) > 1:
        figures["spread"] = answer(np.ptp(values), "the best seat's share, less the worst's", unit)
    if len(seats) > 1 and (standing := survey.game.traits.standing):
        tried = _head_starts(survey, values, accuracies)
        best = min(tried, key=lambda given: round(np.ptp(tried[given]), 9))
        for seat, amount in enumerate(best):
            meaning = f"{standing.unit} for seat {seat + 1} to start with, for the most even game"
            figures[f"head-start-{seat + 1}"] = answer(amount, meaning, standing.unit)
        figures["spread-evened"] = answer(
            np.ptp(tried[best]), "the spread with those head starts", unit
        )
        rows = [
            (",".join(map(str, given)), *shares, np.ptp(shares)) for given, shares in tried.items()
        ]
        tables["head starts"] = pd.DataFrame(rows, columns=["head start", *seats, "spread"])
    units = dict.fromkeys([*seats, "spread"], unit) | {"chance": "chance"}
    return Measure(QUESTION, figures, tables, survey.accuracy(accuracies), units)


def _head_starts(
    survey: Survey, values: Floats, accuracies: list[Accuracy]
) -> dict[tuple[int, ...], Floats]:
    """Give the worst seat one more, until each seat has had a try without evening the game."""
    standing, seats = survey.game.traits.standing, survey.model.seats
    assert standing
    states: list[Ints] = [study.model.opening() for study in survey.studies]
    given, idle = [0] * seats, 0
    tried = {tuple(given): values}
    while idle < seats - 1 and len(tried) <= _MOST_HEAD_STARTS and np.ptp(values) > 1e-9:
        worst, values = int(values.argmin()), np.zeros(seats)
        given[worst] += 1
        for study, state in zip(survey, states, strict=True):
            if not standing.head_start(study.model.rules, state, worst):
                return tried
            graph, play = look_ahead(study.solution, state[None])
            values += study.chance * play.bounds[graph.roots].middle[0]
            accuracies.append(accuracy_of(study.solution, graph, play))
        idle = 0 if np.ptp(values) < min(map(np.ptp, tried.values())) + 1e-9 else idle + 1
        tried[tuple(given)] = values
    return tried
