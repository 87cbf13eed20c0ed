"""A game as plain data, from which another process or machine makes the very same game."""

import sys
from pathlib import Path
from typing import Any

from oddsmith.solver import games
from oddsmith.solver.language import game_files
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.jit.fingerprint import package_fingerprint

Parcel = dict[str, Any]


def packed(game: DiceGame) -> Parcel:
    """Return a game as plain data that can be sent to a worker."""
    parcel = {"code": package_fingerprint("solver", "analysis"), "name": game.name}
    if not game.source:
        return parcel
    file, texts = game_files.texts_of(game)
    own = {"file": file, "texts": texts, "edition": game.code.digest}
    return parcel | own | {"python": _python()}


def unpacked(parcel: Parcel) -> DiceGame:
    """Make the game of a parcel again, and refuse it if it would not be the very same."""
    if parcel["code"] != package_fingerprint("solver", "analysis"):
        raise OddsmithError("the worker has another version of Oddsmith: install the same one")
    if "file" not in parcel:
        return games.find(parcel["name"])
    if parcel["python"] != _python():
        raise OddsmithError(f"the worker has Python {_python()}: give it {parcel['python']}")
    game = game_files.load(Path(parcel["file"]), parcel["texts"])
    if not game.source or game.code.digest != parcel["edition"]:
        raise OddsmithError(
            f"{parcel['name']} makes other rules on the worker: give it the same data files and "
            "packages, and change nothing in the game after loading it"
        )
    return game


def _python() -> str:
    return f"{sys.version_info.major}.{sys.version_info.minor}"
