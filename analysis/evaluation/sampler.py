"""Playing seeded games under all the set-ups, for as long as a result needs."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from oddsmith.solver.description.base import Setup
from oddsmith.solver.description.model import Model
from oddsmith.solver.policies.evaluation import Result
from oddsmith.solver.policies.evaluators import Evaluator
from oddsmith.solver.policies.named import by_team, choices_on
from oddsmith.solver.policies.players import BEST_RESPONSE, OPTIMAL, Player
from oddsmith.solver.rollouts.batches import Outcomes, Policy, Rollouts, best, outcomes
from oddsmith.solver.runtime.accuracy import Z_95, Accuracy, simulated, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import in_parts

BATCHES, _T_95 = 10, 2.262
"""A figure's interval comes from its spread over so many batches of games, by Student's t."""
SEED, _TRIAL_GAMES, _MOST_GAMES, _FINE_ENOUGH = 0, 400, 50_000, 0.001


def refuse_best_response(players: Sequence[Player]) -> None:
    if Player(BEST_RESPONSE) in players:
        raise OddsmithError(
            f"{BEST_RESPONSE} takes the whole game, which is too large here: name another strategy"
        )


def strategies_of(players: Sequence[Player], model: Model | None = None) -> list[Policy]:
    """With a `model`, the players are by real seat, and each team gets one strategy."""
    refuse_best_response(players)

    def strategy(player: Player) -> Policy:
        return best if player == Player(OPTIMAL) else lambda board: choices_on(board, player)

    each = {player: strategy(player) for player in players}
    own = [each[player] for player in players]
    if not model or len(own) == model.seats or len(each) == 1:
        return own[: model.seats] if model else own

    def of_team(side: int) -> Policy:
        return lambda board: by_team(board.graph, [one(board) for one in own])[side]

    return [of_team(side) for side in range(model.seats)]


def interval(by_batch: Sequence[float]) -> float:
    return _T_95 * float(np.std(by_batch, ddof=1)) / math.sqrt(len(by_batch))


class Sampler:
    """Plays games under all the set-ups, each as often as it is drawn."""

    def __init__(
        self,
        evaluator: Callable[[Setup], Evaluator],
        setups: Sequence[Setup],
        rolls: int,
        starts: Sequence[Ints] = (),
    ) -> None:
        """There is time for so many `rolls` for one result. Each set-up may have its own start."""
        self._evaluator, self.setups, self._rolls, self._starts = evaluator, setups, rolls, starts
        total = sum(setup.chance for setup in setups)
        self.chances = np.array([float(setup.chance / total) for setup in setups])

    def by_setup(
        self, strategies: Sequence[Policy], games: int, in_lots_of: int, rotated: bool = False
    ) -> Iterator[Rollouts]:
        for number, setup in enumerate(in_parts(self.setups)):
            evaluator = self._evaluator(setup)
            count = in_lots_of * math.ceil(self.chances[number] * games / in_lots_of)
            start = self._starts[number] if self._starts else evaluator.model.opening()
            # A multiple of every number of seats, so that game 0 of each is not rotated.
            first = number * 840 * _MOST_GAMES
            yield Rollouts(evaluator, start, strategies, range(first, first + count), SEED, rotated)

    def games_for(self, strategies: Sequence[Policy]) -> int:
        """How many there is time for."""
        first = Sampler(self._evaluator, self.setups[:1], self._rolls, self._starts[:1])
        trial = next(first.by_setup(strategies, 20, 1))
        return self._affordable(outcomes(trial), 1)

    def _affordable(self, trial: Outcomes, share: float) -> int:
        rolls = max(1, trial.rolls.mean())
        return int(np.clip(share * self._rolls / rolls, _TRIAL_GAMES, _MOST_GAMES))

    def results(
        self, strategies: Sequence[Policy], rotated: bool = False, share: float = 1
    ) -> list[Result]:
        """With the players 0, 1... seats on if `rotated`: values are in the players' order, and
        the accuracy is the first player's.

        A trial says how many games 0.1 percentage points take, or from a position 0.2.
        """
        found, trial = self.played(strategies, _TRIAL_GAMES, rotated)
        error = max(one.accuracy.margin for one in found) / math.sqrt(len(found))
        wanted = _FINE_ENOUGH * (2 if self._starts else 1)
        needed = max(_TRIAL_GAMES * (1.1 * error / wanted) ** 2, 3 / wanted)
        games = int(min(needed, self._affordable(trial, share)))
        if games > 1.5 * _TRIAL_GAMES:
            found, _ = self.played(strategies, games, rotated)
        # What none of the games met may still happen three times in as many.
        least = simulated(3 / max(games, _TRIAL_GAMES))
        return [replace(one, accuracy=weakest([one.accuracy, least])) for one in found]

    def played(
        self, strategies: Sequence[Policy], games: int, rotated: bool
    ) -> tuple[list[Result], Outcomes]:
        """The results of so many games, and the first set-up's games."""
        turns = len(strategies) if rotated else 1
        played = [
            outcomes(one, without_luck=True)
            for one in self.by_setup(strategies, games, 2 * turns, rotated)
        ]
        seats = [(slice(turn, None, turns), turn if rotated else None) for turn in range(turns)]
        return [self._result(played, *seat) for seat in seats], played[0]

    def _result(self, played: Sequence[Outcomes], games: slice, turn: int | None) -> Result:
        paid = [one.paid[games] for one in played]
        values = self.chances @ [some.mean(axis=0) for some in paid]
        spread = self.chances**2 @ [some.var(axis=0, ddof=1) / len(some) for some in paid]
        endless = self.chances @ [one.unfinished[games].mean() for one in played]
        error = Z_95 * math.sqrt(spread.max() if turn is None else spread[turn])
        return Result(np.roll(values, -(turn or 0)), simulated(error), endless)


def averaged(results: Sequence[Result]) -> tuple[Floats, Accuracy]:
    error = math.hypot(*(one.accuracy.margin for one in results)) / len(results)
    return np.mean([one.values for one in results], axis=0), simulated(error)
