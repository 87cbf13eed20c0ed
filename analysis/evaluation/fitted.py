"""Evaluating a game that is too large to solve, from seeded games of a fitted strategy."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from oddsmith.analysis.evaluation.base import Opening
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.evaluation.method import APPROXIMATED
from oddsmith.analysis.evaluation.sampled import SampledEvaluation
from oddsmith.analysis.evaluation.sampler import Sampler
from oddsmith.analysis.results.stored import kept
from oddsmith.analysis.results.values import Solved, possible
from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.model import Model
from oddsmith.solver.fitted.evaluators import DeepeningEvaluator
from oddsmith.solver.policies.evaluation import Result
from oddsmith.solver.policies.evaluators import Evaluator
from oddsmith.solver.policies.players import APPROXIMATE, OPTIMAL, Player
from oddsmith.solver.rollouts.batches import Policy
from oddsmith.solver.runtime.accuracy import ESTIMATED, Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints

_QUICK = "This rests on a quick fit, which plays a little less well than the usual one."


class FittedEvaluation(SampledEvaluation):
    method = best_name = APPROXIMATE
    expected_bytes, sampling_notes, solution_accuracy = 2e9, (), ESTIMATED

    @property
    def variant(self) -> str:
        return f" by {self.effort.name}"

    @property
    def notes(self) -> list[str]:
        return [APPROXIMATED, *([_QUICK] if self.quick else []), *super().notes]

    def seated(self, player: Player) -> Player:
        return Player(OPTIMAL) if player == Player(APPROXIMATE) else player

    def _evaluator(self, model: Model) -> Evaluator:
        return self._by_the_fit(model)

    def in_play(self, mdp: SolvedMdp) -> Evaluator:
        return self.evaluator(mdp.setup)

    def adviser(self, setup: Setup) -> Evaluator:
        return DeepeningEvaluator(self.game.model(setup.settings), self.fit[0].network)

    @cached_property
    def _played_values(self) -> tuple[Floats, Accuracy]:
        def compute() -> tuple[list[float], Accuracy]:
            (result,) = self.sampler().results(self._strategies)
            return [possible(value, self.model.goal) for value in result.values], result.accuracy

        values, accuracy = kept(self.item("values"), compute)
        return np.array(values), accuracy

    def solved(self) -> Solved:
        (values, accuracy), (fit, stored) = self._played_values, self.fit
        known = {"states": fit.examples, "seconds": fit.seconds, "stored": stored}
        return self._solved(
            tuple(values.tolist()), accuracy, self.notes, worst_position=None, setups=(), **known
        )

    def opening(self) -> Opening:
        values, accuracy = self._played_values
        about = self.setups[0].about if len(self.setups) == 1 else "all"
        return values, accuracy, [(about, 1, values)]

    def worth(self, start_in: Callable[[SolvedMdp], Ints]) -> tuple[Floats, Accuracy]:
        start = start_in(self.wholes[0])
        (result,) = self.sampler([(one, start) for one in self.setups]).results(self._strategies)
        return result.values, result.accuracy

    def _shares(self, sampler: Sampler, strategies: Sequence[Policy]) -> Result:
        return sampler.results(strategies)[0]
