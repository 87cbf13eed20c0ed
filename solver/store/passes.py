"""Keeping the results of passes over a whole game in the store, beside the solutions."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from oddsmith.solver.engine.model.programs import lessons_for
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.jit.fingerprint import fingerprint, package_fingerprint
from oddsmith.solver.store.items import Item


def pass_item(game: DiceGame, settings: Values, holds: str) -> Item:
    """Return the place in the store for the result of a pass over a game.

    A result depends on strategies and definitions as well as on rules, so on all our code.
    """
    code = package_fingerprint("solver", "analysis")
    if game.source:
        setups = [setup.settings for setup in game.setups(settings)]
        is_unsure = any(lessons_for(game, own).reads_the_outside for own in setups)
        code += game.code._replace(is_complete=game.code.is_complete and not is_unsure).key()
        code += fingerprint([*map(game.opening_key, setups)]).digest
    return Item(game.name, settings, code, holds, game.file)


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
