"""Searching where a rule itself leads.

A rule's exact cost is the sum of its losses over the positions that it leads to. So a search starts
from the positions of best play, and goes on from those that its best rule leads to.
"""

from collections.abc import Callable, Sequence

import numpy as np

from oddsmith.analysis.cards.playing import situations_in, strategy_of, together
from oddsmith.analysis.cards.rules import Rule
from oddsmith.analysis.cards.situations import Situations
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.exact import ExactEvaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.solver.description.model import Model
from oddsmith.solver.description.presentation.traits import Decision
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats

_NEWER = 2 / 3
DecisionsOf = Callable[[Model], Sequence[Decision]]


def met_by_best_play(evaluation: Evaluation, decisions: DecisionsOf) -> list[Situations]:
    """By one player in a game."""
    mdps, seats = evaluation.widely, evaluation.model.seats

    def read(mdp: SolvedMdp) -> list[Situations]:
        return situations_in(mdp, decisions(mdp.model), mdp.occupancy, 1 / len(mdps))

    found = evaluation.over(read) if mdps is evaluation.mdps else [*map(read, mdps)]
    return together(found, [mdp.chance / seats for mdp in mdps])


class Tryouts:
    def __init__(
        self, evaluation: Evaluation, decisions: DecisionsOf = lambda model: model.traits.decisions
    ) -> None:
        self._evaluation, self._decisions = evaluation, decisions
        self.kinds = met_by_best_play(evaluation, decisions)
        self.is_exact = isinstance(evaluation, ExactEvaluation)
        """If not, rules that are nearly alike cannot be told apart."""
        self.tried: dict[Rule, tuple[Floats, Accuracy]] = {}
        """What each costs each seat."""

    @property
    def best(self) -> Rule:
        return min(self.tried, key=lambda rule: self.tried[rule][0].mean().round(12))

    def play(self, rule: Rule, follows: bool) -> None:
        """If it `follows` the rule, the situations take in those that the rule leads to."""
        evaluation = self._evaluation
        if not self.is_exact:
            self.tried[rule] = evaluation.costs(
                lambda board: strategy_of(rule, board.graph, self._decisions(board.model))
            )
            return

        def played(mdp: SolvedMdp) -> tuple[Floats, Accuracy, list[Situations]]:
            decisions, share = self._decisions(mdp.model), 1 / len(evaluation.mdps)
            by_seat, often = mdp.played(strategy_of(rule, mdp.graph, decisions), follows)
            met = [] if often is None else situations_in(mdp, decisions, often, share)
            return *mdp.shortfall(by_seat), met

        lost, accuracies, met = zip(*evaluation.over(played), strict=True)
        chances = [mdp.chance for mdp in evaluation.mdps]
        self.tried[rule] = np.dot(chances, lost), evaluation.accuracy(accuracies)
        if follows:
            self.kinds = together([self.kinds, together(met, chances)], [1 - _NEWER, _NEWER])
