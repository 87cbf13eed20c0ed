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
from oddsmith.solver.language.machine.variables import DICE
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.runtime.accuracy import ESTIMATED, Accuracy
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.fingerprint import package_fingerprint
from oddsmith.solver.runtime.memory import spare_bytes
from oddsmith.solver.runtime.progress import part, side_by_side
from oddsmith.solver.runtime.threads import thread_count
from oddsmith.solver.store.archive import Header
from oddsmith.solver.store.items import Item
from oddsmith.solver.store.migration import (
    converted,
    first_word,
    from_first_keys,
    has_first_keys,
    needs_converting,
    still_holds,
    stored_as,
    words_of_keys,
)


def solution_key(model: Model) -> str:
    """Return a hash that changes whenever a solution of this model could stop being right.

    The layout of a state counts too, so that no other compiler's keys are taken for these.
    """
    game, program = model.game, model.program
    layout: object = (*program.forms,)
    if not program.replay:
        layout = [
            [
                (
                    one.form,
                    one.cells,
                    (*map(first_word, one.words),),
                    one.form == DICE and one.among,
                )
                for one in stop.held
            ]
            for stop in program.stops
        ]
    facts = game.key, spelled(stored_as(game, model.settings)), model.width, layout
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _item(model: Model) -> Item:
    game = model.game
    item = Item(game.name, stored_as(game, model.settings), "", file=game.file)
    # Taking the key compiles the rules, so a built-in game waits until it has one to compare with.
    return (
        replace(item, fingerprint=solution_key(model), program=model.identity)
        if game.source
        else item
    )


def is_stored(model: Model) -> bool:
    """Say whether the store has a solution that will serve."""
    if "fingerprint" not in (header := (item := _item(model)).header()):
        return False
    return has_first_keys(model, header) or replace(item, fingerprint=solution_key(model)).may_be(
        header
    )


def stored_states(model: Model) -> int:
    """Return how many states the model has, which may take a solve."""
    return _item(model).header()["states"] if is_stored(model) else solution_of(model).states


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
    item = replace(_item(model), fingerprint=solution_key(model))
    header = item.header()
    readable = (
        replace(item, fingerprint=header["fingerprint"]) if has_first_keys(model, header) else item
    )
    found = readable.load(functools.partial(_rebuilt, model))
    if found and needs_converting(header):
        found = converted(found)
    elif found and header.get("program", "") != item.program:
        found = found if still_holds(found) else None
    elif found:
        return found, True
    if found:
        _save(item, found)
        return found, True
    # Saved work is of no use to an engine that orders the states otherwise.
    code = item.fingerprint + item.program + package_fingerprint("solver")
    unfinished = Item(model.game.name, model.settings, code, "unfinished solve", model.game.file)
    model.announced = 1 + 1.5 * model.size if model.game.source else 0
    try:
        solution = solve(model, Savepoint(unfinished))
    finally:
        model.announced = 0
    # Solving may have shown that the rules read a file.
    _save(replace(item, program=item.program and model.identity), solution)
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
        "keys": _stored_keys(solution, solution.keys),
        "upper": solution.bounds.upper,
        "gains": solution.gains,
        "doubts": solution.doubts,
        "override_keys": _stored_keys(solution, solution.override_keys),
        "override_choice": solution.override_choice,
    }
    header["has_no_width"] = np.array_equal(solution.bounds.floor, solution.bounds.upper)  # type: ignore[arg-type]
    if solution.bounds.floor is not None and not header["has_no_width"]:
        arrays["lower"] = solution.bounds.floor
    if replay := solution.model.program.replay:
        from oddsmith.solver.language.replayer.book import book_of

        arrays["book"] = np.frombuffer(book_of(replay.replayer), np.uint8)
    item.save(header, arrays)


def _stored_keys(solution: Solution, keys: Ints) -> Ints:
    """The key of a wide state means nothing to another process, so its words are kept."""
    codec = solution.model.codec
    return codec.words_of(keys) if codec.is_wide else keys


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


def _own_keys(model: Model, header: Header, keys: Ints, renumbered: Any) -> Ints:
    """Return some stored keys as this model's codec has them."""
    if has_first_keys(model, header):
        return from_first_keys(model, keys)
    theirs = Codec(model.game.name, model.width, header["codec"])
    # A model that has not needed a codec yet takes this one.
    own = vars(model).setdefault("codec", theirs)
    if not (renumbered or theirs.is_wide) and own.runs[: len(theirs.runs)] == theirs.runs:
        return keys
    states = theirs.unpack(theirs.keys_of(words_of_keys(header, keys)))
    return own.pack(renumbered(states) if renumbered else states)


def _rebuilt(model: Model, header: Header, arrays: dict[str, Any]) -> Solution:
    renumbered = None
    if replay := model.program.replay:
        from oddsmith.solver.language.replayer.book import translation

        renumbered = translation(replay.replayer, arrays["book"].tobytes())

    def in_order(name: str) -> tuple[Ints, Ints | slice]:
        keys = _own_keys(model, header, arrays[name], renumbered)
        return (keys, slice(None)) if keys is arrays[name] else np.unique(keys, return_index=True)

    (keys, rows), (override_keys, overrides) = in_order("keys"), in_order("override_keys")
    if header.get("limits"):
        model.limits = np.array(header["limits"], np.int64)
    if header["accuracy"]["kind"] == ESTIMATED.kind:
        model.tail_range = None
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
