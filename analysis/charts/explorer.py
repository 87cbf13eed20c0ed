"""Tables for the explorer: for many typed positions, what `advise` would say.

They are plain data, ready to be written as JSON. Numbers are whole multiples of their column's
last digit.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.queries.simulation import ONE_MATCH
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.stored import kept
from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import CHANCE, FIRST_FIELD
from oddsmith.solver.description.presentation.views import Dial, View
from oddsmith.solver.description.settings import Values
from oddsmith.solver.exact.greedy import Options
from oddsmith.solver.policies.evaluators import Evaluator
from oddsmith.solver.runtime.accuracy import ESTIMATED, Accuracy, weakest
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import in_parts, report

Table = dict[str, Any]
"""One view. `grid_at` has, for each way to set the dials, a place in `grids` or None."""
Cell = tuple[str, int, bool, list[list[int]]]
"""A position, its entry in the legend, whether it is faint, and the rows of its details: each an
entry of `names`, then a number for each of the `details`."""

MOST_DECIMALS, _LONGEST_WAY = 6, 256
_SHALLOWER = "These are estimates. The command looks further ahead, so its own differ a little."
_CLOSE_CALL = 0.2
"""In percentage points."""


def dial(one: Dial) -> dict[str, Any]:
    words = list(one.words) or [str(value).replace("-", "−") for value in one.values]
    return {"label": one.label, "words": words, "start": one.start}


def detail(heading: str, unit: str, decimals: int) -> dict[str, Any]:
    return {"heading": heading, "percent": is_share(unit), "decimals": decimals}


def grid(settings: Values, cells: Sequence[Cell | None]) -> dict[str, Any] | None:
    """The fields that all its positions share are kept once."""
    fields = [cell[0].split() for cell in cells if cell]
    if not fields:
        return None
    common = set(fields[0]).intersection(*fields)
    own = [cell and " ".join(f for f in cell[0].split() if f not in common) for cell in cells]
    short = [c and [words, c[1], int(c[2]), c[3]] for words, c in zip(own, cells, strict=True)]
    return {
        "settings": dict(settings),
        "at": " ".join(f for f in fields[0] if f in common),
        "cells": short,
    }


def numbered(grids: Iterable[dict[str, Any] | None]) -> dict[str, Any]:
    every, places = list(grids), itertools.count()
    return {
        "grid_at": [next(places) if one else None for one in every],
        "grids": [one for one in every if one],
    }


def explorer(evaluation: Evaluation) -> tuple[list[Table], Accuracy]:
    return kept(evaluation.item("explorer"), lambda: _tables(evaluation))


def _tables(evaluation: Evaluation) -> tuple[list[Table], Accuracy]:
    game, unit = evaluation.game, evaluation.model.goal.unit
    views = game.views(evaluation.as_played(evaluation.wholes[0]))
    grids: list[list[Any]] = [[] for _ in views]
    names: list[dict[int, int]] = [{} for _ in views]
    accuracies = [evaluation.solution_accuracy]
    decimals = min(MOST_DECIMALS, weakest(accuracies).decimals)
    close = _CLOSE_CALL * evaluation.point
    for mdp in in_parts(evaluation.wholes):
        evaluator, model = evaluation.evaluator(mdp.setup), evaluation.as_played(mdp)
        changed = game.settings.changed(model.settings)
        for view, own, labels in zip(game.views(model), grids, names, strict=True):
            cells, accuracy = _cells(evaluator, model, view, labels, decimals, close)
            size = len(view.rows.values) * len(view.columns.values)
            own += [grid(changed, cells[n : n + size]) for n in range(0, len(cells), size)]
            accuracies += accuracy
    setups = []
    if len(evaluation.setups) > 1:
        drawn = next(setting.name for setting in game.settings if setting.example)
        words = [setup.about.removeprefix(drawn).strip() for setup in evaluation.setups]
        setups = [Dial(f"The {drawn}", words)]
    notes = [ONE_MATCH] if game.stakes(evaluation.settings, evaluation.model.position("")) else []
    if accuracies[0] == ESTIMATED:
        notes.append(_SHALLOWER)
    tables = []
    for view, own, labels in zip(views, grids, names, strict=True):
        actions = [evaluation.model.actions[label] for label in labels]
        tables.append(
            {
                "title": view.title,
                "note": " ".join([view.note, *notes]),
                "command": "advise",
                "dials": [dial(one) for one in [*setups, *view.dials]],
                "rows": dial(view.rows),
                "columns": dial(view.columns),
                "names": [action.name for action in actions],
                "legend": [(action.mark, action.name) for action in actions],
                "order": np.argsort(list(labels)).tolist(),
                "close": close,
                "unit": unit,
                "details": [detail(unit, unit, decimals), detail("loss", unit, decimals)],
                **numbered(own),
            }
        )
    return [table for table in tables if table["grids"]], weakest(accuracies)


def _cells(
    evaluator: Evaluator,
    model: Model,
    view: View,
    labels: dict[int, int],
    decimals: int,
    close: float,
) -> tuple[list[Cell | None], list[Accuracy]]:
    """Actions are numbered in `labels` as they are met."""
    places = list(itertools.product(*(d.values for d in [*view.dials, view.rows, view.columns])))
    cells: list[Cell | None] = [None] * len(places)
    read: dict[int, tuple[str, Ints]] = {}
    for number, place in enumerate(places):
        if number % 1000 == 0:
            report("Listing positions", number, len(places))
        try:
            if text := view.position(*place):
                read[number] = text, model.state_at(model.position(text))
        except OddsmithError:
            continue
    if not read:
        return cells, []
    states = np.array([state for _, state in read.values()])
    for _ in range(_LONGEST_WAY):
        movers, counts, after, owner, _ = model.expand(states)
        if not (is_forced := (movers == CHANCE) & (counts == 1)).any():
            break
        states[is_forced, FIRST_FIELD:] = after[is_forced[owner], FIRST_FIELD:]
    if not (open_ := (movers >= 0) & (counts > 1)).any():
        return cells, []
    graph, policy = evaluator.look_ahead(states[open_])
    roots = graph.roots
    options = Options(graph, roots, policy.bounds)
    loss, frozen = options.loss, options.place == policy.choice[roots][options.owner]
    order = np.lexsort([~frozen, loss, options.owner])
    numbers = np.rint(np.array([options.value, loss]) * 10**decimals).astype(np.int64)
    named = [labels.setdefault(label, len(labels)) for label in options.label.tolist()]
    rows = np.vstack([np.array(named, np.int64), numbers]).T[order].tolist()
    starts = options.starts
    near = (loss[order][starts + 1] < close).tolist()
    spans = itertools.pairwise([*starts.tolist(), len(rows)])
    for number, (start, stop), faint in zip(
        itertools.compress(read, open_), spans, near, strict=True
    ):
        cells[number] = read[number][0], rows[start][0], faint, rows[start:stop]
    return cells, [evaluator.accuracy_of(graph, policy)]
