"""The Python twins of `sweep` and `tune`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from oddsmith._arguments import AnyGame, File, Number, configured, consent, keyword
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.assessment import sweeps
from oddsmith.analysis.assessment.sweeps.matchups import read_between
from oddsmith.analysis.assessment.sweeps.plan import HEAD_START, has_head_start, varied_values
from oddsmith.analysis.assessment.sweeps.running import Runner
from oddsmith.reports.output.destinations import place_for
from oddsmith.solver import games as registry
from oddsmith.solver.play.planner.plan import known_method
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError

if TYPE_CHECKING:
    from oddsmith.analysis.assessment.sweeps import Sweep
    from oddsmith.analysis.assessment.tuning import Tuned

Vary = Mapping[str, object] | Sequence[str] | str


def sweep(
    game: AnyGame,
    vary: Vary,
    measures: Iterable[str] | str | None = None,
    *,
    out: File | None = None,
    formats: Iterable[str] | str | None = None,
    overwrite: bool | str | None = None,
    processes: int | str | None = None,
    scheduler: str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Sweep:
    """Measure each combination of some settings: `sweep("pig", {"target": [50, 100]})`.

    Fairness is always measured. With `out`, the table and a plot are also written there.
    """
    from oddsmith.analysis.assessment.sweeps.plot import plotted
    from oddsmith.analysis.balance import measures_named
    from oddsmith.reports.charts.chart import Chart, save_all

    game = registry.find(game)
    replacing = consent(game, overwrite, settings)
    runner, analyst = runner_for(
        game, None, processes, scheduler, method, tolerance, rules, settings
    )
    found, varied = runner.game, _varied(runner, analyst, vary)
    for name in varied.keys() & {found.settings.named(key).name for key in settings}:
        raise OddsmithError(f"{name} is both set and varied: keep one")
    offered = analyst_for(found, found.settings.read({}), tolerance, method).measure_names()
    names = measures_named(["fairness", *parsing.listed(measures)], offered)
    place = place_for(out, formats, overwrite=replacing)
    result = sweeps.sweep(runner, varied, names)
    if place and (sheet := plotted(result, found.manual.title)):
        picture = Chart(sheet)
        save_all([picture], place, found.name.removesuffix(".py"))
        result = replace(result, files=picture.files)
    return result


def tune(
    game: AnyGame,
    vary: Vary,
    want: Sequence[str] | str | None = None,
    *,
    minimize: str | None = None,
    between: Sequence[str] | str | None = None,
    processes: int | str | None = None,
    scheduler: str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Tuned:
    """The smallest change of settings that meets every want; or the one that is least in something.

    `tune("pig", {"head_start": range(11)}, "spread < 0.01")`. With the two settings that
    match-ups are `between`, a want may read `lopsided` and `pick_spread`.
    """
    from oddsmith.analysis.assessment import tuning

    game = registry.find(game)
    goal = keyword(game, "minimize", minimize, settings)
    picks = keyword(game, "between", between, settings)
    runner, analyst = runner_for(
        game, picks, processes, scheduler, method, tolerance, rules, settings
    )
    varied = _varied(runner, analyst, vary)
    wants = want if isinstance(want, list | tuple) else [] if want is None else [want]
    return tuning.tune(runner, varied, [*map(str, wants)], None if goal is None else str(goal))


def runner_for(
    game: AnyGame,
    between: object,
    processes: int | str | None,
    scheduler: str | None,
    method: str | None,
    tolerance: Number | None,
    rules: File | None,
    settings: Mapping[str, object],
) -> tuple[Runner, Analyst]:
    """Return what measures a game under many settings, and the analyst for those given."""
    found, chosen = configured(game, rules, settings)
    analyst = analyst_for(found, chosen, tolerance, method)
    most = None if processes is None else parsing.whole("processes", processes, 1, 1024)
    picks = None if between is None else read_between(analyst, between)
    _refuse_any(picks.names if picks else (), [found.settings.named(key).name for key in settings])
    return Runner(found, chosen, tolerance, known_method(method), most, scheduler, picks), analyst


def _varied(runner: Runner, analyst: Analyst, vary: Vary) -> dict[str, list[object]]:
    varied = varied_values(runner.game, vary)
    if HEAD_START in varied and has_head_start(runner.game):
        analyst.head_start_for(0)
    _refuse_any(runner.between.names if runner.between else (), varied)
    return varied


def _refuse_any(picked: Iterable[str], given: Collection[str]) -> None:
    for name in (name for name in picked if name in given):
        raise OddsmithError(f"--between tries each value of {name}: do not set or vary it as well")
