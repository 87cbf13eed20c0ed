"""Is it tense?"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.chains import Chain
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.results.answers import CHANCE, answer, mean
from oddsmith.analysis.results.measure import (
    DISTRIBUTION_UNITS,
    Measure,
    distribution_figures,
    distribution_table,
)
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.runtime.arrays import Floats, Ints

QUESTION = "Is it tense?"
DECIDED = 0.9
_NOBODY = -1


def tension(evaluation: Evaluation) -> Measure:
    model, figures = evaluation.model, {}

    def odds(event: int, chain: Chain) -> Floats:
        return np.array([chain.chance(event), chain.count(event)])

    def averaged(read: Callable[[Chain], Any]) -> Callable[[], Any]:
        return lambda: evaluation.average(lambda mdp: read(evaluation.chain(mdp)))

    passes: dict[object, Callable[[], Any]] = {}
    if model.goal.is_share:
        passes[_decided] = lambda: evaluation.pooled(
            lambda mdp: _decided(mdp, evaluation.chain(mdp))
        )
    if model.goal.is_share and model.traits.standing:
        passes |= {read: averaged(read) for read in (_lead_changes, wins_from_behind)}
    passes |= {
        name: averaged(partial(odds, n)) for n, name in enumerate(model.events) if n != END_OF_TURN
    }
    found = dict(zip(passes, evaluation.each(operator.call, passes.values()), strict=True))
    rows: list[tuple[Any, ...]] = [
        (name, *found[name], model.traits.events.get(name, name)) for name in model.events[1:]
    ]
    tables = {"events": pd.DataFrame(rows, columns=["event", CHANCE, "per game", "meaning"])}
    if evaluation.model.goal.is_share:
        if model.traits.standing:
            changes, behind = found[_lead_changes], found[wins_from_behind]
            figures["lead-changes"] = answer(
                changes, "of sole leader, between turns, in a game", "changes"
            )
            figures["comebacks"] = answer(behind, "the winner was behind after some round", CHANCE)
        decided = found[_decided]
        is_together = model.seats == 1 < len(model.sides)
        who = "a win or a loss" if is_together else "someone"
        meaning = f"turns until {who} has a {DECIDED:.0%} chance"
        figures |= distribution_figures(decided, "decided", meaning, "turns")
        tables["decided"] = distribution_table(decided, "turns")
    for name, chance, _, meaning in rows:
        figures[f"{name}-game"] = answer(chance, f"{meaning} in a game", CHANCE)
    return Measure(QUESTION, figures, tables, evaluation.accuracy(), DISTRIBUTION_UNITS)


def turns_in_doubt(evaluation: Evaluation) -> float:
    return float(mean(evaluation.pooled(lambda mdp: _decided(mdp, evaluation.chain(mdp)))))


def _after_turns(chain: Chain) -> Ints:
    """The standings after each end of a turn."""
    places, which = np.unique(chain.turn_ends.target, return_inverse=True)
    return chain.standings(places)[:, which]


def _lead_changes(chain: Chain) -> float:
    """From each turn that ends with a sole leader, follow play to the next one that does."""
    (_, targets, often), standings = chain.turn_ends, _after_turns(chain)
    alone = (standings == standings.max(axis=0)).sum(axis=0) == 1
    leader = np.full(chain.places, _NOBODY, np.int8)
    leader[targets[alone]] = standings.argmax(axis=0)[alone]
    arrivals = np.bincount(targets[alone], often[alone], chain.places)
    held = (chain.until(alone, arrivals * (leader == seat)).held for seat in range(len(standings)))
    return sum(float(next_leads @ (leader != seat)) for seat, next_leads in enumerate(held))


def wins_from_behind(chain: Chain) -> float:
    (sources, targets, _), standings = chain.turn_ends, _after_turns(chain)
    ends_round = (chain.whose_turn(targets) == 0) & (chain.whose_turn(sources) != 0)
    ends_round &= ~np.isin(targets, chain.ends)
    paid = chain.paid()
    if len(standings) > paid.shape[1]:
        # A scripted opponent wins what the players do not.
        paid = np.column_stack([paid, 1 - paid.sum(axis=1)])
    total = 0.0
    for seat, shares in enumerate(paid.T):
        never_behind = chain.until(ends_round & (standings[seat] < standings.max(axis=0))).ended
        total += float((chain.ended - never_behind) @ shares)
    return total


def _decided(mdp: SolvedMdp, chain: Chain) -> dict[int, float]:
    places = np.union1d(chain.turn_ends.target, chain.roots)
    chances = mdp.chances_in(places)
    best = np.maximum(chances.max(axis=1), 1 - chances.sum(axis=1))
    done = np.zeros(chain.places, np.bool_)
    done[places] = best >= DECIDED - 1e-12
    return chain.lengths(END_OF_TURN, done)
