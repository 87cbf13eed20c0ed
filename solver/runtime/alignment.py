"""Arrays that are laid out for the processor's cache."""

import math
from typing import Any

import numpy as np

from oddsmith.solver.runtime.arrays import Floats, Ints

_CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], precision: Any) -> Floats:
    """Return zeros that are placed so that no lanes straddle two cache lines."""
    size = math.prod(shape) * np.dtype(precision).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:size].view(precision).reshape(shape)


def apart(length: int, dtype: type) -> Ints:
    """Return zeros that share a cache line with nothing that another thread writes."""
    return np.zeros(length + 64, dtype)[32:-32]
