"""For a choice among many options that score at once: take the one that beats its par by most."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from oddsmith.analysis.charts.cards.playing import decisions_met
from oddsmith.solver.engine.evaluators import rewards_on
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import Positions, read_at, states_of
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.language.rules.moves import LABEL
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.words.choices import kinds_of_choice
from oddsmith.solver.play.words.preferences import Labels
from oddsmith.solver.runtime.arrays import Floats, Ints

Pars = Sequence[int | None]
"""By the label of each named action; None for one that the decision does not have."""
_MOST_POSITIONS, _FEWEST_OPTIONS, _PASSES = 20_000, 4, 6
_HABIT = "take what scores most above its par"


def pars_for(mdp: Decisions) -> list[Pars]:
    """By kind of decision. They are empty where they would not serve."""
    model = mdp.model
    if not model.has_gains or model.goal.is_share or model.goal.fewest is not None:
        return [() for _ in kinds_of_choice(model)]
    nodes, often = decisions_met(mdp.graph, mdp.occupancy, _MOST_POSITIONS)
    states = mdp.graph.states(nodes)
    selected = (read_at(model, one.select, states) for one in kinds_of_choice(model))
    return [_fitted(mdp, nodes[own], often[own]) if own.any() else () for own in selected]


def _gains(model: Model, states: Ints) -> Floats:
    """By position and named action; minus infinity where that is not open."""
    movers, _, after, owner, _ = model.expand(np.ascontiguousarray(states.T))
    found = np.full((states.shape[1], len(model.actions.named)), -np.inf)
    gains = rewards_on(model, after)[np.arange(len(owner)), movers[owner]]
    is_named = after[:, LABEL] < found.shape[1]
    found[owner[is_named], after[is_named, LABEL]] = gains[is_named]
    return found


def _fitted(mdp: Decisions, nodes: Ints, often: Floats) -> Pars:
    gains, options = _gains(mdp.model, mdp.graph.states(nodes)), mdp.options(nodes)
    is_used = np.isfinite(gains).sum(axis=0) > 0
    if (
        np.isfinite(gains).sum() < len(options.label)
        or (gains > 0).any(axis=0).sum() < _FEWEST_OPTIONS
    ):
        return ()
    losses, rows = np.zeros(gains.shape), np.arange(len(gains))
    losses[options.owner, options.label] = options.loss

    def lost(pars: Ints) -> float:
        return float(often @ losses[rows, (gains - pars).argmax(axis=1)])

    pars, unit = np.zeros(gains.shape[1], np.int64), max(1, int(gains.max()) // 50)
    for _ in range(_PASSES):
        for label in np.flatnonzero(is_used):
            is_own = np.arange(len(pars)) == label
            pars = min(
                (pars + unit * n * is_own for n in (0, 1, -1, 2, -2, 4, -4, 8, -8)), key=lost
            )
    pars -= pars[is_used].min()
    return [par if used else None for par, used in zip(pars.tolist(), is_used, strict=True)]


def with_pars(every: Sequence[Pars], model: Model) -> list[Choice]:
    def prefer(pars: Pars, p: Positions) -> Labels:
        return Labels([(_gains(model, states_of(p)) - [par or 0 for par in pars]).argmax(axis=1)])

    def extended(decision: Choice, pars: Pars) -> Choice:
        pairs = zip(model.actions.named, pars, strict=True)
        listed = ", ".join(f"{name} {par}" for name, par in pairs if par is not None)
        note = f"{decision.note} The pars, in the order that settles a tie: {listed}.".strip()
        habits = {**decision.habits, _HABIT: partial(prefer, pars)}
        return replace(decision, habits=habits, note=note)

    pairs = zip(kinds_of_choice(model), every, strict=True)
    return [extended(one, pars) if pars else one for one, pars in pairs]
