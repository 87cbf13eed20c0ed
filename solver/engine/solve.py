"""Solving a whole game: enumerate, order, iterate, prove, and keep the checkpoints."""

from dataclasses import replace

import numpy as np

from solver.accuracy import stated
from solver.arrays import Ints
from solver.compiling import stopwatch
from solver.description.model import Model
from solver.engine import equilibrium
from solver.engine.bounds import Bounds, one_win, prove
from solver.engine.choices import first_best
from solver.engine.contract import check_graph
from solver.engine.explore import whole_game
from solver.engine.graph import Graph
from solver.engine.large import shared_win
from solver.engine.lookahead import cut_at_checkpoints, leaf_bounds
from solver.engine.payoffs import payoffs
from solver.engine.play import (
    best_play,
    freeze,
    gains,
    may_stall,
    needs_challenge,
    opposed,
    proven,
)
from solver.engine.solution import Solution
from solver.savepoint import Savepoint

_PIECE = 2**20
_STATES_TO_CHECK = 20_000
"""Of a user's game. The built-in ones are checked by their tests."""


def solve(model: Model, savepoint: Savepoint | None = None) -> Solution:
    # Only questions call the step directly. Compiling it now means that none of them has to.
    _ = model.step.compiled
    clock, savepoint = stopwatch(), savepoint or Savepoint()
    solution = solve_graph(whole_game(model), savepoint)
    return replace(solution, seconds=clock() + savepoint.earlier_seconds)


def solve_graph(graph: Graph, savepoint: Savepoint | None = None) -> Solution:
    model = graph.model
    if model.game.edition:
        check_graph(graph, _STATES_TO_CHECK)
    paid = payoffs(graph, graph.leaves)
    leaves, choice, gained, worst = Bounds(paid, paid), None, np.empty(0), 0.0
    kept = np.concatenate([graph.roots, _by_key(graph, np.flatnonzero(graph.checkpoint))])
    if opposed(model):
        bounds = prove(graph, leaves, graph.free_choice())
        # As a rule, lookahead finds the same strategy again, and there is none to freeze.
        if may_stall(graph, bounds):
            choice = freeze(graph, bounds, graph.free_choice())
    elif needs_challenge(graph) and one_win(leaves) and graph.must_end:
        choice, bounds, gained, worst = shared_win(graph, paid, kept, savepoint or Savepoint())
    else:
        play = best_play(graph, leaves, graph.free_choice())
        bounds = play.bounds
        if needs_challenge(graph):
            everywhere = gains(graph, leaves, play)
            choice, bounds = play.choice, bounds[kept]
            gained, worst = everywhere[kept], everywhere.max()
    if len(gained):
        accuracy, anywhere = (
            stated("equilibrium", g) for g in (gained[0], max(worst, gained.max()))
        )
    else:
        accuracy = anywhere = proven(graph, bounds)
        bounds = bounds[kept]

    solution = Solution(
        model,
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
    )
    if choice is not None:
        usual = _by_lookahead(solution, graph, kept[1:], choice)
        nodes = _by_key(graph, np.flatnonzero(usual != choice))
        solution = replace(solution, override_keys=graph.keys[nodes], override_choice=choice[nodes])
    return solution


def _by_key(graph: Graph, nodes: Ints) -> Ints:
    return nodes[np.argsort(graph.keys[nodes], kind="stable")]


def _by_lookahead(solution: Solution, graph: Graph, checkpoints: Ints, choice: Ints) -> Ints:
    """What lookahead alone would choose, if the frozen `choice` held further on."""
    if opposed(graph.model):
        cut, place = cut_at_checkpoints(graph)
        return first_best(cut, prove(cut, leaf_bounds(solution, cut), cut.free_choice()))[place]
    values = equilibrium.first_guess(graph, payoffs(graph, graph.leaves))
    for start in range(0, len(checkpoints), _PIECE):
        rows = slice(start, start + _PIECE)
        values[checkpoints[rows]] = solution.bounds[rows].middle
    return equilibrium.by_lookahead(graph, values, choice)
