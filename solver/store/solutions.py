"""Solutions in the store."""

import contextlib
import functools
import hashlib
import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.forecast import WORTH_SAYING, forecast
from oddsmith.solver.engine.exact.optimal import Interests, usual_interests
from oddsmith.solver.engine.exact.savepoint import Savepoint
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.exact.solving import solve
from oddsmith.solver.engine.graph.memory import bytes_for
from oddsmith.solver.engine.model.codec import Codec
from oddsmith.solver.engine.model.model import Model, models_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.fingerprint import package_fingerprint
from oddsmith.solver.runtime.memory import spare_bytes
from oddsmith.solver.runtime.progress import part, side_by_side
from oddsmith.solver.runtime.threads import thread_count
from oddsmith.solver.store.archive import Header
from oddsmith.solver.store.items import Item
from oddsmith.solver.store.migration import (
    converted,
    from_first_keys,
    has_first_keys,
    keep_step_form_solution,
    needs_converting,
    stored_as,
)


def solution_key(model: Model) -> str:
    """Return a hash that changes whenever a solution of this model could stop being right.

    The layout of a state counts too, so that no other compiler's keys are taken for these.
    """
    held = [
        [(one.form, one.cells, one.words, one.form == "dice" and one.among) for one in stop.held]
        for stop in model.program.stops
    ]
    facts = model.game.key, spelled(stored_as(model.game, model.settings)), model.width, held
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _item(model: Model, key: str) -> Item:
    return Item(model.game.name, stored_as(model.game, model.settings), key)


def is_stored(model: Model) -> bool:
    """Say whether the store has a solution that will serve."""
    header = _item(model, "").header()
    # Taking the key compiles the rules, so it waits until there is one to compare it with.
    if "fingerprint" not in header:
        return False
    return has_first_keys(model, header) or header["fingerprint"] == solution_key(model)


def stored_states(model: Model) -> int:
    """Return how many states the model has, which may take a solve."""
    return _item(model, "").header()["states"] if is_stored(model) else solution_of(model).states


def unsolved(game: DiceGame, settings: Values) -> list[Model]:
    """Return the models of those set-ups that the store lacks."""
    return [model for model in models_of(game, settings) if not is_stored(model)]


def announce(lacking: Sequence[Model], least_seconds: float = WORTH_SAYING) -> None:
    """Say what solving some models will take, if that is long enough to matter."""
    if (expected := forecast(lacking)).states and expected.seconds >= least_seconds:
        name = lacking[0].game.name
        logging.getLogger("oddsmith").info("Solving %s exactly: %s.", name, expected)


def solution_of(model: Model) -> Solution:
    """Return the model's solution, and say so first if that takes a long solve."""
    announce([] if is_stored(model) else [model])
    return fetch(model)[0]


def fetch(model: Model) -> tuple[Solution, bool]:
    """Return the model's solution, solved and stored if need be, and whether it was stored."""
    model = model.to_solve
    item = _item(model, solution_key(model))
    header = item.header()
    readable = (
        replace(item, fingerprint=header["fingerprint"]) if has_first_keys(model, header) else item
    )
    found = readable.load(functools.partial(_rebuilt, model))
    if found and needs_converting(header) and (found := converted(found)):
        _save(item, found)
    if found:
        return found, True
    # Saved work is of no use to an engine that orders the states otherwise.
    code = item.fingerprint + package_fingerprint("solver")
    unfinished = Item(model.game.name, model.settings, code, "unfinished solve")
    solution = solve(model, Savepoint(unfinished))
    keep_step_form_solution(item, header)
    _save(item, solution)
    with contextlib.suppress(OSError):
        unfinished.path.unlink()
    return solution, False


def _save(item: Item, solution: Solution) -> None:
    header = {
        "interests": solution.interests,
        "accuracy": asdict(solution.accuracy),
        "anywhere": asdict(solution.anywhere),
        "states": solution.states,
        "seconds": solution.seconds,
        "codec": solution.model.codec.runs,
        "limits": solution.model.limits.tolist(),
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
    item.save(header, arrays)


def fetch_all(models: Sequence[Model]) -> list[tuple[Solution, bool]]:
    """Do what `fetch` does for many models, solving as many side by side as the cores and half of
    the memory allow.
    """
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


def _own_keys(model: Model, header: Header, keys: Ints) -> Ints:
    """Return some stored keys as this model's codec has them."""
    if has_first_keys(model, header):
        return from_first_keys(model, keys)
    theirs = Codec(model.game.name, model.width, header["codec"])
    # A model that has not needed a codec yet takes this one.
    own = vars(model).setdefault("codec", theirs)
    return keys if own.runs[: len(theirs.runs)] == theirs.runs else own.pack(theirs.unpack(keys))


def _rebuilt(model: Model, header: Header, arrays: dict[str, Any]) -> Solution:
    def in_order(name: str) -> tuple[Ints, Ints | slice]:
        keys = _own_keys(model, header, arrays[name])
        return (keys, slice(None)) if keys is arrays[name] else np.unique(keys, return_index=True)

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
        is_by_turn=header.get("is_by_turn", False),
    )
