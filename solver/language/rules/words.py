"""Any value of the rules, as a user reads and types it."""

import contextlib
import dataclasses
import functools
import itertools
import re
from collections import deque
from collections.abc import Mapping, Sequence, Set
from enum import Enum
from numbers import Integral, Real
from typing import Any

NOTHING = "-"
"""A list or a roll with nothing in it, as that is typed."""
SEQUENCES = tuple, list, deque, range


class Word(str):
    """This is the text for a value that is neither a whole number nor a string."""

    value: Any

    def __new__(cls, text: str, value: Any = None) -> "Word":
        word = super().__new__(cls, text)
        word.value = value
        return word


class Entries(tuple[tuple[Any, Any], ...]):
    """These are the keys and values of a dictionary, in pairs."""


def one_word(face: object) -> str:
    """Write a face so that it can stand in a list."""
    if type(face) is not str:
        return str(face)
    return re.sub(r"\W+", "_", face).strip("_") or face


def scalar(value: Any) -> int | str:
    """Return a value as a whole number, a string or a `Word`."""
    if type(value) in (int, str, Word):
        return value
    return int(value) if isinstance(value, Integral) else Word(_text(value), value)


def face_word(face: Any) -> int | str:
    """Return a face as a whole number, or as one word that can stand in a record."""
    own = scalar(face)
    return own if isinstance(own, int) else one_word("".join(own))


def meant(shown: Any) -> Any:
    """Return the value that a `scalar` stands for."""
    return shown.value if isinstance(shown, Word) else shown


def part_names(value: Any) -> list[str]:
    """Return the names of the fields of a dataclass or a named tuple. Other values have none."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [one.name for one in dataclasses.fields(value)]
    return [*getattr(value, "_fields", ())]


def attributes(seen: Any) -> dict[str, Any]:
    """Return by name the parts of the record or the enum that a `scalar` stands for."""
    value = meant(seen)
    if isinstance(value, Enum):
        return {"value": shown(value.value)}
    found = {name: shown(getattr(value, name)) for name in part_names(value)}
    for name, own in vars(type(value)).items() if found else ():
        # A property may not suit every value.
        with contextlib.suppress(Exception):
            found |= {name: shown(getattr(value, name))} if isinstance(own, property) else {}
    return found


def shown(value: Any) -> Any:
    """Return a value as a `scalar`, a tuple of them, or `Entries` of them."""
    if isinstance(value, Mapping):
        return Entries((scalar(key), scalar(own)) for key, own in value.items())
    if isinstance(value, Set):
        return tuple(map(scalar, sorted(value, key=rising)))
    is_listed = isinstance(value, SEQUENCES) and not _name_of(value)
    return tuple(map(scalar, value)) if is_listed else scalar(value)


def spelled_out(seen: Any) -> str:
    """Write what is `shown` as it is typed: 'ray', '2,2,5' or 'tank:2,ray:1'."""
    if isinstance(seen, Entries):
        return ",".join(f"{one_word(key)}:{one_word(own)}" for key, own in seen) or NOTHING
    return (",".join(map(one_word, seen)) or NOTHING) if isinstance(seen, tuple) else one_word(seen)


def option_name(option: Any) -> str:
    """Return the name of the action that takes an option."""
    if not isinstance(option, Enum) and isinstance(name := getattr(option, "name", None), str):
        return name
    seen = shown(option)
    if type(seen) is tuple and not all(isinstance(part, int) for part in seen):
        return " ".join(map(one_word, seen))
    return (spelled_out(seen) if seen else "none") if isinstance(seen, tuple) else str(seen)


def option_names(options: Sequence[Any]) -> list[str]:
    """Return a name of its own for each of some options."""
    names: dict[str, None] = {}
    for option in options:
        wanted = name = (
            option
            if type(option) is str and option.strip()
            else option_name(option).strip() or "none"
        )
        for twin in itertools.count(2):
            if name not in names:
                break
            name = f"{wanted} no. {twin}"
        names[name] = None
    return [*names]


def rising(face: Any) -> tuple[int, Any]:
    """Return the key that sorts faces: numbers first, and then words by the alphabet."""
    if isinstance(face, str):
        return 1, face
    if isinstance(face, Enum) and not isinstance(face, int):
        return 3, _text_of_member(face)
    if isinstance(face, int | Real):
        return 0, face
    return (2, [*map(rising, face)]) if isinstance(face, tuple) else (3, _text(face))


@functools.cache
def _text_of_member(member: Enum) -> str:
    return _text(member)


def _name_of(value: Any) -> str | None:
    """What cannot change may go by its name, as a card or a monster does."""
    name = getattr(value, "name", None)
    is_fixed = isinstance(value, Enum | tuple) or _is_frozen(value)
    if not (is_fixed and isinstance(name, str)):
        return None
    return one_word(name.lower() if isinstance(value, Enum) and name.isupper() else str(name))


def _is_frozen(value: Any) -> bool:
    return getattr(getattr(value, "__dataclass_params__", None), "frozen", False)


def _text(value: Any) -> str:
    if name := _name_of(value):
        return name
    if value is None or isinstance(value, str):
        return "none" if value is None else one_word(str(value))
    if isinstance(value, Real):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, (*SEQUENCES, Mapping, Set)):
        return f"({spelled_out(shown(value))})" if value else "()"
    if callable(value):
        return one_word(getattr(value, "__name__", type(value).__name__))
    if dataclasses.is_dataclass(value) and value.__dataclass_params__.repr:  # type: ignore[union-attr]
        return _text([getattr(value, one.name) for one in dataclasses.fields(value)])
    kind: Any = type(value)
    if kind.__repr__ is not object.__repr__:
        return one_word(repr(value))
    own = getattr(value, "__dict__", {}).values()
    return _text([one for one in own if isinstance(one, (Real, str, Enum, *SEQUENCES))])


def is_unique(value: Any) -> bool:
    """Say whether a value is equal to itself alone."""
    kind: Any = type(value)
    return kind.__eq__ is object.__eq__
