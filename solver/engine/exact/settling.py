"""Telling when an endless tail has been followed far enough."""

from collections import deque
from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.exact.bounds import scale_of
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.exact.tails import unbounded
from oddsmith.solver.engine.graph.keys import find
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.runtime.accuracy import TOLERANCE
from oddsmith.solver.runtime.arrays import Floats, Ints

_SETTLED, _ROUGHLY_SETTLED = TOLERANCE / 10, 1e-4
_HOPEFUL_ROUNDS, _LEAST_ROUNDS, _FEW_STATES = 3, 7, 200_000


class Settling:
    """This follows the solutions of wider and wider graphs, to tell when one is wide enough."""

    def __init__(self, model: Model) -> None:
        self._model, self._doubts, self._values = model, list[float](), list[Floats]()
        self._solutions = deque[Solution](maxlen=2)
        self._furthest: Ints

    def is_enough(self, solution: Solution, graph: Graph) -> bool:
        """Take the solution of the next graph, and say whether that will do."""
        self._solutions.append(solution)
        if len(graph.cut) == 0:
            return True
        self._furthest = graph.states(graph.cut[:1])[:, 0]
        if self._model.tail_range:
            self._doubts.append(doubt := float(solution.doubts[0]))
            if (
                len(self._doubts) > _HOPEFUL_ROUNDS
                and doubt > self._doubts[-1 - _HOPEFUL_ROUNDS] / 2
            ):
                self._model.tail_range = None
            return doubt <= TOLERANCE / 4
        self._values.append(solution.opening.middle)
        is_far = (
            len(self._values) >= _LEAST_ROUNDS or len(graph) * self._model.slowness > _FEW_STATES
        )
        return is_far and self._has_settled(_SETTLED)

    def _has_settled(self, within: float) -> bool:
        last = np.array(self._values[-3:])
        return len(last) == 3 and np.abs(np.diff(last, axis=0)).max() <= within * scale_of(last)

    def solution(self) -> Solution:
        """Return the last solution, or refuse the game if its values have no limit."""
        last = self._solutions[-1]
        if last.accuracy.is_proven:
            if len(last.doubts) and last.doubts[0] > TOLERANCE / 4:
                raise unbounded(self._model, self._furthest)
            return replace(last, doubts=last.doubts[1:])
        if not self._has_settled(_ROUGHLY_SETTLED):
            raise unbounded(self._model, self._furthest)
        # Near the cut the values are wrong, so only those that have settled too are kept.
        earlier = self._solutions[0]
        row, kept = find(earlier.keys, last.keys)
        change = np.abs(earlier.bounds[row[kept]].middle - last.bounds[kept].middle).max(axis=1)
        opening = np.abs(np.diff(self._values[-2:], axis=0)).max()
        kept[kept] = change <= max(_SETTLED * scale_of(last.opening.middle), 2 * opening)
        gains = last.gains[kept] if len(last.gains) else last.gains
        return replace(last, keys=last.keys[kept], bounds=last.bounds[kept], gains=gains)
