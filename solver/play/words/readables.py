"""What a question may read from a state."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import Positions, cells_of, variable, variable_names
from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.guide.parts import Spoken
from oddsmith.solver.language.machine.variables import NUMBER, Variable
from oddsmith.solver.language.rules.fields import TableField
from oddsmith.solver.language.rules.words import Entries, attributes, scalar
from oddsmith.solver.runtime.arrays import Ints


class Readable(NamedTuple):
    meaning: str
    cells: Sequence[int]
    """All of a state that it depends on."""
    read: Callable[[Ints], Any]
    """Python's own numbers, words and tuples; or None where a variable plays no part."""
    seats: int = 0
    """If it has a value for each."""
    blank: Any = None
    """For a variable: what it counts as where it plays no part."""
    adds_pips: bool = False
    """Whether it is the sum of the turn's dice, and so can be told even as the turn ends."""


def readables(model: Model) -> dict[str, Readable]:
    """Return the fields and the variables by name, or else those that the guide names."""
    found, stops = {}, model.program.stops
    for name, field in model.declared.fields.items():
        cells, seats = cells_of(model, name), len(field.start) if field.is_per_seat else 0
        slots = model.program.slots.get(name)
        read = partial(_loose_field, slots, seats) if slots else partial(_field, cells, field)
        found[name.lower()] = Readable("a field", cells, read, seats)
    for name in dict.fromkeys(one.name for stop in stops for one in stop.held if one.is_named):
        held = [one for stop in stops if isinstance(one := stop.known.get(name), Variable)]
        own = sorted({PAUSE, *(cell for one in held for cell in one.cells)})
        read, blank = partial(_variable, model, name), 0 if held[0].form == NUMBER else ()
        found.setdefault(name, Readable("a variable of the turn", own, read, 0, blank))
    spoken = model.guide.names.items()
    return {name: _as_spoken(found[one.source], one) for name, one in spoken} or found


def columns_by_name(model: Model, columns: Ints) -> dict[str, Any]:
    """Return many states as strategy functions and exports see them: an array for each name."""
    p = Positions(model, columns)
    if model.guide.fields:
        return {name: np.asarray(one) for name, one in model.guide.fields(p).items()}
    fields = {name: getattr(p, name) for name in ("seat", *model.declared.fields)}
    return fields | {name: variable(model, columns, name) for name in variable_names(model)}


def faces_in(model: Model) -> set[int | str]:
    """Return all that the game's dice can show, and all the words that the game can hold."""
    stops = model.program.stops
    every = [*(one for stop in stops for one in stop.held), *chain(*model.program.slots.values())]
    words = {word for one in every for own in (one, one.values) if own for word in own.words}
    words |= {str(scalar(key)) for field in model.declared.fields.values() for key in field.keys}
    words |= {part for word in words for part in attributes(word).values() if isinstance(part, str)}
    return words | {face for stop in stops for roll in stop.rolls or () for face in roll}


def _field(cells: range, field: TableField, state: Ints) -> Any:
    def nested(numbers: Any) -> Any:
        if field.keys and not isinstance(numbers[0], list):
            return Entries(zip(map(scalar, field.keys), numbers, strict=True))
        return tuple(map(nested, numbers)) if isinstance(numbers, list) else numbers

    return nested(state[cells].reshape(field.start.shape).tolist())


def _loose_field(slots: Sequence[Variable], seats: int, state: Ints) -> Any:
    own = tuple(slot.decode(state) for slot in slots)
    return own if seats else own[0]


def _variable(model: Model, name: str, state: Ints) -> Any:
    known = model.stop_at(state).known.get(name)
    return known.decode(state) if isinstance(known, Variable) else known


def _as_spoken(own: Readable, spoken: Spoken) -> Readable:
    def read(state: Ints) -> Any:
        if (value := own.read(state)) is None:
            return None
        return tuple(map(spoken.read, value)) if own.seats else spoken.read(value)

    blank = None if own.blank is None else spoken.read(own.blank)
    return own._replace(meaning=spoken.meaning, read=read, blank=blank, adds_pips=spoken.adds_pips)
