"""Compiled rules as plain data: their machine code, and what the numbers in a state mean."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from oddsmith.solver.language.compiler.ir import Site
from oddsmith.solver.language.rules.dice import Face

NUMBER, DICE, LIST = "number", "dice", "list"
FUNCTIONS = ("step", "payoff", "canonicalise", "is_checkpoint", "features")
FAULTY = -9
"""What each of those returns at a fault, which it describes in the program's memory."""
CLAIMED, CAUSE, SHOWN, HAS_MOVED, MOVE, STATE = range(6)
"""The places in that memory. After the state come the tables of options."""
MARK = -(2**63) + 12345
"""Mixed into an entry of such a table, so that 0 can mean that it is free."""


@dataclass(frozen=True)
class Variable:
    """One that a state holds at some pause."""

    name: str
    form: str
    cells: tuple[int, ...]
    """A list has its length and then its items, and dice have their rank."""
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

    def decode(self, state: Any) -> Any:
        first, *rest = (int(state[cell]) for cell in self.cells)
        if self.form == DICE:
            return unrank(first, self.among or ())
        return (
            self._scalar(first) if self.form == NUMBER else tuple(map(self._scalar, rest[:first]))
        )

    def encode(self, value: Any) -> list[int]:
        if self.form == DICE:
            return [rank(value, self.among or ())]
        codes = (
            [self._code(value)] if self.form == NUMBER else [len(value), *map(self._code, value)]
        )
        return codes + [0] * (len(self.cells) - len(codes))

    def example(self) -> str:
        """Return a value that it might have, as that is typed."""
        values = [*self.words, *(self.among or [min(max(self.low, 2), self.high)])]
        return ",".join(map(one_word, values[: 1 if self.form == NUMBER else 2]))

    def _scalar(self, code: int) -> Face:
        words = len(self.words)
        return code if code < 0 else self.words[code] if code < words else code - words

    def _code(self, value: Face) -> int:
        return (
            self.words.index(value)
            if isinstance(value, str)
            else value + len(self.words) * (value >= 0)
        )


def one_word(face: object) -> str:
    """Write a face so that it can stand in a list."""
    return re.sub(r"\W+", "_", face).strip("_") or face if isinstance(face, str) else str(face)


def rank(dice: Sequence[Face], faces: Sequence[Face]) -> int:
    """As `prelude.rank`."""
    places = enumerate(sorted(map(faces.index, dice)))
    return math.comb(len(dice) + len(faces) - 1, len(faces)) + sum(
        math.comb(at + n, n + 1) for n, at in places
    )


def unrank(number: int, faces: Sequence[Face]) -> tuple[Face, ...]:
    kinds, count, dice = len(faces), 0, []
    while math.comb(count + kinds, kinds) <= number:
        count += 1
    number -= math.comb(count + kinds - 1, kinds)
    for n in reversed(range(count)):
        at = max(at for at in range(kinds) if math.comb(at + n, n + 1) <= number)
        number -= math.comb(at + n, n + 1)
        dice.append(faces[at])
    return tuple(reversed(dice))


@dataclass(frozen=True)
class Stop:
    """A pause of the game, as a state knows it."""

    kind: str
    site: Site
    within: tuple[str, ...]
    """The functions that are under way, the outermost first."""
    held: tuple[Variable, ...]
    known: Mapping[str, Variable | Face | None]
    """Every variable there is: one of those held, a constant, or None if it no longer matters."""
    labels: tuple[int, ...]
    """The options that are known to be possible."""
    has_others: bool
    rolls: tuple[tuple[Face, ...], ...]
    """By label."""
    changed: frozenset[str]
    """The fields that the turn may have changed on its way here."""


class OptionTable(NamedTuple):
    """Labels for options that are only met as the rules run: numbers, or dice to keep."""

    faces: tuple[Face, ...]
    labels: range
    address: int


@dataclass(frozen=True)
class Program:
    code: bytes
    width: int
    memory: int
    stops: tuple[Stop, ...]
    """By their number in a state."""
    opening: int
    actions: tuple[str, ...]
    tables: tuple[OptionTable, ...]
    events: tuple[str, ...]
    faults: tuple[tuple[Site, str], ...]
    symbols: Mapping[int, str]
    open_ended: tuple[int, ...]
    """The cells whose numbers have no known limit."""
    turns_seats: bool
    """Whether the canonical form counts seats from the one on turn."""
    has_symmetry: bool
    has_other_deciders: bool
    """Whether anyone but the seat on turn may be asked."""
    has_gains: bool
    payoffs: tuple[float, float] | None
    """The least and the most, if they are known."""
    outer: tuple[tuple[int, ...], ...]
    """By the seat on turn: the cells that nothing touches before a roll or a choice."""

    @cached_property
    def variables(self) -> set[str]:
        return {name for stop in self.stops for name in stop.known}

    @cached_property
    def stops_in(self) -> dict[tuple[str, str], list[int]]:
        """By their kind and their innermost function."""
        found: dict[tuple[str, str], list[int]] = {}
        for number, stop in enumerate(self.stops):
            found.setdefault((stop.kind, (stop.within or ("",))[-1]), []).append(number)
        return found


@dataclass(frozen=True)
class TurnProgram:
    """The step alone, with a pause at each exit. Its tables are the program's."""

    code: bytes
    width: int
    memory: int
    labels: int
    open_ended: tuple[int, ...]
    outer: tuple[tuple[int, ...], ...]
    first_exit: int
    gate: int | None
    probe: int | None
    stops: tuple[Stop, ...]
    """Up to the first exit."""
    keeps_form: bool
    """Whether a canonical table's turn has only canonical states."""
