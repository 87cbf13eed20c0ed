"""What each action loses, summed over the positions that fall in each cell of a layout."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from analysis.study import Study
from solver.accuracy import Accuracy, weakest
from solver.arrays import Flags, Floats, Ints
from solver.description.layouts import Layout
from solver.description.model import Model
from solver.engine.choices import Options
from solver.engine.lineups import places_of
from solver.engine.links import FREE
from solver.engine.strategies import pieces
from solver.progress import part

# Positions that best play never reaches still count, a little, so that their cells are filled.
_UNVISITED = 1e-30


class Tally:
    """Arrays are by cell and action."""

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

    def best(self) -> tuple[Ints, Ints, Floats, Flags]:
        """The cells that hold any position; and for each its best action, what each action loses
        against that, and which actions it could advise."""
        used = np.flatnonzero(self.seen.any(axis=1))
        # A cell can only advise an action that is open in all its positions, if there is one.
        times = self.times_open[used]
        usable = times == times.max(axis=1, keepdims=True)
        seen = self.seen[used]
        losses = np.divide(self.lost[used], seen, out=np.full(seen.shape, np.inf), where=seen > 0)
        losses -= np.where(usable, losses, np.inf).min(axis=1, keepdims=True)
        # Among equals, show what the frozen strategy does.
        best = np.where(usable & (losses == 0), self.chosen[used], -1).argmax(axis=1)
        return used, best, losses, usable

    def follow(self, study: Study, by_cell: Ints, strategy: Ints) -> None:
        """Change `strategy` to each cell's action, wherever that is open."""
        for nodes, cell in self.members.get(study, []):
            places = places_of(study.graph, nodes, by_cell[cell])
            strategy[nodes] = np.where(places == FREE, strategy[nodes], places)


def tallied(
    studies: Sequence[Study], layouts_of: Callable[[Study], Sequence[Layout]]
) -> list[Tally]:
    """The axes must be the same for each set-up, but reading them can depend on it."""
    tallies = [Tally(layout, studies[0].model) for layout in layouts_of(studies[0])]
    for number, study in enumerate(studies):
        with part(number, len(studies)):
            _, layouts = study.play, layouts_of(study)
            for nodes, states in pieces(study.graph):
                for tally, layout in zip(tallies, layouts, strict=True):
                    tally.add(study, layout, nodes, states)
    return tallies


def costs(
    studies: Sequence[Study], strategy_in: Callable[[Study], Ints]
) -> tuple[Floats, Accuracy]:
    """What each seat loses by a strategy against best play, on average over the set-ups."""
    found = []
    for number, study in enumerate(studies):
        with part(number, len(studies)):
            found.append(study.cost(strategy_in(study)))
    losses, accuracies = zip(*found, strict=True)
    mean = np.average(losses, axis=0, weights=[study.chance for study in studies])
    return np.maximum(mean, 0), weakest(accuracies)
