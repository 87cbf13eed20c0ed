"""What a class of rules may tell besides its rules: see docs/guide.md.

In the functions here, `game` is the rules with their settings, and `p` is many positions at once.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from oddsmith.solver.description.base import Manual, Setup, Stakes, as_spoken
from oddsmith.solver.description.presentation.layouts import Layout
from oddsmith.solver.description.presentation.topics import Topic, Variant
from oddsmith.solver.description.presentation.traits import Feature, Imitation, Strategy
from oddsmith.solver.description.presentation.views import View
from oddsmith.solver.description.readables import Spoken
from oddsmith.solver.description.settings import Values
from oddsmith.solver.reading.position import Position

Reading = Callable[[Any], Any]
"""Of `p`."""
Preference = str | Sequence[str] | Mapping[str, Any]
"""Actions, of which the first that is open is taken: in a mapping, where its condition holds."""


@dataclass(frozen=True)
class Choice:
    """One kind of decision, from which rules of thumb are made."""

    name: str
    select: Reading
    habits: Mapping[str, Preference | Reading]
    """By their words. The first is always open, and is what a player does who has not thought."""
    features: Sequence[Feature]
    when: str = ""
    """How a line about it begins, if the action does not make that clear."""
    note: str = ""
    """What a card must explain."""


@dataclass(frozen=True)
class Notation:
    """Positions in a game's own words, in place of its fields and variables."""

    fields: Mapping[str, str]
    """Each one's meaning, by name."""
    example: str
    read: Callable[[Any, Position], Any]
    """From the opening and what was typed, to a position."""
    write: Callable[[Any], Mapping[str, object]]
    stand_ins: Sequence[str] = ("roll",)
    """The fields in which `write` gives dice that only play like the real ones."""


@dataclass(frozen=True)
class FirstRelease:
    """A built-in game as the first release had it, so that what that stored can be read."""

    ranges: Callable[[Any], Mapping[str, tuple[int, int, int]]]
    """Of `game`. For each field in order: how many numbers, the least and the most."""
    positions: Callable[[Any, Mapping[str, Any]], Sequence[tuple[Any, Any]]]
    """From as many openings and those fields, to positions that each hold where a flag does."""
    actions: Callable[[Any], Sequence[str]] = lambda game: []
    """Of `game`. Any that were never open, but that a strategy function could ask about."""
    lacks: Sequence[str] = ()
    """Settings that came later."""


@dataclass(frozen=True, kw_only=True)
class Guide:
    manual: Manual | None = None
    events: Mapping[str, str] = field(default_factory=dict)
    """What each means, by name."""
    actions: Mapping[str, str] | Callable[[Any], Mapping[str, str]] = field(default_factory=dict)
    """In order, each with its mark in a chart."""
    standing: Reading | None = None
    """How far each seat has come, in `unit`. More is better."""
    unit: str = "points"
    head_start: str | Callable[[Any, int], Any] | None = None
    """A field for each seat. Or `head_start(p, seat)` changes an opening, and says if it could."""
    features: Sequence[Feature | str] = ()
    """What a rule of thumb and a default chart may look at."""
    axes: Sequence[Feature | str] = ()
    """A default chart's columns, rows and panels."""
    choices: Sequence[Choice] = ()
    """The main one first."""
    strategies: Mapping[str, Strategy | Imitation] = field(default_factory=dict)
    mechanics: Mapping[str, Sequence[str] | Callable[[str], bool]] = field(default_factory=dict)
    charts: Callable[[Any], Sequence[Layout]] | None = None
    variants: Sequence[Variant] | Callable[[Any], Sequence[Variant]] = ()
    caveats: Callable[[Any], Sequence[str]] = lambda game: []
    """What every result has to say."""
    notation: Notation | None = None
    fields: Callable[[Any], Mapping[str, Any]] | None = None
    """What strategy functions and exports see of `p`, in place of its fields and variables."""
    board: Callable[[Any], str] | None = None
    """What a player sees before deciding."""
    remember: Sequence[str] = ()
    """Variables that decisions keep for all of these, even where the rules no longer need them."""
    unspoken: Sequence[str] = ()
    """The actions that nobody announces, and that a record may leave out."""
    sums: bool = False
    """Whether a record may give a roll as its sum."""
    size: Callable[[Any], float] | None = None
    """About how many states there are. A game that says so has no endless tail."""
    approximate: bool = True
    """Whether a table that is too large to solve gets fitted play."""

    # The rest is provisional, and so is left out of the manual.
    repeats: bool = True
    bust: str = "bust"
    """The event that a player fears."""
    in_words: Callable[[Any], str] | None = None
    """One canonical position, in arrays of one, as the player who decides would tell it."""
    causes: Mapping[str, str] = field(default_factory=dict)
    """For an event that a player may avert: the event of the dice that leads to it."""
    names: Mapping[str, Spoken] = field(default_factory=dict)
    """What a question may read, in place of all the fields and variables."""
    commentary: Callable[[Any, Any, Any, set[str]], Iterable[str]] | None = None
    """From the positions before and after an action or a roll, that move and its events."""
    relabelled: Callable[[Values, Values], Mapping[int, int]] | None = None
    size_for_values: Callable[[Any], float] | None = None
    """The size with the rules' `canonical_for_values`, which merges positions that have the same
    values but not the same margins. Only a game so large that it is sampled is solved so."""
    cut_error: Callable[[Any], float] = lambda game: 0.0
    earned: Callable[[Position], int] = lambda position: 0
    canonical_actions: Mapping[str, str] = field(default_factory=dict)
    pooled_charts: Callable[[Any], Sequence[Layout]] | None = None
    views: Callable[[Any], Sequence[View]] = lambda game: []
    spoken: Callable[[str], str] = as_spoken
    circle: Callable[[Values], Sequence[str]] = lambda values: []
    topics: Callable[[Any], Sequence[Topic]] = lambda game: []
    setups: Callable[[Values], Sequence[Setup]] | None = None
    is_series: Callable[[Values], bool] = lambda values: False
    stakes: Callable[[Values, Position], Stakes | None] = lambda values, position: None
    version: int = 1
    first_release: FirstRelease | None = None
