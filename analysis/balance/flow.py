"""How does a turn flow?"""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.chains import Chain
from oddsmith.analysis.results.answers import CHANCE, answer, pooled
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.description.moves import CHANCE as DICE
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.graph.links import A_ROLL
from oddsmith.solver.policies.pieces import PIECE
from oddsmith.solver.runtime.arrays import Floats, Ints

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
    graph, model, seen = chain.graph, chain.model, chain.seen
    names = [ROLL, _FORCED, _UNNAMED, *(decision.name for decision in model.traits.decisions)]
    over = len(names)
    phase = _phases(chain, seen, over)
    shape, sums = (over, 1 << len(model.events), over + 1), Counter[int]()
    for nodes in _reached(seen):
        moves = graph.moves_of(nodes)
        taken = chain.taken(nodes, moves.owner)
        owner, kind, events, target = (column[taken] for column in moves)
        is_dice = graph.links.mover[graph.linked(nodes)] == DICE
        often = seen[nodes][owner] * np.where(is_dice[owner], graph.kinds.chance[kind], 1)
        step = phase[nodes][owner], events % shape[1], phase[target]
        own = np.bincount(np.ravel_multi_index(step, shape), often)
        sums.update({cell: own[cell] for cell in np.flatnonzero(own).tolist()})
    paths = [(1.0, [START, [*names, END][phase[graph.roots[0]]]])]
    for cell, crossed in sorted(sums.items()):
        source, mask, goal = np.unravel_index(cell, shape)
        turn, *happened = (mask >> number & 1 for number in range(len(model.events)))
        named = itertools.compress(model.events[1:], happened)
        causes = model.traits.causes.values()
        path = [names[source], *sorted(named, key=lambda event: event not in causes)]
        following = names[goal : goal + 1]
        if turn or not following:
            paths += [(crossed, [*path, END]), (crossed, [START, *following])]
        else:
            paths.append((crossed, [*path, *following]))
    steps = pooled(
        (often, {step: 1.0}) for often, path in paths for step in itertools.pairwise(path)
    )
    return _bypassing(_FORCED, {step: float(often) for step, often in steps.items()})


def _reached(seen: Floats) -> Iterator[Ints]:
    return (
        start + np.flatnonzero(seen[start : start + PIECE]) for start in range(0, len(seen), PIECE)
    )


def _phases(chain: Chain, seen: Floats, over: int) -> Ints:
    """By node: its place among the names of the steps."""
    graph, links = chain.graph, chain.graph.links
    rolls = np.r_[0, graph.kinds.has(A_ROLL)[links.kind].cumsum()][links.first]
    is_roll, phase = (
        (np.diff(rolls) > 0) & (links.mover == DICE),
        np.full(len(graph), over, np.int16),
    )
    for nodes in _reached(seen):
        phase[nodes] = ~is_roll[graph.linked(nodes)]
        if len(nodes := nodes[chain.is_choice[nodes]]):
            phase[nodes], states = 2, graph.states(nodes)
            for number, decision in enumerate(chain.model.traits.decisions, 3):
                phase[nodes[decision.select(chain.model.rules, states)]] = number
    return phase


def _bypassing(phase: str, steps: dict[tuple[str, str], float]) -> dict[tuple[str, str], float]:
    """Join what leads into a phase to what follows it."""
    out = {to: often for (source, to), often in steps.items() if source == phase != to}
    kept = {step: often for step, often in steps.items() if phase not in step}
    for (source, to), often in steps.items():
        for following, share in out.items() if source != phase == to else ():
            onward = often * share / sum(out.values())
            kept[source, following] = kept.get((source, following), 0) + onward
    return kept
