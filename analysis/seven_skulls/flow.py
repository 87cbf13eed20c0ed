"""A strategy spread out over all rolls and hands, public state by public state."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from oddsmith.solver.runtime.arrays import Flags, Floats
from oddsmith.solver.secrets.betting import Deal
from oddsmith.solver.secrets.equities import equity_of, showdowns
from oddsmith.solver.secrets.hands import Hand, Strategy, frequencies
from oddsmith.solver.secrets.public_tree import PublicState


@dataclass(frozen=True)
class Flow:
    """One decision of the betting round. Arrays end in `[roll, hand]`."""

    history: tuple[str, ...]
    """The moves since the roll."""
    public: PublicState
    ranges: Floats
    """By seat."""
    frequencies: Floats
    """By action."""

    def chance(self, deal: Deal) -> Floats:
        """That play gets here with this roll, and this hand for the mover."""
        mover = self.public.mover
        rolled = deal.roll_ways / deal.roll_ways.sum() * self.ranges[1 - mover].sum(axis=1)
        return rolled[:, None] * self.ranges[mover]

    def bluffs(self, deal: Deal) -> Flags:
        """By action."""
        return bluffs(self.public, equity_of(showdowns(deal, self.ranges[1 - self.public.mover])))


def raises_stakes(public: PublicState) -> Flags:
    """Which of a public state's actions are bets or raises."""
    return np.array([max(s.stage.paid) > max(public.stage.paid) for s in public.after.values()])


def bluffs(public: PublicState, equity: Floats) -> Flags:
    """A bluff is a bet or raise with a hand that is behind the hands the other may hold."""
    return np.multiply.outer(raises_stakes(public), equity < 0.5 - 1e-9)


def flows(hand: Hand, strategy: Strategy) -> Iterator[Flow]:
    """Each decision after the roll that play can get to, the shortest histories first."""
    entry, root = hand.blocks.entry, hand.round.root
    start = hand.ranges(strategy.before)[root][:, None].repeat(len(entry), axis=1)
    waiting: list[tuple[tuple[str, ...], PublicState, Floats]] = [((), root, start)]
    while waiting:
        history, public, ranges = waiting.pop(0)
        if not public.after or not ranges.any(axis=2).all(axis=0).any():
            continue
        shares = frequencies(hand.blocks.by_roll(strategy.after, public.rows))
        yield Flow(history, public, ranges, shares)
        for (action, child), share in zip(public.after.items(), shares, strict=True):
            following = ranges.copy()
            following[public.mover] *= share
            waiting.append(((*history, action), child, following))
