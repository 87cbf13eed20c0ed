"""Compiled rules as plain data: their machine code, and what the numbers in a state mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from oddsmith.solver.language.machine.variables import Variable
from oddsmith.solver.language.rules.dice import Face
from oddsmith.solver.language.rules.moves import MOST_FRACTIONS
from oddsmith.solver.language.tracebacks import Site

FUNCTIONS = ("step", "payoff", "canonicalise", "is_checkpoint", "features")
FAULTY = -9
"""What each of those returns at a fault, which it describes in the program's memory."""
CLAIMED, CAUSE, SHOWN, HAS_MOVED, MOVE, STATE = range(6)
"""The places in that memory. After the state come the tables of options."""
MOST_LAPS = 10_000_000
ENDLESS_LOOP = (
    f"this loop has gone round {MOST_LAPS:,} times with no roll or choice in it: let it end, "
    "or roll inside it"
)
TOO_MANY_GAINS = f"a game has up to {MOST_FRACTIONS:,} different fractions to gain: round them"
MOVE_BITS = 11
"""A block's mark is the address of a state, and then in so many bits the number of a move."""
MARK = -(2**63) + 12345
"""Mixed into an entry of such a table, so that 0 can mean that it is free."""


@dataclass(eq=False)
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
    names: Sequence[str] | None = None
    """A replayer lists them here, and not in the memory."""


@dataclass(frozen=True)
class Program:
    code: bytes
    width: int
    memory: int
    stops: Sequence[Stop]
    """By their number in a state. A replayer adds to these, the actions and the faults."""
    opening: int
    actions: Sequence[str]
    tables: tuple[OptionTable, ...]
    events: tuple[str, ...]
    faults: Sequence[tuple[Site, str]]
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
    table: tuple[int, ...]
    """The cells of the fields at the opening."""
    forms: Mapping[str, Any]
    slots: Mapping[str, tuple[Variable, ...]]
    """Both are by the fields that are not plain. Each has a slot, or one for each seat."""
    digest: str
    """A hash of all that the program does."""
    fractions: int = 0
    """Where its memory has the table of gains that are no small whole numbers, if it has one."""
    marks: int = 0
    """Where its memory has a mark for each block, if it has them."""
    passes_starts: bool = False
    """Whether the start of a turn needs no node, since it always leads straight to a roll."""
    is_symmetry_found: bool = False
    """Whether the seats were found to be alike, which the rules do not say."""
    replay: Any = None
    """If the rules are not compiled: what runs them as plain Python, in the place of the `code`."""

    @property
    def variables(self) -> set[str]:
        return {name for stop in self.stops for name in stop.known}

    @property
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
    fractions: int
