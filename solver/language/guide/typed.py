"""A position as a user types it: `seat=1 scores=41,49 total=22`."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError, quote, unknown

T = TypeVar("T")
MOST_CASES = 8
"""Of what a position leaves open, no more are answered."""


def split_at_names(text: str) -> tuple[str, list[tuple[str, str]]]:
    """Return what comes before the first `NAME=`, and each name with the text that follows it."""
    lead, *parts = re.split(r"\b([^\W\d]\w*)\s*=", text)
    return lead, [*zip(parts[::2], parts[1::2], strict=True)]


class Gap(NamedTuple):
    """A field that was left out, and for which the rest of the position leaves several values."""

    name: str
    values: Sequence[str]
    """The likeliest first."""
    is_drawn: bool
    """Whether it is yet to be drawn, with each as likely as the next."""


class TypedPosition:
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
        lead, pairs = split_at_names(parsing.tidy(text))
        self.is_a_decision = False
        """Whether one is asked about, where the fields could as well mean the start of a turn."""
        self.is_checked = False
        """Whether a person typed it, so that it is worth checking that a turn can come to it."""
        self.faces_as: Mapping[int, int] = {}
        """If it is read in a set-up that only plays like the table's: see `relabelled`."""
        self.gap: Gap | None = None
        self.remarks: list[str] = []
        self.ignored: list[str] = []
        """These variables were typed, but the rules are done with them at this decision."""
        self.earned = 0
        """What it says that this turn has gained, if the standing counts that already."""
        self.played: tuple[Any, Sequence[Any]] | None = None
        """If it gives a roll that leaves no choice: the position before it, and the moves."""
        self._filled: set[str] = set()
        self._values: dict[str, str] = {}
        self._understood: dict[str, object] = dict.fromkeys(known)
        for name, tail in pairs:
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

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def fill(self, name: str, values: Sequence[object], is_drawn: bool = False) -> None:
        """A field that was left out reads as the first of the values that the rest allows."""
        if name not in self:
            typed = [*map(parsing.typed, values)]
            self._values[name] = typed[0]
            self._filled.add(name)
            self.gap = self.gap or (Gap(name, typed, is_drawn) if typed[1:] else None)

    def derive(self, name: str, value: object, source: str) -> None:
        """A field that follows from another."""
        typed = parsing.typed(value)
        if parsing.items(self._values.setdefault(name, typed)) != parsing.items(typed):
            raise impossible(f"{source} makes {name}={typed}; leave one of them out")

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

    def play_out(self, before: Any, *moves: Any) -> Any:
        """Return the position after a typed roll that leaves no choice, and note what it did."""
        self.played = before, moves
        for move in moves:
            before = before.after(move)
        return before

    def understood(self) -> str:
        return written({k: v for k, v in self._understood.items() if v is not None})

    def assumed(self) -> dict[str, str]:
        return {
            name: parsing.typed(value)
            for name, value in self._understood.items()
            if value is not None and (name not in self or name in self._filled)
        }


def written(fields: Mapping[str, object]) -> str:
    """Return the text of a position."""
    return " ".join(f"{name}={parsing.typed(value)}" for name, value in fields.items())


def impossible(cause: str) -> OddsmithError:
    """Make the error for a typed position that cannot be."""
    return OddsmithError(f"impossible position: {cause}")


def finished(cause: str) -> OddsmithError:
    """Make the error for a typed position in which the game has ended."""
    return OddsmithError(f"the game is over, since {cause}: give a position before its end")


def by_seat(values: Iterable[object]) -> str:
    """Write a number for each seat, as in '41 : 49'."""
    return " : ".join(map(str, values))


def lead_in_words(lead: int) -> str:
    """Say how far a player is ahead or behind."""
    return f"{'ahead' if lead > 0 else 'behind'} by {abs(lead)}" if lead else "level"
