"""Solving a whole game: enumerate, order, iterate, prove, and keep the checkpoints."""

from dataclasses import replace

import numpy as np

from solver.arrays import Ints
from solver.compiling import stopwatch
from solver.description.model import Model
from solver.engine.bounds import Bounds, prove
from solver.engine.choices import TIE, first_best
from solver.engine.equilibrium import settle
from solver.engine.explore import whole_game
from solver.engine.graph import Graph
from solver.engine.lookahead import cut_at_checkpoints, leaf_bounds
from solver.engine.payoffs import payoffs
from solver.engine.play import (
    Play,
    best_play,
    challenge,
    freeze,
    may_stall,
    needs_challenge,
    opposed,
    proven,
)
from solver.engine.solution import Solution


def solve(model: Model) -> Solution:
    # Only questions call the step directly. Compiling it now means that none of them has to.
    _ = model.step.compiled
    clock = stopwatch()
    graph = whole_game(model)
    paid = payoffs(graph, graph.leaves)
    leaves = Bounds(paid, paid)
    if opposed(model):
        bounds = prove(graph, leaves, graph.free_choice())
        # As a rule, lookahead finds the same strategy again, and there is none to freeze.
        choice = freeze(graph, bounds, graph.free_choice()) if may_stall(graph, bounds) else None
    else:
        play = best_play(graph, leaves, graph.free_choice())
        choice, bounds = play.choice, play.bounds

    if choice is not None and needs_challenge(graph):
        accuracy, anywhere = challenge(graph, leaves, Play(choice, bounds))
    else:
        accuracy = anywhere = proven(graph, bounds)

    checkpoints = _by_key(graph, np.flatnonzero(graph.checkpoint))
    solution = Solution(
        model,
        opening=bounds[graph.roots],
        keys=graph.keys[checkpoints],
        bounds=bounds[checkpoints],
        override_keys=np.empty(0, np.int64),
        override_choice=np.empty(0, np.int16),
        accuracy=accuracy,
        anywhere=anywhere,
        states=len(graph),
        seconds=0,
    )
    if choice is not None and len(graph.cycles) > 0:
        nodes = _by_key(graph, _unlike_lookahead(solution, graph, choice))
        solution = replace(solution, override_keys=graph.keys[nodes], override_choice=choice[nodes])
    return replace(solution, seconds=clock())


def _by_key(graph: Graph, nodes: Ints) -> Ints:
    return nodes[np.argsort(graph.keys[nodes], kind="stable")]


def _unlike_lookahead(solution: Solution, graph: Graph, choice: Ints) -> Ints:
    """The nodes where lookahead alone would not arrive at the frozen `choice`."""
    cut, place = cut_at_checkpoints(graph)
    leaves, fixed = leaf_bounds(solution, cut), cut.free_choice()
    if opposed(graph.model):
        usual = first_best(cut, prove(cut, leaves, fixed))
    else:
        fixed[place] = choice
        values = settle(cut, leaves.middle, fixed)
        usual = first_best(cut, Bounds(values, values), TIE)
    return np.flatnonzero(usual[place] != choice)
