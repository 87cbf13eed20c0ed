"""The betting round on every common roll, in blocks that threads share out."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from solver.arrays import Floats, Ints
from solver.betting import walks
from solver.betting.tree import Spot, route_of
from solver.betting.walks import LANES, Scratch
from solver.description.betting import Deal
from solver.threads import share_out, thread_count

Tables = Mapping[int, Floats]
"""A table, as `walks` has them, for each block that is in play."""


@dataclass(frozen=True)
class Blocks:
    """The common rolls, LANES to a block, each with its hands in order of strength."""

    in_play: Sequence[int]
    hand_chance: Floats
    hand: Ints
    """`hand[block, entry]`."""
    chance: Floats
    """The chance of each entry's roll: 0 in a lane that is only padding, or is not in play."""
    ties: Floats
    entry: Ints
    """`entry[roll, hand]`, in the block `roll // LANES`."""

    def by_roll(self, tables: Tables, rows: slice) -> Floats:
        """Some rows of the tables, as `[row, roll, hand]`."""
        whole = np.stack([tables[block][rows] for block in self.in_play], axis=1)
        return whole[:, np.arange(len(self.entry))[:, None] // LANES, self.entry]

    def put(self, tables: Tables, rows: slice, by_roll: Any) -> None:
        """The reverse of `by_roll`."""
        whole = np.zeros((len(by_roll), *self.hand.shape), np.float32)
        whole[:, np.arange(len(self.entry))[:, None] // LANES, self.entry] = by_roll
        for block, table in tables.items():
            table[rows] = whole[:, block]

    def only(self, roll: int) -> "Blocks":
        """The blocks once this roll is on the table."""
        chance = np.zeros_like(self.chance)
        chance[roll // LANES, self.entry[roll]] = 1
        return replace(self, in_play=[roll // LANES], chance=chance)


@functools.cache
def blocks_of(deal: Deal) -> Blocks:
    rolls, hands = deal.scores.shape
    padding = -rolls % LANES
    scores = np.pad(deal.scores, ((0, padding), (0, 0)))
    order = np.argsort(scores, axis=1, kind="stable")
    tied = np.diff(np.sort(scores, axis=1), axis=1, prepend=-1) == 0
    chance = np.pad(deal.roll_ways / deal.roll_ways.sum(), (0, padding))

    def in_blocks(by_roll: Any) -> Any:
        by_lane = by_roll.reshape(-1, LANES, hands).transpose(0, 2, 1)
        return np.ascontiguousarray(by_lane).reshape(-1, hands * LANES)

    return Blocks(
        in_play=range(len(scores) // LANES),
        hand_chance=deal.hand_ways / deal.hand_ways.sum(),
        hand=in_blocks(order),
        chance=in_blocks(np.repeat(chance[:, None], hands, axis=1)),
        ties=in_blocks(np.where(tied, np.inf, 0).astype(np.float32)),
        entry=np.argsort(order[:rolls], axis=1) * LANES + np.arange(rolls)[:, None] % LANES,
    )


class Round:
    """The betting from one spot on. Ranges and values go in and out by hand, not by entry.

    `worth` is what each number of coins gained means to the seat in question, from losing the
    most that can be lost to winning the most that can be won.
    """

    def __init__(self, root: Spot, blocks: Blocks) -> None:
        self.root, self.blocks = root, blocks
        self.spots = list(root.below())
        self.rows = slice(root.row, root.row + len(self.spots) - 1)
        """Its part of a table for the whole round."""
        self.gains = np.array([[spot.gains(seat) for spot in self.spots] for seat in range(2)])
        self.route = route_of(root)
        self._scratches: dict[Any, list[Scratch]] = {}
        self._compiled: dict[tuple[Any, ...], Callable[..., None]] = {}

    def blank_tables(self, precision: type) -> Floats:
        size = (len(self.blocks.in_play), len(self.spots) - 1, self.blocks.hand.shape[1])
        return np.zeros(size, precision)

    def learn(
        self,
        seat: int,
        against: Floats,
        worth: Floats,
        regrets: Tables,
        played: Tables,
        factors: tuple[float, float],
    ) -> Floats:
        """Run `walks.learn` on every roll, and return what each hand now gets."""
        payoffs, ties = self._payoffs(seat, worth), self.blocks.ties

        def arguments(block: int) -> tuple[Any, ...]:
            return payoffs, seat, ties[block], regrets[block], played[block], factors

        precision = regrets[self.blocks.in_play[0]].dtype
        return self._values(walks.learn, precision, 1 - seat, against, arguments, 1)[0]

    def reply(
        self, seat: int, against: Floats, worth: Floats, tables: Tables, write: bool = False
    ) -> Floats:
        """What each hand gets by a best response: in all, and then after each of the actions."""
        payoffs, ties = self._payoffs(seat, worth), self.blocks.ties

        def arguments(block: int) -> tuple[Any, ...]:
            return payoffs, seat, ties[block], tables[block], write

        slots = 1 + len(self.root.after)
        return self._values(walks.reply, np.float64, 1 - seat, against, arguments, slots)

    def endings(self, ranges: Floats, tables: Tables) -> Floats:
        """For each spot, the chance that the hand ends there, won, split or lost by seat 0."""
        blocks = self.blocks
        found = np.zeros((len(blocks.hand), len(self.spots), 3))

        def prepare(block: int, scratch: Scratch) -> tuple[Any, ...]:
            scratch.ranges[:, 0] = ranges[:, blocks.hand[block]]
            scratch.ranges[0, 0] *= blocks.chance[block]
            return blocks.ties[block], tables[block], found[block]

        self._walk(walks.tally, np.float64, prepare, lambda block, scratch: None)
        return found.sum(axis=0)

    def _payoffs(self, seat: int, worth: Floats) -> Floats:
        return worth[self.gains[seat] + len(worth) // 2]

    def _values(
        self,
        kernel: Any,
        precision: Any,
        other: int,
        against: Floats,
        arguments: Callable[[int], tuple[Any, ...]],
        slots: int,
    ) -> Floats:
        blocks = self.blocks
        found = np.zeros((slots, len(blocks.in_play), blocks.hand.shape[1]))
        first = blocks.in_play[0]
        rows = slice(first, first + len(blocks.in_play))
        ranges = against[blocks.hand[rows]] * (blocks.chance[rows] > 0)

        def prepare(block: int, scratch: Scratch) -> tuple[Any, ...]:
            scratch.ranges[other, 0] = ranges[block - first]
            return arguments(block)

        def collect(block: int, scratch: Scratch) -> None:
            found[:, block - first] = scratch.values[:slots]

        if against.any():
            self._walk(kernel, precision, prepare, collect)
        # One sum in one order, so that the result does not depend on the threads.
        hands, weighted = blocks.hand[rows].ravel(), found * blocks.chance[rows]
        return np.array([np.bincount(hands, values.ravel()) for values in weighted])

    def _walk(
        self,
        kernel: Any,
        precision: Any,
        prepare: Callable[[int, Scratch], tuple[Any, ...]],
        collect: Callable[[int, Scratch], None],
    ) -> None:
        if precision not in self._scratches:
            self._scratches[precision] = [
                self._blank_scratch(precision) for _ in range(thread_count())
            ]
        scratches = self._scratches[precision]
        sample = prepare(self.blocks.in_play[0], scratches[0])
        # Working out Numba's types takes longer than a small block does.
        kinds = (kernel, *(getattr(argument, "dtype", None) for argument in sample))
        if kinds not in self._compiled:
            self._compiled[kinds] = kernel.compiled_for(self.route, *sample, scratches[0])
        compiled = self._compiled[kinds]

        def work(worker: int, block: int) -> None:
            scratch = scratches[worker]
            compiled(self.route, *prepare(block, scratch), scratch)
            collect(block, scratch)

        share_out(self.blocks.in_play, work)

    def _blank_scratch(self, precision: Any) -> Scratch:
        slots, entries = self.route.slot.max() + 1, self.blocks.hand.shape[1]
        shapes = (2, slots, entries), (slots, entries), (4, entries + LANES), 3
        return Scratch(*(np.zeros(shape, precision) for shape in shapes))
