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

from oddsmith.analysis.charts.explorer.positions import Reader, settings_of, within
from oddsmith.analysis.charts.explorer.usual import usual_views
from oddsmith.analysis.charts.explorer.values import Valuer, packed
from oddsmith.analysis.questions.simulation import ONE_MATCH
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.study import Study
from oddsmith.solver.language.guide.views import Dial, View
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.play.words.notation import stakes_of
from oddsmith.solver.runtime.accuracy import ESTIMATED, Accuracy, weakest
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.progress import in_parts, report
from oddsmith.solver.store.passes import kept

Table = dict[str, Any]
"""One view. `settings` has a row for each way to set the dials that has a grid: the place of each
dial, and then that of the grid in `grids`. Of several `setups`, the first dial picks one."""

MOST_DECIMALS, _DECIMALS_IF_MANY = 6, 4
_MOST_CELLS, _MOST_ONE_BY_ONE, _AT_ONCE = 8_000_000, 250_000, 200_000
"""Of a view: if they can be made and looked up in bulk, and if not."""
_FEW_GRIDS = 16
_SHALLOWER = "These are estimates. The command looks further ahead, so its own differ a little."
_UNSIFTED = "Some of these positions may never come up."
_SIFTED = "An empty cell is a position that no play leads to, or that leaves no choice."
_WHOSE = "The numbers are for the player who decides, whose turn it may not be."
_CLOSE_CALL = 0.2
"""In percentage points."""


def dial(one: Dial) -> dict[str, Any]:
    """Return a dial as the explorer's script takes it."""
    words = list(one.words) or [str(value).replace("-", "−") for value in one.values]
    return {"label": one.label, "words": words, "start": one.start}


def words_of(view: View, drawn: Sequence[Dial] = ()) -> dict[str, Any]:
    """Return a view's words under one set-up, where any dial for what is `drawn` comes first."""
    steps = [
        f"“{one.label}” goes in steps of {one.values.step}."
        for one in (*view.dials, view.rows, view.columns)
        if isinstance(one.values, range)
        and one.values[1:]
        and one.values.step > 1
        and not one.words
    ]
    return {
        "note": " ".join([view.note, *steps]),
        "dials": [dial(one) for one in [*drawn, *view.dials]],
        "rows": dial(view.rows),
        "columns": dial(view.columns),
        "circle": view.circle,
    }


def detail(heading: str, unit: str, decimals: int) -> dict[str, Any]:
    """Describe one column of a cell's details for the explorer's script."""
    return {"heading": heading, "percent": is_share(unit), "decimals": decimals}


def explorer(study: Study) -> tuple[list[Table], Accuracy]:
    """Return a game's tables for the explorer, from the store if they are there."""
    return kept(study.item("explorer"), lambda: _tables(study))


def _tables(study: Study) -> tuple[list[Table], Accuracy]:
    game, is_whole = study.game, study.is_exact
    views = [game.guide.views(study.as_played(setup).configured) for setup in study.setups]
    if not views[0]:
        views = [usual_views(study.varied_decisions[0], is_whole)] * len(views)
    notes = [ONE_MATCH] if stakes_of(game, study.settings) else []
    notes += [_SIFTED if is_whole else _UNSIFTED] + (
        [_SHALLOWER] if study.solution_accuracy == ESTIMATED else []
    )
    notes += [_WHOSE] * (study.model.program.has_other_deciders and not game.guide.notation)
    tables, accuracies = [], [study.solution_accuracy]
    for alike in zip(*views, strict=True):
        if not (alike[0].rows.values and alike[0].columns.values):
            continue
        found = None
        # Rows and columns that are made apart may give a position that the rules cannot bear.
        with contextlib.suppress(GameFault):
            found = _table(study, alike) if alike[0].is_separable else None
        found = found or _table(study, [*map(_cell_by_cell, alike)])
        assert found
        table, more = found
        tables += [table | {"note": " ".join(notes)}] if table["grids"] else []
        accuracies += more
    return tables, weakest(accuracies)


def _cell_by_cell(view: View) -> View:
    return replace(view, is_separable=False, position=view.safely or view.position)


def _table(study: Study, alike: Sequence[View]) -> tuple[Table, list[Accuracy]] | None:
    """Of one view in each set-up. None if it is not separable, though it says so."""
    game, unit = study.game, study.model.goal.unit
    is_whole = study.is_exact
    most = _MOST_CELLS if is_whole and alike[0].is_separable else _MOST_ONE_BY_ONE
    views = [within(one, most / len(alike)) for one in alike]
    size, count = (
        len(views[0].rows.values) * len(views[0].columns.values),
        len(settings_of(views[0])),
    )
    decimals = MOST_DECIMALS if size * count <= _MOST_ONE_BY_ONE else _DECIMALS_IF_MANY
    decimals, close = (
        min(decimals, study.solution_accuracy.decimals),
        _CLOSE_CALL * study.point,
    )
    valuer, grids, settings, edits = Valuer(study, decimals, close), list[Any](), [], []
    mdps = study.decisions if is_whole else [*map(ListedDecisions, study.origins)]
    for number, (mdp, view) in enumerate(zip(in_parts(mdps), views, strict=True)):
        reader = Reader(model := study.as_played(mdp.setup), view)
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
                settings.append([*([number] if len(mdps) > 1 else []), *grid.setting, len(grids)])
                grids.append({"settings": changed, "setup": number, **grid.words, **packed(planes)})
        edits.append(reader.edits)
    actions, view = [study.model.actions[label] for label in valuer.labels], views[0]
    drawn = [_draws(study)] if len(mdps) > 1 else []
    table = {
        "title": view.title,
        "command": "advise",
        "setups": [words_of(one, drawn) for one in views],
        "names": [game.guide.spoken(action.name) for action in actions],
        "legend": [(action.mark, game.guide.spoken(action.name)) for action in actions],
        "order": np.argsort(list(valuer.labels)).tolist(),
        "close": close,
        "unit": unit,
        "details": [detail(unit, unit, decimals), detail("loss", unit, decimals)],
    }
    return table | {"edits": edits, "settings": settings, "grids": grids}, valuer.accuracies


def _draws(study: Study) -> Dial:
    drawn = next(setting.name for setting in study.game.settings if setting.example)
    words = [setup.about.removeprefix(drawn).strip(" =") for setup in study.setups]
    return Dial(f"The {drawn.replace('_', ' ')}", words)
