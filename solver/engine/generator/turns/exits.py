"""The kernel that runs the exits of a turn for some tables, and numbers the tables they lead to."""

from typing import NamedTuple

from oddsmith.solver.engine.generator.turns.shapes import UNGATED, Exits
from oddsmith.solver.engine.graph.keys import (
    ABSENT,
    OUT_OF_RANGE,
    Index,
    add_key,
    home_of,
    load_key,
    look_up,
    pack,
    unpack,
)
from oddsmith.solver.engine.graph.links import FORCED_TAG, TURN_AT, Tags, kind_with
from oddsmith.solver.engine.model.codec import Packing
from oddsmith.solver.engine.model.successors import Canonicalise, Step
from oddsmith.solver.language.compiler.declared import PAUSE, SEAT
from oddsmith.solver.language.rules.moves import COUNT, EVENTS, GAIN, LABEL
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import borrowed, prefetch, read_shared, take_number
from oddsmith.solver.runtime.progress import DONE, STOP

NOWHERE = 0
"""The table to which an exit leads if play cannot take it."""
UNUSED = -1
"""In place of a key."""
TABLES, TAKEN = 0, 32
"""The shared counts, a cache line apart: of the tables, and of the lots of copies."""
LOT = 16
_SLOT, _KEY, _KIND = range(3)


class Copies(NamedTuple):
    """A copy is a turn's graph with one value of the outer numbers. It serves some tables."""

    graph: Ints
    first_table: Ints
    table: Ints
    root: Ints
    """Both in the order of the copies."""
    first_exit: Ints


class Job(NamedTuple):
    """A job has the compiled rules whose exits are to be run."""

    rules: Ints
    turn_rules: Ints
    codec: Packing
    outer: Flags
    probe: int
    """Its pause, or -1."""
    spare: int
    """Room for so many more tables is needed to take a lot."""


class Found(NamedTuple):
    """These are the tables and the exits that have been found so far."""

    counts: Ints
    tables: Index
    tags: Tags
    target: Ints
    kind: Ints
    """Both for each exit of each copy; or empty. Where a kind is 0, its page stays untouched."""


class Scratch(NamedTuple):
    """These are the arrays that one thread works in."""

    copy: Ints
    """Its first entry is the one in hand."""
    table: Ints
    state: Ints
    moves: Ints
    reached: Ints
    offered: Ints
    """For each label, the last copy at whose gate it was open."""
    listed: Ints


@Kernel
def follow_exits(
    step: Step,
    canonicalise: Canonicalise,
    job: Job,
    exits: Exits,
    copies: Copies,
    found: Found,
    scratch: Scratch,
    pulse: Ints,
) -> int:
    """Go on until the copies or the room run out, and return -1.

    Or return the lot in which the codec had no room for the first move on the scratch space.
    """
    while not pulse[STOP] and read_shared(found.counts, TABLES) + job.spare < len(
        found.tables.keys
    ):
        lot = take_number(found.counts, TAKEN)
        if lot * LOT >= len(copies.graph):
            break
        pulse[DONE] = lot * LOT
        for copy in range(lot * LOT, min(lot * LOT + LOT, len(copies.graph))):
            _load(step, job, exits, copies, found, scratch, copy)
            listed = _list_tables(step, canonicalise, job, exits, copies, found, scratch, copy)
            if listed < 0:
                return lot
            _number_tables(found, scratch.listed, listed, copies.first_exit[copy])
    return -1


@helper
def _load(
    step: Step, job: Job, exits: Exits, copies: Copies, found: Found, scratch: Scratch, copy: int
) -> None:
    """One of its tables, the exits that any of them reaches, and the options at its gate."""
    first, width, scratch.copy[0] = copies.first_table[copy], len(scratch.state), copy
    unpack(job.codec, found.tables.keys[copies.table[first]], scratch.table)
    scratch.reached[:] = 0
    for member in range(first, copies.first_table[copy + 1]):
        for word in range(len(scratch.reached)):
            scratch.reached[word] |= exits.reached[copies.root[member], word]
    if job.probe >= 0:
        scratch.table[PAUSE] = job.probe
        moves = borrowed(scratch.moves, width)
        step(borrowed(job.turn_rules, len(job.turn_rules)), borrowed(scratch.table, width), moves)
        for row in range(1, moves[COUNT] + 1):
            scratch.offered[moves[row, LABEL]] = copy


@helper
def _list_tables(
    step: Step,
    canonicalise: Canonicalise,
    job: Job,
    exits: Exits,
    copies: Copies,
    found: Found,
    scratch: Scratch,
    copy: int,
) -> int:
    width, first = len(scratch.state), exits.first[copies.graph[copy]]
    rules, turn_rules = (
        borrowed(job.rules, len(job.rules)),
        borrowed(job.turn_rules, len(job.turn_rules)),
    )
    state, moves = borrowed(scratch.state, width), borrowed(scratch.moves, width)
    table, outer, after, listed = scratch.table, job.outer[scratch.table[SEAT]], moves[1], 0
    for slot in range(exits.first[copies.graph[copy] + 1] - first):
        exit = first + slot
        is_open = exits.label[exit] == UNGATED or scratch.offered[exits.label[exit]] == copy
        if not (is_open and scratch.reached[slot >> 6] >> (slot & 63) & 1):
            continue
        for cell in range(exits.states.shape[1]):
            state[cell] = exits.states[exit, cell]
        for cell in range(len(outer)):
            if outer[cell]:
                state[cell] = state[cell] >> 1 if state[cell] else table[cell]
        step(turn_rules, state, moves)
        tag = FORCED_TAG | after[EVENTS] | canonicalise(rules, after) << TURN_AT
        key = pack(job.codec, after)
        if key == OUT_OF_RANGE:
            return -1
        prefetch(found.tables.cells, home_of(found.tables, key))
        scratch.listed[listed, _SLOT], scratch.listed[listed, _KEY] = slot, key
        if len(found.kind):
            scratch.listed[listed, _KIND] = kind_with(found.tags, tag, after[GAIN])
        listed += 1
    return listed


@helper
def _number_tables(found: Found, listed: Ints, count: int, first: int) -> None:
    for row in range(count):
        load_key(found.tables, listed[row, _KEY])
    for row in range(count):
        table, cell = look_up(found.tables, listed[row, _KEY])
        if table == ABSENT:
            place = take_number(found.counts, TABLES)
            table = add_key(found.tables, listed[row, _KEY], place, cell)
            if table != place:
                found.tables.keys[place] = UNUSED
        if len(found.kind):
            found.target[first + listed[row, _SLOT]] = table
            if listed[row, _KIND]:
                found.kind[first + listed[row, _SLOT]] = listed[row, _KIND]
