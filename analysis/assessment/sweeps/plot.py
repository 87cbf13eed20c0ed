"""A sweep, as a sheet."""

import pandas as pd

from oddsmith.analysis.assessment.jobs.workers import PROBLEM
from oddsmith.analysis.assessment.sweeps import Sweep
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.sheets import Curves, Subject
from oddsmith.solver.language.rules.goal import WIN
from oddsmith.solver.runtime.parsing import typed

_MOST_LINES, _MOST_PLOTS = 14, 4


def plotted(result: Sweep, title: str) -> Curves | None:
    """Plot each measure's main figure along the setting with most values, with a line for each
    combination of the others.
    """
    if result.accuracy is None:
        return None
    table = result.table[result.table[PROBLEM] == ""].infer_objects()
    along = max(result.varied, key=lambda name: table[name].nunique())
    others = [name for name in result.varied if name != along]
    lines = [
        " ".join(f"{name}={typed(row[name])}" for name in others) for _, row in table.iterrows()
    ]
    wide = table.assign(line=lines).pivot_table(list(result.headlines), along, "line", sort=False)
    panels = {}
    for name in result.headlines[:_MOST_PLOTS]:
        percent = is_share(result.units[name])
        label = f"{name}, in {'%' if percent else result.units[name]}"
        panels[label] = (100 if percent else 1) * pd.DataFrame(wide[name]).iloc[:, :_MOST_LINES]
    fairest = " ".join(f"{k}={typed(v)}" for k, v in (result.fairest or {}).items())
    partial = len(set(lines)) > _MOST_LINES or len(result.headlines) > _MOST_PLOTS
    return Curves(
        name="sweep",
        title=f"A sweep over {' and '.join(result.varied)}",
        subject=Subject(title, "", result.rules, WIN, result.notes),
        note=(f"The fairest settings are {fairest}. " if fairest else "")
        + f"The table in CSV form has {'the rest, and ' if partial else ''}more figures.",
        cells=result.table,
        accuracy=result.accuracy,
        panels=panels,
    )
