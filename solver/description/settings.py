"""A game's settings. Rules read them from one integer array, so a change compiles nothing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.solver.reading import parsing
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault, OddsmithError, either, quote, unknown

Values = Mapping[str, Any]
"""A value for every setting of a game, by name."""

PLAYERS = 0
"""The place in `rules` of the number of players, which is every game's first setting."""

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
    name: str
    default: Any
    about: str
    allowed: str
    parse: Callable[[object], Any]
    encode: Callable[[Any], Sequence[int]] = lambda value: [value]
    width: int = 1
    is_path: Callable[[object], bool] = lambda value: False
    """Whether a value is a path, which a house-rules file gives relative to itself."""
    example: str = ""
    """For a setting that may be left to a draw: one thing that could be drawn."""
    pool: Callable[[], Sequence[Any]] = list
    """And all that could be drawn, each as likely as the next."""


class Settings:
    """Declares settings one by one. Each declaration returns the setting's place in `rules`."""

    def __init__(self) -> None:
        self._declared: dict[str, Setting] = {}
        self._derived: list[Callable[[Values], int]] = []

    def __iter__(self) -> Iterator[Setting]:
        return iter(self._declared.values())

    def add(self, setting: Setting) -> int:
        if setting.name in _TAKEN:
            raise GameFault(
                f"a setting cannot be called {setting.name!r}, which Oddsmith uses itself: rename "
                "it"
            )
        if setting.name != parsing.setting_name(setting.name) or setting.name in self._declared:
            raise GameFault(
                f"a setting cannot be called {setting.name!r}: give it a lower-case name of its own"
            )
        if not self._declared and setting.name != "players":
            self.whole("players", 2, 2, 2)
        setting.parse(setting.default)
        slot = sum(earlier.width for earlier in self)
        self._declared[setting.name] = setting
        return slot

    def whole(self, name: str, default: int, low: int, high: int, about: str = "") -> int:
        def parse(value: object) -> int:
            return parsing.whole(name, value, low, high)

        return self.add(Setting(name, default, about, parsing.span(low, high), parse))

    def drawn(self, name: str, low: int, high: int, about: str) -> int:
        """A number that is drawn before play, unless the user says what was drawn."""
        allowed = f"{RANDOM}, or {parsing.span(low, high)}"

        def parse(value: object) -> int | str:
            if parsing.tidy(value) == RANDOM:
                return RANDOM
            try:
                return parsing.whole(name, value, low, high)
            except OddsmithError:
                raise OddsmithError(f"{name} must be {allowed}, not {quote(value)}") from None

        pool = range(low, high + 1)
        return self.add(
            Setting(name, RANDOM, about, allowed, parse, example=str(low), pool=lambda: pool)
        )

    def wholes(
        self, name: str, default: tuple[int, ...], low: int, high: int, about: str = ""
    ) -> int:
        def parse(value: object) -> tuple[int, ...]:
            return parsing.wholes(name, value, len(default), low, high)

        allowed = f"{len(default)} numbers, {parsing.span(low, high)}"
        return self.add(Setting(name, default, about, allowed, parse, list, len(default)))

    def flag(self, name: str, default: bool, about: str = "") -> int:
        def parse(value: object) -> bool:
            return parsing.flag(name, value)

        return self.add(Setting(name, default, about, "true or false", parse))

    def word(self, name: str, words: Sequence[str], about: str = "") -> int:
        """One of `words`, the first by default. Rules see its index."""

        def parse(value: object) -> str:
            return parsing.word(name, value, words)

        def encode(value: str) -> list[int]:
            return [words.index(value)]

        return self.add(Setting(name, words[0], about, either(words), parse, encode))

    def derived(self, compute: Callable[[Values], int]) -> int:
        """A number worked out from the settings, for the rules to read. Declare these last."""
        self._derived.append(compute)
        return sum(setting.width for setting in self) + len(self._derived) - 1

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

    def encode(self, values: Values) -> Ints:
        numbers = [number for setting in self for number in setting.encode(values[setting.name])]
        return np.array(numbers + [compute(values) for compute in self._derived], np.int64)


def spelled(values: Values) -> str:
    """Settings as they are typed: 'players=2 pay=2,5,9'."""
    return " ".join(f"{name}={parsing.typed(value)}" for name, value in values.items())


def as_options(values: Values) -> list[str]:
    """Settings as the arguments of a command."""
    return [part for name in values for part in ("--set", spelled({name: values[name]}))]
