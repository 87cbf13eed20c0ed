"""Do the choices matter?"""

import numpy as np
import pandas as pd

from oddsmith.analysis.balance.sensible import CLOSE, OBVIOUS, TRAPS, Sensible
from oddsmith.analysis.balance.uses import uses
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.strategies.pieces import decisions_in
from oddsmith.solver.play.words.narration import canonical_name
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.progress import in_parts

QUESTION = "Do the choices matter?"
SHARE = "share of decisions"
_MERGED = "Each mistake stands for the commonest positions that its words fit."


class _Tally:
    def __init__(self, study: Study) -> None:
        self.study, self.point = study, study.point
        self.decisions = self.costly = self.idle = 0.0
        self.offered, self.taken = (
            np.zeros(len(self.study.model.actions)),
            np.zeros(len(self.study.model.actions)),
        )
        self.ever_right, self.ever_wrong = set[int](), set[int]()

    def add(self, mdp: Decisions, nodes: Ints) -> None:
        options = mdp.options(nodes)
        often = self.study.weight * mdp.chance * mdp.occupancy[nodes]
        loss, label, weight = options.loss, options.label, often[options.owner]
        chosen = options.place == mdp.best[nodes][options.owner]
        self.offered += np.bincount(label, weight, len(self.study.model.actions))
        self.taken += np.bincount(label, weight * chosen, len(self.study.model.actions))
        self.ever_right.update(np.flatnonzero(np.bincount(label, loss == 0)).tolist())
        self.ever_wrong.update(np.flatnonzero(np.bincount(label, loss > 0)).tolist())

        least = np.minimum.reduceat(np.where(loss > 0, loss, np.inf), options.starts)
        self.decisions += often.sum()
        self.idle += often[np.isinf(least)].sum()
        least[np.isinf(least)] = 0
        self.costly += often[least > self.point].sum()


def choices(study: Study) -> Measure:
    """Measure how much the choices matter, and which options best play takes."""
    tally, unit = _Tally(study), study.model.goal.unit
    for mdp in in_parts(study.decisions):
        reached = mdp.occupancy
        for nodes in decisions_in(mdp.graph, reached):
            tally.add(mdp, nodes)

    def verdict(label: int) -> str:
        right, wrong = label in tally.ever_right, label in tally.ever_wrong
        return "sometimes right" if right and wrong else "always right" if right else "never right"

    rows = [
        (canonical_name(study.model, n), tally.offered[n], tally.taken[n], verdict(n))
        for n in np.flatnonzero(tally.offered).tolist()
    ]
    options = pd.DataFrame(rows, columns=["action", "open per game", "taken per game", "verdict"])
    player = Sensible(study)
    total = tally.decisions or 1
    a_point = "a percentage point" if study.model.goal.is_share else "1% of the game's value"
    figures = {
        "costly": answer(
            tally.costly / total, f"where every wrong choice costs over {a_point}", SHARE
        ),
        "decisions": answer(tally.decisions, "in a game, by all players", "decisions"),
        "idle": answer(tally.idle / total, "where the choice makes no difference", SHARE),
    }
    for kind in ("never", "always"):
        count = int((options["verdict"] == f"{kind} right").sum())
        figures[f"{kind}-right"] = answer(
            count, f"actions that are {kind} right when open", "actions"
        )
    half = "half a percentage point" if study.model.goal.is_share else "0.5% of the game's value"
    meanings = {
        CLOSE: f"where the best two options are within {half}",
        OBVIOUS: "where they are further apart, and the rule of thumb takes the best",
        TRAPS: f"where the rule of thumb loses over {half}",
    }
    for name, meaning in meanings.items():
        figures[name] = answer(
            player.decisions[name] / (player.decisions.total() or 1), meaning, SHARE
        )
    figures |= uses(study)[1]
    tables = {"options": options, "mistakes": player.mistakes()}
    notes = (_MERGED,) if len(tables["mistakes"]) else ()
    return Measure(QUESTION, figures, tables, study.accuracy(), {"cost": unit}, notes)
