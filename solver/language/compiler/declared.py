"""What a class of rules declares under one choice of settings, and where that lies in a state."""

import ast
import inspect
from collections.abc import Iterator, Sequence

from oddsmith.solver.language.compiler.ir import Static
from oddsmith.solver.language.compiler.source import source_of
from oddsmith.solver.language.compiler.values import NONE, ZERO, TableRow
from oddsmith.solver.language.rules.base import (
    Rules,
    event_name,
    goal_of,
    seats_of,
    table_of,
    teams_of,
)
from oddsmith.solver.language.rules.moves import FIRST_FIELD, MOST_SEATS
from oddsmith.solver.runtime.errors import GameFault

SEAT, PAUSE, TABLE = range(FIRST_FIELD, FIRST_FIELD + 3)
"""After the table come the turn's variables."""
_MOST_NUMBERS = 1000


def cell(index: int, field: str = "") -> TableRow:
    return TableRow(frozenset([field]), (), 0, Static(index), ZERO)


class Declared:
    def __init__(self, rules: Rules, events: Sequence[str], remembered: Sequence[str]) -> None:
        self.rules, self.remembered = rules, remembered
        self.players, self.seats = int(rules.players), seats_of(rules)
        if not 1 <= self.players <= self.seats <= MOST_SEATS:
            raise GameFault(f"a game has from 1 to {MOST_SEATS} players: choose another number")
        self.goal, self.teams = goal_of(rules), teams_of(rules)
        self.sides = [
            n for seat in range(self.players) for n, team in enumerate(self.teams) if seat in team
        ]
        """Each player's team."""
        self.fields = {field.name: field for field in table_of(rules)}
        self.rows: dict[str, TableRow] = {}
        self.end = TABLE
        for name, field in self.fields.items():
            stride, seat = (field.start[0].size, NONE) if field.is_per_seat else (0, ZERO)
            self.rows[name] = TableRow(
                frozenset([name]), field.start.shape, stride, Static(self.end), seat
            )
            self.end += field.start.size
        if self.end - TABLE > _MOST_NUMBERS:
            raise GameFault(f"the table holds up to {_MOST_NUMBERS} numbers: declare shorter rows")
        # Also those that these settings rule out, so that their odds can be asked.
        self.events = [*dict.fromkeys(["turn", *events, *_events_written(type(rules))])]
        self.has_gains = self.has_other_deciders = False

    def method(self, name: str) -> Static | None:
        """An optional one, unless the class uses its name for something else."""
        is_there = inspect.isfunction(getattr(type(self.rules), name, None))
        return Static(getattr(self.rules, name)) if is_there else None


def _events_written(kind: type) -> Iterator[str]:
    for base in reversed(kind.__mro__[: kind.__mro__.index(Rules)]):
        for function in filter(inspect.isfunction, vars(base).values()):
            if "event" in function.__code__.co_names:
                found = []
                for node in ast.walk(source_of(function).node):
                    match node:
                        case ast.Call(ast.Attribute(attr="event"), [ast.Constant(str(words))]):
                            found.append((node.lineno, event_name(words)))
                yield from (name for _, name in sorted(found) if name)
