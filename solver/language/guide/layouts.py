"""How a game lays out its strategy charts.

A layout projects the game's decisions onto rows, columns and panels. Its functions take many
states at once, as arrays, so they read like the rules and run at NumPy's speed.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from oddsmith.solver.runtime.parsing import in_digits


@dataclass(frozen=True)
class Action:
    """An action has a name, and a mark for charts."""

    name: str
    mark: str
    """The letter or digit that stands for it in a chart."""


def marks_for(names: Sequence[str]) -> list[str]:
    """Pick for each name the shortest mark that is its own.

    A number in a mark is one that the name has.
    """

    def choices(place: int, name: str) -> list[str]:
        shown = "".join(letter for letter in name if letter.isprintable())
        words, digits = shown.upper().split() or ["?"], "".join(re.findall(r"\d+", in_digits(name)))
        initial, letters = words[0][0], "".join(chr(97 + int(n, 16)) for n in f"{place:x}")
        second = digits or (words[-1][0] if len(words) > 1 else words[0][1:2]).lower()
        return [digits or initial, initial + second, f"{initial}.{letters}"]

    every = [choices(*pair) for pair in enumerate(names)]
    times = Counter(mark for own in every for mark in set(own))
    return [next(mark for mark in own if times[mark] == 1 or mark == own[-1]) for own in every]


@dataclass(frozen=True)
class Axis:
    """Something a player can see at the table."""

    name: str
    """Its column in the table."""
    label: str
    read: Callable[[Any], Any]
    values: Sequence[int]
    """The values to chart, in order. Decisions with any other value are left out."""
    words: Sequence[str] = ()
    """What to call each value, where the number would not do."""
    every: int = 1
    """A picture shows every so many values; the table has them all."""
    coded: bool = False
    """Whether the values mean nothing by themselves, so that the table too must use the words."""

    def word(self, value: int) -> str:
        return self.words[self.values.index(value)] if self.words else str(value)

    def in_steps(self, steps: range, open_ended: bool = False) -> "Axis":
        """With each value rounded down to a step, and those beyond the steps joined to the ends.

        An `open_ended` axis says so at both ends, and spells out its ranges.
        """

        def read(p: Any) -> Any:
            inside = np.clip(self.read(p), steps[0], steps[-1])
            return inside - (inside - steps[0]) % steps.step

        wide = steps.step > 1
        if not open_ended:
            label = self.label + (", rounded down" if wide else "")
            return replace(self, label=label, read=read, values=steps, words=(), every=1)
        words = [f"{low} to {low + steps.step - 1}" if wide else str(low) for low in steps]
        words[0], words[-1] = f"≤ {steps[0] + steps.step - 1}", f"≥ {steps[-1]}"
        words = [word.replace("-", "−") for word in words]
        return replace(self, read=read, values=steps, words=words, every=1)


@dataclass(frozen=True)
class Layout:
    """One chart, which is one page.

    `cells` says what a cell holds. action: the best action. loss: what the row's action loses,
    with one row per action. threshold: the first value of `along` at which the game's cautious
    action is best.
    """

    name: str
    title: str
    note: str
    """How to read it, and which parts of the state it fixes or merges."""
    select: Callable[[Any], Any]
    columns: Axis
    rows: Axis | None = None
    panels: Sequence[Axis] = ()
    """A panel is drawn for each combination; the last axis runs across the page."""
    across: int = 1
    """Panels side by side."""
    cells: Literal["action", "loss", "threshold"] = "action"
    along: Axis | None = None
    actions: Mapping[str, Action] = field(default_factory=dict)
    """Better names for some actions in this chart, by their own."""
    close: float = 0.002
    """A call is close if the next best action loses less than this."""
    is_reversed: bool = False
    """Whether a threshold is for the game's last action."""
    is_rough: bool = False
    """Whether it merges so much that only what a cell loses on average is worth marking."""
    habits: Mapping[str, Any] = field(default_factory=dict)
    """If cells name these and not actions: each by its words. The first stands in for any other
    that cannot be followed."""

    @property
    def axes(self) -> list[Axis]:
        return [axis for axis in (*self.panels, self.rows, self.columns, self.along) if axis]
