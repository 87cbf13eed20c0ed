"""What a game is worth to each seat."""

from dataclasses import replace
from typing import Any

from oddsmith.analysis.results.values import (
    CUT_OFF,
    GUARANTEES,
    UNPROVEN,
    Solved,
    in_a_series,
    mean_values,
    setup_values,
)
from oddsmith.analysis.study import Study
from oddsmith.solver.play.words.notation import stakes_of
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.store.solutions import announce, unsolved


def solved(study: Study) -> Solved:
    """Return the values of the game from its opening; or of the series, if it is one."""
    game, settings, model = study.game, study.settings, study.model
    known: dict[str, Any] = _by_a_fit(study) if study.plan.is_fitted else _exactly(study)
    known["values"] = tuple(model.by_player(known["values"]))
    match = Solved(
        game.name, dict(settings), unit=model.goal.unit, method=study.plan.method, **known
    )
    return in_a_series(match, stakes_of(game, settings))


def _exactly(study: Study) -> dict[str, Any]:
    announce(unsolved(study.game, study.settings), least_seconds=0)
    parts, solutions, stored = setup_values(study.game, study.settings)
    notes = {
        GUARANTEES: any(one.are_guarantees(one.opening.middle) for one in solutions),
        UNPROVEN: not all(one.accuracy.is_proven for one in solutions),
        CUT_OFF: any(len(one.doubts) for one in solutions),
    }
    by_player = [replace(one, values=tuple(study.model.by_player(one.values))) for one in parts]
    return {
        "values": mean_values(parts),
        "accuracy": weakest(one.accuracy for one in solutions),
        "worst_position": weakest(one.anywhere for one in solutions),
        "setups": tuple(by_player) if parts[1:] else (),
        "states": sum(one.states for one in solutions),
        "seconds": sum(one.seconds for one in solutions),
        "stored": stored,
        "notes": (*(note for note, holds in notes.items() if holds), *study.plan.notes),
    }


def _by_a_fit(study: Study) -> dict[str, Any]:
    fit, stored = study.plan.fit
    bound = "at least" if study.model.goal.fewest is None else "at most"
    return {
        "values": study.opening.values.tolist(),
        "accuracy": study.opening.accuracy,
        "worst_position": None,
        "bound": bound if study.model.seats == 1 else "",
        "setups": (),
        "states": fit.examples,
        "seconds": fit.seconds,
        "stored": stored,
        "notes": tuple(study.plan.notes),
    }
