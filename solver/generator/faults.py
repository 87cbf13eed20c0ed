"""Putting into words what is wrong with a game at a state."""

import numpy as np

from oddsmith.solver.description.fields import Slot
from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import CHANCE, EVENTS, LABEL, NOBODY, WEIGHT, blank_moves
from oddsmith.solver.graph.keys import unpack_all
from oddsmith.solver.graph.links import WEIGHT_MASK
from oddsmith.solver.jit.tracebacks import fault_in
from oddsmith.solver.jit.user_rules import run_uncompiled
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault, OddsmithError, TooLarge, Unrepresentable

_STATES_TO_TRY = 5000


def fault(model: Model, state: Ints, cause: str) -> GameFault:
    plain = " ".join(f"{slot.name}={state[slot.index]}" for slot in model.slots)
    where = f'"{model.write(state)}"' if model.game.edition else plain
    return GameFault(f"{model.game.name} has a fault at {where}: {cause}")


def move_in_words(model: Model, mover: int, label: int) -> str:
    if mover == CHANCE or not 0 <= label < len(model.actions):
        return f"the {'outcome' if mover == CHANCE else 'option'} {label}"
    return f"the option {model.actions[label].name!r}"


def fault_at(model: Model, state: Ints) -> GameFault:
    """Why the enumerator rejected it."""
    return fault(model, state, _cause(model, np.array(state, np.int32)))


def crash_at(model: Model, state: Ints, error: Exception) -> Exception:
    """For an error within the rules: its position, and its line if Python fails there too."""
    if isinstance(error, Unrepresentable):
        return fault(model, state, str(fault_in(error, model.game.file) or error))
    if not model.game.edition or (
        isinstance(error, OddsmithError) and "step listed" not in str(error)
    ):
        return error
    cause, moves, game = f"{error}", blank_moves(len(state)), model.game
    try:
        run_uncompiled(game.is_checkpoint, model.rules, state.copy())
        run_uncompiled(game.step, model.rules, state.copy(), moves)
        for after in moves[1 : 1 + moves[0, 0]]:
            run_uncompiled(game.fold, model.rules, after)
    except Exception as again:
        cause = str(fault_in(again, game.file) or cause)
    return fault(model, state, cause)


def outgrown(model: Model, keys: Ints, error: Exception) -> Exception:
    """Names the field that keeps growing, for a game that gave no size."""
    if model.game.size(model.rules) or len(keys) == 0:
        return error
    sample = np.random.default_rng(0).choice(keys, min(len(keys), _STATES_TO_TRY))
    states = np.ascontiguousarray(unpack_all(model, sample).T)
    _, _, after, owner = model.expand(states)

    def growth(slot: Slot) -> int:
        """From how many values it goes further still. A score that takes over a total does not."""
        old, new = np.abs(states[owner, slot.index]), np.abs(after[:, slot.index])
        return len(np.unique(old[new > old]))

    slot = max(model.slots, key=growth)
    return TooLarge(
        f"{model.game.name} ran out of memory at {len(keys):,} states, with {slot.name} up to "
        f"{np.abs(states[:, slot.index]).max():,}: if that field grows without end, let the rules "
        "stop it"
    )


def _cause(model: Model, state: Ints) -> str:
    if stray := _stray(model, state.copy()):
        return f"the position {stray}"
    (mover,), _, rows, _ = model.expand(state[None])
    if not NOBODY <= mover < model.seats:
        return (
            f"the step returns {mover}, but must return CHANCE, NOBODY or a seat from 0 to "
            f"{model.seats - 1}"
        )
    if mover != NOBODY and not len(rows):
        return "there is no legal move; list one, or return NOBODY to end the game"
    for row in rows:
        move = move_in_words(model, mover, row[LABEL])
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
    if rows[:, WEIGHT].sum(dtype=np.int64) > WEIGHT_MASK:
        return f"the weights add up to more than {WEIGHT_MASK:,}; split the roll into two steps"
    return "the step changes the position itself; change only what option() and outcome() return"


def _stray(model: Model, state: Ints, before: Ints | None = None) -> str | None:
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


def _feeder(model: Model, before: Ints, after: Ints) -> Slot | None:
    """A field with no limit of its own that the move empties into another, as a total is banked."""
    change = np.abs(after.astype(np.int64)) - np.abs(before)
    source, jump = (
        min(model.slots, key=lambda slot: change[slot.index]),
        max(change[slot.index] for slot in model.slots),
    )
    is_most = jump > max(abs(after[slot.index]) for slot in model.slots) / 2
    return source if source.is_open_ended and is_most and -change[source.index] > jump / 2 else None
