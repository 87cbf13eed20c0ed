"""The Python twins of `chart` and `report`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from oddsmith._arguments import (
    AnyGame,
    File,
    Number,
    analyst_of,
    checked_paper,
    checked_title,
    configured,
    consent,
    keyword,
    order_of,
)
from oddsmith._comparing import game_of, settings_for, told_apart, version_of
from oddsmith.analysis.analysts import analyst_for
from oddsmith.reports.output.destinations import (
    CARD_FORMATS,
    FORMATS,
    REPORT_FORMATS,
    destination,
    place_for,
)
from oddsmith.solver import games as registry
from oddsmith.solver.language.machine.lessons import relearning
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from oddsmith.analysis.results.measure import Measure
    from oddsmith.reports.balance.report import Report
    from oddsmith.reports.charts.chart import Charts


@relearning
def chart(
    game: AnyGame,
    at: str | None = None,
    *,
    card: bool = False,
    rows: str | None = None,
    columns: str | None = None,
    title: str | None = None,
    paper: str | None = None,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    overwrite: bool | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Charts:
    """The game's strategy charts, by name. With `out`, they are also written there.

    With `card` there is one, named "card", which can have a `title` and a `paper`.
    `rows` and `columns` name what the charts go by, in place of what they would.
    The result's `withheld` tells of any chart that is left out because it would mislead.
    """
    game = registry.find(game)
    replacing = consent(game, overwrite, settings)
    given = (keyword(game, *pair, settings) for pair in (("rows", rows), ("columns", columns)))
    down, across = (None if name is None else str(name) for name in given)
    analyst = analyst_of(game, rules, settings, tolerance, method)
    card = parsing.switch("card", card)
    if card and (down or across):
        raise OddsmithError("a card finds its own axes: leave out --rows and --columns")
    if card and at:
        raise OddsmithError("the card covers all positions: leave out --at")
    if not card and (title or paper):
        raise OddsmithError("--title and --paper are for the pocket card: add --card")
    heading, size = checked_title(title), checked_paper(paper)
    offered, usual = (CARD_FORMATS, ["pdf"]) if card else (FORMATS, FORMATS)
    place = place_for(out, formats, offered, usual, replacing)

    from oddsmith.analysis.charts.tables import StrategyTable
    from oddsmith.reports.charts.captions import why_withheld
    from oddsmith.reports.charts.card import PocketCard
    from oddsmith.reports.charts.chart import Chart, Charts, save_all

    sources = [] if card else analyst.charts(str(at or ""), (down, across))
    if not (card or sources):
        raise OddsmithError(
            f"with these settings {analyst.game.name} has no choices to chart: try a longer game, "
            "if it has any"
        )
    withheld = [one for one in sources if isinstance(one, StrategyTable) and one.is_withheld]
    charts = [PocketCard(analyst.card(), heading, size)] if card else list[Chart]()
    charts += [Chart(one) for one in sources if not any(one is other for other in withheld)]
    for one in charts:
        one.method = analyst.method
    if place:
        save_all(charts, place, analyst.label)
    found = Charts((chart.name, chart) for chart in charts)
    found.withheld, found.method = tuple(map(why_withheld, withheld)), analyst.method
    return found


@relearning
def report(
    game: AnyGame,
    *,
    against: AnyGame | None = None,
    full: bool = False,
    title: str | None = None,
    paper: str | None = None,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    overwrite: bool | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Report:
    """The game's balance report. With `out`, it is written there with its tables.

    `against` is a game or a house-rules file to compare with. Keywords hold for it too, unless it
    sets them.
    """
    game = registry.find(game)
    replacing = consent(game, overwrite, settings)
    found, chosen = configured(game, rules, settings)
    analyst, other = analyst_for(found, chosen, tolerance, method), None
    if against is not None:
        from oddsmith.analysis.assessment.findings.comparison import Version, require_comparable

        theirs = game_of(against, found)
        other = version_of(
            against, theirs, settings_for([found, theirs], None, settings)[1], tolerance, method
        )
        own, other = told_apart(Version(found.name, analyst), other, [game.address, against])
        require_comparable(own, other)
    order = order_of(full, title, paper, tolerance, method)
    place = place_for(out, formats, REPORT_FORMATS, ["html"], replacing)

    from oddsmith.analysis.assessment.findings import assessment
    from oddsmith.reports.balance.report import Report

    result = Report(assessment(analyst, order.full, other), order)
    if place:
        result._write(place, f"{analyst.label}-report")
    return result


def site(
    games: Iterable[File] | str | None = None,
    *,
    out: File = "out",
    full: bool = False,
    title: str | None = None,
    paper: str | None = None,
    formats: Iterable[str] | str | None = None,
    overwrite: bool | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> list[Path]:
    """Write a static site for some games, or for all. Returns its files, the index first."""
    chosen = {}
    names = list(registry.NAMES) if games is None else parsing.listed(games)
    if not names:
        raise OddsmithError("a site needs a game: name some, or give None for all")
    for name in names:
        game = registry.find(name)
        replacing = consent(game, overwrite, settings)
        try:
            chosen[game.address] = (
                game,
                analyst_of(game, rules, settings, tolerance, method).settings,
            )
        except OddsmithError as error:
            raise OddsmithError(f"{game.name}: {error}") from None
    order = order_of(full, title, paper, tolerance, method)
    place = destination(out, formats, REPORT_FORMATS, ["html"], replacing)
    if place.stem:
        raise OddsmithError("a site is many files: give a folder with --out")

    from oddsmith.reports import site as static_site

    return static_site.build(list(chosen.values()), place, order)


def plot(measure: Measure, ax: Axes | None = None) -> Figure:
    """A balance measure's main figure, as in the report: new, or drawn on `ax`."""
    from oddsmith.reports.balance.figures import plots_of

    if not (plots := plots_of(getattr(measure, "name", ""), measure)):
        raise OddsmithError(
            "there is nothing to plot: give a measure that has a figure in the report, such as "
            "balance('pig').length()"
        )
    return plots[0].figure(ax)
