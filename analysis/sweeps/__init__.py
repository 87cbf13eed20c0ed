"""Balance measures over many settings. Each finished job is stored, so a sweep can go on later."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.answers import is_share
from analysis.kept import pass_item
from analysis.sheets import Curves, Subject
from analysis.sweeps import plan
from analysis.sweeps.cluster import run_on_cluster
from analysis.sweeps.local import run_locally
from analysis.sweeps.worker import Job, Outcome, make_job
from solver.accuracy import Accuracy, weakest
from solver.description.game import WIN, Game
from solver.description.model import Model
from solver.description.parsing import typed
from solver.description.settings import Values
from solver.engine.memory import bytes_for
from solver.errors import OddsmithError
from solver.games import AnyGame
from solver.progress import report
from solver.store import Item

PROBLEM = "problem"
_LEAST_BYTES, _STUDY_OVER_SOLVE = 3e8, 3
_MOST_LINES, _MOST_PLOTS = 14, 4


@dataclass(frozen=True)
class Sweep:
    """The result of `sweep`."""

    game: str
    rules: dict[str, Any]
    """The settings that are the same in every job."""
    varied: tuple[str, ...]
    table: pd.DataFrame
    """A row for each job: the varied settings, every figure, the accuracy, and any `problem`."""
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


def sweep(
    game: AnyGame,
    settings: Values,
    varied: Mapping[str, list[object]],
    measures: list[str],
    tolerance: object,
    processes: int | None,
    scheduler: str | None,
) -> Sweep:
    combinations = plan.combinations(varied)
    outcomes: dict[int, Outcome] = {}
    jobs: dict[int, Job] = {}
    notes: dict[str, None] = {}
    sizes, reused = {}, 0
    for number, changes in enumerate(combinations):
        try:
            own = game.settings.read({**settings, **changes})
            sizes[number] = _expected_bytes(game, own)
        except OddsmithError as error:
            outcomes[number] = {PROBLEM: str(error)}
            continue
        notes |= dict.fromkeys(game.caveats(own))
        job = make_job(game.name, dict(own), measures, tolerance)
        if found := _item(job).load(lambda header, _: header["result"]):
            outcomes[number], reused = found, reused + 1
        else:
            jobs[number] = job
    if jobs:
        runner = (
            run_on_cluster(jobs, scheduler) if scheduler else run_locally(jobs, sizes, processes)
        )
        with contextlib.closing(runner):
            for ended in runner:
                if ended:
                    number, outcomes[ended[0]] = ended
                    if PROBLEM not in outcomes[number]:
                        _item(jobs[number]).save({"result": outcomes[number]}, {})
                report("Sweeping", len(outcomes), len(combinations))
    fixed = {name: value for name, value in settings.items() if name not in varied}
    ordered = [outcomes[number] for number in range(len(combinations))]
    return _summary(game.name, fixed, combinations, ordered, reused, tuple(notes))


def _item(job: Job) -> Item:
    holds = f"sweep of {','.join(job['measures'])}" + f" to {job['tolerance']}" * bool(
        job["tolerance"]
    )
    return pass_item(job["game"], job["settings"], holds)


def _expected_bytes(game: AnyGame, settings: Values) -> float:
    if isinstance(game, Game):
        model = Model(game, game.setups(settings)[0].settings)
        return _LEAST_BYTES + _STUDY_OVER_SOLVE * bytes_for(game.size(model.rules))
    return _LEAST_BYTES


def _summary(
    game: str,
    fixed: dict[str, Any],
    combinations: Sequence[dict[str, Any]],
    outcomes: Sequence[Outcome],
    reused: int,
    notes: tuple[str, ...],
) -> Sweep:
    done = [outcome for outcome in outcomes if PROBLEM not in outcome]
    units = {name: one["unit"] for outcome in done for name, one in outcome["figures"].items()}
    rows = [
        {
            name: value if isinstance(value, int | str) else typed(value)
            for name, value in changes.items()
        }
        | {name: one["value"] for name, one in outcome.get("figures", {}).items()}
        | outcome.get("accuracy", {})
        | {PROBLEM: outcome.get(PROBLEM, "")}
        for changes, outcome in zip(combinations, outcomes, strict=True)
    ]
    table = pd.DataFrame(rows, columns=[*combinations[0], *units, "kind", "error", PROBLEM])
    fairest = None
    if "spread" in table:
        fairest = combinations[int(table["spread"].round(9).argmin())]
    return Sweep(
        game=game,
        rules=fixed,
        varied=tuple(combinations[0]),
        table=table.rename(columns={"kind": "accuracy"}),
        headlines=tuple(dict.fromkeys(name for outcome in done for name in outcome["headlines"])),
        units=units,
        fairest=fairest,
        accuracy=weakest(Accuracy(**outcome["accuracy"]) for outcome in done) if done else None,
        reused=reused,
        notes=notes,
    )


def plotted(result: Sweep, title: str) -> Curves | None:
    """Each measure's main figure, along the setting with most values, with a line for each of
    the others' combinations."""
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
        note=f"The fairest settings are {fairest}. " * bool(fairest)
        + f"The CSV table has {'the rest, and ' * partial}more figures.",
        cells=result.table,
        accuracy=result.accuracy,
        panels=panels,
    )
