"""QuantEcon's best response to hold-at-20 in Pig, from matrices made with NumPy."""

import time

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

from benchmarks.racing import Lap

_DISCOUNT, _HOLD_AT = 1 - 1e-9, 20


def _problem(target: int) -> DiscreteDP:
    turn, mine, theirs, total = np.indices((2, target, target, target))
    is_state = (np.where(turn, theirs, mine) + total < target) & (turn * total < _HOLD_AT + 6)
    number, end = is_state.cumsum().reshape(is_state.shape) - 1, is_state.sum()
    turn, mine, theirs, total = np.nonzero(is_state)
    rolls = np.flatnonzero(turn * total < _HOLD_AT)
    holds = np.flatnonzero(np.where(turn, total >= _HOLD_AT, total > 0))

    reached = total[:, None] + np.arange(2, 7)
    wins = np.where(turn, theirs, mine)[:, None] + reached >= target
    going = number[turn[:, None], mine[:, None], theirs[:, None], np.where(wins, 0, reached)]
    rolled = np.column_stack([number[1 - turn, mine, theirs, 0], np.where(wins, end, going)])[rolls]
    held = number[1 - turn, mine + total * (1 - turn), theirs + total * turn, 0][holds]

    states = np.concatenate([rolls, holds, [end]])
    is_roll = np.arange(len(states)) < len(rolls)
    widths = np.where(is_roll, 6, 1)
    rewards = np.pad((wins.sum(axis=1) * (1 - turn) / 6)[rolls], (0, len(holds) + 1))
    targets, starts = np.concatenate([rolled.ravel(), held, [end]]), np.append(0, widths.cumsum())
    chances = csr_matrix((np.repeat(1 / widths, widths), targets, starts))
    order = np.argsort(states, kind="stable")
    return DiscreteDP(rewards[order], chances[order], _DISCOUNT, states[order], is_roll[order] ^ 1)


def best_response(small: bool) -> Lap:
    """By value iteration, which is the fastest of its methods here."""
    start = time.perf_counter()
    problem = _problem(30 if small else 100)
    built = time.perf_counter()
    # Its test for stopping scales epsilon by the discount: this stops at changes of 1e-9.
    result = problem.value_iteration(np.zeros(problem.num_states), epsilon=2, max_iter=10**4)
    # The discount alone costs about 1e-9 for each step of a game.
    return Lap(built - start, time.perf_counter() - built, result.v[0], 1e-7)
