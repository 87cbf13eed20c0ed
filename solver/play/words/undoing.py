"""The tables from which a turn may have begun, found by undoing what sample turns have changed."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.language.machine.variables import NUMBER, Variable
from oddsmith.solver.runtime.arrays import Ints

Cells = tuple[int, ...]


class Part(NamedTuple):
    """This is a number, a word, a list or a set on the table, which a turn may have changed."""

    columns: slice
    """These are its places among the cells that may have changed."""
    typed: Cells
    is_given: bool
    slot: Variable | None
    allowed: range
    """If it has no slot, it is a plain number that began the turn in this range."""

    def earlier(self, before: Cells, after: Cells) -> list[Cells]:
        """List what it may have been, if it changed much as it did from `before` to `after`."""
        if not self.is_given:
            return [self.typed]
        if not self.slot:
            number = self.typed[0] - after[0] + before[0]
            return [(number,)] * (number in self.allowed)
        if self.slot.form == NUMBER:
            return [before]
        slot = self.slot
        old, new, items = (
            slot.decode(dict(zip(slot.cells, one, strict=True)))
            for one in (before, after, self.typed)
        )
        removed = (*(Counter(old) - Counter(new)).elements(),)
        if not 0 <= (count := len(items) + len(old) - len(new) - len(removed)) <= len(items):
            return []
        # In a list the newest items come last, and one that was taken out may have come first.
        kept = itertools.combinations(items, count) if slot.is_sorted else [items[:count]]
        whole = (one for some in kept for one in (some + removed, removed + some))
        return [(*slot.encode(one),) for one in whole if _fits(slot, one)]


def _fits(slot: Variable, items: Sequence[Any]) -> bool:
    return len(items) <= slot.most and (slot.kind != "set" or len({*items}) == len(items))


def parts_of(
    model: Any, typed: Ints, given: Collection[int], changed: Sequence[int], ranges: Sequence[range]
) -> list[Part]:
    """Divide the `changed` cells into parts. Each cell began the turn in one of the `ranges`."""
    slots = {one.cells[0]: one for own in model.program.slots.values() for one in own}
    parts, column = [], 0
    while column < len(changed):
        slot = slots.get(cell := changed[column])
        columns = slice(column, column + (len(slot.cells) if slot else 1))
        own = (*typed[changed[columns]].tolist(),)
        parts.append(Part(columns, own, cell in given, slot, ranges[column]))
        column = columns.stop
    return parts


def undone(parts: Sequence[Part], before: Ints, after: Ints) -> Iterator[Cells]:
    """Yield the cells that a turn may have begun with, given rows of them in sample turns.

    Only parts that some sample has changed together are undone together.
    """
    differs = np.column_stack([(before != after)[:, one.columns].any(axis=1) for one in parts])
    earlier = []
    for part, rows in zip(parts, differs.T, strict=True):
        pairs = np.stack([before[rows, part.columns], after[rows, part.columns]], axis=1)
        found = (part.earlier(*map(tuple, pair)) for pair in np.unique(pairs, axis=0).tolist())
        earlier.append(sorted({*itertools.chain(*found)}))
    for together in np.unique(differs, axis=0):
        each = zip(parts, earlier, together, strict=True)
        for values in itertools.product(*(own if on else [one.typed] for one, own, on in each)):
            yield (*itertools.chain(*values),)
