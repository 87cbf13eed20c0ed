"""Solving a whole game: enumerate, order, iterate, prove, and keep the checkpoints."""

import contextlib
import functools
from dataclasses import replace

import numpy as np

from oddsmith.solver.description.model import Model, Turn, Unsuited
from oddsmith.solver.exact import equilibrium, optimal
from oddsmith.solver.exact.bounds import Bounds, one_win, scale_of
from oddsmith.solver.exact.greedy import first_best
from oddsmith.solver.exact.lookahead import consult, stored_policy
from oddsmith.solver.exact.optimal import Interests, usual_interests
from oddsmith.solver.exact.proof import GaveUp, prove
from oddsmith.solver.exact.solution import Solution
from oddsmith.solver.exact.staged import Equilibrium, shared_win
from oddsmith.solver.exact.tails import doubt_at_leaves, wider_graphs
from oddsmith.solver.generator.contract import check_graph
from oddsmith.solver.generator.exploration import explore, whole_game
from oddsmith.solver.generator.turns.inside import starts_plainly
from oddsmith.solver.graph.components import cut_at_checkpoints
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.jit.compiling import stopwatch
from oddsmith.solver.runtime.accuracy import TOLERANCE, Kind, stated
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.store.savepoint import Savepoint

_PIECE, _WIDEST_GAIN = 2**20, 1e-4
_LEAST_SHARING, _WORTH_SPLITTING = 3, 200_000
"""A game with fewer states is solved before its split turn would be compiled."""
_STATES_TO_CHECK = 20_000
"""Of a user's game. The built-in ones are checked by their tests."""


def solve(model: Model, savepoint: Savepoint | None = None) -> Solution:
    # Only questions expand a state by itself. Compiling that now means that none of them has to.
    model.expand(np.empty((0, model.width), np.int32))
    clock, savepoint = stopwatch(), savepoint or Savepoint()
    solution = _by_turn(model, savepoint) or _as_one_graph(model, savepoint)
    return replace(solution, seconds=clock() + savepoint.earlier_seconds)


def shared_turn(model: Model) -> Turn | None:
    """If the game is large, and is expected to be solved a turn at a time."""
    may_circle = model.repeats and usual_interests(model) == Interests.MIXED
    return None if may_circle else _turn_worth_trying(model)


@functools.lru_cache(maxsize=1)
def _turn_worth_trying(model: Model) -> Turn | None:
    is_worth_it = model.rough_size > _WORTH_SPLITTING and model.sharing >= _LEAST_SHARING
    turn = model.turn if is_worth_it else None
    return turn if turn and (not model.game.edition or starts_plainly(turn)) else None


def _by_turn(model: Model, savepoint: Savepoint) -> Solution | None:
    # A user's game does not say whether positions repeat, so it is tried anyway.
    if not (turn := _turn_worth_trying(model) if model.game.edition else shared_turn(model)):
        return None
    # Its imports take longer than a stored answer does.
    from oddsmith.solver.exact.by_turn import solve_by_turn

    try:
        solution = solve_by_turn(model, turn, savepoint)
    except Unsuited:
        return None
    if model.game.edition:
        tables = solution.keys[:: solution.states // (5 * _STATES_TO_CHECK) + 1]
        roots = np.vstack([model.opening(), model.codec.unpack(tables).T])
        check_graph(explore(model, roots, solution.keys), _STATES_TO_CHECK)
    return solution


def _as_one_graph(model: Model, savepoint: Savepoint) -> Solution:
    for graph in wider_graphs(model):
        solution, is_whole = solve_graph(_checked(graph), savepoint), len(graph.cut) == 0
        del graph
        if is_whole or solution.doubts[0] <= TOLERANCE / 4:
            break
    return replace(solution, doubts=solution.doubts[1:])


def still_holds(solution: Solution) -> bool:
    """Whether a solution made from unknown rules solves the model's: by one step of the game."""
    graph, stored = _checked(whole_game(solution.model)), solution.bounds.middle
    paid, kept = graph.payoffs(graph.leaves), _kept(graph)
    if (
        solution.interests != optimal.interests_in(graph.model, paid)
        or solution.anywhere.margin > (_WIDEST_GAIN if len(solution.gains) else TOLERANCE)
        or not np.array_equal(graph.keys[kept[1:]], solution.keys)
    ):
        return False
    policy, stored = stored_policy(solution, graph), np.vstack([solution.opening.middle, stored])
    if np.abs(policy.bounds[kept].middle - stored).max() > TOLERANCE / 2 * scale_of(stored):
        return False
    shared = solution.interests == Interests.SHARED
    return (
        solution.interests == Interests.MIXED
        or len(graph.cycles) == 0
        or optimal.secures(graph, Bounds(paid, paid), policy.bounds, shared, policy.choice)
    )


def _checked(graph: Graph) -> Graph:
    if graph.model.game.edition:
        check_graph(graph, _STATES_TO_CHECK)
    return graph


def _kept(graph: Graph) -> Ints:
    """The opening, and then the checkpoints."""
    return np.concatenate([graph.roots, _by_key(graph, np.flatnonzero(graph.checkpoint))])


def _stationary(graph: Graph, paid: Floats, kept: Ints, savepoint: Savepoint) -> Equilibrium:
    """If the opening can come up again, its player must choose there as at the start."""
    root, model = kept[0], graph.model
    twins = np.setdiff1d(np.flatnonzero(graph.keys == graph.keys[root]), [root])
    choice, bounds, gains, worst = _equilibrium(graph, paid, np.append(kept, twins), savepoint)
    if len(twins) and choice[root] != choice[twins[0]]:
        choice[root], gains[0] = choice[twins[0]], gains[-1]
        for side in [bounds.upper] if bounds.floor is None else [bounds.upper, bounds.floor]:
            side[0] = np.roll(side[-1], model.canonical(model.opening()[None])[1][0])
    return Equilibrium(choice, bounds[: len(kept)], gains[: len(kept)], worst)


def _equilibrium(graph: Graph, paid: Floats, kept: Ints, savepoint: Savepoint) -> Equilibrium:
    leaves = Bounds(paid, paid)
    if one_win(leaves) and graph.must_end and not graph.model.has_gains:
        with contextlib.suppress(GaveUp):
            return shared_win(graph, paid, kept, savepoint)
    policy = optimal.optimal_policy(graph, leaves, graph.free_choice(), Interests.MIXED)
    policy, gained = optimal.challenged(graph, leaves, policy)
    return Equilibrium(policy.choice, policy.bounds[kept], gained[kept], gained.max())


def solve_graph(graph: Graph, savepoint: Savepoint | None = None) -> Solution:
    """Any doubts begin with that of the opening."""
    model, paid, kept = graph.model, graph.payoffs(graph.leaves), _kept(graph)
    leaves, choice, played, gained = Bounds(paid, paid), None, None, np.empty(0)
    interests = optimal.interests_in(model, paid)
    if interests == Interests.MIXED and len(graph.cycles):
        choice, bounds, gained, worst = _stationary(graph, paid, kept, savepoint or Savepoint())
        accuracy = stated("equilibrium", gained[0])
        anywhere = stated("equilibrium", max(worst, gained.max()))
    else:
        if interests == Interests.MIXED:
            policy = optimal.optimal_policy(graph, leaves, graph.free_choice(), interests)
            bounds, played = policy.bounds, policy.choice
        else:
            bounds = prove(graph, leaves, graph.free_choice(), interests == Interests.SHARED)
            choice = _unusual_strategy(graph, leaves, bounds, interests == Interests.SHARED)
        accuracy = anywhere = optimal.proven(graph, bounds)
        bounds = bounds[kept]
    doubts = np.empty(0)
    if len(graph.cut):
        unsure = doubt_at_leaves(graph)
        doubts = optimal.tail_doubt(
            graph, leaves, unsure, interests, choice if played is None else played
        )[kept]
        kind: Kind = "equilibrium" if interests == Interests.MIXED else "bounded"
        # Below the tolerance, errors are stated as that, with half of it to spare.
        extra = doubts[0] if len(gained) else 0
        accuracy, anywhere = (stated(kind, own.margin + extra) for own in (accuracy, anywhere))
    solution = Solution(
        model,
        interests,
        opening=bounds[:1],
        keys=graph.keys[kept[1:]],
        bounds=bounds[1:],
        gains=np.nextafter(gained[1:].astype(np.float32), np.float32(np.inf)),
        override_keys=np.empty(0, np.int64),
        override_choice=np.empty(0, np.int16),
        accuracy=accuracy,
        anywhere=anywhere,
        states=len(graph),
        seconds=0,
        doubts=np.nextafter(doubts.astype(np.float32), np.float32(np.inf)),
    )
    if choice is not None:
        usual = _by_lookahead(solution, graph, kept[1:], choice)
        nodes = _by_key(graph, np.flatnonzero(usual != choice))
        solution = replace(solution, override_keys=graph.keys[nodes], override_choice=choice[nodes])
    return solution


def _unusual_strategy(graph: Graph, leaves: Bounds, bounds: Bounds, shared: bool) -> Ints | None:
    """As a rule, lookahead finds the same strategy again, and there is none to keep."""
    if optimal.may_stall(graph, bounds):
        return optimal.freeze(graph, leaves, bounds, shared)
    if optimal.may_fall_short(graph, bounds):
        choice = optimal.freeze(graph, leaves, bounds, shared)
        return None if np.array_equal(choice, first_best(graph, bounds)) else choice
    return None


def _by_key(graph: Graph, nodes: Ints) -> Ints:
    return nodes[np.argsort(graph.keys[nodes], kind="stable")]


def _by_lookahead(solution: Solution, graph: Graph, checkpoints: Ints, choice: Ints) -> Ints:
    """What lookahead alone would choose, if the frozen `choice` held further on."""
    if solution.interests != Interests.MIXED:
        cut, place = cut_at_checkpoints(graph)
        return consult(solution, cut).choice[place]
    values = equilibrium.first_guess(graph, graph.payoffs(graph.leaves))
    for start in range(0, len(checkpoints), _PIECE):
        rows = slice(start, start + _PIECE)
        values[checkpoints[rows]] = solution.bounds[rows].middle
    return equilibrium.by_lookahead(graph, values, choice)
