"""What a class of rules may tell besides its rules: see docs/guide.md.

In the functions here, `game` is the rules with their settings, and `p` is many positions at once.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from oddsmith.solver.language.guide.draws import Setup, Stakes
from oddsmith.solver.language.guide.layouts import Layout
from oddsmith.solver.language.guide.manual import Manual, as_spoken
from oddsmith.solver.language.guide.secrets import Secrets
from oddsmith.solver.language.guide.topics import Topic, Variant
from oddsmith.solver.language.guide.typed import TypedPosition
from oddsmith.solver.language.guide.views import View
from oddsmith.solver.language.rules.settings import Values

Reading = Callable[[Any], Any]
"""Of `p`."""
Preference = str | Sequence[str] | Mapping[str, Any]
"""Actions, of which the first that is open is taken: in a mapping, where its condition holds."""


@dataclass(frozen=True)
class Strategy:
    """A way that people play. One whose name ends in N takes a number there."""

    about: str
    prefer: Callable[..., Any]
    """`prefer(p, n)` gives actions, of which the first that is open is taken. If none is, the
    game's first option is."""
    usual: Callable[[Any], Sequence[int]] = lambda game: [0]
    """The numbers to put on the ladder."""


@dataclass(frozen=True)
class Imitation:
    """A strategy that plays as would be best under other settings."""

    about: str
    settings: Mapping[str, object]
    states: Callable[[Any, Any], Any]
    """From `p`, and as many openings under those settings, to the positions to imitate."""


@dataclass(frozen=True)
class Feature:
    """Something that the player who decides can see. One with an `opposite` is a yes or a no."""

    words: str
    read: Callable[..., Any]
    opposite: str = ""
    phrase: str = ""
    """How to say an amount of it, as in "you hold {} perk(s)"."""
    _: KW_ONLY
    title: str = ""
    """What a table's axis is called, if not by its words."""
    labels: Sequence[str] = ()
    """If it tells a few cases apart, and is no amount: the words for each value, from 0."""
    steps: Sequence[int] = ()
    """The only values at which a row or a column of a card may begin."""


@dataclass(frozen=True)
class Spoken:
    """A field or a variable as players speak of it."""

    source: str
    meaning: str
    read: Callable[[Any], Any] = lambda value: value
    """Of its value, or of each seat's."""
    adds_pips: bool = False


@dataclass(frozen=True)
class Choice:
    """One kind of decision, from which rules of thumb and cards are made.

    The parts after `note` lay a card out by hand. Its cells are computed all the same.
    """

    name: str
    select: Reading
    habits: Mapping[str, Preference | Reading]
    """By their words. The first is always open, and is what a player does who has not thought."""
    features: Sequence[Any] = ()
    """Each is a `Feature`, or the name of one that the game has by default."""
    when: str = ""
    """How a line about it begins, if the action does not make that clear."""
    note: str = ""
    """What a card must explain."""
    _: KW_ONLY
    lines: Sequence[tuple[Any, str]] = ()
    """The first lines, each a feature that is a yes or a no, and the habit for a yes."""
    rows: Any = None
    columns: Any = None
    panels: Any = None
    """This feature makes a few small tables of one."""
    along: Any = None
    """Cells give the value of this feature at which one habit takes over from another."""
    aid: Sequence[Sequence[object]] = ()
    """A table of facts that a player needs, with its header first."""
    is_overleaf: bool = False
    """Whether it goes on the back of the card."""
    is_ranked: bool = False
    """With secrets: whether the rows go from the best hand down. No row then takes the second
    habit, such as a call, where a better one takes the first."""


@dataclass(frozen=True)
class Notation:
    """Positions in a game's own words, in place of its fields and variables."""

    fields: Mapping[str, str]
    """Each one's meaning, by name."""
    example: str
    read: Callable[[Any, TypedPosition], Any]
    """From the opening and what was typed, to a position."""
    write: Callable[[Any], Mapping[str, object]]
    stand_ins: Sequence[str] = ("roll",)
    """The fields in which `write` gives dice that only play like the real ones."""


@dataclass(frozen=True, kw_only=True)
class Guide:
    """A guide tells how a game is typed, charted, explained and compared.

    Every part is optional.
    """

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
    card: Callable[[Any], Sequence[Any]] | None = None
    """The kinds of decision on the pocket card, if they are not the `choices`. With secrets, a
    `Section` among them is printed as it is."""
    secrets: Secrets = field(default_factory=Secrets)
    strategies: Mapping[str, Strategy | Imitation] = field(default_factory=dict)
    mechanics: Mapping[str, Sequence[str] | Callable[[str], bool]] = field(default_factory=dict)
    charts: Callable[[Any], Sequence[Layout]] | None = None
    variants: Sequence[Variant] | Callable[[Any], Sequence[Variant]] = ()
    changes: Mapping[str, str | Callable[[Any, Any], str]] = field(default_factory=dict)
    """By setting: how a report orders a change to it, from the `new` value and the `old`."""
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

    repeats: bool | None = None
    """Whether a position can come up twice in a game, if that is known."""
    cut_error: Callable[[Any], float] = lambda game: 0.0
    """If the rules themselves cut off an endless tail: the most that this can change a value."""
    size_for_values: Callable[[Any], float] | None = None
    """The size with the rules' `canonical_for_values`, which merges positions that have the same
    values but not the same margins. Only a game so large that it is sampled is solved so."""
    canonical_actions: Mapping[str, str] | None = None
    """What actions mean in canonical form, where their names would mislead, if that is known."""

    bust: str = "bust"
    """The event that a player fears."""
    causes: Mapping[str, str] = field(default_factory=dict)
    """For an event that a player may avert: the event of the dice that leads to it."""
    names: Mapping[str, Spoken] = field(default_factory=dict)
    """What a question may read, in place of all the fields and variables."""
    spoken: Callable[[str], str] = as_spoken
    """An action as a player would say it, from its name."""
    in_words: Callable[[Any], str] | None = None
    """One canonical position, in arrays of one, as the player who decides would tell it."""
    commentary: Callable[[Any, Any, Any, set[str]], Iterable[str]] | None = None
    """From the positions before and after an action or a roll, that move and its events."""
    views: Callable[[Any], Sequence[View]] = lambda game: []
    topics: Callable[[Any], Sequence[Topic]] = lambda game: []

    setups: Callable[[Values], Sequence[Setup]] | None = None
    """One set-up for each class of draws that play alike."""
    relabelled: Callable[[Values, Values], Mapping[int, int]] | None = None
    """If there are too many draws to compile each: for a draw, and the set-up that stands in for
    it, what each face of the set-up's dice is on the table."""
    pooled_charts: Callable[[Any], Sequence[Layout]] | None = None
    """For a game with too many set-ups to chart each: layouts that serve them all at once."""
    is_series: Callable[[Values], bool] = lambda settings: False
    """Whether the game is several matches."""
    stakes: Callable[[Values, TypedPosition], Stakes | None] = lambda settings, typed: None
    """If the game is one match of a series: what its result is worth."""
