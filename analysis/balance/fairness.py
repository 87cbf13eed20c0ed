"""Is it fair?"""

import contextlib
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints

QUESTION = "Is it fair?"
_MOST_HEAD_STARTS = 100


def fairness(evaluation: Evaluation) -> Measure:
    unit = evaluation.model.goal.unit
    seats = [f"seat-{n + 1}" for n in range(evaluation.model.seats)]
    values, accuracy, by_setup = evaluation.opening()
    figures = {
        name: answer(v, f"{unit} for {name.replace('-', ' ')}", unit)
        for name, v in zip(seats, values, strict=True)
    }
    setups = pd.DataFrame([(about, chance, *shares) for about, chance, shares in by_setup])
    tables = {"set-ups": setups.set_axis(["set-up", "chance", *seats], axis=1)}
    accuracies = [accuracy]
    if len(seats) > 1:
        figures["spread"] = answer(np.ptp(values), "the best seat's value, less the worst's", unit)
    if len(seats) > 1 and (standing := evaluation.model.traits.standing):
        tried = _head_starts(evaluation, values, accuracies)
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
    accuracy = weakest(accuracies)
    for name in figures.keys() & {"spread", "spread-evened"} if not accuracy.is_proven else ():
        figures[name] = replace(figures[name], error=2 * accuracy.margin)
    units = dict.fromkeys([*seats, "spread"], unit) | {"chance": "chance"}
    return Measure(QUESTION, figures, tables, accuracy, units)


def _head_starts(
    evaluation: Evaluation, opening: Floats, accuracies: list[Accuracy]
) -> dict[tuple[int, ...], Floats]:
    """Give the worst seat one step more, until each seat has had a try without evening the game."""
    standing, seats = evaluation.model.traits.standing, evaluation.model.seats
    assert standing

    def start_with(given: tuple[int, ...], mdp: SolvedMdp) -> Ints:
        state = mdp.model.opening()
        for seat in np.repeat(np.arange(seats), given).tolist():
            if not standing.head_start(mdp.model.rules, state, seat):
                raise _NoRoom
        return state

    none, values, idle, step = (0,) * seats, opening, 0, standing.step()
    given, tried, looked_up = none, {none: opening}, []
    with contextlib.suppress(_NoRoom):
        while idle < seats - 1 and len(tried) <= _MOST_HEAD_STARTS and np.ptp(values) > 1e-9:
            given = tuple(
                n + step * (seat == values.argmin().item()) for seat, n in enumerate(given)
            )
            values, accuracy = evaluation.looked_up(partial(start_with, given))
            idle = 0 if np.ptp(values) < min(map(np.ptp, tried.values())) + 1e-9 else idle + 1
            tried[given] = values
            looked_up.append(accuracy)
    if all(one.is_proven for one in looked_up):
        accuracies += looked_up
        return tried
    # Estimates only say where to look. The best of them is then played.
    best = min(tried, key=lambda given: np.ptp(tried[given]))
    if best == none:
        return {none: opening}
    values, accuracy = evaluation.worth(partial(start_with, best))
    accuracies.append(accuracy)
    return {none: opening, best: values}


class _NoRoom(Exception):
    pass
