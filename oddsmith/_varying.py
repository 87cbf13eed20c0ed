"""The Python twins of `sweep` and `tune`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from oddsmith._arguments import AnyGame, File, Number, configured, consent, keyword
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.assessment import sweeps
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
    runner, varied = _planned(game, vary, processes, scheduler, method, tolerance, rules, settings)
    found = runner.game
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
    processes: int | str | None = None,
    scheduler: str | None = None,
    method: str | None = None,
    tolerance: Number | None = None,
    rules: File | None = None,
    **settings: object,
) -> Tuned:
    """The smallest change of settings that meets every want; or the one that is least in something.

    `tune("pig", {"head_start": range(11)}, "spread < 0.01")`.
    """
    from oddsmith.analysis.assessment import tuning

    game = registry.find(game)
    goal = keyword(game, "minimize", minimize, settings)
    runner, varied = _planned(game, vary, processes, scheduler, method, tolerance, rules, settings)
    wants = want if isinstance(want, list | tuple) else [] if want is None else [want]
    return tuning.tune(runner, varied, [*map(str, wants)], None if goal is None else str(goal))


def _planned(
    game: AnyGame,
    vary: Vary,
    processes: int | str | None,
    scheduler: str | None,
    method: str | None,
    tolerance: Number | None,
    rules: File | None,
    settings: Mapping[str, object],
) -> tuple[Runner, dict[str, list[object]]]:
    found, chosen = configured(game, rules, settings)
    varied, analyst = varied_values(found, vary), analyst_for(found, chosen, tolerance, method)
    if HEAD_START in varied and has_head_start(found):
        analyst.head_start_for(0)
    most = None if processes is None else parsing.whole("processes", processes, 1, 1024)
    return Runner(found, chosen, tolerance, known_method(method), most, scheduler), varied
