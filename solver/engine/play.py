"""Best play on a graph: the one procedure behind solving, lookahead and best responses."""

from dataclasses import dataclass

import numpy as np

from solver.arrays import Ints
from solver.description.game import WIN
from solver.description.model import Model
from solver.engine.bounds import Bounds, prove
from solver.engine.choices import TIE, first_best, make_finish
from solver.engine.equilibrium import settle
from solver.engine.graph import Graph
from solver.engine.links import FREE


@dataclass(frozen=True)
class Play:
    """One frozen strategy, and the values that go with it."""

    choice: Ints
    """At each node where a seat moves, the place of its option."""
    bounds: Bounds


def opposed(model: Model) -> bool:
    """Whether one seat's gain is another's loss, so that best play has a single value."""
    return model.seats == 1 or (model.seats == 2 and model.goal == WIN)


def best_play(graph: Graph, leaves: Bounds, fixed: Ints) -> Play:
    """Play as well as possible wherever `fixed` is FREE."""
    free = fixed == FREE
    if opposed(graph.model):
        values, tie = prove(graph, leaves, fixed), 0.0
    else:
        settled = settle(graph, leaves.middle, fixed)
        values, tie = Bounds(settled, settled), TIE
    choice = np.where(free, first_best(graph, values, tie), fixed)
    if not graph.must_end:
        make_finish(graph, values, choice, free, tie)
    if opposed(graph.model) or len(graph.cycles) == 0:
        return Play(choice, values)
    return Play(choice, prove(graph, leaves, choice))
