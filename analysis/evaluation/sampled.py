"""Evaluating a game that is too large to go through, from seeded games of its exact solution."""

import copy
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from oddsmith.analysis.evaluation import sampled_outlook
from oddsmith.analysis.evaluation.base import Ask, ChartCost, Evaluation, Start
from oddsmith.analysis.evaluation.mdp import SolvedMdp, opening_of
from oddsmith.analysis.evaluation.method import LEAST_BYTES, forecast, models_of
from oddsmith.analysis.evaluation.sampler import (
    BATCHES,
    SEED,
    Sampler,
    averaged,
    strategies_of,
)
from oddsmith.analysis.results.answers import Answer
from oddsmith.solver.description.base import Setup
from oddsmith.solver.exact.optimal import ValuedPolicy
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.policies.evaluation import Result
from oddsmith.solver.policies.evaluators import Evaluator
from oddsmith.solver.policies.leanings import Board
from oddsmith.solver.policies.players import Player
from oddsmith.solver.rollouts.batches import Policy, Rollouts, best, outcomes
from oddsmith.solver.rollouts.sampling import Sample
from oddsmith.solver.rollouts.trajectories import parts, trajectory_graph
from oddsmith.solver.runtime.accuracy import Z_95, Accuracy, simulated, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints

_SLIPS = np.array([0, 0, 0.05, 0.3])
"""How often a seat errs, where the aim is to meet many positions."""
_AT_ONCE = 20_000
_SAMPLED = "The game is solved exactly, but is too large to go through: these come from its games."


class SampledMdp(SolvedMdp):
    """Some of one set-up's games, in place of its whole graph."""

    def __init__(self, whole: SolvedMdp, graph: Graph, policy: ValuedPolicy, chance: float) -> None:
        vars(self).update(
            vars(whole), graph=graph, policy=policy, _chances=policy.bounds, chance=chance
        )
        self.doubts = None


class SampledEvaluation(Evaluation):
    usual_games, states_to_visit = 5000, 0
    sampling_notes: Sequence[str] = (_SAMPLED,)

    @property
    def variant(self) -> str:
        return " by sampling quickly" if self.quick else " by sampling"

    @property
    def expected_bytes(self) -> float:
        return LEAST_BYTES + forecast(models_of(self.game, self.settings)).bytes

    def sampler(self, starts: Sequence[Start] = ()) -> Sampler:
        mdps = [SolvedMdp(self.game, *start) for start in starts] or self.wholes

        def evaluator(setup: Setup) -> Evaluator:
            return self.in_play(next(mdp for mdp in mdps if mdp.setup is setup))

        setups, states = (
            [mdp.setup for mdp in mdps],
            [mdp.start for mdp in mdps] if starts or self.head_start else [],
        )
        return Sampler(evaluator, setups, self.effort.rolls, states)

    def in_play(self, mdp: SolvedMdp) -> Evaluator:
        if not (mdp.tiled and mdp.tiled.graph.turn.keeps_form):
            return self.evaluator(mdp.setup)
        from oddsmith.solver.tiled.evaluator import TiledEvaluator

        return TiledEvaluator(mdp.solution, mdp.tiled)

    @cached_property
    def _sampler(self) -> Sampler:
        return self.sampler()

    @property
    def _strategies(self) -> list[Policy]:
        return [best] * self.model.seats

    @cached_property
    def mdps(self) -> list[SolvedMdp]:
        return [mdp for batch in self._batches for mdp in batch]

    @cached_property
    def _batches(self) -> list[list[SolvedMdp]]:
        games = self._sampler.games_for(self._strategies)
        played = self._sampler.by_setup(self._strategies, games, BATCHES)
        by_setup = []
        for whole, chance, rollouts in zip(self.wholes, self._sampler.chances, played, strict=True):
            graphs = parts(*trajectory_graph(rollouts), BATCHES)
            by_setup.append([SampledMdp(whole, *one, chance / BATCHES) for one in graphs])
        return [list(batch) for batch in zip(*by_setup, strict=True)]

    def batches(self) -> list[Self]:
        """Each stands for the whole."""
        batches = []
        for batch in self._batches:
            batches.append(own := copy.copy(self))
            vars(own).update(mdps=batch, weight=BATCHES)
        return batches

    @cached_property
    def widely(self) -> list[SolvedMdp]:
        """Games in which some seats slip now and then, so that rarer positions come up too."""
        draw = np.random.default_rng(SEED)

        def slipping(board: Board) -> Ints:
            graph, choice = board.graph, board.best.copy()
            count = len(graph.roots)
            slips = graph.roots[draw.random(count) < draw.choice(_SLIPS, count)]
            choice[slips] = draw.integers(np.diff(graph.links.first)[slips])
            return choice

        strategies: list[Policy] = [slipping] * self.model.seats
        played = self._sampler.by_setup(strategies, self._sampler.games_for(self._strategies), 1)
        return [
            SampledMdp(whole, *trajectory_graph(rollouts), chance)
            for whole, chance, rollouts in zip(
                self.wholes, self._sampler.chances, played, strict=True
            )
        ]

    @property
    def games(self) -> int:
        return sum(len(mdp.graph.roots) for mdp in self.mdps)

    def accuracy(self, others: Sequence[Accuracy] = ()) -> Accuracy:
        """With no others, that of any chance."""
        return weakest(others) if others else simulated(Z_95 / 2 / math.sqrt(self.games))

    def meet(self, one: Policy, rest: Policy = best) -> list[Result]:
        """One strategy in each seat, with another in all the others."""
        return self._sampler.results([one, *[rest] * (self.model.seats - 1)], True, share=0.5)

    def costs(self, strategy: Policy) -> tuple[Floats, Accuracy]:
        """Only the average over the seats, which alone is measured finely enough."""
        values, accuracy = averaged(self.meet(strategy))
        goal, seats = self.model.goal, self.model.seats
        even = 1 / seats if goal.is_share and seats > 1 else self.worth(opening_of)[0].mean()
        return np.array(
            [max(0.0, (even - values[0]) * (1 if goal.fewest is None else -1))]
        ), accuracy

    def chart_cost(self, strategy: Policy, is_always_right: bool) -> ChartCost:
        """Right in the games that were played need not be right in others."""
        by_seat, accuracy = self.costs(strategy)
        return float(by_seat.max()), accuracy

    def result_of(self, player: Player) -> tuple[float, Accuracy]:
        values, accuracy = averaged(self.meet(*strategies_of([player])))
        return float(values[0]), accuracy

    def commonest(self, weights: Floats, count: int) -> Ints:
        """Sampled games hardly ever meet in one position, so they cannot say."""
        return np.empty(0, np.int64)

    def rollouts(
        self, mdp: SolvedMdp, players: Sequence[Player], games: range, seed: int
    ) -> Sample:
        evaluator, strategies, parts = (
            self.in_play(mdp),
            strategies_of(players, self.model),
            [],
        )
        for start in range(0, len(games), _AT_ONCE):
            some = games[start : start + _AT_ONCE]
            ends = outcomes(Rollouts(evaluator, mdp.start, strategies, some, seed))
            rows = np.column_stack([ends.paid, ends.unfinished, ends.events])
            parts.append(Sample(len(rows), rows.sum(axis=0), (rows * rows).sum(axis=0)))
        return sum(parts[1:], parts[0])

    def answers(
        self, starts: Sequence[Start], players: Sequence[Player], ask: Ask
    ) -> tuple[dict[str, Answer], Accuracy]:
        is_opening = all(np.array_equal(state, self.model.opening()) for _, state in starts)
        sampler, strategies = (
            self.sampler(() if is_opening else starts),
            strategies_of(players, self.model),
        )
        future = sampled_outlook.SampledFuture(self.model, sampler, strategies, self._shares)
        batches = future.batches()
        whole = ask([(chance / BATCHES, one) for batch in batches for chance, one in batch])
        return future.with_intervals(whole, [ask(batch) for batch in batches])

    def _shares(self, sampler: Sampler, strategies: Sequence[Policy]) -> Result:
        if set(strategies) != {best}:
            return sampler.results(strategies)[0]
        starts = [(one.evaluator, one.start[None]) for one in sampler.by_setup(strategies, 1, 1)]
        values = sampler.chances @ [evaluator.values(start)[0] for evaluator, start in starts]
        return Result(values, weakest(evaluator.accuracy_at(start) for evaluator, start in starts))
