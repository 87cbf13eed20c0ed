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
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints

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


def _lead_changes(chain: Chain) -> float:
    """From each turn that ends with a sole leader, follow play to the next one that does."""
    _, targets, often = chain.turn_ends
    places, which = np.unique(targets, return_inverse=True)
    standings = chain.standings(places)[:, which]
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
    is_behind = behind_after(chain, chain.turn_ends.source, chain.turn_ends.target)
    pairs = zip(is_behind, with_the_script(chain.paid(chain.ends), len(is_behind)).T, strict=True)
    return sum(float((chain.ended - chain.until(stops).ended) @ shares) for stops, shares in pairs)


def behind_after(chain: Chain, sources: Ints, targets: Ints) -> Flags:
    """Say by real seat, for some turns, whether they end a round with that seat behind."""
    is_met = np.zeros(chain.places, np.bool_)
    is_met[sources] = is_met[targets] = True
    places, row = np.flatnonzero(is_met), is_met.cumsum() - 1
    standings, is_first = chain.standings(places), chain.whose_turn(places) == 0
    is_behind = (standings < standings.max(axis=0)) & is_first & ~np.isin(places, chain.ends)
    return is_behind[:, row[targets]] & ~is_first[row[sources]]


def with_the_script(shares: Floats, seats: int) -> Floats:
    """Add a column for any scripted opponent, who wins what the players do not."""
    return np.column_stack([shares, 1 - shares.sum(axis=1)])[:, :seats]


def is_decided(mdp: Decisions, places: Ints) -> Flags:
    """Say for each place whether it is one of some, and the game is as good as decided there."""
    chances, done = mdp.chances_in(places), np.zeros(mdp.chain.places, np.bool_)
    done[places] = np.maximum(chances.max(axis=1), 1 - chances.sum(axis=1)) >= DECIDED - 1e-12
    return done


def _decided(mdp: Decisions, chain: Chain) -> dict[int, float]:
    done = is_decided(mdp, np.union1d(chain.turn_ends.target, chain.roots))
    return chain.lengths(END_OF_TURN, done)
