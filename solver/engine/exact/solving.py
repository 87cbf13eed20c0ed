"""Solving a whole game: enumerate, order, iterate, prove, and keep the checkpoints."""

import contextlib
import functools
from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.exact import equilibrium, optimal
from oddsmith.solver.engine.exact.bounds import Bounds, one_win
from oddsmith.solver.engine.exact.greedy import first_best
from oddsmith.solver.engine.exact.lookahead import consult
from oddsmith.solver.engine.exact.optimal import Interests, usual_interests
from oddsmith.solver.engine.exact.proof import GaveUp
from oddsmith.solver.engine.exact.savepoint import Savepoint
from oddsmith.solver.engine.exact.settling import Settling
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.exact.staged import Equilibrium, shared_win
from oddsmith.solver.engine.exact.stalling import prove
from oddsmith.solver.engine.exact.tails import doubt_at_leaves, wider_graphs
from oddsmith.solver.engine.generator.contract import (
    check_endings,
    check_graph,
    warn_of_one_decider,
)
from oddsmith.solver.engine.generator.exploration import explore
from oddsmith.solver.engine.generator.turns.inside import starts_plainly
from oddsmith.solver.engine.graph.components import cut_at_checkpoints
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.inside import turn_of
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.programs import check_once, once
from oddsmith.solver.engine.model.survey import sharing
from oddsmith.solver.engine.model.turn import Turn, Unsuited
from oddsmith.solver.runtime.accuracy import ESTIMATED, Kind, stated
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import stopwatch

_PIECE = 2**20
_LEAST_SHARING, _WORTH_SPLITTING = 3, 200_000
"""A game with fewer states is solved before its split turn would be compiled."""
_LONG_TURN, _WORTH_UNROLLING = 100, 2_000_000
"""Turns are listed one by one only if a turn, and the game, have more states than this."""
_STATES_TO_CHECK = 20_000


def solve(model: Model, savepoint: Savepoint | None = None) -> Solution:
    """Solve a model, a turn at a time if that suits it, or else as one graph."""
    # Only questions expand a state by itself. Compiling that now means that none of them has to.
    model.expand(np.empty((0, model.width), np.int32))
    clock, savepoint = stopwatch(), savepoint or Savepoint()
    solution = by_turn(model, savepoint) or _as_one_graph(model, savepoint)
    return replace(solution, seconds=clock() + savepoint.earlier_seconds)


def shared_turn(model: Model) -> Turn | None:
    """Return the turn of a game that is large, and is expected to be solved a turn at a time."""
    return None if _may_circle(model, model.guide.repeats is not False) else _large_turn(model)


def _may_circle(model: Model, repeats: bool) -> bool:
    return repeats and usual_interests(model) == Interests.MIXED


@functools.lru_cache(maxsize=4)
def _large_turn(model: Model) -> Turn | None:
    is_large = model.program.outer[0] and model.rough_size > _WORTH_SPLITTING
    turn = turn_of(model) if is_large and sharing(model) >= _LEAST_SHARING else None
    is_plain = turn and once(model.game, lambda: starts_plainly(turn), "plain", model.identity)
    return turn if is_plain else None


def by_turn(model: Model, savepoint: Savepoint) -> Solution | None:
    """Solve a game a turn at a time, if it is large and plain sweeps can prove its values."""
    # Unless positions are known to repeat, it is worth a try.
    if _may_circle(model, bool(model.guide.repeats)):
        return None
    solution = _by_shared_turns(model, savepoint) or _by_own_turns(model)
    if not solution:
        return None

    def check_some_turns() -> None:
        tables = solution.keys[:: solution.states // (5 * _STATES_TO_CHECK) + 1]
        roots = np.vstack([model.opening(), model.codec.unpack(tables).T])
        graph = explore(model, roots, solution.keys)
        check_graph(graph, _STATES_TO_CHECK)
        check_endings(graph)

    check_once(model.game, model.settings, check_some_turns, "by turn", model.identity)
    return solution


def _by_shared_turns(model: Model, savepoint: Savepoint) -> Solution | None:
    if turn := _large_turn(model):
        # Its imports take longer than a stored answer does.
        from oddsmith.solver.engine.exact.by_turn import solve_by_turn

        with contextlib.suppress(Unsuited):
            return solve_by_turn(model, turn, savepoint)
    return None


def has_long_turns(model: Model) -> bool:
    """Say whether a game is large, and its turns so long that each is best listed by itself."""
    is_large = model.states_a_turn > _LONG_TURN and model.rough_size > _WORTH_UNROLLING
    return is_large and not model.program.replay


def _by_own_turns(model: Model) -> Solution | None:
    if has_long_turns(model):
        from oddsmith.solver.engine.exact.by_turn import solve_by_own_turns

        with contextlib.suppress(Unsuited):
            return solve_by_own_turns(model)
    return None


def _as_one_graph(model: Model, savepoint: Savepoint) -> Solution:
    settling = Settling(model)
    for graph in wider_graphs(model):
        if settling.is_enough(solve_graph(_checked(graph), savepoint), graph):
            break
        del graph
    return settling.solution()


def _checked(graph: Graph) -> Graph:
    model, check = graph.model, functools.partial(check_graph, graph, _STATES_TO_CHECK)
    check_once(model.game, model.settings, check, "as one graph", (model.identity, len(graph)))
    check_endings(graph)
    warn_of_one_decider(graph)
    return graph


def kept_nodes(graph: Graph) -> Ints:
    """Return the nodes whose values a solution keeps: the opening, and then the checkpoints."""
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
    model, paid, kept = graph.model, graph.payoffs(graph.leaves), kept_nodes(graph)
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
    if len(graph.cut) and not model.tail_range:
        accuracy = anywhere = ESTIMATED
    elif len(graph.cut):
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
    return solution if choice is None else with_choices(solution, graph, kept[1:], choice)


def with_choices(solution: Solution, graph: Graph, checkpoints: Ints, choice: Ints) -> Solution:
    """Add to a solution those of its choices that a lookahead would not find again."""
    usual = _by_lookahead(solution, graph, checkpoints, choice)
    nodes = _by_key(graph, np.flatnonzero(usual != choice))
    return replace(solution, override_keys=graph.keys[nodes], override_choice=choice[nodes])


def _unusual_strategy(graph: Graph, leaves: Bounds, bounds: Bounds, shared: bool) -> Ints | None:
    """As a rule, lookahead finds the same strategy again, and there is none to keep."""

    def is_enough() -> bool:
        return optimal.secures(graph, leaves, bounds, shared, first_best(graph, bounds))

    facts = "first best", graph.model.identity, len(graph)
    is_unusual = optimal.may_stall(graph, bounds) or (
        optimal.may_fall_short(graph) and not once(graph.model.game, is_enough, *facts)
    )
    return optimal.freeze(graph, leaves, bounds, shared) if is_unusual else None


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
