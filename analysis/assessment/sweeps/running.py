"""Measuring many sets of rules. Each finished job is stored, so the work can go on later."""

import contextlib
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.analysts.base import Workload
from oddsmith.analysis.assessment.jobs.cluster import run_on_cluster
from oddsmith.analysis.assessment.jobs.parcels import packed
from oddsmith.analysis.assessment.jobs.workers import PROBLEM, Job, Outcome, run_locally
from oddsmith.analysis.assessment.sweeps.matchups import MATCHUPS, Between
from oddsmith.analysis.assessment.sweeps.plan import HEAD_START, has_head_start
from oddsmith.analysis.assessment.sweeps.worker import measured, run_job
from oddsmith.solver.engine.exact.forecast import WORTH_SAYING, duration, forecast
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.store.items import Item
from oddsmith.solver.store.passes import pass_item

_LONG_SECONDS = 120


@dataclass
class Runner:
    """A runner measures sets of rules side by side, and stores each as it ends."""

    game: DiceGame
    settings: Values
    tolerance: object
    method: str | None
    processes: int | None
    scheduler: str | None
    between: Between | None = None
    """These are the settings whose match-ups a job may be asked to measure."""
    reused: int = 0
    """The jobs that an earlier run had finished."""

    def outcomes(
        self,
        changes: Sequence[Mapping[str, Any]],
        measures: list[str],
        stage: str,
        here: bool = False,
    ) -> list[Outcome]:
        """A few quick jobs are best done `here`, in this process."""
        found, jobs, workloads = dict[int, Outcome](), dict[int, Job](), dict[int, Workload]()
        for number, own in enumerate(changes):
            try:
                job = self._job(own, measures)
                if stored := self._item(job).load(lambda header, _: header["result"]):
                    found[number], self.reused = stored, self.reused + 1
                elif here and not self.scheduler:
                    found[number] = self._kept(job, measured(self.game, job))
                else:
                    analyst = analyst_for(self.game, job["settings"], self.tolerance, self.method)
                    workloads[number], jobs[number] = analyst.workload(), job
            except OddsmithError as error:
                found[number] = {PROBLEM: str(error)}
        if jobs:
            self._run(jobs, workloads, found, stage, len(changes))
        return [found[number] for number in range(len(changes))]

    def _job(self, changes: Mapping[str, Any], measures: list[str]) -> Job:
        own = {**self.settings, **changes}
        head_start = own.pop(HEAD_START, 0) if has_head_start(self.game) else 0
        job: Job = {"settings": dict(self.game.settings.read(own)), "measures": measures}
        job["between"] = self.between.names if self.between and MATCHUPS in measures else None
        return job | {"tolerance": self.tolerance, "method": self.method, HEAD_START: head_start}

    def _run(
        self,
        jobs: dict[int, Job],
        workloads: dict[int, Workload],
        found: dict[int, Outcome],
        stage: str,
        total: int,
    ) -> None:
        parcel, pace = packed(self.game), _Pace(len(jobs))
        jobs = {number: job | {"game": parcel} for number, job in jobs.items()}
        _announce(stage, [*workloads.values()])
        sizes = {number: one.bytes for number, one in workloads.items()}
        runner = (
            run_on_cluster(run_job, jobs, self.scheduler)
            if self.scheduler
            else run_locally(run_job, jobs, sizes, self.processes)
        )
        with contextlib.closing(runner):
            for ended in runner:
                if isinstance(ended, tuple):
                    found[ended[0]] = self._kept(jobs[ended[0]], ended[1])
                    pace.count_one()
                report(stage, len(found), total)

    def _kept(self, job: Job, outcome: Outcome) -> Outcome:
        if PROBLEM not in outcome:
            self._item(job).save({"result": outcome}, {})
        return outcome

    def _item(self, job: Job) -> Item:
        holds = f"sweep of {','.join(job['measures'])}"
        holds += "".join(
            f", {key} {job[key]}"
            for key in ("tolerance", "method", HEAD_START, "between")
            if job[key]
        )
        return pass_item(self.game, job["settings"], holds)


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


def _announce(stage: str, workloads: Sequence[Workload]) -> None:
    expected = forecast([model for one in workloads for model in one.to_solve])
    if expected.seconds >= WORTH_SAYING:
        logging.getLogger("oddsmith").info(
            "%s %s jobs. Solving alone will take %s.", stage, f"{len(workloads):,}", expected
        )
