"""Best play on a graph: the one procedure behind solving, lookahead and best responses."""

import contextlib
import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from oddsmith.solver.engine.exact import equilibrium, tails
from oddsmith.solver.engine.exact.bounds import ROUNDOFF, Bounds, scale_of
from oddsmith.solver.engine.exact.greedy import first_best, make_finish
from oddsmith.solver.engine.exact.options import TIE
from oddsmith.solver.engine.exact.proof import GaveUp, Problem, too_slow
from oddsmith.solver.engine.exact.stalling import prove
from oddsmith.solver.engine.exact.value_iteration import DOWN, NO_SEAT, OTHER_SEATS, OWN_SEAT, UP
from oddsmith.solver.engine.graph.keys import find
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.runtime.accuracy import ESTIMATED, EXACT, TOLERANCE, Accuracy, stated
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import GameFault

_SMALL_GAIN, _MOST_RESPONSES, _LARGEST_TO_IMPROVE = 1e-7, 5, 50_000


class Interests(StrEnum):
    """How the seats' payoffs relate. Unless they are mixed, best play has a single value."""

    SHARED = "shared"
    OPPOSED = "opposed"
    MIXED = "mixed"


@dataclass(frozen=True)
class ValuedPolicy:
    """One frozen strategy, and the values that go with it."""

    choice: Ints
    """At each node where a seat moves, the place of its option."""
    bounds: Bounds
    doubt: float = 0.0
    """In a lookahead: the most that a tail that was cut off changes the value of a root's move."""


def interests_in(model: Model, paid: Floats) -> Interests:
    """Tell how the seats' interests relate, from the payoffs at all the endings, a row each."""
    if (
        model.seats == 2
        and model.goal.is_share
        and np.abs(paid.sum(axis=1) - 1).max(initial=0) <= TIE
    ):
        return Interests.OPPOSED
    if model.seats == 1 or ((paid == paid[:, :1]).all() and not model.has_gains):
        return Interests.SHARED
    if model.goal.fewest is not None:
        raise GameFault(
            f"in {model.game.name} all seats play together for the fewest {model.goal.unit}, but "
            "their payoffs differ: pay them alike, or leave the payoff out"
        )
    return Interests.MIXED


def usual_interests(model: Model) -> Interests:
    """Guess how the seats' interests relate, before any payoff is known."""
    if model.seats == 1:
        return Interests.SHARED
    return Interests.OPPOSED if model.seats == 2 and model.goal.is_share else Interests.MIXED


def optimal_policy(graph: Graph, leaves: Bounds, fixed: Ints, interests: Interests) -> ValuedPolicy:
    """Play as well as possible wherever `fixed` is FREE."""
    if interests != Interests.MIXED:
        # Here fixed choices only pick among ties, and the proof must cover all options.
        shared = interests == Interests.SHARED
        bounds = prove(graph, leaves, graph.free_choice(), shared)
        return ValuedPolicy(
            np.where(fixed == FREE, freeze(graph, leaves, bounds, shared), fixed), bounds
        )
    settled = equilibrium.first_guess(graph, leaves.middle)
    choice = equilibrium.settle(graph, settled, fixed, np.zeros(len(graph), np.int16))
    if not graph.must_end:
        make_finish(graph, Bounds(settled, settled), choice, fixed == FREE, TIE)
    if len(graph.cycles) == 0:
        return ValuedPolicy(choice, Bounds(settled, settled))
    return ValuedPolicy(choice, prove(graph, leaves, choice, guess=settled))


def freeze(graph: Graph, leaves: Bounds, values: Bounds, shared: bool) -> Ints:
    """Pick a strategy: the first of the best options, unless that falls short of the values."""
    choice, anywhere = first_best(graph, values), np.ones(len(graph), np.bool_)
    if may_stall(graph, values):
        make_finish(graph, values, choice, anywhere, together=shared)
    if not may_fall_short(graph) or secures(graph, leaves, values, shared, choice):
        return choice
    # Whoever keeps to the side of the bounds that is proven for it gets at least that.
    counted, picks = graph.model.goal.fewest, graph.free_choice()
    with contextlib.suppress(GaveUp):
        problem = Problem(graph, leaves, graph.free_choice(), shared)
        sure = problem.side(DOWN if counted is None else UP, 0, picks=picks)
        choice = _amended(graph, first_best(graph, Bounds(sure, sure)), picks)
        if not graph.must_end:
            make_finish(graph, Bounds(sure, sure), choice, anywhere, TIE, shared)
        if secures(graph, leaves, values, shared, choice):
            return choice
    raise too_slow(graph.model)


def _amended(graph: Graph, choice: Ints, picks: Ints) -> Ints:
    """A root is outside every cycle, but must choose as the same state does within one."""
    choice, picked = np.where(picks == FREE, choice, picks), np.flatnonzero(picks != FREE)
    picked = picked[np.argsort(graph.keys[picked])]
    roots = np.intersect1d(graph.roots[picks[graph.roots] == FREE], graph.decisions)
    row, has_twin = find(graph.keys[picked], graph.keys[roots])
    choice[roots[has_twin]] = picks[picked[row[has_twin]]]
    return choice


def may_stall(graph: Graph, values: Bounds) -> bool:
    """Say whether a strategy picked from tied values might never finish."""
    return values.floor is not None and not graph.must_end


def may_fall_short(graph: Graph) -> bool:
    """Say whether losses that are each too small to see might add up in a long game."""
    return len(graph.cycles) > 0 and bool(graph.is_decision.any())


def secures(graph: Graph, leaves: Bounds, values: Bounds, shared: bool, choice: Ints) -> bool:
    """Say whether each seat gets its value by `choice` from every node, whatever an
    opponent does.
    """
    counted, unbound = graph.model.goal.fewest, NO_SEAT if shared else OTHER_SEATS
    problem = Problem(graph, leaves, choice, shared, unbound, values.floor is None)
    leeway = max(TOLERANCE / 2, values.error, TIE * scale_of(values.upper))
    if graph.must_end and _most_lost(problem, values) <= leeway:
        return True
    got = problem.bounds()
    lost = values.lower - got.middle if counted is None else got.middle - values.upper
    return bool(lost.max() <= leeway)


def _most_lost(problem: Problem, values: Bounds) -> float:
    """Sweeps that start from the bounds themselves have hardly any way to go."""
    side = DOWN if problem.graph.model.goal.fewest is None else UP
    if values.floor is None and not problem.shared:
        # One seat loses what the other gains.
        problem, side = replace(problem, unbound=OWN_SEAT), UP
    sure = values.upper if side == UP else values.lower
    try:
        change = problem.side(side, values=sure.copy())
    except GaveUp:
        return math.inf
    change -= sure
    return float(change.max() if side == UP else -change.min())


def proven(graph: Graph, bounds: Bounds, doubt: float = 0) -> Accuracy:
    """Return the accuracy of values that need no challenge: not mixed, or fixed, or
    without cycles.
    """
    if len(graph.cut) and not graph.model.tail_range:
        return ESTIMATED
    cut = graph.model.guide.cut_error(graph.model.configured) + doubt
    return EXACT if len(graph.cycles) == 0 and not cut else stated("bounded", bounds.error + cut)


def tail_doubt(
    graph: Graph, leaves: Bounds, unsure: Floats, interests: Interests, choice: Ints | None
) -> Floats:
    """Return what a cut tail can change, as `tails.doubt` does.

    The `choice` counts only where interests are mixed.
    """
    fixed = choice if choice is not None and interests == Interests.MIXED else graph.free_choice()
    found = tails.doubt(graph, leaves, unsure, fixed, interests == Interests.SHARED)
    return np.maximum(found, ROUNDOFF)


def exploitability(
    graph: Graph, leaves: Bounds, policy: ValuedPolicy, picks: Ints | None = None
) -> Floats:
    """Return at each node the most that a seat gains by leaving `play`.

    See `side` for the `picks`.
    """
    try:
        responses = Problem(graph, leaves, policy.choice, unbound=OWN_SEAT).side(UP, picks=picks)
    except GaveUp:
        if picks is not None:
            raise too_slow(graph.model) from None
        return exploitability(graph, leaves, policy, graph.free_choice())
    return (responses - policy.bounds.lower).max(axis=1)


def challenged(graph: Graph, leaves: Bounds, policy: ValuedPolicy) -> tuple[ValuedPolicy, Floats]:
    """Return a policy and its gains, mended by best responses if those are large in a small game.

    In a slow cycle, sweeps stop before they can tell the options apart.
    """
    best = policy, exploitability(graph, leaves, policy)
    for _ in range(_MOST_RESPONSES if len(graph) <= _LARGEST_TO_IMPROVE else 0):
        if best[1].max() <= _SMALL_GAIN * scale_of(leaves.upper):
            break
        gained = exploitability(graph, leaves, policy, picks := graph.free_choice())
        best = min(best, (policy, gained), key=lambda pair: pair[1].max())
        if not graph.can_end(choice := _amended(graph, policy.choice, picks)).all():
            break
        policy = ValuedPolicy(choice, prove(graph, leaves, choice))
    return best
