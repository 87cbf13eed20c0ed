"""A game as plain data, from which another process or machine makes the very same game."""

import sys
from pathlib import Path
from typing import Any

from oddsmith.solver import games
from oddsmith.solver.games import game_files
from oddsmith.solver.jit.fingerprint import package_fingerprint
from oddsmith.solver.runtime.errors import OddsmithError

Parcel = dict[str, Any]


def packed(game: games.AnyGame) -> Parcel:
    parcel = {"code": package_fingerprint("solver", "analysis"), "name": game.name}
    if not game.edition:
        return parcel
    file, texts = game_files.texts_of(game)
    own = {"file": file, "texts": texts, "edition": game.edition.digest}
    return parcel | own | {"python": _python()}


def unpacked(parcel: Parcel) -> games.AnyGame:
    if parcel["code"] != package_fingerprint("solver", "analysis"):
        raise OddsmithError("the worker has another version of Oddsmith: install the same one")
    if "file" not in parcel:
        return games.find(parcel["name"])
    if parcel["python"] != _python():
        raise OddsmithError(f"the worker has Python {_python()}: give it {parcel['python']}")
    game = game_files.load(Path(parcel["file"]), parcel["texts"])
    if not game.edition or game.edition.digest != parcel["edition"]:
        raise OddsmithError(
            f"{parcel['name']} makes other rules on the worker: give it the same data files and "
            "packages, and change nothing in the game after loading it"
        )
    return game


def _python() -> str:
    return f"{sys.version_info.major}.{sys.version_info.minor}"
