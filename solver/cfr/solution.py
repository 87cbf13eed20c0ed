"""Solving a hand or a match, and keeping the result in the store."""

import functools
import hashlib
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from oddsmith.solver.cfr.hands import Hand, Strategy
from oddsmith.solver.cfr.lanes import LANES
from oddsmith.solver.cfr.learning import Learner, converge, precision_for
from oddsmith.solver.cfr.match import by_role, solve_match, worth_of
from oddsmith.solver.cfr.public_tree import levels
from oddsmith.solver.description.base import WIN
from oddsmith.solver.description.betting import COINS, BettingGame
from oddsmith.solver.description.settings import Values
from oddsmith.solver.jit.compiling import stopwatch
from oddsmith.solver.reading import parsing
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.memory import shortfall
from oddsmith.solver.store.archive import Header
from oddsmith.solver.store.items import Item

DEFAULT_TOLERANCE, _LEAST_TOLERANCE = 1e-4, 1e-8
_LONGEST_HISTORY = 200
_BYTES_PER_SPOT = 1000


class Contest:
    """A betting game under one choice of settings: a single hand, or a match."""

    def __init__(self, game: BettingGame, settings: Values, tolerance: object = None) -> None:
        self.game, self.settings = game, settings
        given = DEFAULT_TOLERANCE if tolerance is None else tolerance
        self.tolerance = parsing.tolerance(given, _LEAST_TOLERANCE)
        self.is_match = settings["goal"] == "match"
        self.goal = WIN if self.is_match else COINS
        self.deal = game.deal(settings)
        stacks = settings["coins"]
        # Stacks matter only through the shorter one, or in a match through their sum.
        self.total: int = sum(stacks) if self.is_match else 2 * min(stacks)
        self.coins: int = stacks[0] if self.is_match else min(stacks)
        """Names the hand in play: the first player's share of `total`."""
        self.all_coins = range(1, self.total) if self.is_match else [self.coins]
        self._hands: dict[int, Hand] = {}
        self._sizes: dict[int, int] = {}

    def limit(self, coins: int) -> int:
        return min(coins, self.total - coins)

    def hand(self, coins: int | None = None) -> Hand:
        limit = self.limit(coins or self.coins)
        if limit not in self._hands:
            self._spots(limit)
            self._hands[limit] = Hand(self.game, self.settings, limit)
        return self._hands[limit]

    def require_room(self, strategies: int = 2) -> None:
        """Refuse what would not fit. A solve holds two strategies, and in a match one reply."""
        largest = self._spots(self.total // 2)
        spots = sum(self._spots(self.limit(coins)) for coins in self.all_coins)
        self._require((strategies * spots + largest * self.is_match) / 2)

    def _spots(self, limit: int) -> int:
        if limit not in self._sizes:
            options = functools.partial(self.game.options, self.settings, limit)
            spots = 0
            for moves, count in enumerate(levels(self.game.opening(limit), options)):
                spots += count
                self._require(spots)
                if moves > _LONGEST_HISTORY:
                    raise self._too_deep(f"a hand could run to over {_LONGEST_HISTORY} moves")
            self._sizes[limit] = spots
        return self._sizes[limit]

    def _require(self, spots: float) -> None:
        rolls, hands = self.deal.scores.shape
        row = (rolls + -rolls % LANES) * hands * np.dtype(precision_for(self.tolerance)).itemsize
        if words := shortfall(spots * (2 * row + _BYTES_PER_SPOT)):
            raise self._too_deep(f"the betting takes more memory than there is: at least {words}")

    def _too_deep(self, cause: str) -> TooLarge:
        return TooLarge(f"the stacks are too deep, as {cause}; choose fewer coins")

    @functools.cached_property
    def item(self) -> Item:
        """A solution serves all stacks that play alike, and only these very scores and moves."""
        digest = hashlib.sha256(repr(LANES).encode())
        for table in vars(self.deal).values():
            digest.update(table.astype("<i8").tobytes())
        for limit in sorted({self.limit(coins) for coins in self.all_coins}, reverse=True):
            digest.update(repr([(*s.stage, *s.after) for s in self.hand(limit).spots]).encode())
        stacks = (self.total - self.total // 2, self.total // 2)
        return Item(self.game.name, {**self.settings, "coins": stacks}, digest.hexdigest()[:16])


@dataclass(frozen=True)
class Equilibrium:
    contest: Contest
    strategies: dict[int, Strategy]
    """By the first player's coins. One from the store has only the blocks that were asked for."""
    first_player: Floats
    """The value of that seat, by its coins."""
    accuracy: Accuracy
    states: int
    seconds: float

    @property
    def strategy(self) -> Strategy:
        return self.strategies[self.contest.coins]

    @property
    def values(self) -> tuple[float, float]:
        first = float(self.first_player[self.contest.coins])
        return first, self.contest.is_match - first

    def worth(self, seat: int) -> Floats:
        """What each gain is worth to a seat, in the hand in play."""
        contest, hand = self.contest, self.contest.hand()
        if not contest.is_match:
            return hand.coins
        return worth_of(by_role(self.first_player), seat, contest.coins, hand.limit)


def fetch(contest: Contest, rolls: Collection[int] | None = None) -> tuple[Equilibrium, bool]:
    """The solution, and whether the store had one that is accurate enough.

    Given `rolls`, the strategy after the roll is read only for them, in the hand in play.
    """
    contest.require_room()
    needed = {f"after-{contest.coins}-{roll // LANES}" for roll in rolls or ()}

    def wanted(name: str) -> bool:
        return rolls is None or name in needed or not name.startswith("after-")

    found = contest.item.load(functools.partial(_rebuilt, contest), wanted)
    if found and found.accuracy.margin <= contest.tolerance:
        return found, True
    del found
    solved = solve(contest)
    arrays = {"first_player": solved.first_player}
    for coins, strategy in solved.strategies.items():
        arrays[f"before-{coins}"] = strategy.before
        arrays |= {f"after-{coins}-{block}": table for block, table in strategy.after.items()}
    header = {
        "accuracy": asdict(solved.accuracy),
        "states": solved.states,
        "seconds": solved.seconds,
    }
    contest.item.save(header, arrays, compress=True)
    return solved, False


def _rebuilt(contest: Contest, header: Header, arrays: dict[str, Any]) -> Equilibrium:
    def strategy(coins: int) -> Strategy:
        names = {block: f"after-{coins}-{block}" for block in contest.hand().blocks.in_play}
        after = {block: arrays[name] for block, name in names.items() if name in arrays}
        return Strategy(arrays[f"before-{coins}"], after)

    return Equilibrium(
        contest,
        {coins: strategy(coins) for coins in contest.all_coins},
        arrays["first_player"],
        Accuracy(**header["accuracy"]),
        header["states"],
        header["seconds"],
    )


def solve(contest: Contest) -> Equilibrium:
    clock = stopwatch()
    hands = {coins: contest.hand(coins) for coins in contest.all_coins}
    if contest.is_match:
        strategies, first_player, accuracy = solve_match(hands, contest.tolerance)
    else:
        strategy, value, accuracy = _solve_hand(contest.hand(), contest.tolerance)
        strategies, first_player = {contest.coins: strategy}, np.full(contest.total + 1, np.nan)
        first_player[contest.coins] = value
    states = sum(hand.states for hand in hands.values())
    return Equilibrium(
        contest, strategies, first_player, accuracy if states else EXACT, states, clock()
    )


def _solve_hand(hand: Hand, tolerance: float) -> tuple[Strategy, float, Accuracy]:
    learner = Learner(hand, tolerance)
    strategy = learner.strategy

    def value() -> float:
        return float(hand.outcomes(strategy) @ hand.coins)

    def gain() -> float:
        learner.tidy()
        first = value()
        return max(
            hand.reply(0, strategy, hand.coins) - first, hand.reply(1, strategy, hand.coins) + first
        )

    def step(count: int) -> None:
        learner.step(count, (hand.coins, hand.coins))

    accuracy = converge("Learning the betting", tolerance, step, gain)
    return strategy, value(), accuracy
