"""Numbering the values that are no whole numbers, so that a cell of a state can stand for one."""

import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from oddsmith.solver.language.compiler.ir import LEAST, MOST
from oddsmith.solver.language.machine.variables import (
    DICE,
    LIST,
    NUMBER,
    PAIRS,
    Variable,
    entry_in,
    is_typed_as,
    some_of,
    split_items,
)
from oddsmith.solver.language.replayer.freezing import SAME, Freezer, Frozen, Things
from oddsmith.solver.language.rules.words import NOTHING, Entries, Word, rising, shown, spelled_out
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import GameFault, OddsmithError, quote

WAY, UNSET = "way", ("unset",)
"""A way is a hash of how play came to a pause, and then the moves since the last merged one."""
_LONGEST, _LARGEST, _MOST_EXAMPLES = 1000, 2**30, 2000
_LISTS, _DICTS = ("tuple", "roll", "list", "row", "set", "frozenset"), ("dict", "counter")


class Catalogue:
    """A value has two cells: its number here, and its size, by which a tail is cut off."""

    def __init__(self, freezer: Freezer) -> None:
        self._freezer = freezer
        self.values: list[Frozen] = [None]
        self._cells: dict[Frozen, tuple[int, int]] = {None: (0, 0)}
        self._shown: dict[int, Any] = {}
        self._makers: dict[int, Callable[[Things], Any]] = {}
        self.by_name = defaultdict[str, set[int]](set)
        """The numbers of the values that each variable or field has had."""

    def cells_for(self, frozen: Frozen, name: str) -> tuple[int, int]:
        """Return the cells for a value, which is added if it is new."""
        if not (cells := self._cells.get(frozen)):
            if type(frozen) is tuple and len(frozen) > _LONGEST:
                raise GameFault(f"{name} has grown past {_LONGEST:,} items: keep counts or a sum")
            cells = self._cells[frozen] = len(self.values), min(_size(frozen), _LARGEST)
            self.values.append(frozen)
        self.by_name[name].add(cells[0])
        return cells

    def thawed(self, number: int, things: Things) -> Any:
        """Make a value again."""
        if not (make := self._makers.get(number)):
            make = self._makers[number] = self._freezer.maker_of(self.values[number])
        return make(things)

    def shown(self, number: int) -> Any:
        """Return a value as users see it."""
        if number not in self._shown:
            self._shown[number] = shown(self._for_show(self.values[number]))
        return self._shown[number]

    def _for_show(self, frozen: Frozen) -> Any:
        if frozen == UNSET or _tag(frozen) == WAY:
            return frozen[2:] if frozen[1:] else UNSET[0]
        try:
            value = self._freezer.thawed(_apart(frozen), Things())
        # A stored value may need a class that this process has not met yet.
        except Exception:
            return "unknown"
        return [*itertools.islice(value, _LONGEST)] if isinstance(value, Iterator) else value

    def variable(self, name: str, source: str, cells: tuple[int, ...], is_named: bool) -> Variable:
        """Describe the cells of a variable, by the values that its `source` has had so far."""
        numbers = sorted(self.by_name[source])[:_MOST_EXAMPLES]
        seen, tags = [*map(self.shown, numbers)], {_tag(self.values[n]) for n in numbers}
        rows = [one for one in seen if isinstance(one, tuple)]
        form = PAIRS if tags & {*_DICTS} else DICE if "roll" in tags else LIST if rows else NUMBER
        items = {
            item[0] if isinstance(one, Entries) else item
            for one in seen
            for item in (one if isinstance(one, tuple) else [one])
        }
        words = tuple(sorted(one for one in items if isinstance(one, str)))
        low, high = (LEAST, MOST) if len(words) < len(items) else (MOST, LEAST)
        among = tuple(sorted(items, key=rising)) if form in (DICE, PAIRS) else None
        most = max(map(len, rows), default=0)
        own = name, form, cells, words, low, high, among, most, is_named
        return Catalogued(*own, catalogue=self, source=source)

    def typed(self, text: str, source: str, name: str) -> Frozen:
        """Return the value that a user typed for a variable, made like those that it has had."""
        examples = [self.values[number] for number in sorted(self.by_name[source])]
        if not (found := self._like(text, examples, name)):
            known = [spelled_out(self.shown(n)) for n in sorted(self.by_name[source])]
            raise OddsmithError(f"{name} must be {some_of(known)}, not {quote(text)}")
        return found[0]

    def _like(self, text: str, examples: Sequence[Frozen], name: str) -> list[Frozen]:
        """Return a list with the value in it, which is empty if there is none."""
        examples = [*dict.fromkeys(examples)]
        if found := self._among(text, examples):
            return found
        if rows := [one for one in examples if _tag(one) in (*_LISTS, *_DICTS)]:
            with contextlib.suppress(IndexError):
                return [self._row_like(text, rows, name)]
        elif re.fullmatch(r"[+-]?\d+(\.\d*)?", text):
            is_real = "." in text or {*map(_tag, examples)} == {"float"}
            return [("float", repr(float(text))) if is_real else int(text)]
        if found := [] if "bool" not in map(_tag, examples) else _flag(text):
            return found
        return self._among(text, [*self._freezer.fixed, *self.values])

    def _among(self, text: str, values: Sequence[Frozen]) -> list[Frozen]:
        wanted = _in_any_order(text)
        for frozen in values:
            value = self._for_show(frozen)
            own = spelled_out(shown(value))
            if _tag(frozen) in _DICTS and _in_any_order(own) == wanted:
                return [frozen]
            if is_typed_as(Word(own, value), text):
                return [frozen]
        return []

    def _row_like(self, text: str, rows: Sequence[Frozen], name: str) -> Frozen:
        tag, parts = rows[0][0], split_items(re.sub(r"^\(([^()]*)\)$", r"\1", text.strip()))
        rows = [row[1:] for row in rows if (row[0] in _DICTS) == (tag in _DICTS)]
        if parts in ([], [NOTHING]):
            return (tag,)
        if tag in _DICTS:
            keys = [key for row in rows for key in row[: len(row) // 2]]
            values = [value for row in rows for value in row[len(row) // 2 :]]
            entries = [entry_in(part, name) for part in parts]
            return (
                tag,
                *(self._like(key, keys, name)[0] for key, _ in entries),
                *(self._like(value, values, name)[0] for _, value in entries),
            )
        examples = [item for row in rows for item in row]
        if not (parts[1:] or "(" in text):
            faces = [one for one in examples if isinstance(one, int)]
            parts = parsing.faces(text, max(faces, default=10) if tag == "roll" else 10)
        items = [self._like(part, examples, name)[0] for part in parts]
        if tag in ("roll", "set", "frozenset"):
            items.sort(key=lambda one: rising(self._for_show(one)))
        return (tag, *items)


@dataclass(frozen=True)
class Catalogued(Variable):
    """This is a variable whose cells stand for a value in a catalogue."""

    catalogue: Catalogue = field(kw_only=True, compare=False)
    source: str = field(kw_only=True, compare=False)
    """Its name there."""

    @property
    def is_plain(self) -> bool:
        return False

    def decode(self, state: Any) -> Any:
        return self.catalogue.shown(int(state[self.cells[0]]))

    def encode(self, value: Any) -> list[int]:
        return self.read(spelled_out(shown(value)), self.name)

    def read(self, text: str, name: str) -> list[int]:
        frozen = self.catalogue.typed(text, self.source, name)
        return [*self.catalogue.cells_for(frozen, self.source)]

    def example(self) -> str:
        return spelled_out(
            self.catalogue.shown(min(self.catalogue.by_name[self.source], default=0))
        )


def _tag(frozen: Frozen) -> str:
    return frozen[0] if type(frozen) is tuple else ""


def _flag(text: str) -> list[Frozen]:
    try:
        return [("bool", int(parsing.flag("", text)))]
    except OddsmithError:
        return []


def _in_any_order(text: str) -> list[tuple[str, ...]]:
    return sorted(parsing.words_in(part.replace("_", " ")) for part in split_items(text))


def _apart(frozen: Frozen) -> Frozen:
    """Put a word in the place of each second name for something, so that a value stands alone."""
    if type(frozen) is not tuple:
        return frozen
    return SAME if frozen[0] == SAME else tuple(map(_apart, frozen))


def _size(frozen: Frozen) -> int:
    """Return the largest number in a value, or the most items in a part of it."""
    if type(frozen) is not tuple:
        return abs(frozen) if isinstance(frozen, int) else 0
    if frozen[0] == "float":
        return int(min(abs(float(frozen[1])), _LARGEST)) if frozen[1] != "nan" else 0
    if frozen[0] not in (*_LISTS, *_DICTS, "record", "object"):
        return 0
    return max(len(frozen) - 1, *map(_size, frozen[1:]), 0)
