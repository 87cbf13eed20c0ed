"""Every decision that play comes to in a game with secrets, with how often and at what cost."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.secrets.strategies import best_play, open_decisions
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import Paths, Policy, action_values, spread, starting
from oddsmith.solver.secrets.solution import fetch
from oddsmith.solver.secrets.trees.stages import Stage

_RAREST = 1e-9


class Met(NamedTuple):
    """These are one seat's decisions at one node."""

    paths: Paths
    often: Floats
    """By path and holding: how often in a game."""
    losses: Floats
    """By path, action and holding: what that loses against the best action. 0 if it is not open."""


@functools.lru_cache(maxsize=4)
def visits_of(model: SecretModel) -> Floats:
    """Return how often best play comes to each vertex."""
    return model.network.visits(fetch(model, []).strategy.chances)


def stages_in(model: SecretModel, visits: Floats) -> Iterator[tuple[Stage, float]]:
    """Yield the stages that play comes to, the most often first, and how often."""
    stages = sorted(model.network.stages.items(), key=lambda pair: -round(visits[pair[0]], 12))
    for number, (vertex, stage) in enumerate(stages):
        report("Going through the turns", number, len(stages))
        if visits[vertex] > _RAREST:
            yield stage, float(visits[vertex])


def decisions(model: SecretModel) -> Iterator[tuple[Paths, Floats]]:
    """Yield each real decision of best play, and how often by path and holding."""
    best, visits = best_play(model), visits_of(model)
    for stage, often in stages_in(model, visits):
        for paths in spread(starting(stage), [best, best]):
            if paths.node.actions[1:]:
                has_choice = (paths.node.even > 0).sum(axis=0) > 1
                yield paths, often * paths.likelihood(paths.node.mover) * has_choice
    for vertex, paths in open_decisions(model.network).items():
        if paths.node.actions[1:] and visits[vertex] > _RAREST:
            paths.shares = best(paths)
            yield paths, np.full((1, 1), visits[vertex])


def met_in(
    model: SecretModel, stage: Stage, seat: int, policies: Sequence[Policy]
) -> tuple[list[Paths], list[Met]]:
    """Return the paths of a stage that the other seat plays, and a seat's decisions among them."""
    every = [*spread(starting(stage), policies, [1 - seat])]
    found = []
    for paths, values in action_values(every, seat, fetch(model, []).worth(stage)).items():
        is_open, against = paths.node.even > 0, paths.against(seat)
        lost = (np.where(is_open, values, -np.inf).max(axis=1, keepdims=True) - values).clip(
            0
        ) * is_open
        losses = np.divide(
            lost, against[:, None], where=is_open & (against[:, None] > 0), out=np.zeros(lost.shape)
        )
        found.append(Met(paths, against * paths.ranges[seat], losses))
    return every, found[::-1]


def met_openly(model: SecretModel, visits: Floats) -> Iterator[Met]:
    """Yield the decisions that have no secret."""
    network, values = model.network, fetch(model, []).values
    for vertex, paths in open_decisions(network).items():
        merits = (1 - 2 * paths.node.mover) * network.worth(values, network.edges_of(vertex))
        if paths.node.actions[1:] and visits[vertex] > _RAREST:
            yield Met(
                paths, np.full((1, 1), visits[vertex]), (merits.max() - merits)[None, :, None]
            )


def met_by(
    model: SecretModel, own: Policy, other: Policy, visits: Floats, most_stages: int | None = None
) -> Iterator[Met]:
    """Yield the decisions of a player in each seat against another, in the most usual stages."""
    for stage, often in [*stages_in(model, visits)][:most_stages]:
        for seat in sorted(stage.choosers):
            for one in met_in(model, stage, seat, (own, other)[:: 1 - 2 * seat])[1]:
                if one.paths.node.actions[1:]:
                    yield one._replace(often=often * one.often)
    yield from met_openly(model, visits)
