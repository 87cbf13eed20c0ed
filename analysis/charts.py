"""Strategy tables: the frozen strategy, projected onto a game's chart layouts.

Where a cell holds several positions it shows the action that loses least, weighted by how often
each position comes up in best play. What following such a chart costs is then worked out exactly.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from solver import store
from solver.accuracy import Accuracy, weakest
from solver.arrays import Ints
from solver.description.game import Action, Game, Goal, Setup
from solver.description.layouts import Axis, Layout
from solver.description.model import Model
from solver.description.settings import Values
from solver.engine.choices import Options
from solver.engine.explore import whole_game
from solver.engine.keys import unpack_all
from solver.engine.lineups import evaluate, places_of
from solver.engine.links import FREE
from solver.engine.lookahead import frozen_play
from solver.engine.visits import visits
from solver.errors import OddsmithError

# Positions that best play never reaches still count, a little, so that their cells are filled.
_UNVISITED = 1e-30


@dataclass(frozen=True)
class StrategyTable:
    """Everything that one chart shows."""

    name: str
    game_title: str
    setup: str
    rules: Values
    layout: Layout
    actions: dict[str, Action]
    """The actions that were open somewhere in the chart, by name, in the game's order."""
    goal: Goal
    cells: pd.DataFrame
    """One row per possible cell."""
    cost: float | None
    """What the worst-hit seat loses by following the chart; None if every cell is always right."""
    accuracy: Accuracy


def strategy_tables(game: Game, settings: Values) -> list[StrategyTable]:
    tables = []
    for setup in game.setups(settings):
        study = _Study(game, setup)
        shown = {**settings, **{k: v for k, v in setup.settings.items() if v != settings[k]}}
        layouts = game.charts(study.model.rules)
        tables += [
            study.table(layout, shown if setup.chance < 1 else settings) for layout in layouts
        ]
    if not any(tables):
        raise OddsmithError(
            f"with these settings {game.name} has no choices to chart: try a higher target"
        )
    return [table for table in tables if table]


class _Study:
    """The whole of one solved set-up, shared by its charts."""

    def __init__(self, game: Game, setup: Setup) -> None:
        self.setup = setup
        self.model = Model(game, setup.settings)
        self.solution, _ = store.fetch(self.model)
        self.graph = whole_game(self.model)
        self.play = frozen_play(self.solution, self.graph)
        self.states = unpack_all(self.model, self.graph.keys[self.graph.decisions])

    @cached_property
    def weights(self) -> np.ndarray:
        return visits(self.graph, self.play.choice).nodes + _UNVISITED

    def table(self, layout: Layout, rules: Values) -> StrategyTable | None:
        axes = [
            axis for axis in (*layout.panels, layout.rows, layout.columns, layout.along) if axis
        ]
        nodes, cell, coordinates = self._place(layout, axes)
        if len(nodes) == 0:
            return None
        options = Options(self.graph, nodes, self.play.bounds)
        losses = self._mean_losses(options, cell, len(coordinates))
        best = losses.argmin(axis=1)
        wrong = (options.loss > 0) & (options.label == best[cell[options.owner]])

        actions = self.model.game.actions
        open_somewhere = np.flatnonzero(np.isfinite(losses).any(axis=0)).tolist()
        cells = coordinates.assign(action=np.array([action.name for action in actions])[best])
        losses -= losses.min(axis=1, keepdims=True)
        cells["margin"] = np.sort(losses, axis=1)[:, 1]
        cells["close"] = cells["margin"] < layout.close
        if layout.cells == "threshold":
            cells = _thresholds(cells, axes, actions[0].name)
        else:
            cells["depends"] = np.bincount(cell[options.owner], wrong, len(cells)) > 0
            for label in open_somewhere:
                column = loss_column(actions[label].name)
                cells[column] = np.where(np.isfinite(losses[:, label]), losses[:, label], np.nan)

        cost, accuracy = None, self.solution.anywhere
        if wrong.any():
            cost, measured = self._cost(nodes, best[cell])
            accuracy = weakest([accuracy, measured])
        return StrategyTable(
            name="-".join(filter(None, [layout.name, self.setup.name])),
            game_title=self.model.game.manual.title,
            setup=self.setup.about,
            rules=rules,
            layout=layout,
            actions={actions[label].name: actions[label] for label in open_somewhere},
            goal=self.model.goal,
            cells=cells.round(accuracy.decimals),
            cost=cost,
            accuracy=accuracy,
        )

    def _place(self, layout: Layout, axes: list[Axis]) -> tuple[Ints, Ints, pd.DataFrame]:
        """The decisions in the chart, the cell of each, and where each cell lies."""
        chosen = layout.select(self.states)
        states = self.states[:, chosen]
        places = np.array(
            [pd.Index(a.values).get_indexer(a.read(states).astype(int)) for a in axes]
        )
        inside = (places >= 0).all(axis=0)
        shape = [len(axis.values) for axis in axes]
        used, cell = np.unique(np.ravel_multi_index(places[:, inside], shape), return_inverse=True)
        at = zip(axes, np.unravel_index(used, shape), strict=True)
        coordinates = pd.DataFrame({axis.name: np.array(axis.values)[place] for axis, place in at})
        return self.graph.decisions[chosen][inside], cell, coordinates

    def _mean_losses(self, options: Options, cell: Ints, cells: int) -> np.ndarray:
        """Each action's mean loss in each cell; infinite where it is not open."""
        merged = len(cell) > cells
        weight = (self.weights[options.nodes] if merged else np.ones(len(cell)))[options.owner]
        labels = len(self.model.game.actions)
        entry = cell[options.owner] * labels + options.label
        lost = np.bincount(entry, weight * options.loss, cells * labels)
        seen = np.bincount(entry, weight, cells * labels)
        mean = np.divide(lost, seen, out=np.full(len(lost), np.inf), where=seen > 0)
        return mean.reshape(cells, labels)

    def _cost(self, nodes: Ints, labels: Ints) -> tuple[float, Accuracy]:
        best = self.play.choice
        by_chart, places = best.copy(), places_of(self.graph, nodes, labels)
        by_chart[nodes] = np.where(places == FREE, best[nodes], places)
        seats = range(self.model.seats)
        results = [
            evaluate(self.graph, [by_chart if seat == reader else best for seat in seats])
            for reader in seats
        ]
        values = self.solution.opening.middle[0]
        cost = max(abs(values[seat] - results[seat].values[seat]) for seat in seats)
        return float(cost), weakest(result.accuracy for result in results)


def loss_column(action: str) -> str:
    return "loss_" + action.replace(" ", "_")


def _thresholds(cells: pd.DataFrame, axes: list[Axis], cautious: str) -> pd.DataFrame:
    """Sum up the last axis: where the cautious action starts, and where it gives way again."""
    *outer, along = (axis.name for axis in axes)
    starts = ~cells.duplicated(outer)
    takes = cells["action"] == cautious
    begun = takes.groupby(starts.cumsum()).cummax()
    table = cells.loc[starts, outer].reset_index(drop=True)
    row = starts.cumsum() - 1

    first = cells[takes].set_index(row[takes]).groupby(level=0).head(1)
    table["threshold"] = first[along].astype("Int64")
    # The call is as close as the nearer of the two decisions on either side of the threshold.
    before = cells[~begun].set_index(row[~begun]).groupby(level=0).tail(1)
    table["margin"] = pd.concat([first["margin"], before["margin"]], axis=1).min(axis=1)
    table["close"] = pd.concat([first["close"], before["close"]], axis=1).eq(True).any(axis=1)

    again = begun & ~takes
    stretch = (again & ~again.shift(fill_value=False)).cumsum()[again]
    spans = cells.assign(row=row, last=starts.shift(-1, fill_value=True))[again].groupby(stretch)
    ends = spans.agg(
        row=("row", "first"), low=(along, "min"), high=(along, "max"), last=("last", "any")
    )
    words = [
        f"{low} up" if last else str(low) if low == high else f"{low} to {high}"
        for _, low, high, last in ends.itertuples(index=False)
    ]
    table["except_at"] = pd.Series(words, ends["row"], dtype=str).groupby(level=0).agg(", ".join)
    return table.fillna({"except_at": ""})
