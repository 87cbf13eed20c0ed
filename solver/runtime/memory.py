"""How much memory a job may take, so that one too large is refused before the system kills it."""

import contextlib
import gc
import math
from collections.abc import Iterator

_NOT_WORTH_CHECKING = 2**28


def shortfall(needed: float) -> str | None:
    """Say why so many bytes will not fit, in words that can follow 'it takes'.

    Return None if they will.
    """
    if needed < _NOT_WORTH_CHECKING or needed <= (room := spare_bytes()):
        return None
    return (
        f"{needed / 1e9:,.{int(needed < 1e11)}f} GB, and this machine can spare {room / 1e9:.1f} GB"
    )


def spare_bytes() -> float:
    """Return how much memory a job may still take, within any limit on this process."""
    import proclimits
    import psutil

    room = psutil.virtual_memory().available
    # In a container the system's figure is the host's.
    if budget := proclimits.get_memory_budget():
        room = min(room, budget.available)
    room += psutil.Process().memory_info().rss
    return min(room, _address_space())


def _address_space() -> float:
    """What `ulimit -v` leaves."""
    import psutil

    if not hasattr(psutil, "RLIMIT_AS"):
        return math.inf
    process = psutil.Process()
    limit, used = process.rlimit(psutil.RLIMIT_AS)[0], process.memory_info()
    return math.inf if limit == psutil.RLIM_INFINITY else limit - used.vms + used.rss


def collect_seldom() -> None:
    """Have a process that is our own look for garbage less often.

    Importing Numba and compiling rules make many objects, and hardly any garbage. A stored answer
    is given before the first look.
    """
    gc.set_threshold(400_000, 2, 2)


@contextlib.contextmanager
def uncollected() -> Iterator[None]:
    """Keep Python from looking for garbage while many small objects are made that all stay."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
