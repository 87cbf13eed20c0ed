"""Can a player decide who else wins?"""

import numpy as np

from oddsmith.analysis.balance.choices import SHARE
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.chains.listed import ListedChain
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.policies.evaluators import option_values
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints

QUESTION = "Can a player be a kingmaker?"
BARELY, MUCH = 0.005, 0.02
_PIECE = 2**18


def kingmaking(evaluation: Evaluation) -> Measure:
    def sums(mdp: SolvedMdp) -> Floats:
        graph, chain = mdp.graph, evaluation.chain(mdp)
        assert isinstance(chain, ListedChain)
        nodes = graph.decisions[mdp.occupancy[graph.decisions] > 0]
        marked = np.zeros(len(graph), np.bool_)
        for piece in np.array_split(nodes, len(nodes) // _PIECE + 1):
            marked[piece] = _is_kingmaking(mdp, piece)
        ever = chain.chance_of(marked[chain.induced.origin[chain.sources]])
        return np.array([mdp.occupancy[nodes].sum(), mdp.occupancy[marked].sum(), ever])

    decisions, moments, ever = evaluation.average(sums)
    moment = (
        f"another option would cost the player under {100 * BARELY:g} percentage points, and move "
        f"another's chance by over {100 * MUCH:g}"
    )
    figures = {
        "kingmaking": answer(moments / (decisions or 1), f"where {moment}", SHARE),
        "kingmaking-game": answer(min(1, ever), "a game has such a decision", CHANCE),
        "kingmaking-count": answer(moments, "such decisions in a game", "decisions"),
    }
    return Measure(QUESTION, figures, {}, evaluation.accuracy())


def _is_kingmaking(mdp: SolvedMdp, nodes: Ints) -> Flags:
    graph, links = mdp.graph, mdp.graph.links
    edges, owner = graph.edges_of(nodes)
    values = option_values(graph, mdp.policy, edges)
    chosen = np.searchsorted(owner, np.arange(len(nodes))) + mdp.best[nodes]
    change = np.abs(values - values[chosen][owner])
    own = change[np.arange(len(edges)), links.mover[nodes][owner]]
    return (
        np.bincount(owner, (own < BARELY) & (change.max(axis=1, initial=0) > MUCH), len(nodes)) > 0
    )
