"""Converting a solution of Seven Skulls from the time when it had a solver of its own.

That kept a table `before-N` the roll and tables `after-N-BLOCK` for each of the first player's
stacks N. Their rows are the actions in the order of a walk from the root. Hands and rolls went by
their dice from the highest, and a block had sixteen rolls with their hands in order of score.
"""

import functools
from typing import Any

import numpy as np

from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import History, Paths, frequencies, table_of
from oddsmith.solver.secrets.solving.profiles import Strategy, chances_of, values_of
from oddsmith.solver.secrets.trees.nodes import Node
from oddsmith.solver.secrets.trees.stages import Stage
from oddsmith.solver.store import archive
from oddsmith.solver.store.items import Item

_GAME, _MARK, _BLOCK = "seven-skulls", "first_player", 16
Converted = tuple[Strategy, Floats, Accuracy, float]


def is_earlier(item: Item) -> bool:
    """Say whether the store has a solution of that time in an item's place."""
    return item.game == _GAME and archive.has(item.path, _MARK)


def migrated(model: SecretModel) -> Converted | None:
    """Return the strategy, the values, the accuracy and the seconds of such a solution."""
    if model.game.name != _GAME:
        return None
    stacks = model.settings["coins"]
    total = sum(stacks) if model.is_match else 2 * min(stacks)
    item = Item(_GAME, {**model.settings, "coins": (total - total // 2, total // 2)}, "")
    if not is_earlier(item) or Accuracy(**item.header()["accuracy"]).margin > model.tolerance:
        return None
    return Item(_GAME, item.rules, item.header()["fingerprint"]).load(
        functools.partial(_converted, model)
    )


def _converted(model: SecretModel, header: archive.Header, arrays: dict[str, Any]) -> Converted:
    network, by_coins, tables = model.network, dict[int, Floats](), {}
    for stage in network.stages.values():
        stacks = model.states.fields_at(stage.state)["stack"]
        coins = stacks[stage.first_seat] if model.is_match else min(stacks)
        if coins not in by_coins:
            table = table_of(stage, functools.partial(_shares, arrays, coins, _rows_of(stage)))
            by_coins[coins] = table.astype(arrays[f"after-{coins}-0"].dtype)
        tables[stage] = by_coins[coins]
    chances = chances_of(network, [Strategy(tables, network.even)] * 2)
    accuracy = Accuracy(**header["accuracy"])
    return Strategy(tables, chances), values_of(network, chances), accuracy, header["seconds"]


def _rows_of(stage: Stage) -> dict[History, int]:
    rows, counts = {}, [0, 0]

    def visit(node: Node, history: History) -> None:
        if node.actions:
            rows[history] = counts[bool(node.under)]
            counts[bool(node.under)] += len(node.actions)
        for edge in node.edges:
            move = () if edge.action is None else ((node.mover, node.actions[edge.action]),)
            visit(edge.child, history + move)

    visit(stage.root, ())
    return rows


def _places(throws: Any) -> Ints:
    """Return the place of each throw among them all, by its dice from the highest."""
    return np.argsort(np.lexsort(np.array([sights[0].value for sights in throws]).T))


def _shares(arrays: dict[str, Any], coins: int, rows: dict[History, int], paths: Paths) -> Floats:
    node, firsts = paths.node, np.array([rows[one] for one in paths.histories])[paths.history]
    own, hands = firsts[:, None] + np.arange(len(node.actions)), _places(node.holdings[node.mover])
    if not node.under:
        return frequencies(arrays[f"before-{coins}"][own][..., hands], node.even)
    blocks, lanes = np.divmod(_places(node.under.sights)[paths.board], _BLOCK)
    by_score = np.argsort(
        np.argsort(node.under.ranks[node.mover][paths.board] * len(hands) + hands)
    )
    weights = np.zeros((*own.shape, len(hands)))
    for block in np.unique(blocks).tolist():
        some = blocks == block
        columns = by_score[some] * _BLOCK + lanes[some, None]
        weights[some] = arrays[f"after-{coins}-{block}"][own[some, :, None], columns[:, None]]
    return frequencies(weights, node.even)
