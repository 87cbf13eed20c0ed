"""The betting round on every common roll, in blocks that threads share out."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oddsmith.solver.runtime.alignment import aligned_zeros
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.threads import share_out, thread_count
from oddsmith.solver.secrets import walks
from oddsmith.solver.secrets.betting import Deal
from oddsmith.solver.secrets.public_tree import PublicState, route_of
from oddsmith.solver.secrets.walks import Dealt, Meeting, Scratch

Tables = Mapping[int, Floats]
"""A table, as `walks` has them, for each block that is in play."""
_WORTH_THREADS = 500_000


@dataclass(frozen=True)
class Blocks:
    """The common rolls, LANES to a block, each with its hands in order of strength."""

    in_play: Sequence[int]
    hand_chance: Floats
    dealt: Dealt
    """For the blocks in play."""
    entry: Ints
    """`entry[roll, hand]`, in the block `roll // LANES`."""

    def by_roll(self, tables: Tables, rows: slice) -> Floats:
        """Some rows of the tables, as `[row, roll, hand]`."""
        whole = np.stack([tables[block][rows] for block in self.in_play], axis=1)
        return whole[:, np.arange(len(self.entry))[:, None] // LANES, self.entry]

    def put(self, tables: Tables, rows: slice, by_roll: Any) -> None:
        """The reverse of `by_roll`."""
        whole = np.zeros((len(by_roll), *self.dealt.hand.shape), np.result_type(by_roll))
        whole[:, np.arange(len(self.entry))[:, None] // LANES, self.entry] = by_roll
        for block, table in tables.items():
            table[rows] = whole[:, block]

    def only(self, roll: int) -> "Blocks":
        """The blocks once this roll is on the table."""
        block = [roll // LANES]
        dealt = Dealt._make(rows[block] for rows in self.dealt)
        dealt.chance[:] = np.arange(dealt.chance.size) % LANES == roll % LANES
        return replace(self, in_play=block, dealt=dealt)


def in_blocks(by_roll: Any) -> Any:
    by_lane = by_roll.reshape(-1, LANES, by_roll.shape[1]).transpose(0, 2, 1)
    return np.ascontiguousarray(by_lane).reshape(len(by_lane), -1)


@functools.cache
def blocks_of(deal: Deal) -> Blocks:
    rolls, hands = deal.scores.shape
    padding = -rolls % LANES
    scores = np.pad(deal.scores, ((0, padding), (0, 0)))
    order = np.argsort(scores, axis=1, kind="stable")
    tied = np.diff(np.sort(scores, axis=1), axis=1, prepend=-1) == 0
    chance = np.pad(deal.roll_ways / deal.roll_ways.sum(), (0, padding))

    return Blocks(
        in_play=range(len(scores) // LANES),
        hand_chance=deal.hand_ways / deal.hand_ways.sum(),
        dealt=Dealt(
            hand=in_blocks(order.astype(np.uint32)),
            chance=in_blocks(np.repeat(chance[:, None], hands, axis=1)),
            entry=np.tile(np.arange(hands * LANES, dtype=np.uint32), (len(scores) // LANES, 1)),
            ties=in_blocks(np.where(tied, np.inf, 0).astype(np.float32)),
            places=np.full(len(scores) // LANES, hands),
        ),
        entry=np.argsort(order[:rolls], axis=1) * LANES + np.arange(rolls)[:, None] % LANES,
    )


class Round:
    """The betting from one public state on. Ranges and values go in and out by hand, not by entry.

    `worth` is what each number of coins gained means to the seat in question, from losing the
    most that can be lost to winning the most that can be won.
    """

    def __init__(self, root: PublicState, blocks: Blocks) -> None:
        self.root, self.blocks = root, blocks
        self.public_states = list(root.below())
        self.rows = slice(root.row, root.row + len(self.public_states) - 1)
        """Its part of a table for the whole round."""
        self.gains = np.array(
            [[public.gains(seat) for public in self.public_states] for seat in range(2)]
        )
        self.route = route_of(root)
        self._shape = len(blocks.in_play), len(self.public_states) - 1, blocks.dealt.hand.shape[1]
        self._threads = thread_count() if math.prod(self._shape) > _WORTH_THREADS else 1
        self._scratch_by_precision: dict[Any, list[Scratch]] = {}
        self._learners: dict[Any, Callable[..., None]] = {}

    def blank_tables(self, precision: type) -> Floats:
        """One for each block in play."""
        return aligned_zeros(self._shape, precision)

    def flat_tables(self, precision: type) -> Floats:
        """The same in one row, each no wider than its block."""
        return aligned_zeros((self._shape[1] * LANES * self.blocks.dealt.places.sum(),), precision)

    def learn(
        self,
        seat: int,
        against: Floats,
        worth: Floats,
        regrets: Floats,
        played: Floats,
        factors: tuple[float, float],
    ) -> Floats:
        """Run `walks.learn` on some tables, and return what each hand now gets."""
        meeting, scratches = self._meeting(seat, against, worth, 1), self._scratches(regrets.dtype)
        taken = np.zeros(1, np.int64)
        shared = (
            self.route,
            self.blocks.dealt,
            meeting,
            regrets.ravel(),
            played.ravel(),
            factors,
            taken,
        )
        # Working out the arguments' types takes longer than a small round does.
        if regrets.dtype not in self._learners:
            self._learners[regrets.dtype] = walks.learn.compiled_for(*shared, scratches[0])
        if against.any():
            learn = self._learners[regrets.dtype]
            share_out(scratches, lambda _, scratch: learn(*shared, scratch))
        return meeting.found.sum(axis=0)[0]

    def best_response(
        self, seat: int, against: Floats, worth: Floats, tables: Tables, adopt: bool = False
    ) -> Floats:
        """What each hand gets by a best response: in all, and then after each of the actions."""
        meeting = self._meeting(seat, against, worth, 1 + len(self.root.after))
        if against.any():
            self._walk(walks.best_response, tables, meeting, adopt)
        return meeting.found.sum(axis=0)

    def endings(self, ranges: Floats, tables: Tables) -> Floats:
        """By public state: the chance that the hand ends there, won, split or lost by seat 0."""
        found = np.zeros((len(self.blocks.in_play), len(self.public_states), 3))
        self._walk(walks.tally, tables, ranges, found)
        return found.sum(axis=0)

    def _meeting(self, seat: int, against: Floats, worth: Floats, slots: int) -> Meeting:
        """Each block's values are kept apart, so that their sum does not depend on the threads."""
        found = np.zeros((len(self.blocks.in_play), slots, len(against)))
        return Meeting(seat, worth[self.gains[seat] + len(worth) // 2], against, found)

    def _walk(self, kernel: Kernel, tables: Tables, *arguments: Any) -> None:
        shared, scratches = (self.route, self.blocks.dealt, *arguments), self._scratches(np.float64)
        jobs = list(enumerate(tables[block] for block in self.blocks.in_play))
        walk = kernel.compiled_for(*shared, *jobs[0], scratches[0])
        share_out(jobs, lambda worker, job: walk(*shared, *job, scratches[worker]), len(scratches))

    def _scratches(self, precision: Any) -> list[Scratch]:
        if precision not in self._scratch_by_precision:
            slots, entries = self.route.slot.max() + 1, self._shape[-1]
            shapes = (2, slots, entries), (slots, entries), (2, entries)
            self._scratch_by_precision[precision] = [
                Scratch._make(
                    [
                        *(aligned_zeros(shape, precision) for shape in shapes),
                        aligned_zeros((1,), np.int64),
                    ]
                )
                for _ in range(self._threads)
            ]
        return self._scratch_by_precision[precision]
