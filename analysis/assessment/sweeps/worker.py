"""One job of a sweep. A job and its result are plain data, so they travel to any machine."""

from dataclasses import asdict
from functools import partial
from typing import Any

from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.assessment.jobs.parcels import unpacked
from oddsmith.analysis.assessment.jobs.workers import Job, Outcome, outcome_of
from oddsmith.analysis.assessment.sweeps.matchups import MATCHUPS, matchups, read_between
from oddsmith.analysis.assessment.sweeps.plan import HEAD_START
from oddsmith.analysis.balance.figure_names import SEATS
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.machine.lessons import relearning
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.progress import in_parts


def run_job(job: Job) -> Outcome:
    """Measure one set of rules, and return its `figures` by column or else its problem.

    Fairness comes first.
    """
    return outcome_of(lambda job: measured(unpacked(job["game"]), job), job)


@relearning
def measured(game: DiceGame, job: Job) -> Outcome:
    """Measure the game under one job's settings."""
    settings = game.settings.read(job["settings"])
    analyst, seat = analyst_for(game, settings, job["tolerance"], job["method"]), None
    if job[HEAD_START]:
        given = analyst.head_start_for(job[HEAD_START])
        analyst, seat = analyst.with_head_start(given), 1 + given.index(job[HEAD_START])
    others = [name for name in job["measures"] if name not in (SEATS, MATCHUPS)]
    balance = analyst.balance() if others else None
    lacking = [name for name in others if balance and name not in balance.names]
    measures = [analyst.seat_values()] if SEATS in job["measures"] else []
    measures += [balance.measure(name) for name in others if balance and name not in lacking]
    if job["between"]:
        between = read_between(analyst, job["between"])
        each = (
            {"settings": {**settings, **pair}, "measures": [SEATS], "between": None}
            for pair in in_parts(between.pairs)
        )
        measures.append(
            matchups(between, [outcome_of(partial(measured, game), job | own) for own in each])
        )
    figures: dict[str, Any] = {}
    headlines = []
    for measure in measures:
        for place, (name, one) in enumerate(measure.figures.items()):
            column = f"{measure.name}-{name}" if name in figures or name in settings else name
            figures[column] = asdict(one)
            if place == 0 or name == "spread":
                headlines.append(column)
    spread = measures[0].figures.get("spread")
    return {
        "figures": figures,
        "headlines": headlines,
        "values": {name: one[name] for one in measures for name in one},
        "units": {name: own.unit for one in measures for name, own in one.figures.items()},
        "head_start_seat": seat,
        "method": analyst.method,
        "spread": spread and spread.value,
        "notes": [
            *(balance or analyst).notes,
            *(f"With players={settings['players']} there is no {name}." for name in lacking),
        ],
        "accuracy": asdict(weakest(measure.accuracy for measure in measures)),
    }
