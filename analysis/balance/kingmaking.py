"""Can a player decide who else wins?"""

import numpy as np

from oddsmith.analysis.balance.choices import SHARE
from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.evaluators import option_values
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.listed.chain import ListedChain
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints

QUESTION = "Can a player be a kingmaker?"
BARELY, MUCH = 0.005, 0.02
_PIECE = 2**18


def kingmaking(study: Study) -> Measure:
    """Measure how often a player can decide who else wins, at little cost to themselves."""

    def sums(mdp: Decisions) -> Floats:
        chain = study.chain(mdp)
        assert isinstance(chain, ListedChain) and isinstance(mdp, ListedDecisions)
        graph = mdp.graph
        nodes = graph.decisions[mdp.occupancy[graph.decisions] > 0]
        marked = np.zeros(len(graph), np.bool_)
        for piece in np.array_split(nodes, len(nodes) // _PIECE + 1):
            marked[piece] = _is_kingmaking(mdp, piece)
        ever = chain.chance_of(marked[chain.induced.origin[chain.sources]])
        return np.array([mdp.occupancy[nodes].sum(), mdp.occupancy[marked].sum(), ever])

    decisions, moments, ever = study.average(sums)
    moment = (
        f"another option would cost the player under {100 * BARELY:g} percentage points, and move "
        f"another's chance by over {100 * MUCH:g}"
    )
    figures = {
        "kingmaking": answer(moments / (decisions or 1), f"where {moment}", SHARE),
        "kingmaking-game": answer(min(1, ever), "a game has such a decision", CHANCE),
        "kingmaking-count": answer(moments, "such decisions in a game", "decisions"),
    }
    return Measure(QUESTION, figures, {}, study.accuracy())


def _is_kingmaking(mdp: ListedDecisions, nodes: Ints) -> Flags:
    graph, links = mdp.graph, mdp.graph.links
    edges, owner = graph.edges_of(nodes)
    values = option_values(graph, mdp.policy, edges)
    chosen = np.searchsorted(owner, np.arange(len(nodes))) + mdp.best[nodes]
    change = np.abs(values - values[chosen][owner])
    own = change[np.arange(len(edges)), links.mover[nodes][owner]]
    return (
        np.bincount(owner, (own < BARELY) & (change.max(axis=1, initial=0) > MUCH), len(nodes)) > 0
    )
