"""Asking a user's function for its action in many positions: vectorised, jitted or plain."""

import contextlib
import functools
import re
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np

from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.play.words.notation import write_position
from oddsmith.solver.play.words.preferences import preferred
from oddsmith.solver.play.words.readables import columns_by_name
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, either, quote

_ASKED_TWICE = 256

Columns = Mapping[str, Any]
"""Arrays by name, with one entry for each position along the last axis."""


def ask(
    function: Callable[..., Any], name: str, graph: AnyGraph, nodes: Ints, states: Ints
) -> Ints:
    """Return the place of the option that the function picks at each node."""
    model = graph.model
    edges, owner = graph.edges_of(nodes)
    offered = graph.kinds.label[graph.links.kind[edges]]
    columns = {
        "decider": model.deciders(np.ascontiguousarray(states.T)),
        **columns_by_name(model, states),
    }
    known = np.union1d(np.arange(len(model.actions.named)), offered)
    actions = [model.actions[label].name for label in known.tolist()]
    is_open = np.zeros((len(actions), len(nodes)), np.bool_)
    is_open[np.searchsorted(known, offered), owner] = True
    columns |= open_columns(actions, is_open)
    picked = actions_picked(function, name, columns, actions)
    labels = known[picked]
    places = preferred(graph, nodes, [labels])
    for row in np.flatnonzero(places == FREE)[:1]:
        legal = [model.actions[label].name for label in offered[owner == row]]
        raise not_open(name, actions[picked[row]], write_position(model, states[:, row]), legal)
    return places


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
) -> Ints:
    """Return for each position the place in `actions` of the name that the function returns."""
    labels = _labels(function, name, columns, actions)
    some = {key: column[..., :_ASKED_TWICE] for key, column in columns.items()}
    if (_labels(function, name, some, actions) != labels[:_ASKED_TWICE]).any():
        raise OddsmithError(
            f"the strategy {name} gives two answers in one position: let it depend on that "
            "position alone, and draw no random numbers"
        )
    return labels


def _labels(
    function: Callable[..., Any], name: str, columns: Columns, actions: Sequence[str]
) -> Ints:
    count = len(columns["decider"])
    try:
        if numba.extending.is_jitted(function):
            labels = np.empty(count, np.int64)
            _looped(function)(_records(columns), tuple(actions), labels)
            if (labels >= 0).all():
                return labels
            picked = [function(_records(columns)[labels.argmin()])] * count
        else:
            picked = _called(function, columns, count)
    except (AttributeError, KeyError, TypeError, numba.TypingError) as error:
        fields = [column for column in columns if not column.startswith("can_")]
        cause = next((line for line in str(error).splitlines() if "nopython mode" not in line), "")
        raise OddsmithError(
            f"the strategy {name} failed ({cause.split(' of type Record')[0]}): a position has "
            f"{', '.join(fields)} and can_ACTION, and the result is an action's name"
        ) from error
    names = np.asarray(picked).astype(str)
    if names.shape != (count,):
        raise OddsmithError(f"the strategy {name} must return one action's name for each position")
    labels = np.full(count, -1)
    for label, action in enumerate(actions):
        labels[names == action] = label
    for stray in names[labels < 0][:1]:
        raise OddsmithError(
            f"the strategy {name} returned {quote(stray)}: return an action's name, such as "
            f"{actions[0]!r}"
        )
    return labels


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
        if np.ndim(picked := function(SimpleNamespace(**read_only))):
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
