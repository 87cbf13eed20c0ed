"""The Python twins of `report`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.analyst import analyst_for
from analysis.method import known
from oddsmith import __version__
from oddsmith._api import AnyGame, File, Number, checked_paper, checked_title, configured
from reports.outputs import REPORT_FORMATS, destination, write_all
from solver import games as registry
from solver.description import house_rules, parsing
from solver.errors import OddsmithError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from analysis.balance.measure import Measure
    from reports.balance import Order, Report


def report(
    game: AnyGame,
    *,
    against: File | None = None,
    full: bool = False,
    title: str | None = None,
    paper: str | None = None,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Report:
    """The game's balance report. With `out`, it is written there with its tables.

    `against` is a house-rules file to compare with. Keywords hold for it too, unless it sets them.
    """
    found, chosen = configured(game, rules, settings)
    analyst, other = analyst_for(found, chosen, tolerance, method), None
    if against is not None:
        theirs = {**configured(game, None, settings)[1], **house_rules.read(found, Path(against))}
        other = str(checked_title(Path(against).name[-100:])), found.settings.read(theirs)
    order = _order(full, title, paper, tolerance, method)
    place = None if out is None else destination(out, formats, REPORT_FORMATS, ["html"])

    from analysis.dossier import dossier
    from reports.balance import Report

    result = Report(dossier(analyst, full, other), order)
    if place:
        stem = place.stem or f"{analyst.label}-report"
        result.files = write_all(place.folder, result._contents(stem, place.formats))
    return result


def site(
    games: Iterable[File] | str | None = None,
    *,
    out: File = "out",
    full: bool = False,
    title: str | None = None,
    paper: str | None = None,
    formats: Iterable[str] | str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> list[Path]:
    """Write a static site for some games, or for all. Returns its files, the index first."""
    chosen = {}
    for name in parsing.listed(games) or [game.name for game in registry.every()]:
        game = registry.find(name)
        try:
            chosen[game.address] = analyst_for(
                *configured(name, rules, settings), tolerance, method
            ).settings
        except OddsmithError as error:
            raise OddsmithError(f"{game.name}: {error}") from None
    order = _order(full, title, paper, tolerance, method)
    place = destination(out, formats, REPORT_FORMATS, ["html"])
    if place.stem:
        raise OddsmithError("a site is many files: give a folder with --out")

    from reports import site as static_site

    return static_site.build(chosen, place.folder, place.formats, order)


def plot(measure: Measure, ax: Axes | None = None) -> Figure:
    """A balance measure's main figure, as in the report: new, or drawn on `ax`."""
    from reports.balance.figures import FIGURES

    name = getattr(measure, "name", None)
    if not (plots := FIGURES[name](measure) if name in FIGURES else []):
        raise OddsmithError(
            "there is nothing to plot: give a measure that has results, such as "
            "balance('pig').length()"
        )
    return plots[0].figure(ax)


def _order(full: bool, title: object, paper: object, tolerance: object, method: object) -> Order:
    from reports.balance import Order

    asked = None if tolerance is None else f"{float(parsing.tidy(tolerance)):g}"
    return Order(
        __version__, bool(full), checked_title(title), checked_paper(paper), asked, known(method)
    )
