"""Which decisions a turn can come to, so that a typed position can be checked and filled in."""

import functools
import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.model.positions import cells_of, distinct_rows
from oddsmith.solver.engine.model.trails import moves_that_work
from oddsmith.solver.language.compiler.declared import CHOICE, PAUSE, ROLL
from oddsmith.solver.language.machine.program import Stop
from oddsmith.solver.language.machine.variables import Variable
from oddsmith.solver.language.rules.moves import END_OF_TURN, EVENTS, FIRST_FIELD
from oddsmith.solver.play.words.undoing import parts_of, undone
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.numbering import Numbering

_MOST_MOVES, _FEW_DECISIONS, _AT_ONCE, _REACH = 6e6, 2e5, 2**11, 4
_MOST_STARTS, _MOST_BEGINNINGS = 12, 20_000
"""The tables from which a turn is tried: as a sample, and as all that there can have been."""


class Turn(NamedTuple):
    """All that one turn can come to."""

    decisions: Ints
    """The earliest first."""
    ends: Ints
    """The states in which the next turn starts."""
    rolls: Ints
    """The states in which dice are about to fall, the earliest first."""


class Reachable(NamedTuple):
    """What is known of the states in which one decision can be, at one table."""

    states: Ints | None = None
    """All of them, if the tables from which the turn can have begun are few enough."""
    values: dict[Variable, Ints] | None = None
    """Or else the cells that some variables can have, whatever that table was."""


def reachable(model: Any, typed: Ints, given: Collection[int]) -> Reachable:
    """Work out what a decision or a roll can be, given a state with its pause and typed table.

    The turn began with the typed table, apart from the cells that it may have changed since. It is
    played from every value that those can have had, or if those are too many, from the tables that
    differ from the typed one as sample turns do. The `given` cells are those that were typed.
    """
    stop = model.program.stops[typed[PAUSE]]
    if stop.within[:1] == ("setup",):
        return Reachable()
    changed = [cell for name in sorted(stop.changed) for cell in cells_of(model, name)]

    def states_from(beginnings: Ints, most_moves: float = _MOST_MOVES) -> Ints | None:
        turn = _turn_from(model, typed, changed, beginnings, most_moves)
        states = turn and (turn.rolls if stop.kind == ROLL else turn.decisions)
        return None if states is None else states[states[:, PAUSE] == typed[PAUSE]]

    usual = model.opening()[changed]
    if not changed or len(always_reset(model, typed, changed)) == len(changed):
        return Reachable(states_from(usual[None]))
    samples = _varied(np.vstack([typed[changed], usual, model.surveyed.tables[:, changed]]))
    tried = (states_from(cells[None], _MOST_MOVES / _MOST_STARTS) for cells in samples)
    met = [states for states in tried if states is not None]
    if len(met) < len(samples):
        return Reachable()
    if not any(map(len, met)) and _has_a_twin(model, typed, changed, samples):
        return Reachable(met[0])
    before, after = samples.repeat([*map(len, met)], axis=0), np.vstack(met)[:, changed]
    ranges = [*_ranges(model, typed, given, changed, after - before)]
    are_numbers, count = not stop.changed & model.program.slots.keys(), math.prod(map(len, ranges))

    def from_every_table() -> Ints | None:
        is_few = are_numbers and len(after) and count <= _MOST_BEGINNINGS
        return states_from(np.array([*itertools.product(*ranges)])) if is_few else None

    def from_near_tables() -> Ints | None:
        parts = parts_of(model, typed, given, changed, ranges)
        near = [*itertools.islice(undone(parts, before, after), _MOST_BEGINNINGS + 1)]
        if not 0 < len(near) <= _MOST_BEGINNINGS or (found := states_from(np.array(near))) is None:
            return None
        # The samples may have missed the change that leads to this position.
        states = found[agree(found, typed, {*changed} & {*given})]
        is_settled = agree(states, typed, given).any() or _is_contradicted(
            model, typed, given, states, np.vstack([found, *met])
        )
        return states if is_settled else None

    is_quick = count * len(after) <= _FEW_DECISIONS * len(samples)
    searches = from_every_table, from_near_tables
    for search in searches if is_quick else reversed(searches):
        if (states := search()) is not None:
            return Reachable(states)
    return Reachable(values=_alike_in_all(stop, [states for states in met if len(states)]))


def agree(states: Ints, typed: Ints, cells: Iterable[int]) -> Flags:
    """Say for each of some states whether it is like the typed one in some cells."""
    own = [*cells]
    return (states[:, own] == typed[own]).all(axis=1)


def _is_contradicted(
    model: Any, typed: Ints, given: Collection[int], states: Ints, every: Ints
) -> bool:
    """Say whether a typed variable is surely wrong.

    It is if some `states` fit all else that was typed, and in `every` state that was met the
    variable follows from the rest.
    """
    for held in (one for one in model.stop_at(typed).held if one.cells[0] in given):
        rest = {*given} - {*held.cells}
        cells = sorted({*range(model.declared.end), *rest})
        kinds = [len(distinct_rows(every.T, own)[0]) for own in (cells, [*cells, *held.cells])]
        if kinds[0] == kinds[1] and agree(states, typed, rest).any():
            return True
    return False


def _has_a_twin(model: Any, typed: Ints, changed: Sequence[int], samples: Ints) -> bool:
    """Say whether these turns come to the same place as another pause.

    A replayer has a pause for each part of the table that a variable may be a second name for.
    """
    if not (replay := model.program.replay):
        return False
    shapes, most = replay.replayer.stops.shapes, _MOST_MOVES / _MOST_STARTS
    turns = filter(None, (_turn_from(model, typed, changed, row[None], most) for row in samples))
    pauses = {pause for turn in turns for pause in turn.decisions[:, PAUSE].tolist()}
    return any(shapes[pause].places == shapes[typed[PAUSE]].places for pause in pauses)


def look_through(model: Any, table: Ints) -> Turn | None:
    """Go through the turn that starts at a table, as far as that is quick."""
    return _turn_from(model, table, [], np.empty((1, 0), np.int32), _MOST_MOVES)


def always_reset(model: Any, typed: Ints, cells: Sequence[int]) -> list[int]:
    """Return those of some cells that every turn leaves as they were at the opening."""
    usual = model.opening()
    same = [cell for cell in cells if (model.surveyed.tables[:, cell] == usual[cell]).all()]
    if not (turn := same and _turn_from(model, typed, same, usual[same][None], _MOST_MOVES)):
        return []
    return [cell for cell in same if (turn.ends[:, cell] == usual[cell]).all()]


def _ranges(
    model: Any, typed: Ints, given: Collection[int], changed: Sequence[int], changes: Ints
) -> Iterator[range]:
    """Yield what each cell can have been as the turn began, from the `changes` seen in some."""
    reset, usual = always_reset(model, typed, changed), model.opening()
    fields = {cell: name for name in model.declared.fields for cell in cells_of(model, name)}
    for cell, change in zip(changed, changes.T, strict=True):
        seen = np.append(model.surveyed.tables[:, cells_of(model, fields[cell])], usual[cell])
        low, high = seen.min(), seen.max()
        if cell in reset or not change.any():
            low = high = usual[cell] if cell in reset else typed[cell]
        elif cell in given:
            # A table need not be one that play comes to, but few games ever go below 0.
            least = min(0, low, typed[cell])
            low = max(least, min(low, typed[cell] - max(0, change.max())))
            high = max(high, typed[cell] - min(0, change.min()))
        yield range(low, high + 1)


def _alike_in_all(stop: Stop, turns: Sequence[Ints]) -> dict[Variable, Ints]:
    """Return the cells of the variables that can be just the same in each of some turns."""
    values = {}
    for held in stop.held if turns[1:] else ():
        first, *others = (np.unique(states[:, held.cells], axis=0) for states in turns)
        if all(np.array_equal(first, other) for other in others):
            values[held] = first
    return values


def _turn_from(
    model: Any, typed: Ints, cells: Sequence[int], beginnings: Ints, most_moves: float
) -> Turn | None:
    """Go through the turn of a typed table, with each of some rows put in its `cells`."""
    starts = typed[None].repeat(len(beginnings), axis=0)
    starts[:, cells] = beginnings
    starts[:, PAUSE], starts[:, model.declared.end :] = 0, 0
    far = int(np.abs(typed[model.declared.end :]).max(initial=0))
    return _turn(
        model, starts.tobytes(), max(far, int(np.abs(typed[cells]).max(initial=0))), most_moves
    )


def _varied(rows: Ints) -> Ints:
    """Pick some rows: the first two, those with a column's least or most, and others."""
    extremes = np.column_stack([rows.argmax(axis=0), rows.argmin(axis=0)]).ravel()
    places = [0, 1, *extremes, *range(0, len(rows), len(rows) // _MOST_STARTS + 1)]
    distinct = dict.fromkeys(tuple(rows[place]) for place in places)
    return np.array([*distinct][: max(_MOST_STARTS, 2 + len(extremes))])


@functools.lru_cache(maxsize=2 * _MOST_STARTS)
def _turn(model: Any, starts: bytes, far: int, most_moves: float) -> Turn | None:
    """Go through a turn from some states, or return None if it is too large.

    A number with no limit is followed well beyond those that were typed, of which `far` is the
    largest.
    """
    most_moves, at_once = most_moves / model.slowness, _AT_ONCE // model.slowness
    met, ends, listed = Numbering(model.width), Numbering(model.width), 0
    met.of(first := np.frombuffer(starts, np.int32).reshape(-1, model.width))
    limits = _REACH * np.maximum(np.maximum(model.reach, far), np.abs(first).max(axis=0))
    while listed < met.count:
        states = met.rows[listed : listed + at_once]
        listed += len(states)
        after, _ = moves_that_work(model, states)
        if (most_moves := most_moves - len(after)) < 0:
            return None
        ends_turn = after[:, EVENTS] >> END_OF_TURN & 1 == 1
        after[:, :FIRST_FIELD] = 0
        ends.of(after[ends_turn & (after[:, PAUSE] == 0)])
        met.of(after[~ends_turn & (np.abs(after) <= limits).all(axis=1)])
    kinds = np.array([stop.kind for stop in model.program.stops])[met.rows[:, PAUSE]]
    return Turn(met.rows[kinds == CHOICE], ends.rows.copy(), met.rows[kinds == ROLL])
