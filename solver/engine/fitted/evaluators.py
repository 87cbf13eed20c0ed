"""Judging positions by a fit."""

import numpy as np

from oddsmith.solver.engine.evaluators import fan_of, rewards_on
from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.optimal import ValuedPolicy
from oddsmith.solver.engine.fitted.network import Network
from oddsmith.solver.engine.fitted.search import TIE, blank_scratch, values_of
from oddsmith.solver.engine.fitted.training import unvalued
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.runtime.accuracy import ESTIMATED, Accuracy
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.threads import share_out, thread_count

_SHARE = 128
"""The states that a thread takes at a time."""
_DEEPEST, _WORTH_DEEPENING = 16, 3000
"""In rolls, and in the states stepped so far."""


class NetworkEvaluator:
    """The approximate strategy: it looks as far as the next roll, and takes the best option.

    Options that are `close` to the best, in an even game, get one roll more. Estimates are finer
    where the game is lopsided, and so is the limit.
    """

    def __init__(self, model: Model, network: Network, close: float, memory: int = 2**13) -> None:
        self.model, self._close = model, close
        width, seats = model.width, model.seats
        self._scratch = [
            blank_scratch(network, model, width, memory) for _ in range(thread_count())
        ]
        rules = model.step, model.canonicalise, model.payoff, model.features
        example = self._scratch[0], np.zeros((1, width), np.int32), 0, np.zeros((1, seats))
        self._kernel = values_of.compiled_for(*rules, model.rules, network, *example)
        self._given = *(rule.compiled for rule in rules if rule), model.rules, network

    def values(self, states: Ints, rolls: int = 0) -> Floats:
        values = np.empty((len(states), self.model.seats))
        each = _SHARE * (1 if rolls else 16)

        @np.errstate(over="ignore")
        def work(worker: int, start: int) -> None:
            some = slice(start, start + each)
            if not self._kernel(
                *self._given, self._scratch[worker], states[some], rolls, values[some]
            ):
                raise unvalued(self.model)

        with self.model.explaining():
            share_out(range(0, len(states), each), work)
        return values * self._scratch[0].unit

    def accuracy_of(self, graph: Graph, policy: ValuedPolicy) -> Accuracy:
        return ESTIMATED

    def accuracy_at(self, states: Ints) -> Accuracy:
        return ESTIMATED

    def are_guarantees(self, values: Floats) -> bool:
        return False

    def look_ahead(self, states: Ints) -> tuple[Graph, ValuedPolicy]:
        graph = fan_of(self.model, states)
        assert graph.rows is not None
        edges, owner = graph.edges_of(graph.roots)
        after, own = graph.rows[edges], (edges, graph.links.mover[graph.roots][owner])
        starts, unit = graph.links.first[graph.roots].astype(np.int64), self._scratch[0].unit

        def worth(moves: Ints, rolls: int = 0) -> Floats:
            """More is better."""
            return (self.values(moves, rolls) + rewards_on(self.model, moves)) / unit

        values = worth(after)

        def best_among(options: Flags) -> Floats:
            return np.maximum.reduceat(np.where(options, values[own], -np.inf), starts)[owner]

        best = best_among(edges >= 0)
        evenness = 4 * best * (1 - best) if self.model.goal.is_share else 1
        close = values[own] >= best - evenness * self._close - TIE
        unsure = close & (np.bincount(owner, close)[owner] > 1) & (self._close > 0)
        values[unsure] = worth(after[unsure], rolls=1)
        best = best_among(close)
        chosen = np.minimum.reduceat(
            np.where(close & (values[own] >= best - TIE), edges, len(edges)), starts
        )
        values[own] = np.minimum(values[own], values[own][chosen][owner])
        choice, values = graph.free_choice(), unit * np.vstack([values, values[chosen]])
        choice[graph.roots] = chosen - starts
        return graph, ValuedPolicy(choice, Bounds(values, values))


class DeepeningEvaluator(NetworkEvaluator):
    """This is for a few positions: it looks as many rolls ahead as a moment's work allows."""

    def __init__(self, model: Model, network: Network) -> None:
        super().__init__(model, network, close=0, memory=2**16)

    def values(self, states: Ints, rolls: int = 0) -> Floats:
        # With nothing remembered, the depth depends on these states alone.
        for scratch in self._scratch:
            scratch.keys.fill(0)
            scratch.work.fill(0)
        for depth in range(1, _DEEPEST + 1):
            values = super().values(states, depth)
            if sum(scratch.work[0] for scratch in self._scratch) > _WORTH_DEEPENING:
                break
        return values
