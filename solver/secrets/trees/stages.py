"""A stage: the part of a turn in which secrets matter, from a state that both seats know.

A *worth* has a number for each exit: what it means to seat 0, and with the other sign to seat 1.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.runtime.alignment import aligned_zeros
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.threads import share_out, thread_count
from oddsmith.solver.secrets.trees import flattening as flat
from oddsmith.solver.secrets.trees import walks
from oddsmith.solver.secrets.trees.nodes import Exit, Node
from oddsmith.solver.secrets.trees.walks import Job, Tasks

_WORTH_THREADS, _TASKS = 60_000, 48
"""In rows; and about how many tasks a tree is split into."""


class Branch(NamedTuple):
    """This is a part of the tree to walk, with the other seat's range there.

    The tables of such a walk begin at its address.
    """

    node: Node
    scale: int
    against: Floats
    """By place in the table."""


class Stage:
    """A stage can walk its tree, with any tables and any worth."""

    def __init__(self, state: int, first_seat: int, root: Node, exits: Iterable[Exit]) -> None:
        self.state, self.first_seat, self.root, self.exits = state, first_seat, root, [*exits]

    @functools.cached_property
    def flat(self) -> flat.Flat:
        return flat.Flat(self.root, self.first_seat)

    @functools.cached_property
    def nodes(self) -> list[Node]:
        """Each comes before its children."""
        return self.root.below()

    @functools.cached_property
    def choosers(self) -> set[int]:
        """These are the seats that ever have several options."""
        return {node.mover for node in self.nodes if node.actions[1:]}

    @functools.cached_property
    def decisions(self) -> int:
        """This counts the decisions that a seat can tell apart."""
        paths, total = {self.root: 1}, 0
        for node in self.nodes:
            if node.actions[1:]:
                total += paths[node] * int(np.count_nonzero(node.even.sum(axis=0)))
            for edge in node.edges:
                more = paths[node] * (len(node.boards.ways) if node.boards else 1)
                paths[edge.child] = paths.get(edge.child, 0) + more
        return total

    def blank(self, precision: Any) -> Floats:
        """Return a table in which every holding takes each of its options as often."""
        return aligned_zeros((max(1, self.root.size), LANES), precision)

    def payoffs(self, worth: Floats, precision: Any) -> Floats:
        """Return the payoffs of the ends, as a walk reads them."""
        (cells, exits, chances), rows = self.flat.ends, self.flat.payoff_rows
        own = (1 - 2 * self.first_seat) * chances * worth[exits]
        found = np.bincount(cells.ravel(), np.concatenate([own, -own]), rows * LANES)
        aligned = aligned_zeros((rows, LANES), precision)
        aligned[:] = found.reshape(rows, LANES)
        return aligned

    def job(self, mode: int, seat: int, payoffs: Floats, table: Floats) -> Job:
        """Return a job in which all the tables are one."""
        even = self.flat.even.astype(payoffs.dtype)
        return Job(mode, seat ^ self.first_seat, 1.0, 0.0, 0.0, payoffs, even, table, table, table)

    def best_response(
        self, seat: int, table: Floats, worth: Floats, adopted: Floats | None = None
    ) -> float:
        """Return the worth of a seat's best response to a table. It may be `adopted` in another."""
        job = self.job(walks.RESPOND, seat, self.payoffs(worth, np.float64), table)
        if adopted is not None:
            job = job._replace(mode=walks.ADOPT, out=adopted)
        return (1 - 2 * seat) * float(Walker(self, np.float64).walk(job)[0])

    def without_noise(
        self, table: Floats, rarest: float, branches: Sequence[Branch | None] = (None, None)
    ) -> Floats:
        """Return a table with no rare actions, and no weights where a holding then never comes."""
        found, walker = self.blank(table.dtype), Walker(self, np.float64)
        payoffs = self.payoffs(np.zeros(len(self.exits)), np.float64)
        for seat, branch in enumerate(branches):
            job = self.job(walks.RESPOND, seat, payoffs, table)
            walker.walk(job._replace(weight=1.0, rarest=rarest, out=found), branch)
        return found

    def flow(self, first: Floats, second: Floats) -> Floats:
        """Return the chance of each exit, where each seat plays by a table of its own."""
        masses = aligned_zeros((self.flat.payoff_rows, LANES), np.float64)
        precision = np.result_type(first, second)
        tables = [table.astype(precision, copy=False) for table in (first, second)]
        job = self.job(walks.FLOW, self.first_seat, masses, tables[self.first_seat])
        Walker(self, np.float64, threads=1).walk(job._replace(theirs=tables[1 - self.first_seat]))
        cells, exits, chances = self.flat.ends
        found = np.bincount(exits, chances * masses.ravel()[cells[0]], len(self.exits))
        return found / found.sum()

    @functools.cached_property
    def _room(self) -> tuple[int, int, int]:
        """This is the most rows that a range takes, and that a walk does; and the most nodes."""
        nodes, edges = self.flat.tree[:2]
        scale = max(1, edges[:, flat.SCALE].max(initial=0))
        rows, depths = dict[Node, int](), dict[Node, int]()
        for node in reversed(self.nodes):
            children = [edge.child for edge in node.edges]
            own = (2 + len(node.actions)) * max(map(node.places, range(2)))
            rows[node] = own * (scale if node.under else 1) + max(
                (rows[child] for child in children), default=0
            )
            depths[node] = 1 + max((depths[child] for child in children), default=0)
        width = max(scale, nodes[:, flat.PLACES : flat.PLACES + 2].max())
        return int(width), int(rows[self.root] + 2 * width), depths[self.root]

    @functools.cached_property
    def _task_count(self) -> int:
        nodes, edges = (rows.tolist() for rows in self.flat.tree[:2])

        @functools.cache
        def count(node: int, scale: int) -> int:
            own = nodes[node]
            if scale > 1 or own[flat.SIZE] <= self.root.size // _TASKS:
                return 1
            below = edges[own[flat.FIRST_EDGE] : own[flat.END_EDGE]]
            return sum(count(edge[flat.CHILD], max(scale, edge[flat.SCALE])) for edge in below)

        return 1 + count(0, 1)


class Walker:
    """A walker has the room for one walk at a time over a stage, on all threads if that pays."""

    def __init__(self, stage: Stage, precision: Any, threads: int = 0) -> None:
        self._stage, (width, rows, depth) = stage, stage._room
        self._is_split = stage.root.size > _WORTH_THREADS and threads != 1
        count = stage._task_count if self._is_split else 1
        ranges, values = (aligned_zeros((count * width, LANES), precision) for _ in range(2))
        starts, counts = np.zeros((count, 3), np.int64), np.zeros(2, np.int64)
        self._tasks = Tasks(stage.root.size // _TASKS, starts, width, ranges, values, counts)
        self._scratches = [
            (
                aligned_zeros((rows, LANES), precision),
                aligned_zeros((depth, walks.FRAME), np.int64),
            )
            for _ in range(thread_count() if self._is_split else 1)
        ]
        self._compiled: dict[Any, Any] = {}

    def walk(self, job: Job, branch: Branch | None = None) -> Floats:
        """Do a job, and return the value of each of its role's places at the root."""
        tasks, tree, scratches = self._tasks, self._stage.flat.tree, self._scratches
        node, scale, against = branch or (self._stage.root, 1, [1])
        ranges, values = (rows[: tasks.width].reshape(-1) for rows in (tasks.ranges, tasks.values))
        tasks.starts[0], tasks.counts[:] = (self._stage.flat.numbers[node], 0, scale), 1
        ranges[: len(against)], ranges[len(against) :], values[0] = against, 0, 1
        # Working out the arguments' types takes longer than a small walk does.
        if not (walk := self._compiled.get(job.theirs.dtype)):
            walk = walks.walk.compiled_for(tree, job, tasks, walks.WHOLE, *scratches[0])
            self._compiled[job.theirs.dtype] = walk
        if self._is_split and not branch:
            walk(tree, job, tasks, walks.SPLIT_UP, *scratches[0])
            share_out(scratches, lambda _, own: walk(tree, job, tasks, walks.TASKS, *own))
            walk(tree, job, tasks, walks.JOIN, *scratches[0])
        else:
            walk(tree, job, tasks, walks.WHOLE, *scratches[0])
        return values.astype(float)

    def by_action(self, node: Node, scale: int) -> Floats:
        """Return the values of each action, after a walk from a decision of its own role."""
        first, rows = 2 * self._tasks.width, node.places(node.mover) * scale
        block = self._scratches[0][0][first : first + len(node.actions) * rows]
        return block.reshape(len(node.actions), -1).astype(float)
