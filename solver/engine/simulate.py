"""Seeded play by the game's own step, as a cross-check on everything computed from the graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver.arrays import Flags, Floats, Ints
from solver.compiling import Kernel, helper
from solver.description.moves import CHANCE, COUNT, EVENTS, NOBODY, blank_moves
from solver.engine.graph import Graph
from solver.engine.keys import ABSENT, Index, codec_for, indexed, look_up, pack
from solver.engine.seating import copies_of, seat
from solver.engine.stepping import AT_RANDOM, Fold, Payoff, Step, copy_state, draw
from solver.intrinsics import borrowed
from solver.sampling import LONGEST_GAME, Sample, sample, start_stream

_STEPS_BEFORE_CHECKING = 500


class _Table(NamedTuple):
    rules: Ints
    codec: Ints
    start: Ints
    nodes: Index
    lineup: Ints
    trapped: Flags
    """`trapped[node, first_seat]`: play can no longer end. No rows if that cannot happen."""
    state: Ints
    moves: Ints
    stream: Ints


def simulate(graph: Graph, start: Ints, lineup: Sequence[Ints], games: range, seed: int) -> Sample:
    """Play from the graph's root, which is the state `start`, with one strategy per seat.

    The columns are each seat's payoff, whether the game could never end, and each event's count.
    """
    model = graph.model
    shared = (
        model.rules,
        codec_for(model),
        start,
        indexed(graph.keys, np.arange(1, len(graph) + 1, dtype=np.int32)),
    )
    choices = np.array(lineup, np.int16), _traps(graph, lineup)
    rules = model.step, model.fold, model.payoff

    def table() -> _Table:
        return _Table(
            *shared, *choices, start.copy(), blank_moves(len(start)), np.zeros(1, np.uint64)
        )

    compiled = _play.compiled_for(*rules, table(), seed, 0, np.zeros((1, 1)))
    functions = [rule.compiled for rule in rules]

    def play(first: int, rows: Floats) -> bool:
        finished = compiled(*functions, table(), seed, first, rows)
        if model.goal.fewest is not None:
            rows[:, : model.seats] += rows[:, [model.seats + 1 + model.goal.fewest]]
        return finished

    return sample(games, model.seats + 1 + len(model.game.events), play)


def _traps(graph: Graph, lineup: Sequence[Ints]) -> Flags:
    if graph.must_end:
        return np.empty((0, 1), np.bool_)
    seated, trapped = seat(graph, lineup), np.zeros((len(graph), copies_of(graph)), np.bool_)
    trapped[seated.origin, seated.first_seat] = ~seated.graph.can_end(seated.graph.free_choice())
    return trapped


@Kernel
def _play(
    step: Step,
    fold: Fold,
    payoff: Payoff,
    table: _Table,
    seed: int,
    first_game: int,
    rows: Floats,
) -> bool:
    rules, width = borrowed(table.rules, len(table.rules)), len(table.state)
    state, moves = borrowed(table.state, width), borrowed(table.moves, width)
    seats = len(table.lineup)
    for game in range(len(rows)):
        start_stream(table.stream, seed, first_game + game)
        copy_state(table.start, state)
        first_seat = 0
        for steps in range(LONGEST_GAME):
            first_seat = (first_seat + fold(rules, state)) % seats
            moves[COUNT] = 0
            mover = step(rules, state, moves)
            if mover == NOBODY:
                for own in range(seats):
                    rows[game, (first_seat + own) % seats] = payoff(rules, state, own)
                break
            if steps > _STEPS_BEFORE_CHECKING and _is_trapped(table, first_seat):
                rows[game, seats] = 1
                break
            row = (
                draw(moves, table.stream)
                if mover == CHANCE
                else _decide(table, (first_seat + mover) % seats)
            )
            copy_state(moves[row], state)
            for event in range(rows.shape[1] - seats - 1):
                rows[game, seats + 1 + event] += state[EVENTS] >> event & 1
        else:
            return False
    return True


@helper
def _node(table: _Table) -> int:
    return look_up(table.nodes, pack(table.codec, table.state))[0]


@helper
def _is_trapped(table: _Table, first_seat: int) -> bool:
    node = _node(table) if len(table.trapped) else ABSENT
    return node != ABSENT and table.trapped[node, first_seat % table.trapped.shape[1]]


@helper
def _decide(table: _Table, mover: int) -> int:
    if table.moves[COUNT] == 1:
        return 1
    place = table.lineup[mover, _node(table)]
    return draw(table.moves, table.stream) if place == AT_RANDOM else 1 + place
