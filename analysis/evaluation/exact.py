"""Evaluating a game by going through all its states."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from oddsmith.analysis.evaluation.base import (
    MEASURING_MEMORY,
    Ask,
    ChartCost,
    Evaluation,
    R,
    Start,
    T,
)
from oddsmith.analysis.evaluation.forms import best_form
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.evaluation.method import LEAST_BYTES, bytes_to_measure, is_tiled, models_of
from oddsmith.analysis.evaluation.outlook import Outlook
from oddsmith.analysis.results.answers import Answer
from oddsmith.solver.policies.players import OPTIMAL, Player
from oddsmith.solver.rollouts.batches import Policy
from oddsmith.solver.rollouts.sampling import Sample
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.progress import each_at_once, in_parts

USUAL_GAMES, _QUICKER_IF_SHARED, _SMALL = 100_000, 5, 5_000_000


class ExactEvaluation(Evaluation):
    usual_games, variant, sampling_notes = USUAL_GAMES, "", ()

    @cached_property
    def states_to_visit(self) -> int:
        states = sum(mdp.states for mdp in in_parts(self.wholes))
        return states // _QUICKER_IF_SHARED if is_tiled(self.model) else states

    @property
    def expected_bytes(self) -> float:
        models = models_of(self.game, self.settings)
        return LEAST_BYTES + max(bytes_to_measure(m, m.size, MEASURING_MEMORY) for m in models)

    @cached_property
    def mdps(self) -> list[SolvedMdp]:
        return [*map(best_form, self.wholes)]

    widely = property(lambda self: self.mdps)

    @property
    def _are_small(self) -> bool:
        return all(mdp.states < _SMALL for mdp in self.wholes)

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        is_light = len(self.mdps) == 1 and (self.mdps != self.wholes or self._are_small)
        return [*each_at_once(work, items)] if is_light else super().each(work, items)

    def over(self, work: Callable[[SolvedMdp], R]) -> list[R]:
        if len(self.mdps) == 1 or not self._are_small:
            return super().over(work)
        # Solving and compiling come first, one at a time.
        _ = [mdp.best for mdp in self]
        return [*each_at_once(work, self)]

    def only(self, mdp: SolvedMdp) -> Evaluation:
        if self.wholes == [mdp]:
            return self
        own = super().only(mdp)
        own.wholes = [mdp]
        return own

    def accuracy(self, others: Sequence[Accuracy] = ()) -> Accuracy:
        chains = (chain.accuracy for chain in self._chains.values())
        return weakest([self.solution_accuracy, *chains, *others])

    def costs(self, strategy: Policy) -> tuple[Floats, Accuracy]:
        losses, accuracies = zip(*self.over(lambda mdp: mdp.cost(strategy(mdp))), strict=True)
        mean = np.average(losses, axis=0, weights=[mdp.chance for mdp in self.mdps])
        return np.maximum(mean, 0), weakest(accuracies)

    def chart_cost(self, strategy: Policy, is_always_right: bool) -> ChartCost:
        anywhere = weakest(mdp.solution.anywhere for mdp in self.wholes)
        if is_always_right:
            return None, anywhere
        by_seat, accuracy = self.costs(strategy)
        return float(by_seat.max()), weakest([anywhere, accuracy])

    def result_of(self, player: Player) -> tuple[float, Accuracy]:
        players, share, accuracies = [player, *[Player(OPTIMAL)] * (self.model.seats - 1)], 0.0, []
        found = self.over(lambda mdp: mdp.rotated(mdp.profile(players)))
        for mdp, results in zip(self.mdps, found, strict=True):
            share += mdp.chance * float(np.mean([one.values[0] for one in results]))
            accuracies += [one.accuracy for one in results]
        return share, weakest([self.solution_accuracy, *accuracies])

    def commonest(self, weights: Floats, count: int) -> Ints:
        return np.argsort(-weights, kind="stable")[:count]

    def rollouts(
        self, mdp: SolvedMdp, players: Sequence[Player], games: range, seed: int
    ) -> Sample:
        return best_form(mdp).simulate(players, games, seed)

    def answers(
        self, starts: Sequence[Start], players: Sequence[Player], ask: Ask
    ) -> tuple[dict[str, Answer], Accuracy]:
        outlooks = [(one.chance, Outlook(self.game, one, state, players)) for one, state in starts]
        return ask(outlooks), weakest(outlook.accuracy for _, outlook in outlooks)
