"""The solution store: solve once, answer many times.

A file is named by its game and settings, and its header holds a fingerprint of the rules. Files
are replaced whole, so processes can share a store without locks: at worst two solve the same game.
"""

import functools
import glob
import hashlib
import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.files import UNFINISHED, remove_abandoned, store_folder
from oddsmith.solver.runtime.jit.fingerprint import package_fingerprint
from oddsmith.solver.store import archive

SOLUTION = "solution"
Kept = TypeVar("Kept")

_log = logging.getLogger("oddsmith")
_OURS = re.compile(rf"(.+)-[0-9a-f]{{16}}\.solution\.npz(\.[0-9a-f]+{re.escape(UNFINISHED)})?")


@dataclass(frozen=True)
class Entry:
    """One file in the store. If it cannot be used, `problem` says why."""

    game: str
    rules: dict[str, Any]
    holds: str
    states: int | None
    bytes: int
    path: Path
    problem: str | None


@dataclass(frozen=True)
class Item:
    """Something that the store may hold: a solution, or the result of a pass over one."""

    game: str
    rules: Values
    fingerprint: str
    holds: str = SOLUTION
    file: str = ""
    """That of a user's game. Two files of one name each have their own place."""
    program: str = ""
    """For a user's game: a hash of the program that its rules were made into."""

    @functools.cached_property
    def path(self) -> Path:
        """The usual place, unless another file has that for other rules."""
        name = spelled(self.rules) + ("" if self.holds == SOLUTION else f" {self.holds}")
        usual, own = (self._path_for(name + more) for more in ("", self._owner))
        if not self.file or own.exists():
            return own
        header = _header_at(usual)
        is_ours = header.get("owner", not header and self._owner) == self._owner
        is_alike = header.get("program", self.program) == self.program
        return usual if is_ours or (is_alike and self.may_be(header)) else own

    def _path_for(self, name: str) -> Path:
        return store_folder() / f"{self.game}-{_digest(name)}.solution.npz"

    @property
    def _owner(self) -> str:
        return self.file and _digest(os.path.realpath(self.file))

    def twins(self, array: str) -> Iterator["Item"]:
        """Yield this, and then the same game's items that hold the same under other settings.

        Only those with an `array` of some name are looked at, as other headers can be long.
        """
        yield self
        for path in sorted(store_folder().glob(f"{glob.escape(self.game)}-*.solution.npz")):
            header = _header_at(path) if path != self.path and archive.has(path, array) else {}
            if self.may_be(header) and header.get("holds") == self.holds:
                twin = replace(self, rules=header["rules"])
                vars(twin)["path"] = path
                yield twin

    def header(self) -> archive.Header:
        """Empty if there is none to read."""
        return _header_at(self.path)

    def may_be(self, header: archive.Header) -> bool:
        """Say whether a header may be for these rules. Another version makes other programs."""
        is_comparable = self.program and header.get("compiler") == package_fingerprint("solver")
        is_edited = is_comparable and header.get("program") != self.program
        return header.get("fingerprint") == self.fingerprint and not is_edited

    def load(
        self,
        build: Callable[[archive.Header, dict[str, Any]], Kept],
        wanted: Callable[[str], bool] = lambda name: True,
    ) -> Kept | None:
        """What `build` makes of the header and the `wanted` arrays, if they are fit to use."""
        try:
            header, arrays = archive.read(self.path, wanted)
            if not self.may_be(header):
                if self.holds != SOLUTION:
                    return None
                raise archive.Unusable("outdated, as the rules have changed")
            try:
                return build(header, arrays)
            except (KeyError, TypeError) as error:
                raise archive.Unusable("damaged") from error
        except FileNotFoundError:
            pass
        except archive.Unusable as why:
            _log.warning("The stored %s of %s is %s; solving it again.", self.holds, self.game, why)
        return None

    def save(
        self, header: archive.Header, arrays: Mapping[str, Any], compress: bool = False
    ) -> None:
        own = {"game": self.game, "rules": dict(self.rules), "fingerprint": self.fingerprint}
        own |= {"owner": self._owner} if self.file else {}
        if self.program:
            own |= {"program": self.program, "compiler": package_fingerprint("solver")}
        try:
            archive.write(self.path, own | {"holds": self.holds} | header, arrays, compress)
        except OSError as error:
            _log.warning(
                "Could not keep the solution in %s (%s); set ODDSMITH_CACHE to a writable folder.",
                self.path.parent,
                error.strerror,
            )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _header_at(path: Path) -> archive.Header:
    try:
        return archive.read(path, lambda name: False)[0]
    except (FileNotFoundError, archive.Unusable):
        return {}


def entries() -> list[Entry]:
    """List the files in the store."""
    folder = store_folder()
    try:
        paths = sorted(folder.iterdir()) if folder.exists() else []
    except OSError as error:
        raise OddsmithError(
            f"cannot read the store {folder} ({error.strerror}): set ODDSMITH_CACHE to a folder"
        ) from None
    return [entry for path in paths if (entry := _entry(path))]


def remove(doomed: list[Entry]) -> None:
    """Remove some files from the store, and any drafts that were abandoned there."""
    remove_abandoned(store_folder())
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
            header, _ = archive.read(path, lambda name: False)
    except FileNotFoundError:
        return None
    except archive.Unusable as why:
        problem = str(why)
    rules, holds = header.get("rules", {}), header.get("holds", SOLUTION)
    return Entry(name[1], rules, holds, header.get("states"), size, path, problem)
