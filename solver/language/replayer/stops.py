"""The pauses of a replayed game, numbered as they are met."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from oddsmith.solver.language.compiler.declared import (
    DECISION,
    FORCED,
    OVER,
    PAUSE,
    SEAT,
    START,
    TABLE,
    Declared,
)
from oddsmith.solver.language.compiler.ir import LEAST, MOST
from oddsmith.solver.language.machine import variables
from oddsmith.solver.language.machine.program import Stop
from oddsmith.solver.language.replayer.catalogue import WAY, Catalogue
from oddsmith.solver.language.replayer.freezing import Frozen
from oddsmith.solver.language.replayer.scopes import NUMBER, VALUE, Entry
from oddsmith.solver.language.tracebacks import site_of

STARTING, ENDING, OPENING = range(3)
"""The stops at the start of a turn, at the end of the game, and before `setup`."""
ROLLED = "rolled 0"
"""The last variable of a stop between the batches of a large roll."""
DEPTH = "depth 0"
"""The first variable in rules that call themselves, by which an endless recursion is cut off."""


class Shape(NamedTuple):
    """This is all of a pause but its table, its numbers and its values."""

    kind: str
    phase: int = 0
    """It tells `turn` from `over`."""
    places: tuple[Any, ...] = ()
    entries: tuple[Entry, ...] = ()
    is_merged: bool = True


class Stops:
    """After the table, a state has two cells for each number or value. A number is the second."""

    def __init__(self, game: Declared, catalogue: Catalogue, files: Sequence[str]) -> None:
        self._game, self._catalogue, self._files = game, catalogue, files
        self.stops: list[Stop] = []
        self.shapes: list[Shape] = []
        self._held: list[list[tuple[str, bool]]] = []
        """By stop: the name of each variable that it holds, and whether that is a number."""
        self._numbers: dict[tuple[Any, ...], int] = {}
        own = game.method("turn").value.__code__  # type: ignore[union-attr]
        self._first_line = site_of(own.co_filename, own.co_firstlineno)
        for kind in START, OVER, FORCED:
            self.number_of(Shape(kind))
        self.stops[OPENING].within = ("setup",)

    @property
    def most_held(self) -> int:
        return max(map(len, self._held))

    def number_of(self, shape: Shape) -> int:
        """Return the number of a shape's stop, which is added if it is new."""
        if shape not in self._numbers:
            self._numbers[shape] = len(self.shapes)
            self.shapes.append(shape)
            own = (entry for entry in shape.entries if entry[2] in (NUMBER, VALUE))
            self._held.append([(name, what == NUMBER) for _, name, what in own])
            file, _, line = shape.places[-1][:3] if shape.places else (None, "", 0)
            site = self._first_line if file is None else site_of(self._files[file], line)
            within = tuple(place[1] for place in shape.places if place[1][0] != "<")
            self.stops.append(Stop(shape.kind, site, within, (), {}, (), False, (), frozenset()))
        return self._numbers[shape]

    def cells_of(self, shape: tuple[Any, ...], values: Sequence[Frozen]) -> tuple[int, list[int]]:
        """Return the stop of a shape, and the cells for its numbers and values."""
        known = self._numbers.get(shape)
        stop, cells = self.number_of(Shape(*shape)) if known is None else known, list[int]()
        for (name, is_number), value in zip(self._held[stop], values, strict=True):
            cells += (0, value) if is_number else self._catalogue.cells_for(value, name)
        if known is None:
            self.describe(stop)
        return stop, cells

    def held_at(self, stop: int) -> Sequence[tuple[str, bool]]:
        """Return the name of each variable that a stop holds, and whether it is a number."""
        return self._held[stop]

    def width_of(self, stop: int) -> int:
        """Return how many cells of a state at some stop are in use."""
        return self._game.end + 2 * len(self._held[stop])

    def values_in(self, state: Sequence[int]) -> list[Frozen]:
        """Return the numbers and the frozen values that a state holds."""
        cells, known = iter(state[self._game.end :]), self._catalogue.values
        return [
            second if is_number else known[first]
            for (_, is_number), first, second in zip(
                self._held[state[PAUSE]], cells, cells, strict=False
            )
        ]

    def catalogued_cells(self, stop: int) -> Iterator[int]:
        """Yield the cells of a state at some stop that hold a number from the catalogue."""
        for name, field in self._game.fields.items():
            yield from () if field.is_plain else self._game.cells_of(name).ravel()[::2].tolist()
        for place, (_, is_number) in enumerate(self._held[stop]):
            yield from () if is_number else [self._game.end + 2 * place]

    def meaning(self, state: Sequence[int]) -> object:
        """Return a state in a form that does not depend on the order in which things were met."""
        cells: list[Any] = [*state]
        for cell in self.catalogued_cells(state[PAUSE]):
            cells[cell] = self._catalogue.values[cells[cell]]
        return (*self.shapes[state[PAUSE]],), cells[SEAT], cells[TABLE:]

    def describe(self, number: int) -> None:
        """Give a stop its variables, as far as the values met so far tell what they are."""
        stop, held = self.stops[number], list[variables.Variable]()
        taken = {"seat", DECISION, *(name.lower() for name in self._game.fields)}
        twins = defaultdict[str, Iterator[int]](lambda: itertools.count(2))
        for place, (source, is_number) in enumerate(self._held[number]):
            wanted = "loop" if source == "_" else source.strip("<>").split()[0].lower()
            others = (f"{wanted}_{twin}" for twin in twins[wanted])
            taken.add(name := next(n for n in itertools.chain([wanted], others) if n not in taken))
            is_named, first = source.isidentifier() and source != WAY, self._game.end + 2 * place
            if source == DEPTH and len({*stop.within}) == len(stop.within):
                continue
            if is_number:
                own = name, variables.NUMBER, (first + 1,), (), LEAST, MOST, None, 0, is_named
                held.append(variables.Variable(*own))
            else:
                held.append(self._catalogue.variable(name, source, (first, first + 1), is_named))
        stop.held = (*held,) if stop.kind != FORCED else ()
        stop.known = {one.name: one for one in stop.held}
