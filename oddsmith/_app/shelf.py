"""The games that are served, each under a name that is safe in an address."""

import ast
import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from oddsmith.solver import games
from oddsmith.solver.language.game_files import is_file_name
from oddsmith.solver.language.guide.manual import Manual, manual_from
from oddsmith.solver.runtime.user_files import read_source

_TAKEN = ("dice", "jobs", "pages", "assets")


class Shelved(NamedTuple):
    """This is a game as the server knows it. The server never runs a user's file itself."""

    address: str
    """This is what a command calls the game."""
    title: str
    summary: str
    file: Path | None = None


def shelf_of(named: Sequence[str]) -> dict[str, Shelved]:
    """Return the games that were named, and then the rest of the built-in ones."""
    found: dict[str, Shelved] = {}
    for name in (*named, *games.NAMES):
        if not is_file_name(name):
            game = games.find(name)
            found.setdefault(game.name, Shelved(game.name, game.manual.title, game.manual.summary))
            continue
        manual = _manual_of(path := Path(name).expanduser())
        if all(one.file != path.resolve() for one in found.values()):
            key = re.sub(r"[^a-z0-9]+", "-", path.stem.lower()).strip("-") or "game"
            while key in (*found, *games.NAMES, *_TAKEN):
                key = f"my-{key}"
            found[key] = Shelved(name, manual.title, manual.summary or path.name, path.resolve())
    return found


def _manual_of(path: Path) -> Manual:
    """Read a file's first docstring. One that is not Python yet is served too, to show why."""
    text, parts = read_source(path), list[ast.Module | ast.ClassDef]()
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        tree = ast.parse(text)
        parts = [tree, *(one for one in tree.body if isinstance(one, ast.ClassDef))]
    return manual_from(path.stem, next(filter(None, map(ast.get_docstring, parts)), ""))
