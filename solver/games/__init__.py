"""The registry of games. Each is a module, named here, that defines `GAME`."""

import importlib

from solver.description.betting import BettingGame
from solver.description.game import Game
from solver.description.parsing import tidy
from solver.errors import unknown

NAMES = ("halloween", "skulduggery", "saebel", "microbin", "seven-skulls", "pig")

AnyGame = Game | BettingGame


def find(name: str) -> AnyGame:
    """The game with this name, alias or title. Given its name, only its rules are imported."""
    if tidy(name) in NAMES:
        return importlib.import_module(f"{__name__}.{tidy(name).replace('-', '_')}").GAME
    for game in every():
        if game.answers_to(name):
            return game
    raise unknown("game", name, NAMES)


def every() -> list[AnyGame]:
    return [find(name) for name in NAMES]
