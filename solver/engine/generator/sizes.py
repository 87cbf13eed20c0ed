"""Saying why a game is large, and that it is larger than was thought."""

import contextlib
import functools
import logging
import math
from collections.abc import Iterator
from contextvars import ContextVar

import numpy as np

from oddsmith.solver.engine.graph.playout import one_move_on
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import cells_of, distinct_rows
from oddsmith.solver.engine.model.running import Faulted
from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.machine.variables import NUMBER
from oddsmith.solver.language.rules.moves import AT_RANDOM, NOBODY
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import either
from oddsmith.solver.runtime.jit.streams import streams_for
from oddsmith.solver.runtime.memory import spare_bytes

_GAMES, _MOVES, _MOST_NAMED, _FEW_VALUES = 1000, 1_000_000, 3, 8
_CELLS = 25_000_000
_WORTH_REVISING, _GROWTH = 3_000_000, 3
_most_states = ContextVar("most states", default=math.inf)


@functools.lru_cache(maxsize=1)
def why_large(model: Model) -> str:
    """Name what multiplies the states of a user's game, and say how to keep less."""
    if not model.game.source:
        return ""
    with contextlib.suppress(Faulted), model.unexplained():
        counts, has_lists = _values_met(model, _some_states(model))
        if largest := sorted(counts, key=counts.__getitem__, reverse=True)[:_MOST_NAMED]:
            names = either((f"{name} ({counts[name]:,} or more values)" for name in largest), "and")
            way = (
                "a total or a count in place of a list"
                if has_lists & {*largest}
                else "a lead in place of two scores, or points that are gained and not stored"
            )
            advice = f"keep only what later play needs, such as {way}"
            return f"Its states are multiplied by {names}: {advice}."
    return ""


def _some_states(model: Model) -> Ints:
    """Return the states of some random games, as columns."""
    states, found = np.tile(model.opening(), (_GAMES // model.slowness, 1)), list[Ints]()
    moves, most = 0, min(_MOVES // model.slowness, _CELLS // model.width)
    while moves < most and len(states):
        found.append(states)
        listed = model.expand(states, room=0)
        states, moves = states[listed.movers != NOBODY], moves + int(listed.counts.sum())
        streams = streams_for(len(found), np.arange(len(states)))
        states = one_move_on(model, states, np.full(len(states), AT_RANDOM), streams)
    return np.vstack([*found, model.surveyed.tables]).T


def _values_met(model: Model, states: Ints) -> tuple[dict[str, int], set[str]]:
    """Count the values of the fields and variables that have many. Say which have items, too."""
    counts, has_lists = dict[str, int](), {*model.program.slots}
    for name in model.declared.fields:
        counts[name] = len(distinct_rows(states, cells_of(model, name))[0])
    for number in np.unique(states[PAUSE]).tolist():
        for held in model.program.stops[number].held:
            met = len(distinct_rows(states[:, states[PAUSE] == number], held.cells)[0])
            counts[held.name] = max(met, counts.get(held.name, 0))
            has_lists |= {held.name} if held.form != NUMBER else set()
    return {name: count for name, count in counts.items() if count > _FEW_VALUES}, has_lists


class Outgrown(Exception):
    """A game has more states than its solve was allowed."""


@contextlib.contextmanager
def given_up_beyond(states: float) -> Iterator[None]:
    """Stop any solve that is begun meanwhile with `Outgrown`, once it has so many states."""
    token = _most_states.set(states)
    try:
        yield
    finally:
        _most_states.reset(token)


def revise(model: Model, states: float, needed: float = 0) -> None:
    """Say so whenever a solve has found many more states than it was last said to have.

    Given the bytes that are `needed` for those, it also says how many would fit.
    """
    if states > _most_states.get():
        raise Outgrown
    if states > max(model.announced, _WORTH_REVISING / model.slowness) and model.announced:
        why = "" if model.was_told_why else f" {why_large(model)}"
        model.announced, model.was_told_why = _GROWTH * states, True
        most = needed and states * spare_bytes() / needed
        logging.getLogger("oddsmith").info(
            "Still solving %s, which has more states than expected: over %s so far%s.%s",
            model.game.name,
            _roughly(states),
            f", and there is room for about {_roughly(most)}" if most else "",
            why,
        )


def _roughly(count: float) -> str:
    return f"{float(f'{count:.2g}'):,.0f}"
