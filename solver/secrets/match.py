"""A match: hands played for the chance of taking all the coins, the first player alternating.

Each hand is a game of its own, in which a gain is worth the chance of winning from the coins that
it leaves. All are learned together, while those chances are brought up to date.
"""

from collections.abc import Mapping

import numpy as np

from oddsmith.solver.runtime.accuracy import TAIL, Accuracy
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.secrets.hands import Hand, Strategy
from oddsmith.solver.secrets.learning import Learner, converge

_STEPS_BETWEEN_UPDATES = 10
_SLACK = 1e-4
"""The share of the tolerance that each hand may add to the bound on a best response."""


def by_role(first: Floats) -> Floats:
    """A player's chance as `[seat, coins held]`, from the first player's."""
    return np.array([first, 1 - first[::-1]])


def _held(seat: int, first_coins: int, total: int) -> int:
    return total - first_coins if seat else first_coins


def worth_of(chances: Floats, seat: int, first_coins: int, limit: int) -> Floats:
    """What each gain is worth to a seat, whose player will have the other seat in the next hand."""
    coins = _held(seat, first_coins, chances.shape[1] - 1)
    return chances[1 - seat, coins - limit : coins + limit + 1]


def solve_match(
    hands: Mapping[int, Hand], tolerance: float
) -> tuple[dict[int, Strategy], Floats, Accuracy]:
    """A strategy for each of the first player's stacks, that player's chances, and the accuracy."""
    learners = {coins: Learner(hand, tolerance) for coins, hand in hands.items()}
    strategies = {coins: learner.strategy for coins, learner in learners.items()}
    chances = by_role(np.linspace(0, 1, len(hands) + 2))

    def update() -> None:
        outcomes = {coins: hand.outcomes(strategies[coins]) for coins, hand in hands.items()}
        chances[:] = totals((outcomes, outcomes))

    def step(count: int) -> None:
        for coins, learner in learners.items():
            limit = learner.hand.limit
            learner.step(
                count, (worth_of(chances, 0, coins, limit), worth_of(chances, 1, coins, limit))
            )
        if count % _STEPS_BETWEEN_UPDATES == 0:
            for learner in learners.values():
                learner.publish()
            update()

    def gain() -> float:
        for learner in learners.values():
            learner.tidy()
        update()
        return float(
            (best_response(hands, strategies, chances, _SLACK * tolerance) - chances).max()
        )

    accuracy = converge("Learning the match", tolerance, step, gain)
    return strategies, chances[0], accuracy


def totals(
    outcomes: tuple[Mapping[int, Floats], Mapping[int, Floats]],
    per_hand: float = 0,
    prize: float = 1,
) -> Floats:
    """What one player can expect, as `[seat, coins held]`: so much a hand, and a prize for winning.

    `outcomes[seat][first_coins]` gives the first player's gains when this player has that seat.
    """
    moves = _moves(outcomes)
    paid = np.zeros((2, len(outcomes[0]) + 2))
    paid[:, 1:-1], paid[:, -1] = per_hand, prize
    # Stacks from which the match can never end are worth nothing.
    ends = np.asarray(~moves.any(axis=1))
    for _ in moves:
        ends |= moves @ ends > 0
    system = np.eye(len(moves)) - moves * ends[:, None]
    return np.linalg.solve(system, paid.ravel() * ends).reshape(paid.shape).astype(float)


def hands_in_a_match(outcomes: Mapping[int, Floats], coins: int) -> tuple[dict[int, float], float]:
    """The chance of each number of hands from the first player's `coins`, and their mean."""
    moves = _moves((outcomes, outcomes))
    over, playing = np.asarray(~moves.any(axis=1)), np.eye(len(moves))[coins]
    chances: dict[int, float] = {}
    while playing[~over].sum() * (1 + len(chances)) > TAIL:
        playing = playing @ moves
        chances[len(chances) + 1] = float(playing[over].sum())
    average = totals((outcomes, outcomes), per_hand=1, prize=0)[0, coins]
    return {hands: chance for hands, chance in chances.items() if chance}, float(average)


def _moves(outcomes: tuple[Mapping[int, Floats], Mapping[int, Floats]]) -> Floats:
    """The chance that a hand takes a player from one seat and stack to another."""
    size = len(outcomes[0]) + 2
    moves = np.zeros((2, size, 2, size))
    for seat, by_coins in enumerate(outcomes):
        for first_coins, chances in by_coins.items():
            coins, limit = _held(seat, first_coins, size - 1), len(chances) // 2
            own = chances[::-1] if seat else chances
            moves[seat, coins, 1 - seat, coins - limit : coins + limit + 1] = own
    return moves.reshape(2 * size, -1)


def best_response(
    hands: Mapping[int, Hand], strategies: Mapping[int, Strategy], guess: Floats, slack: float
) -> Floats:
    """An upper bound on the chance of a player who may leave `strategies` in every hand.

    Policy iteration, with `slack` paid for each hand, finds a U with T(U) <= U, where T is one
    hand played by an exact best response. Such a U lies above the true chances.
    """
    bound = guess
    while True:
        outcomes: tuple[dict[int, Floats], dict[int, Floats]] = ({}, {})
        holds = True
        for coins, hand in hands.items():
            for seat in range(2):
                changed = strategies[coins].copy()
                got = hand.best_response(
                    seat, changed, worth_of(bound, seat, coins, hand.limit), adopt=True
                )
                holds &= got <= bound[seat, _held(seat, coins, len(hands) + 1)]
                outcomes[seat][coins] = hand.outcomes(changed)
        if holds:
            return bound
        bound = totals(outcomes, per_hand=slack)
