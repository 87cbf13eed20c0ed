"""Fitting a network to a game.

In each round some jobs play with the network as it was, while one learns from the rounds before.
The jobs are the same on any number of threads, and so is the result.
"""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from oddsmith.solver.engine.fitted.learning import BATCH, new_learner, train
from oddsmith.solver.engine.fitted.network import (
    Network,
    blank_network,
    scales_for,
)
from oddsmith.solver.engine.fitted.search import blank_scratch
from oddsmith.solver.engine.fitted.self_play import (
    EXAMPLES_PER_GAME,
    Examples,
    Plan,
    blank_table,
    play_examples,
)
from oddsmith.solver.engine.graph.playout import OVER, ChoiceTable, played_on
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.running import OF_A_STATE, no_symmetry
from oddsmith.solver.engine.model.standing import has_standing, standings
from oddsmith.solver.language.machine.features import MOST_FEATURES
from oddsmith.solver.language.rules.moves import AT_RANDOM, LABEL
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.jit.compiling import callback, stopwatch
from oddsmith.solver.runtime.jit.streams import streams_for
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.runtime.samples import LONGEST_GAME
from oddsmith.solver.runtime.threads import share_out

_SEED, _JOBS, _REMEMBERED_ROUNDS, _TIMES_STUDIED = 1, 4, 4, 4
_FIRST_RATE, _LAST_RATE, _FIRST_FADING, _LAST_FADING = 2e-3, 2e-5, 0.8, 0.5
_FIRST_BATCHES, _FOR_A_UNIT = 300, 200
_MANY_MOVES, _FEWEST_GAMES = 4, 4
_TO_MEASURE = 1500, 30_000
"""Games, and at most examples."""


@dataclass(frozen=True)
class Effort:
    """An effort says how much play a fit learns from, and how much its results are sampled."""

    name: str
    rounds: int
    games: int
    examples: int
    """At most, in all."""
    close: float
    """See `NetworkEvaluator`."""
    rolls: int
    """To simulate for one result."""

    def afforded(self, model: Model) -> "Effort":
        """A lookahead goes through each option after each roll, so its work is about the square
        of the moves in a state. Where those are many, fewer games are played."""
        if (slower := (model.moves_per_state / _MANY_MOVES) ** 2) <= 1:
            return self
        games, examples, rolls = (int(n / slower) for n in (self.games, self.examples, self.rolls))
        rounds = max(1, min(self.rounds, games // _JOBS // _FEWEST_GAMES))
        return replace(
            self, rounds=rounds, games=max(games, _JOBS), examples=examples, rolls=rolls, close=0
        )


THOROUGH = Effort("fit", rounds=300, games=60_000, examples=5_000_000, close=0.02, rolls=300_000)
QUICK = Effort("quick fit", rounds=50, games=6000, examples=250_000, close=0, rolls=60_000)


@dataclass(frozen=True)
class Fit:
    """A fit is a network, with what it took to make."""

    network: Network
    examples: int
    seconds: float


def fit(models: Sequence[Model], effort: Effort) -> Fit:
    """Fit one network to all the set-ups of a game, by rounds of self-play."""
    clock, self_play = stopwatch(), _SelfPlay(models)
    pool = self_play.first_examples()
    learner = new_learner(scales_for(pool.features), models[0].seats, self_play.unit, _SEED)
    learn = train.compiled_for(learner, pool, 0, 0, 0.0)
    learn(learner, pool, len(pool.shares), _FIRST_BATCHES, _FIRST_RATE)
    each = effort.games // effort.rounds // _JOBS, effort.examples // effort.rounds // _JOBS
    recent: list[Examples] = []
    total = 0
    for number in range(effort.rounds + 1):
        report("Learning by self-play", number, effort.rounds)
        progress = number / effort.rounds
        rate = _LAST_RATE + _FIRST_RATE * (1 + math.cos(math.pi * progress)) / 2
        fading = _FIRST_FADING + (_LAST_FADING - _FIRST_FADING) * progress**2
        network, fresh = Network._make(map(np.copy, learner.network)), dict[int, Examples]()

        def play(
            job: int,
            network: Network = network,
            fresh: dict[int, Examples] = fresh,
            fading: float = fading,
        ) -> None:
            fresh[job] = self_play.play(network, job, each, fading)

        jobs = [partial(play, number * _JOBS + job) for job in range(_JOBS * (progress < 1))]
        if recent:
            pool = Examples._make(map(np.concatenate, zip(*recent, strict=True)))
            newest = sum(len(examples.shares) for examples in recent[-_JOBS:])
            batches = math.ceil(_TIMES_STUDIED * newest / BATCH)
            jobs.insert(0, partial(learn, learner, pool, len(pool.shares), batches, rate))
            total += newest
        share_out(jobs, lambda _, job: job())
        recent = [*recent, *(fresh[job] for job in sorted(fresh))][-_JOBS * _REMEMBERED_ROUNDS :]
    return Fit(learner.network, total, clock())


class _SelfPlay:
    def __init__(self, models: Sequence[Model]) -> None:
        model = self._model = models[0]
        self._rules = [model.step, model.canonicalise, model.payoff, model.features]
        self._models, self._width = models, max(one.width for one in models)
        openings = [np.pad(one.opening(), (0, self._width - one.width)) for one in models]
        self._setups = np.array([one.rules for one in models]), np.array(openings)
        self._features, self.unit = MOST_FEATURES, _unit_of(model)

    def first_examples(self) -> Examples:
        """States from random play, in which whoever is ahead is said to be the likelier to win.

        In a long game, news of who won would take many rounds to get back to the start.
        """
        model = self._model
        blind = blank_network(np.zeros((0, 5), np.int32), model.seats)
        blind = blind._replace(unit=np.array([self.unit]))
        seen, shares, states = self.play(blind, -1, _TO_MEASURE, 0, at_random=True)
        self._features = 1 + int(np.flatnonzero(np.ptp(seen, axis=0)).max(initial=0))
        leads = (
            standings(model, states.T).T
            if has_standing(model)
            else np.zeros((len(seen), max(2, model.seats)))
        )
        leads = leads - leads.mean(axis=1, keepdims=True)
        odds = np.exp(leads / (leads.std() or 1))
        seats = (states[:, [LABEL]] + np.arange(model.seats)) % model.seats
        shares[:] = np.take_along_axis(odds / odds.sum(axis=1, keepdims=True), seats, axis=1)
        shares *= self.unit == 0
        return Examples(np.ascontiguousarray(seen[:, : self._features]), shares, states)

    def play(
        self,
        network: Network,
        job: int,
        most: tuple[int, int],
        fading: float,
        at_random: bool = False,
    ) -> Examples:
        width, seats = self._width, self._model.seats
        games, room = most
        plan = Plan(*self._setups, _SEED, (job + 1) << 32, games, float(fading), at_random)
        room += EXAMPLES_PER_GAME
        examples = Examples(
            np.zeros((room, self._features), np.int32),
            np.zeros((room, seats), np.float32),
            np.zeros((room * at_random, width), np.int32),
        )
        scratch = blank_scratch(network, self._model, width, 2**11)
        work = plan, network, scratch, blank_table(width, seats), examples
        with np.errstate(over="ignore"), contextlib.ExitStack() as stack:
            for model in self._models:
                stack.enter_context(model.explaining())
            count = play_examples.call(*self._rules, *work)
        # A few games may all stop before any roll, but not those that are played at random.
        if count < 0 or (at_random and not count):
            raise unvalued(self._model)
        return Examples._make(column[:count] for column in examples)


def _unit_of(model: Model) -> float:
    """About the size of a result in random play."""
    if model.goal.is_share:
        return 0.0
    starts, streams = (
        np.tile(model.opening(), (_FOR_A_UNIT, 1)),
        streams_for(_SEED, np.arange(_FOR_A_UNIT)),
    )
    blindly = ChoiceTable(np.full((1, _FOR_A_UNIT), AT_RANDOM, np.int16))
    games = played_on(
        model, callback(no_symmetry, OF_A_STATE), starts, streams, blindly, LONGEST_GAME
    )
    results, over = games.gains, games.status == OVER
    results[over] += model.payoffs(games.states[over])
    if model.goal.fewest is not None:
        return -max(1.0, float((results + games.events[:, [model.goal.fewest]]).mean()))
    return max(1.0, float(np.abs(results).mean()))


def unvalued(model: Model) -> GameFault:
    """Make the error for features that leave out some states."""
    return GameFault(
        f"play in {model.game.name} can go on without a state that its features describe: "
        "describe every state in which dice are rolled"
    )
