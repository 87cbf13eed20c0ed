"""The registry of games. Each is a module that defines `GAME`: one named here, or a user's."""

import functools
import importlib
import os
from pathlib import Path

from oddsmith.solver.compiled.game import described, game_of
from oddsmith.solver.description.betting import BettingGame
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.games.game_files import is_file_name, load
from oddsmith.solver.reading.parsing import tidy
from oddsmith.solver.rules.base import Rules
from oddsmith.solver.runtime.errors import OddsmithError, quote, unknown

NAMES = ("halloween", "skulduggery", "saebel", "microbin", "seven-skulls", "pig")

AnyGame = DiceGame | BettingGame


def find(name: "str | os.PathLike[str] | type[Rules] | AnyGame") -> AnyGame:
    """The game with this name, alias or title, or in this file. Only its rules are imported."""
    if isinstance(name, type) and issubclass(name, Rules):
        return described(name)
    if isinstance(name, AnyGame):
        return name.refreshed() if isinstance(name, DiceGame) else name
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
def _built_in(name: str) -> AnyGame:
    game = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").GAME
    return game_of(game, name) if isinstance(game, type) else game


def every() -> list[AnyGame]:
    return [find(name) for name in NAMES]
