"""The exact equilibrium of a small stage, by a linear program in sequence form.

A *sequence* is an action of one holding at one address, and so a cell of the table. Its variable
is the chance that its seat plays to there and takes it (von Stengel 1996).
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.secrets.trees.nodes import Node
from oddsmith.solver.secrets.trees.stages import Stage

_NOISE = 1e-12
_OPTIONS = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


class Program:
    """This solves one stage afresh whenever the worth of its exits has changed."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._cells: list[list[Ints]] = [[], []]
        """By seat: the cell of each sequence but the empty one, which is 0."""
        self._sequences, self._decisions = [1, 1], [1, 1]
        self._sums: list[list[Any]] = [[([0], [0], [1.0])], [([0], [0], [1.0])]]
        """By seat: the entries of the equations by which a decision's sequences add up."""
        self._ends: list[Any] = []
        self._visit(stage.root, 0, [np.zeros(1, int), np.zeros(1, int)])
        self._equations = [self._equations_of(seat) for seat in range(2)]
        self._ends = [*map(np.concatenate, zip(*self._ends, strict=True))]
        self._worth, self._table = np.empty(0), stage.blank(np.float64)

    def _visit(self, node: Node, address: int, last: list[Ints]) -> None:
        """`last` has by seat the last sequence of each holding."""
        if node.mover == NOBODY:
            (first, second), exits, chances = node.cases
            self._ends.append((last[0][first], last[1][second], exits, chances))
        own = self._add_decision(node, address, last[node.mover]) if node.actions else None
        for edge in node.edges:
            below = []
            for seat, descent in enumerate(edge.descents):
                held = slice(None) if descent is None else descent.parent
                action = edge.action if descent is None else descent.action
                below.append(
                    last[seat][held] if own is None or seat != node.mover else own[action, held]
                )
            self._visit(edge.child, address + edge.skip, below)

    def _add_decision(self, node: Node, address: int, last: Ints) -> Ints:
        seat, (holdings, actions) = node.mover, np.nonzero(node.even.T)
        deciding, rows = np.unique(holdings, return_inverse=True)
        own, fresh = np.zeros(node.even.shape, int), self._sequences[seat] + np.arange(len(rows))
        own[actions, holdings], first = fresh, self._decisions[seat]
        self._cells[seat].append(LANES * (address + actions * node.places(seat)) + holdings)
        self._sums[seat] += [
            (first + rows, fresh, np.ones(len(rows))),
            (first + np.arange(len(deciding)), last[deciding], -np.ones(len(deciding))),
        ]
        self._sequences[seat] += len(rows)
        self._decisions[seat] += len(deciding)
        return own

    def _equations_of(self, seat: int) -> sparse.coo_array:
        rows, columns, factors = map(np.concatenate, zip(*self._sums[seat], strict=True))
        shape = self._decisions[seat], self._sequences[seat]
        return sparse.coo_array((factors, (rows, columns)), shape)

    def aim_at(self, worth: Floats) -> None:
        """Solve the stage for some worth of its exits."""
        if np.array_equal(worth, self._worth):
            return
        if np.ptp(worth) <= _NOISE * np.abs(worth).max():
            self._worth, self._table = worth, _responses(self._stage, np.zeros(len(worth)))
            return
        first, second, exits, chances = self._ends
        own = chances * (worth - worth.mean())[exits] / np.ptp(worth)
        payoffs = sparse.coo_array((own, (second, first)), (self._sequences[1], self._sequences[0]))
        (mine, theirs), count = self._equations, self._sequences[0]
        # The other seat's equations have a free variable each, of which the first is the value.
        found = linprog(  # type: ignore[call-overload]
            -np.eye(1, count + theirs.shape[0], count)[0],
            sparse.hstack([-payoffs, theirs.T]),
            np.zeros(theirs.shape[1]),
            sparse.hstack([mine, sparse.coo_array((mine.shape[0], theirs.shape[0]))]),
            np.eye(1, mine.shape[0])[0],
            [(0, None)] * count + [(None, None)] * theirs.shape[0],
            options=_OPTIONS,
        )
        if not found.success:
            raise TooLarge(f"a turn could not be solved ({found.message}): choose smaller payoffs")
        self._worth, self._table = worth, self._stage.blank(np.float64)
        for cells, plan in zip(
            self._cells, (found.x[:count], -found.ineqlin.marginals), strict=True
        ):
            self._table.flat[np.concatenate(cells)] = np.where(plan > _NOISE, plan, 0)[1:]

    def table(self, is_final: bool) -> Floats:
        """Return the equilibrium."""
        return self._table


class Response:
    """This solves a stage in which at most one seat has a choice, by its best response."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._table = stage, stage.blank(np.float64)

    def aim_at(self, worth: Floats) -> None:
        """Solve the stage for some worth of its exits."""
        self._table = _responses(self._stage, worth)

    def table(self, is_final: bool) -> Floats:
        """Return the best strategy."""
        return self._table


def _responses(stage: Stage, worth: Floats) -> Floats:
    """Return each seat's first best options against random play, for where that is all it takes."""
    table = stage.blank(np.float64)
    for seat in stage.choosers:
        stage.best_response(seat, stage.blank(np.float64), worth, table)
    return table
