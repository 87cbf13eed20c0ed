"""Solutions in the store."""

import functools
from dataclasses import asdict
from typing import Any

from solver.accuracy import Accuracy
from solver.archive import Header
from solver.description.model import Model
from solver.engine.bounds import Bounds
from solver.engine.solution import Solution
from solver.engine.solve import solve
from solver.store import Item


def item_for(model: Model) -> Item:
    return Item(model.game.name, model.settings, model.fingerprint)


def fetch(model: Model) -> tuple[Solution, bool]:
    """The model's solution, solved and stored if need be, and whether it was in the store."""
    if found := item_for(model).load(functools.partial(_rebuilt, model)):
        return found, True
    solution = solve(model)
    header = {
        "accuracy": asdict(solution.accuracy),
        "anywhere": asdict(solution.anywhere),
        "states": solution.states,
        "seconds": solution.seconds,
    }
    arrays = {
        "opening_lower": solution.opening.lower,
        "opening_upper": solution.opening.upper,
        "keys": solution.keys,
        "lower": solution.bounds.lower,
        "upper": solution.bounds.upper,
        "override_keys": solution.override_keys,
        "override_choice": solution.override_choice,
    }
    item_for(model).save(header, arrays)
    return solution, False


def _rebuilt(model: Model, header: Header, arrays: dict[str, Any]) -> Solution:
    return Solution(
        model,
        opening=Bounds(arrays["opening_upper"], arrays["opening_lower"]),
        keys=arrays["keys"],
        bounds=Bounds(arrays["upper"], arrays["lower"]),
        override_keys=arrays["override_keys"],
        override_choice=arrays["override_choice"],
        accuracy=Accuracy(**header["accuracy"]),
        anywhere=Accuracy(**header["anywhere"]),
        states=header["states"],
        seconds=header["seconds"],
    )
