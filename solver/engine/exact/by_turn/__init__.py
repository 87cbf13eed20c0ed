"""Solving a game by sweeping each graph of its turn for many tables."""

from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.exact.by_turn.sweeper import Sweeper
from oddsmith.solver.engine.exact.lookahead import look_ahead
from oddsmith.solver.engine.exact.savepoint import Savepoint
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.exact.tails import make_way_for
from oddsmith.solver.engine.generator.sizes import revise
from oddsmith.solver.engine.generator.turns.tables import tables_of
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.turn import Turn

_FEW_EXITS = 2**22


def solve_by_turn(model: Model, turn: Turn, savepoint: Savepoint | None = None) -> Solution:
    """Solve a game a turn at a time.

    Raise `Unsuited` if it takes more than plain sweeps, or if the rules fail.
    """
    tables = tables_of(model, turn, make_way_for)
    states = int(np.diff(tables.turns.shapes.first_node)[tables.copies.graph].sum()) + len(
        tables.ends
    )
    revise(model, states)
    sweeper, served = Sweeper(model, tables, savepoint), tables.copies.table
    served = served[np.argsort(tables.keys[served])]
    bounds = sweeper.bounds()[served]
    accuracy = sweeper.accuracy_of(bounds)
    if len(model.limits):
        model.limits = np.maximum(model.limits, turn.far)
    solution = Solution(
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
        is_by_turn=True,
        tables=tables if len(tables.kind) < _FEW_EXITS else None,
    )
    graph, policy = look_ahead(solution, model.opening()[None])
    return replace(solution, opening=policy.bounds[graph.roots])
