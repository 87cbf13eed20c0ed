"""A position as a user types it: `seat=1 scores=41,49 total=22`."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from oddsmith.solver.reading import parsing
from oddsmith.solver.runtime.errors import OddsmithError, quote, unknown

T = TypeVar("T")


class Position:
    """The fields of a typed position. Each reader checks a field, or gives its default."""

    def __init__(
        self,
        text: str,
        known: Collection[str],
        example: str,
        settings: Collection[str] = (),
        others: Collection[str] = (),
    ) -> None:
        """The `others` may be given too, but are not suggested."""
        lead, *pairs = re.split(r"\b([^\W\d]\w*)\s*=", parsing.tidy(text))
        self.is_a_decision = False
        """Whether one is asked about, where the fields could as well mean the start of a turn."""
        self._values: dict[str, str] = {}
        self._understood: dict[str, object] = dict.fromkeys(known)
        for name, tail in zip(pairs[::2], pairs[1::2], strict=True):
            value = tail.strip().rstrip(",;").strip()
            if name in settings and name not in (*known, *others):
                raise OddsmithError(
                    f"{name} is a setting, and no part of a position: move it to --set "
                    f"{shlex.quote(f'{name}={value}')}"
                )
            if name not in (*known, *others):
                raise unknown("position field", name, known)
            earlier = self._values.setdefault(name, value)
            if earlier != value and parsing.items(earlier) != parsing.items(value):
                raise OddsmithError(f"the position gives {name} twice: keep one")
        if lead.strip():
            raise OddsmithError(
                f"cannot read {quote(lead.strip())} in the position: "
                f'write NAME=VALUE pairs, as in "{example}"'
            )

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def whole(self, name: str, default: int, low: int, high: int) -> int:
        value = parsing.whole(name, self._values[name], low, high) if name in self else default
        return self.note(name, value)

    def wholes(self, name: str, default: Sequence[int], low: int, high: int) -> tuple[int, ...]:
        if name in self:
            default = parsing.wholes(name, self._values[name], len(default), low, high)
        return self.note(name, tuple(default))

    def parts(self, name: str, default: Sequence[str]) -> list[str]:
        """A list of words, for the game to check. Between commas, a word may have spaces."""
        text = self._values.get(name, ",".join(default))
        return self.note(name, parsing.items("".join(text.split()) if "," in text else text))

    def faces(self, name: str, sides: int) -> list[int]:
        """Any number of dice; there are none if the field is left out."""
        typed = parsing.faces(self._values.get(name, ""), sides)
        given = [] if typed in ([""], ["-"], ["none"]) else typed
        found = [parsing.whole(f"each face in {name}", face, 1, sides) for face in given]
        self.note(name, found or "-" if name in self else None)
        return found

    def text(self, name: str) -> str:
        """A field as it was typed, for the game to read and to `note`."""
        return self._values.get(name, "")

    def length(self, name: str) -> int:
        """How many values the field lists."""
        return len(parsing.items(self._values[name]))

    def word(self, name: str, words: Sequence[str]) -> str:
        return self.note(name, parsing.word(name, self._values.get(name, words[0]), words))

    def flag(self, name: str, default: bool) -> bool:
        value = parsing.flag(name, self._values.get(name, default))
        self.note(name, "yes" if value else "no")
        return value

    def note(self, name: str, value: T) -> T:
        """Record how a field was understood. None says that it plays no part."""
        self._understood[name] = value
        return value

    def understood(self) -> str:
        return written({k: v for k, v in self._understood.items() if v is not None})


def written(fields: Mapping[str, object]) -> str:
    """The text of a position."""
    return " ".join(f"{name}={parsing.typed(value)}" for name, value in fields.items())


def impossible(cause: str) -> OddsmithError:
    return OddsmithError(f"impossible position: {cause}")


def finished(cause: str) -> OddsmithError:
    return OddsmithError(f"the game is over, since {cause}: give a position before its end")


def by_seat(values: Iterable[object]) -> str:
    return " : ".join(map(str, values))
