"""Clearing the noise from a summed strategy. Its accuracy is measured afterwards."""

import numpy as np

from oddsmith.solver.runtime.arrays import Flags, Floats
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.threads import share_out
from oddsmith.solver.secrets.public_tree import Route
from oddsmith.solver.secrets.rounds import Round, Tables


def rarest_for(tolerance: float) -> float:
    """Actions that are taken less often than this count as noise."""
    return min(1e-3, 2 * tolerance)


def tidy_round(betting: Round, held: Flags, tables: Tables, rarest: float) -> None:
    """Remove rare actions, and the weights of hands that then never get to a public state.

    An action goes if it is rare for a hand, or among all the hands that get to its public state.
    """
    blocks, route = betting.blocks, betting.route

    def arguments(place: int) -> tuple[object, ...]:
        hand, chance = blocks.dealt.hand[place], blocks.dealt.chance[place]
        there = np.zeros((2, route.slot.max() + 1, len(hand)), np.bool_)
        there[:, 0] = held[:, hand] & (chance > 0)
        return route, tables[blocks.in_play[place]], rarest, there, np.zeros(route.options.max())

    compiled = _tidy.compiled_for(*arguments(0))
    share_out(range(len(blocks.in_play)), lambda _, place: compiled(*arguments(place)))


@Kernel
def _tidy(route: Route, table: Floats, rarest: float, there: Flags, shares: Floats) -> None:
    for public in range(len(route.mover)):
        count = route.options[public]
        if count > 0:
            mover, first = route.mover[public], route.first_child[public]
            weights = table[route.row[public] : route.row[public] + count]
            held, following = there[mover, route.source[mover, public]], there[mover, first:]
            for lane in range(LANES):
                _share_actions(weights, held, lane, shares)
                for entry in range(lane, len(held), LANES):
                    _tidy_hand(weights, entry, rarest, shares)
                    for action in range(count):
                        following[action, entry] = weights[action, entry] > 0


@helper
def _share_actions(weights: Floats, held: Flags, lane: int, shares: Floats) -> None:
    """Clear the hands that are not held, and find each action's share of the rest."""
    total = 1e-300
    for action in range(len(weights)):
        shares[action] = 0
        for entry in range(lane, len(held), LANES):
            weights[action, entry] *= held[entry]
            shares[action] += weights[action, entry]
        total += shares[action]
    for action in range(len(weights)):
        shares[action] /= total


@helper
def _tidy_hand(weights: Floats, entry: int, rarest: float, shares: Floats) -> None:
    most = 0.0
    for action in range(len(weights)):
        most = max(most, weights[action, entry])
    for action in range(len(weights)):
        weight = weights[action, entry]
        if weight < most and (weight < rarest * most or shares[action] < rarest):
            weights[action, entry] = 0
