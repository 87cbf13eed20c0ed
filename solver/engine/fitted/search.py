"""Exact lookahead from any state, through some rolls, to states that the network values.

Chance is averaged, and each mover takes the option that is best for their own share. Results are
remembered by a hash of the canonical state, so lines of play that meet are followed once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.fitted.network import Activity, Network, blank_activity, forward
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.successors import Canonicalise, Payoff, Step, points_of
from oddsmith.solver.language.machine.features import MOST_FEATURES, UNVALUED
from oddsmith.solver.language.rules.moves import (
    CHANCE,
    COUNT,
    EVENTS,
    FIRST_FIELD,
    GAIN,
    MOST_MOVES,
    MOST_SEATS,
    NOBODY,
    WEIGHT,
)
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import borrowed

Features = Callable[[Ints, Ints, Ints], int]

TIE = 1e-7
_DEEPEST, _ROWS = 200, 8 * MOST_MOVES
_BASE, _NEXT, _MOVER, _ROLLS, _TURN, _KEY, _WAYS = range(7)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Scratch(NamedTuple):
    """These are the arrays that one search works in."""

    stack: Ints
    """Tables of moves, one after the other. Row 0 is the root."""
    frames: Ints
    sums: Floats
    """By frame: the sum so far over outcomes, or the best option's values so far."""
    found: Floats
    seen: Ints
    activity: Activity
    keys: Ints
    remembered: Floats
    work: Ints
    """The states stepped so far."""
    unit: float
    """Values are counted in these."""
    fewest: int
    """The bit of the event that a result counts, or 0."""
    fractions: Floats
    """The program's table of gains that are no small whole numbers."""


def blank_scratch(network: Network, model: Model, width: int, memory: int = 2**13) -> Scratch:
    """Make the arrays that a search works in. `memory` is a power of 2."""
    seats = model.seats
    return Scratch(
        np.zeros((_ROWS, width), np.int32),
        np.zeros((_DEEPEST, 7), np.int64),
        np.zeros((_DEEPEST, seats)),
        np.zeros(seats),
        np.zeros(1 + MOST_FEATURES, np.int32),
        blank_activity(network),
        np.zeros(memory, np.int64),
        np.zeros((memory, seats)),
        np.zeros(1, np.int64),
        float(network.unit[0]) or 1.0,
        model.counted_event,
        model.running.fractions,
    )


@Kernel.vectorised
def values_of(
    step: Step,
    canonicalise: Canonicalise,
    payoff: Payoff,
    features: Features,
    rules: Ints,
    network: Network,
    scratch: Scratch,
    states: Ints,
    rolls: int,
    values: Floats,
) -> bool:
    """Value some states by lookahead, and return False if some line of play was too long."""
    for row in range(len(states)):
        if not search(
            step,
            canonicalise,
            payoff,
            features,
            rules,
            network,
            scratch,
            states[row],
            rolls,
            values[row],
        ):
            return False
    return True


@helper
def search(
    step: Step,
    canonicalise: Canonicalise,
    payoff: Payoff,
    features: Features,
    rules: Ints,
    network: Network,
    scratch: Scratch,
    root: Ints,
    rolls: int,
    values: Floats,
) -> bool:
    """Value one state by looking so many rolls ahead, and return False if a line was too long."""
    rules, stack = borrowed(rules, len(rules)), borrowed(scratch.stack, len(root))
    seen, frames, found = borrowed(scratch.seen, len(scratch.seen)), scratch.frames, scratch.found
    for slot in range(len(root)):
        stack[0, slot] = root[slot]
    depth, row, free = 0, 0, 1
    while True:
        state = stack[row]
        turn = canonicalise(rules, state)
        key = _key_of(state, rolls)
        if not _recall(scratch, key):
            seen[0] = 0
            first = features(rules, state, seen) if rolls == 0 else UNVALUED
            if first != UNVALUED:
                forward(network, seen[1:], scratch.activity)
                for seat in range(len(found)):
                    found[_wrapped(seat + first, len(found))] = scratch.activity.shares[seat]
            else:
                if depth == _DEEPEST or free + MOST_MOVES >= _ROWS:
                    return False
                moves = stack[free:]
                moves[COUNT] = 0
                mover = step(rules, state, moves)
                scratch.work[0] += 1
                if mover != NOBODY:
                    rolls -= mover == CHANCE and moves[COUNT] > 1 and rolls > 0
                    _open(frames[depth], free, mover, rolls, turn, key)
                    depth, row, free = depth + 1, free + 1, free + 1 + moves[COUNT]
                    continue
                for seat in range(len(found)):
                    found[seat] = payoff(rules, state, seat) / scratch.unit
            _remember(scratch, key)
        while depth > 0 and _take_up(scratch, depth - 1, turn):
            depth -= 1
            turn, free = frames[depth, _TURN], frames[depth, _BASE]
            _remember(scratch, frames[depth, _KEY])
        if depth == 0:
            for seat in range(len(found)):
                values[_wrapped(seat + turn, len(found))] = found[seat]
            return True
        row, rolls = frames[depth - 1, _BASE] + frames[depth - 1, _NEXT], frames[depth - 1, _ROLLS]


@helper
def _open(frame: Ints, base: int, mover: int, rolls: int, turn: int, key: int) -> None:
    frame[_BASE], frame[_NEXT], frame[_MOVER], frame[_ROLLS] = base, 1, mover, rolls
    frame[_TURN], frame[_KEY], frame[_WAYS] = turn, key, 0


@helper
def _take_up(scratch: Scratch, depth: int, turn: int) -> bool:
    """Add what was found for a frame's move. After its last, leave the frame's own values there."""
    frame, sums, found = scratch.frames[depth], scratch.sums[depth], scratch.found
    seats, mover, is_first = len(found), frame[_MOVER], frame[_NEXT] == 1
    move = scratch.stack[frame[_BASE] + frame[_NEXT]]
    ways = move[WEIGHT] if mover == CHANCE else 1
    for seat in range(seats if move[GAIN] or scratch.fewest else 0):
        found[_wrapped(seat + seats - turn, seats)] += reward_on(scratch, move, seat)
    adds = mover == CHANCE and not is_first
    if adds or is_first or found[_wrapped(mover + seats - turn, seats)] > sums[mover] + TIE:
        for seat in range(seats):
            place = _wrapped(seat + turn, seats)
            sums[place] = ways * found[seat] + (sums[place] if adds else 0.0)
        frame[_WAYS] = ways + frame[_WAYS] * adds
    frame[_NEXT] += 1
    if frame[_NEXT] <= scratch.stack[frame[_BASE], 0]:
        return False
    for seat in range(seats):
        found[seat] = sums[seat] / frame[_WAYS]
    return True


@helper
def reward_on(scratch: Scratch, move: Ints, seat: int) -> float:
    """Return what a move adds to a seat's result, in the network's unit."""
    gained = points_of(move, scratch.fractions) * (move[GAIN] % MOST_SEATS == seat)
    return (gained + (move[EVENTS] & scratch.fewest != 0)) / scratch.unit


@helper
def _wrapped(seat: int, seats: int) -> int:
    return seat - seats if seat >= seats else seat


@helper
def _key_of(state: Ints, rolls: int) -> int:
    """Two states share one about once in 2^63 times."""
    key = np.uint64(rolls + 1)
    for slot in range(FIRST_FIELD, len(state) - 1, 2):
        pair = np.uint64(np.uint32(state[slot])) << np.uint64(32) | np.uint32(state[slot + 1])
        key = (key ^ (key >> np.uint64(29))) * _MIXER + pair
    key = ((key ^ (key >> np.uint64(29))) * _MIXER + np.uint32(state[-1])) * _MIXER
    return int(np.int64(key ^ (key >> np.uint64(32))))


@helper
def _recall(scratch: Scratch, key: int) -> bool:
    cell = key & (len(scratch.keys) - 1)
    if scratch.keys[cell] != key:
        return False
    for seat in range(len(scratch.found)):
        scratch.found[seat] = scratch.remembered[cell, seat]
    return True


@helper
def _remember(scratch: Scratch, key: int) -> None:
    cell = key & (len(scratch.keys) - 1)
    scratch.keys[cell] = key
    for seat in range(len(scratch.found)):
        scratch.remembered[cell, seat] = scratch.found[seat]
