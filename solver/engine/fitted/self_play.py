"""Games of a network against itself, kept as examples: what each state's value should have been.

An example is the value that looking one roll ahead finds, plus a fading sum of what that corrected
at the later rolls. The dice are averaged, not sampled, so an example has no luck in it.
"""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.fitted.network import Network, Singles, forward
from oddsmith.solver.engine.fitted.search import TIE, Features, Scratch, reward_on, search
from oddsmith.solver.engine.model.successors import Canonicalise, Payoff, Step, copy_state, draw
from oddsmith.solver.language.machine.features import MOST_FEATURES, UNVALUED
from oddsmith.solver.language.rules.moves import CHANCE, COUNT, LABEL, NOBODY, blank_moves
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import borrowed
from oddsmith.solver.runtime.jit.streams import next_bits, start_stream

EXAMPLES_PER_GAME = 2000
"""At most. A longer game is cut short, which only loses examples."""
_CARELESSNESS = np.array([0.01, 0.01, 0.01, 0.05, 0.05, 0.3])
"""Each seat draws for each game how often it picks at random, so that odd positions are learned."""


class Examples(NamedTuple):
    """These are states' features, with the values that a lookahead gave them."""

    features: Ints
    shares: Singles
    """Counted from the same seat as the features."""
    states: Ints
    """With that seat in place of the label. Only random play keeps them."""


class Plan(NamedTuple):
    """A plan says which games a thread plays, and how often their players pick at random."""

    rules: Ints
    """A row for each set-up, like `openings`."""
    openings: Ints
    seed: int
    first_game: int
    most_games: int
    fading: float
    at_random: bool


class Table(NamedTuple):
    state: Ints
    moves: Ints
    stream: Ints
    seen: Ints
    values: Floats
    careless: Floats
    first_seats: Ints
    """By example of the game in hand, like `corrections`."""
    corrections: Floats


def blank_table(width: int, seats: int) -> Table:
    """Make the arrays that one thread plays its games in."""
    return Table(
        np.zeros(width, np.int32),
        blank_moves(width),
        np.zeros(1, np.uint64),
        np.zeros(1 + MOST_FEATURES, np.int32),
        np.zeros(seats),
        np.zeros(seats),
        np.zeros(EXAMPLES_PER_GAME, np.int64),
        np.zeros((EXAMPLES_PER_GAME, seats)),
    )


@Kernel.vectorised
def play_examples(
    step: Step,
    canonicalise: Canonicalise,
    payoff: Payoff,
    features: Features,
    plan: Plan,
    network: Network,
    scratch: Scratch,
    table: Table,
    examples: Examples,
) -> int:
    """Play whole games while there is room. Returns the examples, or -1 if a search failed."""
    width, seats, done = len(table.state), len(table.values), 0
    state, moves = borrowed(table.state, width), borrowed(table.moves, width)
    seen = borrowed(table.seen, len(table.seen))
    for game in range(plan.first_game, plan.first_game + plan.most_games):
        start_stream(table.stream, plan.seed, game)
        setup = next_bits(table.stream) % len(plan.rules)
        rules = borrowed(plan.rules[setup], plan.rules.shape[1])
        copy_state(plan.openings[setup], state)
        for seat in range(seats):
            table.careless[seat] = _CARELESSNESS[next_bits(table.stream) % len(_CARELESSNESS)]
        # What is remembered holds for one network and one set-up.
        for cell in range(
            len(scratch.keys) if len(plan.rules) > 1 or game == plan.first_game else 0
        ):
            scratch.keys[cell] = 0
        start, first_seat = done, 0
        while done < start + EXAMPLES_PER_GAME:
            first_seat = (first_seat + canonicalise(rules, state)) % seats
            moves[COUNT] = seen[0] = 0
            mover = step(rules, state, moves)
            if mover == NOBODY:
                break
            first, row, best = features(rules, state, seen), draw(moves, table.stream), -np.inf
            careless = (
                plan.at_random
                or _uniform(table) < table.careless[(first_seat + max(mover, 0)) % seats]
            )
            chooses = mover != CHANCE and moves[COUNT] > 1 and not careless
            for place in range(1, 1 + (moves[COUNT] if chooses else first != UNVALUED)):
                root, rolls = (moves[place], 0) if chooses else (state, 1 - plan.at_random)
                if not search(
                    step,
                    canonicalise,
                    payoff,
                    features,
                    rules,
                    network,
                    scratch,
                    root,
                    rolls,
                    table.values,
                ):
                    return -1
                own = table.values[mover] + reward_on(scratch, root, mover) if chooses else best
                if own > best + TIE:
                    row, best = place, own
            if first != UNVALUED:
                _note(network, scratch, table, examples, done, done - start, first, first_seat)
                if plan.at_random:
                    copy_state(state, examples.states[done])
                    examples.states[done, LABEL] = first
                done += 1
            copy_state(moves[row], state)
        _look_back(table, examples, start, done, plan.fading)
        if done + EXAMPLES_PER_GAME > len(examples.shares):
            break
    return done


@helper
def _uniform(table: Table) -> float:
    return next_bits(table.stream) * 2.0**-63


@helper
def _note(
    network: Network,
    scratch: Scratch,
    table: Table,
    examples: Examples,
    example: int,
    in_game: int,
    first: int,
    first_seat: int,
) -> None:
    seats = len(table.values)
    copy_state(table.seen[1:], examples.features[example])
    forward(network, table.seen[1:], scratch.activity)
    table.first_seats[in_game] = first + first_seat
    for seat in range(seats):
        share = examples.shares[example, seat] = table.values[(seat + first) % seats]
        real = (seat + first + first_seat) % seats
        table.corrections[in_game, real] = share - scratch.activity.shares[seat]


@helper
def _look_back(table: Table, examples: Examples, start: int, stop: int, fading: float) -> None:
    seats = len(table.values)
    for real in range(seats):
        later = 0.0
        for in_game in range(stop - start - 1, -1, -1):
            examples.shares[start + in_game, (real - table.first_seats[in_game]) % seats] += later
            later = fading * (later + table.corrections[in_game, real])
