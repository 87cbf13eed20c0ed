"""Refusing a graph that would not fit."""

import math

from oddsmith.solver.description.model import Model
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.memory import shortfall

# Peak use while a graph is put in order, when its edges exist twice, with some to spare.
BYTES_PER_NODE, BYTES_PER_EDGE = 45, 12
TYPICAL_EDGES = Model.moves_per_state
MOST_EDGES = 2**31 - 1


def bytes_for(nodes: float, edges: float | None = None) -> float:
    return (
        nodes * BYTES_PER_NODE
        + (TYPICAL_EDGES * nodes if edges is None else edges) * BYTES_PER_EDGE
    )


def require_room(model: Model, nodes: float, edges: float | None = None, times: float = 1) -> None:
    """For work that takes so many `times` the memory of a solve."""
    if math.isinf(nodes):
        raise TooLarge(f"with these settings {model.game.name} has no end of states: choose others")
    edges = edges or TYPICAL_EDGES * nodes
    limit = shortfall(times * bytes_for(nodes, edges))
    if not limit and edges > MOST_EDGES:
        limit = f"more than the limit of {MOST_EDGES:.0e} moves"
    if limit:
        # The size of a user's game is estimated from play, which errs on the low side.
        some = "at least" if model.game.edition else "some"
        raise TooLarge(
            f"with these settings {model.game.name} has {some} {nodes:.0e} states, which take "
            f"{limit}: choose fewer players or smaller numbers"
        )
