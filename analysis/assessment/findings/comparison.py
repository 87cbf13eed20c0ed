"""Two versions of a game, figure by figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.assessment.findings.measurements import Measurements
from oddsmith.analysis.results.answers import Answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.runtime.accuracy import Accuracy, of_a_difference, weakest
from oddsmith.solver.runtime.errors import OddsmithError, either
from oddsmith.solver.runtime.progress import labelled

_ROUNDING = 1e-9
_NOT_COMPARED = ("flow", "rule-of-thumb")


class Version(NamedTuple):
    """A version is a game with its settings, under the name that a reader knows it by."""

    name: str
    analyst: Analyst


@dataclass(frozen=True)
class Change:
    """This is one figure in two versions. It is None in a version that does not have it."""

    measure: str
    meaning: str
    unit: str
    before: float | None
    after: float | None
    change: float | None = None
    error: float | None = None
    """The change is right to within this."""
    beyond_error: bool | None = None


@dataclass(frozen=True)
class Compared:
    """These are the same measures of two versions."""

    names: tuple[str, str]
    changes: str
    """This says in the rules' words how the settings differ, if they do."""
    is_same: bool
    measures: dict[str, tuple[Measure, Measure]]
    notes: tuple[str, ...]
    method: str

    @property
    def accuracy(self) -> Accuracy:
        """Of a change."""
        here, there = (
            weakest(m.accuracy for m in side) for side in zip(*self.measures.values(), strict=True)
        )
        return of_a_difference(here, there)

    @cached_property
    def figures(self) -> dict[str, Change]:
        """A name that is taken gets its measure's in front, or else its unit's behind."""
        found: dict[str, Change] = {}
        for name in sorted(self.measures, key=lambda name: name != "fairness"):
            before, after = self.measures[name]
            for figure in dict.fromkeys([*before, *after]):
                key = f"{name}-{figure}" if figure in found else figure
                old, new = before.figures.get(figure), after.figures.get(figure)
                if old and new and old.unit == new.unit:
                    error = _error(old, before) + _error(new, after)
                    change = new.value - old.value
                    both = old.value, new.value, change, error, abs(change) > error + _ROUNDING
                    found[key] = Change(name, new.meaning, new.unit, *both)
                    continue
                if old:
                    found[key] = Change(name, old.meaning, old.unit, old.value, None)
                if new:
                    key = f"{key}-{new.unit}" if old else key
                    found[key] = Change(name, new.meaning, new.unit, None, new.value)
        return found

    @property
    def table(self) -> pd.DataFrame:
        """This has a row for each of the `figures`."""
        return pd.DataFrame([{"figure": name, **vars(one)} for name, one in self.figures.items()])


def _error(figure: Answer, measure: Measure) -> float:
    return measure.accuracy.margin if figure.error is None else figure.error


def require_comparable(one: Version, other: Version) -> None:
    """Refuse two games that have no measure in common, before any work is done."""
    if not one.analyst.units() & other.analyst.units():
        first, second = (
            either((unit for _, unit in sorted(own.analyst.units())), "and") for own in (one, other)
        )
        raise OddsmithError(
            f"{one.name} and {other.name} share no measure, as one is counted in {first} and the "
            f"other in {second}: compare two versions of one game, or write a report on each"
        )


def compare(here: Measurements, name: str, other: Version, names: Sequence[str] = ()) -> Compared:
    """Compare two versions on the measures that both have time for, or on some of those."""
    with labelled(other.name):
        there = Measurements(other.analyst, here.full)
    shared = [n for n in names or here.names if n in here.names and n in there.names]
    measures = {}
    for measure in (one for one in shared if one not in _NOT_COMPARED):
        with labelled(name):
            before = here.measure(measure)
        with labelled(other.name):
            measures[measure] = before, there.measure(measure)
    own, theirs = here.analyst, other.analyst
    differing = {
        key: value
        for key, value in theirs.settings.items()
        if type(own.settings.get(key)) is type(value) and own.settings[key] != value
    }
    is_one_game = (own.game.name, own.game.source) == (theirs.game.name, theirs.game.source)
    notes = [*own.game.caveats(own.settings), *theirs.game.caveats(theirs.settings)]
    notes += [*_left_out(name, here), *_left_out(other.name, there)]
    return Compared(
        (name, other.name),
        own.change_in_words(differing),
        is_one_game and own.settings == theirs.settings,
        measures,
        tuple(dict.fromkeys(notes)),
        min(own.method, theirs.method),
    )


def _left_out(name: str, side: Measurements) -> list[str]:
    drawn = side.sample and f"For {name}, all but fairness is of one draw: {spelled(side.sample)}."
    skipped = side.skipped and (
        f"To save time, {either(side.skipped, 'and')} are not compared: add --full for those."
    )
    return [str(note) for note in (drawn, skipped) if note]
