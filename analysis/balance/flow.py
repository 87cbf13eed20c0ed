"""How does a turn flow?"""

import itertools

import numpy as np
import pandas as pd

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.chain import Chain
from oddsmith.analysis.results.answers import CHANCE, answer, pooled
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.description.moves import CHANCE as DICE
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.graph.links import A_ROLL
from oddsmith.solver.policies.named import pieces

QUESTION = "How does a turn flow?"
START, ROLL, END = "start of turn", "roll", "end of turn"
_FORCED, _UNNAMED = "no choice", "choose"


def flow(evaluation: Evaluation) -> Measure:
    steps = evaluation.pooled(lambda mdp: _steps(evaluation.chain(mdp)))
    turns = evaluation.average(lambda mdp: evaluation.chain(mdp).count(END_OF_TURN)) or 1
    table = pd.DataFrame(
        [(*step, float(n) / turns) for step, n in steps.items()], columns=["from", "to", "per_turn"]
    )
    leaving = table.groupby("from")["per_turn"].transform("sum")
    table.insert(2, "probability", table["per_turn"] / leaving)
    order = np.lexsort(
        [-table["per_turn"], table["from"], -leaving.round(9), table["from"] != START]
    )
    rolls = table.loc[table["from"] == ROLL, "per_turn"].sum()
    figures = {"rolls-per-turn": answer(rolls, "on average", "rolls")}
    tables = {"flow": table.iloc[order].reset_index(drop=True)}
    return Measure(QUESTION, figures, tables, evaluation.accuracy(), {"probability": CHANCE})


def _steps(chain: Chain) -> dict[tuple[str, str], float]:
    """How often in a game each phase or event is followed by each other."""
    graph, model = chain.graph, chain.mdp.model
    names = [ROLL, _FORCED, _UNNAMED, *(decision.name for decision in model.traits.decisions)]
    phase = np.ones(len(graph), np.int64)
    phase[chain.sources[chain.edges_with(A_ROLL) & (graph.links.mover[chain.sources] == DICE)]] = 0
    is_choice = np.diff(chain.mdp.graph.links.first)[chain.induced.origin] > 1
    for nodes, states in pieces(graph, np.flatnonzero(is_choice & (graph.links.mover >= 0))):
        phase[nodes] = 2
        for number, decision in enumerate(model.traits.decisions, 3):
            phase[nodes[decision.select(graph.model.rules, states)]] = number

    over = len(names)
    phase[graph.leaves] = over
    masks, mask_of_kind = np.unique(graph.kinds.events, return_inverse=True)
    shape = over, len(masks), over + 1
    cells = np.ravel_multi_index(
        (phase[chain.sources], mask_of_kind[graph.links.kind], phase[graph.links.target]), shape
    )
    crossed = np.bincount(cells, chain.crossings(np.arange(len(cells))))
    paths = [(1.0, [START, [*names, END][phase[graph.roots[0]]]])]
    for cell in np.flatnonzero(crossed):
        source, mask, target = np.unravel_index(cell, shape)
        turn, *events = (masks[mask] >> number & 1 for number in range(len(model.events)))
        path = [names[source], *itertools.compress(model.events[1:], events)]
        following = names[target : target + 1]
        if turn or not following:
            paths += [(crossed[cell], [*path, END]), (crossed[cell], [START, *following])]
        else:
            paths.append((crossed[cell], [*path, *following]))
    steps = pooled(
        (often, {step: 1.0}) for often, path in paths for step in itertools.pairwise(path)
    )
    return _bypassing(_FORCED, {step: float(often) for step, often in steps.items()})


def _bypassing(phase: str, steps: dict[tuple[str, str], float]) -> dict[tuple[str, str], float]:
    """Join what leads into a phase to what follows it."""
    out = {to: often for (source, to), often in steps.items() if source == phase != to}
    kept = {step: often for step, often in steps.items() if phase not in step}
    for (source, to), often in steps.items():
        for following, share in out.items() if source != phase == to else ():
            onward = often * share / sum(out.values())
            kept[source, following] = kept.get((source, following), 0) + onward
    return kept
