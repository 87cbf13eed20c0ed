"""For each fault, the smallest change that a search finds to mend it.

A head start comes first, as it changes no rule. Otherwise one setting is moved, in a direction in
which one step helps or that names the mechanic. The steps double until the fault is mended, and
are then halved back. If no setting mends it, a second is added to the one that helps most.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from oddsmith.analysis.assessment.findings.faults import LONG, UNFAIR, Fault, faults_in
from oddsmith.analysis.assessment.findings.levers import Lever
from oddsmith.analysis.assessment.findings.trials import Trials
from oddsmith.analysis.balance.uses import USE
from oddsmith.analysis.balance.vitals import DECISIONS
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.settings import spelled

_LEVERS_TO_FOLLOW, _MOST_STEPS, _MOST_STEPS_IF_BRIEF = 3, 8, 2
_TOO_FEW_DECISIONS = 0.5
"""Of what the game had, unless it is to be shorter."""
_LEAST_KEPT = 1 / 3
"""Of the use of any mechanic that was in order."""


@dataclass(frozen=True)
class Prescription:
    """A prescription is the change that was found for one fault, and what it does."""

    fault: Fault
    before: Measure
    after: Measure | None = None
    """If anything was found that helps."""
    is_mended: bool = False
    helps: bool = False
    """Whether it is worth making: it mends, or is small and goes most of the way."""
    changes: Mapping[str, Any] = field(default_factory=dict)
    head_start: tuple[int, ...] = ()
    """By seat."""
    tried: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    """Larger changes that mend it too."""
    harmful: "Prescription | None" = None
    """If it is not mended: a change that would do so, but that withers a mechanic."""

    def plain(self) -> dict[str, Any]:
        """As JSON can hold it."""
        before, after = (
            {name: one[name] for name in one} if one else None for one in (self.before, self.after)
        )
        found = {"fault": self.fault.kind, "figure": self.fault.figure, "limit": self.fault.limit}
        found |= {
            "mended": self.is_mended,
            "helps": self.helps,
            "changes": dict(self.changes),
            "head_start": [*self.head_start],
        }
        return found | {"before": before, "after": after, "tried": [*self.tried]}


def prescribe(
    fault: Fault, usual: Measure, fairness: Measure, trials: Trials | None
) -> Prescription:
    """Search for the smallest change that mends a fault.

    Without `trials`, there is time only for the head starts that fairness has tried.
    """
    start = _head_start(fault, fairness, trials) if fault.kind == UNFAIR else None
    if start and start.is_mended:
        return start
    best = start or Prescription(fault, usual)
    tried = ["a head start"] if "head starts" in fairness.tables and fault.kind == UNFAIR else []
    if trials:
        search = _Search(fault, trials)
        best, *rest = sorted([best, *search.found(search.promising())], key=search.merit)
        if best.helps and best.changes and not (best.is_mended or trials.is_brief):
            second = _Search(fault, trials, best)
            others = [one for one in search.promising() if one.setting.name not in best.changes]
            mending = (one for one in second.found(others) if one.is_mended)
            best = min(mending, key=second.merit, default=best)
        best = replace(best, others=tuple(spelled(one.changes) for one in rest if one.is_mended))
        if not best.is_mended:
            search.may_wither = True
            mending = (one for one in search.found(search.promising()) if one.is_mended)
            best = replace(best, harmful=min(mending, key=search.merit, default=None))
        tried += search.tried
    return replace(best, tried=tuple(tried))


def _head_start(fault: Fault, fairness: Measure, trials: Trials | None) -> Prescription | None:
    if (table := fairness.tables.get("head starts")) is None:
        return None
    spreads = table["spread"].round(9)
    row = table.iloc[int((spreads < fault.limit).argmax() or spreads.argmin())]
    if not any(given := tuple(map(int, row["head start"].split(",")))):
        return None
    seats = {
        name: replace(one, value=row[name]) for name, one in fairness.figures.items() if name in row
    }
    before, after = fairness, replace(fairness, figures=seats)
    if trials:
        # The seats' values are over all the set-ups, whichever stands for them in the rest.
        moved = trials.typical.with_head_start(given).vitals()
        before = replace(
            trials.usual, figures=trials.usual.figures | {n: fairness.figures[n] for n in seats}
        )
        after = replace(moved, figures=moved.figures | seats)
    is_mended = bool(row["spread"] < fault.limit)
    helps = _goes_far(row["spread"] - fault.limit, fairness["spread"] - fault.limit)
    return Prescription(fault, before, after, is_mended, helps, head_start=given)


def _goes_far(left: float, excess: float) -> bool:
    return bool(left < excess / 2)


def withered(before: Measure, after: Measure) -> list[str]:
    """Return the uses of mechanics that were in order, and that come close to never or
    to always.
    """
    faulty = {one.figure for one in faults_in(before.figures)}
    return [
        name
        for name in before
        if name.startswith(USE) and name not in faulty and name in after
        if after[name] < _LEAST_KEPT * before[name]
        or 1 - after[name] < _LEAST_KEPT * (1 - before[name])
    ]


class _Search:
    may_wither = False

    def __init__(self, fault: Fault, trials: Trials, first: Prescription | None = None) -> None:
        """With a `first` change, it looks for another on top of that."""
        self._fault, self._trials, self._also = fault, trials, dict(first.changes if first else {})
        self._excess = fault.excess(((first and first.after) or trials.usual).figures) or 0.0
        self._known: dict[tuple[Lever, int], Measure | None] = {
            (lever, 1): found for lever, found in trials.steps.items() if not first
        }
        self._steps: dict[str, int] = {}

    @property
    def tried(self) -> list[str]:
        """The furthest of each lever."""
        far = {
            lever: steps
            for (lever, steps), found in sorted(self._known.items(), key=lambda pair: pair[0][1])
            if found
        }
        return [spelled(lever.at(steps) or {}) for lever, steps in far.items()]

    def merit(self, one: Prescription) -> tuple[float, ...]:
        left = self._fault.excess(one.after.figures) if one.after else math.inf
        if not one.is_mended:
            return 2 - one.helps, left or 0
        # Of two equally small changes, the gentler is better, except that none is too fair.
        sign = 1 if self._fault.kind == UNFAIR else -1
        return 0, self._steps.get(spelled(one.changes), 0), sign * (left or 0)

    def promising(self) -> list[Lever]:
        fault, every = self._fault, [*self._trials.steps]
        named = [
            one
            for one in every
            if fault.mechanic in f"{one.setting.name} {one.setting.about}".lower()
        ]
        left = {lever: self._left(lever, 1) for lever in every}
        helping = sorted(
            (one for one in every if left[one] < self._excess - 1e-9), key=left.__getitem__
        )
        mending = [lever for lever in helping if left[lever] <= 0]
        return [*dict.fromkeys([*named, *(mending or helping[:_LEVERS_TO_FOLLOW])])]

    def found(self, levers: Iterable[Lever]) -> Iterator[Prescription]:
        for lever in levers:
            steps = self._fewest_steps(lever)
            if self._left(lever, steps) < self._excess - 1e-9:
                yield self._prescribed(lever, steps)

    def _left(self, lever: Lever, steps: int) -> float:
        """A change that spoils the game in another way does not count."""
        if (lever, steps) not in self._known:
            self._known[lever, steps] = self._trials.at(lever, steps, self._also)
        if not (after := self._known[lever, steps]) or not self._is_sound(after):
            return math.inf
        return math.inf if (left := self._fault.excess(after.figures)) is None else left

    def _is_sound(self, after: Measure) -> bool:
        usual = self._trials.usual
        old = {one.figure for one in faults_in(usual.figures)} | {"spread"}
        is_shorter = self._fault.kind == LONG
        share = 1 if is_shorter else after[DECISIONS] / (usual[DECISIONS] or 1)
        is_whole = usual.figures.keys() <= after.figures.keys() and (
            share > _TOO_FEW_DECISIONS or not usual[DECISIONS]
        )
        is_whole = is_whole and (self.may_wither or not withered(usual, after))
        return is_whole and {one.figure for one in faults_in(after.figures)} <= old

    def _fewest_steps(self, lever: Lever) -> int:
        """Or if none mend it, those that help most."""
        most, low, high = _MOST_STEPS_IF_BRIEF if self._trials.is_brief else _MOST_STEPS, 0, 1
        while most > high and not lever.at(most):
            most -= 1
        while self._left(lever, high) > 0:
            if (
                high == most
                or self._left(lever, high)
                > (self._left(lever, low) if low else self._excess) + 1e-9
            ):
                return min(
                    (n for own, n in self._known if own == lever),
                    key=lambda n: self._left(lever, n),
                )
            low, high = high, min(most, 2 * high)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self._left(lever, middle) > 0 else (low, middle)
        return high

    def _prescribed(self, lever: Lever, steps: int) -> Prescription:
        changes, left = {**self._also, **(lever.at(steps) or {})}, self._left(lever, steps)
        self._steps[spelled(changes)] = steps
        helps = left <= 0 or (_goes_far(left, self._excess) and steps <= _MOST_STEPS_IF_BRIEF)
        after = self._known[lever, steps]
        return Prescription(self._fault, self._trials.usual, after, left <= 0, helps, changes)
