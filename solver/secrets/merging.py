"""Learning a betting round with one set of regrets for all the hands of a score.

Dice block nothing, so after the roll such hands are worth the same against any range, and would
have the same regrets at every step. Merging them loses nothing.
"""

import functools
from typing import NamedTuple

import numpy as np

from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.threads import share_out
from oddsmith.solver.secrets.betting import Deal
from oddsmith.solver.secrets.rounds import Blocks, Round, Tables, in_blocks
from oddsmith.solver.secrets.walks import Dealt


class Merged(NamedTuple):
    blocks: Blocks
    """Rolls with about as many scores share a block, whose places are scores."""
    block: Ints
    """By roll."""


@functools.cache
def merged(deal: Deal) -> Merged:
    rolls, hands = deal.scores.shape
    places = np.array([np.unique(scores, return_inverse=True)[1] for scores in deal.scores])
    order, padding = np.argsort(-places.max(axis=1), kind="stable"), -rolls % LANES
    in_order = np.pad(places[order], ((0, padding), (0, 0)))
    entry = in_order * LANES + np.arange(len(in_order))[:, None] % LANES
    chance = np.pad(deal.roll_ways[order] / deal.roll_ways.sum(), (0, padding))
    dealt = Dealt(
        hand=in_blocks(np.tile(np.arange(hands, dtype=np.uint32), (len(entry), 1))),
        chance=in_blocks(np.repeat(chance[:, None], hands, axis=1)),
        entry=in_blocks(entry.astype(np.uint32)),
        ties=in_blocks(np.zeros(entry.shape, np.float32)),
        places=in_order.reshape(-1, LANES * hands).max(axis=1) + 1,
    )
    number, hand_chance = np.argsort(order), deal.hand_ways / deal.hand_ways.sum()
    return Merged(
        Blocks(range(len(dealt.hand)), hand_chance, dealt, entry[number]), number // LANES
    )


def share_among_hands(
    betting: Round, scores: Merged, played: Floats, ranges: Floats, tables: Tables
) -> None:
    """Fill the round's `tables`: each hand gets its part, by the `ranges`, of its score's sums."""
    entry, places = scores.blocks.entry, scores.blocks.dealt.places
    movers = np.array([public.mover for public in betting.public_states for _ in public.after])
    shape = 2, *entry.shape
    totals = np.zeros((2, len(entry), entry.max() + 1))
    for total, held in zip(totals, ranges, strict=True):
        np.add.at(total, (np.arange(len(entry))[:, None], entry), held)
    of_score = np.take_along_axis(totals, np.broadcast_to(entry, shape), axis=2)
    parts = np.divide(ranges[:, None], of_score, out=np.zeros(shape), where=of_score > 0)
    widths = LANES * places[scores.block]
    firsts = len(movers) * LANES * (places.cumsum() - places)[scores.block, None] + entry

    def arguments(block: int) -> tuple[object, ...]:
        rolls = slice(block * LANES, (block + 1) * LANES)
        own = np.ascontiguousarray(parts[:, rolls]), betting.blocks.entry[rolls]
        return played, firsts[rolls], widths[rolls], movers, *own, tables[block]

    compiled = _share.compiled_for(*arguments(0))
    share_out(betting.blocks.in_play, lambda _, block: compiled(*arguments(block)))


@Kernel
def _share(
    played: Floats,
    firsts: Ints,
    widths: Ints,
    movers: Ints,
    parts: Floats,
    entry: Ints,
    table: Floats,
) -> None:
    for row, mover in enumerate(movers):
        for roll in range(len(entry)):
            for hand in range(entry.shape[1]):
                weight = played[np.uint64(firsts[roll, hand] + row * widths[roll])]
                table[row, np.uint64(entry[roll, hand])] = (
                    weight * parts[np.uint8(mover), roll, hand]
                )
