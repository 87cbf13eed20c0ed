"""Strategy tables: the frozen strategy, projected onto a game's chart layouts.

Where a cell holds several positions it shows the action that loses least, weighted by how often
each position comes up in best play. What following such a chart costs is then worked out exactly.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.sheets import Subject
from analysis.study import Study
from analysis.thresholds import thresholds
from solver.accuracy import Accuracy, weakest
from solver.arrays import Flags, Floats, Ints
from solver.description.game import Game
from solver.description.layouts import Action, Layout
from solver.description.model import Model
from solver.description.settings import RANDOM, Values
from solver.engine.choices import Options
from solver.engine.lineups import places_of
from solver.engine.links import FREE
from solver.engine.strategies import pieces
from solver.errors import OddsmithError
from solver.progress import part

# Positions that best play never reaches still count, a little, so that their cells are filled.
_UNVISITED = 1e-30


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

    def readable(self) -> pd.DataFrame:
        """The cells, with words in place of any codes."""
        coded = [axis for axis in self.layout.axes if axis.coded]
        return self.cells.assign(
            **{axis.name: self.cells[axis.name].map(axis.word) for axis in coded}
        )


def is_pooled(game: Game, settings: Values) -> bool:
    """Whether one set of charts has to serve all the set-ups that can be drawn."""
    return game.pooled_charts is not None and len(game.setups(settings)) > 1


def strategy_tables(game: Game, settings: Values) -> list[StrategyTable]:
    setups = game.setups(settings)
    groups = [setups] if is_pooled(game, settings) else [[setup] for setup in setups]
    tables = []
    for group in groups:
        first = group[0]
        drawn = {name: first.settings[name] for name in settings if settings[name] == RANDOM}
        model = Model(game, {**settings, **drawn})
        layouts_for, rules, name, about = game.charts, model.settings, first.name, first.about
        if len(group) > 1 and game.pooled_charts:
            layouts_for, rules, name, about = game.pooled_charts, settings, "", ""
        subject = Subject(game.manual.title, about, rules, model.goal, game.caveats(settings))
        tallies = [_Tally(layout, model) for layout in layouts_for(model)]
        for number, setup in enumerate(group):
            with part(number, len(group)):
                study = Study(game, setup)
                # The axes are the same for each set-up, but reading them can depend on it.
                layouts = layouts_for(study.model if len(group) > 1 else model)
                for nodes, states in pieces(study.graph):
                    for tally, layout in zip(tallies, layouts, strict=True):
                        tally.add(study, layout, nodes, states)
        tables += [tally.table(subject, name) for tally in tallies if tally.seen.any()]
    if not tables:
        raise OddsmithError(
            f"with these settings {game.name} has no choices to chart: try a longer game"
        )
    return tables


class _Tally:
    """For each cell of one layout and each action: what it loses over the positions there."""

    def __init__(self, layout: Layout, model: Model) -> None:
        self.layout = layout
        self.actions = [layout.actions.get(label, own) for label, own in enumerate(model.actions)]
        self.shape = [len(axis.values) for axis in layout.axes]
        size = (math.prod(self.shape), len(self.actions))
        self.seen, self.lost, self.chosen = np.zeros(size), np.zeros(size), np.zeros(size)
        self.worst, self.times_open = np.zeros(size), np.zeros(size, np.int64)
        self.members: dict[Study, list[tuple[Ints, Ints]]] = {}

    def add(self, study: Study, layout: Layout, nodes: Ints, states: Ints) -> None:
        selected = layout.select(states)
        nodes, states = nodes[selected], states[:, selected]
        if len(nodes) == 0:
            return
        places = np.array(
            [pd.Index(a.values).get_indexer(a.read(states).astype(int)) for a in layout.axes]
        )
        inside = (places >= 0).all(axis=0)
        nodes, cell = nodes[inside], np.ravel_multi_index(places[:, inside], self.shape)
        self.members.setdefault(study, []).append((nodes.astype(np.uint32), cell.astype(np.uint32)))

        options = Options(study.graph, nodes, study.play.bounds)
        entry, loss = cell[options.owner] * len(self.actions) + options.label, options.loss
        weight = (study.chance * study.visits[nodes] + _UNVISITED)[options.owner]
        frozen = options.place == study.play.choice[nodes][options.owner]
        for total, share in (self.seen, 1), (self.lost, loss), (self.chosen, frozen):
            np.add.at(total.reshape(-1), entry, weight * share)
        np.add.at(self.times_open.reshape(-1), entry, 1)
        np.maximum.at(self.worst.reshape(-1), entry, loss)

    def table(self, subject: Subject, setup_name: str) -> StrategyTable:
        layout, axes = self.layout, self.layout.axes
        used = np.flatnonzero(self.seen.any(axis=1))
        # A cell can only advise an action that is open in all its positions, if there is one.
        times = self.times_open[used]
        usable = times == times.max(axis=1, keepdims=True)
        seen = self.seen[used]
        losses = np.divide(self.lost[used], seen, out=np.full(seen.shape, np.inf), where=seen > 0)
        losses -= np.where(usable, losses, np.inf).min(axis=1, keepdims=True)
        # Among equals, show what the frozen strategy does.
        best = np.where(usable & (losses == 0), self.chosen[used], -1).argmax(axis=1)
        worst = self.worst[used, best]
        labels = np.flatnonzero(usable.any(axis=0)).tolist()

        at = zip(axes, np.unravel_index(used, self.shape), strict=True)
        cells = pd.DataFrame({axis.name: np.array(axis.values)[place] for axis, place in at})
        cells["action"] = np.array([action.name for action in self.actions])[best]
        cells["margin"] = _margins(losses, usable)
        cells["close"] = cells["margin"] < layout.close
        if layout.along:
            outer = [axis.name for axis in axes[:-1]]
            cells = thresholds(cells, outer, layout.along.name, self.actions[labels[0]].name)
        else:
            cells["depends"] = worst >= layout.close
            for label in labels:
                column = loss_column(self.actions[label].name)
                cells[column] = np.where(usable[:, label], losses[:, label], np.nan)

        cost, accuracy = None, weakest(study.solution.anywhere for study in self.members)
        if worst.any():
            by_cell = np.zeros(len(self.seen), np.int16)
            by_cell[used] = best
            cost, measured = self._cost(by_cell)
            accuracy = weakest([accuracy, measured])
        return StrategyTable(
            name="-".join(filter(None, [layout.name, setup_name])),
            subject=subject,
            layout=layout,
            actions={self.actions[label].name: self.actions[label] for label in labels},
            cells=cells.round(accuracy.decimals),
            cost=cost,
            accuracy=accuracy,
        )

    def _cost(self, by_cell: Ints) -> tuple[float, Accuracy]:
        losses, accuracies = [], []
        for number, (study, members) in enumerate(self.members.items()):
            strategy = study.play.choice.copy()
            for nodes, cell in members:
                places = places_of(study.graph, nodes, by_cell[cell])
                strategy[nodes] = np.where(places == FREE, strategy[nodes], places)
            with part(number, len(self.members)):
                lost, accuracy = study.cost(strategy)
            losses.append(lost)
            accuracies.append(accuracy)
        mean = np.average(losses, axis=0, weights=[study.chance for study in self.members])
        return max(0.0, float(mean.max())), weakest(accuracies)


def _margins(losses: Floats, usable: Flags) -> Floats:
    """What the next best action loses; NaN where only one is usable."""
    second = np.sort(np.where(usable, losses, np.inf), axis=1)[:, 1]
    return np.where(np.isfinite(second), second, np.nan)


def loss_column(action: str) -> str:
    return "loss_" + action.replace(" ", "_")
