"""One job of a sweep. A job and its result are plain data, so they travel to any machine."""

from dataclasses import asdict
from typing import Any

from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.jobs.parcels import unpacked
from oddsmith.analysis.jobs.workers import Job, Outcome, outcome_of
from oddsmith.solver.runtime.accuracy import weakest


def run_job(job: Job) -> Outcome:
    """The `figures` by column, and more, unless there is a problem. Fairness comes first."""
    return outcome_of(_measured, job)


def _measured(job: Job) -> Outcome:
    game = unpacked(job["game"])
    settings = game.settings.read(job["settings"])
    balance = analyst_for(game, settings, job["tolerance"], job["method"]).balance()
    measures = [balance.measure(name) for name in job["measures"] if name in balance.names]
    lacking = [name for name in job["measures"] if name not in balance.names]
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
        "method": balance.method,
        "spread": spread and spread.value,
        "notes": [
            *balance.notes,
            *(f"With players={settings['players']} there is no {name}." for name in lacking),
        ],
        "accuracy": asdict(weakest(measure.accuracy for measure in measures)),
    }
