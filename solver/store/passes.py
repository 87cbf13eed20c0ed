"""Keeping the results of passes over a whole game in the store, beside the solutions."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from oddsmith.solver.language.base_game import BaseGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.jit.fingerprint import package_fingerprint
from oddsmith.solver.store.items import Item


def pass_item(game: BaseGame, settings: Values, holds: str) -> Item:
    """Return the place in the store for the result of a pass over a game.

    A result depends on strategies and definitions as well as on rules, so on all our code.
    """
    code = package_fingerprint("solver", "analysis") + (game.source.key() if game.source else "")
    return Item(game.name, settings, code, holds)


def kept(item: Item | None, compute: Callable[[], tuple[Any, Accuracy]]) -> tuple[Any, Accuracy]:
    """Return a result that JSON can hold, from the store if it is there.

    With no item, it is not kept.
    """
    found = item and item.load(lambda header, _: (header["result"], Accuracy(**header["accuracy"])))
    if not found:
        found = compute()
        if item:
            item.save({"result": found[0], "accuracy": asdict(found[1])}, {}, compress=True)
    return found
