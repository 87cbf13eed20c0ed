"""States by the names that the rules use."""

import functools
import inspect
from typing import Any

import numpy as np

from oddsmith.solver.compiler.declared import PAUSE, SEAT
from oddsmith.solver.compiler.lowering import OVER, START
from oddsmith.solver.compiler.moves import CHOICE, ROLL
from oddsmith.solver.description.presentation.traits import best_other
from oddsmith.solver.machine.program import NUMBER, Stop, Variable
from oddsmith.solver.reading.position import Position
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import GameFault, either, unknown


class Positions:
    """One position or many. Its attributes are the fields, the turn's variables and the settings.

    With many, each is an array whose last axis runs over them. A variable is 0 where it plays no
    part. Dice are their faces, filled up with 0.
    """

    def __init__(self, model: Any, states: Ints) -> None:
        self._model, self._states = model, states

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        model = self._model
        if name in model.declared.fields:
            return _field(model, self._states, name)
        if name == "seat":
            return self._states[SEAT]
        if name == "decider":
            rows = np.ascontiguousarray(self._states.reshape(model.width, -1).T)
            return model.deciders(rows).reshape(self._states.shape[1:])
        is_variable = name.lower() in model.program.variables
        if not is_variable and hasattr(type(model.configured), name):
            return getattr(model.configured, name)
        if is_variable or name in _local_names(model.game.kind):
            return variable(model, self._states, name.lower())
        raise GameFault(
            str(unknown("name", name, [*model.declared.fields, *variable_names(model)]))
        )

    def within(self, method: str) -> Flags:
        """Whether play has paused inside that method of the rules."""
        return np.array([method in stop.within for stop in self._model.program.stops])[
            self._states[PAUSE]
        ]

    def is_deciding(self) -> Flags:
        return self._is(CHOICE)

    def is_rolling(self) -> Flags:
        return self._is(ROLL)

    def is_over(self) -> Flags:
        return self._is(OVER)

    def _is(self, kind: str) -> Flags:
        return np.array([stop.kind == kind for stop in self._model.program.stops])[
            self._states[PAUSE]
        ]

    def of_seat(self, by_seat: Ints, seat: Any) -> Any:
        """From a field for each seat, that seat's in each position."""
        if self._states.ndim == 1:
            return by_seat[seat]
        if by_seat.shape[:-1] == (2,):
            return np.where(seat, by_seat[1], by_seat[0])
        return by_seat[seat, ..., np.arange(self._states.shape[1])].T

    def of_best_other(self, by_seat: Ints, seat: Any) -> Any:
        return best_other(by_seat, seat)

    def starting(self, **values: Any) -> "Positions":
        """At the start of a turn, with some other fields. Of many, there are as many as values."""
        return self._at(START, "", values)

    def rolling(self, method: str, **values: Any) -> "Positions":
        """At the roll in a method, with its variables."""
        return self._at(ROLL, method, values)

    def deciding(self, method: str, **values: Any) -> "Positions":
        return self._at(CHOICE, method, values)

    def _at(self, kind: str, method: str, values: dict[str, Any]) -> "Positions":
        model, states = self._model, self._states.copy()
        stops = model.program.stops
        fitting = model.program.stops_in.get((kind, method), [])
        if len(fitting) != 1:
            raise GameFault(
                f"{method} has {len(fitting)} such pauses, and a notation needs one: give each a "
                "method"
            )
        states[PAUSE], states[model.declared.end :] = fitting[0], 0
        states[SEAT] = values.get("seat", states[SEAT])
        for name in values.keys() & model.declared.fields.keys():
            _field(model, states, name, keeps_rank=True)[...] = values[name]
        for held in stops[fitting[0]].held:
            if held.name not in values:
                raise GameFault(
                    f"a position in {method} needs "
                    f"{either(one.name for one in stops[fitting[0]].held)}: give {held.name} too"
                )
            is_plain = held.form == NUMBER and not held.words
            states[[*held.cells]] = (
                values[held.name] if is_plain else held.encode(values[held.name])
            )
        return Positions(model, states)

    def after(self, move: Any) -> "Positions":
        """For one position: after an action, or after the faces of a roll."""
        model = self._model
        state = model.settled(self._states)[0]
        label = (
            model.actions.label_of(move)
            if isinstance(move, str)
            else model.label_of(state, tuple(move))
        )
        return Positions(model, model.settled(model.follow(state, label).state)[0])


def play_out(typed: Position, before: Positions, *moves: Any) -> Positions:
    """For a typed roll that leaves no choice."""
    typed.played = states_of(before), moves
    return functools.reduce(Positions.after, moves, before)


@functools.lru_cache(maxsize=8)
def _local_names(rules: type) -> set[str]:
    functions = inspect.getmembers(rules, inspect.isfunction)
    return {name for _, function in functions for name in function.__code__.co_varnames}


def states_of(positions: Positions) -> Ints:
    return positions._states


def _field(model: Any, states: Ints, name: str, keeps_rank: bool = False) -> Any:
    """A view. With `keeps_rank`, even one number of one state is."""
    start, first = model.declared.fields[name].start, model.declared.rows[name].offset.value
    found = states[first : first + start.size].reshape(start.shape + states.shape[1:])
    return found if keeps_rank else found[()]


def variable_names(model: Any) -> list[str]:
    """Those that a decision can hold."""
    stops = (stop for stop in model.program.stops if stop.kind == CHOICE)
    return [*dict.fromkeys(held.name for stop in stops for held in stop.held)]


def value_at(stop: Stop, state: Ints, name: str) -> Any:
    known = stop.known.get(name)
    return known.decode(state) if isinstance(known, Variable) else known or 0


def variable(model: Any, states: Ints, name: str) -> Any:
    stops = model.program.stops
    if states.ndim == 1:
        return value_at(stops[states[PAUSE]], states, name)
    kinds = [stop.known.get(name) or 0 for stop in stops]
    held = {one for one in kinds if isinstance(one, Variable)}
    if all(one.form == NUMBER and not one.words for one in held) and not any(
        isinstance(one, str) for one in kinds
    ):
        found = np.array([0 if one in held else one for one in kinds], np.int32)[states[PAUSE]]
        for cell in {one.cells[0] for one in held}:
            is_there = np.array(
                [isinstance(one, Variable) and one.cells[0] == cell for one in kinds]
            )
            found = np.where(is_there[states[PAUSE]], states[cell], found)
        return found
    values, which = distinct_values(model, states, name)
    if not any(isinstance(one, tuple) for one in values):
        return _as_array(values)[which]
    rows = [one if isinstance(one, tuple) else () for one in values]
    longest = max(map(len, rows))
    return (
        _as_array([face for row in rows for face in (*row, *[0] * (longest - len(row)))])
        .reshape(len(rows), longest)[which]
        .T
    )


def distinct_values(model: Any, states: Ints, name: str) -> tuple[list[Any], Ints]:
    """A variable's values in many states, as Python's own; and which of them each state has."""
    stops = model.program.stops
    held = (one for stop in stops if isinstance(one := stop.known.get(name), Variable))
    cells = sorted({PAUSE, *(cell for one in held for cell in one.cells)})
    codes = np.zeros(states.shape[1], np.int64)
    for cell in cells:
        codes = np.unique(codes << 32 | states[cell].astype(np.uint32), return_inverse=True)[1]
    examples = states[:, np.unique(codes, return_index=True)[1]].T
    return [value_at(stops[state[PAUSE]], state, name) for state in examples], codes


def _as_array(values: list[Any]) -> Any:
    """Beside words, a number stays a number."""
    kinds = set(map(type, values))
    return np.array(values, object if len(kinds) > 1 else None if kinds else np.int64)
