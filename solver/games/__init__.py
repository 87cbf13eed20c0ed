"""The registry of games. Each built-in one is a folder whose `guide` defines `GAME`."""

import functools
import importlib
import os
from pathlib import Path

from oddsmith.solver.language.game import DiceGame, described, game_of
from oddsmith.solver.language.game_files import is_file_name, load
from oddsmith.solver.language.rules.base import Rules
from oddsmith.solver.runtime.errors import OddsmithError, quote, unknown
from oddsmith.solver.runtime.parsing import tidy

VERSIONS = {
    "halloween": 1,
    "skulduggery": 1,
    "saebel": 1,
    "microbin": 1,
    "seven-skulls": 1,
    "pig": 1,
}
"""Raise a game's version whenever its rules, fields or features change."""
NAMES = tuple(VERSIONS)


def find(name: "str | os.PathLike[str] | type[Rules] | DiceGame") -> DiceGame:
    """Return the game with this name, alias or title, or in this file.

    Only its rules are imported.
    """
    if isinstance(name, type) and issubclass(name, Rules):
        return described(name)
    if isinstance(name, DiceGame):
        return name.refreshed()
    if is_file_name(name):
        return load(Path(name))
    if tidy(name) in NAMES:
        return _built_in(tidy(name))
    for game in every():
        if game.answers_to(name):
            return game
    if Path(f"{name}.py").name == f"{name}.py" and os.path.exists(f"{name}.py"):  # noqa: PTH110
        raise OddsmithError(f"unknown game {quote(name)}: for your own, give its file, {name}.py")
    raise unknown("game", str(name), NAMES)


@functools.cache
def _built_in(name: str) -> DiceGame:
    game = importlib.import_module(f"{__name__}.{name.replace('-', '_')}.guide").GAME
    return game_of(game, name, VERSIONS[name])


def every() -> list[DiceGame]:
    return [find(name) for name in NAMES]
