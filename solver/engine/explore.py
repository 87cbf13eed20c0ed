"""The enumerator: every state that the roots can reach, found by running the game's step.

A node's edges are written when it is created, with their targets still unknown. Each waits on a
stack with the key it leads to. Taking the newest first keeps related states close in memory.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from solver.arrays import Flags, Ints
from solver.compiling import Kernel, borrowed, helper
from solver.description.game import any_will_do
from solver.description.model import Model
from solver.description.moves import (
    CHANCE,
    COUNT,
    END_OF_TURN,
    EVENTS,
    LABEL,
    MOST_MOVES,
    NOBODY,
    WEIGHT,
    blank_moves,
)
from solver.engine.components import in_solving_order
from solver.engine.faults import crash_at, fault_at, outgrown
from solver.engine.graph import Graph
from solver.engine.keys import (
    ABSENT,
    OUT_OF_RANGE,
    Index,
    cell_of,
    codec_for,
    indexed,
    pack,
    unpack,
)
from solver.engine.links import (
    A_ROLL,
    EVENT_MASK,
    MOST_KINDS,
    TOTAL_AT,
    TURN_AT,
    TURN_MASK,
    WEIGHT_AT,
    WEIGHT_MASK,
    Links,
    kinds_from,
)
from solver.engine.memory import require_room
from solver.engine.stepping import Fold
from solver.errors import TooLarge
from solver.progress import DONE, STOP

# The game in hand. `explore` fills these in for each game's own copy of the kernel.
STEP: Any = None
FOLD: Any = None
IS_CHECKPOINT: Any = None
WIDTH = 0
ANY_CHECKPOINT = False

_NODES, _EDGES, _WAITING, _KINDS = range(4)
_FINISHED, _NEEDS_ROOM, _FAULT = range(3)
# Forced moves can go round in a circle, so a long run of them gets a node after all.
_LONGEST_SKIP = 32
_FIRST_ROOM = 1 << 14


class _Job(NamedTuple):
    rules: Ints
    codec: Ints
    seats: int
    actions: int
    events: int
    roots: Ints
    known: Ints


class _Work(NamedTuple):
    """The graph so far, and the enumerator's scratch space."""

    counts: Ints
    links: Links
    checkpoint: Flags
    states: Index
    tags: Index
    waiting_edge: Ints
    waiting_key: Ints
    state: Ints
    moves: Ints
    move_key: Ints
    move_tag: Ints


def explore(model: Model, roots: Ints, known: Ints | None = None) -> Graph:
    """The graph below `roots`, one state a row, cut off at the checkpoints with `known` keys.

    A root keeps its own seat numbers and always gets a node, even if its move is forced.
    """
    known = np.empty(0, np.int64) if known is None else known
    game = model.game
    job = _Job(
        model.rules,
        codec_for(model),
        model.seats,
        len(model.actions),
        len(game.events),
        roots,
        known,
    )
    work, automatic = _blank_work(game.fields.width), game.is_checkpoint is any_will_do
    kernel = _explore.using(
        STEP=game.step,
        FOLD=game.fold,
        IS_CHECKPOINT=game.is_checkpoint,
        WIDTH=game.fields.width,
        ANY_CHECKPOINT=automatic,
    )
    # Compiled by themselves, the rules give errors that are about them and not about this kernel.
    _ = [rule.compiled for rule in (model.step, model.fold) if game.edition]
    try:
        while (status := kernel.run("Finding states", None, job, work)) != _FINISHED:
            if status == _FAULT:
                raise fault_at(model, work.state)
            work = _with_more_room(model, work, len(roots))
    except (TooLarge, MemoryError) as error:
        raise outgrown(model, work.states.keys[: work.counts[_NODES]], error) from None
    except Exception as error:
        raise crash_at(model, work.state, error) from None
    nodes, edges, _, kinds = work.counts.tolist()
    mover, first, target, kind = work.links
    links = Links(mover[:nodes], first[: nodes + 1], target[:edges], kind[:edges])
    unordered = replace(
        Graph.unordered(
            model, links, kinds_from(work.tags.keys[:kinds], model.seats), work.states.keys[:nodes]
        ),
        checkpoint=work.checkpoint[:nodes],
        roots=np.arange(len(roots)),
    )
    del work
    if automatic and len(known) == 0:
        unordered.checkpoint[links.target[unordered.kinds.has(END_OF_TURN)[links.kind]]] = True
    graph = in_solving_order(unordered)[0]
    if automatic and len(known) == 0:
        graph.checkpoint[graph.feedback] = True
        graph.checkpoint[graph.leaves] = False
    return graph


def whole_game(model: Model) -> Graph:
    require_room(model, model.game.size(model.rules))
    return explore(model, model.opening()[None])


def from_position(model: Model, state: Ints, known: Ints | None = None) -> Graph:
    """Like `explore` for one root, but with the root too in canonical form."""
    if known is None:
        require_room(model, model.game.size(model.rules))
    folded = state.copy()
    seat = int(model.fold(model.rules, folded))
    return replace(explore(model, folded[None], known), root_seat=seat)


def _blank_work(width: int) -> _Work:
    def blank(dtype: type, size: int = _FIRST_ROOM) -> Ints:
        return np.zeros(size, dtype)

    return _Work(
        counts=blank(np.int64, 4),
        links=Links(blank(np.int8), blank(np.uint32), blank(np.uint32), blank(np.uint16)),
        checkpoint=np.zeros(_FIRST_ROOM, np.bool_),
        states=indexed(blank(np.int64), 0, 0),
        tags=indexed(blank(np.int64, MOST_KINDS), 0, 0),
        waiting_edge=blank(np.uint32),
        waiting_key=blank(np.int64),
        state=blank(np.int32, width),
        moves=blank_moves(width),
        move_key=blank(np.int64, MOST_MOVES),
        move_tag=blank(np.int64, MOST_MOVES),
    )


def _with_more_room(model: Model, work: _Work, roots: int) -> _Work:
    nodes, edges, waiting, kinds = work.counts.tolist()
    require_room(model, nodes, edges)
    if kinds + 2 * MOST_MOVES > MOST_KINDS:
        raise TooLarge(f"{model.game.name} has too many different chances: use simpler weights")

    def room(array: Ints, used: int) -> Ints:
        if used + 2 * MOST_MOVES <= len(array):
            return array
        # Untouched pages cost nothing, so grow boldly while the array is small.
        larger = np.zeros(len(array) * (8 if len(array) < 1 << 20 else 2), array.dtype)
        larger[: used + 1] = array[: used + 1]
        return larger

    mover, first, target, kind = work.links
    keys = room(work.states.keys, nodes)
    return work._replace(
        links=Links(room(mover, nodes), room(first, nodes), room(target, edges), room(kind, edges)),
        checkpoint=room(work.checkpoint, nodes),  # type: ignore[arg-type]
        states=work.states if keys is work.states.keys else indexed(keys, roots, nodes),
        waiting_edge=room(work.waiting_edge, waiting),
        waiting_key=room(work.waiting_key, waiting),
    )


@Kernel
def _explore(job: _Job, work: _Work, pulse: Ints) -> int:
    counts, rules = work.counts, borrowed(job.rules, len(job.rules))
    state, moves = borrowed(work.state, WIDTH), borrowed(work.moves, WIDTH)
    while _has_room(work) and not pulse[STOP]:
        node = pulse[DONE] = counts[_NODES]
        is_root = node < len(job.roots)
        if not is_root and counts[_WAITING] == 0:
            return _FINISHED
        edge, key, cell = 0, 0, 0
        if is_root:
            key = _load_root(FOLD, job, work, node)
            if key == OUT_OF_RANGE:
                return _FAULT
        else:
            counts[_WAITING] -= 1
            edge, key = work.waiting_edge[counts[_WAITING]], work.waiting_key[counts[_WAITING]]

        for skipped in range(_LONGEST_SKIP + 1):
            if not is_root:
                cell = cell_of(work.states, key)
                if work.states.cells[cell] != ABSENT:
                    break
                unpack(job.codec, key, state)
            checkpoint = not is_root and IS_CHECKPOINT(rules, state)
            moves[COUNT] = 0
            is_known = (checkpoint or (ANY_CHECKPOINT and not is_root)) and _is_known(job, key)
            checkpoint |= is_known
            mover = NOBODY if is_known else STEP(rules, state, moves)
            listed = _list_edges(FOLD, job, work, rules, moves, mover)
            if listed < 0:
                return _FAULT
            may_skip = not (is_root or checkpoint or skipped == _LONGEST_SKIP)
            if listed == 1 and may_skip and _extend(job, work, edge):
                key = work.move_key[0]
                continue
            if is_root and mover == NOBODY:
                # Its payoffs are read from its key, and must be in the root's own seat numbers.
                key = pack(job.codec, state)
            _add_node(work, key, mover, checkpoint, listed)
            if not is_root:
                work.states.cells[cell] = node
            break
        if not is_root:
            work.links.target[edge] = work.states.cells[cell]
    return _NEEDS_ROOM


@helper
def _has_room(work: _Work) -> bool:
    return (
        work.counts[_NODES] + 2 < len(work.states.keys)
        and work.counts[_EDGES] + MOST_MOVES < len(work.links.target)
        and work.counts[_WAITING] + MOST_MOVES < len(work.waiting_key)
        and work.counts[_KINDS] + MOST_MOVES + _LONGEST_SKIP < MOST_KINDS
    )


@helper
def _load_root(fold: Fold, job: _Job, work: _Work, root: int) -> int:
    """Make a root the current state, and return the key of its canonical form."""
    folded = work.moves[1]
    for slot in range(len(folded)):
        work.state[slot] = folded[slot] = job.roots[root, slot]
    fold(job.rules, folded)
    return pack(job.codec, folded)


@helper
def _is_known(job: _Job, key: int) -> bool:
    low, high = 0, len(job.known)
    while low < high:
        middle = (low + high) >> 1
        if job.known[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low < len(job.known) and job.known[low] == key


@helper
def _list_edges(fold: Fold, job: _Job, work: _Work, rules: Ints, moves: Ints, mover: int) -> int:
    """Turn the step's moves into keys and tags, merging outcomes that are alike.

    Returns how many there are, or -1 if the step broke the contract.
    """
    if mover == NOBODY:
        return 0
    listed, total = 0, 0
    is_roll = mover == CHANCE and moves[COUNT] > 1
    for row in range(1, moves[COUNT] + 1):
        after = moves[row]
        turn = int(fold(rules, after))
        key = pack(job.codec, after)
        total += int(after[WEIGHT])
        if key == OUT_OF_RANGE or after[WEIGHT] < 1 or total > WEIGHT_MASK:
            return -1
        if not (0 <= turn < job.seats and 0 <= after[EVENTS] < 1 << job.events):
            return -1
        if mover != CHANCE and not (0 <= after[LABEL] < job.actions and after[WEIGHT] == 1):
            return -1
        tag = int(after[EVENTS]) | is_roll << A_ROLL | turn << TURN_AT
        place = _twin(work, listed, key, tag) if mover == CHANCE else listed
        if place == listed:
            work.move_key[place], work.move_tag[place] = key, tag
            listed += 1
        work.move_tag[place] += np.int64(after[WEIGHT if mover == CHANCE else LABEL]) << WEIGHT_AT
    for place in range(listed):
        work.move_tag[place] |= total << TOTAL_AT
    return listed if listed > 0 and CHANCE <= mover < job.seats else -1


@helper
def _twin(work: _Work, listed: int, key: int, tag: int) -> int:
    for place in range(listed):
        if work.move_key[place] == key and work.move_tag[place] & ((1 << WEIGHT_AT) - 1) == tag:
            return place
    return listed


@helper
def _extend(job: _Job, work: _Work, edge: int) -> bool:
    """Make the one listed move part of `edge`, unless an event would then be counted only once."""
    tag, forced = work.tags.keys[work.links.kind[edge]], work.move_tag[0]
    if tag & forced & EVENT_MASK:
        return False
    turn = ((tag >> TURN_AT & TURN_MASK) + (forced >> TURN_AT & TURN_MASK)) % job.seats
    tag = tag & ~(TURN_MASK << TURN_AT) | turn << TURN_AT | forced & EVENT_MASK
    work.links.kind[edge] = _kind_of(work, tag)
    return True


@helper
def _kind_of(work: _Work, tag: int) -> int:
    cell = cell_of(work.tags, tag)
    if work.tags.cells[cell] == ABSENT:
        work.tags.keys[work.counts[_KINDS]] = tag
        work.tags.cells[cell] = work.counts[_KINDS]
        work.counts[_KINDS] += 1
    return work.tags.cells[cell]


@helper
def _add_node(work: _Work, key: int, mover: int, checkpoint: bool, listed: int) -> None:
    node, edge, waiting = work.counts[_NODES], work.counts[_EDGES], work.counts[_WAITING]
    work.states.keys[node] = key
    work.links.mover[node] = mover
    work.checkpoint[node] = checkpoint
    work.links.first[node + 1] = edge + listed
    for place in range(listed):
        work.links.kind[edge + place] = _kind_of(work, work.move_tag[place])
        work.waiting_edge[waiting + place] = edge + place
        work.waiting_key[waiting + place] = work.move_key[place]
    work.counts[_NODES] += 1
    work.counts[_EDGES] += listed
    work.counts[_WAITING] += listed
