"""Do the choices matter?"""

from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.policies.pieces import pieces
from oddsmith.solver.runtime.arrays import Ints

QUESTION = "Do the choices matter?"
SHARE = "share of decisions"
_MISTAKES = 10
_CANONICAL = (
    "A mistake's position stands for all that play alike, such as those with the same lead."
)


class _Tally:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.point = evaluation, evaluation.point
        self.decisions = self.costly = self.idle = 0.0
        self.offered, self.taken = (
            np.zeros(len(self.evaluation.model.actions)),
            np.zeros(len(self.evaluation.model.actions)),
        )
        self.ever_right, self.ever_wrong = set[int](), set[int]()
        self.mistakes: list[tuple[Any, ...]] = []

    def name_of(self, label: int) -> str:
        model = self.evaluation.model
        return model.traits.canonical_actions.get(label) or model.actions[label].name

    def add(self, mdp: SolvedMdp, nodes: Ints, states: Ints) -> None:
        options = mdp.options(nodes)
        often = self.evaluation.weight * mdp.chance * mdp.occupancy[nodes]
        loss, label, weight = options.loss, options.label, often[options.owner]
        chosen = options.place == mdp.best[nodes][options.owner]
        self.offered += np.bincount(label, weight, len(self.evaluation.model.actions))
        self.taken += np.bincount(label, weight * chosen, len(self.evaluation.model.actions))
        self.ever_right.update(np.flatnonzero(np.bincount(label, loss == 0)).tolist())
        self.ever_wrong.update(np.flatnonzero(np.bincount(label, loss > 0)).tolist())

        least = np.minimum.reduceat(np.where(loss > 0, loss, np.inf), options.starts)
        self.decisions += often.sum()
        self.idle += often[np.isinf(least)].sum()
        least[np.isinf(least)] = 0
        self.costly += often[least > self.point].sum()
        played = self.evaluation.as_played(mdp)
        self.mistakes = sorted(self.mistakes, key=lambda row: -row[4] * row[5])[:_MISTAKES]
        bar = self.mistakes[-1][4] * self.mistakes[-1][5] if self.mistakes[_MISTAKES - 1 :] else 0
        rivals = np.flatnonzero(often * least > bar)
        for row in rivals[self.evaluation.commonest((often * least)[rivals], _MISTAKES)]:
            own = options.owner == row
            right, wrong = label[own & chosen][0], label[own & (loss == least[row])][0]
            where = mdp.setup.about, played.write(states[:, row])
            actions = self.name_of(right), self.name_of(wrong)
            self.mistakes.append((*where, *actions, least[row], often[row]))


def choices(evaluation: Evaluation) -> Measure:
    tally, unit = _Tally(evaluation), evaluation.model.goal.unit
    for mdp in evaluation:
        reached = mdp.occupancy
        for nodes, states in pieces(mdp.graph, reached):
            tally.add(mdp, nodes, states)

    def verdict(label: int) -> str:
        right, wrong = label in tally.ever_right, label in tally.ever_wrong
        return "sometimes right" if right and wrong else "always right" if right else "never right"

    rows = [
        (tally.name_of(n), tally.offered[n], tally.taken[n], verdict(n))
        for n in np.flatnonzero(tally.offered).tolist()
    ]
    options = pd.DataFrame(rows, columns=["action", "open per game", "taken per game", "verdict"])
    real = sorted((row for row in tally.mistakes if row[4]), key=lambda row: -row[4] * row[5])
    mistakes = pd.DataFrame(
        real[:_MISTAKES], columns=["set-up", "position", "best", "mistake", "cost", "per game"]
    )
    total = tally.decisions or 1
    a_point = "a percentage point" if evaluation.model.goal.is_share else "1% of the game's value"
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
    tables = {
        "options": options,
        "mistakes": mistakes if len(evaluation.setups) > 1 else mistakes.drop(columns="set-up"),
    }
    notes = (_CANONICAL,) if real else ()
    return Measure(QUESTION, figures, tables, evaluation.accuracy(), {"cost": unit}, notes)
