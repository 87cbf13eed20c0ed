"""For each fault, the smallest change that a search finds to mend it.

A head start comes first, as it changes no rule. Otherwise one setting is moved, in a direction in
which one step helps or that names the mechanic. The steps double until the fault is mended, and
are then halved back. If no setting mends it, a second is added to the one that helps most.
A change that harms the game in another way is turned down, unless a second can undo the harm.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.assessment.findings.faults import UNFAIR, Fault, faults_in, harms
from oddsmith.analysis.assessment.findings.levers import Lever
from oddsmith.analysis.assessment.findings.trials import Trials
from oddsmith.analysis.results.answers import Answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.runtime.progress import labelled

HEAD_START = "a head start"
_LEVERS_TO_FOLLOW, _MOST_STEPS, _MOST_STEPS_IF_BRIEF = 3, 8, 2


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
    tried: Mapping[str, Answer] = field(default_factory=dict)
    """This has each change that was tried, as it is typed, with the fault's figure after it."""
    was_sought: bool = True
    """Whether other settings could be searched at all."""
    steps: int = 0
    harms: tuple[str, ...] = ()
    """These are the figures that it spoils. One that has any is never prescribed."""
    turned_down: tuple["Prescription", ...] = ()
    """These changes would do as well or better, but for their harms."""
    with_slips: float | None = None
    """For a change that evens the seats, this is their gap among casual players."""
    measured_on: Analyst | None = None
    """This is the whole game with the change, if its graphs are at hand."""

    @property
    def left(self) -> float:
        """This is how far the fault is from being mended, after the change."""
        excess = self.fault.excess((self.after or self.before).figures)
        return math.inf if excess is None else excess

    def applied_to(self, analyst: Analyst) -> Analyst:
        """Return the analyst for a game with this change."""
        changed = analyst.under(self.changes)
        return changed.with_head_start(self.head_start) if self.head_start else changed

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
        turned_down = [
            {"changes": dict(one.changes), "after": one.plain()["after"], "harms": [*one.harms]}
            for one in self.turned_down
        ]
        found |= {"before": before, "after": after, "tried": [*self.tried]}
        return found | {"turned_down": turned_down}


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
    has_tried = "spread-evened" in fairness and fault.kind == UNFAIR
    tried = {HEAD_START: fairness.figures["spread-evened"]} if has_tried else {}
    if not trials:
        return replace(best, tried=tried, was_sought=False)
    search = _Search(fault, trials)
    every = search.found(search.promising())
    tried |= search.tried
    best = min([best, *(one for one in every if not one.harms)], key=_merit)
    if best.helps and best.changes and not (best.is_mended or trials.is_brief):
        second = _Search(fault, trials, best)
        others = [one for one in search.promising() if one.setting.name not in best.changes]
        mending = (one for one in second.found(others) if one.is_mended and not one.harms)
        best = min(mending, key=_merit, default=best)
        tried |= second.tried
    if not (best.helps or trials.is_brief):
        unfair = (one for one in every if one.is_mended and one.harms == ("spread",))
        evened = (found for one in sorted(unfair, key=_merit) for found in _evened(one, trials))
        best = next(evened, best)
        tried |= _figures_after([best] if best.changes else [])
    if trials.analyst is not trials.whole:
        best = _on_the_whole(best, trials.whole) if best.changes else best
        return replace(best, tried=tried)
    turned_down = _turned_down(every, best)
    if best.after and best.after.errors.keys() - best.before.errors.keys():
        best = _on_the_whole(best, trials.whole)
    return replace(best, tried=tried, turned_down=(*best.turned_down, *turned_down))


def _on_the_whole(one: Prescription, whole: Analyst) -> Prescription:
    """Measure exactly, over all set-ups, a change that was found with one or by seeded games."""
    changed = one.applied_to(whole)
    with labelled(f"trying {spelled(one.changes)}"):
        found = _judged(replace(one, before=whole.vitals(), after=changed.vitals()))
    if found.harms:
        return Prescription(one.fault, found.before, turned_down=(found,))
    return replace(found, measured_on=changed)


def _judged(one: Prescription, excess: float | None = None) -> Prescription:
    """Say what a change does for its fault, which was so far from mended, and what it harms."""
    assert one.after
    excess = excess or Prescription(one.fault, one.before).left
    is_mended, is_small = one.left <= 0, one.steps <= _MOST_STEPS_IF_BRIEF
    helps = is_mended or (is_small and _goes_far(one.left, excess))
    spoilt = harms(one.fault, one.before, one.after)
    return replace(one, is_mended=is_mended, helps=helps, harms=(*spoilt,))


def _evened(cure: Prescription, trials: Trials) -> list[Prescription]:
    """Add a second change to one that mends its fault but makes the game unfair, to undo that."""
    assert cure.after
    unfair = next(one for one in faults_in(cure.after.figures) if one.kind == UNFAIR)
    others = [one for one in trials.steps if one.setting.name not in cure.changes]
    others.sort(key=lambda lever: trials.steps[lever]["spread"])
    search = _Search(unfair, trials, replace(cure, fault=unfair))
    fair = (one for one in search.found(others[:_LEVERS_TO_FOLLOW]) if one.is_mended)
    both = (replace(one, fault=cure.fault) for one in sorted(fair, key=_merit) if not one.harms)
    return [replace(one, steps=one.steps + cure.steps) for one in both if one.left <= 0]


def _figures_after(some: Iterable[Prescription]) -> dict[str, Answer]:
    return {
        spelled(one.changes): one.after.figures[one.fault.figure]
        for one in some
        if one.after and one.fault.figure in one.after
    }


def _merit(one: Prescription) -> tuple[float, ...]:
    """The least is the best."""
    if not one.is_mended:
        return 2 - one.helps, one.left
    # Of two equally small changes, the gentler is better, except that none is too fair.
    return 0, one.steps, one.left if one.fault.kind == UNFAIR else -one.left


def _turned_down(every: list[Prescription], best: Prescription) -> tuple[Prescription, ...]:
    """Of each setting, keep the single steps and the best change that look better than the best."""

    def looks_better(one: Prescription) -> bool:
        if best.is_mended:
            return one.is_mended and one.steps <= best.steps
        return one.left < best.left - 1e-9

    better = sorted((one for one in every if one.harms and looks_better(one)), key=_merit)
    bests = {(*one.changes,): one for one in reversed(better)}
    return tuple(one for one in better if one.steps == 1 or one is bests[(*one.changes,)])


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
    before, after, changed = fairness, replace(fairness, figures=seats), None
    if trials:
        with labelled("trying a head start"):
            before = trials.whole.vitals()
            trials.whole.unload()
            after = (changed := trials.whole.with_head_start(given)).vitals()
    is_mended = bool(row["spread"] < fault.limit)
    helps = _goes_far(row["spread"] - fault.limit, fairness["spread"] - fault.limit)
    found = Prescription(fault, before, after, is_mended, helps, head_start=given)
    # Otherwise a search of the whole game follows, which needs the memory.
    has_room = is_mended or (trials and trials.analyst is not trials.whole)
    return replace(found, measured_on=changed) if has_room else found


def _goes_far(left: float, excess: float) -> bool:
    return bool(left < excess / 2)


class _Search:
    def __init__(self, fault: Fault, trials: Trials, first: Prescription | None = None) -> None:
        """With a `first` change, it looks for another on top of that."""
        self._fault, self._trials, self._also = fault, trials, dict(first.changes if first else {})
        self._excess = (first or Prescription(fault, trials.usual)).left
        self._known: dict[tuple[Lever, int], Prescription | None] = {
            (lever, 1): self._prescribed(lever, 1, found)
            for lever, found in trials.steps.items()
            if not first
        }

    @property
    def tried(self) -> dict[str, Answer]:
        return _figures_after(filter(None, self._known.values()))

    def promising(self) -> list[Lever]:
        """List the levers that name the mechanic, and those whose first step helps most."""
        every, mechanic = [*self._trials.steps], self._fault.mechanic
        found = [
            one for one in every if mechanic in f"{one.setting.name} {one.setting.about}".lower()
        ]
        first = {lever: one for lever in every if (one := self._at(lever, 1))}
        helping = [lever for lever, one in first.items() if one.left < self._excess - 1e-9]
        helping.sort(key=lambda lever: first[lever].left)
        harmless = [lever for lever in helping if not first[lever].harms]
        mending = [lever for lever in harmless if first[lever].is_mended]
        return [
            *dict.fromkeys([*found, *(mending or [*harmless[:_LEVERS_TO_FOLLOW], *helping[:1]])])
        ]

    def found(self, levers: Iterable[Lever]) -> list[Prescription]:
        """Follow some levers, and return every change so far that helps at all."""
        for lever in levers:
            self._follow(lever)
        return [one for one in self._known.values() if one and one.left < self._excess - 1e-9]

    def _at(self, lever: Lever, steps: int) -> Prescription | None:
        if (lever, steps) not in self._known:
            after = self._trials.at(lever, steps, self._also)
            self._known[lever, steps] = self._prescribed(lever, steps, after) if after else None
        return self._known[lever, steps]

    def _left(self, lever: Lever, steps: int) -> float:
        if steps == 0:
            return self._excess
        return found.left if (found := self._at(lever, steps)) else math.inf

    def _follow(self, lever: Lever) -> None:
        """Look for the fewest steps that mend the fault, for as long as more steps help."""
        most, low, high = _MOST_STEPS_IF_BRIEF if self._trials.is_brief else _MOST_STEPS, 0, 1
        while most > high and not lever.at(most):
            most -= 1
        while self._left(lever, high) > 0:
            if high == most or self._left(lever, high) > self._left(lever, low) + 1e-9:
                return
            low, high = high, min(most, 2 * high)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self._left(lever, middle) > 0 else (low, middle)

    def _prescribed(self, lever: Lever, steps: int, after: Measure) -> Prescription:
        fault, usual, changes = self._fault, self._trials.usual, lever.at(steps) or {}
        found = Prescription(fault, usual, after, changes={**self._also, **changes}, steps=steps)
        return _judged(found, self._excess)
