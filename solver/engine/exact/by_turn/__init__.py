"""Solving a game by sweeping each graph of its turn for many tables."""

from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.exact.by_turn.sweeper import Sweeper
from oddsmith.solver.engine.exact.lookahead import look_ahead
from oddsmith.solver.engine.exact.savepoint import Savepoint
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.exact.tails import make_way_for
from oddsmith.solver.engine.generator.sizes import revise
from oddsmith.solver.engine.generator.turns.own_turns import tables_with_own_turns
from oddsmith.solver.engine.generator.turns.tables import Tables, tables_of
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.turn import Turn

_FEW_EXITS = 2**22


def solve_by_turn(model: Model, turn: Turn, savepoint: Savepoint | None = None) -> Solution:
    """Solve a game a turn at a time.

    Raise `Unsuited` if it takes more than plain sweeps, or if the rules fail.
    """
    tables = tables_of(model, turn, make_way_for)
    solution = _swept(model, tables, savepoint)
    if len(model.limits):
        model.limits = np.maximum(model.limits, turn.far)
    kept = tables if len(tables.kind) < _FEW_EXITS else None
    return _with_the_opening(replace(solution, is_by_turn=True, tables=kept))


def solve_by_own_turns(model: Model) -> Solution:
    """Do what `solve_by_turn` does for a game whose turn must be listed for each table."""
    return _with_the_opening(_swept(model, tables_with_own_turns(model, make_way_for), None))


def _swept(model: Model, tables: Tables, savepoint: Savepoint | None) -> Solution:
    states = int(np.diff(tables.turns.shapes.first_node)[tables.copies.graph].sum()) + len(
        tables.ends
    )
    revise(model, states)
    sweeper, served = Sweeper(model, tables, savepoint), tables.copies.table
    served = served[np.argsort(tables.keys[served])]
    bounds = sweeper.bounds()[served]
    accuracy = sweeper.accuracy_of(bounds)
    return Solution(
        model,
        sweeper.interests,
        opening=bounds[:0],
        keys=tables.keys[served],
        bounds=bounds,
        gains=np.empty(0, np.float32),
        override_keys=np.empty(0, np.int64),
        override_choice=np.empty(0, np.int16),
        accuracy=accuracy,
        anywhere=accuracy,
        states=states,
        seconds=0,
    )


def _with_the_opening(solution: Solution) -> Solution:
    graph, policy = look_ahead(solution, solution.model.opening()[None])
    return replace(solution, opening=policy.bounds[graph.roots])
