"""Evaluating a game that is too large to go through, from seeded games of its exact solution."""

import copy
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from oddsmith.analysis.evaluation import sampled_outlook
from oddsmith.analysis.evaluation.base import Ask, ChartCost, Evaluation
from oddsmith.analysis.evaluation.mdp import Study, opening_of
from oddsmith.analysis.evaluation.method import LEAST_BYTES, forecast, models_of
from oddsmith.analysis.evaluation.sampler import (
    BATCHES,
    SEED,
    Z_95,
    Casino,
    averaged,
    strategies_of,
)
from oddsmith.analysis.results.answers import Answer
from oddsmith.solver.exact.optimal import Play
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.policies.evaluation import Result
from oddsmith.solver.policies.players import Player
from oddsmith.solver.rollouts.batches import Board, Sitting, Strategy, best, outcomes
from oddsmith.solver.rollouts.sampling import Sample
from oddsmith.solver.rollouts.trajectories import forest, parts
from oddsmith.solver.runtime.accuracy import Accuracy, simulated, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints

_SLIPS = np.array([0, 0, 0.05, 0.3])
"""How often a seat errs, where the aim is to meet many positions."""
_AT_ONCE = 20_000
_SAMPLED = "The game is solved exactly, but is too large to go through: these come from its games."


class SampledStudy(Study):
    """Some of one set-up's games, in place of its whole graph."""

    def __init__(self, whole: Study, graph: Graph, play: Play, chance: float) -> None:
        vars(self).update(vars(whole), graph=graph, play=play, chances=play.bounds, chance=chance)


class SampledEvaluation(Evaluation):
    usual_games, states_to_visit = 5000, 0
    sampling_notes: Sequence[str] = (_SAMPLED,)

    @property
    def variant(self) -> str:
        return " by sampling quickly" if self.quick else " by sampling"

    @property
    def expected_bytes(self) -> float:
        return LEAST_BYTES + forecast(models_of(self.game, self.settings)).bytes

    def sampler(self, start: Ints | None = None) -> Casino:
        return Casino(self.judge, self.setups, self.effort.rolls, start)

    @cached_property
    def _casino(self) -> Casino:
        return self.sampler()

    @property
    def _strategies(self) -> list[Strategy]:
        return [best] * self.model.seats

    @cached_property
    def studies(self) -> list[Study]:
        return [study for batch in self._batches for study in batch]

    @cached_property
    def _batches(self) -> list[list[Study]]:
        games = self._casino.games_for(self._strategies)
        sittings = self._casino.sittings(self._strategies, games, BATCHES)
        by_setup = [
            [
                SampledStudy(whole, *one, chance / BATCHES)
                for one in parts(*forest(sitting), BATCHES)
            ]
            for whole, chance, sitting in zip(
                self.wholes, self._casino.chances, sittings, strict=True
            )
        ]
        return [list(batch) for batch in zip(*by_setup, strict=True)]

    def batches(self) -> list[Self]:
        """Each stands for the whole."""
        surveys = []
        for batch in self._batches:
            surveys.append(own := copy.copy(self))
            vars(own).update(studies=batch, weight=BATCHES)
        return surveys

    @cached_property
    def widely(self) -> list[Study]:
        """Games in which some seats slip now and then, so that rarer positions come up too."""
        draw = np.random.default_rng(SEED)

        def slipping(board: Board) -> Ints:
            graph, choice = board.graph, board.best.copy()
            slips = graph.roots[
                draw.random(len(graph.roots)) < draw.choice(_SLIPS, len(graph.roots))
            ]
            choice[slips] = draw.integers(np.diff(graph.links.first)[slips])
            return choice

        strategies: list[Strategy] = [slipping] * self.model.seats
        sittings = self._casino.sittings(strategies, self._casino.games_for(self._strategies), 1)
        return [
            SampledStudy(whole, *forest(sitting), chance)
            for whole, chance, sitting in zip(
                self.wholes, self._casino.chances, sittings, strict=True
            )
        ]

    @property
    def games(self) -> int:
        return sum(len(study.graph.roots) for study in self.studies)

    def accuracy(self, others: Sequence[Accuracy] = ()) -> Accuracy:
        """With no others, that of any chance."""
        return weakest(others) if others else simulated(Z_95 / 2 / math.sqrt(self.games))

    def meet(self, one: Strategy, rest: Strategy = best) -> list[Result]:
        """One strategy in each seat, with another in all the others."""
        return self._casino.results([one, *[rest] * (self.model.seats - 1)], True, share=0.5)

    def costs(self, strategy: Strategy) -> tuple[Floats, Accuracy]:
        """Only the average over the seats, which alone is measured finely enough."""
        values, accuracy = averaged(self.meet(strategy))
        even = 1 / self.model.seats if self.model.seats > 1 else self.worth(opening_of)[0][0]
        return np.array([max(0.0, even - values[0])]), accuracy

    def chart_cost(self, strategy: Strategy, is_always_right: bool) -> ChartCost:
        """Right in the games that were played need not be right in others."""
        by_seat, accuracy = self.costs(strategy)
        return float(by_seat.max()), accuracy

    def result_of(self, player: Player) -> tuple[float, Accuracy]:
        values, accuracy = averaged(self.meet(*strategies_of([player])))
        return float(values[0]), accuracy

    def commonest(self, weights: Floats, count: int) -> Ints:
        """Sampled games hardly ever meet in one position, so they cannot say."""
        return np.empty(0, np.int64)

    def rollouts(self, study: Study, players: Sequence[Player], games: range, seed: int) -> Sample:
        judge, strategies, parts = self.judge(study.setup), strategies_of(players), []
        for start in range(0, len(games), _AT_ONCE):
            some = games[start : start + _AT_ONCE]
            ends = outcomes(Sitting(judge, study.start, strategies, some, seed))
            rows = np.column_stack([ends.paid, ends.unfinished, ends.events])
            parts.append(Sample(len(rows), rows.sum(axis=0), (rows * rows).sum(axis=0)))
        return sum(parts[1:], parts[0])

    def answers(
        self, state: Ints | None, players: Sequence[Player], ask: Ask
    ) -> tuple[dict[str, Answer], Accuracy]:
        sampler, strategies = self.sampler(state), strategies_of(players)
        prospect = sampled_outlook.Prospect(sampler, strategies, self._shares)
        batches = prospect.batches()
        whole = ask([(chance / BATCHES, one) for batch in batches for chance, one in batch])
        return prospect.with_intervals(whole, [ask(batch) for batch in batches])

    def _shares(self, sampler: Casino, strategies: Sequence[Strategy]) -> Result:
        if set(strategies) != {best}:
            return sampler.results(strategies)[0]
        starts = [(one.judge, one.start[None]) for one in sampler.sittings(strategies, 1, 1)]
        values = sampler.chances @ [judge.values(start)[0] for judge, start in starts]
        return Result(values, weakest(judge.accuracy_at(start) for judge, start in starts))
