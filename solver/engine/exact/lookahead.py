"""Values and the frozen strategy at any position, worked out from a solution's checkpoints."""

from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.optimal import (
    Interests,
    ValuedPolicy,
    exploitability,
    interests_in,
    optimal_policy,
    proven,
    tail_doubt,
)
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.exact.stalling import prove
from oddsmith.solver.engine.exact.tails import doubt_at_leaves
from oddsmith.solver.engine.generator.exploration import explore
from oddsmith.solver.engine.graph.components import cut_at_checkpoints
from oddsmith.solver.engine.graph.keys import find
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.runtime.accuracy import ESTIMATED, TOLERANCE, Accuracy, stated, weakest
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints

_REACHES = 1, 2, 4, 8, 16


def look_ahead(solution: Solution, states: Ints) -> tuple[Graph, ValuedPolicy]:
    """Play from `states`, one a row. What lies beyond the known checkpoints is solved here."""
    known, earlier = solution.keys, None
    for reach in _REACHES:
        graph = explore(solution.model, states, known, reach=reach)
        policy, doubt = consult(solution, graph), 0.0
        if len(graph.cut) and not graph.model.tail_range:
            values = policy.bounds[graph.roots].middle
            if earlier is not None and np.allclose(values, earlier, 0, TOLERANCE):
                break
            earlier = values
            continue
        if (doubt := _doubt(solution, graph, policy)) <= TOLERANCE / 2:
            break
        # Near the cut the stored values say too little, so they are worked out again.
        known = solution.keys[solution.doubts <= TOLERANCE / 4] if len(solution.doubts) else known
    return graph, replace(policy, doubt=doubt)


def _doubt(solution: Solution, graph: Graph, policy: ValuedPolicy) -> float:
    if not (len(solution.doubts) or len(graph.cut)):
        return 0.0
    unsure, (row, stored) = doubt_at_leaves(graph), _stored_rows(solution, graph)
    unsure[stored] = solution.doubts[row[stored]] if len(solution.doubts) else 0
    found = tail_doubt(
        graph, leaf_bounds(solution, graph), unsure, _interests(solution, graph), policy.choice
    )
    deciding = graph.roots[graph.links.mover[graph.roots] >= 0]
    return float(
        found[np.append(graph.roots, graph.links.target[graph.edges_of(deciding)[0]])].max(
            initial=0
        )
    )


def stored_nodes(solution: Solution, graph: Graph) -> Flags:
    """Those of the whole game's graph at which `consult` lets another graph stop."""
    solved = graph.checkpoint.copy()
    solved[solved] = find(solution.keys, graph.keys[solved])[1]
    return solved


def stored_policy(solution: Solution, graph: Graph) -> ValuedPolicy:
    """Return what `look_ahead` would say at every node of the whole game."""
    cut, place = cut_at_checkpoints(replace(graph, checkpoint=stored_nodes(solution, graph)))
    policy = consult(solution, cut)
    return ValuedPolicy(policy.choice[place], policy.bounds[place])


def doubts_in(solution: Solution, graph: Graph, policy: ValuedPolicy) -> Floats:
    """Return what the tail that is cut off the whole game can change at each node."""
    paid = graph.payoffs(graph.leaves)
    return tail_doubt(
        graph, Bounds(paid, paid), doubt_at_leaves(graph), solution.interests, policy.choice
    )


def accuracy_of(solution: Solution, graph: Graph, policy: ValuedPolicy) -> Accuracy:
    """Return how good a lookahead's values are at its roots."""
    if (len(graph.cut) and not graph.model.tail_range) or not solution.anywhere.is_proven:
        return ESTIMATED
    is_mixed = len(graph.cycles) > 0 and _interests(solution, graph) == Interests.MIXED
    if not (is_mixed or len(solution.gains)):
        return weakest([solution.anywhere, proven(graph, policy.bounds, policy.doubt)])
    leaves = leaf_bounds(solution, graph)
    if len(solution.gains):
        row, stored = _stored_rows(solution, graph)
        leaves.upper[stored] += solution.gains[row[stored], None]
    return stated(
        "equilibrium", exploitability(graph, leaves, policy)[graph.roots].max() + policy.doubt
    )


def leaf_bounds(solution: Solution, graph: Graph) -> Bounds:
    """The stored bounds at the leaves that are checkpoints, and the payoffs at the others."""
    row, stored = _stored_rows(solution, graph)
    upper = np.empty((len(stored), graph.model.seats))
    upper[~stored] = graph.payoffs(graph.leaves[~stored])
    lower = upper.copy()
    known = solution.bounds[row[stored]]
    lower[stored], upper[stored] = known.lower, known.upper
    return Bounds(upper, lower)


def _stored_rows(solution: Solution, graph: Graph) -> tuple[Ints, Flags]:
    row, stored = find(solution.keys, graph.keys[graph.leaves])
    return row, stored & graph.checkpoint[graph.leaves]


def consult(solution: Solution, graph: Graph) -> ValuedPolicy:
    """Return best play on a graph that stops at the solution's checkpoints."""
    row, overridden = find(solution.override_keys, graph.keys)
    overridden &= graph.links.mover >= 0
    fixed = graph.free_choice()
    fixed[overridden] = solution.override_choice[row[overridden]]
    return optimal_policy(graph, leaf_bounds(solution, graph), fixed, _interests(solution, graph))


def _interests(solution: Solution, graph: Graph) -> Interests:
    """A position that the opening cannot reach may have endings of another kind."""
    if graph.model.seats == 1 or solution.interests == Interests.MIXED:
        return solution.interests
    ends = graph.leaves[~_stored_rows(solution, graph)[1]]
    is_alike = (
        len(ends) == 0 or interests_in(graph.model, graph.payoffs(ends)) == solution.interests
    )
    return solution.interests if is_alike else Interests.MIXED


def in_play(solution: Solution, graph: Graph, policy: ValuedPolicy) -> Bounds:
    """Return what the frozen strategy really gets at each node of a graph that runs to the game's
    end.
    """
    if not solution.are_guarantees(policy.bounds.middle):
        return policy.bounds
    paid = graph.payoffs(graph.leaves)
    return prove(graph, Bounds(paid, paid), policy.choice)


def chances_at(solution: Solution, states: Ints) -> Floats:
    """Return what the frozen strategy really gets from `states`, one a row."""
    graph, policy = look_ahead(solution, states)
    if not solution.are_guarantees(values := policy.bounds[graph.roots].middle):
        return values
    graph = explore(solution.model, states)
    return in_play(solution, graph, stored_policy(solution, graph))[graph.roots].middle
