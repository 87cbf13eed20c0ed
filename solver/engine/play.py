"""Best play on a graph: the one procedure behind solving, lookahead and best responses."""

from dataclasses import dataclass

import numpy as np

from solver.accuracy import EXACT, Accuracy, stated
from solver.arrays import Floats, Ints
from solver.description.game import WIN
from solver.description.model import Model
from solver.engine import equilibrium
from solver.engine.bounds import Bounds, best_replies, prove
from solver.engine.choices import TIE, first_best, make_finish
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
    if opposed(graph.model):
        bounds = prove(graph, leaves, fixed)
        return Play(freeze(graph, bounds, fixed), bounds)
    settled = equilibrium.first_guess(graph, leaves.middle)
    choice = equilibrium.settle(graph, settled, fixed, np.zeros(len(graph), np.int16))
    if not graph.must_end:
        make_finish(graph, Bounds(settled, settled), choice, fixed == FREE, TIE)
    if len(graph.cycles) == 0:
        return Play(choice, Bounds(settled, settled))
    return Play(choice, prove(graph, leaves, choice, settled))


def freeze(graph: Graph, values: Bounds, fixed: Ints) -> Ints:
    choice = np.where(fixed == FREE, first_best(graph, values), fixed)
    if may_stall(graph, values):
        make_finish(graph, values, choice, fixed == FREE)
    return choice


def may_stall(graph: Graph, values: Bounds) -> bool:
    """Whether a strategy picked from tied values might never finish."""
    return values.floor is not None and not graph.must_end


def proven(graph: Graph, bounds: Bounds) -> Accuracy:
    """The accuracy of values that need no challenge: they are opposed, fixed or without cycles."""
    cut = graph.model.game.cut_error(graph.model.rules)
    return EXACT if len(graph.cycles) == 0 and not cut else stated("bounded", bounds.error + cut)


def needs_challenge(graph: Graph) -> bool:
    return not opposed(graph.model) and len(graph.cycles) > 0


def gains(graph: Graph, leaves: Bounds, play: Play) -> Floats:
    """At each node, the most that a seat gains by leaving `play`."""
    return (best_replies(graph, leaves, play.choice) - play.bounds.lower).max(axis=1)
