"""Filling a card's cells, so that an opponent who knows the card gains least.

One seat plays by the card, against an opponent who sees all that it may and learns by CFR+. The
card's regrets are pooled over all that a cell merges, in both seats. Its cells are then rounded to
what a coin or a die can do, some at a time, so that the others can make up for it.
"""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from oddsmith.analysis.secrets.balance.decisions import stages_in
from oddsmith.analysis.secrets.charts.cells import Grid
from oddsmith.analysis.secrets.charts.kinds import habits_at, selected
from oddsmith.analysis.secrets.facts import Positions
from oddsmith.analysis.secrets.words import words_of
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import Paths, Policy, at_random, spread, starting
from oddsmith.solver.secrets.solution import fetch
from oddsmith.solver.secrets.solving.learning import Learner
from oddsmith.solver.secrets.trees.stages import Stage

_MOST_STAGES, _MOST_MIXED = 48, 4
_ROUNDS = 120, 40, 40, 30, 30, 20
"""The steps of learning before each rounding."""
_HEAVY, _SLIP = 1e7, 1e-5
"""The card's rows are so heavy that a step's regrets add to them, and never meet the floor."""
_SIMPLICITY = 5e-4
"""This is weighed against how far a cell is from its chances, in squares."""
_CAUTION = 2.0
"""The weight of what a habit loses against the equilibrium, which settles the cells seldom met."""


class Cells:
    """These are all the cells of a card in one row. Its arrays are by habit and cell."""

    def __init__(self, model: SecretModel, grids: Sequence[Grid]) -> None:
        self.model, self.grids = model, grids
        self.firsts = np.cumsum([0, *(grid.size for grid in grids)])
        self.shape = (
            max((len(grid.choice.habits) for grid in grids), default=1),
            int(self.firsts[-1]),
        )

    def joined(self, parts: Sequence[Floats]) -> Floats:
        """Put an array of each grid side by side."""
        rows = [np.pad(one, ((0, self.shape[0] - len(one)), (0, 0))) for one in parts]
        return np.hstack([np.zeros((self.shape[0], 0), parts[0].dtype if parts else float), *rows])

    def of(self, number: int, mixes: Floats) -> Floats:
        """Return one grid's part of an array."""
        return mixes[
            : len(self.grids[number].choice.habits), self.firsts[number] : self.firsts[number + 1]
        ]

    def at(self, paths: Paths) -> tuple[Positions, Ints, Ints]:
        """Return each decision's cell, or -1; and by habit the place of its action there."""
        p = Positions(words_of(self.model), paths)
        cells, places = np.full(p.shape, -1).ravel(), np.tile(p.first_open, (self.shape[0], 1))
        for grid, first in zip(self.grids, self.firsts, strict=False):
            if (is_its := selected(grid.choice, p)).any():
                own = habits_at(grid.choice, p)
                cells[is_its] = first + grid.cells_at(p)[is_its]
                places[: len(own)] = np.where(is_its & (own >= 0), own, places[: len(own)])
        return p, cells, places

    def policy(self, mixes: Floats) -> Policy:
        """Return the policy that some chances stand for. With no cell, take the first option."""
        padded = np.column_stack([mixes, np.eye(len(mixes))[0]])

        def policy(paths: Paths) -> Floats:
            p, cells, places = self.at(paths)
            each = zip(padded[:, cells], places, strict=True)
            return sum(
                own.reshape(p.shape)[:, None] * p.as_shares(place)
                for own, place in each
                if own.any()
            )  # type: ignore[return-value]

        return policy


class _Seat:
    """This plays one seat of one stage by the card."""

    def __init__(self, cells: Cells, stage: Stage, seat: int, is_allowed: Flags) -> None:
        self._seat, self._learner = seat, Learner(stage, np.float64, 1)
        self._learner.aim_at(fetch(cells.model, []).worth(stage))
        support = cells.policy(is_allowed / is_allowed.sum(axis=0))
        places, entries = [np.zeros(0, int)], [np.zeros(0, int)]
        for paths in spread(starting(stage), (support, at_random)[:: 1 - 2 * seat], [seat]):
            if paths.node.mover == seat:
                _, own, actions = cells.at(paths)
                first = paths.cells.swapaxes(0, 1).reshape(len(paths.node.actions), -1)
                # Holdings of one score share their weights, so the first stands for all.
                is_held = (paths.ranges[seat] > 0).ravel() & (own >= 0)
                some = np.flatnonzero(is_held)[np.unique(first[0, is_held], return_index=True)[1]]
                habits, chosen = np.nonzero(is_allowed[:, own[some]])
                places.append(first[actions[habits, some[chosen]], some[chosen]])
                entries.append(habits * cells.shape[1] + own[some[chosen]])
        self._used, rows = np.unique(np.concatenate(places), return_inverse=True)
        shape = len(self._used), is_allowed.size
        self._weights = sparse.csr_array(
            (np.ones(len(rows)), (rows, np.concatenate(entries))), shape
        )

    def regrets(self, mixes: Floats) -> Floats:
        """Return the card's regrets, after the opponent has had a step against it."""
        learner, used = self._learner, self._used
        table, played = learner.regrets.reshape(-1), learner.played.reshape(-1)
        shares = np.asarray(self._weights @ (mixes + _SLIP).ravel())
        table[used], played[used] = _HEAVY * shares, 0
        learner.learn(1 - self._seat, (1.0, 1.0))
        learner.learn(self._seat, (1.0, 0.0))
        gains = (table[used] - _HEAVY * shares) * played[used] / shares
        return (gains @ self._weights).reshape(mixes.shape)


def mixes_for(cells: Cells, fixed: Floats, visits: Floats, faces: Sequence[int]) -> Floats:
    """Return the chance of each habit in each cell, as a share of one of some numbers of `faces`.

    Cells that have chances in `fixed` keep them. Each stage weighs by its `visits`.
    """
    model, grids, is_set = cells.model, cells.grids, fixed.any(axis=0)
    is_allowed = np.where(is_set, fixed > 0, cells.joined([grid.is_allowed for grid in grids]))  # type: ignore[misc]
    losses = cells.joined([grid.summed(grid.data.situations.losses) for grid in grids])
    stages = [*stages_in(model, visits)][:_MOST_STAGES]
    seats = [
        (often, _Seat(cells, stage, seat, is_allowed))
        for stage, often in stages
        for seat in sorted(stage.choosers)
    ]
    # Until a cell has regrets, it plays as the equilibrium does on average.
    usual = (cells.joined([grid.summed(grid.data.mixes) for grid in grids]) + 1e-300) * is_allowed
    usual, found, regrets = usual / usual.sum(axis=0), fixed, np.zeros(cells.shape)
    for number, steps in enumerate(_ROUNDS):
        total, stakes = np.zeros(cells.shape), np.zeros(cells.shape[1])
        for step in range(steps):
            report("Searching for a card", sum(_ROUNDS[:number]) + step, sum(_ROUNDS))
            own = regrets + 1e-15 * usual
            mixes = np.where(is_set, found, own / own.sum(axis=0))
            more = _CAUTION * ((mixes * losses).sum(axis=0) - losses)
            more += sum(often * seat.regrets(mixes) for often, seat in seats)
            regrets = np.maximum(regrets + more, 0) * is_allowed
            total, stakes = (
                total + (step + 1) * mixes,
                stakes + np.abs(more * is_allowed).sum(axis=0),
            )
        found = np.where(is_set, found, _rounded(total / total.sum(axis=0), faces))
        found = cells.joined([_in_rank(one, cells.of(n, found)) for n, one in enumerate(grids)])
        # Those that weigh most come first, as the light ones can then make fine corrections.
        is_set = is_set | (stakes >= np.quantile(stakes, 1 - (number + 1) / len(_ROUNDS)))
    return found


def _in_rank(grid: Grid, mixes: Floats) -> Floats:
    """Move chance from a row's second habit to its first, where a better row takes that."""
    if not grid.choice.is_ranked:
        return mixes
    found = mixes.reshape(-1, *grid.shape).copy()
    is_free = (grid.is_allowed[0] & (grid.often > 0)).reshape(grid.shape)
    given_up = np.maximum.accumulate(found[0] * is_free, axis=1)
    excess = (found[1] + given_up - 1).clip(0) * is_free
    found[0] += excess
    found[1] -= excess
    return found.reshape(mixes.shape)


def _rounded(mixes: Floats, faces: Sequence[int]) -> Floats:
    """Return the nearest chances that are whole numbers of faces. Fewer faces win a near tie."""
    order, options = np.argsort(-mixes, axis=0, kind="stable"), []
    for count in faces:
        for picks in itertools.combinations_with_replacement(
            range(min(count, len(mixes), _MOST_MIXED)), count
        ):
            own = np.zeros(mixes.shape)
            for pick in picks:
                own[order[pick], np.arange(mixes.shape[1])] += 1 / count
            options.append(
                (
                    own,
                    ((own - mixes) ** 2 + (own > 0) * (mixes == 0)).sum(axis=0)
                    + _SIMPLICITY * (count - 1) ** 2,
                )
            )
    best = np.argmin([distance for _, distance in options], axis=0)
    return np.take_along_axis(np.array([own for own, _ in options]), best[None, None], 0)[0]
