"""Betting by a hand's grade and the toss of a coin, so that an opponent who knows it gains least.

One seat plays by the card, against an opponent who sees its own dice exactly and learns by CFR+.
The card's regrets are pooled over all that its cells merge, in both seats. Its cells are then
rounded to the faces of the coin, some at a time, so that the others can make up for it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.hands import Hand, Strategy, frequencies
from oddsmith.solver.secrets.public_tree import PublicState

COIN, ACTIONS = 2, 3
_STAGES = (120, 40, 40, 30, 30, 20)
"""The steps of learning before each rounding."""
_HEAVY, _SLIP = 1e7, 1e-5
"""The card's rows are so heavy that a step's regrets add to them, and never meet the floor."""


class Spot(NamedTuple):
    """What a card makes of a public state."""

    column: int
    places: Sequence[int]
    """Of each of the card's actions, among the options."""


SpotAt = Callable[[PublicState], Spot]


def strategy_of(
    hand: Hand, mixes: Floats, spot_at: SpotAt, grades: Ints, before: Floats
) -> Strategy:
    """`mixes[action, column, grade]` are chances, and `grades` are by roll and hand."""
    strategy = hand.blank_strategy(np.float32)
    strategy.before[:] = before
    for public in hand.public_states:
        if public.after and public.stage.rolled:
            chances = by_option(public, spot_at(public), mixes)
            hand.blocks.put(strategy.after, public.rows, chances[:, grades])
    return strategy


def by_option(public: PublicState, spot: Spot, mixes: Floats) -> Floats:
    """Return the chance of each option at a public state, by grade."""
    return np.equal.outer(range(len(public.after)), spot.places) @ mixes[:, spot.column]


class _Seat:
    def __init__(
        self, hand: Hand, seat: int, spot_at: SpotAt, grades: Ints, before: Floats
    ) -> None:
        self._hand, self._seat, self._before = hand, seat, before.copy()
        self._regrets, self._played = (hand.round.blank_tables(np.float64) for _ in range(2))
        self._early = hand.blank_before()
        self._grades = np.zeros(self._regrets[:, 0].shape, np.int64)
        self._grades[np.arange(len(grades))[:, None] // LANES, hand.blocks.entry] = grades
        self._spots = dict(self._met(hand.round.root, spot_at))

    def _met(self, public: PublicState, spot_at: SpotAt) -> Iterator[tuple[PublicState, Spot]]:
        following = [*public.after.values()]
        if public.mover == self._seat:
            yield public, (spot := spot_at(public))
            following = [following[place] for place in dict.fromkeys(spot.places)]
        for child in following:
            yield from self._met(child, spot_at)

    def regrets(self, mixes: Floats) -> Floats:
        """After the opponent has had a step against the mixes."""
        hand, seat, table = self._hand, self._seat, self._regrets
        own = {p: _HEAVY * by_option(p, spot, mixes + _SLIP) for p, spot in self._spots.items()}
        for public, weights in own.items():
            table[:, public.rows] = weights.take(self._grades, axis=1).swapaxes(0, 1)

        def learn(who: int, against: Floats) -> Floats:
            return hand.round.learn(who, against, hand.coins, table, self._played, (1.0, 0.0))

        def decide(public: PublicState, values: Floats) -> Floats:
            value: Floats = (frequencies(self._early[public.rows]) * values).sum(axis=0)
            self._early[public.rows] = np.maximum(self._early[public.rows] + values - value, 0)
            self._before[public.rows] = self._early[public.rows]
            return value

        ranges = hand.ranges(self._before)
        hand.values(1 - seat, ranges, hand.coins, decide, lambda against: learn(1 - seat, against))
        mine, theirs = hand.ranges(self._before)[hand.round.root][[seat, 1 - seat]]
        learn(seat, theirs)
        found, reach = np.zeros_like(mixes), {hand.round.root: np.ones(mixes.shape[2])}
        weight, count = mine[hand.blocks.dealt.hand], mixes.shape[2]
        grades, totals = (
            self._grades.ravel(),
            np.bincount(self._grades.ravel(), weight.ravel(), count),
        )
        for public in hand.round.public_states:
            if public not in reach:
                continue
            if public not in own:
                reach |= dict.fromkeys(public.after.values(), reach[public])
                continue
            (column, places), following = self._spots[public], [*public.after.values()]
            for action, place in enumerate(places):
                sums = np.bincount(grades, (table[:, public.row + place] * weight).ravel(), count)
                found[action, column] += reach[public] * (sums - own[public][place] * totals)
                reach[following[place]] = reach[public] * own[public][place] / _HEAVY
        return found


def mixes_for(
    hand: Hand, spot_at: SpotAt, grades: Ints, before: Floats, is_allowed: Flags, may_drop: Flags
) -> Ints:
    """By action, column and grade: the faces of the coin.

    `may_drop` is by column and grade: whether the first action is to drop, and is allowed.
    """
    shape = is_allowed.shape[1:]
    seats = [_Seat(hand, seat, spot_at, grades, before) for seat in range(2)]
    regrets = np.zeros(is_allowed.shape)
    faces: Ints = np.zeros(is_allowed.shape, np.int64)
    is_set: Flags = np.zeros(shape, np.bool_)
    for stage, steps in enumerate(_STAGES):
        total, stakes = np.zeros_like(regrets), np.zeros(shape)
        for step in range(steps):
            report("Searching for a card", sum(_STAGES[:stage]) + step, sum(_STAGES))
            mixes = np.where(is_set, faces / COIN, frequencies((regrets + _SLIP**3) * is_allowed))
            more = seats[0].regrets(mixes) + seats[1].regrets(mixes)
            regrets = np.maximum(regrets + more, 0) * is_allowed
            total, stakes = total + (step + 1) * mixes, stakes + np.abs(more).sum(axis=0)
        faces = np.where(is_set, faces, _rounded(frequencies(total)))
        faces = _in_order(faces, may_drop)
        # Those that weigh most come first, as the light ones can then make fine corrections.
        is_set |= stakes >= np.quantile(stakes, 1 - (stage + 1) / len(_STAGES))
    return faces


def _in_order(faces: Ints, may_drop: Flags) -> Ints:
    """Let no grade call more readily than a better one, even where the card seldom leads."""
    drops = np.maximum.accumulate(faces[0] * may_drop, axis=1)
    moved = np.clip(drops - faces[0], 0, faces[1]) * may_drop
    return np.array([faces[0] + moved, faces[1] - moved, faces[2]])


def _rounded(mixes: Floats) -> Ints:
    """The rarest action is left out."""
    rarest, order = mixes.argmin(axis=0), np.arange(ACTIONS)[:, None, None]
    kept = frequencies(mixes * (order != rarest))
    return np.diff(np.rint(COIN * kept.cumsum(axis=0)), axis=0, prepend=0).astype(np.int64)
