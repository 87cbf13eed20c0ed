"""Showdowns by enumeration. Whole-number weights give whole-number counts."""

from typing import Any

import numpy as np

from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.secrets.betting import Deal
from oddsmith.solver.secrets.public_tree import LOST, SPLIT, WON


def showdowns(deal: Deal, against: Any) -> Any:
    """`[roll, hand, result]`: the weight of the other hands that a hand beats, ties and loses to.

    `against` weighs those hands, by hand or by roll and hand.
    """
    weights = np.array(np.broadcast_to(against, deal.scores.shape), order="C")
    counts = np.zeros((*deal.scores.shape, 3), weights.dtype)
    _count.run("Counting showdowns", None, deal.scores, weights, counts)
    return counts


def equity_of(counts: Any) -> Any:
    """The share of the pot, from counts by result along the last axis. NaN where there are none."""
    with np.errstate(invalid="ignore"):
        return (counts[..., WON] + counts[..., SPLIT] / 2) / counts.sum(axis=-1)


def hand_against_hand(deal: Deal) -> Ints:
    """`[hand, other, result]`: the ways to roll the common dice for each result."""
    counts = np.zeros((len(deal.hands), len(deal.hands), 3), np.int64)
    _count_pairs.run("Counting showdowns", None, deal.scores, deal.roll_ways, counts)
    return counts


@helper
def _result(scores: Ints, hand: int, other: int) -> int:
    return WON if scores[hand] > scores[other] else SPLIT if scores[hand] == scores[other] else LOST


@Kernel
def _count(scores: Ints, against: Ints, counts: Ints, pulse: Ints) -> None:
    for roll in range(len(scores)):
        for hand in range(scores.shape[1]):
            for other in range(scores.shape[1]):
                counts[roll, hand, _result(scores[roll], hand, other)] += against[roll, other]


@Kernel
def _count_pairs(scores: Ints, roll_ways: Ints, counts: Ints, pulse: Ints) -> None:
    for roll in range(len(scores)):
        for hand in range(scores.shape[1]):
            for other in range(scores.shape[1]):
                counts[hand, other, _result(scores[roll], hand, other)] += roll_ways[roll]
