"""Refusing a job that would not fit, before the system has to kill it."""

import contextlib
from pathlib import Path

from solver.description.model import Model
from solver.errors import TooLarge

# Peak use while a graph is put in order, when its edges exist twice.
BYTES_PER_NODE, BYTES_PER_EDGE = 45, 12
TYPICAL_EDGES = 3
MOST_EDGES = 2**31 - 1
_NOT_WORTH_CHECKING = 2**28


def require_room(model: Model, nodes: float, edges: float | None = None) -> None:
    edges = TYPICAL_EDGES * nodes if edges is None else edges
    needed = nodes * BYTES_PER_NODE + edges * BYTES_PER_EDGE
    if needed < _NOT_WORTH_CHECKING:
        return
    if needed > (room := _room()):
        limit = f"{needed / 1e9:,.1f} GB, and this machine can spare {room / 1e9:.1f} GB"
    elif edges > MOST_EDGES:
        limit = f"more than the limit of {MOST_EDGES:.0e} moves"
    else:
        return
    raise TooLarge(
        f"with these settings {model.game.name} has at least {nodes:.0e} states, which take "
        f"{limit}: choose fewer players or smaller numbers"
    )


def _room() -> int:
    import psutil

    room = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    # In a container the system's figure is the host's.
    with contextlib.suppress(OSError, ValueError):
        room = min(room, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return room
