"""What a simple way to play costs: against the equilibrium, and against one who knows it."""

from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.secrets.balance.decisions import met_in, met_openly, stages_in
from oddsmith.analysis.secrets.strategies import best_play, results_of, strategy_by
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import Paths, Policy, descended
from oddsmith.solver.secrets.solution import fetch
from oddsmith.solver.secrets.solving import profiles
from oddsmith.solver.secrets.solving.profiles import Strategy
from oddsmith.solver.secrets.trees.stages import Stage


class Costs(NamedTuple):
    """These are for each seat that plays so."""

    lost: Floats
    chances: list[Floats]
    """By edge, against the equilibrium."""
    strategy: Strategy


def costs_of(model: SecretModel, policy: Policy) -> Costs:
    """Find what a policy loses in each seat against the equilibrium."""
    network, solved, seats = model.network, fetch(model), range(model.states.players)
    own = strategy_by(network, policy)
    tables = ([own, solved.strategy][:: 1 - 2 * seat][: len(seats)] for seat in seats)
    chances = [profiles.chances_of(network, profile) for profile in tables]
    got = [results_of(network, one)[0][0, seat] for seat, one in enumerate(chances)]
    return Costs(network.sign * (np.array(solved.results()) - got), chances, own)


def exploited_for(model: SecretModel, strategy: Strategy) -> float | None:
    """Return how much more than an even share a best response gets, on average over the seats."""
    network, gains = model.network, []
    for seat in range(2 * (model.states.players == 2)):
        responder = profiles.Responder(network, seat)
        for part in network.parts:
            responder.respond(part, strategy, np.zeros(len(network)))
        gains.append((1 - 2 * seat) * responder.values[0])
    return float(np.mean(gains)) if gains else None


def chance_of_a_mistake(model: SecretModel, policy: Policy, costs: Costs, size: float) -> float:
    """Return the chance that a game has a mistake of over some size, on average over the seats."""
    network, found = model.network, []
    for seat, chances in enumerate(costs.chances):
        flawless, visits = chances.copy(), network.visits(chances)
        for stage, _ in stages_in(model, visits):
            flawless[network.edges_after(stage)] = _flawless(model, stage, seat, policy, size)
        for one in (one for one in met_openly(model, visits) if one.paths.node.mover == seat):
            flawless[network.edges_of(network.vertex_of[one.paths.stage.state])] *= (
                one.losses.ravel() <= size
            )
        lost = np.bincount(network.owners, chances - flawless, len(network))
        found.append(network.visits(flawless) @ lost)
    return float(np.clip(np.mean(found), 0, 1))


def _flawless(model: SecretModel, stage: Stage, seat: int, policy: Policy, size: float) -> Floats:
    """Return the chance of each exit with no such mistake on the way."""
    every, met = met_in(model, stage, seat, (policy, best_play(model))[:: 1 - 2 * seat])
    fine = {one.paths: np.asarray(one.paths.shares) * (one.losses <= size) for one in met}
    exits = np.zeros(len(stage.exits))
    for paths in every:
        parts = [
            descended(
                edge.descents[seat],
                one.ranges[seat],
                fine.get(one),
                edge.action,
            )[origins]
            for one, edge, origins in paths.sources
        ]
        paths.ranges = [
            np.concatenate(parts) if n == seat and parts else own
            for n, own in enumerate(paths.ranges)
        ]
        if paths.node.mover == NOBODY:
            np.add.at(exits, *_by_exit(paths))
    return exits


def _by_exit(paths: Paths) -> tuple[Any, Any]:
    node = paths.node
    if node.weights is not None:
        return node.cases.state, (paths.ranges[0].T @ paths.ranges[1])[
            *node.cases.holdings
        ] * node.cases.chance
    if not node.under:
        return node.exits[0], paths.likelihood(0).sum()
    return node.exits, paths.results()


def span_of(model: SecretModel) -> float:
    """Return the gap between the best that a game can be worth and the worst."""
    network = model.network
    return float(np.ptp(network.worth(fetch(model, []).values, slice(None)))) or 1
