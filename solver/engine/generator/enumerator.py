"""The kernel that lists states, by running the game's step.

A node's edges are written when it is created, with their targets still unknown. Each waits on a
stack with the key it leads to. Taking the newest first keeps related states close in memory.

Which nodes and edges there are does not depend on the order of the work; only their numbers do.
"""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.generator.workspace import (
    BATCH,
    EDGE,
    EDGE_LIMIT,
    EDGE_MARGIN,
    NODE,
    NODE_LIMIT,
    NODE_MARGIN,
    PAUSE,
    WAITING,
    Found,
    Scratch,
)
from oddsmith.solver.engine.graph.keys import (
    ABSENT,
    OUT_OF_RANGE,
    add_key,
    home_of,
    load_key,
    look_up,
    pack,
    unpack,
)
from oddsmith.solver.engine.graph.links import (
    A_ROLL,
    EVENT_MASK,
    GAIN_AT,
    MOST_KINDS,
    TOTAL_AT,
    TURN_AT,
    TURN_MASK,
    WEIGHT_AT,
    WEIGHT_MASK,
    kind_with,
)
from oddsmith.solver.engine.model.codec import Packing
from oddsmith.solver.engine.model.successors import Canonicalise, Step, is_a_roll, pass_the_start
from oddsmith.solver.language.rules.moves import (
    CHANCE,
    COUNT,
    END_OF_TURN,
    EVENTS,
    GAIN,
    LABEL,
    NOBODY,
    SAME_ROLL,
    WEIGHT,
)
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import borrowed, prefetch, read_shared
from oddsmith.solver.runtime.progress import DONE, STOP

# Forced moves can go round in a circle, so a long run of them gets a node after all.
_LONGEST_SKIP = 32
_LOOK_UP_EVERY = 128
"""So many batches, to see whether to pause."""
_KEY, _TAG, _GAIN, _ROUTE = 0, 1, 2, 1
_ONE_SKIP = 1 << 32
"""A route is the number of an edge, plus this for each forced move that it has skipped."""


class Job(NamedTuple):
    """A job says where the enumerator starts, and where it stops."""

    rules: Ints
    codec: Packing
    seats: int
    actions: int
    events: int
    roots: Ints
    known: Ints
    any_may_be_known: bool
    """If not, only checkpoints are looked for among the known keys."""
    limits: Ints
    passes_starts: bool
    """Whether a move to the start of a turn can go straight on to its first roll."""


@Kernel
def list_states(
    step: Step,
    canonicalise: Canonicalise,
    is_checkpoint: Canonicalise,
    job: Job,
    found: Found,
    scratch: Scratch,
    pulse: Ints,
) -> bool:
    """Go on until this thread or another runs out of work or room.

    Returns False at a fault, or at a number that the codec has no room for. That state is then on
    the scratch space, and its edge waits again.
    """
    counts, rules = scratch.counts, borrowed(job.rules, len(job.rules))
    state, moves = (
        borrowed(scratch.state, len(scratch.state)),
        borrowed(scratch.moves, len(scratch.state)),
    )
    batches = left = 0
    while True:
        if left == 0:
            batches += 1
            if not _has_room(found, scratch) or (
                batches % _LOOK_UP_EVERY == 0 and _told_to_pause(found, scratch, pulse)
            ):
                break
            left = 1 if counts[NODE] < len(job.roots) else _take_batch(found, scratch)
            if left == 0:
                break
        left -= 1
        is_root, node, cell = counts[NODE] < len(job.roots), ABSENT, 0
        route, key = scratch.batch[left, _ROUTE], scratch.batch[left, _KEY]
        if is_root:
            key = _load_root(canonicalise, job, scratch, counts[NODE])
            if key == OUT_OF_RANGE:
                return False
        else:
            node, cell = look_up(found.states, key)
            if node != ABSENT:
                found.links.target[np.uint32(route)] = node
                continue
            unpack(job.codec, key, state)

        checkpoint = not is_root and is_checkpoint(rules, state) != 0
        is_known = (checkpoint or (job.any_may_be_known and not is_root)) and _is_known(job, key)
        checkpoint |= is_known
        moves[COUNT] = 0
        mover = NOBODY if is_known else step(rules, state, moves)
        if not (is_root or is_known) and len(job.limits) and _is_beyond(job, state):
            mover, checkpoint = NOBODY, False
        listed = _list_edges(step, canonicalise, job, found, scratch, rules, moves, mover)
        if listed < 0:
            _put_back(scratch, 0 if is_root else left + 1)
            found.counts[PAUSE] = 1
            return False

        if is_root:
            # Where the game is over, payoffs are read from the key, in the root's own seats.
            node = counts[NODE]
            found.states.keys[node] = pack(job.codec, state) if mover == NOBODY else key
        else:
            if listed == 1 and not checkpoint:
                if _skip(job, found, scratch, route):
                    continue
                # Filed under another key, so that it stops no edge that could skip it.
                key = ~key
                node, cell = look_up(found.states, key)
            if node == ABSENT:
                node = add_key(found.states, key, counts[NODE], cell)
            found.links.target[np.uint32(route)] = node
        if node == counts[NODE]:
            _add_node(found, scratch, mover, checkpoint, listed)
    found.counts[PAUSE] = 1
    return True


@helper
def _has_room(found: Found, scratch: Scratch) -> bool:
    return (
        scratch.counts[NODE] + NODE_MARGIN < scratch.counts[NODE_LIMIT]
        and scratch.counts[EDGE] + EDGE_MARGIN < scratch.counts[EDGE_LIMIT]
        and scratch.counts[WAITING] + EDGE_MARGIN < len(scratch.waiting)
        and found.tags.taken[0] <= MOST_KINDS
    )


@helper
def _told_to_pause(found: Found, scratch: Scratch, pulse: Ints) -> bool:
    pulse[DONE] = scratch.counts[NODE]
    return pulse[STOP] + read_shared(found.counts, PAUSE) > 0


@helper
def _take_batch(found: Found, scratch: Scratch) -> int:
    """Take edges off the stack, and start to load what they need. Returns how many."""
    size = min(BATCH, scratch.counts[WAITING])
    bottom = scratch.counts[WAITING] = scratch.counts[WAITING] - size
    for place in range(size):
        key = scratch.batch[place, _KEY] = scratch.waiting[bottom + place, _KEY]
        scratch.batch[place, _ROUTE] = scratch.waiting[bottom + place, _ROUTE]
        load_key(found.states, key)
    return size


@helper
def _put_back(scratch: Scratch, size: int) -> None:
    for place in range(size):
        top = scratch.counts[WAITING] + place
        scratch.waiting[top, _KEY] = scratch.batch[place, _KEY]
        scratch.waiting[top, _ROUTE] = scratch.batch[place, _ROUTE]
    scratch.counts[WAITING] += size


@helper
def _is_beyond(job: Job, state: Ints) -> bool:
    is_beyond = False
    for cell in job.codec.cells:
        is_beyond |= abs(state[cell]) > job.limits[cell]
    return is_beyond


@helper
def _load_root(canonicalise: Canonicalise, job: Job, scratch: Scratch, root: int) -> int:
    """Make a root the current state, and return the key of its canonical form."""
    canonical = scratch.moves[1]
    for slot in range(len(canonical)):
        scratch.state[slot] = canonical[slot] = job.roots[root, slot]
    canonicalise(job.rules, canonical)
    return pack(job.codec, canonical)


@helper
def _is_known(job: Job, key: int) -> bool:
    low, high = 0, len(job.known)
    while low < high:
        middle = (low + high) >> 1
        if job.known[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low < len(job.known) and job.known[low] == key


@helper
def _list_edges(
    step: Step,
    canonicalise: Canonicalise,
    job: Job,
    found: Found,
    scratch: Scratch,
    rules: Ints,
    moves: Ints,
    mover: int,
) -> int:
    """Turn the step's moves into keys and tags, merging outcomes that are alike.

    Returns how many there are, or -1 if the step broke the contract.
    """
    if mover == NOBODY:
        return 0
    listed = total = met = 0
    is_roll, onward = is_a_roll(mover, moves), borrowed(scratch.onward, moves.shape[1])
    for row in range(1, moves[COUNT] + 1):
        after = moves[row]
        if job.passes_starts:
            pass_the_start(step, rules, after, onward)
        turn = int(canonicalise(rules, after))
        key = pack(job.codec, after)
        total += int(after[WEIGHT])
        if key == OUT_OF_RANGE or after[WEIGHT] < 1 or total > WEIGHT_MASK:
            return -1
        events, gain = int(after[EVENTS]) & ~(1 << SAME_ROLL), int(after[GAIN])
        if not (0 <= turn < job.seats and 0 <= events < 1 << job.events):
            return -1
        if mover != CHANCE and not (0 <= after[LABEL] < job.actions and after[WEIGHT] == 1):
            return -1
        tag = events | is_roll << A_ROLL | turn << TURN_AT
        home = home_of(found.states, key)
        prefetch(found.states.cells, home)
        # One bit for each key met, which mostly shows at once that a key has no twin.
        bit = 1 << (home & 31)
        place = _twin(scratch, listed, key, tag, gain) if mover == CHANCE and met & bit else listed
        met |= bit
        if place == listed:
            scratch.listed[place, _KEY], scratch.listed[place, _TAG] = key, tag
            scratch.listed[place, _GAIN] = gain
            listed += 1
        scratch.listed[place, _TAG] += (
            np.int64(after[WEIGHT if mover == CHANCE else LABEL]) << WEIGHT_AT
        )
    for each in range(listed):
        scratch.listed[each, _TAG] |= total << TOTAL_AT
    return listed if listed > 0 and CHANCE <= mover < job.seats else -1


@helper
def _twin(scratch: Scratch, listed: int, key: int, tag: int, gain: int) -> int:
    for place in range(listed):
        if (
            scratch.listed[place, _KEY] == key
            and scratch.listed[place, _TAG] & ((1 << WEIGHT_AT) - 1) == tag
            and scratch.listed[place, _GAIN] == gain
        ):
            return place
    return listed


@helper
def _skip(job: Job, found: Found, scratch: Scratch, route: int) -> bool:
    """Make the one listed move part of an edge, if each event then counts, and in its own turn."""
    edge, top = np.uint32(route), scratch.counts[WAITING]
    tag, forced = found.tags.known.keys[found.links.kind[edge]], scratch.listed[0, _TAG]
    gain, more = 0, scratch.listed[0, _GAIN]
    if tag < 0:
        gain, tag = int(np.int32(~tag >> GAIN_AT)), found.tags.known.keys[~tag % MOST_KINDS]
    if tag & forced & EVENT_MASK or (gain and more) or route >= _LONGEST_SKIP * _ONE_SKIP:
        return False
    if tag >> END_OF_TURN & 1 and (more or forced & EVENT_MASK):
        return False
    if more or forced & ((1 << WEIGHT_AT) - 1):
        turn = (tag >> TURN_AT & TURN_MASK) + (forced >> TURN_AT & TURN_MASK)
        turn -= job.seats * (turn >= job.seats)
        tag = tag & ~(TURN_MASK << TURN_AT) | turn << TURN_AT | forced & EVENT_MASK
        found.links.kind[edge] = kind_with(found.tags, tag, gain + more)
    scratch.waiting[top, _KEY], scratch.waiting[top, _ROUTE] = (
        scratch.listed[0, _KEY],
        route + _ONE_SKIP,
    )
    scratch.counts[WAITING] += 1
    return True


@helper
def _add_node(found: Found, scratch: Scratch, mover: int, checkpoint: bool, listed: int) -> None:
    node, edge, top = scratch.counts[NODE], scratch.counts[EDGE], scratch.counts[WAITING]
    found.links.mover[node] = mover
    found.checkpoint[node] = checkpoint
    found.links.first[node] = edge
    found.links.first[node + 1] = edge + listed
    for place in range(listed):
        kind = kind_with(found.tags, scratch.listed[place, _TAG], scratch.listed[place, _GAIN])
        found.links.kind[edge + place] = kind
        scratch.waiting[top + place, _ROUTE] = edge + place
        scratch.waiting[top + place, _KEY] = scratch.listed[place, _KEY]
    scratch.counts[NODE] = node + 1
    scratch.counts[EDGE] = edge + listed
    scratch.counts[WAITING] = top + listed
