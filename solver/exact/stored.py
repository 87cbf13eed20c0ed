"""Solutions in the store."""

import functools
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from oddsmith.solver.description.model import Model
from oddsmith.solver.exact.bounds import Bounds, scale_of
from oddsmith.solver.exact.lookahead import chances_at
from oddsmith.solver.exact.optimal import Interests, usual_interests
from oddsmith.solver.exact.solution import Solution
from oddsmith.solver.exact.solving import solve, still_holds
from oddsmith.solver.graph.memory import bytes_for
from oddsmith.solver.jit.fingerprint import package_fingerprint
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.memory import spare_bytes
from oddsmith.solver.runtime.progress import part, side_by_side
from oddsmith.solver.runtime.threads import thread_count
from oddsmith.solver.store.archive import Header
from oddsmith.solver.store.items import Item
from oddsmith.solver.store.savepoint import Savepoint


def item_for(model: Model) -> Item:
    return Item(model.game.name, model.game.stored_as(model.settings), model.fingerprint)


def is_stored(model: Model) -> bool:
    # Taking a fingerprint compiles the rules, so it waits until there is one to compare it with.
    header = Item(model.game.name, model.game.stored_as(model.settings), fingerprint="").header()
    if "fingerprint" not in header:
        return False
    is_earlier = model.is_stored_by_first_release() and "codec" not in header
    return is_earlier or header["fingerprint"] == model.fingerprint


def stored_states(model: Model) -> int:
    """0 if it is not solved yet."""
    return item_for(model).header()["states"] if is_stored(model) else 0


def fetch(model: Model) -> tuple[Solution, bool]:
    """The model's solution, solved and stored if need be, and whether it was in the store."""
    model = model.to_solve
    item, rebuilt = item_for(model), functools.partial(_rebuilt, model)
    if found := _from_first_release(item, model):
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
    """Its fingerprints say nothing today, so its solutions are tried against the rules."""
    header = item.header()
    if "fingerprint" not in header or "codec" in header:
        return None
    is_migrated = model.is_stored_by_first_release()
    if not is_migrated and model.codec.grows:
        return None
    build = functools.partial(_rebuilt, model, is_migrated=is_migrated)
    found = replace(item, fingerprint=header["fingerprint"]).load(build)
    if not found or found.opening.upper.shape[1] != model.seats:
        return None
    if not is_migrated:
        return found if still_holds(found) else None
    opening = chances_at(found, model.opening()[None])
    room = 2 * found.anywhere.margin * scale_of(opening)
    return (
        found
        if np.abs(opening - found.opening.middle).max() <= room
        or found.are_guarantees(found.opening.middle)
        else None
    )


def _save(solution: Solution) -> None:
    header = {
        "interests": solution.interests,
        "accuracy": asdict(solution.accuracy),
        "anywhere": asdict(solution.anywhere),
        "states": solution.states,
        "seconds": solution.seconds,
        "codec": solution.model.codec.runs,
        "limits": solution.model.limits.tolist(),
        "is_migrated": solution.is_migrated,
        "is_by_turn": solution.is_by_turn,
    }
    arrays = {
        "opening_lower": solution.opening.lower,
        "opening_upper": solution.opening.upper,
        "keys": solution.keys,
        "upper": solution.bounds.upper,
        "gains": solution.gains,
        "doubts": solution.doubts,
        "override_keys": solution.override_keys,
        "override_choice": solution.override_choice,
    }
    header["has_no_width"] = np.array_equal(solution.bounds.floor, solution.bounds.upper)  # type: ignore[arg-type]
    if solution.bounds.floor is not None and not header["has_no_width"]:
        arrays["lower"] = solution.bounds.floor
    item_for(solution.model).save(header, arrays)


def fetch_all(models: Sequence[Model]) -> list[tuple[Solution, bool]]:
    """Like `fetch`, solving as many side by side as the cores and half of the memory allow."""
    found: dict[int, tuple[Solution, bool]] = {}
    sizes = [0 if is_stored(model) else model.size for model in models]
    lacking = sum(size > 0 for size in sizes)
    fitting = spare_bytes() / 2 / bytes_for(max(sizes)) if lacking > 1 else 1

    def work(turn: int, number: int) -> None:
        with part(turn, len(models)):
            found[number] = fetch(models[number])

    largest_first = sorted(range(len(models)), key=lambda number: -sizes[number])
    jobs = [functools.partial(work, *job) for job in enumerate(largest_first)]
    side_by_side(jobs, max(1, int(min(thread_count(), lacking, fitting))))
    return [found[number] for number in range(len(models))]


def _rebuilt(
    model: Model, header: Header, arrays: dict[str, Any], is_migrated: bool = False
) -> Solution:
    def in_order(name: str) -> tuple[Ints, Ints | slice]:
        stored = arrays[name]
        keys = (
            model.from_first_release(stored)
            if is_migrated
            else model.keys_from(header.get("codec"), stored)
        )
        return (keys, slice(None)) if keys is stored else np.unique(keys, return_index=True)

    (keys, rows), (override_keys, overrides) = in_order("keys"), in_order("override_keys")
    if header.get("limits"):
        model.limits = np.array(header["limits"], np.int64)
    gains, doubts = (arrays.get(name, np.empty(0, np.float32)) for name in ("gains", "doubts"))
    return Solution(
        model,
        Interests(header.get("interests", usual_interests(model))),
        opening=Bounds(arrays["opening_upper"], arrays["opening_lower"]),
        keys=keys,
        bounds=Bounds(
            arrays["upper"], arrays.get("upper" if header.get("has_no_width") else "lower")
        )[rows],
        gains=gains[rows] if len(gains) else gains,
        override_keys=override_keys,
        override_choice=arrays["override_choice"][overrides],
        accuracy=Accuracy(**header["accuracy"]),
        anywhere=Accuracy(**header["anywhere"]),
        states=header["states"],
        seconds=header["seconds"],
        doubts=doubts[rows] if len(doubts) else doubts,
        is_migrated=header.get("is_migrated", is_migrated),
        is_by_turn=header.get("is_by_turn", False),
    )
