"""What the cells of a state mean: a variable of the turn, or a field that is not plain."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from oddsmith.solver.language.rules.dice import Face, Roll
from oddsmith.solver.language.rules.fields import LARGEST_STORED
from oddsmith.solver.language.rules.words import (
    NOTHING,
    Entries,
    meant,
    one_word,
    rising,
    spelled_out,
)
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError, either, quote

NUMBER, DICE, LIST, PAIRS = "number", "dice", "list", "pairs"
_MOST_SUGGESTED = 12
_BY_KIND = {"list": list, "set": set, "roll": Roll}


@dataclass(frozen=True)
class Variable:
    """One that a state holds at some pause. Its values are as `shown` gives them."""

    name: str
    form: str
    cells: tuple[int, ...]
    """A list has its length and then its items, and dice have their rank. Pairs are two lists."""
    words: tuple[str, ...]
    """A word is kept as its place here, and numbers from 0 up come after those."""
    low: int
    high: int
    among: tuple[Face, ...] | None
    """For dice, their faces."""
    most: int
    """Of its items."""
    is_named: bool
    """Whether the rules have a name for it."""
    kind: str = ""
    """What Python would call it, if it has items."""
    is_sorted: bool = False
    """Whether its order makes no difference, so that it is kept in rising order."""
    values: "Variable | None" = None
    """For pairs, the list of their values. The rest is then about their keys."""

    @property
    def is_plain(self) -> bool:
        """Whether it is a whole number that its cell holds as it is."""
        return self.form == NUMBER and not self.words

    def decode(self, state: Any) -> Any:
        """Return its value in a state."""
        return self._decoded([int(state[cell]) for cell in self.cells])

    def _decoded(self, codes: list[int]) -> Any:
        first, *rest = codes
        if self.form == DICE:
            return unrank(first, self.among or ())
        if self.form == NUMBER:
            return self._scalar(first)
        own = tuple(map(self._scalar, rest[:first]))
        if not self.values:
            return own
        return Entries(zip(own, self.values._decoded(rest[self.most :]), strict=True))

    def in_python(self, state: Any) -> Any:
        """Return the value of a field as the rules see it."""
        own = self.decode(state)
        return (
            meant(own) if self.form == NUMBER else _BY_KIND.get(self.kind, tuple)(map(meant, own))
        )

    def encode(self, value: Any) -> list[int]:
        """Return the cells for a value."""
        if self.form == DICE:
            return [rank(value, self.among or ())]
        if self.form == NUMBER:
            return [self._code(value)]
        pairs = [*value] if self.values else [(item, 0) for item in value]
        if self.is_sorted:
            pairs.sort(key=lambda pair: rising(meant(pair[0])))
        codes = [
            len(pairs),
            *(self._code(key) for key, _ in pairs),
            *[0] * (self.most - len(pairs)),
        ]
        return codes + (self.values.encode([own for _, own in pairs]) if self.values else [])

    def read(self, text: str, name: str) -> list[int]:
        """Return the cells for what a user typed under some name."""
        if self.form == NUMBER:
            return self.encode(self._typed(text, name))
        if self.values or any(word[:1] == "(" for word in self.words):
            parts = split_items(text)
        else:
            parts = parsing.faces(text, self.high if self.form == DICE and self.low >= 0 else 10)
        is_empty = parts in ([], [""], [NOTHING]) or (
            parts == ["none"] and "none" not in self.words
        )
        if len(parts := [] if is_empty else parts) > self.most:
            raise OddsmithError(
                f"{name} has at most {self.most} items, not {len(parts)}: count them again"
            )
        if not self.values:
            return self.encode([self._typed(part, f"each of {name}") for part in parts])
        entries = [entry_in(part, name) for part in parts]
        return self.encode(
            (self._typed(key, f"each key of {name}"), self.values._typed(own, f"{name} for {key}"))
            for key, own in entries
        )

    def _typed(self, text: str, what: str) -> Face:
        faces = [*self.words, *(face for face in self.among or () if isinstance(face, str))]
        if words := [word for word in faces if is_typed_as(word, text)]:
            return words[0]
        if self.low > self.high or (faces and not re.fullmatch(r"[+-]?\d+", text)):
            raise OddsmithError(f"{what} must be {some_of(faces)}, not {quote(text)}")
        is_flag = (self.low, self.high) == (0, 1) and not text.isdecimal()
        limit = LARGEST_STORED - len(self.words)
        low, high = max(self.low, -limit), min(self.high, limit)
        number = int(parsing.flag(what, text)) if is_flag else parsing.whole(what, text, low, high)
        if self.among is not None and number not in self.among:
            allowed = sorted(self.among, key=lambda one: (len(str(one)), str(one)))
            raise OddsmithError(f"{what} must be {either(allowed)}, not {number}")
        return number

    def example(self) -> str:
        """Return a value that it might have, as that is typed."""
        values = [*self.words, *(self.among or [min(max(self.low, 2), self.high)])]
        if self.values:
            return f"{one_word(values[0])}:{self.values.example().split(',')[0]}"
        return spelled_out((*values[: 1 if self.form == NUMBER else 2],))

    def _scalar(self, code: int) -> Face:
        words = len(self.words)
        return code if code < 0 else self.words[code] if code < words else code - words

    def _code(self, value: Face) -> int:
        if isinstance(value, str):
            return self.words.index(value)
        return value + len(self.words) * (value >= 0)


def is_typed_as(word: str, text: str) -> bool:
    """Say whether some text means a word. An Enum's member may also be given by its value."""
    own = meant(word)
    names = [word, *([own.value] if isinstance(own, Enum) and isinstance(own.value, str) else [])]
    return any(parsing.words_in(_bare(name)) == parsing.words_in(_bare(text)) for name in names)


def _bare(text: str) -> str:
    """Brackets round the whole, and underscores for spaces, make no difference."""
    text = text.strip().strip("\"'").replace("[", "(").replace("]", ")").replace("_", " ")
    return text[1:-1] if text[:1] == "(" and len(split_items(f"{text},")) == 1 else text


def some_of(words: Sequence[str]) -> str:
    """List the words that may be typed, or the first few."""
    known = [*dict.fromkeys(words)]
    if len(known) > _MOST_SUGGESTED:
        return f"one like {either(known[:3])}"
    return either(known or ["a value that the rules give it"])


def split_items(text: str) -> list[str]:
    """Split typed items at the commas that are within no brackets."""
    text, parts, depth = text.strip().strip("\"'"), [""], 0
    if text[:1] + text[-1:] in ("[]", "{}") and text.count(text[0]) == 1:
        text = text[1:-1]
    for letter in text:
        depth += (letter in "([{") - (letter in ")]}")
        if letter in ",;" and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts if part.strip()]


def entry_in(text: str, name: str) -> tuple[str, str]:
    """Split a typed entry of a dictionary into its key and its value."""
    if not (found := re.fullmatch(r"(\(.*?\)|[^:()]+)\s*:(.+)", text)):
        raise OddsmithError(f"{name} is a dictionary: write KEY:VALUE for each, not {quote(text)}")
    return found[1].strip(), found[2].strip()


def rank(dice: Sequence[Face], faces: Sequence[Face]) -> int:
    """Return a roll's place among all rolls of some faces, as `prelude.rank` does."""
    places = enumerate(sorted(map(faces.index, dice)))
    return math.comb(len(dice) + len(faces) - 1, len(faces)) + sum(
        math.comb(at + n, n + 1) for n, at in places
    )


def unrank(number: int, faces: Sequence[Face]) -> tuple[Face, ...]:
    """Do the opposite of `rank`."""
    kinds, count, dice = len(faces), 0, []
    while math.comb(count + kinds, kinds) <= number:
        count += 1
    number -= math.comb(count + kinds - 1, kinds)
    for n in reversed(range(count)):
        at = max(at for at in range(kinds) if math.comb(at + n, n + 1) <= number)
        number -= math.comb(at + n, n + 1)
        dice.append(faces[at])
    return tuple(reversed(dice))
