"""Putting into words what a step does wrong at a state."""

from typing import Any

import numpy as np

from oddsmith.solver.description.moves import (
    CHANCE,
    EVENTS,
    FIRST_FIELD,
    LABEL,
    MOST_WAYS,
    NOBODY,
    WEIGHT,
    blank_moves,
)
from oddsmith.solver.jit.tracebacks import fault_in
from oddsmith.solver.jit.user_rules import run_uncompiled
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault, OddsmithError, Unrepresentable
from oddsmith.solver.steps.fields import Slot


def fault_at(model: Any, state: Ints) -> GameFault:
    """Why the enumerator rejected it."""
    return model.fault(state, _cause(model, np.array(state, np.int32)))


def crash_at(model: Any, state: Ints, error: Exception) -> Exception:
    """For an error within the rules: its position, and its line if Python fails there too."""
    if isinstance(error, Unrepresentable):
        return model.fault(state, str(fault_in(error, model.game.file) or error))
    if isinstance(error, OddsmithError) and "step listed" not in str(error):
        return error
    cause, moves, game = f"{error}", blank_moves(len(state)), model.game
    try:
        run_uncompiled(game.is_checkpoint, model.rules, state.copy())
        run_uncompiled(game.step, model.rules, state.copy(), moves)
        for after in moves[1 : 1 + moves[0, 0]]:
            run_uncompiled(game.fold, model.rules, after)
    except Exception as again:
        cause = str(fault_in(again, game.file) or cause)
    return model.fault(state, cause)


def _cause(model: Any, state: Ints) -> str:
    if stray := _stray(model, state.copy()):
        return f"the position {stray}"
    (mover,), _, rows, *_ = model.expand(state[None])
    if not NOBODY <= mover < model.seats:
        return (
            f"the step returns {mover}, but must return CHANCE, NOBODY or a seat from 0 to "
            f"{model.seats - 1}"
        )
    if mover != NOBODY and not len(rows):
        return "there is no legal move; list one, or return NOBODY to end the game"
    for row in rows:
        move = model.move_in_words(state, mover, row[LABEL])
        if row[WEIGHT] < 1:
            return f"{move} has a bad weight; give its number of ways, a whole number from 1 up"
        if mover != CHANCE and row[WEIGHT] != 1:
            return f"{move} has a weight, but a seat moves; list it with option(), or return CHANCE"
        if mover != CHANCE and not 0 <= row[LABEL] < len(model.actions):
            return (
                f"{move} is not one of the game's {len(model.actions)} actions, which count from "
                "0; add it to them, or return CHANCE if this is a roll"
            )
        if row[EVENTS] >> len(model.game.events):
            return f"{move} has an event that is not one of the game's events; add it to them"
        if stray := _stray(model, row.copy(), state):
            return f"{move} {stray}"
    if rows[:, WEIGHT].sum(dtype=np.int64) > MOST_WAYS:
        return f"the weights add up to more than {MOST_WAYS:,}; split the roll into two steps"
    return "the step changes the position itself; change only what option() and outcome() return"


def _stray(model: Any, state: Ints, before: Ints | None = None) -> str | None:
    given = state.copy()
    if not 0 <= (first := model.canonicalise(model.rules, state)) < model.seats:
        return f"folds to seat {first}, which does not exist"
    for slot in model.slots:
        if not slot.low <= (value := state[slot.index]) <= slot.high:
            fix = (
                "let the rules stop it, or give it a range"
                if slot.is_open_ended
                else "widen the range, or mend the move"
            )
            if before is not None and (source := _feeder(model, before, given)):
                fix = (
                    f"it comes from {source.name}, which has grown to {before[source.index]}: let "
                    f"the rules stop {source.name}, or widen the range if they do"
                )
            return (
                f"takes {slot.name} to {value}, outside its range {slot.low} to {slot.high}; {fix}"
            )
    return None


def _feeder(model: Any, before: Ints, after: Ints) -> Slot | None:
    """A field with no limit of its own that the move empties into another, as a total is banked."""
    change = np.abs(after.astype(np.int64)) - np.abs(before)
    source, jump = (
        min(model.slots, key=lambda slot: change[slot.index]),
        max(change[slot.index] for slot in model.slots),
    )
    is_most = jump > max(abs(after[slot.index]) for slot in model.slots) / 2
    return source if source.is_open_ended and is_most and -change[source.index] > jump / 2 else None


def check_steps(model: Any, states: Ints) -> None:
    stepped = states.copy()
    movers, _, after, owner, _ = model.expand(stepped)
    for row in np.flatnonzero((stepped != states)[:, FIRST_FIELD:].any(axis=1))[:1]:
        raise model.fault(
            states[row],
            "the step changes the position itself; change only what option() and outcome() return",
        )
    unused = np.setdiff1d(
        np.arange(FIRST_FIELD, states.shape[1]), [slot.index for slot in model.slots]
    )
    pairs = owner << 32 | after[:, LABEL].astype(np.uint32)
    twice = np.setdiff1d(np.arange(len(pairs)), np.unique(pairs, return_index=True)[1])
    for rows, cause in (
        (twice, "is listed twice; give each move its own label"),
        (
            np.flatnonzero(after[:, unused].any(axis=1)),
            "writes beyond the seats or places that a field has",
        ),
    ):
        for row in rows[movers[owner[rows]] != NOBODY][:1]:
            move = model.move_in_words(states[owner[row]], movers[owner[row]], after[row, LABEL])
            raise model.fault(states[owner[row]], f"{move} {cause}")
