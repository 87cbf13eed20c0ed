"""Putting into words why the enumerator rejected a state."""

import numpy as np

from solver.arrays import Ints
from solver.description.model import Model
from solver.description.moves import CHANCE, NOBODY
from solver.engine.links import A_ROLL, WEIGHT_MASK
from solver.errors import GameFault


def fault_at(model: Model, state: Ints) -> GameFault:
    where = " ".join(f"{slot.name}={state[slot.index]}" for slot in model.slots)
    return GameFault(f"{model.game.name} has a fault at {where}: {_cause(model, state)}")


def _cause(model: Model, state: Ints) -> str:
    mover, moves = model.moves(np.array(state, np.int32))
    if not NOBODY <= mover < model.seats:
        return f"the step returns {mover}, but must return CHANCE, NOBODY or a seat"
    if mover != NOBODY and not moves:
        return "there is no legal move; list one, or return NOBODY to end the game"
    if sum(move.weight for move in moves) > WEIGHT_MASK:
        return f"the weights add up to more than {WEIGHT_MASK}; split the roll into two steps"
    for move in moves:
        if move.weight < 1:
            return f"move {move.label} has the weight {move.weight}, but weights must be positive"
        if mover != CHANCE and not 0 <= move.label < len(model.actions):
            return f"the option {move.label} is not one of the game's actions"
        if stray := _stray(model, move.state):
            return f"move {move.label} {stray}"
    if stray := _stray(model, state.copy()):
        return f"the position {stray}"
    return f"an event is numbered {A_ROLL} or more"


def _stray(model: Model, state: Ints) -> str | None:
    if not 0 <= (first := model.fold(model.rules, state)) < model.seats:
        return f"folds to seat {first}, which does not exist"
    for slot in model.slots:
        if not slot.low <= (value := state[slot.index]) <= slot.high:
            return f"takes {slot.name} to {value}, outside its range {slot.low} to {slot.high}"
    return None
