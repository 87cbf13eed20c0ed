"""Laying one kind of decision out as a card's tables: what they go by, and each decision's cell."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.charts.cards.rules import Scale
from oddsmith.analysis.charts.cards.situations import Situations, distinct
from oddsmith.analysis.secrets.balance.decisions import Met
from oddsmith.analysis.secrets.charts.kinds import features_of, habits_at, read, selected
from oddsmith.analysis.secrets.facts import Positions
from oddsmith.analysis.secrets.words import Words
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.secrets.playing.paths import Policy

_MOST_STEPS, _MOST_CELLS = (4, 28, 14), 320
"""Of the panels, the rows and the columns."""
_WORTH_AN_AXIS = 0.02
"""The part of best play's variety that one more feature must explain."""


class Gathered(NamedTuple):
    """These are the decisions of one kind, with one column for those that look alike."""

    situations: Situations
    mixes: Floats
    """By habit: how often in a game best play takes it."""
    repeats: Floats
    """By habit: how often it is only an earlier habit under another name."""


def gathered(
    words: Words, choices: Sequence[Choice], every: Iterable[Met], best: Policy
) -> list[Gathered]:
    """Sort some decisions by their kinds. `best` is the equilibrium's policy."""
    parts: list[list[tuple[Ints, Floats]]] = [[] for _ in choices]
    for paths, often, losses in every:
        p, weight = Positions(words, paths), often.ravel()
        by_action = (own.swapaxes(0, 1).reshape(own.shape[1], -1) for own in (losses, best(paths)))
        lost, taken = by_action
        for choice, own in zip(choices, parts, strict=True):
            if (some := np.flatnonzero(selected(choice, p) & (weight > 0))).size:
                places = habits_at(choice, p)
                is_open = places >= 0
                is_repeat = np.array(
                    [(places[:n] == row).any(axis=0) for n, row in enumerate(places)]
                )
                sums = [
                    np.take_along_axis(one, places.clip(0), 0) * is_open for one in (lost, taken)
                ]
                seen = [*(read(one, p) for one in features_of(choice)), *is_open]
                columns = (
                    np.vstack([sums[0], sums[1] * ~is_repeat, is_repeat, np.ones(len(weight))])
                    * weight
                )
                own.append(_merged(np.array(seen)[:, some], columns[:, some]))
    return [_as_one(choice, own) for choice, own in zip(choices, parts, strict=True)]


def _merged(seen: Ints, sums: Floats) -> tuple[Ints, Floats]:
    first, which = distinct(seen)
    return seen[:, first], np.array([np.bincount(which, row, len(first)) for row in sums])


def _as_one(choice: Choice, parts: Sequence[tuple[Ints, Floats]]) -> Gathered:
    features, habits = features_of(choice), len(choice.habits)
    seen: Ints = np.zeros((len(features) + habits, 0), np.int64)
    sums = np.zeros((3 * habits + 1, 0))
    if parts:
        seen, sums = _merged(*map(np.hstack, zip(*parts, strict=True)))
    losses, mixes, repeats = sums[:-1].reshape(3, habits, -1) if parts else np.zeros((3, habits, 0))
    own = seen[: len(features)], seen[len(features) :] > 0, losses, sums[-1]
    return Gathered(
        Situations(choice.name, choice.when, [*choice.habits], features, *own), mixes, repeats
    )


@dataclass(frozen=True)
class Grid:
    """This is the form of one kind's tables."""

    choice: Choice
    data: Gathered
    scales: tuple[Scale, ...]
    """Its panels, rows and columns; and the feature whose thresholds it gives, if it does."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(scale.size for scale in self.scales)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def cells_of(self, seen: Any, count: int) -> Ints:
        """Return the cell of each of some decisions, from their features."""
        steps = [np.broadcast_to(scale.steps_of(seen), count) for scale in self.scales]
        return np.ravel_multi_index(steps, self.shape)

    def cells_at(self, p: Positions) -> Ints:
        """Return the cell of each of some decisions."""
        features = self.data.situations.features
        seen = {one.feature: read(features[one.feature], p) for one in self.scales if one.cuts}
        return self.cells_of(seen, p.shape[0] * p.shape[1])

    def summed(self, rows: Floats) -> Floats:
        """Add some rows of the situations up by cell."""
        own = self.data.situations
        cells = self.cells_of(own.seen, len(own))
        return np.array([np.bincount(cells, row, self.size) for row in rows])

    @property
    def often(self) -> Floats:
        return self.summed(self.data.situations.often[None])[0]

    @property
    def is_allowed(self) -> Flags:
        """This says by habit and cell what may stand there: what is open throughout, if any is."""
        own = self.data.situations
        shut, some = (
            self.summed((~own.is_open).astype(float)),
            self.summed(own.is_open.astype(float)),
        )
        is_new = self.summed(self.data.repeats) < (1 - 1e-9) * self.often
        found = np.where((shut == 0).any(axis=0), shut == 0, some > 0) & is_new
        found[0] |= ~found.any(axis=0)
        return found

    @property
    def spread(self) -> float:
        """This is how far best play is from each cell's average, in squares."""
        own, often = self.data.situations, self.often
        sums = self.summed(self.data.mixes)
        is_cut = (
            self.summed((~own.is_open).astype(float)) * self.summed(own.is_open.astype(float)) > 0
        )
        whole = (self.data.mixes**2 / own.often).sum()
        return float(
            whole - (sums**2 / np.maximum(often, 1e-300)).sum() + (sums * is_cut).sum() / 4
        )


def grid_of(choice: Choice, data: Gathered) -> Grid:
    """Return the guide's layout; or else the features that best tell what best play does."""
    own, blank = data.situations, Grid(choice, data, (Scale(),) * 3)
    given = choice.panels, choice.rows, choice.columns
    if any(given):
        parts = [*given, *filter(None, [choice.along])]
        places = itertools.count(len(choice.features))
        return Grid(
            choice,
            data,
            tuple(_scale(own, next(places), 10**6) if one else Scale() for one in parts),
        )
    best, least = blank, _WORTH_AN_AXIS * blank.spread + 1e-9
    for _ in range(3):
        used = [one.feature for one in best.scales if one.cuts]
        wider = [
            grid
            for feature in range(len(own.features))
            if feature not in used
            for grid in _layouts(blank, [*used, feature])
        ]
        found = min(
            wider, key=lambda grid: (round(grid.spread / least, 1), grid.size), default=best
        )
        if found.spread > best.spread - least:
            break
        best = found
    return best


def _layouts(blank: Grid, features: Sequence[int]) -> Iterable[Grid]:
    """Put the feature with the most values down the page, and make panels of the smallest."""
    own = blank.data.situations
    order = sorted(features, key=lambda one: -len(np.unique(own.seen[one])))
    scales = [Scale()] * 3
    for place, feature in zip((1, 2, 0), order, strict=False):
        scales[place] = _scale(own, feature, _MOST_STEPS[place])
    grid = replace(blank, scales=(*scales,))
    is_whole = all(
        not own.features[one.feature].labels or one.size == len(np.unique(own.seen[one.feature]))
        for one in scales
        if one.cuts
    )
    fits = (
        is_whole
        and grid.size <= _MOST_CELLS
        and sum(bool(one.cuts) for one in scales) == len(features)
    )
    return [grid] * fits


def _scale(own: Situations, feature: int, most: int) -> Scale:
    """Give each value a step, or else each an equal share of the decisions."""
    values, which = np.unique(own.seen[feature], return_inverse=True)
    if steps := own.features[feature].steps:
        return Scale(feature, tuple(one for one in steps if values[0] < one <= values[-1]))
    if len(values) > most:
        shares = np.bincount(which, own.often).cumsum() / own.often.sum()
        starts = np.searchsorted(shares, np.arange(1, most) / most) + 1
        values = values[np.unique([0, *starts[starts < len(values)]])]
    return Scale(feature, (*values[1:].tolist(),))
