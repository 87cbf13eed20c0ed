"""What a game pays where it ends."""

import numpy as np

from solver.arrays import Floats, Ints
from solver.engine.graph import Graph
from solver.engine.stepping import paid_in

_PIECE = 2**18


def payoffs(graph: Graph, nodes: Ints) -> Floats:
    """What each seat gets at `nodes`, where the game is over."""
    pieces = np.array_split(nodes, len(nodes) // _PIECE + 1)
    return np.concatenate([paid_in(graph.model, graph.states(piece).T) for piece in pieces])
