"""What `advise` would say in a grid's cells, in few bytes."""

import base64
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.charts.explorer.positions import Grid
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Ints

_CHECKED = 100


class Valuer:
    """This values the options in the explorer's cells.

    Where the whole game can be gone through, it leaves out what play cannot reach.
    """

    def __init__(self, study: Study, decimals: int, close: float) -> None:
        self._study, self._scale, self._close = study, 10**decimals, close
        self.labels: dict[int, int] = {}
        """Actions are numbered from 1 as they are met."""
        self.accuracies: list[Accuracy] = []

    def planes(self, mdp: Decisions, grids: Sequence[Grid]) -> list[Ints]:
        """For each grid: by action, value and loss; by option, best first; and by cell.

        A loss is kept as what it differs by from the difference of the rounded values. The first
        option's, which would be 0, says whether the call is close.
        """
        states = np.concatenate([one.states for one in grids])
        valid = np.flatnonzero(np.concatenate([one.is_valid for one in grids]))
        if not (found := self._options(mdp, states[valid])):
            return []
        kept, options, chosen = found
        owner, loss, first = options.owner, options.loss, options.starts[options.owner]
        order = np.lexsort([options.place != chosen[owner], loss, owner])
        value, lost = (
            np.rint(one[order] * self._scale).astype(np.int64) for one in (options.value, loss)
        )
        lost -= np.abs(value - value[first])
        lost[options.starts] = loss[order][options.starts + 1] < self._close
        labels, which = np.unique(options.label[order], return_inverse=True)
        numbers = np.array(
            [self.labels.setdefault(n, len(self.labels) + 1) for n in labels.tolist()]
        )
        planes = np.zeros((3, options.place.max() + 1, len(states)), np.int64)
        planes[:, options.place, valid[kept][owner]] = numbers[which], value, lost
        return np.split(planes, len(grids), axis=2)

    def _options(self, mdp: Decisions, states: Ints) -> tuple[Ints, Options, Ints] | None:
        """The states that have a choice, their options, and the place of best play's."""
        model, places = mdp.model, np.arange(len(states))
        if len(states) == 0:
            return None
        if not self._study.is_exact:
            movers, counts, *_ = model.expand(states)
            places = places[(movers >= 0) & (counts > 1)]
            return (places, *self._ahead(mdp, states[places])) if len(places) else None
        nodes = mdp.graph.locator.nodes_of(model.canonical(states)[0])
        places = places[(nodes >= 0) & mdp.graph.is_decision[nodes]]
        if mdp.doubts is not None:
            places = places[mdp.doubts[nodes[places]] < 0.1 / self._scale]
        if len(places := places[np.argsort(nodes[places], kind="stable")]) == 0:
            return None
        # The graph is quicker, but a canonical form may call its actions otherwise.
        some = places[:: len(places) // _CHECKED + 1]
        own, typed = mdp.options(nodes[some]), self._ahead(mdp, states[some])[0]
        is_alike = np.array_equal(own.label, typed.label) and np.allclose(
            own.value, typed.value, 0, 1e-7
        )
        if is_alike and not model.guide.canonical_actions:
            return places, mdp.options(nodes[places]), mdp.best[nodes[places]]
        return places, *self._ahead(mdp, states[places])

    def _ahead(self, mdp: Decisions, states: Ints) -> tuple[Options, Ints]:
        evaluator = self._study.plan.evaluator(mdp.model)
        graph, policy = evaluator.look_ahead(states)
        self.accuracies.append(evaluator.accuracy_of(graph, policy))
        return Options(graph, graph.roots, policy.bounds), policy.choice[graph.roots]


def packed(planes: Ints) -> dict[str, Any]:
    """Pack numbers so that they compress well: each less the one before it, folded to be positive,
    with the bytes of one rank together.
    """
    planes = planes[:, : planes[0].any(axis=1).sum()]
    steps = np.diff(planes.ravel(), prepend=0)
    folded = (2 * np.abs(steps) - (steps < 0)).astype("<u8")
    width = max(1, (int(folded.max()).bit_length() + 7) // 8)
    by_byte = folded.view(np.uint8).reshape(-1, 8)[:, :width].T.tobytes()
    return {"options": planes.shape[1], "packed": base64.b64encode(zlib.compress(by_byte)).decode()}
