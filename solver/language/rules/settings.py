"""A game's settings: how each is declared, read and written."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import GameFault, OddsmithError, either, unknown

Values = Mapping[str, Any]
"""A value for every setting of a game, by name."""


RANDOM = "random"
"""The value of a setting that is drawn before play, when it is left to the draw."""

_TAKEN = (
    *("accuracy", "against", "at", "card", "error", "format", "formats", "full", "game", "games"),
    *("measures", "method", "out", "paper", "problem", "processes", "question", "rules"),
    *("scheduler", "seat", "seed", "strategies", "title", "tolerance", "vary", "version"),
)
"""By the keywords that the public functions have beside the settings, and by the files."""


@dataclass(frozen=True)
class Setting:
    """A setting has a default, and reads what a user types for it."""

    name: str
    default: Any
    about: str
    allowed: str
    parse: Callable[[object], Any]
    is_path: Callable[[object], bool] = lambda value: False
    """Whether a value is a path, which a house-rules file gives relative to itself."""
    example: str = ""
    """For a setting that may be left to a draw: one thing that could be drawn."""
    pool: Callable[[], Sequence[Any]] = list
    """And all that could be drawn, each as likely as the next."""
    words: Sequence[str] = ()
    """For a setting that is one of some."""
    values: Sequence[Any] = ()
    """These are all that it can be, if they can be listed."""


def whole(name: str, default: int, low: int, high: int, about: str) -> Setting:
    """Make a setting that is a whole number."""
    parse = partial(parsing.whole, name, low=low, high=high)
    return Setting(
        name, default, about, parsing.span(low, high), parse, values=range(low, high + 1)
    )


def wholes(name: str, default: tuple[int, ...], low: int, high: int, about: str) -> Setting:
    """Make a setting that is a row of whole numbers."""
    parse = partial(parsing.wholes, name, count=len(default), low=low, high=high)
    allowed = f"{len(default)} numbers, {parsing.span(low, high)}"
    return Setting(name, default, about, allowed, parse)


def flag(name: str, default: bool, about: str) -> Setting:
    """Make a setting that is true or false."""
    parse = partial(parsing.flag, name)
    return Setting(name, default, about, "true or false", parse, values=(False, True))


def word(name: str, default: str, words: Sequence[str], about: str) -> Setting:
    """Make a setting that is one of some words."""
    parse = partial(parsing.word, name, words=words)
    return Setting(
        name, default, about, either(words), parse, words=tuple(words), values=tuple(words)
    )


def drawn(setting: Setting, pool: Sequence[Any]) -> Setting:
    """Return a setting that is drawn before play, unless the user says what was drawn."""
    allowed = f"{RANDOM}, or {setting.allowed}"

    def parse(value: object) -> object:
        try:
            return RANDOM if parsing.tidy(value) == RANDOM else setting.parse(value)
        except OddsmithError as error:
            raise OddsmithError(str(error).replace(setting.allowed, allowed, 1)) from None

    return replace(
        setting, allowed=allowed, parse=parse, example=parsing.typed(pool[0]), pool=lambda: pool
    )


class Settings:
    """All the settings of one game. The first is the number of players."""

    def __init__(self, settings: Iterable[Setting]) -> None:
        self._declared: dict[str, Setting] = {}
        for setting in settings:
            self._add(setting)

    def __iter__(self) -> Iterator[Setting]:
        return iter(self._declared.values())

    def _add(self, setting: Setting) -> None:
        if setting.name in _TAKEN:
            raise GameFault(
                f"a setting cannot be called {setting.name!r}, which Oddsmith uses itself: rename "
                "it"
            )
        if setting.name != parsing.setting_name(setting.name) or setting.name in self._declared:
            raise GameFault(
                f"a setting cannot be called {setting.name!r}: give it a lower-case name of its own"
            )
        setting.parse(setting.default)
        self._declared[setting.name] = setting

    def named(self, key: str) -> Setting:
        if parsing.setting_name(key) not in self._declared:
            raise unknown("setting", str(key).strip().lower(), self._declared)
        return self._declared[parsing.setting_name(key)]

    def by_name(self, given: Mapping[str, object]) -> dict[str, object]:
        """Under their own names. Two spellings of one must agree."""
        found: dict[str, object] = {}
        for key, value in given.items():
            if parsing.typed(
                found.setdefault(name := self.named(key).name, value)
            ) != parsing.typed(value):
                raise OddsmithError(f"{name} is given twice: keep one")
        return found

    def read(self, given: Mapping[str, object]) -> Values:
        """Check the user's settings, and fill in the defaults."""
        chosen = {
            name: self.named(name).parse(value) for name, value in self.by_name(given).items()
        }
        return {setting.name: chosen.get(setting.name, setting.default) for setting in self}

    def changed(self, values: Values) -> Values:
        """Those that differ from their defaults."""
        return {s.name: values[s.name] for s in self if values[s.name] != s.default}


def spelled(values: Values) -> str:
    """Write settings as they are typed: 'players=2 pay=2,5,9'."""
    return " ".join(f"{name}={parsing.typed(value)}" for name, value in values.items())


def as_told(typed: str, joint: str = " ") -> str:
    """Reword `spelled` settings for a page: 'players 2; pay 2, 5, 9'."""

    def told(found: re.Match[str]) -> str:
        return f"{found[1].replace('_', ' ')}{joint}{found[2].replace(',', ', ')}"

    return re.sub(r"(\w+)=(\S+)", told, re.sub(r" (?=\w+=)", "; ", typed))


def as_options(values: Values) -> list[str]:
    """Return settings as the arguments of a command."""
    return [part for name in values for part in ("--set", spelled({name: values[name]}))]
