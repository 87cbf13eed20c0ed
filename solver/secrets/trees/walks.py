"""The one compiled walk over a turn's tree: for learning, for best responses and for chances.

It carries the other role's range down, and skips whatever that never reaches. It brings up each of
its own holdings' values, times the chance of all that it does not decide. For threads, the top of
the tree is walked twice: to list the branches below as tasks, and to join their values.
"""

from typing import NamedTuple

from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.intrinsics import borrowed, take_number
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.secrets.trees import steps
from oddsmith.solver.secrets.trees.flattening import (
    ACTION,
    ACTIONS,
    BRANCH,
    CHILD,
    COUNT,
    EDGE,
    END_EDGE,
    END_LINK,
    EVEN,
    FIRST_EDGE,
    FIRST_LINK,
    KIND,
    NODE,
    PAIRS,
    PAYOFFS,
    PLACES,
    SAME,
    SCALE,
    SIZE,
    SKIP,
    STEP,
    Tree,
)

LEARN, RESPOND, ADOPT, FLOW = range(4)
"""The modes. The last carries its own range down too, and adds up chances in place of payoffs."""
WHOLE, SPLIT_UP, TASKS, JOIN = range(4)
"""The phases."""
NEXT, LISTED = range(2)
FRAME = 8
Frame = tuple[int, int, int, int, int, int]
"""A node, its address and its scale; and the rows of its range, of its values and of its block."""


class Job(NamedTuple):
    """This is what a walk is to do."""

    mode: int
    role: int
    discount: float
    """On its regrets."""
    weight: float
    """With which the other role's play is added to `out`."""
    rarest: float
    """The other role takes no action that has less of its weight."""
    payoffs: Floats
    even: Floats
    theirs: Floats
    mine: Floats
    """Its regrets, or in a flow its strategy."""
    out: Floats


class Tasks(NamedTuple):
    """These are branches to walk. The first is the whole tree."""

    largest: int
    """In rows. A block of boards is a task whatever its size."""
    starts: Ints
    """A node, its address and its scale."""
    width: int
    ranges: Floats
    values: Floats
    """Both have `width` rows for each task."""
    counts: Ints


@Kernel
def walk(tree: Tree, job: Job, tasks: Tasks, phase: int, scratch: Floats, frames: Ints) -> None:
    """Walk the whole tree, its top, or each task that no other thread has taken."""
    # Rows of a known length save a multiplication at each step.
    tree = Tree(
        borrowed(tree.nodes, NODE),
        borrowed(tree.edges, EDGE),
        borrowed(tree.links, 2),
        tree.factors,
    )
    scratch, frames = borrowed(scratch, LANES), borrowed(frames, FRAME)
    job = Job(
        job.mode,
        job.role,
        job.discount,
        job.weight,
        job.rarest,
        borrowed(job.payoffs, LANES),
        borrowed(job.even, LANES),
        borrowed(job.theirs, LANES),
        borrowed(job.mine, LANES),
        borrowed(job.out, LANES),
    )
    task = take_number(tasks.counts, NEXT) if phase == TASKS else 0
    while task < tasks.counts[LISTED]:
        width, first = tasks.width, task * tasks.width
        steps.clear(scratch, 0, 2 * width)
        steps.add_rows(tasks.ranges, first, scratch, 0, width)
        if job.mode == FLOW:
            steps.add_rows(tasks.values, first, scratch, width, width)
        node, address, scale = tasks.starts[task, 0], tasks.starts[task, 1], tasks.starts[task, 2]
        root = node, address, scale, 0, width, 2 * width
        _walk(tree, job, tasks, phase, scratch, frames, root)
        steps.clear(tasks.values, first, width)
        steps.add_rows(scratch, width, tasks.values, first, width)
        if phase != TASKS:
            break
        task = take_number(tasks.counts, NEXT)


@helper
def _walk(
    tree: Tree,
    job: Job,
    tasks: Tasks,
    phase: int,
    scratch: Floats,
    frames: Ints,
    at: Frame,
) -> None:
    nodes, depth, listed, edge = tree.nodes, 0, 1, -1
    while depth >= 0:
        node = at[0]
        if edge < 0:
            _enter(tree, job, phase, scratch, at)
            edge = nodes[node, FIRST_EDGE]
        if edge == nodes[node, END_EDGE]:
            if nodes[node, KIND] == job.role and job.mode != FLOW and phase != SPLIT_UP:
                _decide(tree, job, scratch, at)
            depth, got = depth - 1, at[4]
            if depth >= 0:
                at, edge = _popped(frames, depth)
                _bring_up(tree, job, scratch, at, edge, got)
                edge += 1
            continue
        below = _descend(tree, job, scratch, at, edge)
        if nodes[below[0], KIND] > BRANCH:
            _settle(tree, job, scratch, below)
        elif _is_reached(tree, job, scratch, below):
            if phase in (WHOLE, TASKS) or (below[2] == 1 and nodes[below[0], SIZE] > tasks.largest):
                _push(frames, depth, at, edge)
                at, edge, depth = below, -1, depth + 1
                continue
            _hand_over(tree, job, tasks, phase, scratch, below, listed)
            listed += 1
        _bring_up(tree, job, scratch, at, edge, below[4])
        edge += 1
    if phase == SPLIT_UP:
        tasks.counts[NEXT], tasks.counts[LISTED] = 1, listed


@helper
def _push(frames: Ints, depth: int, at: Frame, edge: int) -> None:
    frames[depth, 0], frames[depth, 1], frames[depth, 2] = at[:3]
    frames[depth, 3], frames[depth, 4], frames[depth, 5] = at[3:]
    frames[depth, 6] = edge


@helper
def _popped(frames: Ints, depth: int) -> tuple[Frame, int]:
    own = frames[depth]
    return (own[0], own[1], own[2], own[3], own[4], own[5]), own[6]


@helper
def _places(tree: Tree, at: Frame, role: int) -> int:
    return tree.nodes[at[0], PLACES + role] * at[2]


@helper
def _rows(tree: Tree, at: Frame, role: int) -> steps.Rows:
    own = tree.nodes[at[0]]
    return at[1], own[ACTIONS], _places(tree, at, role), own[EVEN], own[STEP]


@helper
def _enter(tree: Tree, job: Job, phase: int, scratch: Floats, at: Frame) -> None:
    kind, (_, _, _, held, got, block) = tree.nodes[at[0], KIND], at
    if kind > BRANCH:
        _settle(tree, job, scratch, at)
    elif kind == job.role and job.mode != FLOW:
        steps.clear(scratch, block, tree.nodes[at[0], ACTIONS] * _places(tree, at, kind))
    elif kind == job.role:
        steps.divide(job.mine, _rows(tree, at, kind), job.even, 0.0, scratch, got, block)
    elif kind != BRANCH:
        steps.divide(job.theirs, _rows(tree, at, kind), job.even, job.rarest, scratch, held, block)
        if job.weight and phase != SPLIT_UP:
            steps.record(scratch, block, _rows(tree, at, kind), job.weight, job.out)


@helper
def _source(tree: Tree, at: Frame, edge: int, role: int, usual: int) -> int:
    """Return the row of what an edge takes from its node for a role, or gives to it."""
    if tree.nodes[at[0], KIND] != role:
        return usual
    return at[5] + tree.edges[edge, ACTION] * _places(tree, at, role)


@helper
def _links(tree: Tree, edge: int, role: int) -> tuple[int, int]:
    return tree.edges[edge, FIRST_LINK + role], tree.edges[edge, END_LINK + role]


@helper
def _descend(tree: Tree, job: Job, scratch: Floats, at: Frame, edge: int) -> Frame:
    """Return the frame below an edge."""
    (node, address, scale, held, got, block), me, other = at, job.role, 1 - job.role
    kind, child = tree.nodes[node, KIND], tree.edges[edge, CHILD]
    if kind != BRANCH:
        block += tree.nodes[node, ACTIONS] * _places(tree, at, kind)
    held, got = _source(tree, at, edge, other, held), _source(tree, at, edge, me, got)
    address, scale = address + scale * tree.edges[edge, SKIP], max(scale, tree.edges[edge, SCALE])
    if tree.edges[edge, END_LINK + other]:
        places = tree.nodes[child, PLACES + other] * scale
        steps.clear(scratch, block, places)
        steps.carry(tree, _links(tree, edge, other), 1, scratch, held, block)
        held, block = block, block + places
    if tree.edges[edge, END_LINK + me]:
        places = tree.nodes[child, PLACES + me] * scale
        steps.clear(scratch, block, places)
        if job.mode == FLOW:
            steps.carry(tree, _links(tree, edge, me), 1, scratch, got, block)
        got, block = block, block + places
    return child, address, scale, held, got, block


@helper
def _is_reached(tree: Tree, job: Job, scratch: Floats, at: Frame) -> bool:
    if job.mode == FLOW and not steps.total_of(scratch, at[4], _places(tree, at, job.role)):
        return False
    return steps.total_of(scratch, at[3], _places(tree, at, 1 - job.role)) > 0


@helper
def _bring_up(tree: Tree, job: Job, scratch: Floats, at: Frame, edge: int, got: int) -> None:
    """A child whose holdings are its parent's has added its values in the right place already."""
    if tree.edges[edge, END_LINK + job.role] and job.mode != FLOW:
        target = _source(tree, at, edge, job.role, at[4])
        steps.carry(tree, _links(tree, edge, job.role), 0, scratch, got, target)


@helper
def _decide(tree: Tree, job: Job, scratch: Floats, at: Frame) -> None:
    rows, got, block = _rows(tree, at, job.role), at[4], at[5]
    if job.mode == LEARN:
        steps.regret(job.mine, rows, job.even, job.discount, scratch, block, got)
    else:
        steps.take_best(rows, job.even, scratch, block, got, job.mode == ADOPT, job.out)


@helper
def _settle(tree: Tree, job: Job, scratch: Floats, at: Frame) -> None:
    own, held, got, places = tree.nodes[at[0]], at[3], at[4], _places(tree, at, job.role)
    kind, first, others = own[KIND], own[PAYOFFS + job.role], own[COUNT + 1 - job.role]
    if job.mode == FLOW and kind == PAIRS:
        steps.count_pairs(job.payoffs, first, others, places, scratch, held, got)
    elif job.mode == FLOW and kind == SAME:
        total = steps.total_of(scratch, held, _places(tree, at, 1 - job.role))
        job.payoffs[first, 0] += total * steps.total_of(scratch, got, places)
    elif job.mode == FLOW:
        steps.count_ranked(job.payoffs, first, places, scratch, held, got)
    elif kind == PAIRS:
        steps.pay_pairs(job.payoffs, first, others, places, scratch, held, got)
    elif kind == SAME:
        total = steps.total_of(scratch, held, _places(tree, at, 1 - job.role))
        steps.pay_same(job.payoffs[first, 0] * total, places, scratch, got)
    else:
        steps.pay_ranked(job.payoffs, first, places, scratch, held, got)


@helper
def _hand_over(
    tree: Tree, job: Job, tasks: Tasks, phase: int, scratch: Floats, at: Frame, task: int
) -> None:
    first = task * tasks.width
    if phase == JOIN:
        steps.add_rows(tasks.values, first, scratch, at[4], _places(tree, at, job.role))
    else:
        tasks.starts[task, 0], tasks.starts[task, 1], tasks.starts[task, 2] = at[:3]
        steps.clear(tasks.ranges, first, tasks.width)
        steps.add_rows(scratch, at[3], tasks.ranges, first, _places(tree, at, 1 - job.role))
