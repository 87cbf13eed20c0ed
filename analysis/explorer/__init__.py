"""Tables for the explorer: for many typed positions, what `advise` would say.

They are plain data, ready to be written as JSON. Numbers are whole multiples of their column's
last digit.
"""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.exact import ExactEvaluation
from oddsmith.analysis.explorer.positions import Reader, settings_of, within
from oddsmith.analysis.explorer.usual import usual_views
from oddsmith.analysis.explorer.values import Valuer, packed
from oddsmith.analysis.queries.simulation import ONE_MATCH
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.stored import kept
from oddsmith.solver.description.presentation.views import Dial, View
from oddsmith.solver.runtime.accuracy import ESTIMATED, Accuracy, weakest
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.progress import in_parts, report

Table = dict[str, Any]
"""One view. `settings` has a row for each way to set the dials that has a grid: the place of each
dial, and then that of the grid in `grids`."""

MOST_DECIMALS, _DECIMALS_IF_MANY = 6, 4
_MOST_CELLS, _MOST_ONE_BY_ONE, _AT_ONCE = 4_000_000, 250_000, 200_000
"""Of a view: if they can be made and looked up in bulk, and if not."""
_FEW_GRIDS = 16
_SHALLOWER = "These are estimates. The command looks further ahead, so its own differ a little."
_UNSIFTED = "Some of these positions may never come up."
_CLOSE_CALL = 0.2
"""In percentage points."""


def dial(one: Dial) -> dict[str, Any]:
    words = list(one.words) or [str(value).replace("-", "−") for value in one.values]
    return {"label": one.label, "words": words, "start": one.start}


def detail(heading: str, unit: str, decimals: int) -> dict[str, Any]:
    return {"heading": heading, "percent": is_share(unit), "decimals": decimals}


def explorer(evaluation: Evaluation) -> tuple[list[Table], Accuracy]:
    return kept(evaluation.item("explorer"), lambda: _tables(evaluation))


def _tables(evaluation: Evaluation) -> tuple[list[Table], Accuracy]:
    game, is_whole = evaluation.game, isinstance(evaluation, ExactEvaluation)
    views = [game.views(evaluation.as_played(mdp)) for mdp in evaluation.wholes]
    if not views[0]:
        views = [usual_views(evaluation.widely[0], is_whole)] * len(views)
    notes = [ONE_MATCH] if game.stakes(evaluation.settings, evaluation.model.position("")) else []
    notes += [_UNSIFTED] * (not is_whole) + [_SHALLOWER] * (
        evaluation.solution_accuracy == ESTIMATED
    )
    tables, accuracies = [], [evaluation.solution_accuracy]
    for alike in zip(*views, strict=True):
        if not (alike[0].rows.values and alike[0].columns.values):
            continue
        found = None
        # Rows and columns that are made apart may give a position that the rules cannot bear.
        with contextlib.suppress(GameFault):
            found = _table(evaluation, alike) if alike[0].is_separable else None
        found = found or _table(evaluation, [*map(_cell_by_cell, alike)])
        assert found
        table, more = found
        tables += [table | {"note": " ".join([table["note"], *notes])}] * bool(table["grids"])
        accuracies += more
    return tables, weakest(accuracies)


def _cell_by_cell(view: View) -> View:
    return replace(view, is_separable=False, position=view.safely or view.position)


def _table(evaluation: Evaluation, alike: Sequence[View]) -> tuple[Table, list[Accuracy]] | None:
    """Of one view in each set-up. None if it is not separable, though it says so."""
    game, unit = evaluation.game, evaluation.model.goal.unit
    is_whole = isinstance(evaluation, ExactEvaluation)
    most = _MOST_CELLS if is_whole and alike[0].is_separable else _MOST_ONE_BY_ONE
    views = [within(one, most / len(alike)) for one in alike]
    size, count = (
        len(views[0].rows.values) * len(views[0].columns.values),
        len(settings_of(views[0])),
    )
    decimals = MOST_DECIMALS if size * count <= _MOST_ONE_BY_ONE else _DECIMALS_IF_MANY
    decimals, close = (
        min(decimals, evaluation.solution_accuracy.decimals),
        _CLOSE_CALL * evaluation.point,
    )
    valuer, grids, settings, edits = Valuer(evaluation, decimals, close), list[Any](), [], []
    mdps = evaluation.mdps if is_whole else evaluation.wholes
    for number, (mdp, view) in enumerate(zip(in_parts(mdps), views, strict=True)):
        reader = Reader(model := evaluation.as_played(mdp), view)
        waiting, changed = reader.grids(), game.settings.changed(model.settings)
        while some := [
            *itertools.islice(waiting, _AT_ONCE // size + 1 if is_whole else _FEW_GRIDS)
        ]:
            report("Listing positions", len(grids), count * len(mdps))
            pairs = [
                (g, p) for g, p in zip(some, valuer.planes(mdp, some), strict=False) if p.any()
            ]
            for grid, planes in pairs[-1:] if view.is_separable else ():
                if not reader.agrees(grid, np.flatnonzero(planes[0, 0])):
                    return None
            for grid, planes in pairs:
                settings.append([*[number] * (len(mdps) > 1), *grid.setting, len(grids)])
                grids.append({"settings": changed, "setup": number, **grid.words, **packed(planes)})
        edits.append(reader.edits)
    actions, view = [evaluation.model.actions[label] for label in valuer.labels], views[0]
    drawn = [_draws(evaluation)] if len(mdps) > 1 else []
    table = {
        "title": view.title,
        "note": view.note,
        "command": "advise",
        "dials": [dial(one) for one in [*drawn, *view.dials]],
        "rows": dial(view.rows),
        "columns": dial(view.columns),
        "names": [game.spoken(action.name) for action in actions],
        "legend": [(action.mark, game.spoken(action.name)) for action in actions],
        "order": np.argsort(list(valuer.labels)).tolist(),
        "close": close,
        "unit": unit,
        "details": [detail(unit, unit, decimals), detail("loss", unit, decimals)],
        "circles": [game.circle(evaluation.as_played(mdp).settings) for mdp in mdps],
    }
    return table | {"edits": edits, "settings": settings, "grids": grids}, valuer.accuracies


def _draws(evaluation: Evaluation) -> Dial:
    drawn = next(setting.name for setting in evaluation.game.settings if setting.example)
    words = [setup.about.removeprefix(drawn).strip(" =") for setup in evaluation.setups]
    return Dial(f"The {drawn.replace('_', ' ')}", words)
