"""States by the names that the rules use."""

import copy
import functools
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from oddsmith.solver.language.compiler.declared import CHOICE, OVER, PAUSE, ROLL, SEAT, START
from oddsmith.solver.language.guide.typed import written
from oddsmith.solver.language.machine.program import Stop
from oddsmith.solver.language.machine.variables import Variable
from oddsmith.solver.language.replayer.guards import GUARD
from oddsmith.solver.language.rules.base import Answers
from oddsmith.solver.language.rules.moves import EVENTS, LABEL
from oddsmith.solver.language.rules.words import Entries, one_word, scalar, shown, spelled_out
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import GameFault, either, unknown
from oddsmith.solver.runtime.parsing import tidy, typed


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
        if name in model.program.slots:
            return _loose_field(model, self._states, name)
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
            if slots := model.program.slots.get(name):
                by_seat = (
                    values[name] if model.declared.fields[name].is_per_seat else [values[name]]
                )
                for slot, own in zip(slots, by_seat, strict=True):
                    states.T[..., [*slot.cells]] = slot.read(spelled_out(shown(own)), name)
            else:
                _field(model, states, name, keeps_rank=True)[...] = values[name]
        for held in stops[fitting[0]].held:
            if held.name not in values:
                raise GameFault(
                    f"a position in {method} needs "
                    f"{either(one.name for one in stops[fitting[0]].held)}: give {held.name} too"
                )
            own = values[held.name]
            states[[*held.cells]] = own if held.is_plain else held.encode(own)
        return Positions(model, states)

    def after(self, move: Any) -> "Positions":
        """For one position: after an action, or after the faces of a roll."""
        model = self._model
        state = model.settled(self._states)[0]
        label = (
            model.actions.label_of(move)
            if isinstance(move, str)
            else roll_label(model, state, tuple(move))
        )
        return Positions(model, model.settled(model.follow(state, label).state)[0])


@functools.lru_cache(maxsize=8)
def _local_names(rules: type) -> set[str]:
    functions = inspect.getmembers(rules, inspect.isfunction)
    return {name for _, function in functions for name in function.__code__.co_varnames}


def states_of(positions: Positions) -> Ints:
    """Return the states behind some positions, as columns."""
    return positions._states


def _field(model: Any, states: Ints, name: str, keeps_rank: bool = False) -> Any:
    """A view. With `keeps_rank`, even one number of one state is."""
    start, first = model.declared.fields[name].start, model.declared.rows[name].offset.value
    found = states[first : first + start.size].reshape(start.shape + states.shape[1:])
    return found if keeps_rank else found[()]


def _loose_field(model: Any, states: Ints, name: str) -> Any:
    """Return a field that is not plain. Of many states, it is an array of Python's own values."""
    found = np.empty((len(slots := model.program.slots[name]), *states.shape[1:]), object)
    for seat, slot in enumerate(slots):
        if states.ndim == 1:
            found[seat] = slot.decode(states)
        else:
            examples, which = distinct_rows(states, slot.cells)
            found[seat] = np.fromiter(map(slot.decode, examples), object, len(examples))[which]
    return found if model.declared.fields[name].is_per_seat else found[0]


def variable_names(model: Any) -> list[str]:
    """Return the names of the variables that a decision can hold."""
    stops = (stop for stop in model.program.stops if stop.kind == CHOICE)
    return [*dict.fromkeys(held.name for stop in stops for held in stop.held)]


def value_at(stop: Stop, state: Ints, name: str) -> Any:
    known = stop.known.get(name)
    return known.decode(state) if isinstance(known, Variable) else known or 0


def variable(model: Any, states: Ints, name: str) -> Any:
    """Return a variable of the turn in one state or many. It is 0 where it plays no part."""
    stops = model.program.stops
    if states.ndim == 1:
        return value_at(stops[states[PAUSE]], states, name)
    kinds = [stop.known.get(name) or 0 for stop in stops]
    held = {one for one in kinds if isinstance(one, Variable)}
    if all(one.is_plain for one in held) and not any(isinstance(one, str) for one in kinds):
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
    if any(isinstance(one, Entries) for one in values):
        return np.fromiter(map(spelled_out, values), object, len(values))[which]
    rows = [one if isinstance(one, tuple) else () for one in values]
    longest = max(map(len, rows))
    return (
        _as_array([face for row in rows for face in (*row, *[0] * (longest - len(row)))])
        .reshape(len(rows), longest)[which]
        .T
    )


def distinct_values(model: Any, states: Ints, name: str) -> tuple[list[Any], Ints]:
    """Return a variable's distinct values in many states, as Python's own, and which of them each
    state has.
    """
    stops = model.program.stops
    held = (one for stop in stops if isinstance(one := stop.known.get(name), Variable))
    examples, which = distinct_rows(states, {PAUSE, *(cell for one in held for cell in one.cells)})
    return [value_at(stops[state[PAUSE]], state, name) for state in examples], which


def distinct_rows(states: Ints, cells: Iterable[int]) -> tuple[Ints, Ints]:
    """Return a state, as a row, for each way that some cells can be, and which each state has."""
    codes = np.zeros(states.shape[1], np.int64)
    for cell in sorted(cells):
        numbers = states[cell].astype(np.int64) - states[cell].min(initial=0)
        if codes.max(initial=0) >= 2**30:
            codes = np.unique(codes, return_inverse=True)[1]
        codes = codes * (numbers.max(initial=0) + 1) + numbers
    _, first, which = np.unique(codes, return_index=True, return_inverse=True)
    return states[:, first].T, which


def _as_array(values: list[Any]) -> Any:
    """Beside words, a number stays a number."""
    kinds = set(map(type, values))
    return np.array(values, object if len(kinds) > 1 else None if kinds else np.int64)


def best_other(by_seat: Ints, seat: Any) -> Ints:
    """Return the highest of the other seats' numbers, or 0 for a player who is alone."""
    if len(by_seat) == 1:
        return np.zeros_like(by_seat[0])
    if len(by_seat) == 2:
        return np.where(seat, by_seat[0], by_seat[1])
    own = np.arange(len(by_seat))[:, None] == seat
    return np.where(own, np.iinfo(np.int32).min, by_seat).max(axis=0)


def read_at(model: Any, reading: Callable[[Any], Any], columns: Ints) -> Any:
    """Apply a guide's function of `p` to some states. The result has an entry for each."""
    found = np.asarray(reading(Positions(model, columns)))
    return np.broadcast_to(found, columns.shape[1:]) if found.ndim == 0 else found


def cells_of(model: Any, field: str) -> range:
    """Return the cells of a state that hold a field."""
    first = model.declared.rows[field].offset.value
    return range(first, first + model.declared.fields[field].start.size)


def name_of(model: Any, cell: int, state: Ints) -> str:
    """Return the name of the field or the variable that one cell of a state belongs to."""
    fields = [name for name in model.declared.fields if cell in cells_of(model, name)]
    stops = model.stop_at(state), *model.program.stops
    variables = [one.name for stop in stops for one in stop.held if cell in one.cells]
    return [*fields, *variables, "seat"][0]


def fields_of(model: Any, state: Ints) -> dict[str, object]:
    """Return the seat, the fields and the variables of one state, as they are typed."""
    fields: dict[str, object] = {"seat": int(state[SEAT]) + 1}
    for name, field in model.declared.fields.items():
        if field.start.size:
            fields[name.lower()] = typed_field(model, state, name)
    for held in model.stop_at(state).held:
        value = held.decode(state)
        is_row = value and type(value) is tuple
        fields[held.name] = [*map(one_word, value)] if is_row else spelled_out(value)
    return fields


def typed_field(model: Any, state: Ints, name: str) -> str:
    """Write a field of one state, with a slash between its rows or its seats."""
    if slots := model.program.slots.get(name):
        own = [slot.decode(state) for slot in slots]
        return ("/" if any(isinstance(one, tuple) for one in own) else ",").join(
            map(spelled_out, own)
        )
    numbers, keys = _field(model, state, name), [*map(scalar, model.declared.fields[name].keys)]
    rows = np.reshape(numbers, (-1, *np.shape(numbers)[-1:])).tolist()
    return "/".join(
        spelled_out(Entries(zip(keys, row, strict=True))) if keys else typed(row) for row in rows
    )


def written_fields(model: Any, state: Ints) -> str:
    """Write one state by the rules' own names, whatever the game's notation."""
    return written(fields_of(model, state))


def roll_label(model: Any, state: Ints, faces: Sequence[object]) -> int | None:
    """Return the label of the roll that some typed faces make in one state, if they make any.

    Small dice may be run together, as in 225. A sum will do where the guide says so, and wherever
    all the rolls with that sum come to the same.
    """
    after = model.expand(state[None]).after
    words, labels = tuple(sorted(map(tidy, faces))), tuple(after[:, LABEL].tolist())
    by_faces, by_sum = _rolls_named(model, int(state[PAUSE]), labels)
    digits = tuple(sorted("".join(words)))
    if words in by_faces:
        return by_faces[words]
    if "".join(words).isdecimal() and digits in by_faces and not model.guide.sums:
        return by_faces[digits]
    places = by_sum.get(words, [])
    is_alike = (after[places, EVENTS:] == after[places[:1], EVENTS:]).all()
    return labels[places[0]] if places and (model.guide.sums or is_alike) else None


@functools.lru_cache(maxsize=64)
def _rolls_named(
    model: Any, pause: int, labels: tuple[int, ...]
) -> tuple[dict[tuple[str, ...], int], dict[tuple[str, ...], list[int]]]:
    """Return the label of each roll by its faces, and the places of the rolls with each sum."""
    state, by_faces = np.full(model.width, pause), {}
    by_sum = defaultdict[tuple[str, ...], list[int]](list)
    for place, label in enumerate(labels):
        faces = model.faces_of(state, label)
        by_faces[tuple(sorted(map(tidy, faces)))] = label
        if all(isinstance(face, int) for face in faces):
            by_sum[str(sum(faces)),].append(place)
    return by_faces, by_sum


def rules_at(model: Any, state: Ints) -> Any:
    """Return an instance of the rules with the table of a state, for CPython to run."""
    if replay := model.program.replay:
        return replay.replayer.rules_at(state.tolist())
    rules: Any = copy.copy(model.configured)
    rules._table, rules.seat = {}, int(state[SEAT])
    for name, field in model.declared.fields.items():
        own = [slot.in_python(state) for slot in model.program.slots.get(name, ())]
        if own:
            rules._table[name] = own if field.is_per_seat else own[0]
        else:
            rules._table[name] = field.value_of(_field(model, state, name).tolist())
    return rules


def is_over(model: Any, start: Ints) -> bool:
    """Ask the rules, as plain Python, whether a table ends the game. The opening never does."""
    if np.array_equal(start, model.opening()):
        return False
    rules = rules_at(model, start)
    rules._answers = Answers(seed=0)
    try:
        with GUARD:
            return bool(rules.over()) and not rules._answers.moves
    except (ArithmeticError, LookupError, ValueError):
        return False
