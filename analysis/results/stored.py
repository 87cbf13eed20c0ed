"""Keeping the results of passes over a whole game in the store, beside the solutions."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from oddsmith.solver.description.base import BaseGame
from oddsmith.solver.description.settings import Values
from oddsmith.solver.jit.fingerprint import package_fingerprint
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.store.items import Item

if TYPE_CHECKING:
    import pandas as pd


def pass_item(game: BaseGame, settings: Values, holds: str) -> Item:
    """A result depends on strategies and definitions as well as on rules, so on all our code."""
    code = package_fingerprint("solver", "analysis") + (game.edition.key() if game.edition else "")
    return Item(game.name, settings, code, holds)


def kept(item: Item | None, compute: Callable[[], tuple[Any, Accuracy]]) -> tuple[Any, Accuracy]:
    """A result that JSON can hold, from the store if it is there. With no item, it is not kept."""
    found = item and item.load(lambda header, _: (header["result"], Accuracy(**header["accuracy"])))
    if not found:
        found = compute()
        if item:
            item.save({"result": found[0], "accuracy": asdict(found[1])}, {}, compress=True)
    return found


def columns_of(table: "pd.DataFrame") -> dict[Any, Any]:
    """A table as JSON can hold it."""
    return table.astype(object).where(table.notna(), None).to_dict("list")
