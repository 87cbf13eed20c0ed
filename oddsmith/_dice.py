"""The Python twin of `dice`. It loads no engine, so that it answers at once."""

import os
from dataclasses import replace

from oddsmith.analysis.results.answers import Odds
from oddsmith.reports.output.destinations import Destination, destination
from oddsmith.solver.runtime import parsing


def dice(
    dice: str,
    expression: str | None = None,
    *,
    given: str | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool | None = None,
) -> Odds:
    """The chances of plain dice: `dice("5d6", "dice.count(1) >= 3")`, or of their `total`.

    With `out`, a distribution is also plotted there.
    """
    from oddsmith.analysis.questions.plain_dice import odds_of

    replacing = parsing.switch("overwrite", overwrite)
    place = None if out is None else destination(out, None, overwrite=replacing)
    result = odds_of(dice, expression, given)
    return with_plot(result, result.game, place, "dice") if place else result


def with_plot(result: Odds, title: str, place: Destination, label: str) -> Odds:
    """Plot an answer's distribution, and return the answer with the files that were written."""
    from oddsmith.analysis.questions.distribution_plot import plotted
    from oddsmith.reports.charts.chart import Chart, save_all

    picture = Chart(plotted(result, title))
    save_all([picture], place, label)
    return replace(result, files=picture.files)
