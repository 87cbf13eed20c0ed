"""Refusing a graph that would not fit."""

import math

from oddsmith.solver.description.model import Model
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.memory import shortfall

# Peak use while a graph is put in order, when its edges exist twice, with some to spare.
BYTES_PER_NODE, BYTES_PER_EDGE = 45, 12
_BYTES_PER_TABLE, _BYTES_PER_EXIT = 200, 6
TYPICAL_EDGES = Model.moves_per_state
MOST_EDGES = 2**31 - 1


def bytes_for(nodes: float, edges: float | None = None) -> float:
    return (
        nodes * BYTES_PER_NODE
        + (TYPICAL_EDGES * nodes if edges is None else edges) * BYTES_PER_EDGE
    )


def require_room(model: Model, nodes: float, edges: float | None = None) -> None:
    edges = edges or TYPICAL_EDGES * nodes
    require_bytes(model, nodes, bytes_for(nodes, edges), edges)


def require_bytes(model: Model, states: float, needed: float, edges: float = 0) -> None:
    if math.isinf(states):
        raise TooLarge(f"with these settings {model.game.name} has no end of states: choose others")
    # The size of a user's game is estimated from play, which errs on the low side.
    some = "at least" if model.game.edition else "some"
    _require(model, f"{some} {states:.0e} states", needed, edges)


def require_room_for_tables(model: Model, tables: float, exits: float = 0) -> None:
    needed = tables * (_BYTES_PER_TABLE + 32 * model.seats) + exits * _BYTES_PER_EXIT
    _require(model, f"at least {tables:.0e} positions between turns", needed, exits)


def _require(model: Model, count: str, needed: float, edges: float) -> None:
    limit = shortfall(needed)
    if not limit and edges > MOST_EDGES:
        limit = f"more than the limit of {MOST_EDGES:.0e} moves"
    if limit:
        raise TooLarge(
            f"with these settings {model.game.name} has {count}, which take {limit}: choose fewer "
            "players or smaller numbers"
        )
