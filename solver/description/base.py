"""What every game has, whichever engine solves it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from oddsmith.solver.description.presentation.topics import Topic, Variant
from oddsmith.solver.description.settings import Settings, Values
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.jit.fingerprint import Fingerprint
from oddsmith.solver.reading.parsing import tidy
from oddsmith.solver.reading.position import Position
from oddsmith.solver.runtime.arrays import Ints

BY_DEFAULT: Any = None
"""In a game: left for `Game` to fill in."""


@dataclass(frozen=True)
class Goal:
    """What the players want: the highest payoff, or the `fewest` of one event."""

    unit: str
    fewest: Any = None
    """The event's number, of which 0 is the end of a turn; or in a class of rules, its name."""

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
    matches: Mapping[int, float]
    """The chance of each number of matches that are left, between equals."""
    title: Callable[[float], float]
    """The first seat's chance in the series, from its chance in any one match."""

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

    def position(self, text: str, settings: Settings) -> Position:
        return Position(text, self.fields, self.example, [setting.name for setting in settings])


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


def manual_from(stem: str, doc: str) -> Manual:
    """From the file's name and its docstring: 'Title: a summary', and then the rules."""
    first, _, rest = inspect.cleandoc(doc).partition("\n\n")
    title, colon, summary = " ".join(first.lstrip("# ").split()).partition(": ")
    if not colon:
        title, summary = stem.replace("_", " ").replace("-", " ").title(), title
    return Manual(title, summary[:1].upper() + summary[1:], rules=rest or first)


def as_spoken(action: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(?=\d+$)", " ", action).replace("_", " ")


@rule
def no_symmetry(rules: Ints, s: Ints) -> int:
    return 0


@dataclass(frozen=True, eq=False, kw_only=True)
class BaseGame:
    name: str = BY_DEFAULT
    manual: Manual = BY_DEFAULT
    settings: Settings = BY_DEFAULT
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
    spoken: Callable[[str], str] = as_spoken
    """An action as a player would say it, from its name."""
    circle: Callable[[Values], Sequence[str]] = lambda values: []
    """What lies in a circle on the table, in order."""

    later_settings: Sequence[str] = ()

    def stored_as(self, settings: Values) -> Values:
        """A setting that came later is left out at its default, so that earlier work is found."""
        idle = {
            one.name
            for one in self.settings
            if one.name in self.later_settings and settings[one.name] == one.default
        }
        return {name: value for name, value in settings.items() if name not in idle}

    @property
    def address(self) -> str:
        """What a command calls it."""
        return self.file or self.name

    def vocabulary(self, settings: Values) -> Vocabulary:
        raise NotImplementedError

    def action_names(self, settings: Values) -> Sequence[str]:
        """Where the manual does not tell of them."""
        return []

    def answers_to(self, name: object) -> bool:
        def plain(words: object) -> str:
            return tidy(words).replace("-", " ").replace("_", " ")

        if self.file:
            name = Path(str(name).replace("\\", "/")).name

        return plain(name) in map(plain, (self.name, self.manual.title, *self.manual.aliases))
