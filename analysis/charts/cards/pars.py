"""For a choice among many options that score at once: take the one that beats its par by most."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from oddsmith.analysis.charts.cards.playing import decisions_met
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import read_at
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.language.rules.moves import LABEL
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.words.choices import kinds_on_the_card
from oddsmith.solver.play.words.effects import Outcomes, gains_of, outcomes_of, taking_most
from oddsmith.solver.play.words.preferences import Explained
from oddsmith.solver.runtime.arrays import Floats, Ints

Pars = Mapping[str, int]
"""These are the usual scores of actions, by name. A decision may have none."""
_MOST_POSITIONS, _FEWEST_OPTIONS, _PASSES = 20_000, 4, 6
_HABIT = "take what scores most above its par"
_NOTE = "If several do best, take the first in the alphabet."


def pars_for(mdp: Decisions) -> list[Pars]:
    """Return the pars of each kind of decision."""
    model = mdp.model
    if not model.has_gains or model.goal.is_share or model.goal.fewest is not None:
        return [{} for _ in kinds_on_the_card(model)]
    nodes, often = decisions_met(mdp.graph, mdp.occupancy, _MOST_POSITIONS)
    states = mdp.graph.states(nodes)
    selected = (read_at(model, one.select, states) for one in kinds_on_the_card(model))
    return [_fitted(mdp, nodes[own], often[own]) if own.any() else {} for own in selected]


def _above_par(model: Model, pars: Ints, found: Outcomes) -> Floats:
    """Return what each option scores above its par, with ties broken by the order of names."""
    return (
        gains_of(model, found) - pars.take(found.after[:, LABEL], mode="clip") - 1e-9 * found.rank
    )


def _fitted(mdp: Decisions, nodes: Ints, often: Floats) -> Pars:
    model, losses = mdp.model, mdp.options(nodes).loss
    found = outcomes_of(model, mdp.graph.states(nodes))
    labels, gains, names = found.after[:, LABEL], gains_of(model, found), model.actions.named
    if labels.max() >= len(names) or len(np.unique(labels[gains > 0])) < _FEWEST_OPTIONS:
        return {}

    def lost(pars: Ints) -> float:
        merits = _above_par(model, pars, found)
        is_taken = merits == np.maximum.reduceat(merits, found.starts)[found.owner]
        return float(often[found.owner[is_taken]] @ losses[is_taken])

    pars, unit, used = (
        np.zeros(len(names), np.int64),
        max(1, int(gains.max()) // 50),
        np.unique(labels),
    )
    for label in np.tile(used, _PASSES):
        is_own = np.arange(len(pars)) == label
        pars = min((pars + unit * n * is_own for n in (0, 1, -1, 2, -2, 4, -4, 8, -8)), key=lost)
    return {names[label]: int(pars[label] - pars[used].min()) for label in used}


def with_pars(model: Model, decision: Choice, pars: Pars) -> Choice:
    """Give a kind of decision the habit that goes by its pars, if it has any."""
    if not pars:
        return decision
    by_label = np.array([pars.get(name, 0) for name in model.actions.named])
    prefer = partial(taking_most, model, partial(_above_par, model, by_label))
    habit = Explained(prefer, _NOTE, [("", *pars), ("par", *pars.values())])
    return replace(decision, habits={**decision.habits, _HABIT: habit})
