"""Balance measures over many settings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.assessment.jobs.workers import PROBLEM, Outcome
from oddsmith.analysis.assessment.sweeps import plan
from oddsmith.analysis.assessment.sweeps.matchups import over_both_seatings, twins
from oddsmith.analysis.assessment.sweeps.running import Runner
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.display import Displayed
from oddsmith.solver.play.planner.plan import EXACT
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.parsing import typed

_BOTH_WAYS = (
    "The fairest is judged with {0} and {1} both ways round. For each against each, run matchups "
    "with --between {0},{1}."
)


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
    accuracy: Accuracy | None
    """The weakest of the jobs'; None if they all failed."""
    reused: int
    """The jobs that an earlier run had finished."""
    notes: tuple[str, ...]
    fairest: dict[str, Any] | None = None
    """The varied settings with the least spread between the seats."""
    files: tuple[Path, ...] = ()
    method: str = EXACT
    """Approximate if any job was."""

    @property
    def brief(self) -> pd.DataFrame:
        """The table, cut down to the headlines with their errors, and any problems."""
        figures = [column for name in self.headlines for column in (name, error_column(name))]
        problems = [PROBLEM] if (self.table[PROBLEM] != "").any() else []
        return self.table.filter([*self.varied, *figures, *problems])


def sweep(runner: Runner, varied: Mapping[str, list[object]], measures: list[str]) -> Sweep:
    combinations = plan.combinations(varied)
    outcomes = runner.outcomes(combinations, measures, "Sweeping")
    fixed = {name: value for name, value in runner.settings.items() if name not in varied}
    notes = dict.fromkeys(note for outcome in outcomes for note in outcome.get("notes", ()))
    spreads = [outcome.get("spread") for outcome in outcomes]
    own = [setting for setting in runner.game.settings if setting.name in varied]
    judged = over_both_seatings(own, combinations, [math.inf if n is None else n for n in spreads])
    fairest = combinations[int(np.round(judged, 9).argmin())] if min(judged) < math.inf else None
    notes |= dict.fromkeys(_BOTH_WAYS.format(one.name, other.name) for one, other in twins(own))
    found = _summary(runner.game.name, fixed, combinations, outcomes, runner.reused, tuple(notes))
    return replace(found, fairest=fairest)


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
    return Sweep(
        game=game,
        rules=fixed,
        varied=tuple(combinations[0]),
        table=table,
        headlines=tuple(dict.fromkeys(name for outcome in done for name in outcome["headlines"])),
        units=units,
        accuracy=weakest(Accuracy(**outcome["accuracy"]) for outcome in done) if done else None,
        reused=reused,
        notes=notes,
        method=min((outcome["method"] for outcome in done), default=EXACT),
    )
