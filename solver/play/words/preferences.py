"""From the actions that a guide prefers, by name, to the options that are taken."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.solver.engine.graph.links import FREE, Links
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import Positions
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel

FIRST, LAST = -1, -2
"""In place of an action's label: whichever option the game lists first, or last."""
NO_LABEL = -3


class Labels(list[Any]):
    """A preference that is given as labels already: each one for all positions, or an array."""


@dataclass(frozen=True)
class Explained:
    """This is a habit that a card must explain, if it uses it."""

    prefer: Callable[[Positions], Labels]
    note: str
    aid: Sequence[Sequence[object]] = ()
    """A table of facts, with its header first."""

    def __call__(self, p: Positions) -> Labels:
        return self.prefer(p)


def labels_of(model: Model, wanted: Any, columns: Ints) -> list[Any]:
    """Return the labels of a preference, or of a function that gives one, in some states."""
    wanted = wanted(Positions(model, columns)) if callable(wanted) else wanted
    if isinstance(wanted, Labels):
        return wanted
    if not isinstance(wanted, Mapping):
        wanted = dict.fromkeys([wanted] if isinstance(wanted, str | int) else wanted, True)
    labels = [(model.actions.label_of(name), holds) for name, holds in wanted.items()]
    known = [np.where(holds, label, NO_LABEL) for label, holds in labels if label is not None]
    return known if wanted else [FIRST]


def preferred(graph: AnyGraph, nodes: Ints, labels: Sequence[Any]) -> Ints:
    """Return at each node the place of the first of the labels that is open, or FREE if none is."""
    places, linked = np.full(len(nodes), FREE, np.int16), graph.linked(nodes).astype(np.int64)
    for label in labels:
        wanted = np.array(label, np.int64, ndmin=1)
        _prefer.call(graph.links, graph.kinds.label, linked, wanted, places)
    return places


@Kernel
def _prefer(links: Links, label: Ints, nodes: Ints, labels: Ints, places: Ints) -> None:
    for row, node in enumerate(nodes):
        begin, end = np.int64(links.first[node]), np.int64(links.first[node + 1])
        if places[row] == FREE:
            wanted = labels[row if len(labels) > 1 else 0]
            place = 0 if wanted == FIRST else end - begin - 1 if wanted == LAST else FREE
            for edge in range(begin, end):
                place = edge - begin if label[links.kind[edge]] == wanted else place
            places[row] = place
