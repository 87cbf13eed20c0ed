"""The measures of a sampled evaluation. Most are the usual ones, given intervals."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from oddsmith.analysis.balance.skill import ladder, rungs, worths
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.sampled import SampledEvaluation
from oddsmith.analysis.evaluation.sampler import averaged, interval, strategies_of
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.description.moves import AT_RANDOM
from oddsmith.solver.policies.choosers import DecisionBatch
from oddsmith.solver.policies.leanings import Board
from oddsmith.solver.policies.named import usual_strategies
from oddsmith.solver.policies.players import OPTIMAL, RANDOM_PLAY, Player
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.progress import in_parts

_NOT_ADAPTING = "The player picks the best of what is left, and nobody adapts any further."


def with_intervals(
    measure: Callable[[Evaluation], Measure], evaluation: SampledEvaluation
) -> Measure:
    whole, batches = measure(evaluation), [measure(batch) for batch in evaluation.batches()]
    figures = {}
    for name, figure in whole.figures.items():
        error = interval([one[name] if name in one.figures else 0 for one in batches])
        # What never happened may yet happen three times in as many games.
        least = 3 / evaluation.games if is_share(figure.unit) else 0.0
        figures[name] = replace(figure, error=max(error, least))
    return replace(whole, figures=figures)


def skill(evaluation: SampledEvaluation) -> Measure:
    """Against the best and the random player only."""
    about = rungs(usual_strategies(evaluation.model))
    seats = evaluation.model.seats
    rivals = [OPTIMAL, RANDOM_PLAY]
    pairs = [(one, rest) for one in about for rest in rivals if one != rest]
    pairs = [(name, name) for name in about] if seats == 1 else pairs
    if seats > 1 and not evaluation.model.goal.is_share:
        pairs += [(name, name) for name in rivals]
    by_seat, endless, accuracies = {}, {}, []
    for pair in in_parts(pairs):
        results = evaluation.meet(*strategies_of([Player(name) for name in pair]))
        by_seat[pair] = np.array([result.values[0] for result in results])
        endless[pair] = sum(result.endless for result in results) / seats
        accuracies.append((averaged(results)[1], weakest(one.accuracy for one in results)))
    means, by_seats = (weakest(some) for some in zip(*accuracies, strict=True))
    found = ladder(about, by_seat, endless, evaluation.model.goal, means, evaluation.best_name)
    more = [f"A single seat's share is {by_seats}."] * (seats > 1)
    return replace(found, notes=(*found.notes, *more))


def mechanics(evaluation: SampledEvaluation) -> Measure:
    declared = evaluation.model.traits.mechanics
    found = {
        name: evaluation.costs(partial(_best_without, labels)) for name, labels in declared.items()
    }
    losses = {name: lost for name, (lost, _) in found.items()}
    accuracy = evaluation.accuracy([accuracy for _, accuracy in found.values()])
    return replace(worths(losses, 0, evaluation.model.goal, accuracy), notes=(_NOT_ADAPTING,))


def _best_without(labels: Sequence[int], board: Board) -> Ints:
    assert isinstance(board, DecisionBatch)
    graph, choice = board.graph, board.best.copy()
    edges, owner = graph.edges_of(graph.roots)
    merit = board.values[edges, graph.links.mover[graph.roots][owner]]
    merit *= 1 if board.model.goal.fewest is None else -1
    merit[np.isin(graph.links.kind, labels)] = -np.inf
    starts = graph.links.first[graph.roots].astype(np.int64)
    best = np.lexsort([-merit, owner])[starts]
    choice[graph.roots] = np.where(np.isinf(merit[best]), AT_RANDOM, best - starts)
    return choice
