"""Breaking ties by the options' names, so that the order in which rules list them does not show."""

import re
from typing import Any

import numpy as np

from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.play.strategies.leanings import Board
from oddsmith.solver.play.strategies.pieces import decisions_in
from oddsmith.solver.play.strategies.stakes import stops
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.progress import each_at_once


def tied_by_name(board: Board, best: Ints) -> Ints:
    """Return best play in which a tie goes to stopping, and otherwise to the first name."""
    graph, choice = board.graph, best.copy()

    def settle(nodes: Ints) -> None:
        edges, owner = graph.edges_of(nodes)
        ranks = _ranks(board.model, graph.kinds.label[graph.links.kind[edges]])
        is_out_of_order = np.zeros(len(nodes), np.bool_)
        is_out_of_order[owner[1:][(np.diff(ranks) < 0) & (np.diff(owner) == 0)]] = True
        if is_out_of_order.any():
            options = board.options(nodes[is_out_of_order])
            ranks = np.where(options.loss == 0, ranks[is_out_of_order[owner]], np.inf)
            first = np.minimum.reduceat(ranks, options.starts)
            options.choose_first(ranks == first[options.owner], choice)

    _ = [*each_at_once(settle, decisions_in(graph))]
    return choice


def _ranks(model: Model, labels: Ints) -> Any:
    stopping = stops(model)

    def key(label: int) -> tuple[bool, list[Any]]:
        # The ways to keep dice are listed by Oddsmith, and not by the rules.
        name = re.sub(r"^keep .*", "keep", model.actions[label].name)
        parts = re.split(r"(\d+)", name)
        return label not in stopping, [int(part) if n % 2 else part for n, part in enumerate(parts)]

    keys = {label: key(label) for label in np.flatnonzero(np.bincount(labels)).tolist()}
    order, ranks = sorted(keys.values()), np.zeros(max(keys) + 1)
    ranks[[*keys]] = [*map(order.index, keys.values())]
    return ranks[labels]
