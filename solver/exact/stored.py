"""Solutions in the store."""

import functools
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from oddsmith.solver.description.model import Model
from oddsmith.solver.exact.bounds import Bounds
from oddsmith.solver.exact.optimal import Interests, usual_interests
from oddsmith.solver.exact.solution import Solution
from oddsmith.solver.exact.solving import solve, still_holds
from oddsmith.solver.graph.memory import bytes_for
from oddsmith.solver.jit.fingerprint import package_fingerprint
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.memory import spare_bytes
from oddsmith.solver.runtime.progress import part, side_by_side
from oddsmith.solver.runtime.threads import thread_count
from oddsmith.solver.store.archive import Header
from oddsmith.solver.store.items import Item
from oddsmith.solver.store.savepoint import Savepoint


def item_for(model: Model) -> Item:
    return Item(model.game.name, model.settings, model.fingerprint)


def is_stored(model: Model) -> bool:
    return item_for(model).is_current()


def fetch(model: Model) -> tuple[Solution, bool]:
    """The model's solution, solved and stored if need be, and whether it was in the store."""
    item, rebuilt = item_for(model), functools.partial(_rebuilt, model)
    if model.game.edition and (found := _from_first_release(item, model)) and still_holds(found):
        _save(found)
        return found, True
    if found := item.load(rebuilt):
        return found, True
    # Saved work is of no use to an engine that orders the states otherwise.
    code = model.fingerprint + package_fingerprint("solver")
    savepoint = Savepoint(Item(model.game.name, model.settings, code, "unfinished solve"))
    _save(solution := solve(model, savepoint))
    savepoint.remove()
    return solution, False


def _from_first_release(item: Item, model: Model) -> Solution | None:
    """Its fingerprints of a user's game missed some of what rules read, so they prove nothing."""
    header = item.header()
    if "fingerprint" not in header or "interests" in header:
        return None
    found = replace(item, fingerprint=header["fingerprint"]).load(
        functools.partial(_rebuilt, model)
    )
    return found if found and found.opening.upper.shape[1] == model.seats else None


def _save(solution: Solution) -> None:
    header = {
        "interests": solution.interests,
        "accuracy": asdict(solution.accuracy),
        "anywhere": asdict(solution.anywhere),
        "states": solution.states,
        "seconds": solution.seconds,
    }
    arrays = {
        "opening_lower": solution.opening.lower,
        "opening_upper": solution.opening.upper,
        "keys": solution.keys,
        "upper": solution.bounds.upper,
        "gains": solution.gains,
        "override_keys": solution.override_keys,
        "override_choice": solution.override_choice,
    }
    if solution.bounds.floor is not None:
        arrays["lower"] = solution.bounds.floor
    item_for(solution.model).save(header, arrays)


def fetch_all(models: Sequence[Model]) -> list[tuple[Solution, bool]]:
    """Like `fetch`, solving as many side by side as the cores and half of the memory allow."""
    found: dict[int, tuple[Solution, bool]] = {}
    sizes = [0 if is_stored(model) else model.game.size(model.rules) for model in models]
    lacking = sum(size > 0 for size in sizes)
    fitting = spare_bytes() / 2 / bytes_for(max(sizes)) if lacking > 1 else 1

    def work(turn: int, number: int) -> None:
        with part(turn, len(models)):
            found[number] = fetch(models[number])

    largest_first = sorted(range(len(models)), key=lambda number: -sizes[number])
    jobs = [functools.partial(work, *job) for job in enumerate(largest_first)]
    side_by_side(jobs, max(1, int(min(thread_count(), lacking, fitting))))
    return [found[number] for number in range(len(models))]


def _rebuilt(model: Model, header: Header, arrays: dict[str, Any]) -> Solution:
    return Solution(
        model,
        Interests(header.get("interests", usual_interests(model))),
        opening=Bounds(arrays["opening_upper"], arrays["opening_lower"]),
        keys=arrays["keys"],
        bounds=Bounds(arrays["upper"], arrays.get("lower")),
        gains=arrays["gains"],
        override_keys=arrays["override_keys"],
        override_choice=arrays["override_choice"],
        accuracy=Accuracy(**header["accuracy"]),
        anywhere=Accuracy(**header["anywhere"]),
        states=header["states"],
        seconds=header["seconds"],
    )
