"""Asking a user's function for its action in many positions: vectorised, jitted or plain."""

import contextlib
import difflib
import functools
import re
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numba
import numpy as np

from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.mixtures import MIXTURES, as_weights
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.play.words.notation import write_position
from oddsmith.solver.play.words.readables import columns_by_name
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError, either, quote

_ASKED_TWICE, _ROUNDING = 256, 1e-6

Columns = Mapping[str, Any]
"""Arrays by name, with one entry for each position along the last axis."""


class Picks(NamedTuple):
    """The actions that a function takes in some positions, as parallel arrays."""

    row: Ints
    """This is the number of the position."""
    action: Ints
    """This is a place among the actions that the function was told of."""
    chance: Floats


def ask(
    function: Callable[..., Any], name: str, graph: AnyGraph, nodes: Ints, states: Ints
) -> Ints:
    """Return the function's choice at each node."""
    model = graph.model
    edges, owner = graph.edges_of(nodes)
    offered = graph.kinds.label[graph.links.kind[edges]]
    columns = {
        "decider": model.deciders(np.ascontiguousarray(states.T)),
        **columns_by_name(model, states),
    }
    known = np.union1d(np.arange(len(model.actions.named)), offered)
    actions = [model.actions[label].name for label in known.tolist()]
    counts = np.bincount(owner)
    place_of = np.full((len(actions), len(nodes)), FREE, np.int16)
    places = np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
    place_of[np.searchsorted(known, offered)[::-1], owner[::-1]] = places[::-1]
    columns |= open_columns(actions, place_of != FREE)
    rows, picked, chances = actions_picked(function, name, columns, actions)
    places = place_of[picked, rows]
    for wrong in np.flatnonzero(places == FREE)[:1]:
        legal = [model.actions[label].name for label in offered[owner == rows[wrong]]]
        position = write_position(model, states[:, rows[wrong]])
        raise not_open(name, actions[picked[wrong]], position, legal)
    choice = np.zeros(len(nodes), np.int64)
    choice[rows] = places
    for options in np.unique(counts).tolist() if len(rows) > len(nodes) else ():
        alike, is_own = np.flatnonzero(counts == options), counts[rows] == options
        weights = np.zeros((len(alike), options), np.int64)
        weights[np.searchsorted(alike, rows[is_own]), places[is_own]] = as_weights(chances[is_own])
        choice[alike] = MIXTURES.choices(weights)
    return choice


def open_columns(actions: Sequence[str], is_open: Any) -> dict[str, Any]:
    """Return where each action is open, under names such as `can_hold`."""
    return {"can_" + re.sub(r"\W", "_", a): row for a, row in zip(actions, is_open, strict=True)}


def not_open(name: str, action: str, position: str, legal: Sequence[str]) -> OddsmithError:
    """Make the error for a strategy that picks an action which is not open."""
    return OddsmithError(
        f'the strategy {name} picks {action!r} at "{position}", where it must pick {either(legal)}'
    )


def actions_picked(
    function: Callable[..., Any], name: str, columns: Columns, actions: Sequence[str]
) -> Picks:
    """Return the actions that a function takes in some positions, with their chances."""
    picks = _picks(function, name, columns, actions)
    some = {key: column[..., :_ASKED_TWICE] for key, column in columns.items()}
    again = _picks(function, name, some, actions)
    first = Picks._make(column[picks.row < _ASKED_TWICE] for column in picks)
    if not (np.array_equal(first.action, again.action) and np.allclose(first.chance, again.chance)):
        raise OddsmithError(
            f"the strategy {name} gives two answers in one position: let it depend on that "
            "position alone. In place of drawing random numbers, return each action's chance"
        )
    return picks


def _picks(
    function: Callable[..., Any], name: str, columns: Columns, actions: Sequence[str]
) -> Picks:
    count = len(columns["decider"])
    try:
        if numba.extending.is_jitted(function):
            picked = _called_jitted(function, _records(columns), actions)
        else:
            picked = _called(function, columns, count)
    except (AttributeError, KeyError, TypeError, numba.TypingError) as error:
        fields = [column for column in columns if not column.startswith("can_")]
        cause = next((line for line in str(error).splitlines() if "nopython mode" not in line), "")
        raise OddsmithError(
            f"the strategy {name} failed ({cause.split(' of type Record')[0]}): a position has "
            f"{', '.join(fields)} and can_ACTION, and the result is an action's name"
        ) from error
    try:
        rows, names, chances = _in_parallel(picked, count)
    except (TypeError, ValueError):
        raise OddsmithError(
            f"the strategy {name} must return one action's name for each position, or a "
            "dictionary from names to chances"
        ) from None
    labels = np.full(len(rows), -1)
    for label, action in enumerate(actions):
        labels[names == action] = label
    for stray in names[labels < 0][:1]:
        raise OddsmithError(
            f"the strategy {name} returned {quote(stray)}: return an action's name, such as "
            f"{(difflib.get_close_matches(stray, actions) or actions)[0]!r}"
        )
    totals = np.bincount(rows, chances, count).astype(float)
    _require_chances(name, chances, totals)
    taken = np.flatnonzero(chances > 0)
    return Picks(rows[taken], labels[taken], (chances / totals[rows])[taken])


def _in_parallel(picked: Any, count: int) -> tuple[Ints, Any, Floats]:
    """Return the positions, the names and the chances in whatever a function returned."""
    if isinstance(picked, Mapping):
        chances = np.column_stack([np.broadcast_to(one, count) for one in picked.values()])
        names = np.tile([*map(str, picked)], count)
        return np.arange(count).repeat(len(picked)), names, chances.ravel().astype(float)
    if isinstance(picked, list) and any(isinstance(one, Mapping) for one in picked):
        each = [one if isinstance(one, Mapping) else {one: 1} for one in picked]
        names = np.array([str(name) for one in each for name in one])
        chances = np.array([float(chance) for one in each for chance in one.values()])
        return np.arange(count).repeat([*map(len, each)]), names, chances
    return np.arange(count), np.asarray(picked).astype(str).reshape(count), np.ones(count)


def _require_chances(name: str, chances: Floats, totals: Floats) -> None:
    for wrong in chances[~(chances >= -_ROUNDING)][:1]:
        raise OddsmithError(
            f"the strategy {name} gives an action a chance of {wrong:g}: keep each from 0 to 1"
        )
    for total in totals[np.abs(totals - 1) > _ROUNDING][:1]:
        raise OddsmithError(
            f"the strategy {name} gives chances that add up to {total:g}: make them add up to 1"
        )


def _called_jitted(function: Callable[..., Any], records: Any, actions: Sequence[str]) -> Any:
    if not isinstance(function(records[0]), str):
        return [*map(function, records)]
    labels = np.empty(len(records), np.int64)
    _looped(function)(records, tuple(actions), labels)
    if labels.min() < 0:
        return [function(records[labels.argmin()])] * len(records)
    return np.array(actions)[labels]


class _OnePosition:
    """A row of the columns. Only those that are asked for are turned into Python's numbers."""

    def __init__(self, columns: Columns) -> None:
        self._row = 0
        self._values = functools.cache(lambda name: np.transpose(columns[name]).tolist())

    def __getattr__(self, name: str) -> Any:
        return self._values(name)[self._row]


def _called(function: Callable[..., Any], columns: Columns, count: int) -> Any:
    read_only = {name: np.broadcast_to(column, column.shape) for name, column in columns.items()}
    # An error, or one answer for all, shows a function that is written for a single position.
    with contextlib.suppress(ValueError, TypeError):
        picked = function(SimpleNamespace(**read_only))
        if any(map(np.ndim, picked.values() if isinstance(picked, Mapping) else [picked])):
            return picked
    position, picked = _OnePosition(columns), []
    for position._row in range(count):
        picked.append(function(position))
    return picked


def _records(columns: Columns) -> Any:
    layout = [(name, column.dtype, column.shape[:-1]) for name, column in columns.items()]
    records = np.empty(len(columns["decider"]), layout)
    for name, column in columns.items():
        records[name] = column.T
    return records


@functools.lru_cache(maxsize=8)
def _looped(function: Callable[..., Any]) -> Callable[..., None]:
    def loop(records: Any, actions: tuple[str, ...], labels: Ints) -> None:
        for row in range(len(records)):
            picked = function(records[row])
            labels[row] = -1
            for label, action in enumerate(actions):
                if picked == action:
                    labels[row] = label
                    break

    return numba.njit(loop)
