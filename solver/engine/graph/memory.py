"""Refusing a graph that would not fit."""

import math

from oddsmith.solver.engine.model.model import TYPICAL_MOVES, Model
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.memory import shortfall

# Peak use while a graph is put in order, when its edges exist twice, with some to spare.
BYTES_PER_NODE, BYTES_PER_EDGE = 45, 12
_BYTES_PER_TABLE, _BYTES_PER_EXIT = 200, 6
MOST_EDGES = 2**31 - 1


def bytes_for(nodes: float, edges: float | None = None) -> float:
    """Estimate the memory that solving a graph of this size takes."""
    return (
        nodes * BYTES_PER_NODE
        + (TYPICAL_MOVES * nodes if edges is None else edges) * BYTES_PER_EDGE
    )


def require_room(model: Model, nodes: float, edges: float | None = None) -> None:
    """Refuse a graph of this size if it would not fit the memory."""
    edges = edges or TYPICAL_MOVES * nodes
    require_bytes(model, nodes, bytes_for(nodes, edges), edges)


def require_bytes(model: Model, states: float, needed: float, edges: float = 0) -> None:
    """Refuse work on so many states if the bytes that it needs would not fit."""
    if math.isinf(states):
        raise TooLarge(f"with these settings {model.game.name} has no end of states: choose others")
    # A size that is estimated from play errs on the low side.
    some = "some" if model.guide.size else "at least"
    _require(model, f"{some} {states:.0e} states", needed, edges)


def bytes_for_tables(model: Model, tables: float, exits: float) -> float:
    """Estimate the memory that a solve by turns takes."""
    return tables * (_BYTES_PER_TABLE + 32 * model.seats) + exits * _BYTES_PER_EXIT


def require_room_for_tables(model: Model, tables: float, exits: float = 0) -> None:
    """Refuse a solve by turns whose tables and exits would not fit the memory."""
    needed = bytes_for_tables(model, tables, exits)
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
