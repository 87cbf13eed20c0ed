"""Solving a hand or a match, and keeping the result in the store."""

import functools
import hashlib
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from oddsmith.solver.language.rules.goal import WIN
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.jit.compiling import stopwatch
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.memory import shortfall
from oddsmith.solver.secrets.betting import COINS, BettingGame
from oddsmith.solver.secrets.hands import Hand, Strategy
from oddsmith.solver.secrets.learning import Learner, converge, precision_for
from oddsmith.solver.secrets.match import by_role, solve_match, worth_of
from oddsmith.solver.secrets.public_tree import levels
from oddsmith.solver.store.archive import Header
from oddsmith.solver.store.items import Item

DEFAULT_TOLERANCE, _LEAST_TOLERANCE = 1e-4, 1e-8
_LONGEST_HISTORY = 200
_BYTES_PER_PUBLIC_STATE = 1000


class BettingModel:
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
            self._public_states(limit)
            self._hands[limit] = Hand(self.game, self.settings, limit)
        return self._hands[limit]

    def require_room(self, strategies: int = 2) -> None:
        """Refuse what would not fit. A solve holds two strategies, and in a match one response."""
        largest = self._public_states(self.total // 2)
        public_states = sum(self._public_states(self.limit(coins)) for coins in self.all_coins)
        self._require((strategies * public_states + largest * self.is_match) / 2)

    def _public_states(self, limit: int) -> int:
        if limit not in self._sizes:
            options = functools.partial(self.game.options, self.settings, limit)
            public_states = 0
            for moves, count in enumerate(levels(self.game.opening(limit), options)):
                public_states += count
                self._require(public_states)
                if moves > _LONGEST_HISTORY:
                    raise self._too_deep(f"a hand could run to over {_LONGEST_HISTORY} moves")
            self._sizes[limit] = public_states
        return self._sizes[limit]

    def _require(self, public_states: float) -> None:
        rolls, hands = self.deal.scores.shape
        row = (rolls + -rolls % LANES) * hands * np.dtype(precision_for(self.tolerance)).itemsize
        if words := shortfall(public_states * (2 * row + _BYTES_PER_PUBLIC_STATE)):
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
            digest.update(
                repr([(*s.stage, *s.after) for s in self.hand(limit).public_states]).encode()
            )
        stacks = (self.total - self.total // 2, self.total // 2)
        return Item(self.game.name, {**self.settings, "coins": stacks}, digest.hexdigest()[:16])


@dataclass(frozen=True)
class Equilibrium:
    model: BettingModel
    strategies: dict[int, Strategy]
    """By the first player's coins. One from the store has only the blocks that were asked for."""
    first_player: Floats
    """The value of that seat, by its coins."""
    accuracy: Accuracy
    states: int
    seconds: float

    @property
    def strategy(self) -> Strategy:
        return self.strategies[self.model.coins]

    @property
    def values(self) -> tuple[float, float]:
        first = float(self.first_player[self.model.coins])
        return first, self.model.is_match - first

    def worth(self, seat: int) -> Floats:
        """What each gain is worth to a seat, in the hand in play."""
        model, hand = self.model, self.model.hand()
        if not model.is_match:
            return hand.coins
        return worth_of(by_role(self.first_player), seat, model.coins, hand.limit)


def fetch(model: BettingModel, rolls: Collection[int] | None = None) -> tuple[Equilibrium, bool]:
    """The solution, and whether the store had one that is accurate enough.

    Given `rolls`, the strategy after the roll is read only for them, in the hand in play.
    """
    model.require_room()
    needed = {f"after-{model.coins}-{roll // LANES}" for roll in rolls or ()}

    def wanted(name: str) -> bool:
        return rolls is None or name in needed or not name.startswith("after-")

    found = model.item.load(functools.partial(_rebuilt, model), wanted)
    if found and found.accuracy.margin <= model.tolerance:
        return found, True
    del found
    solved = solve(model)
    arrays = {"first_player": solved.first_player}
    for coins, strategy in solved.strategies.items():
        arrays[f"before-{coins}"] = strategy.before
        arrays |= {f"after-{coins}-{block}": table for block, table in strategy.after.items()}
    header = {
        "accuracy": asdict(solved.accuracy),
        "states": solved.states,
        "seconds": solved.seconds,
    }
    model.item.save(header, arrays, compress=True)
    return solved, False


def _rebuilt(model: BettingModel, header: Header, arrays: dict[str, Any]) -> Equilibrium:
    def strategy(coins: int) -> Strategy:
        names = {block: f"after-{coins}-{block}" for block in model.hand().blocks.in_play}
        after = {block: arrays[name] for block, name in names.items() if name in arrays}
        return Strategy(arrays[f"before-{coins}"], after)

    return Equilibrium(
        model,
        {coins: strategy(coins) for coins in model.all_coins},
        arrays["first_player"],
        Accuracy(**header["accuracy"]),
        header["states"],
        header["seconds"],
    )


def solve(model: BettingModel) -> Equilibrium:
    clock = stopwatch()
    hands = {coins: model.hand(coins) for coins in model.all_coins}
    if model.is_match:
        strategies, first_player, accuracy = solve_match(hands, model.tolerance)
    else:
        strategy, value, accuracy = _solve_hand(model.hand(), model.tolerance)
        strategies, first_player = {model.coins: strategy}, np.full(model.total + 1, np.nan)
        first_player[model.coins] = value
    states = sum(hand.states for hand in hands.values())
    return Equilibrium(
        model, strategies, first_player, accuracy if states else EXACT, states, clock()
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
            hand.best_response(0, strategy, hand.coins) - first,
            hand.best_response(1, strategy, hand.coins) + first,
        )

    def step(count: int) -> None:
        learner.step(count, (hand.coins, hand.coins))

    accuracy = converge("Learning the betting", tolerance, step, gain)
    return strategy, value(), accuracy
