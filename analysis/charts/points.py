"""The scale by which cards and charts judge a loss."""

import numpy as np

from oddsmith.analysis.charts.cards.playing import (
    decisions_met,
)
from oddsmith.analysis.study import Study
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy
from oddsmith.solver.store.passes import kept

_POSITIONS_FOR_A_SCALE = 20_000


def point_of(study: Study) -> float:
    """Return what stands for a percentage point in a game's results.

    A game whose value is near 0, as Blackjack's is, goes by what its decisions have at stake.
    """
    if study.model.goal.is_share:
        return study.point

    def at_stake() -> tuple[float, Accuracy]:
        mdp = study.varied_decisions[0]
        nodes, often = decisions_met(mdp.graph, mdp.occupancy, _POSITIONS_FOR_A_SCALE)
        if not len(nodes):
            return 0, EXACT
        options = mdp.options(nodes)
        worst = np.maximum.reduceat(options.loss, options.starts)
        return float(np.average(worst, weights=often)), EXACT

    return max(study.point, kept(study.item("stakes of its decisions"), at_stake)[0] / 100)
