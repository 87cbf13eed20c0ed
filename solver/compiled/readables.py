"""A class of rules' fields and variables, for questions."""

from functools import partial
from typing import Any

from oddsmith.solver.compiler.declared import PAUSE
from oddsmith.solver.description.readables import Readable, as_spoken, field
from oddsmith.solver.machine.program import NUMBER, Variable
from oddsmith.solver.runtime.arrays import Ints


def readables(model: Any) -> dict[str, Readable]:
    found, stops = {}, model.program.stops
    for name, one in model.declared.fields.items():
        first = model.declared.rows[name].offset.value
        found[name.lower()] = field("a field", first, one.start.shape, one.is_per_seat)
    for name in dict.fromkeys(one.name for stop in stops for one in stop.held if one.is_named):
        held = [one for stop in stops if isinstance(one := stop.known.get(name), Variable)]
        cells = sorted({PAUSE, *(cell for one in held for cell in one.cells)})
        read, blank = partial(_value, stops, name), 0 if held[0].form == NUMBER else ()
        found.setdefault(name, Readable("a variable of the turn", cells, read, 0, blank))
    if not (spoken := model.guide.names):
        return found
    return {name: as_spoken(found[one.source], one) for name, one in spoken.items()}


def _value(stops: Any, name: str, state: Ints) -> Any:
    known = stops[state[PAUSE]].known.get(name)
    return known.decode(state) if isinstance(known, Variable) else known
