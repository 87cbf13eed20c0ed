"""Which decisions a turn can come to, so that a typed position can be checked and filled in."""

import functools
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.compiled.running import Faulted
from oddsmith.solver.compiler.declared import PAUSE
from oddsmith.solver.compiler.moves import CHOICE
from oddsmith.solver.description.moves import END_OF_TURN, EVENTS, FIRST_FIELD
from oddsmith.solver.machine.program import Variable
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.spans.numbering import Numbering

_MOST_MOVES, _AT_ONCE, _MOST_STARTS, _REACH = 6e6, 2**11, 12, 4


class Turn(NamedTuple):
    """All that one turn can come to."""

    decisions: Ints
    """The earliest first."""
    ends: Ints
    """The states in which the next turn starts."""


class Reachable(NamedTuple):
    """What is known of the states in which one decision can be, at one table."""

    states: Ints | None = None
    """All of them, if the table from which the turn began is known."""
    values: dict[Variable, Ints] | None = None
    """Or else the cells that some variables can have, whatever that table was."""


def cells_of(model: Any, field: str) -> range:
    """Return the cells of a state that hold a field."""
    first = model.declared.rows[field].offset.value
    return range(first, first + model.declared.fields[field].start.size)


def reachable(model: Any, typed: Ints) -> Reachable:
    """Work out what a decision can be, given a state with its pause and the table as typed.

    The turn began with the typed table, apart from the fields that it may have changed since. Those
    are known if every turn puts them back as they were, as with dice that return to a cup.
    """
    stop, start = model.program.stops[typed[PAUSE]], typed.copy()
    if stop.within[:1] == ("setup",):
        return Reachable()
    start[PAUSE], start[model.declared.end :] = 0, 0
    changed = [
        cell
        for name in model.declared.fields
        if name in stop.changed
        for cell in cells_of(model, name)
    ]
    far = int(np.abs(typed[model.declared.end :]).max(initial=0))

    def turn_from(cells: Ints, most_moves: float) -> tuple[Ints, Ints] | None:
        start[changed] = cells
        turn = _turn(model, start.tobytes(), far, most_moves)
        return turn and (turn.decisions[turn.decisions[:, PAUSE] == typed[PAUSE]], turn.ends)

    usual = model.opening()[changed]
    seen = model.surveyed.tables[:, changed] if changed else usual[None]
    if (seen == usual).all():
        if not (found := turn_from(usual, _MOST_MOVES)):
            return Reachable()
        if (found[1][:, changed] == usual).all():
            return Reachable(found[0])
    starts = _varied(np.vstack([typed[changed], usual, seen]))
    turns = [turn_from(cells, _MOST_MOVES / _MOST_STARTS) for cells in starts]
    met = [turn[0] for turn in turns if turn and len(turn[0])]
    if None in turns or len(met) < 2:
        return Reachable()
    values = {}
    for held in stop.held:
        first, *others = (np.unique(states[:, held.cells], axis=0) for states in met)
        if all(np.array_equal(first, other) for other in others):
            values[held] = first
    return Reachable(values=values)


def _varied(rows: Ints) -> Ints:
    """Pick some rows: the first two, those with a column's least or most, and others."""
    extremes = np.column_stack([rows.argmax(axis=0), rows.argmin(axis=0)]).ravel()
    places = [0, 1, *extremes, *range(0, len(rows), len(rows) // _MOST_STARTS + 1)]
    distinct = dict.fromkeys(tuple(rows[place]) for place in places)
    return np.array([*distinct][: max(_MOST_STARTS, 2 + len(extremes))])


@functools.lru_cache(maxsize=2 * _MOST_STARTS)
def _turn(model: Any, start: bytes, far: int, most_moves: float) -> Turn | None:
    """Go through a turn, or return None if it is too large or has a fault.

    A number with no limit is followed well beyond those that were typed, of which `far` is the
    largest.
    """
    met, ends, listed = Numbering(model.width), Numbering(model.width), 0
    met.of(first := np.frombuffer(start, np.int32)[None])
    limits = _REACH * np.maximum(np.maximum(model.reach, far), np.abs(first[0]))
    while listed < met.count:
        states = met.rows[listed : listed + _AT_ONCE]
        listed += len(states)
        try:
            with model.unexplained():
                after = model.expand(states).after
        except Faulted:
            return None
        if (most_moves := most_moves - len(after)) < 0:
            return None
        ends_turn = after[:, EVENTS] >> END_OF_TURN & 1 == 1
        after[:, :FIRST_FIELD] = 0
        ends.of(after[ends_turn & (after[:, PAUSE] == 0)])
        met.of(after[~ends_turn & (np.abs(after) <= limits).all(axis=1)])
    is_choice = np.array([stop.kind == CHOICE for stop in model.program.stops])
    return Turn(met.rows[is_choice[met.rows[:, PAUSE]]], ends.rows.copy())
