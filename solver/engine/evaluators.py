"""What values positions and picks the best option: a solution here, or fitted values."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from oddsmith.solver.engine.exact import lookahead
from oddsmith.solver.engine.exact.bounds import rewards_of
from oddsmith.solver.engine.exact.optimal import ValuedPolicy
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.graph.links import TOTAL_AT, WEIGHT_AT, Links, kinds_from
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model, model_of
from oddsmith.solver.language.rules.moves import EVENTS, LABEL, NOBODY
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints


class Evaluator(Protocol):
    """An evaluator values positions and picks their best options.

    States are rows, and values are in their own seats.
    """

    @property
    def model(self) -> Model: ...

    def look_ahead(self, states: Ints) -> tuple[Graph, ValuedPolicy]:
        """From states where a seat moves. The graph has at least their options."""

    def accuracy_of(self, graph: Graph, policy: ValuedPolicy) -> Accuracy: ...

    def accuracy_at(self, states: Ints) -> Accuracy:
        """Of the `values` there."""

    def are_guarantees(self, values: Floats) -> bool:
        """As for a solution, of some values from a lookahead."""

    def values(self, states: Ints, rolls: int = 0) -> Floats:
        """Of any states. Those for one roll more are the average of those after the roll."""


class SolutionEvaluator:
    """This evaluator looks ahead to the checkpoints of an exact solution."""

    def __init__(self, solution: Solution) -> None:
        # A solution's own model may merge positions whose margins differ.
        self.solution, self.model = solution, model_of(solution.model.game, solution.model.settings)

    def look_ahead(self, states: Ints) -> tuple[Graph, ValuedPolicy]:
        return lookahead.look_ahead(self.solution, states)

    def accuracy_of(self, graph: Graph, policy: ValuedPolicy) -> Accuracy:
        return lookahead.accuracy_of(self.solution, graph, policy)

    def accuracy_at(self, states: Ints) -> Accuracy:
        return self.accuracy_of(*self.look_ahead(states))

    def are_guarantees(self, values: Floats) -> bool:
        return self.solution.are_guarantees(values)

    def values(self, states: Ints, rolls: int = 0) -> Floats:
        return lookahead.chances_at(self.solution, states)


def fan_of(model: Model, states: Ints) -> Graph:
    """Make a graph with each state as a root, and each of its options as a leaf."""
    movers, counts, after, *_ = model.expand(states)
    roots, leaves = len(states), len(after)
    links = Links(
        np.append(np.full(leaves, NOBODY), movers).astype(np.int8),
        np.append(np.zeros(leaves + 1), counts.cumsum()).astype(np.uint32),
        np.arange(leaves, dtype=np.uint32),
        after[:, LABEL].astype(np.uint16),
    )
    kinds = kinds_from(np.arange(len(model.actions)) << WEIGHT_AT | 1 << TOTAL_AT, model)
    graph = Graph.unordered(model, links, kinds, np.arange(leaves + roots))
    return replace(graph, roots=leaves + np.arange(roots), rows=np.vstack([after, states]))


def rewards_on(model: Model, moves: Ints) -> Floats:
    """Return what each of some moves adds to each seat's result."""
    counted = 0 if model.goal.fewest is None else moves[:, [EVENTS]] >> model.goal.fewest & 1
    return (model.gains_in(moves) + counted).astype(float)


def option_values(graph: Graph, policy: ValuedPolicy, edges: Ints) -> Floats:
    """Return what every seat gets by each of some options."""
    seats = graph.kinds.seat[graph.links.kind[edges]].astype(np.int64)
    after = np.take_along_axis(policy.bounds[graph.links.target[edges]].middle, seats, axis=1)
    return after + rewards_of(graph)[graph.links.kind[edges]]
