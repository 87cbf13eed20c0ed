"""The kernel that lists the turn of each of some tables, by running the game's step.

The states within a turn are told apart in a small hash table that stays in the processor's cache,
and are then forgotten. What is left is the turn's graph, in which each edge leads to an earlier
node or to an exit, and the keys of the tables beyond the exits.
"""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.graph.keys import OUT_OF_RANGE, pack, unpack
from oddsmith.solver.engine.graph.links import (
    FORCED_TAG,
    TOTAL_AT,
    WEIGHT_AT,
    WEIGHT_MASK,
    Tags,
    kind_with,
)
from oddsmith.solver.engine.model.codec import Packing
from oddsmith.solver.engine.model.successors import Canonicalise, Step, copy_state, pass_the_start
from oddsmith.solver.engine.model.turn import OVER
from oddsmith.solver.language.compiler.declared import PAUSE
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
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper

LISTED, CROWDED, UNFORESEEN, UNFIT = range(4)
"""These say how a turn went. It may have outgrown the room, met a number that the codec or the
limits do not allow for, or be of a kind that this cannot list."""
NODES, EDGES, EXITS, TURNS, ROW = range(5)
"""These are a record's counts. The last is the row of the state that was UNFORESEEN."""
_FIRST, _NEXT, _MOVER, _CELL = range(4)
_MARK, _STATE, _SLOT = range(3)
_OPEN = 2**31 - 1
"""This stands for the slot of a node whose moves are still being followed."""


class Job(NamedTuple):
    """A job has what is the same for all the tables."""

    rules: Ints
    codec: Packing
    limits: Ints
    passes_starts: bool
    counted: int
    """This has a bit for the event that the goal counts. No other event changes a value."""
    tags: Tags


class Scratch(NamedTuple):
    """These are the arrays that one thread works in."""

    rows: Ints
    """This stack has the moves of each node on the path from the table."""
    slots: Ints
    """This has each row's node, or the complement of its exit."""
    path: Ints
    onward: Ints
    factors: Ints
    """Each cell of a state is multiplied by one of these in its hash."""
    states: Ints
    """These are the states that the turn has met."""
    met: Ints
    """This hash table has a cell to spare for each state. An entry's mark has the number of its
    turn, and the seat that became seat 0."""


class Record(NamedTuple):
    """This is what is kept of some turns, one after the other. It has room for two large ones."""

    counts: Ints
    nodes: Ints
    """Each node has its mover, and its number of edges."""
    edges: Ints
    """Each edge has its slot and its kind."""
    exits: Ints
    """Each exit has its key, and the seat that became seat 0."""
    ends: Ints
    """This has the counts of nodes, edges and exits after each turn."""


@Kernel.vectorised
def unroll(
    step: Step,
    canonicalise: Canonicalise,
    is_checkpoint: Canonicalise,
    job: Job,
    scratch: Scratch,
    record: Record,
    keys: Ints,
) -> tuple[int, int]:
    """List turns until the record is half full. Returns how many, and how the last one went."""
    counts = record.counts
    counts[NODES] = counts[EDGES] = counts[EXITS] = 0
    for number, key in enumerate(keys):
        if _is_over_half(record, 0, 0, 0):
            return number, LISTED
        counts[TURNS] += 1
        unpack(job.codec, key, scratch.rows[0])
        outcome = _list_turn(step, canonicalise, is_checkpoint, job, scratch, record)
        if outcome != LISTED:
            return number, outcome
        for count in range(TURNS):
            record.ends[number, count] = counts[count]
    return len(keys), LISTED


@helper
def _is_over_half(record: Record, nodes: int, edges: int, exits: int) -> bool:
    """Say whether one more node could take the record past half, from some earlier counts."""
    states = record.counts[NODES] - nodes + record.counts[EXITS] - exits
    moves = record.counts[EDGES] - edges
    return 2 * states + 2 >= len(record.nodes) or 2 * (moves + MOST_MOVES) >= len(record.edges)


@helper
def _list_turn(
    step: Step,
    canonicalise: Canonicalise,
    is_checkpoint: Canonicalise,
    job: Job,
    scratch: Scratch,
    record: Record,
) -> int:
    rows, path, met, counts = scratch.rows, scratch.path, scratch.met, record.counts
    nodes, edges, exits = counts[NODES], counts[EDGES], counts[EXITS]
    depth, top, new, cell, states = -1, 1, 0, 0, 0
    while True:
        if new >= 0:
            if top + MOST_MOVES >= len(rows):
                return UNFIT
            moves, depth = rows[top:], depth + 1
            moves[COUNT] = 0
            mover = step(job.rules, rows[new], moves)
            if mover == NOBODY:
                return UNFIT
            path[depth, _FIRST] = path[depth, _NEXT] = top + 1
            path[depth, _MOVER], path[depth, _CELL] = mover, cell
            top, new = top + 1 + moves[COUNT], -1
        row = path[depth, _NEXT]
        if row == top:
            first = path[depth, _FIRST]
            slot = scratch.slots[first]
            if top - first > 1 or depth == 0 or _is_rewarded(job, rows[first]):
                slot = counts[NODES] - nodes
                if not _add_node(job, scratch, record, path[depth, _MOVER], first, top):
                    return UNFIT
            if depth == 0:
                return LISTED
            if _is_over_half(record, nodes, edges, exits):
                return CROWDED
            met[path[depth, _CELL], _SLOT] = scratch.slots[path[depth - 1, _NEXT] - 1] = slot
            depth, top = depth - 1, first - 1
            continue
        state, path[depth, _NEXT] = rows[row], row + 1
        if job.passes_starts:
            pass_the_start(step, job.rules, state, scratch.onward)
        turn = canonicalise(job.rules, state)
        cell, is_met = _look_up(scratch, state, counts[TURNS] * MOST_SEATS + turn, states)
        if is_met:
            scratch.slots[row] = met[cell, _SLOT]
            if met[cell, _SLOT] == _OPEN:
                return UNFIT
            continue
        states += 1
        is_exit = state[PAUSE] == OVER or is_checkpoint(job.rules, state) != 0
        key = pack(job.codec, state) if is_exit else 0
        if key == OUT_OF_RANGE or _is_beyond(job, state):
            counts[ROW] = row
            return UNFORESEEN
        if states == len(scratch.states) or _is_over_half(record, nodes, edges, exits):
            return CROWDED
        if is_exit:
            met[cell, _SLOT] = scratch.slots[row] = ~(counts[EXITS] - exits)
            record.exits[counts[EXITS], 0], record.exits[counts[EXITS], 1] = key, turn
            counts[EXITS] += 1
        elif turn:
            return UNFIT
        else:
            new = row


@helper
def _look_up(scratch: Scratch, state: Ints, mark: int, number: int) -> tuple[int, bool]:
    """Return the cell of a state, and whether it was there. If not, it gets that number."""
    met, mixed = scratch.met, 0
    for place in range(FIRST_FIELD, len(state)):
        mixed += state[place] * scratch.factors[place]
    cell = (mixed >> 32) & (len(met) - 1)
    while (met[cell, _MARK] ^ mark) < MOST_SEATS:
        known, differs = scratch.states[met[cell, _STATE]], met[cell, _MARK] ^ mark
        for place in range(FIRST_FIELD, len(state)):
            differs |= known[place] ^ state[place]
        if not differs:
            return cell, True
        cell = (cell + 1) & (len(met) - 1)
    met[cell, _MARK], met[cell, _STATE], met[cell, _SLOT] = mark, number, _OPEN
    copy_state(state, scratch.states[number])
    return cell, False


@helper
def _is_beyond(job: Job, state: Ints) -> bool:
    is_beyond = False
    for place in range(FIRST_FIELD, len(job.limits)):
        is_beyond |= abs(state[place]) > job.limits[place]
    return is_beyond


@helper
def _is_rewarded(job: Job, move: Ints) -> bool:
    return move[GAIN] != 0 or move[EVENTS] & job.counted != 0


@helper
def _add_node(
    job: Job, scratch: Scratch, record: Record, mover: int, first: int, stop: int
) -> bool:
    """Record the node whose moves are in some rows, and say whether its weights fit a tag."""
    counts, total = record.counts, 0
    for row in range(first, stop):
        total += scratch.rows[row, WEIGHT]
    for row in range(first, stop):
        move, edge = scratch.rows[row], record.edges[counts[EDGES] + row - first]
        tag = np.int64(move[WEIGHT]) << WEIGHT_AT | total << TOTAL_AT
        tag = (tag if mover == CHANCE else FORCED_TAG) | move[EVENTS] & job.counted
        edge[0], edge[1] = scratch.slots[row], kind_with(job.tags, tag, move[GAIN])
    record.nodes[counts[NODES], 0], record.nodes[counts[NODES], 1] = mover, stop - first
    counts[NODES] += 1
    counts[EDGES] += stop - first
    return total <= WEIGHT_MASK
