"""Is it fair?"""

import contextlib
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import NoRoom, with_head_start
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats

QUESTION = "Is it fair?"
_MOST_HEAD_STARTS = 100


def seats(evaluation: Evaluation) -> Measure:
    unit, (values, accuracy, by_setup) = evaluation.model.goal.unit, evaluation.opening()
    names = [f"seat-{n + 1}" for n in range(evaluation.model.seats)]
    figures = {
        name: answer(v, f"{unit} for {name.replace('-', ' ')}", unit)
        for name, v in zip(names, values, strict=True)
    }
    if len(names) > 1:
        figures["spread"] = answer(np.ptp(values), "the best seat's value, less the worst's", unit)
    setups = pd.DataFrame([(about, chance, *shares) for about, chance, shares in by_setup])
    tables = {"set-ups": setups.set_axis(["set-up", "chance", *names], axis=1)}
    units = dict.fromkeys([*names, "spread"], unit) | {"chance": "chance"}
    return _to_within(Measure(QUESTION, figures, tables, accuracy, units), accuracy)


def fairness(evaluation: Evaluation) -> Measure:
    found, unit = seats(evaluation), evaluation.model.goal.unit
    figures, tables, accuracies = found.figures, found.tables, [found.accuracy]
    names = [name for name in figures if name != "spread"]
    values, standing = np.array([found[name] for name in names]), evaluation.model.traits.standing
    if len(names) > 1 and standing and not evaluation.head_start:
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
        tables["head starts"] = pd.DataFrame(rows, columns=["head start", *names, "spread"])
    return _to_within(found, weakest(accuracies))


def _to_within(found: Measure, accuracy: Accuracy) -> Measure:
    """Where the seats' values are estimates, a spread has the errors of two."""
    names = () if accuracy.is_proven else found.figures.keys() & {"spread", "spread-evened"}
    spreads = {name: replace(found.figures[name], error=2 * accuracy.margin) for name in names}
    return replace(found, figures=found.figures | spreads, accuracy=accuracy)


def _head_starts(
    evaluation: Evaluation, opening: Floats, accuracies: list[Accuracy]
) -> dict[tuple[int, ...], Floats]:
    """Give the worst seat one step more, until each seat has had a try without evening the game."""
    standing, seats = evaluation.model.traits.standing, evaluation.model.seats
    assert standing

    none, values, idle, step = (0,) * seats, opening, 0, standing.step()
    given, tried, looked_up = none, {none: opening}, []
    with contextlib.suppress(NoRoom):
        while idle < seats - 1 and len(tried) <= _MOST_HEAD_STARTS and np.ptp(values) > 1e-9:
            given = tuple(
                n + step * (seat == values.argmin().item()) for seat, n in enumerate(given)
            )
            values, accuracy = evaluation.looked_up(partial(with_head_start, given))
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
    values, accuracy = evaluation.worth(partial(with_head_start, best))
    accuracies.append(accuracy)
    return {none: opening, best: values}
