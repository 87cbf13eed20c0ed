"""Discounted CFR+ (Brown and Sandholm 2019; Xu et al. 2022), with the seats taking turns.

At step t, regrets are multiplied by (t-1)^a / ((t-1)^a + 1) and never fall below 0. The answer is
the sum of the strategies played, weighted by t^g.
"""

import itertools
import logging
import math
from collections.abc import Callable

import numpy as np

from oddsmith.solver.runtime.accuracy import Accuracy, stated
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.hands import Hand, frequencies
from oddsmith.solver.secrets.merging import merged, share_among_hands
from oddsmith.solver.secrets.pruning import rarest_for, tidy_round
from oddsmith.solver.secrets.public_tree import PublicState
from oddsmith.solver.secrets.rounds import Round

_DISCOUNT_POWER, _WEIGHT_POWER = 1.5, 4
_FIRST_CHECK = 30
_SINGLE_PRECISION_DOWN_TO = 1e-5
_PATIENCE = 30
"""Give up when so many times the steps have not halved the gain."""


def precision_for(tolerance: float) -> type:
    return np.float32 if tolerance >= _SINGLE_PRECISION_DOWN_TO else np.float64


def factors_at(step: int) -> tuple[float, float]:
    """The discount on regrets, and the weight of the strategy played."""
    age = (step - 1) ** _DISCOUNT_POWER
    return age / (age + 1), float(step) ** _WEIGHT_POWER


def regretted(regrets: Floats, values: Floats, discount: float) -> Floats:
    """Update `regrets` from the actions' values, and return the value of what was played."""
    value = (frequencies(regrets) * values).sum(axis=0)
    regrets[:] = np.maximum(discount * regrets + values - value, 0)
    return value


class Learner:
    def __init__(self, hand: Hand, tolerance: float) -> None:
        self.hand = hand
        self._scores, precision = merged(hand.deal), precision_for(tolerance)
        self._round = Round(hand.round.root, self._scores.blocks)
        self._regrets, self._played = (self._round.flat_tables(precision) for _ in range(2))
        self.strategy = hand.blank_strategy(precision)
        """After the roll, it is as `publish` or `tidy` last left it."""
        self._regrets_before = hand.blank_before()
        self._rarest = rarest_for(tolerance)

    def step(self, step: int, worths: tuple[Floats, Floats]) -> None:
        for seat, worth in enumerate(worths):
            # Only differences count, and small numbers keep more of their digits.
            self._learn(seat, worth - worth[self.hand.limit], factors_at(step))

    def _learn(self, seat: int, worth: Floats, factors: tuple[float, float]) -> None:
        hand, regrets, played = self.hand, self._regrets_before, self.strategy.before
        ranges = hand.ranges(regrets)
        for public in hand.early:
            if public.mover == 1 - seat:
                shares = [ranges[child][public.mover] for child in public.after.values()]
                played[public.rows] += factors[1] * np.array(shares)

        def decide(public: PublicState, values: Floats) -> Floats:
            return regretted(regrets[public.rows], values, factors[0])

        def after_roll(against: Floats) -> Floats:
            return self._round.learn(seat, against, worth, self._regrets, self._played, factors)

        hand.values(seat, ranges, worth, decide, after_roll)

    def publish(self) -> None:
        hand = self.hand
        ranges = hand.ranges(self.strategy.before)[hand.round.root]
        share_among_hands(hand.round, self._scores, self._played, ranges, self.strategy.after)

    def tidy(self) -> None:
        """Clear away what early steps left in the strategy, so that 'never' means never."""
        hand, before = self.hand, self.strategy.before
        for public in hand.early:
            before[public.rows] *= frequencies(before[public.rows]) >= self._rarest
        self.publish()
        held = hand.ranges(before)[hand.round.root] > 0
        tidy_round(hand.round, held, self.strategy.after, self._rarest)


def converge(
    stage: str, tolerance: float, step: Callable[[int], None], gain: Callable[[], float]
) -> Accuracy:
    """Take steps until the `gain` of a best response is within the tolerance.

    The gain falls about as the square of the steps, which says when to measure it again.
    """
    due, expected = _FIRST_CHECK, None
    record, record_at = math.inf, due
    for count in itertools.count(1):
        step(count)
        report(stage, count, expected)
        if count < due:
            continue
        accuracy = stated("equilibrium", measured := gain())
        if accuracy.margin <= tolerance:
            break
        if measured < record / 2:
            record, record_at = measured, count
        elif count > _PATIENCE * record_at:
            logging.getLogger("oddsmith").warning(
                "The solver made no more headway, and stopped short of the tolerance."
            )
            break
        expected = math.ceil(count * math.sqrt(max(1.1, measured / tolerance)))
        due = min(expected, 2 * count)
    return accuracy
