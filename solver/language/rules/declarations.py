"""What a class of rules declares: its settings, and what lies on the table."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, SupportsIndex

import numpy as np

from oddsmith.solver.language.rules import settings
from oddsmith.solver.language.rules.moves import MOST_SEATS
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import A_FRACTION, GameFault
from oddsmith.solver.runtime.parsing import NO_LIMIT

LARGEST_STORED = 2**31 - 1
TOO_LARGE = f"is too large to be kept (the limit is ±{LARGEST_STORED:,}): scale it down"
A_WORD = "a field holds whole numbers, not words or None: keep its place in a tuple, or -1"


class Formula:
    """Something that the settings decide. In the body of a class, `target + 5` is one."""

    def __init__(self, under: Callable[[Any], Any]) -> None:
        self.under = under

    def __bool__(self) -> bool:
        raise GameFault(
            "a setting has no value yet in the body of a class: write lambda self: and then "
            "what you mean, with self.NAME for the setting"
        )

    __index__ = __bool__


def _formulas(operation: Callable[[Any, Any], Any]) -> Iterable[Callable[[Any, Any], Formula]]:
    def formula(left: Any, right: Any) -> Formula:
        return Formula(lambda rules: operation(resolved(left, rules), resolved(right, rules)))

    return formula, lambda right, left: formula(left, right)


for _name in ("add", "sub", "mul", "floordiv"):
    for _side, _method in zip(("", "r"), _formulas(getattr(operator, _name)), strict=True):
        setattr(Formula, f"__{_side}{_name}__", _method)


def resolved(given: Any, rules: Any) -> Any:
    """Work out a value that may be given as a setting, or as a function of the rules."""
    if isinstance(given, Formula):
        return given.under(rules)
    if isinstance(given, list | tuple):
        return tuple(resolved(part, rules) for part in given)
    return given(rules) if callable(given) else given


@dataclass(eq=False)
class DeclaredSetting(Formula):
    """This is a setting as a class of rules declares it."""

    default: Any
    about: str
    low: int | None
    high: int | None
    words: Sequence[str]
    name: str | None
    drawn: Sequence[Any]
    read: Callable[[object], Any] | None
    allowed: str
    is_path: Callable[[object], bool]
    attribute: str = ""

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.attribute = attribute

    def under(self, rules: Any) -> Any:
        return getattr(rules, self.attribute)

    def described(self) -> settings.Setting:
        name, default, about = self.name or self.attribute.lower(), self.default, self.about
        least, most = (1, MOST_SEATS) if name == "players" else (-NO_LIMIT, NO_LIMIT)
        low, high = (
            least if self.low is None else self.low,
            most if self.high is None else self.high,
        )
        if self.read:
            own = settings.Setting(
                name, default, about, self.allowed, self.read, is_path=self.is_path
            )
        elif self.words:
            own = settings.word(name, default, self.words, about)
        elif isinstance(default, bool):
            own = settings.flag(name, default, about)
        elif self.drawn and all(isinstance(one, str) for one in self.drawn):
            own = settings.word(name, default, [*dict.fromkeys(self.drawn)], about)
        elif self.drawn:
            own = settings.whole(name, default, min(self.drawn), max(self.drawn), about)
        elif isinstance(default, Integral):
            own = settings.whole(name, int(default), low, high, about)
        elif isinstance(default, tuple | list):
            own = settings.wholes(name, tuple(default), low, high, about)
        else:
            raise GameFault(
                f"the setting {name} cannot start as {default!r}: give a whole number, a bool, or "
                "a word with words=(...)"
            )
        return settings.drawn(own, self.drawn) if self.drawn else own


def setting(
    default: Any,
    about: str = "",
    low: int | None = None,
    high: int | None = None,
    *,
    words: Sequence[str] = (),
    name: str | None = None,
    drawn: Sequence[Any] = (),
    read: Callable[[object], Any] | None = None,
    allowed: str = "",
    is_path: Callable[[object], bool] = lambda typed: False,
) -> Any:
    """Something that users may change: a whole number, several, a flag, or one of some `words`.

    One that is `drawn` from some values before play has the default "random". For any other kind
    of value, `read` takes what a user typed, and `allowed` says what that may be. If that
    `is_path`, a house-rules file gives it relative to itself.
    """
    return DeclaredSetting(default, about, low, high, words, name, drawn, read, allowed, is_path)


@dataclass(frozen=True)
class TableField:
    """A field under one choice of settings."""

    name: str
    start: Ints
    is_per_seat: bool
    low: int | None
    high: int | None

    def allows(self, numbers: Any) -> bool:
        """Say whether a number, or all of several, are within the field's range."""
        is_low = self.low is not None and np.any(numbers < self.low)
        return not (is_low or (self.high is not None and np.any(numbers > self.high)))


@dataclass(eq=False)
class DeclaredField:
    """This is a field of the table as a class of rules declares it."""

    start: Any
    length: Any
    low: Any
    high: Any
    is_per_seat: bool
    name: str = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, rules: Any, owner: type) -> Any:
        if rules is None:
            return self
        if "_table" not in vars(rules):
            raise GameFault(
                f"{self.name} lies on the table, and this may depend only on the settings: read "
                "it in a method"
            )
        return rules._table[self.name]

    def __set__(self, rules: Any, value: Any) -> None:
        rules._table[self.name] = _like(rules._table[self.name], value)

    def under(self, rules: Any, seats: int) -> TableField:
        start, length, low, high = resolved((self.start, self.length, self.low, self.high), rules)
        try:
            numbers = np.array(start)
            own = np.broadcast_to(numbers, numbers.shape if length is None else length)
        except (TypeError, ValueError):
            raise GameFault(
                f"{self.name} cannot have the length {length!r} and the start {start!r}: give a "
                "whole number as its length, and one number or so many as its start"
            ) from None
        if own.size and (own.dtype.kind not in "biu" or np.abs(own * 1).max() > LARGEST_STORED):
            raise GameFault(f"{self.name} cannot start as {start!r}, as {A_WORD}")
        if low is not None and not np.any(own) and self.start == 0:
            own = own + max(low, 0)
        if own.size and (
            (low is not None and own.min() < low) or (high is not None and own.max() > high)
        ):
            raise GameFault(f"{self.name} starts outside its range: change its start, low or high")
        shape = (seats, *own.shape) if self.is_per_seat else own.shape
        numbers = np.broadcast_to(own, shape).astype(np.int32)
        return TableField(self.name, numbers, self.is_per_seat, low, high)


def per_seat(start: Any = 0, *, length: Any = None, low: Any = None, high: Any = None) -> Any:
    """A number for each seat; or with a `length`, or a list as its `start`, a row of them."""
    return DeclaredField(start, length, low, high, is_per_seat=True)


def shared(start: Any = 0, *, length: Any = None, low: Any = None, high: Any = None) -> Any:
    """A number on the table; or with a `length`, or a list as its `start`, a row of them."""
    return DeclaredField(start, length, low, high, is_per_seat=False)


class Row(list[Any]):
    """A field's numbers in plain Python. It takes just what the compiled rules would."""

    def __setitem__(self, place: SupportsIndex | slice, value: Any) -> None:
        super().__setitem__(place, _like(self[place], value))


def as_rows(numbers: Any) -> Any:
    """Turn nested lists into the rows that rules read."""
    return Row(map(as_rows, numbers)) if isinstance(numbers, list) else numbers


def _like(old: Any, new: Any) -> Any:
    if isinstance(old, list):
        if len(new := list(new)) != len(old):
            raise GameFault(f"this row has {len(old)} numbers, not {len(new)}: give as many")
        return Row(map(_like, old, new))
    if not isinstance(new, Integral):
        raise GameFault(A_FRACTION if isinstance(new, float) else A_WORD)
    if abs(int(new)) > LARGEST_STORED:
        raise GameFault(f"{new} {TOO_LARGE}")
    return int(new)
