"""A few figures for every number of players."""

import contextlib
import logging
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.analysts.dice import DiceAnalyst
from oddsmith.analysis.assessment.findings.measurements import Measurements
from oddsmith.analysis.balance.choices import SHARE
from oddsmith.analysis.results.answers import CHANCE
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.engine.exact.forecast import forecast
from oddsmith.solver.engine.model.model import models_of
from oddsmith.solver.language.rules.moves import MOST_SEATS
from oddsmith.solver.play.strategies.players import APPROXIMATE, RANDOM_PLAY, Player
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.errors import GameFault, OddsmithError, TooLarge
from oddsmith.solver.runtime.progress import labelled, part
from oddsmith.solver.store.passes import kept

QUESTION = "What does the number of players change?"
_PATIENCE, _FULL_PATIENCE = 45, 3600
"""In seconds of solving, for one number of players."""
_LIGHT, _FULL_LIGHT = 10**6, 2 * 10**7
"""The most states to go through, and not to sample."""
_QUICK_FITS = "Simulated figures rest on quick fits here; a full report takes longer ones."

_Row = tuple[dict[str, Any], Accuracy]


def table_sizes(measurements: Measurements) -> Measure | None:
    """Measure the game at each number of players.

    A figure that is simulated has its interval in a column whose name ends in 'error'.
    """
    own, tables = measurements.analyst, {}
    for count in range(2, MOST_SEATS + 1):
        with contextlib.suppress(OddsmithError):
            tables[count] = own.game.settings.read({**own.settings, "players": count})
    if len(tables.keys() | {own.settings["players"]}) < 2:
        return None
    # Only a dice game has several numbers of players.
    assert isinstance(own, DiceAnalyst)
    if own.study.model.seats == 1 < own.settings["players"]:
        # All win together, so there are no seats to compare.
        return None
    rows, accuracies, quick = list[dict[str, Any]](), [], False
    faults, budget = [], measurements.budget()
    for count, settings in tables.items():
        patience = _FULL_PATIENCE if measurements.full else _PATIENCE
        analyst = DiceAnalyst(
            own.game, settings, None, own.plan.asked, patience, not measurements.full
        )
        analyst = own if settings == own.settings else analyst
        if count > own.settings["players"] and {"players": count - 1} in measurements.too_large:
            measurements.too_large.append({"players": count})
            continue
        try:
            with part(count - 2, MOST_SEATS - 1):
                if own.game.has_features:
                    # Such a game is fitted where a solve would be out of proportion.
                    with labelled(f"trying players={count}"):
                        found: _Row | None = _row(analyst, measurements)
                else:
                    found = budget.tried(analyst, partial(_row, measurements=measurements))
        except TooLarge:
            if analyst is own:
                raise
            measurements.too_large.append({"players": count})
            continue
        except GameFault as fault:
            if analyst is own:
                raise
            faults.append(f"With {count} players the game is left out, since {fault}.")
            continue
        if not found:
            continue
        row, accuracy = found
        rows.append(row)
        accuracies.append(accuracy)
        quick |= analyst.study.plan.quick and accuracy.kind == "simulated"
    for note in faults[:1]:
        logging.getLogger("oddsmith").warning(note)
    if len(rows) + (own.settings["players"] == 1) < 2 or not rows:
        return None
    seats = [f"seat-{n + 1}" for n in range(rows[-1]["players"])]
    table = pd.DataFrame(rows)
    table = table[[*table.columns.difference(seats, sort=False), *seats]]
    unit = analyst.study.model.goal.unit
    units = dict.fromkeys([*seats, "spread", "random", "seats error", "random error"], unit)
    units |= dict.fromkeys(["kingmaking", "kingmaking error"], SHARE) | {"chance": CHANCE}
    notes = [_QUICK_FITS] if quick else []
    return Measure(QUESTION, {}, {"players": table}, weakest(accuracies), units, tuple(notes))


def _row(analyst: DiceAnalyst, measurements: Measurements) -> _Row:
    accuracy = analyst.study.opening.accuracy
    game, settings, method = analyst.game, analyst.settings, analyst.study.plan.method
    values = np.array(analyst.study.model.by_player(analyst.study.opening.values))
    row = {"players": len(values), "method": method, "spread": np.ptp(values)}
    states = (mdp.states for mdp in analyst.study.origins)
    row["states"] = np.nan if method == APPROXIMATE else sum(states)
    row |= {"seats error": accuracy.margin * (not accuracy.is_proven)}
    row |= {f"seat-{n + 1}": value for n, value in enumerate(values)}
    if analyst is measurements.analyst:
        analyst = measurements.typical  # type: ignore[assignment]
    elif method != APPROXIMATE and game.has_features and analyst.study.model.goal.is_share:
        most = _FULL_LIGHT if measurements.full else _LIGHT
        is_light = forecast(models_of(game, settings)).states <= most
        if not (is_light or (measurements.full and not analyst.study.states_to_visit)):
            analyst = DiceAnalyst(game, settings, None, APPROXIMATE, quick=not measurements.full)

    balance, accuracies = analyst.balance(), [accuracy]
    for name, figure in ("length", "turns-mean"), ("kingmaking", "kingmaking"):
        measure = balance.measure(name) if name in balance.names else None
        found = measure and measure.figures.get(figure)
        column = figure.removesuffix("-mean")
        row[column] = found.value if found else np.nan
        row[f"{column} error"] = (found and found.error) or 0.0
    if analyst.slow_measures() and not measurements.full and game.has_features:
        analyst = DiceAnalyst(game, settings, None, APPROXIMATE, quick=True)
    study = analyst.study
    share, accuracy = kept(
        study.item("random play's result"), lambda: study.result_of(Player(RANDOM_PLAY))
    )
    row |= {"random": share, "random error": accuracy.margin * (not accuracy.is_proven)}
    return row, weakest([*accuracies, accuracy])
