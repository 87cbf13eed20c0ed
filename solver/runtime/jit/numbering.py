"""Numbering rows as they are met. Real states need not fit a key, as canonical ones do."""

import numpy as np

from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Numbering:
    """A numbering gives each distinct row a number, in the order in which they are met."""

    def __init__(self, width: int) -> None:
        self._rows, self._cells = np.empty((0, width), np.int32), np.zeros(1, np.int32)
        self.count = 0

    @property
    def rows(self) -> Ints:
        return self._rows[: self.count]

    def of(self, rows: Ints) -> Ints:
        if (most := self.count + len(rows)) > len(self._rows):
            # Pages that stay untouched take no memory.
            known, size = self.rows, 2 << most.bit_length()
            self._rows = np.empty((size, known.shape[1]), np.int32)
            self._cells, self.count = np.zeros(2 * size, np.int32), 0
            self.of(known)
        found, rows = np.empty(len(rows), np.int32), np.ascontiguousarray(rows, np.int32)
        with np.errstate(over="ignore"):
            self.count = _number.call(self._rows, self._cells, self.count, rows, found)
        return found


@Kernel
def _number(known: Ints, cells: Ints, count: int, rows: Ints, found: Ints) -> int:
    for row in range(len(rows)):
        mixed = np.uint64(0)
        for column in range(rows.shape[1]):
            mixed = (mixed + np.uint64(rows[row, column] & 0xFFFFFFFF)) * _GOLDEN
            mixed ^= mixed >> np.uint64(29)
        cell = int(np.int64(mixed >> np.uint64(20))) & (len(cells) - 1)
        while cells[cell]:
            differs = 0
            for column in range(rows.shape[1]):
                differs |= known[cells[cell] - 1, column] ^ rows[row, column]
            if not differs:
                break
            cell = (cell + 1) & (len(cells) - 1)
        if not cells[cell]:
            for column in range(rows.shape[1]):
                known[count, column] = rows[row, column]
            count += 1
            cells[cell] = count
        found[row] = cells[cell] - 1
    return count
