"""What each action loses, summed over the positions that fall in each cell of a layout."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from oddsmith.analysis.charts.cards.playing import places_by
from oddsmith.analysis.charts.cards.wording import marks_of
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import read_at
from oddsmith.solver.language.guide.layouts import Action, Axis, Layout
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.graphs.origin import Origin
from oddsmith.solver.play.strategies.leanings import Board
from oddsmith.solver.play.strategies.pieces import Members, over_pieces, pieces
from oddsmith.solver.play.words.preferences import NO_LABEL, preferred
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.progress import in_parts

# Positions that best play never reaches still count, a little, so that their cells are filled.
_UNVISITED = 1e-30
NO_ACTION = NO_LABEL


class Reading(NamedTuple):
    """Of some decisions. The arrays are by option, or by habit and decision."""

    members: Members
    entry: Ints
    weight: Floats
    loss: Floats
    is_open: Flags
    frozen: Ints
    """Those that best play takes."""


class Tally:
    """This holds the sums over the decisions in a chart, in arrays by cell and action."""

    def __init__(self, layouts: Mapping[Model, Layout], model: Model) -> None:
        """It takes the layout under each set-up's model."""
        self._layouts = layouts
        layout = self.layout = next(iter(layouts.values()))
        self._model = model
        self.shape = [len(axis.values) for axis in layout.axes]
        size = (math.prod(self.shape), len(layout.habits or model.actions))
        self.seen, self.lost, self.chosen = np.zeros(size), np.zeros(size), np.zeros(size)
        self.worst, self.times_open = np.zeros(size), np.zeros(size, np.int64)
        self._members: dict[Board, list[Members]] = {}

    @cached_property
    def actions(self) -> list[Action]:
        """For once it is complete: some get their names only as they are met."""
        if habits := [*self.layout.habits]:
            return [*map(Action, habits, marks_of(habits))]
        return [self.layout.actions.get(own.name, own) for own in self._model.actions]

    def read(self, mdp: Decisions, nodes: Ints, states: Ints) -> Reading | None:
        """It changes nothing, so threads may call it side by side."""
        if mdp.doubts is not None:
            is_sure = mdp.doubts[nodes] < self.layout.close / 100
            nodes, states = nodes[is_sure], states[:, is_sure]
        nodes, cell = self._located(mdp.model, nodes, states)
        if len(nodes) == 0:
            return None
        options = mdp.options(nodes)
        owner, label, loss = options.owner, options.label, options.loss
        frozen, count = options.starts + mdp.best[nodes], self.seen.shape[1]
        is_open = np.ones(len(owner), np.bool_)
        if self.layout.habits:
            places = self._places_by_habit(mdp, nodes)
            is_open, taken = (places != FREE).ravel(), np.where(places == FREE, places[0], places)
            loss, frozen = (
                loss[options.starts + taken.clip(0)].ravel(),
                np.flatnonzero(places == mdp.best[nodes]),
            )
            label, owner = np.divmod(np.arange(places.size), len(nodes))
        weight = (mdp.chance * mdp.occupancy[nodes] + _UNVISITED)[owner]
        entry = cell[owner] * count + label
        return Reading(Members.of(nodes, cell), entry, weight, loss, is_open, frozen)

    def _places_by_habit(self, board: Board, nodes: Ints) -> Ints:
        habits, states = self._layouts[board.model].habits, board.graph.states(nodes)
        return np.array([places_by(one, board, nodes, states) for one in habits.values()])

    def add(self, mdp: Decisions, reading: Reading) -> None:
        members, entry, weight, loss, is_open, frozen = reading
        self._members.setdefault(mdp, []).append(members)
        np.add.at(self.seen.reshape(-1), entry, weight)
        np.add.at(self.lost.reshape(-1), entry, weight * loss)
        np.add.at(self.chosen.reshape(-1), entry[frozen], weight[frozen])
        np.add.at(self.times_open.reshape(-1), entry, is_open)
        np.maximum.at(self.worst.reshape(-1), entry, loss)

    def best(self) -> tuple[Ints, Ints, Floats, Flags]:
        """The cells that hold any position; and for each its best action, what each action loses
        against that, and which actions it could advise."""
        used = np.flatnonzero(self.seen.any(axis=1))
        # A cell can only advise an action that is open in all its positions, if there is one.
        times = self.times_open[used]
        usable = times > 0 if self.layout.habits else times == times.max(axis=1, keepdims=True)
        seen = self.seen[used]
        losses = np.divide(self.lost[used], seen, out=np.full(seen.shape, np.inf), where=seen > 0)
        losses -= np.where(usable, losses, np.inf).min(axis=1, keepdims=True)
        # Among equals, show what the frozen strategy does.
        best = np.where(usable & (losses == 0), self.chosen[used], -1).argmax(axis=1)
        return used, best, losses, usable

    def follow(self, board: Board, by_cell: Ints, strategy: Ints) -> None:
        """Change `strategy` to each cell's action, wherever that is open."""
        members: Iterable[Members] = self._members.get(board) or (
            Members.of(*self._located(board.model, *piece)) for piece in pieces(board.graph)
        )
        for nodes, cell in ((one.nodes, one.group) for one in members):
            if self.layout.habits:
                every = self._places_by_habit(board, nodes)
                places, instead = (
                    every[by_cell[cell].clip(0), np.arange(len(nodes))],
                    every[0].clip(0),
                )
                places = np.where(by_cell[cell] == NO_ACTION, FREE, places)
            else:
                places = preferred(board.graph, nodes, [by_cell[cell]])
                # A declared chart may leave gaps for best play, but a default one may not.
                instead = 0 * places if self.layout.is_rough else strategy[nodes]
            strategy[nodes] = np.where(places == FREE, instead, places)

    def _located(self, model: Model, nodes: Ints, states: Ints) -> tuple[Ints, Ints]:
        """The nodes that the layout shows, and their cells."""
        layout = self._layouts[model]
        selected = read_at(model, layout.select, states)
        nodes, states = nodes[selected], states.compress(selected, axis=1)
        if len(nodes) == 0:
            return nodes, nodes
        places = np.array(
            [_places(a, read_at(model, a.read, states).astype(int)) for a in layout.axes]
        )
        inside = (places >= 0).all(axis=0)
        return nodes[inside], np.ravel_multi_index(places[:, inside], self.shape)


def _places(axis: Axis, numbers: Ints) -> Ints:
    """-1 for those that the axis lacks."""
    values = np.array(axis.values)
    below, above = values.min() - 1, values.max() + 1
    if above - below > len(numbers):
        return pd.Index(values).get_indexer(numbers)
    by_number = np.full(above - below + 1, -1)
    by_number[values - below] = np.arange(len(values))
    return by_number.take(numbers - below, mode="clip")


def tallied(study: Study, layouts_of: Callable[[Origin], Sequence[Layout]]) -> list[Tally]:
    """Add up the decisions in each cell of some charts.

    The axes must be the same for each set-up, but reading them can depend on it.
    """
    by_setup = {origin.model: layouts_of(origin) for origin in study.origins}
    tallies = [
        Tally(dict(zip(by_setup, alike, strict=True)), study.model)
        for alike in zip(*by_setup.values(), strict=True)
    ]

    def read(mdp: Decisions, nodes: Ints, states: Ints) -> list[Reading | None]:
        return [tally.read(mdp, nodes, states) for tally in tallies]

    for mdp in in_parts(study.varied_decisions if tallies else []):
        _ = mdp.occupancy, mdp.doubts
        for readings in over_pieces(mdp.graph, partial(read, mdp)):
            for tally, reading in zip(tallies, readings, strict=True):
                if reading:
                    tally.add(mdp, reading)
    return tallies
