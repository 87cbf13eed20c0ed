"""What a class of rules declares under one choice of settings, and where that lies in a state."""

import ast
import inspect
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from oddsmith.solver.language.compiler.ir import Domain, Static
from oddsmith.solver.language.compiler.source import source_of
from oddsmith.solver.language.compiler.values import NONE, ZERO, TableRow, Type
from oddsmith.solver.language.rules.base import (
    Rules,
    event_name,
    goal_of,
    has_method,
    seats_of,
    table_of,
    teams_of,
)
from oddsmith.solver.language.rules.fields import TableField
from oddsmith.solver.language.rules.moves import FIRST_FIELD, MOST_SEATS
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault

SEAT, PAUSE, TABLE = range(FIRST_FIELD, FIRST_FIELD + 3)
"""After the table come the turn's variables."""
START, OVER, ROLL, DRAW, CHOICE, FORCED = "start", "over", "roll", "draw", "choice", "forced"
"""The kinds of pause."""
DECISION = "decision"
"""In a position: which one is meant, where the variables do not say."""
_MOST_NUMBERS = 1000


def cell(index: int, field: str = "") -> TableRow:
    return TableRow(frozenset([field]), (), 0, Static(index), ZERO)


class Declared:
    def __init__(
        self,
        rules: Rules,
        events: Sequence[str],
        remembered: Sequence[str],
        forms: Mapping[str, Type],
    ) -> None:
        """`forms` has the type of each field that is not plain, or else its number of cells."""
        self.rules, self.remembered, self.forms = rules, remembered, forms
        self.players, self.seats = int(rules.players), seats_of(rules)
        if not 1 <= self.players <= self.seats <= MOST_SEATS:
            raise GameFault(f"a game has from 1 to {MOST_SEATS} players: choose another number")
        self.goal, self.teams = goal_of(rules), teams_of(rules)
        self.sides = [
            n for seat in range(self.players) for n, team in enumerate(self.teams) if seat in team
        ]
        """Each player's team."""
        self.fields = {field.name: field for field in table_of(rules)}
        for name, form in forms.items():
            # An attribute that the rules only set as they go lies on the table too.
            field = self.fields.get(name, TableField(name, np.empty(0, np.int32), False))
            self.fields[name] = field.laid_out(self.seats, _cells_for(form))
        self.rows: dict[str, TableRow] = {}
        self.end = TABLE
        for name, field in self.fields.items():
            self.rows[name] = _row_of(field, self.end, forms.get(name))
            self.end += field.start.size
        if self.end - TABLE > _MOST_NUMBERS:
            raise GameFault(f"the table holds up to {_MOST_NUMBERS} numbers: declare shorter rows")
        # Also those that these settings rule out, so that their odds can be asked.
        self.events = [*dict.fromkeys(["turn", *events, *_events_written(type(rules))])]
        self.has_gains = self.has_other_deciders = self.has_fractions = False

    def method(self, name: str) -> Static | None:
        """Return an optional method, unless the class uses its name for something else."""
        return Static(getattr(self.rules, name)) if has_method(self.rules, name) else None

    def cells_of(self, name: str) -> Ints:
        """Return the cells of a state that hold a field, in the shape of its start."""
        start = self.fields[name].start
        return self.rows[name].offset.value + np.arange(start.size).reshape(start.shape)


def _cells_for(form: Type) -> int:
    return form if isinstance(form, int) else 1 + getattr(form, "most", 0)


def _row_of(field: TableField, offset: int, form: Type) -> TableRow:
    stride, seat = (field.start[0].size, NONE) if field.is_per_seat else (0, ZERO)
    shape = field.start.shape[:-1] if isinstance(form, Domain) else field.start.shape
    keys = (*map(Static, field.keys),)
    return TableRow(frozenset([field.name]), shape, stride, Static(offset), seat, keys, form)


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
