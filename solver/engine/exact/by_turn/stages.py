"""Saving a solve by turns between its runs, so that it can be taken up again."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from oddsmith.solver.engine.exact.by_turn.blocks import Plan
from oddsmith.solver.engine.exact.savepoint import Savepoint
from oddsmith.solver.engine.generator.turns.tables import Tables
from oddsmith.solver.engine.model.codec import Codec
from oddsmith.solver.runtime.arrays import Floats, Ints

_SLOTS_A_STAGE = 50_000_000


class Stages:
    """This saves and resumes a solve by turns.

    The tables are found again, and the sweeps go on from where they were.
    """

    def __init__(self, savepoint: Savepoint, codec: Codec, tables: Tables, plan: Plan) -> None:
        self._codec = codec
        self._savepoint, self._tables, self._plan = savepoint, tables, plan
        self._saved = savepoint.load("ended") or {}
        self._swept: list[Floats] = []
        count = tables.turns.slots[tables.copies.graph].sum() // _SLOTS_A_STAGE + 1
        self._borders = np.unique(np.linspace(0, len(plan.runs), count + 1).astype(int)).tolist()

    def of_a_sweep(self, values: Floats) -> Iterator[range]:
        """The runs that are left, a stage at a time. What was saved is put in the `values`."""
        number, ended = len(self._swept), 0
        self._swept.append(values)
        if f"values {number}" in self._saved:
            values[self._in_order] = self._saved.pop(f"values {number}")
            is_last = f"values {number + 1}" not in self._saved
            ended = int(self._saved["ended"]) if is_last else len(self._plan.runs)
        for stop in (border for border in self._borders if border > ended):
            yield range(ended, stop)
            ended = stop
            if self._savepoint.is_due:
                work = {f"values {n}": one[self._in_order] for n, one in enumerate(self._swept)}
                self._savepoint.offer(work | {"ended": np.array(ended)})

    @cached_property
    def _in_order(self) -> Ints:
        """The tables by their fields, since their numbers depend on the threads."""
        tables, codec = self._tables.copies.table, self._codec
        pieces = np.array_split(self._tables.keys[tables], len(tables) // 2**16 + 1)
        return tables[np.argsort(np.concatenate([codec.ranks(codec.unpack(k)) for k in pieces]))]
