"""A survey of a game that is too large to go through, made from seeded games."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from analysis.source import Source
from analysis.study import Study, opening_of
from analysis.survey import Survey
from solver.accuracy import Accuracy, simulated, weakest
from solver.arrays import Floats, Ints
from solver.description.game import Setup
from solver.engine.forest import forest, parts
from solver.engine.graph import Graph
from solver.engine.lineups import Result
from solver.engine.lockstep import Board, Outcomes, Sitting, Strategy, best, outcomes
from solver.engine.play import Play
from solver.engine.strategies import choices_of
from solver.errors import OddsmithError
from solver.players import BEST_RESPONSE, OPTIMAL, Player
from solver.progress import part

BATCHES, _T_95, _Z_95 = 10, 2.262, 1.96
"""A figure's interval comes from its spread over so many batches of games, by Student's t."""
_SEED, _TRIAL_GAMES, _MOST_GAMES, _FINE_ENOUGH = 0, 400, 50_000, 0.001
_SLIPS = np.array([0, 0, 0.05, 0.3])
"""How often a seat errs, where the aim is to meet many positions."""


def strategies_of(players: Sequence[Player]) -> list[Strategy]:
    if Player(BEST_RESPONSE) in players:
        raise OddsmithError(
            f"{BEST_RESPONSE} takes the whole game, which is too large here: name another strategy"
        )

    def strategy(player: Player) -> Strategy:
        return best if player == Player(OPTIMAL) else lambda board: choices_of(board.graph, player)

    each = {player: strategy(player) for player in players}
    return [each[player] for player in players]


def interval(by_batch: Sequence[float]) -> float:
    return _T_95 * float(np.std(by_batch, ddof=1)) / math.sqrt(len(by_batch))


class Casino:
    """Plays games under all the set-ups, each as often as it is drawn."""

    def __init__(self, source: Source, setups: Sequence[Setup], start: Ints | None = None) -> None:
        self.source, self.setups, self._start = source, setups, start
        total = sum(setup.chance for setup in setups)
        self.chances = np.array([float(setup.chance / total) for setup in setups])

    def sittings(
        self, strategies: Sequence[Strategy], games: int, in_lots_of: int, rotated: bool = False
    ) -> Iterator[Sitting]:
        for number, (setup, chance) in enumerate(zip(self.setups, self.chances, strict=True)):
            judge = self.source.judge(setup)
            count = in_lots_of * math.ceil(chance * games / in_lots_of)
            start = judge.model.opening() if self._start is None else self._start
            # A multiple of every number of seats, so that game 0 of each is not rotated.
            first = number * 840 * _MOST_GAMES
            with part(number, len(self.setups)):
                yield Sitting(judge, start, strategies, range(first, first + count), _SEED, rotated)

    def games_for(self, strategies: Sequence[Strategy]) -> int:
        """How many there is time for."""
        trial = next(Casino(self.source, self.setups[:1], self._start).sittings(strategies, 20, 1))
        return self._affordable(outcomes(trial), 1)

    def _affordable(self, trial: Outcomes, share: float) -> int:
        rolls = max(1, trial.rolls.mean())
        return int(np.clip(share * self.source.effort.rolls / rolls, _TRIAL_GAMES, _MOST_GAMES))

    def results(
        self, strategies: Sequence[Strategy], rotated: bool = False, share: float = 1
    ) -> list[Result]:
        """With the players 0, 1... seats on if `rotated`: values are in the players' order, and
        the accuracy is the first player's.

        A trial says how many games 0.1 percentage points take, or from a position 0.2.
        """
        found, trial = self.played(strategies, _TRIAL_GAMES, rotated)
        error = max(one.accuracy.margin for one in found) / math.sqrt(len(found))
        wanted = _FINE_ENOUGH * (1 if self._start is None else 2)
        needed = max(_TRIAL_GAMES * (1.1 * error / wanted) ** 2, 3 / wanted)
        games = int(min(needed, self._affordable(trial, share)))
        if games > 1.5 * _TRIAL_GAMES:
            found, _ = self.played(strategies, games, rotated)
        # What none of the games met may still happen three times in as many.
        least = simulated(3 / max(games, _TRIAL_GAMES))
        return [replace(one, accuracy=weakest([one.accuracy, least])) for one in found]

    def played(
        self, strategies: Sequence[Strategy], games: int, rotated: bool
    ) -> tuple[list[Result], Outcomes]:
        """The results of so many games, and the first set-up's games."""
        turns = len(strategies) if rotated else 1
        played = [
            outcomes(one, without_luck=True)
            for one in self.sittings(strategies, games, 2 * turns, rotated)
        ]
        seats = [(slice(turn, None, turns), turn if rotated else None) for turn in range(turns)]
        return [self._result(played, *seat) for seat in seats], played[0]

    def _result(self, played: Sequence[Outcomes], games: slice, turn: int | None) -> Result:
        paid = [one.paid[games] for one in played]
        values = self.chances @ [some.mean(axis=0) for some in paid]
        spread = self.chances**2 @ [some.var(axis=0, ddof=1) / len(some) for some in paid]
        endless = self.chances @ [one.unfinished[games].mean() for one in played]
        error = _Z_95 * math.sqrt(spread.max() if turn is None else spread[turn])
        return Result(np.roll(values, -(turn or 0)), simulated(error), endless)


class SampledStudy(Study):
    """Some of one set-up's games, in place of its whole graph."""

    def __init__(self, whole: Study, graph: Graph, play: Play, chance: float) -> None:
        vars(self).update(vars(whole), graph=graph, play=play, chances=play.bounds, chance=chance)


class SampledSurvey(Survey):
    is_sampled = True

    def __init__(self, source: Source, setups: Sequence[Setup] | None = None) -> None:
        super().__init__(source, setups)
        self._casino = Casino(source, self.setups)
        self._strategies: list[Strategy] = [best] * self.model.seats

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

    def batches(self) -> list[Survey]:
        """Each stands for the whole."""
        surveys: list[Survey] = []
        for batch in self._batches:
            surveys.append(own := copy.copy(self))
            vars(own).update(studies=batch, weight=BATCHES)
        return surveys

    def only(self, study: Study) -> Survey:
        return SampledSurvey(self.source, [study.setup])

    @cached_property
    def widely(self) -> list[Study]:
        """Games in which some seats slip now and then, so that rarer positions come up too."""
        draw = np.random.default_rng(_SEED)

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
        return weakest(others) if others else simulated(_Z_95 / 2 / math.sqrt(self.games))

    def worth(self, start_in: Callable[[Study], Ints]) -> tuple[Floats, Accuracy]:
        if not self.source.is_fitted:
            return self.looked_up(start_in)
        start = start_in(self.wholes[0])
        (result,) = Casino(self.source, self.setups, start).results(self._strategies)
        return result.values, result.accuracy

    def meet(self, one: Strategy, rest: Strategy = best) -> list[Result]:
        """One strategy in each seat, with another in all the others."""
        return self._casino.results([one, *[rest] * (self.model.seats - 1)], True, share=0.5)

    def costs(self, strategy: Strategy) -> tuple[Floats, Accuracy]:
        """Only the average over the seats, which alone is measured finely enough."""
        values, accuracy = averaged(self.meet(strategy))
        even = 1 / self.model.seats if self.model.seats > 1 else self.worth(opening_of)[0][0]
        return np.array([max(0.0, even - values[0])]), accuracy


def averaged(results: Sequence[Result]) -> tuple[Floats, Accuracy]:
    error = math.hypot(*(one.accuracy.margin for one in results)) / len(results)
    return np.mean([one.values for one in results], axis=0), simulated(error)
