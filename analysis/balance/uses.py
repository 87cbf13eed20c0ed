"""How much of a game's mechanics best play uses."""

import numpy as np

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.results.answers import CHANCE, Answer, answer, plain_name
from oddsmith.solver.policies.pieces import pieces

USE = "use-"


def use_figure(mechanic: str) -> str:
    return USE + plain_name(mechanic.strip("“”"))


def use_of(mechanic: str, taken: float, offered: float) -> dict[str, Answer]:
    meaning = f"best play takes {mechanic} when it could do otherwise"
    return {use_figure(mechanic): answer(taken / offered, meaning, CHANCE)} if offered else {}


def uses(evaluation: Evaluation) -> tuple[float, dict[str, Answer]]:
    """The decisions in a game; and a figure for each mechanic that is ever one choice of two."""
    mechanics, decisions = evaluation.model.traits.mechanics, 0.0
    sums = {name: np.zeros(2) for name in mechanics}
    for mdp in evaluation:
        graph = mdp.graph
        for nodes, _ in pieces(graph, mdp.occupancy):
            edges, owner = graph.edges_of(nodes)
            labels, starts = (
                graph.kinds.label[graph.links.kind[edges]],
                np.searchsorted(owner, range(len(nodes))),
            )
            often = evaluation.weight * mdp.chance * mdp.occupancy[nodes]
            decisions += often.sum()
            for name, own in mechanics.items():
                is_own = np.isin(labels, own)
                is_choice = np.logical_or.reduceat(is_own, starts) & np.logical_or.reduceat(
                    ~is_own, starts
                )
                sums[name] += (
                    often @ (is_choice & is_own[starts + mdp.best[nodes]]),
                    often @ is_choice,
                )
    return decisions, {k: v for name in mechanics for k, v in use_of(name, *sums[name]).items()}
