"""One job of a sweep. A job and its result are plain data, so they travel to any machine."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from analysis.analyst import analyst_for
from analysis.workers import Job, Outcome
from solver import games
from solver.accuracy import weakest
from solver.description.game import BaseGame
from solver.errors import OddsmithError, TooLarge
from solver.fingerprint import package_fingerprint


def address_of(game: BaseGame) -> str:
    """By which another process finds it."""
    if game.edition and not game.file:
        raise OddsmithError(
            "other processes cannot see this game: put it in a file, and give its name"
        )
    return str(Path(game.file).resolve()) if game.file else game.name


def make_job(
    game: str, settings: dict[str, Any], measures: list[str], tolerance: object, method: str | None
) -> Job:
    code = package_fingerprint("solver", "analysis")
    return {
        "game": game,
        "settings": settings,
        "measures": measures,
        "tolerance": tolerance,
        "method": method,
        "code": code,
    }


def run_job(job: Job) -> Outcome:
    """`figures`, `headlines` and `accuracy`, unless there is a problem."""
    try:
        if job["code"] != package_fingerprint("solver", "analysis"):
            raise OddsmithError("the worker has another version of Oddsmith: install the same one")
        game = games.find(job["game"])
        balance = analyst_for(
            game, game.settings.read(job["settings"]), job["tolerance"], job["method"]
        ).balance()
        # Some measures are only for some numbers of players.
        measures = [balance.measure(name) for name in job["measures"] if name in balance.names]
    except (TooLarge, MemoryError) as error:
        return {"problem": str(error) or "out of memory", "room": True}
    # Whatever goes wrong with one job, the others are still wanted.
    except Exception as error:
        return {"problem": str(error) if isinstance(error, OddsmithError) else repr(error)}
    return {
        "figures": {
            name: asdict(one) for measure in measures for name, one in measure.figures.items()
        },
        "headlines": [
            name
            for measure in measures
            for n, name in enumerate(measure.figures)
            if n == 0 or name == "spread"
        ],
        "notes": list(balance.notes),
        "accuracy": asdict(weakest(measure.accuracy for measure in measures)),
    }
