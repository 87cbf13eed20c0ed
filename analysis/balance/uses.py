"""How much best play uses each of a game's mechanics and actions.

A decision in which every option is as good as the next shows nothing, and is not counted. Where
only some are tied for best, each of them counts as used, unless one of the others outclasses it:
that one is better somewhere, and never worse.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from oddsmith.analysis.results.answers import CHANCE, Answer, answer, plain_name
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.strategies.pieces import PIECE, decisions_in
from oddsmith.solver.play.words.choices import mechanics_of
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel
from oddsmith.solver.runtime.progress import each_at_once, in_parts

USE = "use-"
_MIXER = 0x2545F4914F6CDD1D
_BEFORE, _AFTER = "best play takes ", " when it could do otherwise"


def use_figure(mechanic: str) -> str:
    """Return the name of the figure for a mechanic's use."""
    return USE + plain_name(mechanic.strip("“”"))


def worth_figure(mechanic: str) -> str:
    """Return the name of the figure for what is lost without a mechanic."""
    return use_figure(mechanic).replace(USE, "without-", 1)


def use_of(mechanic: str, taken: float, offered: float) -> dict[str, Answer]:
    """Return the figure for how often a mechanic is used, if it is ever on offer."""
    meaning = _BEFORE + mechanic + _AFTER
    return {use_figure(mechanic): answer(taken / offered, meaning, CHANCE)} if offered else {}


def mechanic_of(figures: Measure, figure: str) -> str:
    """Return the mechanic that a figure is about, as the game spells it."""
    return figures.figures[figure].meaning.removeprefix(_BEFORE).removesuffix(_AFTER)


class Sums(NamedTuple):
    """These are counts in a game. A *group* is a mechanic or a single action."""

    decisions: float
    costly: float
    idle: float
    open: Any
    taken: Any
    """Both are by action, and count every decision."""
    offered: Floats
    right: Floats
    """By group: the decisions that matter and offer something else, and those where it is best."""
    tied: Any
    beats: Any
    beaten: Any
    """By group and action: both are best, only the group is, and only the action is."""


class Met(NamedTuple):
    """This is one decision of each kind that play meets, and how often in a game it meets the kind.

    Decisions are of a kind if they have the same options, and the same of those are right, are
    taken, or lose over a percentage point.
    """

    mdp: Decisions
    nodes: Ints
    often: Floats


class Usage:
    """This goes through the decisions of best play, and counts what is open and what is right."""

    def __init__(self, study: Study, met: Sequence[Met] = ()) -> None:
        """Unless it is told which decisions were `met`, it goes through all of them."""
        self._weight, self._point = study.weight, study.point
        self._mechanics = mechanics_of(study.model)
        actions = len(study.model.actions)
        groups: list[Sequence[int]] = [*self._mechanics.values(), *zip(range(actions), strict=True)]
        owners = np.arange(len(groups)).repeat([*map(len, groups)])
        self._members = sparse.csr_array(
            (np.ones(len(owners)), ([label for one in groups for label in one], owners)),
            (actions, len(groups)),
        )
        met = met or [_alike(mdp, study.point) for mdp in in_parts(study.decisions)]
        self.sums = Sums._make(map(sum, zip(*itertools.starmap(self._at, met), strict=True)))

    def _at(self, mdp: Decisions, nodes: Ints, seen: Floats) -> Sums:
        options, (actions, _) = mdp.options(nodes), self._members.shape
        often = self._weight * mdp.chance * seen
        loss, label, owner = options.loss, options.label, options.owner
        least = np.minimum.reduceat(np.where(loss > 0, loss, np.inf), options.starts)
        matters = np.isfinite(least)

        def by_action(holds: Any) -> Any:
            cells = owner[holds], label[holds]
            return sparse.csr_array((np.ones(len(cells[0])), cells), (len(nodes), actions))

        best, wrong = by_action(loss == 0), by_action(loss > 0)
        own = (best + wrong) @ self._members
        rows = np.arange(len(nodes)).repeat(np.diff(own.indptr))
        own.data = (often * matters)[rows] * (own.data < np.bincount(owner)[rows])
        right = own * (best @ self._members).sign()
        return Sums(
            decisions=often.sum(),
            costly=often[matters & (least > self._point)].sum(),
            idle=often[~matters].sum(),
            open=np.bincount(label, often[owner], actions),
            taken=np.bincount(label[options.starts + mdp.best[nodes]], often, actions),
            offered=own.sum(axis=0),
            right=right.sum(axis=0),
            tied=right.T @ best,
            beats=right.T @ wrong,
            beaten=(own - right).T @ best,
        )

    @functools.cached_property
    def _used(self) -> Floats:
        sums = self.sums
        if not sums.tied.nnz:
            return sums.right
        outclassed = sums.tied * sums.beaten.sign()
        outclassed -= outclassed * sums.beats.sign()
        outclassed -= outclassed * self._members.T
        used = sums.right - outclassed.max(axis=1).toarray().ravel()
        # The two sums are made in different orders, so 0 may come out as rounding.
        return np.where(used > 1e-9 * sums.right, used, 0)

    @property
    def figures(self) -> dict[str, Answer]:
        """There is one for each mechanic that is ever a choice that matters."""
        each = zip(self._mechanics, self._used, self.sums.offered, strict=False)
        return {name: figure for one in each for name, figure in use_of(*one).items()}

    @property
    def by_action(self) -> Floats:
        """This is each action's use. It is NaN for one that never makes a difference."""
        used, offered = (one[len(self._mechanics) :] for one in (self._used, self.sums.offered))
        return np.divide(used, offered, np.full(len(used), np.nan), where=offered > 0)


def met_in_batches(study: Study, nodes: Ints, batch: Ints, games: Ints) -> list[Met]:
    """Sort the decisions of some seeded games into kinds. Each batch has so many `games`."""
    (mdp,), count = study.decisions, len(games)
    nodes, batch = np.divmod(np.sort(nodes.astype(np.int64) * count + batch), count)
    is_new = np.diff(nodes, prepend=-1) > 0
    pieces = np.array_split(nodes[is_new], np.count_nonzero(is_new) // PIECE + 1)
    names = np.concatenate([*each_at_once(functools.partial(_names, mdp, study.point), pieces)])
    examples, kind = _sorted_out(nodes[is_new], names)
    seen = np.bincount(kind[is_new.cumsum() - 1] * count + batch, None, len(examples) * count)
    order = np.argsort(examples)
    return [Met(mdp, examples[order], row) for row in (seen.reshape(-1, count)[order] / games).T]


def _alike(mdp: Decisions, point: float) -> Met:
    occupancy = mdp.occupancy

    def merged(nodes: Ints, names: Ints, seen: Floats) -> tuple[Ints, Ints, Floats]:
        rows, kind = _sorted_out(np.arange(len(nodes)), names)
        return nodes[rows], names[rows], np.bincount(kind, seen, len(rows)).astype(float)

    def read(nodes: Ints) -> tuple[Ints, Ints, Floats]:
        return merged(nodes, _names(mdp, point, nodes), occupancy[nodes])

    none = np.empty(0, np.int64)
    pieces = each_at_once(read, decisions_in(mdp.graph, occupancy))
    nodes, _, seen = merged(*map(np.concatenate, zip((none, none, none), *pieces, strict=True)))
    order = np.argsort(nodes)
    return Met(mdp, nodes[order], seen[order])


def _sorted_out(items: Ints, names: Ints) -> tuple[Ints, Ints]:
    """Return one item with each name, and for each item the number of its name."""
    kind, distinct = pd.factorize(names)
    examples = np.empty(len(distinct), np.int64)
    examples[kind] = items
    return examples, kind


def _names(mdp: Decisions, point: float, nodes: Ints) -> Ints:
    """Return a number for each of some decisions, which is the same for those of one kind."""
    options, names = mdp.options(nodes), mdp.best[nodes].astype(np.int64)
    with np.errstate(over="ignore"):
        _name.call(options.owner, options.label, options.loss, float(point), names)
    return names


@Kernel
def _name(owner: Ints, label: Ints, loss: Floats, point: float, names: Ints) -> None:
    """Mix each option into its decision's name. Two kinds share one about once in 2^63 times."""
    for option, own in enumerate(owner):
        facts = 4 * label[option] + 1 + (loss[option] > 0) + (loss[option] > point)
        mixed = (names[own] * _MIXER + facts) * _MIXER
        names[own] = mixed ^ mixed >> 29
