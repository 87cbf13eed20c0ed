"""One-page figures that are not tables of best actions, as plain data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from oddsmith.solver.language.guide.manual import as_spoken
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.accuracy import Accuracy


@dataclass(frozen=True)
class Subject:
    """What a chart is a chart of."""

    game_title: str
    setup: str
    rules: Values
    goal: Goal
    caveats: Sequence[str]
    spoken: Callable[[str], str] = as_spoken
    """An action as a player says it."""


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """A sheet is one page with a figure, as plain data."""

    name: str
    title: str
    subject: Subject
    note: str
    """How to read it."""
    cells: pd.DataFrame
    """All its numbers, one row for each thing shown."""
    accuracy: Accuracy


@dataclass(frozen=True, kw_only=True)
class Heat(Sheet):
    """Grids of shares from 0 to 1. A grid's axes are named by its index and its columns."""

    panels: Mapping[str, pd.DataFrame]
    meaning: str
    """What a share is a share of."""
    ends: tuple[str, str] | None = None
    """Names for 0 and 1, if they are actions."""
    footnotes: pd.DataFrame | None = None


@dataclass(frozen=True, kw_only=True)
class Shares(Sheet):
    """Rows of bars, each divided among the columns of its panel. NaN leaves a bar out."""

    labels: pd.DataFrame
    """The words in front of each row."""
    panels: Mapping[str, pd.DataFrame]
    bluffs: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The part of each share that is a bluff."""
    actions: Sequence[str] = ()
    """If the shares are of actions: all of the game's, in order."""


@dataclass(frozen=True, kw_only=True)
class Curves(Sheet):
    """Plots, one above the other, each named by its vertical axis, with a line for each column."""

    panels: Mapping[str, pd.DataFrame]
    bars: bool = False
    """Whether to draw bars instead of lines."""
