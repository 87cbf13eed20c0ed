"""The rest of a game that is too large to go through, from seeded games."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.analysis.evaluation.chains import margins, standing_of, whole_points
from oddsmith.analysis.evaluation.sampler import BATCHES, Sampler, interval
from oddsmith.analysis.results.answers import CHANCE, Answer, Number, is_share
from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.policies.evaluation import Result
from oddsmith.solver.rollouts.batches import Outcomes, Policy, outcomes
from oddsmith.solver.runtime.accuracy import (
    EXACT,
    Accuracy,
    interval_of_a_chance,
    simulated,
    weakest,
)
from oddsmith.solver.runtime.errors import OddsmithError


class SampledFuture:
    """The games that all batches share out. `accuracies` has those of what was asked."""

    def __init__(
        self,
        model: Model,
        sampler: Sampler,
        strategies: Sequence[Policy],
        shares: Callable[[Sampler, Sequence[Policy]], Result],
    ) -> None:
        self.sampler, self._strategies, self._shares = sampler, strategies, shares
        self.model, self.accuracies, self.games = model, [EXACT], 0

    @cached_property
    def result(self) -> Result:
        found = self._shares(self.sampler, self._strategies)
        self.accuracies.append(found.accuracy)
        return found

    @cached_property
    def played(self) -> list[Outcomes]:
        self.games = self.sampler.games_for(self._strategies)
        return [*map(outcomes, self.sampler.by_setup(self._strategies, self.games, BATCHES))]

    def batches(self) -> list[list[tuple[Number, "Batch"]]]:
        setups = [*enumerate(self.sampler.setups)]
        return [
            [(setup.chance, Batch(self, place, number)) for place, setup in setups]
            for number in range(BATCHES)
        ]

    def with_intervals(
        self, answers: Mapping[str, Answer], by_batch: Sequence[Mapping[str, Answer]]
    ) -> tuple[dict[str, Answer], Accuracy]:
        """The accuracy is that of the least accurate chance."""
        errors, exact = dict[str, float](), dict[str, Answer]()
        for name, one in answers.items():
            if name in ("win", "endless") or name.startswith("seat-"):
                accuracy = self.accuracies[-1]
                errors |= {} if accuracy.is_proven else {name: accuracy.margin}
            elif not self.games:
                exact[name] = replace(one, error=0.0)
            else:
                spread = interval([batch[name].value if name in batch else 0 for batch in by_batch])
                is_chance = one.unit == CHANCE
                errors[name] = (
                    interval_of_a_chance(one.value, 1 / self.games) if is_chance else spread
                )
        chances = [
            simulated(error) for name, error in errors.items() if is_share(answers[name].unit)
        ]
        if any("=" in name for name in errors):
            # It must also cover the sums of rows, such as the chance of at least a value.
            chances.append(simulated(interval_of_a_chance(0.5, 1 / self.games)))
        simulated_ones = {
            name: replace(answers[name], fraction=None, error=errors[name]) for name in errors
        }
        return {**answers, **exact, **simulated_ones}, weakest([*self.accuracies, *chances])


class Batch:
    """Some of one set-up's games. It answers like an `Outlook`."""

    def __init__(self, future: SampledFuture, setup: int, number: int) -> None:
        self.future, self._setup, self.model = future, setup, future.model
        self._own = slice(number, None, BATCHES)

    @property
    def _played(self) -> Outcomes:
        return self.future.played[self._setup]

    def shares(self) -> tuple[list[Number], float]:
        return self.future.result.values.tolist(), self.future.result.endless

    def in_game(self, event: int) -> tuple[Number, Number, float]:
        counts = self._played.events[self._own, event]
        return (counts > 0).mean(), counts.mean(), self._played.unfinished.mean()

    def final_margins(self, seat: int) -> dict[int, Number]:
        standings = standing_of(self.model).read(self.model.rules, self._played.ends[self._own].T)
        return self._tabulated(margins(standings, seat))

    def final_points(self, seat: int) -> dict[int, Number]:
        return {**whole_points(self._tabulated(self._played.paid[self._own, seat]))}

    def turns_left(self) -> dict[int, Number]:
        return self._tabulated(self._played.events[self._own, END_OF_TURN])

    def _tabulated(self, numbers: Any) -> dict[Any, Any]:
        if self._played.unfinished.any():
            raise OddsmithError("with these strategies some games never end: ask 'win' instead")
        values, counts = np.unique(numbers, return_counts=True)
        return dict(zip(values.tolist(), (counts / len(numbers)).tolist(), strict=True))
