"""Is it fair?"""

import contextlib
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.model.standing import (
    NoRoom,
    has_standing,
    head_start_step,
    unit_of,
    with_head_start,
)
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats

QUESTION = "Is it fair?"
_MOST_HEAD_STARTS = 100


def seats(study: Study) -> Measure:
    """Give each seat's value with best play."""
    unit, values, accuracy = study.model.goal.unit, study.opening.values, study.opening.accuracy
    names = [f"seat-{n + 1}" for n in range(study.model.seats)]
    figures = {
        name: answer(v, f"{unit} for {name.replace('-', ' ')}", unit)
        for name, v in zip(names, values, strict=True)
    }
    if len(names) > 1:
        figures["spread"] = answer(np.ptp(values), "the best seat's value, less the worst's", unit)
    if study.plan.is_fitted:
        rows = [("all" if study.setups[1:] else study.setups[0].about, 1.0, *values)]
    else:
        rows = [
            (one.setup.about or "the only one", one.chance, *one.values) for one in study.origins
        ]
    setups = pd.DataFrame(rows)
    tables = {"set-ups": setups.set_axis(["set-up", "chance", *names], axis=1)}
    units = dict.fromkeys([*names, "spread"], unit) | {"chance": "chance"}
    return _to_within(Measure(QUESTION, figures, tables, accuracy, units), accuracy)


def fairness(study: Study) -> Measure:
    """Measure each seat's result, and the head start that would even them."""
    found, unit = seats(study), study.model.goal.unit
    figures, tables, accuracies = found.figures, found.tables, [found.accuracy]
    names = [name for name in figures if name != "spread"]
    values, given_in = np.array([found[name] for name in names]), unit_of(study.model)
    if len(names) > 1 and has_standing(study.model) and not study.head_start:
        tried = _head_starts(study, values, accuracies)
        best = min(tried, key=lambda given: round(np.ptp(tried[given]), 9))
        for seat, amount in enumerate(best):
            meaning = f"{given_in} for seat {seat + 1} to start with, for the most even game"
            figures[f"head-start-{seat + 1}"] = answer(amount, meaning, given_in)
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
    study: Study, opening: Floats, accuracies: list[Accuracy]
) -> dict[tuple[int, ...], Floats]:
    """Give the worst seat one step more, until each seat has had a try without evening the game."""
    seats = study.model.seats

    none, values, idle, step = (0,) * seats, opening, 0, head_start_step(study.model)
    given, tried, looked_up = none, {none: opening}, []
    with contextlib.suppress(NoRoom):
        while idle < seats - 1 and len(tried) <= _MOST_HEAD_STARTS and np.ptp(values) > 1e-9:
            given = tuple(
                n + step * (seat == values.argmin().item()) for seat, n in enumerate(given)
            )
            found = study.looked_up(partial(with_head_start, given))
            values = found.values
            idle = 0 if np.ptp(values) < min(map(np.ptp, tried.values())) + 1e-9 else idle + 1
            tried[given] = values
            looked_up.append(found.accuracy)
    if all(one.is_proven for one in looked_up):
        accuracies += looked_up
        return tried
    # Estimates only say where to look. The best of them is then played.
    best = min(tried, key=lambda given: np.ptp(tried[given]))
    if best == none:
        return {none: opening}
    found = study.worth(partial(with_head_start, best))
    accuracies.append(found.accuracy)
    return {none: opening, best: found.values}
