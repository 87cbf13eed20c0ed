"""Bounding the values of a game in which the players could keep play going for ever.

Where nothing adds up on the way, such play is worth the least there is. Where points or turns do,
best play is the best that ends. Any U with T(U) <= U lies above what that gets, and the value of a
strategy that ends lies below it.
"""

import contextlib
import math
from dataclasses import replace
from typing import Any

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds, one_win, rewards_of, scale_of
from oddsmith.solver.engine.exact.greedy import first_best, make_finish
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.exact.proof import GaveUp, Problem, too_slow
from oddsmith.solver.engine.exact.value_iteration import DOWN, UP
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.runtime.accuracy import TOLERANCE
from oddsmith.solver.runtime.arrays import Floats, Ints

_HOPEFUL_SWEEPS, _MOST_IMPROVEMENTS = 200, 200


def prove(
    graph: Graph, leaves: Bounds, choice: Ints, shared: bool = False, guess: Floats | None = None
) -> Bounds:
    """Bound the values, given those at the leaves.

    Seats with FREE choices are two opponents, or else have a `shared` aim.
    """
    model = graph.model
    problem = Problem(graph, leaves, choice, shared)
    if not graph.must_end and rewards_of(graph).any():
        is_free = shared and (choice[graph.decisions] == FREE).any()
        return (
            _best_that_ends(replace(problem, ends=True)) if is_free else _if_it_ends(problem, guess)
        )
    may_stall = model.seats == 2 and one_win(leaves) and not graph.must_end
    return (may_stall and _if_best_play_ends(problem)) or problem.bounds(guess)


def _if_best_play_ends(problem: Problem) -> Bounds | None:
    """Two players may be able to stall for ever, though neither wants to. Try that first.

    A seat that holds the other to its upper bound, and ends the game in doing so, gets the rest.
    """
    try:
        bounds = Bounds(replace(problem, ends=True).side(UP, most_idle=_HOPEFUL_SWEEPS))
    except GaveUp:
        return None
    # The leeway covers every option that a lookahead could take for a tie.
    if bounds.error <= TOLERANCE / 2 and problem.graph.best_play_ends(
        problem.choice, bounds.upper, 2 * TOLERANCE
    ):
        return bounds
    return None


def _if_it_ends(problem: Problem, guess: Floats | None) -> Bounds:
    graph = problem.graph
    choice = np.where(graph.is_decision, problem.choice, 0).astype(np.int16)
    if (choice != FREE).all():
        _require_an_end(graph, choice)
    return replace(problem, ends=True).bounds(guess)


def _best_that_ends(problem: Problem) -> Bounds:
    """Improve a strategy that ends. It stops ending only if it can gain without limit."""
    graph = problem.graph
    side = UP if graph.model.goal.fewest is None else DOWN
    hoped = _hoped(problem, side, None, most_idle=_HOPEFUL_SWEEPS)
    guess = np.zeros((len(graph), graph.model.seats)) if hoped is None else hoped
    choice, anywhere = first_best(graph, Bounds(guess, guess)), np.ones(len(graph), np.bool_)
    for tie in TOLERANCE * scale_of(guess), math.inf:
        make_finish(graph, Bounds(guess, guess), choice, anywhere, tie, together=True)
    for _ in range(_MOST_IMPROVEMENTS):
        got = replace(problem, choice=choice).bounds()
        if found := _joined(got, hoped, side):
            return found
        options = Options(graph, graph.decisions, got)
        is_good = options.as_good_as_best()
        is_beaten = ~is_good[options.starts + choice[graph.decisions]]
        if not is_beaten.any():
            break
        options.choose_first(is_good & is_beaten[options.owner], choice)
        _require_an_end(graph, choice)
    for may_steer in True, False:
        start = (got.upper if side == UP else got.lower).copy()
        if found := _joined(got, _hoped(problem, side, start, may_steer=may_steer), side):
            return found
    raise too_slow(graph.model)


def _hoped(problem: Problem, side: float, start: Floats | None, **how: Any) -> Floats | None:
    """Return a bound that no strategy which ends can beat, if sweeps come to one."""
    with contextlib.suppress(GaveUp):
        return problem.side(side, values=start, **how)
    return None


def _joined(got: Bounds, hoped: Floats | None, side: float) -> Bounds | None:
    """Return the bounds from a strategy's values to what can be hoped for, if they are close."""
    if hoped is None:
        return None
    found = Bounds(hoped, got.lower) if side == UP else Bounds(got.upper, hoped)
    return found if found.error <= max(TOLERANCE / 2, 4 * got.error) else None


def _require_an_end(graph: Graph, choice: Ints) -> None:
    """Refuse a game in which the best choices never end it."""
    stuck = np.flatnonzero(~graph.can_end(choice))
    for node in stuck[np.argsort(~graph.is_decision[stuck], kind="stable")][:1]:
        raise graph.model.fault(
            graph.states(np.array([node]))[:, 0].copy(),
            f"it pays to go on for ever from here, so the {graph.model.goal.unit} have no limit; "
            "let the rules stop that, or let it cost more than it gains",
        )
