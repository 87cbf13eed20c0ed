"""The solution store: solve once, answer many times.

A file is named by its game and settings, and its header holds a fingerprint of the rules. Files
are replaced whole, so processes can share a store without locks: at worst two solve the same game.
"""

import hashlib
import logging
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from solver import archive
from solver.accuracy import Accuracy
from solver.description.model import Model
from solver.description.settings import spelled
from solver.engine.bounds import Bounds
from solver.engine.solution import Solution
from solver.engine.solve import solve
from solver.errors import OddsmithError
from solver.files import UNFINISHED, store_folder

_log = logging.getLogger("oddsmith")
_OURS = re.compile(rf"(.+)-[0-9a-f]{{16}}\.solution\.npz(\.[0-9a-f]+{re.escape(UNFINISHED)})?")


@dataclass(frozen=True)
class Entry:
    """One file in the store. If it cannot be used, `problem` says why."""

    game: str
    rules: dict[str, Any]
    states: int | None
    bytes: int
    path: Path
    problem: str | None


def path_for(model: Model) -> Path:
    digest = hashlib.sha256(spelled(model.settings).encode()).hexdigest()[:16]
    return store_folder() / f"{model.game.name}-{digest}.solution.npz"


def fetch(model: Model) -> tuple[Solution, bool]:
    """The model's solution, solved and stored if need be, and whether it was in the store."""
    path = path_for(model)
    try:
        return _load(model, path), True
    except FileNotFoundError:
        pass
    except archive.Unusable as why:
        _log.warning("The stored solution of %s is %s; solving it again.", model.game.name, why)
    solution = solve(model)
    try:
        _save(solution, path)
    except OSError as error:
        _log.warning(
            "Could not keep the solution in %s (%s); set ODDSMITH_CACHE to a writable folder.",
            path.parent,
            error.strerror,
        )
    return solution, False


def entries() -> list[Entry]:
    folder = store_folder()
    try:
        paths = sorted(folder.iterdir()) if folder.exists() else []
    except OSError as error:
        raise OddsmithError(
            f"cannot read the store {folder} ({error.strerror}): set ODDSMITH_CACHE to a folder"
        ) from None
    return [entry for path in paths if (entry := _entry(path))]


def remove(doomed: list[Entry]) -> None:
    for entry in doomed:
        try:
            entry.path.unlink(missing_ok=True)
        except OSError as error:
            raise OddsmithError(
                f"cannot remove {entry.path} ({error.strerror}): check its folder's permissions"
            ) from None


def _entry(path: Path) -> Entry | None:
    if not (name := _OURS.fullmatch(path.name)):
        return None
    header: archive.Header = {}
    problem = "unfinished" if name[2] else None
    try:
        size = path.stat().st_size
        if not problem:
            header, _ = archive.read(path, header_only=True)
    except FileNotFoundError:
        return None
    except archive.Unusable as why:
        problem = str(why)
    return Entry(name[1], header.get("rules", {}), header.get("states"), size, path, problem)


def _save(solution: Solution, path: Path) -> None:
    model = solution.model
    header = {
        "game": model.game.name,
        "rules": dict(model.settings),
        "fingerprint": model.fingerprint,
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
    archive.write(path, header, arrays)


def _load(model: Model, path: Path) -> Solution:
    header, arrays = archive.read(path)
    if header.get("fingerprint") != model.fingerprint:
        raise archive.Unusable("outdated, as the rules have changed")
    try:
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
    except (KeyError, TypeError) as error:
        raise archive.Unusable("damaged") from error
