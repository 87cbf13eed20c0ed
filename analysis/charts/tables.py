"""Strategy tables: the frozen strategy, projected onto a game's chart layouts.

Where a cell holds several positions it shows the action that loses least, weighted by how often
each position comes up in best play. What following such a chart costs is then worked out exactly.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.charts.default_layouts import Asked, default_layouts
from oddsmith.analysis.charts.points import point_of
from oddsmith.analysis.charts.tally import NO_ACTION, Tally, tallied
from oddsmith.analysis.charts.thresholds import thresholds
from oddsmith.analysis.results.measure import columns_of
from oddsmith.analysis.results.sheets import Subject
from oddsmith.analysis.study import Study
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.guide.layouts import Action, Layout
from oddsmith.solver.language.rules.settings import RANDOM, Values
from oddsmith.solver.play.graphs.origin import Origin
from oddsmith.solver.play.strategies.leanings import Board
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy, weakest
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.store.passes import kept

_MISLEADING = 2
"""A default chart that costs over so many percentage points is withheld."""


@dataclass(frozen=True)
class StrategyTable:
    """Everything that one chart shows."""

    name: str
    subject: Subject
    layout: Layout
    actions: dict[str, Action]
    """The actions that are open somewhere in the chart, by name, in the game's order."""
    cells: pd.DataFrame
    """One row per possible cell."""
    cost: float | None
    """What the worst-hit seat loses by following the chart; None if every cell is always right."""
    accuracy: Accuracy
    is_withheld: bool = False
    """Whether it is a default chart that loses so much that it would mislead."""

    def readable(self) -> pd.DataFrame:
        """The cells, with words in place of any codes."""
        coded = [axis for axis in self.layout.axes if axis.coded]
        return self.cells.assign(
            **{axis.name: self.cells[axis.name].map(axis.word) for axis in coded}
        )


def is_pooled(game: DiceGame, settings: Values) -> bool:
    """Say whether one set of charts has to serve all the set-ups that can be drawn."""
    return game.guide.pooled_charts is not None and len(game.setups(settings)) > 1


def strategy_tables(study: Study, axes: Asked = (None, None)) -> list[StrategyTable]:
    """Return the tables behind a game's charts. There are none if the game leaves no choices."""
    game, settings = study.game, study.settings
    pooled = game.guide.pooled_charts if is_pooled(game, settings) else None

    def layouts_of(origin: Origin) -> Sequence[Layout]:
        if (declared := pooled or game.guide.charts) and not any(axes):
            return declared(study.as_played(origin.setup).configured)
        return default_layouts(study, origin.model, axes)

    def compute(group: Study) -> tuple[list[Any], Accuracy]:
        tallies = tallied(group, layouts_of)
        return group.each(
            lambda one: _plain(one, group) if one.seen.any() else None, tallies
        ), EXACT

    def misleads(plain: dict[str, Any]) -> bool:
        least = (plain["cost"] or 0) - Accuracy(**plain["accuracy"]).margin
        return bool(least > _MISLEADING * point_of(study))

    tables = []
    for group in [study] if pooled else map(study.only, study.setups):
        first = group.origins[0]
        drawn = {name: first.setup.settings[name] for name in settings if settings[name] == RANDOM}
        name, about = ("", "") if pooled else (first.setup.name, first.setup.about)
        rules = settings if pooled else {**settings, **drawn}
        subject = Subject(
            game.manual.title, about, rules, first.model.goal, study.plan.notes, game.guide.spoken
        )
        found, _ = kept(
            study.item(f"charts {name}".strip() + (f" by {axes}" if any(axes) else "")),
            partial(compute, group),
        )
        tables += [
            StrategyTable(
                name="-".join(filter(None, [layout.name, name])),
                subject=subject,
                layout=layout,
                actions={action: Action(action, mark) for action, mark in plain["actions"]},
                cells=pd.DataFrame(plain["cells"]).astype(plain["types"]),
                cost=plain["cost"],
                accuracy=Accuracy(**plain["accuracy"]),
                is_withheld=layout.is_rough and not any(axes) and misleads(plain),
            )
            for layout, plain in zip(layouts_of(first), found, strict=True)
            if plain
        ]
    return tables


def _plain(tally: Tally, study: Study) -> dict[str, Any]:
    layout, axes = tally.layout, tally.layout.axes
    used, best, losses, usable = tally.best()
    worst, labels = tally.worst[used, best], np.flatnonzero(usable.any(axis=0)).tolist()

    labels = labels[::-1] if layout.is_reversed else labels

    at = zip(axes, np.unravel_index(used, tally.shape), strict=True)
    cells = pd.DataFrame({axis.name: np.array(axis.values)[place] for axis, place in at})
    cells["action"] = np.array([action.name for action in tally.actions])[best]
    cells["margin"] = _margins(losses, usable)
    cells["close"] = cells["margin"] < layout.close
    if layout.along:
        outer = [axis.name for axis in axes[:-1]]
        cells = thresholds(cells, outer, layout.along.name, tally.actions[labels[0]].name)
    else:
        usual = tally.lost[used, best] / tally.seen[used, best]
        cells["depends"] = (usual if layout.is_rough else worst) >= layout.close
        for label in labels:
            column = loss_column(tally.actions[label].name)
            cells[column] = np.where(usable[:, label], losses[:, label], np.nan)

    by_cell = np.full(len(tally.seen), NO_ACTION)
    by_cell[used] = best

    def by_the_chart(board: Board) -> Ints:
        strategy = board.best.copy()
        tally.follow(board, by_cell, strategy)
        return strategy

    # Right in the games that were sampled need not be right in others.
    cost, accuracies = None, [one.solution.anywhere for one in study.origins if study.is_exact]
    if worst.any() or not study.is_exact:
        by_seat, accuracy = study.cost(by_the_chart)
        cost, accuracies = float(by_seat.max()), [*accuracies, accuracy]
    accuracy = weakest(accuracies)
    return {
        "actions": [(tally.actions[label].name, tally.actions[label].mark) for label in labels],
        "cells": columns_of(cells.round(max(3, accuracy.decimals))),
        "types": {name: str(kind) for name, kind in cells.dtypes.items()},
        "cost": cost,
        "accuracy": asdict(accuracy),
    }


def _margins(losses: Floats, usable: Flags) -> Floats:
    """What the next best action loses; NaN where only one is usable."""
    ranked = np.sort(np.where(usable, losses, np.inf), axis=1)
    second = ranked[:, 1:2].min(axis=1, initial=np.inf)
    return np.where(np.isfinite(second), second, np.nan)


def loss_column(action: str) -> str:
    """Return the name of the column that has what an action loses."""
    return "loss_" + action.replace(" ", "_")
