"""A position that gives the dice as they lie, where the rules keep only what those came to."""

import itertools
from collections.abc import Collection, Iterator
from typing import Any

from oddsmith.solver.engine.model.positions import Positions, cells_of, roll_label, states_of
from oddsmith.solver.language.compiler.declared import PAUSE, ROLL
from oddsmith.solver.language.guide.typed import TypedPosition, impossible, written
from oddsmith.solver.language.machine.variables import Variable
from oddsmith.solver.play.words.reachable import agree, look_through, reachable
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, quote
from oddsmith.solver.runtime.parsing import items

_MOST_TRIED = 5000


def after_the_roll(
    model: Any, position: TypedPosition, table: Ints, given: Collection[str]
) -> Ints:
    """Return the state after the earliest such roll of the turn that fits the `given` variables."""
    if not (turn := look_through(model, table)):
        raise OddsmithError("this turn is too large to look for that roll in: give its variables")
    faces = tuple(
        int(one) if one.isdecimal() and len(one) < 12 else one
        for one in items(position.text("roll"))
    )
    can_fall = False
    for before in itertools.islice(_rolls_at(model, position, table, turn.rolls), _MOST_TRIED):
        if (label := roll_label(model, before, faces)) is None:
            continue
        can_fall, move = True, model.follow(before, label)
        states = [before] if "turn" in move.events else [move.state, before]
        if not all(_agrees(model, position, name, states) for name in given):
            continue
        position.note("roll", model.faces_of(before, label))
        state, forced = model.settled(move.state)
        ends_turn = any("turn" in one.events for one in (move, *forced))
        if ends_turn or model.moves(state)[0] < 0:
            for name in given:
                position.note(name, position.text(name))
            return states_of(position.play_out(Positions(model, before), faces))
        return state
    if can_fall:
        fields = {name: position.text(name) for name in sorted(given)}
        raise impossible(f"no such roll comes with {written(fields)} at this table")
    raise impossible(f"no roll of this turn can be {quote(position.text('roll'))}: give each die")


def _rolls_at(model: Any, position: TypedPosition, table: Ints, rolls: Ints) -> Iterator[Ints]:
    """Yield the states in which dice are about to fall, with the fields as they were typed.

    The `rolls` are those of the turn that begins at the table. A turn that has changed a typed
    field since its first roll must have begun at another.
    """
    names = [name for name in model.declared.fields if name.lower() in position]
    cells = [cell for name in names for cell in cells_of(model, name)]
    is_as_typed = agree(rolls, table, cells)
    yield from rolls[is_as_typed | (rolls[:, cells] == rolls[:1, cells]).all(axis=1)]
    for pause, stop in enumerate(model.program.stops):
        if stop.kind == ROLL and stop.changed & {*names}:
            typed = table.copy()
            typed[PAUSE] = pause
            if (states := reachable(model, typed, cells).states) is not None:
                yield from states[agree(states, table, cells)]


def _agrees(model: Any, position: TypedPosition, name: str, states: list[Ints]) -> bool:
    """Say whether a variable is as typed, in the first of some states that holds it."""
    for state in states:
        if isinstance(held := model.stop_at(state).known.get(name), Variable):
            return [*held.read(position.text(name), name)] == state[[*held.cells]].tolist()
    return True
