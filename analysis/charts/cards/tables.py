"""The search for what a table goes by, in a few coarse steps of each feature."""

import functools
import itertools

import numpy as np

from oddsmith.analysis.charts.cards import room
from oddsmith.analysis.charts.cards.rules import NONE, Scale
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.analysis.charts.cards.steps import Form
from oddsmith.solver.language.guide.phrases import has_cases
from oddsmith.solver.play.words.feature_words import Sum
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel

_COARSE, _COARSE_ALONG, _HALVES = 13, 32, 12
_MOST_TO_SCREEN, _ALONGS = 12_000, 3


class TableSearch:
    """This ranks the forms of a table. A habit that is not open must lose what is done instead."""

    def __init__(self, kind: Situations, price: float) -> None:
        self._few, self._price = kind.thinned(_MOST_TO_SCREEN), price
        seen = self._few.seen
        self._varying = [n for n, values in enumerate(seen) if len(values) and np.ptp(values)]
        self._varying = [n for n in self._varying if not isinstance(kind.features[n], Sum)]
        self._amounts = [n for n in self._varying if not has_cases(kind.features[n])]
        self._binned = functools.cache(self._in_bins)

    def _in_bins(self, feature: int, most: int = _COARSE) -> Ints:
        values = self._few.seen[feature] if feature != NONE else np.zeros(len(self._few), np.int64)
        return np.searchsorted(_quantiles(values, most), values, "right")

    def forms(self, panels: Scale, rows: int = NONE, columns: int = NONE) -> list[Form]:
        """Return the most promising forms with some panels, best first. Axes may be given."""
        names = [*dict.fromkeys([NONE, *self._amounts, rows, columns])]
        bins = np.array([*map(self._binned, names)])
        steps = bins.max(axis=1, initial=0) + 1
        down, across = (
            [names.index(n)] if n != NONE else range(len(names)) for n in (rows, columns)
        )
        every = (
            pair for pair in itertools.product(down, across) if pair[0] != pair[1] or not any(pair)
        )
        pairs = np.array([*{frozenset(pair): pair for pair in every}.values()])
        effort = self._price * panels.size * room.effort_of_cells(*steps[pairs].T) / 2
        # The first of a pair is read within each panel.
        both = np.vstack([bins * panels.size + panels.steps_of(self._few.seen), bins])
        alone = np.array([(n, len(names)) for n in range(len(names))])

        def promise(form: Form) -> float:
            return round(float(self._lost(form, both, alone).min()), 14)

        rivals = self.rivals()
        alongs = [
            n for n in self._amounts if self._binned(n).max() > 1 and n not in (rows, columns)
        ]
        thresholds = (Form(NONE, NONE, n, *pair) for n in alongs for pair in rivals)
        ranked = []
        for form in [Form(), *sorted(thresholds, key=promise)[:_ALONGS]]:
            total = (self._lost(form, both, pairs + np.array([0, len(names)])) + effort).round(14)
            if form.along != NONE:
                has_it = np.array([self.repeats(n, form) for n in names])
                total += self._price * room.effort_of_along(form.along)
                total[has_it[pairs].any(axis=1)] = np.inf
            for at in np.argsort(total, kind="stable")[:2]:
                first, second = (names[n] for n in pairs[at])
                ranked.append((total[at], form._replace(rows=first, columns=second, panels=panels)))
        return [form for total, form in sorted(ranked) if np.isfinite(total)]

    def repeats(self, feature: int, form: Form) -> bool:
        """Say whether a feature has the number of a form's thresholds in it, as a sum may."""
        words = [one.words for one in self._few.features]
        return NONE not in (feature, form.along) and words[form.along] in words[feature]

    def rivals(self) -> list[tuple[int, int]]:
        """Return the two habits that do best together, each way round."""
        losses = self._few.losses
        pairs = itertools.combinations(range(len(losses)), 2)
        best = min(
            pairs, key=lambda pair: losses[[*pair]].min(axis=0).sum().round(14), default=None
        )
        return [best, best[::-1]] if best else []

    def splits(self, form: Form) -> list[Scale]:
        """Return the best ways to give a table one more panel, with one for each feature."""
        seen, (own, cuts) = self._few.seen, form.panels
        others = [n for n in self._varying if n not in form[:2] and not self.repeats(n, form)]
        scales = [
            Scale(n, tuple(sorted([*cuts, cut])))
            for n in ([own] if cuts else others)
            for cut in _quantiles(seen[n], _HALVES).tolist()
            if cut not in cuts
        ]
        cell = self._binned(form.rows) * _COARSE + self._binned(form.columns)
        bins = np.array([cell, *(one.steps_of(seen) for one in scales)])
        pairs = np.array([(n + 1, 0) for n in range(len(scales))], np.int64).reshape(-1, 2)
        found: dict[int, Scale] = {}
        for place in np.argsort(self._lost(form, bins, pairs).round(14), kind="stable"):
            found.setdefault(scales[place].feature, scales[place])
        return [*found.values()]

    def _lost(self, form: Form, bins: Ints, pairs: Ints) -> Floats:
        losses = self._few.losses
        if form.along == NONE:
            return _by_letters(bins, pairs, losses)
        along, gains = (
            self._binned(form.along, _COARSE_ALONG),
            losses[form.above] - losses[form.below],
        )
        return _by_thresholds(bins, pairs, along, gains) + losses[form.below].sum()


def _quantiles(values: Ints, most: int) -> Ints:
    """The lowest value of each bin but the first."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > most:
        # The root leaves bins for the rare ends.
        share = np.sqrt(counts).cumsum()
        distinct = distinct[np.unique(np.searchsorted(share, np.arange(most) * share[-1] / most))]
    return distinct[1:]


def _by_letters(bins: Ints, pairs: Ints, losses: Floats) -> Floats:
    """For each pair of rows of `bins`, what a table by those two loses."""
    sizes, found = bins.max(axis=1, initial=0) + 1, np.empty(len(pairs))
    cells = np.empty((sizes[pairs].prod(axis=1).max(initial=0), len(losses)))
    _letter_losses.call(bins, sizes, pairs, np.ascontiguousarray(losses.T), cells, found)
    return found


def _by_thresholds(bins: Ints, pairs: Ints, along: Ints, gains: Floats) -> Floats:
    """The same, beyond what the habit below loses."""
    sizes, found = bins.max(axis=1, initial=0) + 1, np.empty(len(pairs))
    cells = np.empty((sizes[pairs].prod(axis=1).max(initial=0), along.max(initial=0) + 1))
    _threshold_losses.call(bins, sizes, pairs, along, gains, cells, found)
    return found


@Kernel
def _letter_losses(
    bins: Ints, sizes: Ints, pairs: Ints, losses: Floats, cells: Floats, found: Floats
) -> None:
    for pair in range(len(pairs)):
        down, across, width = bins[pairs[pair, 0]], bins[pairs[pair, 1]], sizes[pairs[pair, 1]]
        used = cells[: sizes[pairs[pair, 0]] * width]
        used[:] = found[pair] = 0
        for row in range(len(losses)):
            for habit in range(losses.shape[1]):
                used[down[row] * width + across[row], habit] += losses[row, habit]
        for cell in range(len(used)):
            least = used[cell, 0]
            for habit in range(losses.shape[1]):
                least = min(least, used[cell, habit])
            found[pair] += least


@Kernel
def _threshold_losses(
    bins: Ints, sizes: Ints, pairs: Ints, along: Ints, gains: Floats, cells: Floats, found: Floats
) -> None:
    for pair in range(len(pairs)):
        down, across, width = bins[pairs[pair, 0]], bins[pairs[pair, 1]], sizes[pairs[pair, 1]]
        used = cells[: sizes[pairs[pair, 0]] * width]
        used[:] = found[pair] = 0
        for row in range(len(gains)):
            used[down[row] * width + across[row], along[row]] += gains[row]
        for cell in range(len(used)):
            total = least = 0.0
            for step in range(used.shape[1] - 1, -1, -1):
                total += used[cell, step]
                least = min(least, total)
            found[pair] += least
