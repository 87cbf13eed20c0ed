"""The intermediate form: blocks of operations on constants and registers.

A register has one definition, except where paths meet: there each of them `move`s a value into it.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oddsmith.solver.language.tracebacks import Site

LEAST, MOST = -(2**63), 2**63 - 1
MOST_VALUES, _MOST_LISTED = 4096, 256


class Limit(str):
    """This is the cause of a fault that is the compiled form's alone: Python would go on."""

    __slots__ = ()


class Declined(Exception):
    """The rules cannot be compiled exactly. It has the cause for each line that is in the way."""

    def __init__(self, causes: dict[Site, str]) -> None:
        self.causes = causes


class Static:
    """Any Python value that is known while compiling. One that is no number is a symbol."""

    __slots__ = "_key", "value"

    def __init__(self, value: Any) -> None:
        self.value = value.item() if isinstance(value, np.generic) else value
        self._key: object = None

    @property
    def key(self) -> object:
        if self._key is None:
            try:
                hash(own := self.value)
            except TypeError:
                own = repr(self.value)
            self._key = int if isinstance(self.value, int) else type(self.value), own
        return self._key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and (self.value is other.value or self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)


@dataclass(frozen=True, slots=True)
class Domain:
    """What a scalar can be: a whole number from `low` to `high`, or one of some symbols."""

    low: int = LEAST
    high: int = MOST
    among: tuple[int, ...] | None = None
    """Just which numbers, where that is known without arithmetic."""
    symbols: tuple[Static, ...] = ()
    has_flags: bool = field(default=False, compare=False)
    """Whether a 0 or a 1 may really be a bool."""
    likely: tuple[int, int] | None = field(default=None, compare=False)
    """A narrower range. It is not proven, so code that relies on it checks it."""

    @classmethod
    def of(cls, values: tuple[Static, ...]) -> Domain:
        distinct = dict.fromkeys(values)
        numbers = tuple(int(one.value) for one in distinct if isinstance(one.value, int))
        symbols = tuple(one for one in distinct if not isinstance(one.value, int))
        among = numbers if len(numbers) <= _MOST_LISTED else None
        low, high = min(numbers, default=MOST), max(numbers, default=LEAST)
        return cls(low, high, among, symbols, any(type(one.value) is bool for one in values))

    @property
    def ends(self) -> tuple[int, int]:
        """The least and the most that the numbers are likely to be."""
        return self.likely or (self.low, self.high)

    @property
    def has_numbers(self) -> bool:
        return self.low <= self.high

    def within(self, low: int, high: int) -> bool:
        return not self.symbols and low <= self.low and self.high <= high

    def values(self, most: int = MOST_VALUES) -> tuple[Static, ...] | None:
        """None if there are too many numbers."""
        if self.among is None and self.high - self.low >= most:
            return None
        numbers = range(self.low, self.high + 1) if self.among is None else self.among
        return (*map(Static, numbers), *self.symbols)

    def __or__(self, other: Domain) -> Domain:
        among = None
        if self.among is not None and other.among is not None:
            among = tuple(dict.fromkeys(self.among + other.among))
        return Domain(
            min(self.low, other.low),
            max(self.high, other.high),
            among if len(among or ()) <= _MOST_LISTED else None,
            tuple(dict.fromkeys(self.symbols + other.symbols)),
            self.has_flags or other.has_flags,
            (min(self.ends[0], other.ends[0]), max(self.ends[1], other.ends[1])),
        )


NOTHING, FLAG = Domain.of(()), Domain(0, 1, (0, 1), has_flags=True)


@dataclass(frozen=True)
class Real:
    """The type of a number with a fraction, as in a payoff."""


REAL = Real()


@dataclass(frozen=True, slots=True)
class Sequence:
    """The type of a row of scalars whose length is known only as the rules run."""

    kind: str
    """roll, tuple, list, set or generator; or the keys or values of a dictionary. It is mixed if
    it can be a roll or a tuple, and unlike if it can be a list or a tuple. A set is kept sorted."""
    items: Domain
    most: int
    plain: int = -1
    """If a roll may be a plain tuple instead: the most items that this has."""
    least: int = field(default=0, compare=False)


@dataclass(eq=False, slots=True)
class Register:
    type: Any
    """A Domain, a Sequence or REAL."""
    name: str = "held"
    """What a position calls it, if no variable holds it."""
    number: int = field(default_factory=itertools.count().__next__)
    """Later ones have higher numbers."""


Operand = Static | Register


@dataclass(eq=False, slots=True)
class Op:
    """`machine.llvm` says what each name does."""

    name: str
    results: tuple[Register, ...]
    args: tuple[Operand, ...]
    detail: Any
    site: Site


@dataclass(eq=False, slots=True)
class Block:
    ops: list[Op] = field(default_factory=list)
    targets: tuple[Block, ...] = ()
    """Where its last operation may go."""


FILLING = frozenset(["push", "put", "shorten"])
"""These change the sequence that is their first argument."""
EFFECTS = frozenset(["store", "note", "ask", "anchor"])
ALWAYS_KEPT = EFFECTS | {
    *("jump", "branch", "switch", "leave", "return", "fail"),
    *("check", "blame", "lap", "remember", "rotate"),
}


def reachable(*entries: Block) -> list[Block]:
    """In an order in which a block mostly comes before those that it leads to."""
    seen: set[Block] = set()
    finished: list[Block] = []
    stack = [(entry, False) for entry in entries]
    while stack:
        block, is_done = stack.pop()
        if is_done:
            finished.append(block)
        elif block not in seen:
            seen.add(block)
            stack += [(block, True), *((target, False) for target in block.targets)]
    return finished[::-1]
