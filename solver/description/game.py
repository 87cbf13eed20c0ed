"""A game: its compiled rules, and the plain data that goes with them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solver.arrays import Ints
from solver.compiling import rule
from solver.description.fields import Fields
from solver.description.layouts import Action, Layout
from solver.description.parsing import tidy
from solver.description.position import Position
from solver.description.settings import Settings, Values
from solver.description.talk import Talk
from solver.description.topics import Topic, Variant
from solver.description.traits import Traits
from solver.description.views import View
from solver.fingerprint import Fingerprint

if TYPE_CHECKING:
    from solver.description.model import Model

BY_DEFAULT: Any = None
"""In a game: left for `defaults` to fill in."""


@dataclass(frozen=True)
class Goal:
    """What the players want: the highest payoff, or the `fewest` of one event."""

    unit: str
    fewest: int | None = None

    @property
    def is_share(self) -> bool:
        return self == WIN


WIN = Goal("share of the win")


@dataclass(frozen=True)
class Stakes:
    """Each of two seats' chance in a series, if it loses the match in hand and if it wins it.

    Who starts a match of the series is drawn at random.
    """

    lost: Sequence[float]
    won: Sequence[float]

    def worth(self, seat: int, share: Any) -> Any:
        return self.lost[seat] + share * (self.won[seat] - self.lost[seat])


@dataclass(frozen=True)
class Setup:
    """One class of set-ups that play alike, and its chance of being drawn."""

    settings: Values
    chance: Fraction = Fraction(1)
    name: str = ""
    about: str = ""


@dataclass(frozen=True)
class Vocabulary:
    """How positions are typed."""

    fields: Mapping[str, str]
    """Each field's meaning, by name."""
    example: str


@dataclass(frozen=True)
class Notation(Vocabulary):
    read: Callable[[Model, Position], Ints]
    write: Callable[[Model, Ints], Mapping[str, object]]


@dataclass(frozen=True)
class Manual:
    """The game in words."""

    title: str
    summary: str = ""
    credit: str = ""
    rules: str = ""
    """In Markdown."""
    rulings: Sequence[str] = ()
    actions: str = ""
    """The actions in words, where a list of their names would not do."""
    aliases: Sequence[str] = ()


@rule
def no_fold(rules: Ints, s: Ints) -> int:
    return 0


@rule
def any_will_do(rules: Ints, s: Ints) -> bool:
    """Leaves the checkpoints to the engine: where turns end, and where else cycles close."""
    return False


@dataclass(frozen=True, eq=False, kw_only=True)
class BaseGame:
    """What every game has, whichever engine solves it."""

    name: str = BY_DEFAULT
    manual: Manual = BY_DEFAULT
    settings: Settings = BY_DEFAULT
    notation: Vocabulary = BY_DEFAULT
    file: str = ""
    """For a user's game: where it is written."""
    edition: Fingerprint | None = None
    """For a user's game: of all that it is made of. Stored results depend on that."""
    version: int = 1
    """For a built-in game: raise it whenever the rules, the fields or the features change."""
    caveats: Callable[[Values], Sequence[str]] = lambda values: []
    """What every result under these settings has to say."""
    variants: Callable[[Values], Sequence[Variant]] = lambda values: []
    topics: Callable[[Values], Sequence[Topic]] = lambda values: []

    @property
    def address(self) -> str:
        """What a command calls it."""
        return self.file or self.name

    def position(self, text: str) -> Position:
        settings = [setting.name for setting in self.settings]
        return Position(text, self.notation.fields, self.notation.example, settings)

    def answers_to(self, name: object) -> bool:
        def plain(words: object) -> str:
            return tidy(words).replace("-", " ").replace("_", " ")

        if self.file:
            name = Path(str(name).replace("\\", "/")).name

        return plain(name) in map(plain, (self.name, self.manual.title, *self.manual.aliases))


@dataclass(frozen=True, eq=False, kw_only=True)
class Game(BaseGame):
    """A game with nothing hidden: the one description that solver, advisor and simulator run."""

    fields: Fields
    opening: Callable[[Ints, Ints], None] = lambda rules, s: None
    """`opening(rules, s)` changes a state whose fields are at their start. Plain Python."""
    step: Callable[[Ints, Ints, Ints], int]
    """`step(rules, s, moves)` lists what can follow `s` and returns who moves."""
    payoff: Callable[[Ints, Ints, int], float] = BY_DEFAULT
    """`payoff(rules, s, seat)` in a state where nobody moves."""
    is_checkpoint: Callable[[Ints, Ints], bool] = any_will_do
    """The states that a solution stores. Every cycle passes through one."""
    actions: Sequence[str] | Callable[[Ints], Sequence[Action]] = BY_DEFAULT
    """By label: their names, or what gives them under some `rules`."""
    events: Sequence[str] = ("turn",)
    """By number."""
    notation: Notation = BY_DEFAULT
    fold: Callable[[Ints, Ints], int] = no_fold
    """Puts a state in canonical form, in place, and returns the seat that became seat 0.

    The folded state must list the same options in the same order.
    """
    goal: Goal | Callable[[Ints], Goal] = BY_DEFAULT
    setups: Callable[[Values], Sequence[Setup]] = lambda values: [Setup(values)]
    """The set-ups to solve for given settings: several if something is left to a draw."""
    size: Callable[[Ints], float] = lambda rules: 0
    """About how many states there are, to say what a solve will take; 0 if that is not known."""
    repeats: bool = True
    """Whether a position can come up twice in a game, which makes solving slower."""
    features: Callable[[Ints, Ints, Ints], int] | None = None
    """See `features`. Without them, the game is only ever solved exactly."""
    traits: Traits = field(default_factory=Traits)
    charts: Callable[[Model], Sequence[Layout]] | None = None
    """Without these, a chart is made of the fields that matter most. It is also the card's."""
    pooled_charts: Callable[[Model], Sequence[Layout]] | None = None
    """For a game with too many set-ups to chart each: layouts that serve them all at once."""
    card: Callable[[Model], Sequence[Layout]] | None = None
    """Layouts that fit one page together and serve all set-ups. Axes show every value."""
    views: Callable[[Model], Sequence[View]] = lambda model: []
    talk: Talk = field(default_factory=Talk)
    cut_error: Callable[[Ints], float] = lambda rules: 0.0
    """If the rules cut off an endless tail of states: the most that this can change a value."""
    is_series: Callable[[Values], bool] = lambda values: False
    """Whether the game is several matches."""
    stakes: Callable[[Values, Position], Stakes | None] = lambda values, position: None
    """If the game is one match of a series: what its result is worth."""

    def __post_init__(self) -> None:
        from solver.description.defaults import filled_in

        for name, value in filled_in(self).items():
            object.__setattr__(self, name, value)

    def refreshed(self) -> Game:
        """A user's game made again, if anything that it reads has changed since."""
        again = Game(**vars(self)["given"]) if self.edition else self
        return (
            self
            if again.edition == self.edition and (not self.edition or self.edition.is_complete)
            else again
        )
