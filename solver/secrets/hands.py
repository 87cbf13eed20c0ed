"""One whole hand, before and after the roll: exact results of any strategies."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.secrets.betting import BettingGame
from oddsmith.solver.secrets.public_tree import PublicState, grow
from oddsmith.solver.secrets.rounds import Round, Tables, blocks_of


@dataclass(frozen=True)
class Strategy:
    """How both seats play. A hand that never gets to a public state has no weights there."""

    before: Floats
    """The table for the moves before the roll, with a column for each hand."""
    after: Tables

    def copy(self) -> "Strategy":
        return Strategy(self.before.copy(), {n: table.copy() for n, table in self.after.items()})


def frequencies(weights: Floats) -> Floats:
    """The chance of each action, along the first axis. Without weights they are all alike."""
    total = weights.sum(axis=0, dtype=np.float64)
    return np.divide(weights, total, out=np.full(weights.shape, 1 / len(weights)), where=total > 0)


class Hand:
    """A hand in which a seat may put in at most `limit` coins."""

    def __init__(self, game: BettingGame, settings: Values, limit: int) -> None:
        self.limit = limit
        self.deal = game.deal(settings)
        self.blocks = blocks_of(self.deal)
        self.root = grow(game.opening(limit), functools.partial(game.options, settings, limit))
        self.public_states = list(self.root.below())
        self.early = [
            public for public in self.public_states if public.after and not public.stage.rolled
        ]
        """The decisions before the roll."""
        self.coins = np.arange(-limit, limit + 1.0)
        """The `worth` of each gain, where coins are the goal."""

    @functools.cached_property
    def round(self) -> Round:
        return Round(
            next(public for public in self.public_states if public.stage.rolled), self.blocks
        )

    @property
    def states(self) -> int:
        """The decisions that a seat can tell apart."""
        rolls, hands = self.blocks.entry.shape
        return hands * sum(rolls if s.stage.rolled else 1 for s in self.public_states if s.after)

    def blank_before(self) -> Floats:
        rows = sum(len(public.after) for public in self.early)
        return np.zeros((rows, len(self.blocks.hand_chance)))

    def blank_strategy(self, precision: type) -> Strategy:
        return Strategy(self.blank_before(), dict(enumerate(self.round.blank_tables(precision))))

    def seated(self, first: Strategy, second: Strategy) -> Strategy:
        """The strategy in which each seat plays as in its own."""
        movers = [
            [s.mover for s in self.public_states if s.stage.rolled == rolled for _ in s.after]
            for rolled in (False, True)
        ]
        before, after = (np.array(mover, np.bool_)[:, None] for mover in movers)
        tables = {n: np.where(after, second.after[n], table) for n, table in first.after.items()}
        return Strategy(np.where(before, second.before, first.before), tables)

    def ranges(self, before: Floats) -> dict[PublicState, Floats]:
        """Both seats' ranges at each public state, up to the one where the dice are rolled."""
        found = {self.root: np.array([self.blocks.hand_chance] * 2)}
        for public in self.early:
            shares = frequencies(before[public.rows])
            for child, share in zip(public.after.values(), shares, strict=True):
                found[child] = found[public].copy()
                found[child][public.mover] *= share
        return found

    def values(
        self,
        seat: int,
        ranges: dict[PublicState, Floats],
        worth: Floats,
        decide: Callable[[PublicState, Floats], Floats],
        after_roll: Callable[[Floats], Floats],
    ) -> Floats:
        """What each of `seat`'s hands gets against the other's `ranges`.

        `decide` turns its actions' values before the roll into their public state's value, and
        `after_roll` values the betting round against a range.
        """

        def at(public: PublicState) -> Floats:
            against = ranges[public][1 - seat]
            if public.stage.rolled:
                return after_roll(against)
            if public.mover == NOBODY:
                return np.full_like(
                    against, worth[public.gains(seat)[0] + self.limit] * against.sum()
                )
            following = np.array([at(child) for child in public.after.values()])
            return decide(public, following) if public.mover == seat else following.sum(axis=0)

        return at(self.root)

    def best_response(
        self, seat: int, strategy: Strategy, worth: Floats, adopt: bool = False
    ) -> float:
        """What `seat` gets by a best response. With `adopt`, that goes into `strategy`."""

        def decide(public: PublicState, values: Floats) -> Floats:
            if adopt:
                strategy.before[public.rows] = values == values.max(axis=0)
            return values.max(axis=0)

        def after_roll(against: Floats) -> Floats:
            return self.round.best_response(seat, against, worth, strategy.after, adopt)[0]

        values = self.values(seat, self.ranges(strategy.before), worth, decide, after_roll)
        return float(self.blocks.hand_chance @ values)

    def endings(self, strategy: Strategy) -> dict[PublicState, Floats]:
        """The chance that the hand ends at each public state, won, split or lost by seat 0.

        After a drop, only the sum of the three means anything.
        """
        ranges = self.ranges(strategy.before)
        early = {
            public: np.array([both.sum(axis=1).prod(), 0, 0]) for public, both in ranges.items()
        }
        late = self.round.endings(ranges[self.round.root], strategy.after)
        found = early | dict(zip(self.round.public_states, late, strict=True))
        return {public: chances for public, chances in found.items() if public.mover == NOBODY}

    def outcomes(self, strategy: Strategy) -> Floats:
        """The chance of each of seat 0's gains, from the least to the most."""
        endings = self.endings(strategy)
        gains = np.array([public.gains(0) for public in endings]) + self.limit
        chances = np.ravel(list(endings.values()))
        return np.bincount(gains.ravel(), chances, len(self.coins)).astype(float)
