"""The kernels that run a game's rules on many states at once. States are rows."""

from collections.abc import Callable
from typing import NamedTuple

from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.rules.moves import (
    CHANCE,
    COUNT,
    EVENTS,
    FIRST_FRACTION,
    GAIN,
    MOST_SEATS,
    SAME_ROLL,
    WEIGHT,
)
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import borrowed
from oddsmith.solver.runtime.jit.streams import next_bits

Step = Callable[[Ints, Ints, Ints], int]
Canonicalise = Callable[[Ints, Ints], int]
Payoff = Callable[[Ints, Ints, int], float]


class Expansion(NamedTuple):
    """An expansion has who moves in each of some states, and all their moves."""

    movers: Ints
    counts: Ints
    """Both by state."""
    after: Ints
    """A row for each move."""
    owner: Ints
    """The state that each move is from."""
    rolls: Flags
    """By state: whether a new roll is made there, which could go more than one way."""


@Kernel
def expand_all(step: Step, rules: Ints, states: Ints, moves: Ints, found: Expansion) -> None:
    """List the moves of many states, for as long as there is room."""
    width, listed = states.shape[1], 0
    rules = borrowed(rules, len(rules))
    states, moves = borrowed(states, width), borrowed(moves, width)
    for row in range(len(states)):
        moves[COUNT] = 0
        found.movers[row] = step(rules, states[row], moves)
        found.counts[row] = moves[COUNT]
        found.rolls[row] = is_a_roll(found.movers[row], moves)
        for move in range(min(moves[COUNT], len(found.after) - listed)):
            copy_state(moves[1 + move], found.after[listed])
            found.owner[listed] = row
            listed += 1


@Kernel
def canonicalise_all(canonicalise: Canonicalise, rules: Ints, states: Ints, seats: Ints) -> None:
    """Put each state in canonical form, and note the seat that became seat 0."""
    rules, states = borrowed(rules, len(rules)), borrowed(states, states.shape[1])
    for row in range(len(states)):
        seats[row] = canonicalise(rules, states[row])


@Kernel
def pay_all(payoff: Payoff, rules: Ints, states: Ints, paid: Floats) -> None:
    """Fill in each seat's payoff in each state."""
    rules, states = borrowed(rules, len(rules)), borrowed(states, states.shape[1])
    for row in range(len(states)):
        for seat in range(paid.shape[1]):
            paid[row, seat] = payoff(rules, states[row], seat)


@helper
def copy_state(source: Ints, state: Ints) -> None:
    """Copy one state into another."""
    for slot in range(len(state)):
        state[slot] = source[slot]


@helper
def pass_the_start(step: Step, rules: Ints, state: Ints, onward: Ints) -> None:
    """Move a state at the start of a turn on to its first roll. `onward` is room for that move."""
    if state[PAUSE] == 0:
        step(rules, state, onward)
        state[PAUSE] = onward[1, PAUSE]


@helper
def is_a_roll(mover: int, moves: Ints) -> bool:
    """Say whether some listed moves are the start of a roll."""
    return mover == CHANCE and moves[COUNT] > 1 and not moves[1, EVENTS] >> SAME_ROLL & 1


@helper
def draw(moves: Ints, stream: Ints) -> int:
    """Draw a row of the moves, in proportion to its weight."""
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
def points_of(move: Ints, fractions: Floats) -> float:
    """Return the points that a move gains."""
    points = move[GAIN] // MOST_SEATS
    return float(points) if points < FIRST_FRACTION else fractions[points - FIRST_FRACTION]
