"""The decisions that best play comes to, for charts, the explorer and exports."""

import heapq
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from oddsmith.analysis.secrets.asking.advice import decision_at
from oddsmith.analysis.secrets.balance.decisions import visits_of
from oddsmith.analysis.secrets.words import words_of
from oddsmith.solver.secrets.consulting import SURPRISING, Decision
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import by_table
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.solution import Equilibrium


class Usual(NamedTuple):
    """This is one decision, with its chance in the turn if the open rolls fall as they did."""

    spot: Spot
    decision: Decision
    chance: float


def turns_of(model: SecretModel) -> list[Spot]:
    """Return the start of each turn that has a choice, those of best play first."""
    network, visits = model.network, visits_of(model)
    states = (
        one
        for one in network.state_of
        if model.states.is_table(one) and network.choosing & {*model.states.targets[one]}
    )
    order = sorted(states, key=lambda state: -round(visits[network.vertex_of[state]], 12))
    order.sort(key=lambda state: state not in (0, words_of(model).opening))
    return [Spot(network, state, state) for state in order]


def usual_spots(
    solved: Equilibrium, start: Spot, is_wanted: Callable[[Spot], bool] = lambda spot: True
) -> Iterator[Usual]:
    """Yield the decisions from a spot on, the likeliest first, up to any surprising move."""
    numbers, met = itertools.count(), set[int]()
    waiting = [(-1.0, next(numbers), start)]
    while waiting:
        lack, _, spot = heapq.heappop(waiting)
        if not spot.edges and spot.state in met:
            continue
        met.add(spot.state)
        chances = {}
        if spot.actions:
            decision = decision_at(solved, spot)
            paths, seat = decision.reading.paths, spot.mover
            held = paths.likelihood(seat)[0]
            shares = (
                by_table(decision.reading.table)(paths)[0] if spot.stage else decision.frequencies
            )
            chances = dict(zip(spot.actions, shares @ held / held.sum(), strict=True))
            if spot.actions[1:]:
                yield Usual(spot, decision, -lack)
        for after in filter(is_wanted, spot.following()):
            chance = chances[after.history[-1][1]] if len(after.history) > len(spot.history) else 1
            if chance > SURPRISING:
                heapq.heappush(waiting, (round(lack * chance, 12), next(numbers), after))
