"""Is it tense?"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.chain import Chain
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.measure import (
    DISTRIBUTION_UNITS,
    Measure,
    distribution_figures,
    distribution_table,
)
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.policies.evaluation import paid_at
from oddsmith.solver.policies.occupancy import push
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints

QUESTION = "Is it tense?"
DECIDED = 0.9
_NOBODY = -1


def tension(evaluation: Evaluation) -> Measure:
    model, figures = evaluation.model, {}

    def odds(event: int, mdp: SolvedMdp) -> Floats:
        chain = evaluation.chain(mdp)
        return np.array(
            [min(1, chain.until(chain.edges_with(event)).held.sum()), chain.count(event)]
        )

    rows: list[tuple[Any, ...]] = [
        (name, *evaluation.average(partial(odds, number)), model.traits.events.get(name, name))
        for number, name in enumerate(model.events)
        if number != END_OF_TURN
    ]
    tables = {"events": pd.DataFrame(rows, columns=["event", CHANCE, "per game", "meaning"])}
    if evaluation.model.goal.is_share:
        if model.traits.standing:
            changes = evaluation.average(lambda mdp: _lead_changes(evaluation.chain(mdp)))
            behind = evaluation.average(lambda mdp: _wins_from_behind(evaluation.chain(mdp)))
            figures["lead-changes"] = answer(
                changes, "of sole leader, between turns, in a game", "changes"
            )
            figures["comebacks"] = answer(behind, "the winner was behind after some round", CHANCE)
        decided = evaluation.pooled(lambda mdp: _decided(evaluation.chain(mdp)))
        is_together = model.seats == 1 < len(model.sides)
        who = "a win or a loss" if is_together else "someone"
        meaning = f"turns until {who} has a {DECIDED:.0%} chance"
        figures |= distribution_figures(decided, "decided", meaning, "turns")
        tables["decided"] = distribution_table(decided, "turns")
    for name, chance, _, meaning in rows:
        figures[f"{name}-game"] = answer(chance, f"{meaning} in a game", CHANCE)
    return Measure(QUESTION, figures, tables, evaluation.accuracy(), DISTRIBUTION_UNITS)


def _marked(chain: Chain, edges: Ints) -> Flags:
    marks = np.zeros(len(chain.graph.links.target), np.bool_)
    marks[edges] = True
    return marks


def _after_turns(chain: Chain) -> tuple[Ints, Ints]:
    """The node that each end of a turn leads to, and the standings there."""
    targets = chain.graph.links.target[chain.turn_ends]
    nodes, which = np.unique(targets, return_inverse=True)
    return targets, chain.standings(nodes)[:, which]


def _lead_changes(chain: Chain) -> float:
    """From each turn that ends with a sole leader, follow play to the next one that does."""
    targets, standings = _after_turns(chain)
    alone = (standings == standings.max(axis=0)).sum(axis=0) == 1
    leader = np.full(len(chain.graph), _NOBODY, np.int8)
    leader[targets[alone]] = standings.argmax(axis=0)[alone]
    edges = chain.turn_ends[alone]
    arrivals = np.bincount(targets[alone], chain.crossings(edges), len(chain.graph))
    marks, seats = _marked(chain, edges), range(len(standings))
    held = (push(chain.graph, arrivals * (leader == seat), marks).held for seat in seats)
    return sum(float(next_leads @ (leader != seat)) for seat, next_leads in enumerate(held))


def _wins_from_behind(chain: Chain) -> float:
    targets, standings = _after_turns(chain)
    ends_round = (chain.whose_turn(targets) == 0) & (
        chain.whose_turn(chain.sources[chain.turn_ends]) != 0
    )
    ends_round &= ~np.isin(targets, chain.ends)
    paid = paid_at(chain.induced, chain.ends)
    if len(standings) > paid.shape[1]:
        # A scripted opponent wins what the players do not.
        paid = np.column_stack([paid, 1 - paid.sum(axis=1)])
    total = 0.0
    for seat, shares in enumerate(paid.T):
        behind = ends_round & (standings[seat] < standings.max(axis=0))
        never_behind = chain.until(_marked(chain, chain.turn_ends[behind])).seen
        total += float((chain.flow.seen - never_behind)[chain.ends] @ shares)
    return total


def _decided(chain: Chain) -> dict[int, float]:
    nodes = np.union1d(chain.graph.links.target[chain.turn_ends], chain.graph.roots)
    chances = chain.mdp.chances[chain.induced.origin[nodes]].middle
    best = np.maximum(chances.max(axis=1), 1 - chances.sum(axis=1))
    done = np.zeros(len(chain.graph), np.bool_)
    done[nodes] = best >= DECIDED - 1e-12
    return chain.lengths(END_OF_TURN, done)
