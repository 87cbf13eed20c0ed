"""Searching where a rule itself leads.

A rule's exact cost is the sum of its losses over the positions that it leads to. So a search starts
from the positions of best play, and goes on from those that its best rule leads to.
"""

from collections.abc import Callable, Sequence

import numpy as np

from oddsmith.analysis.charts.cards.playing import (
    PLAINLY,
    Attention,
    situations_in,
    strategy_of,
    together,
)
from oddsmith.analysis.charts.cards.rules import Rule
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.language.rules.moves import AT_RANDOM
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.strategies.pieces import decisions_in
from oddsmith.solver.play.words.choices import kinds_of_choice
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats

_NEWER, _SLIPS = 2 / 3, 0.05
DecisionsOf = Callable[[Model], Sequence[Choice]]


def met_by_best_play(
    study: Study, decisions: DecisionsOf, attention: Attention = PLAINLY
) -> list[Situations]:
    """Return the situations that one player meets in a game of best play."""
    mdps, seats = study.varied_decisions, study.model.seats

    def read(mdp: Decisions) -> list[Situations]:
        return situations_in(mdp, decisions(mdp.model), mdp.occupancy, 1 / len(mdps), attention)

    found = study.over(read) if study.is_exact else [*map(read, mdps)]
    return together(found, [mdp.chance / seats for mdp in mdps])


def met_with_slips(
    study: Study, decisions: DecisionsOf, attention: Attention, rule: Rule
) -> list[Situations]:
    """Return the situations of a player who follows a rule, but slips at some positions."""

    def read(mdp: Decisions) -> list[Situations]:
        own = decisions(mdp.model)
        choice, draw = strategy_of(rule, mdp, own), np.random.default_rng(0)
        for nodes in decisions_in(mdp.graph):
            choice[nodes[draw.random(len(nodes)) < _SLIPS]] = AT_RANDOM
        return situations_in(mdp, own, mdp.followed(choice), 1 / len(study.decisions), attention)

    return together(study.over(read), [mdp.chance for mdp in study.decisions])


def taken_in(known: Sequence[Situations], newer: Sequence[Situations]) -> list[Situations]:
    """Mix the situations that a rule leads to with those that were known before."""
    return together([known, newer], [1 - _NEWER, _NEWER])


class Tryouts:
    """This plays rules of thumb, and keeps what each costs."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.kinds = met_by_best_play(study, kinds_of_choice)
        self.is_exact = study.is_exact
        """If not, rules that are nearly alike cannot be told apart."""
        self.tried: dict[Rule, tuple[Floats, Accuracy]] = {}
        """What each costs each seat."""

    @property
    def best(self) -> Rule:
        return min(self.tried, key=lambda rule: self.tried[rule][0].mean().round(12))

    def play(self, rule: Rule, follows: bool) -> None:
        """If it `follows` the rule, the situations take in those that the rule leads to."""
        study = self._study
        if not self.is_exact:
            self.tried[rule] = study.cost(
                lambda board: strategy_of(rule, board, kinds_of_choice(board.model))
            )
            return

        def played(mdp: Decisions) -> tuple[Floats, Accuracy, list[Situations]]:
            decisions, share = kinds_of_choice(mdp.model), 1 / len(study.decisions)
            by_seat = mdp.against_best(choice := strategy_of(rule, mdp, decisions))
            met = situations_in(mdp, decisions, mdp.followed(choice), share) if follows else []
            return *mdp.origin.shortfall(by_seat), met

        lost, accuracies, met = zip(*study.over(played), strict=True)
        chances = [mdp.chance for mdp in study.decisions]
        self.tried[rule] = np.dot(chances, lost), study.accuracy(accuracies)
        if follows:
            self.kinds = taken_in(self.kinds, together(met, chances))
