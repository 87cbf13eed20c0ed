"""The game's own rules, run on many states at once. States are rows."""

from collections.abc import Callable

import numpy as np

from solver.arrays import Floats, Ints
from solver.compiling import Kernel, helper
from solver.description.model import Model
from solver.description.moves import COUNT, WEIGHT, blank_moves
from solver.errors import GameFault
from solver.intrinsics import borrowed
from solver.sampling import next_bits, start_stream

Step = Callable[[Ints, Ints, Ints], int]
Fold = Callable[[Ints, Ints], int]
Payoff = Callable[[Ints, Ints, int], float]

AT_RANDOM = -2
"""In a strategy: pick any option, each as likely as the next."""


def outline(model: Model, states: Ints) -> tuple[Ints, Ints]:
    """Who moves in each state, and how many moves there are."""
    return _stepped(model, states, states[:0])


def moves_of(model: Model, states: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """All the moves, and the row of the state that each is from."""
    after = np.empty((counts.sum(), states.shape[1]), np.int32)
    _stepped(model, states, after)
    return after, np.repeat(np.arange(len(states)), counts)


def folded(model: Model, states: Ints) -> tuple[Ints, Ints]:
    """The canonical forms, and the seat that each calls seat 0."""
    forms, seats = states.copy(), np.empty(len(states), np.int64)
    _fold_all.call(model.fold, model.rules, forms, seats)
    return forms, seats


def paid_in(model: Model, states: Ints) -> Floats:
    paid = np.zeros((len(states), model.seats))
    _pay_all.call(model.payoff, model.rules, np.ascontiguousarray(states), paid)
    if not np.isfinite(paid).all():
        raise GameFault(f"{model.game.name} has a payoff that is not a finite number")
    return paid


def advanced(model: Model, states: Ints, places: Ints, draws: tuple[int, Ints]) -> Ints:
    """Each state after the move at its place. `draws` has a seed, and a number for each state."""
    after = np.empty_like(states)
    with np.errstate(over="ignore"):
        scratch = blank_moves(states.shape[1]), np.zeros(1, np.uint64)
        _advance_all.call(model.step, model.rules, states, places, *draws, *scratch, after)
    return after


def _stepped(model: Model, states: Ints, after: Ints) -> tuple[Ints, Ints]:
    movers, counts = np.empty(len(states), np.int64), np.empty(len(states), np.int64)
    moves = blank_moves(states.shape[1])
    _step_all.call(model.step, model.rules, states, moves, movers, counts, after)
    return movers, counts


@Kernel
def _step_all(
    step: Step, rules: Ints, states: Ints, moves: Ints, movers: Ints, counts: Ints, after: Ints
) -> None:
    width, listed = states.shape[1], 0
    rules = borrowed(rules, len(rules))
    states = borrowed(states, width)
    moves = borrowed(moves, width)
    for row in range(len(states)):
        moves[COUNT] = 0
        movers[row] = step(rules, states[row], moves)
        counts[row] = moves[COUNT]
        for move in range(moves[COUNT] if len(after) else 0):
            copy_state(moves[1 + move], after[listed])
            listed += 1


@Kernel
def _advance_all(
    step: Step,
    rules: Ints,
    states: Ints,
    places: Ints,
    seed: int,
    numbers: Ints,
    moves: Ints,
    stream: Ints,
    after: Ints,
) -> None:
    width = states.shape[1]
    rules = borrowed(rules, len(rules))
    states = borrowed(states, width)
    moves = borrowed(moves, width)
    for row in range(len(states)):
        moves[COUNT] = 0
        step(rules, states[row], moves)
        start_stream(stream, seed, numbers[row])
        move = draw(moves, stream) if places[row] == AT_RANDOM else 1 + places[row]
        copy_state(moves[move], after[row])


@Kernel
def _fold_all(fold: Fold, rules: Ints, states: Ints, seats: Ints) -> None:
    rules, states = borrowed(rules, len(rules)), borrowed(states, states.shape[1])
    for row in range(len(states)):
        seats[row] = fold(rules, states[row])


@Kernel
def _pay_all(payoff: Payoff, rules: Ints, states: Ints, paid: Floats) -> None:
    rules, states = borrowed(rules, len(rules)), borrowed(states, states.shape[1])
    for row in range(len(states)):
        for seat in range(paid.shape[1]):
            paid[row, seat] = payoff(rules, states[row], seat)


@helper
def draw(moves: Ints, stream: Ints) -> int:
    """A row of the moves, in proportion to its weight."""
    total = 0
    for row in range(1, moves[COUNT] + 1):
        total += int(moves[row, WEIGHT])
    ticket = next_bits(stream) % total
    row = 1
    while ticket >= moves[row, WEIGHT]:
        ticket -= moves[row, WEIGHT]
        row += 1
    return row


@helper
def copy_state(source: Ints, state: Ints) -> None:
    for slot in range(len(state)):
        state[slot] = source[slot]
