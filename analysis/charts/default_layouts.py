"""The chart of a game that declares none: by the things a player can see that lose least."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.results.stored import kept
from oddsmith.solver.description.presentation.layouts import Axis, Layout
from oddsmith.solver.description.presentation.traits import Decision
from oddsmith.solver.description.presentation.views import spread
from oddsmith.solver.exact.greedy import Options
from oddsmith.solver.policies.pieces import pieces
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints

_MOST_DECISIONS, _MOST_VALUES, _MOST_PANELS, _MOST_FEATURES = 50_000, 24, 4, 24
_ROWS_ON_A_CARD, _RARE = 48, 0.001
_TAKEN = ("action", "margin", "close", "depends", "note")
"""By the other columns of a chart's table."""
Chosen = list[tuple[int, int, int, int]]
"""For the columns, then any rows and panels: the feature, and its steps as a range."""


def default_layouts(evaluation: Evaluation, mdp: SolvedMdp) -> list[Layout]:
    """One for each kind of decision that comes up. Declared axes are for the first."""
    traits = evaluation.model.traits
    kinds = [*traits.decisions]
    kinds[:1] = [replace(one, features=traits.axes or one.features) for one in kinds[:1]]

    def search() -> tuple[list[Chosen], Accuracy]:
        return [_chosen(evaluation, one, one.features is traits.axes) for one in kinds], EXACT

    chosen, _ = kept(evaluation.item("axes of its charts"), search)
    layouts = [
        _layout(*found, mdp, evaluation.point)
        for found in zip(kinds, chosen, strict=True)
        if found[1]
    ]
    if len(layouts) == 1:
        return [replace(layouts[0], name="play", title="What to do")]
    return layouts


def _layout(kind: Decision, chosen: Chosen, mdp: SolvedMdp, point: float) -> Layout:
    def axis(number: int, *steps: int) -> Axis:
        feature, values = kind.features[number], range(*steps)
        name = "_".join(feature.words.split())
        label = feature.words[0].upper() + feature.words[1:]
        column, read = (
            name + ("_" if name in _TAKEN else ""),
            partial(feature.read, mdp.model.rules),
        )
        return Axis(column, label, read, values).in_steps(values)

    columns, *others = (axis(*one) for one in chosen)
    panels = [
        replace(one, words=[f"{one.label}: {value}" for value in one.values]) for one in others[1:]
    ]
    note = "Values beyond an edge count as the edge. All else about the position is merged."
    return Layout(
        "-".join(re.findall(r"\w+", kind.name.lower())),
        kind.name[:1].upper() + kind.name[1:],
        note,
        partial(kind.select, mdp.model.rules),
        columns,
        next(iter(others), None),
        panels,
        across=min(2, len(panels[-1].values)) if panels else 1,
        close=0.2 * point,
    )


def _chosen(evaluation: Evaluation, kind: Decision, takes_all: bool) -> Chosen:
    mdp, features = evaluation.widely[0], kind.features
    own = [nodes[kind.select(mdp.model.rules, states)] for nodes, states in pieces(mdp.graph)]
    if not any(map(len, own)) or not features:
        return []
    nodes = np.concatenate(own)
    often = mdp.occupancy[nodes] + 1e-12
    nodes = nodes[np.sort(np.argsort(-often, kind="stable")[:_MOST_DECISIONS])]
    often, states = mdp.occupancy[nodes] + 1e-12, mdp.graph.states(nodes)
    options = mdp.options(nodes)

    steps, places = dict[int, range](), dict[int, Ints]()
    for number, feature in enumerate(features):
        seen = np.asarray(feature.read(mdp.model.rules, states)).astype(np.int64)
        if mdp.doubts is not None:
            # An endless tail would stretch the axis over values that nobody meets.
            ranked = np.argsort(seen)
            ends = np.searchsorted(often[ranked].cumsum() / often.sum(), [_RARE, 1 - _RARE])
            seen = seen.clip(*seen[ranked[ends]])
        if takes_all or (np.ptp(seen) and len(steps) < _MOST_FEATURES):
            most = _MOST_PANELS if takes_all and number > 1 else _MOST_VALUES
            steps[number] = spread(int(seen.min()), int(seen.max()), most)
            places[number] = (seen - seen.min()) // steps[number].step

    def loss(numbers: Sequence[int]) -> tuple[float, int]:
        """Ties go to the smaller chart."""
        cells = np.ravel_multi_index([places[n] for n in numbers], [len(steps[n]) for n in numbers])
        return round(_lost(np.unique(cells, return_inverse=True)[1], options, often), 12), int(
            np.prod([len(steps[n]) for n in numbers])
        )

    if takes_all:
        return [(n, own.start, own.stop, own.step) for n, own in steps.items()]
    if not steps:
        return [(0, 0, 1, 1)]
    pairs = [*itertools.combinations(steps, 1), *itertools.combinations(steps, 2)]
    best = sorted(min(pairs, key=loss), key=lambda number: -len(steps[number]))
    thirds = [
        [*best, n]
        for n in steps
        if n not in best and len(best) == 2 and len(steps[n]) <= _MOST_PANELS
    ]
    if thirds and loss(wider := min(thirds, key=loss))[0] < 0.8 * loss(best)[0]:
        best = wider
    return [(n, steps[n].start, steps[n].stop, steps[n].step) for n in best]


def _lost(cells: Ints, options: Options, often: Floats) -> float:
    """If each cell has one action. Where that is not open, the worst option is counted."""
    worst = np.maximum.reduceat(options.loss, options.starts)
    labels, label = np.unique(options.label, return_inverse=True)
    saved = np.zeros((cells.max() + 1, len(labels)))
    np.add.at(
        saved,
        (cells[options.owner], label),
        (worst[options.owner] - options.loss) * often[options.owner],
    )
    return float(worst @ often - saved.max(axis=1).sum())
