"""A strategy spread out over all rolls and hands, spot by spot."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from oddsmith.solver.cfr.equities import equity_of, showdowns
from oddsmith.solver.cfr.hands import Hand, Strategy, frequencies
from oddsmith.solver.cfr.public_tree import Spot
from oddsmith.solver.description.betting import Deal
from oddsmith.solver.runtime.arrays import Flags, Floats


@dataclass(frozen=True)
class Flow:
    """One decision of the betting round. Arrays end in `[roll, hand]`."""

    history: tuple[str, ...]
    """The moves since the roll."""
    spot: Spot
    ranges: Floats
    """By seat."""
    frequencies: Floats
    """By action."""

    def chance(self, deal: Deal) -> Floats:
        """That play gets here with this roll, and this hand for the mover."""
        mover = self.spot.mover
        rolled = deal.roll_ways / deal.roll_ways.sum() * self.ranges[1 - mover].sum(axis=1)
        return rolled[:, None] * self.ranges[mover]

    def bluffs(self, deal: Deal) -> Flags:
        """By action."""
        return bluffs(self.spot, equity_of(showdowns(deal, self.ranges[1 - self.spot.mover])))


def raises_stakes(spot: Spot) -> Flags:
    """Which of a spot's actions are bets or raises."""
    return np.array([max(s.stage.paid) > max(spot.stage.paid) for s in spot.after.values()])


def bluffs(spot: Spot, equity: Floats) -> Flags:
    """A bluff is a bet or raise with a hand that is behind the hands the other may hold."""
    return np.multiply.outer(raises_stakes(spot), equity < 0.5 - 1e-9)


def flows(hand: Hand, strategy: Strategy) -> Iterator[Flow]:
    """Each decision after the roll that play can get to, the shortest histories first."""
    entry, root = hand.blocks.entry, hand.round.root
    start = hand.ranges(strategy.before)[root][:, None].repeat(len(entry), axis=1)
    waiting: list[tuple[tuple[str, ...], Spot, Floats]] = [((), root, start)]
    while waiting:
        history, spot, ranges = waiting.pop(0)
        if not spot.after or not ranges.any(axis=2).all(axis=0).any():
            continue
        shares = frequencies(hand.blocks.by_roll(strategy.after, spot.rows))
        yield Flow(history, spot, ranges, shares)
        for (action, child), share in zip(spot.after.items(), shares, strict=True):
            following = ranges.copy()
            following[spot.mover] *= share
            waiting.append(((*history, action), child, following))
