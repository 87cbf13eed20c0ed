"""What the numbers in a replayed game's states stand for, so that another process can read them."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.replayer.guards import GUARD
from oddsmith.solver.language.replayer.replayer import Replayer
from oddsmith.solver.language.replayer.stops import Shape
from oddsmith.solver.runtime.arrays import Ints


def book_of(replayer: Replayer) -> bytes:
    """Write down the stops, the values and the actions that a replayer has met."""
    with GUARD:
        own = replayer.stops
        names = [[replayer.actions[label] for label in stop.labels] for stop in own.stops]
        changed = [sorted(stop.changed) for stop in own.stops]
        by_name = {name: sorted(numbers) for name, numbers in replayer.catalogue.by_name.items()}
        return json.dumps([own.shapes, names, changed, replayer.catalogue.values, by_name]).encode()


def translation(replayer: Replayer, book: bytes) -> Callable[[Ints], Ints]:
    """Take in all that a book has. Return the function that renumbers its states, as columns."""
    shapes, names, changed, values, by_name = json.loads(book)
    catalogue, stops = replayer.catalogue, replayer.stops
    with GUARD:
        numbers = np.array([catalogue.cells_for(_tupled(value), "")[0] for value in values])
        for name, own in by_name.items():
            catalogue.by_name[name].update(numbers[own].tolist())
        known = len(stops.stops)
        places = np.array([stops.number_of(Shape(*_tupled(shape))) for shape in shapes])
        for place, actions, fields in zip(places.tolist(), names, changed, strict=True):
            stop = stops.stops[place]
            stop.labels = tuple(dict.fromkeys([*stop.labels, *map(replayer.label_of, actions)]))
            stop.changed |= {*fields}
        for place in range(known, len(stops.stops)):
            stops.describe(place)

    def renumbered(states: Ints) -> Ints:
        states[PAUSE] = places[states[PAUSE]]
        for stop in np.unique(states[PAUSE]).tolist():
            cells = np.ix_(np.fromiter(stops.catalogued_cells(stop), int), states[PAUSE] == stop)
            states[cells] = numbers[states[cells]]
        return states

    return renumbered


def _tupled(value: Any) -> Any:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value
