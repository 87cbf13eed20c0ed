"""What the guide of a game with secrets may tell: see docs/secrets.md."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Term:
    """A term is a name that an odds question may read, such as a piece of slang."""

    meaning: str
    read: Callable[..., Any]
    """Its parameters are named after what it reads: rolls and draws as one seat sees them, `seat`,
    the `history` of open choices with their seats, whether there was a `showdown`, and its
    `winner`."""

    @property
    def parameters(self) -> tuple[str, ...]:
        """These are the names of what it reads."""
        return _parameters(self.read)


@functools.lru_cache(maxsize=256)
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    own = inspect.signature(function).parameters.values()
    return tuple(one.name for one in own if one.default is one.empty)


@dataclass(frozen=True)
class Match:
    """These are the settings for a single hand, and for a whole match of such hands."""

    hand: Mapping[str, object]
    whole: Mapping[str, object]


@dataclass(frozen=True, kw_only=True)
class Secrets:
    """This is the part of a guide that only a game with secrets has. All of it is optional."""

    terms: Callable[[Any], Mapping[str, Term]] = lambda game: {}
    """By name. One that is a yes or a no may also stand for the dice in a position."""
    faces: Callable[[Any], Mapping[str, Callable[[Any], bool]]] = lambda game: {}
    """Words that may stand for one die in a position, each with its test of a face."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Other words for actions and names."""
    nickname: Callable[..., str] | None = None
    """`nickname(game, hand, common)` is what players call a hand. `common` may be None."""
    charted: Callable[[Any], str] = lambda game: ""
    """The position of the charts that are for one roll, unless the user gives one."""
    match: Match | None = None
