"""Seeded play by the game's own step, as a cross-check on everything computed from the graph."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solver.accuracy import Accuracy
from solver.arrays import Floats, Ints
from solver.compiling import Kernel, borrowed, helper
from solver.description.moves import CHANCE, COUNT, EVENTS, NOBODY, WEIGHT, blank_moves
from solver.engine.explore import Fold, Step
from solver.engine.graph import Graph
from solver.engine.keys import Index, cell_of, codec_for, indexed, pack
from solver.engine.lineups import AT_RANDOM
from solver.progress import DONE, STOP

LONGEST_GAME = 100_000
"""Steps after which a game counts as never ending, and pays nothing."""

_Z_95 = 1.959964
_GAMMA, _MIX_1, _MIX_2 = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64
)


@dataclass(frozen=True)
class Simulation:
    values: Floats
    """The mean for each seat."""
    accuracy: Accuracy
    events: dict[str, float]
    """The mean number per game."""
    unfinished: int


class _Table(NamedTuple):
    rules: Ints
    codec: Ints
    opening: Ints
    nodes: Index
    lineup: Ints
    state: Ints
    moves: Ints
    generator: Ints


def simulate(graph: Graph, lineup: Sequence[Ints], games: int, seed: int) -> Simulation:
    """Play from the opening with one strategy per seat. Each game has its own random stream."""
    model = graph.model
    opening = model.opening()
    table = _Table(
        model.rules,
        codec_for(model),
        opening,
        indexed(graph.keys, 0, len(graph)),
        np.array(lineup, np.int16),
        opening.copy(),
        blank_moves(len(opening)),
        np.zeros(1, np.uint64),
    )
    paid = np.zeros((games, model.seats))
    events = np.zeros((games, len(model.game.events)), np.int32)
    rules = (model.step, model.fold, model.payoff)
    unfinished = _play.run("Playing", games, *rules, table, np.uint64(seed), paid, events)
    if model.goal.fewest is not None:
        paid += events[:, [model.goal.fewest]]
    error = _Z_95 * float(paid.std(axis=0, ddof=1).max()) / math.sqrt(games)
    means = dict(zip(model.game.events, events.mean(axis=0).tolist(), strict=True))
    return Simulation(paid.mean(axis=0), Accuracy("simulated", error), means, unfinished)


@Kernel
def _play(
    step: Step,
    fold: Fold,
    payoff: Callable[[Ints, Ints, int], float],
    table: _Table,
    seed: np.uint64,
    paid: Floats,
    events: Ints,
    pulse: Ints,
) -> int:
    rules, width = borrowed(table.rules, len(table.rules)), len(table.state)
    state, moves = borrowed(table.state, width), borrowed(table.moves, width)
    seats, unfinished = paid.shape[1], 0
    for game in range(len(paid)):
        if pulse[STOP]:
            break
        pulse[DONE] = game
        table.generator[0] = _mixed(_mixed(seed) + np.uint64(game))
        _copy(table.opening, state)
        first_seat = 0
        for _ in range(LONGEST_GAME):
            first_seat = (first_seat + fold(rules, state)) % seats
            moves[COUNT] = 0
            mover = step(rules, state, moves)
            if mover == NOBODY:
                for seat in range(seats):
                    paid[game, (first_seat + seat) % seats] = payoff(rules, state, seat)
                break
            row = _draw(table) if mover == CHANCE else _decide(table, (first_seat + mover) % seats)
            _copy(moves[row], state)
            for event in range(events.shape[1]):
                events[game, event] += state[EVENTS] >> event & 1
        else:
            unfinished += 1
    return unfinished


@helper
def _decide(table: _Table, seat: int) -> int:
    if table.moves[COUNT] == 1:
        return 1
    node = table.nodes.cells[cell_of(table.nodes, pack(table.codec, table.state))]
    place = table.lineup[seat, node]
    return _draw(table) if place == AT_RANDOM else 1 + place


@helper
def _draw(table: _Table) -> int:
    """A row of the moves, in proportion to its weight."""
    total = 0
    for row in range(1, table.moves[COUNT] + 1):
        total += int(table.moves[row, WEIGHT])
    table.generator[0] += _GAMMA
    ticket = int(np.int64(_mixed(table.generator[0]) >> np.uint64(1))) % total
    row = 1
    while ticket >= table.moves[row, WEIGHT]:
        ticket -= table.moves[row, WEIGHT]
        row += 1
    return row


@helper
def _mixed(bits: np.uint64) -> np.uint64:
    """The output function of Steele, Lea and Flood's SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return bits ^ (bits >> np.uint64(31))


@helper
def _copy(source: Ints, state: Ints) -> None:
    for slot in range(len(state)):
        state[slot] = source[slot]
