"""Evaluating a game that is too large to solve, from seeded games of a fitted strategy."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from analysis.evaluation.base import Opening
from analysis.evaluation.sampled import SampledEvaluation
from analysis.evaluation.sampler import Casino
from analysis.kept import kept
from analysis.method import APPROXIMATED
from analysis.study import Study
from analysis.values import Solved, possible
from solver.accuracy import ESTIMATED, Accuracy
from solver.arrays import Floats, Ints
from solver.description.base import WIN, Setup
from solver.description.model import Model
from solver.engine.judge import Judge
from solver.engine.lineups import Result
from solver.engine.lockstep import Strategy
from solver.fitted.judge import Pondering
from solver.players import APPROXIMATE, OPTIMAL, Player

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

    def _judge(self, model: Model) -> Judge:
        return self._by_the_fit(model)

    def adviser(self, setup: Setup) -> Judge:
        return Pondering(Model(self.game, setup.settings), self.fit[0].network)

    @cached_property
    def _played_values(self) -> tuple[Floats, Accuracy]:
        def compute() -> tuple[list[float], Accuracy]:
            (result,) = self.sampler().results(self._strategies)
            return [possible(value, WIN) for value in result.values], result.accuracy

        values, accuracy = kept(self.item("values"), compute)
        return np.array(values), accuracy

    def solved(self) -> Solved:
        (values, accuracy), (fit, stored) = self._played_values, self.fit
        known = {"states": fit.lessons, "seconds": fit.seconds, "stored": stored}
        return self._solved(
            tuple(values.tolist()), accuracy, self.notes, worst_position=None, setups=(), **known
        )

    def opening(self) -> Opening:
        values, accuracy = self._played_values
        return (
            values,
            accuracy,
            [(self.setups[0].about if len(self.setups) == 1 else "all", 1, values)],
        )

    def worth(self, start_in: Callable[[Study], Ints]) -> tuple[Floats, Accuracy]:
        (result,) = self.sampler(start_in(self.wholes[0])).results(self._strategies)
        return result.values, result.accuracy

    def _shares(self, sampler: Casino, strategies: Sequence[Strategy]) -> Result:
        return sampler.results(strategies)[0]
