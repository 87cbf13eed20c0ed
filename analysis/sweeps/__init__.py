"""Balance measures over many settings. Each finished job is stored, so a sweep can go on later."""

import contextlib
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.evaluation.method import EXACT, WORTH_SAYING, Workload, duration, forecast
from oddsmith.analysis.jobs.cluster import run_on_cluster
from oddsmith.analysis.jobs.parcels import packed
from oddsmith.analysis.jobs.workers import PROBLEM, Job, Outcome, run_locally
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.display import Displayed
from oddsmith.analysis.results.stored import pass_item
from oddsmith.analysis.sweeps import plan
from oddsmith.analysis.sweeps.worker import run_job
from oddsmith.solver.description.settings import Values
from oddsmith.solver.games import AnyGame
from oddsmith.solver.reading.parsing import typed
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.store.items import Item

_LONG_SECONDS = 120


@dataclass(frozen=True)
class Sweep(Displayed):
    """The result of `sweep`."""

    game: str
    rules: dict[str, Any]
    """The settings that are the same in every job."""
    varied: tuple[str, ...]
    table: pd.DataFrame
    """A row for each job: the varied settings, every figure, the accuracy, and any `problem`.
    A simulated figure is followed by its own error."""
    headlines: tuple[str, ...]
    """The main figure of each measure."""
    units: dict[str, str]
    fairest: dict[str, Any] | None
    """The varied settings with the least spread between the seats."""
    accuracy: Accuracy | None
    """The weakest of the jobs'; None if they all failed."""
    reused: int
    """The jobs that an earlier run had finished."""
    notes: tuple[str, ...]
    files: tuple[Path, ...] = ()
    method: str = EXACT
    """Approximate if any job was."""

    @property
    def brief(self) -> pd.DataFrame:
        """The table, cut down to the headlines with their errors, and any problems."""
        figures = [column for name in self.headlines for column in (name, error_column(name))]
        problems = [PROBLEM] if (self.table[PROBLEM] != "").any() else []
        return self.table.filter([*self.varied, *figures, *problems])


def sweep(
    game: AnyGame,
    settings: Values,
    varied: Mapping[str, list[object]],
    measures: list[str],
    tolerance: object,
    method: str | None,
    processes: int | None,
    scheduler: str | None,
) -> Sweep:
    combinations = plan.combinations(varied)
    outcomes: dict[int, Outcome] = {}
    jobs: dict[int, Job] = {}
    workloads, reused, parcel = {}, 0, packed(game)
    for number, changes in enumerate(combinations):
        try:
            own = game.settings.read({**settings, **changes})
            workloads[number] = analyst_for(game, own, tolerance, method).workload()
        except OddsmithError as error:
            outcomes[number] = {PROBLEM: str(error)}
            continue
        job: Job = {"game": parcel, "settings": dict(own), "measures": measures}
        job |= {"tolerance": tolerance, "method": method}
        if found := _item(game, job).load(lambda header, _: header["result"]):
            outcomes[number], reused = found, reused + 1
        else:
            jobs[number] = job
    if jobs:
        _announce([workloads[number] for number in jobs])
        sizes = {number: workloads[number].bytes for number in jobs}
        runner = (
            run_on_cluster(run_job, jobs, scheduler)
            if scheduler
            else run_locally(run_job, jobs, sizes, processes)
        )
        pace = _Pace(len(jobs))
        with contextlib.closing(runner):
            for ended in runner:
                if isinstance(ended, tuple):
                    number, outcomes[ended[0]] = ended
                    pace.count_one()
                    if PROBLEM not in outcomes[number]:
                        _item(game, jobs[number]).save({"result": outcomes[number]}, {})
                report("Sweeping", len(outcomes), len(combinations))
    fixed = {name: value for name, value in settings.items() if name not in varied}
    ordered = [outcomes[number] for number in range(len(combinations))]
    notes = dict.fromkeys(note for outcome in ordered for note in outcome.get("notes", ()))
    return _summary(game.name, fixed, combinations, ordered, reused, tuple(notes))


class _Pace:
    """Says what is left after the 1st, 10th and 100th job, if that is long."""

    def __init__(self, jobs: int) -> None:
        self._jobs, self._done, self._start = jobs, 0, time.monotonic()

    def count_one(self) -> None:
        self._done += 1
        left = (time.monotonic() - self._start) * (self._jobs - self._done) / self._done
        if self._done in (1, 10, 100) and left >= _LONG_SECONDS:
            logging.getLogger("oddsmith").info(
                "At this pace the other %s jobs will take about %s.",
                f"{self._jobs - self._done:,}",
                duration(left),
            )


def _announce(workloads: Sequence[Workload]) -> None:
    expected = forecast([model for one in workloads for model in one.to_solve])
    if expected.seconds >= WORTH_SAYING:
        logging.getLogger("oddsmith").info(
            "Sweeping %s jobs. Solving alone will take %s.", f"{len(workloads):,}", expected
        )


def _item(game: AnyGame, job: Job) -> Item:
    holds = f"sweep of {','.join(job['measures'])}"
    holds += "".join(f", {job[key]}" for key in ("tolerance", "method") if job[key])
    return pass_item(game, job["settings"], holds)


def _with_one_unit_a_name(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """A seat's value may be a share in one job and turns in another, which need two columns."""
    figures = [pair for outcome in outcomes for pair in outcome.get("figures", {}).items()]
    shares = {name for name, one in figures if is_share(one["unit"])}

    def renamed(outcome: Outcome) -> Outcome:
        own = outcome["figures"]
        names = {
            name: f"{name}-{one['unit']}" if name in shares and not is_share(one["unit"]) else name
            for name, one in own.items()
        }
        headlines = [names[name] for name in outcome["headlines"]]
        return outcome | {"figures": {names[n]: own[n] for n in own}, "headlines": headlines}

    return [outcome if PROBLEM in outcome else renamed(outcome) for outcome in outcomes]


def error_column(figure: str) -> str:
    return f"{figure}-error"


def _cells(name: str, figure: Mapping[str, Any]) -> dict[str, float]:
    error = {} if figure["error"] is None else {error_column(name): figure["error"]}
    return {name: figure["value"], **error}


def _row(changes: Mapping[str, Any], outcome: Outcome) -> dict[str, Any]:
    row: dict[str, Any] = {
        name: value if isinstance(value, int | str) else typed(value)
        for name, value in changes.items()
    }
    for name, figure in outcome.get("figures", {}).items():
        row |= _cells(name, figure)
    if accuracy := outcome.get("accuracy"):
        row |= {"accuracy": accuracy["kind"], "error": accuracy["error"]}
    return row | {PROBLEM: outcome.get(PROBLEM, "")}


def _summary(
    game: str,
    fixed: dict[str, Any],
    combinations: Sequence[dict[str, Any]],
    outcomes: Sequence[Outcome],
    reused: int,
    notes: tuple[str, ...],
) -> Sweep:
    outcomes = _with_one_unit_a_name(outcomes)
    done = [outcome for outcome in outcomes if PROBLEM not in outcome]
    units = {
        column: one["unit"]
        for outcome in done
        for name, one in outcome["figures"].items()
        for column in _cells(name, one)
    }
    rows = [_row(*pair) for pair in zip(combinations, outcomes, strict=True)]
    table = pd.DataFrame(rows, columns=[*combinations[0], *units, "accuracy", "error", PROBLEM])
    spreads = pd.Series([outcome.get("spread") for outcome in outcomes], dtype=float).round(9)
    fairest = combinations[int(spreads.argmin())] if spreads.notna().any() else None
    return Sweep(
        game=game,
        rules=fixed,
        varied=tuple(combinations[0]),
        table=table,
        headlines=tuple(dict.fromkeys(name for outcome in done for name in outcome["headlines"])),
        units=units,
        fairest=fairest,
        accuracy=weakest(Accuracy(**outcome["accuracy"]) for outcome in done) if done else None,
        reused=reused,
        notes=notes,
        method=min((outcome["method"] for outcome in done), default=EXACT),
    )
