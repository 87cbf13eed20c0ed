"""Is it tense?"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.results.answers import CHANCE, answer, mean
from oddsmith.analysis.results.measure import (
    DISTRIBUTION_UNITS,
    Measure,
    distribution_figures,
    distribution_table,
)
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.model.standing import has_standing
from oddsmith.solver.language.rules.moves import END_OF_TURN
from oddsmith.solver.play.graphs.chain import Chain
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.runtime.arrays import Floats, Ints

QUESTION = "Is it tense?"
DECIDED = 0.9
_NOBODY = -1


def tension(study: Study) -> Measure:
    """Measure comebacks, changes of lead, margins, and how late a game is decided."""
    model, figures = study.model, {}

    def odds(event: int, chain: Chain) -> Floats:
        return np.array([chain.chance(event), chain.count(event)])

    def averaged(read: Callable[[Chain], Any]) -> Callable[[], Any]:
        return lambda: study.average(lambda mdp: read(study.chain(mdp)))

    passes: dict[object, Callable[[], Any]] = {}
    if model.goal.is_share:
        passes[_decided] = lambda: study.pooled(lambda mdp: _decided(mdp, study.chain(mdp)))
    if model.goal.is_share and has_standing(model):
        passes[_lead_changes] = averaged(_lead_changes)
        passes[comebacks] = partial(study.once, comebacks)
    passes |= {
        name: averaged(partial(odds, n)) for n, name in enumerate(model.events) if n != END_OF_TURN
    }
    found = dict(zip(passes, study.each(operator.call, [*passes.values()]), strict=True))
    rows: list[tuple[Any, ...]] = [
        (name, *found[name], model.guide.events.get(name, name)) for name in model.events[1:]
    ]
    tables = {"events": pd.DataFrame(rows, columns=["event", CHANCE, "per game", "meaning"])}
    if study.model.goal.is_share:
        if has_standing(model):
            changes, behind = found[_lead_changes], found[comebacks]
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
    return Measure(QUESTION, figures, tables, study.accuracy(), DISTRIBUTION_UNITS)


def turns_in_doubt(study: Study) -> float:
    """Return the mean number of turns before the game is decided."""
    return float(mean(study.pooled(lambda mdp: _decided(mdp, study.chain(mdp)))))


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


def comebacks(study: Study) -> float:
    """Return the chance that the winner was behind at the end of some round."""
    return float(study.average(lambda mdp: _wins_from_behind(study.chain(mdp))))


def _wins_from_behind(chain: Chain) -> float:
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


def _decided(mdp: Decisions, chain: Chain) -> dict[int, float]:
    places = np.union1d(chain.turn_ends.target, chain.roots)
    chances = mdp.chances_in(places)
    best = np.maximum(chances.max(axis=1), 1 - chances.sum(axis=1))
    done = np.zeros(chain.places, np.bool_)
    done[places] = best >= DECIDED - 1e-12
    return chain.lengths(END_OF_TURN, done)
