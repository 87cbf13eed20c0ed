"""Answers from seeded games, of which as many are played as a result needs or there is time for."""

import math
import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.solver.engine.evaluators import Evaluator, rewards_on
from oddsmith.solver.engine.exact.optimal import ValuedPolicy
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.successors import Expansion
from oddsmith.solver.language.rules.moves import CHANCE, END_OF_TURN, EVENTS
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.graphs.origin import Origin, Result
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.play.seeded.games import SeededGames
from oddsmith.solver.play.seeded.trajectories import parts, trajectory_graph
from oddsmith.solver.play.spans.counting import GAME, Endings, Tally
from oddsmith.solver.play.spans.walk import STAGE, TRAPPED, Choose, Walk, states_in
from oddsmith.solver.play.strategies.choosers import AsAsked
from oddsmith.solver.play.strategies.leanings import Board
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import Z_95, simulated
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.samples import Sample

BATCHES, SEED = 10, 0
"""A measure's interval comes from its spread over so many batches of games."""
_T_95 = 2.262
"""Student's t, for that many."""
_TRIAL_GAMES, _MOST_GAMES, _AT_ONCE = 400, 50_000, 20_000
_GAMES_FOR_MISTAKES = 1000
_FINE_ENOUGH = 0.001
"""The error that is aimed at from the opening. From any other position it is twice as much."""
_FEWEST_SPANS, _MOST_SPANS, _OUTCOMES_A_MOVE = 100, 400_000, 4
_SLIPS = np.array([0, 0, 0.05, 0.3])
"""How often a seat errs, where the aim is to meet many positions."""


class SampledDecisions(ListedDecisions):
    """Some of a set-up's games, in place of its whole graph."""

    def __init__(self, origin: Origin, graph: Graph, policy: ValuedPolicy, share: float) -> None:
        super().__init__(origin)
        self.chance *= share
        vars(self).update(graph=graph, policy=policy, _chances=policy.bounds, doubts=None)


class _Games(NamedTuple):
    """A row for each game."""

    paid: Floats
    unfinished: Flags
    events: Ints
    rolls: Ints


class Sampler:
    """It plays from one origin, and takes that origin's chance of the time for so many `rolls`."""

    def __init__(self, origin: Origin, evaluator: Evaluator, rolls: int) -> None:
        self._origin, self._model, self._evaluator = origin, origin.model, evaluator
        self._rolls = rolls
        # Each set-up has games of its own. With 840, game 0 is unrotated for any number of seats.
        own = zlib.crc32(spelled(origin.setup.settings).encode()) % 1000 if origin.chance < 1 else 0
        self._first_game = own * 840 * _MOST_GAMES

    def _numbers(self, games: float, in_lots_of: int = 1) -> range:
        """Return the numbers of this origin's part of so many games."""
        count = in_lots_of * math.ceil(self._origin.chance * games / in_lots_of)
        return range(self._first_game, self._first_game + count)

    def _affordable(self, trial: _Games, share: float = 1) -> int:
        rolls = max(1, trial.rolls.mean())
        return int(np.clip(share * self._rolls / rolls, _TRIAL_GAMES, _MOST_GAMES))

    def _played(
        self,
        players: Sequence[Player],
        numbers: range,
        seed: int = SEED,
        rotated: bool = False,
        without_luck: bool = False,
    ) -> _Games:
        """Taking off each roll's luck, by the evaluator, takes most of the spread away.

        It leaves every mean as it is, since that luck averages 0 however wrong the values are.
        """
        evaluator, model, count = self._evaluator, self._model, len(numbers)
        walk, choose = (
            Walk(model, self._origin.state, GAME),
            AsAsked(model, players, lambda: evaluator),
        )
        games = SeededGames(walk, choose, numbers, seed, rotated=rotated)
        paid, rolls = np.zeros((count, model.seats)), np.zeros(count, np.int64)
        events = np.zeros((count, len(model.events)), np.int64)
        for step in games.steps():
            found, gained = step.before.found, rewards_on(model, step.after)
            events[step.games] += step.after[:, EVENTS, None] >> np.arange(len(model.events)) & 1
            rolls[step.games] += found.rolls
            paid[step.games] += gained
            if without_luck and (rolled := (found.movers == CHANCE) & (found.counts > 1)).any():
                got = evaluator.values(step.after[rolled]) + gained[rolled]
                expected = evaluator.values(step.before.states[rolled], rolls=1)
                paid[step.games[rolled]] -= got - expected
        unfinished = games.rows[:, STAGE] == TRAPPED
        paid[~unfinished] += model.payoffs(states_in(games.rows[~unfinished]))
        return _Games(paid, unfinished, events, rolls)

    def results(self, players: Sequence[Player], rotated: bool = False) -> list[Result]:
        """Estimate what the players get. A trial says how many games that takes.

        If `rotated`, the players are by side, and there is a result as each moves 0, 1, ... seats
        on. Its values stay in the players' order, and its accuracy is the first player's.
        """
        turns, chance = len(players) if rotated else 1, self._origin.chance

        def estimates(games: float) -> tuple[list[Result], _Games]:
            numbers, found = self._numbers(games, 2 * turns), []
            played = self._played(players, numbers, rotated=rotated, without_luck=True)
            # What none of the games met may still happen three times in as many.
            least = 3 * math.sqrt(chance) / len(numbers)
            for turn in range(turns):
                paid, unfinished = played.paid[turn::turns], played.unfinished[turn::turns]
                errors = Z_95 * np.sqrt(paid.var(axis=0, ddof=1) / len(paid))
                accuracy = simulated(max(least, errors[turn] if rotated else errors.max()))
                found.append(Result(np.roll(paid.mean(axis=0), -turn), accuracy, unfinished.mean()))
            return found, played

        found, trial = estimates(_TRIAL_GAMES)
        is_opening = np.array_equal(self._origin.state, self._model.opening())
        wanted = _FINE_ENOUGH if is_opening else 2 * _FINE_ENOUGH
        error = max(one.accuracy.margin for one in found) / math.sqrt(turns)
        needed = max(len(trial.paid) * (1.1 * error / wanted) ** 2, 3 / wanted)
        games = min(needed, self._affordable(trial, 0.5 if rotated else 1))
        return estimates(games)[0] if games > 1.5 * _TRIAL_GAMES else found

    def sample(self, players: Sequence[Player], numbers: range, seed: int) -> Sample:
        """Return the sums over some games: each seat's result, no end, and each event's count."""
        found = []
        for start in range(0, len(numbers), _AT_ONCE):
            rows = np.column_stack(self._played(players, numbers[start:][:_AT_ONCE], seed)[:3])
            found.append(Sample(len(rows), rows.sum(axis=0), (rows * rows).sum(axis=0)))
        return sum(found[1:], found[0])

    def lengths(self, players: Sequence[Player]) -> Result:
        """Estimate a game's mean turns and rolls. The accuracy is that of the first with any."""
        played = self._played(players, self._numbers(_GAMES_FOR_MISTAKES, 2))
        counts = np.array([played.events[:, END_OF_TURN], played.rolls])
        first = counts[0] if counts[0].any() else counts[1]
        error = Z_95 * first.std(ddof=1) / math.sqrt(len(first))
        return Result(counts.mean(axis=1), simulated(error))

    def erring(self, players: Sequence[Player], size: float) -> Result:
        """Estimate the chance of a game with a mistake of over some size, as the seats rotate."""
        model, evaluator = self._model, self._evaluator
        numbers = self._numbers(_GAMES_FOR_MISTAKES, model.seats)
        walk, choose = (
            Walk(model, self._origin.state, GAME),
            AsAsked(model, players, lambda: evaluator),
        )
        erred = np.zeros(len(numbers), np.bool_)
        for step in SeededGames(walk, choose, numbers, SEED, rotated=True).steps():
            deciding = (step.before.found.movers >= 0) & (step.before.found.counts > 1)
            for rows, batch in choose.batches if deciding.any() else ():
                options = batch.options(batch.graph.roots)
                lost = options.loss[options.starts + step.places[deciding][rows]]
                erred[step.games[deciding][rows]] |= lost > size
        error = max(Z_95 * erred.std() / math.sqrt(len(erred)), 3 / len(erred))
        return Result(np.array([erred.mean()]), simulated(error))

    def decisions(self, with_slips: bool) -> list[Decisions]:
        """Return games of best play in batches, or else all in one with a slip now and then."""
        draw, players = np.random.default_rng(SEED), len(self._model.sides)

        def slipping(board: Board) -> Ints:
            graph, choice = board.graph, board.best.copy()
            count = len(graph.roots)
            slips = graph.roots[draw.random(count) < draw.choice(_SLIPS, count)]
            choice[slips] = draw.integers(np.diff(graph.links.first)[slips])
            return choice

        games = self._affordable(self._played([Player(OPTIMAL)] * players, self._numbers(20)))
        player = Player("slipping", choose=slipping) if with_slips else Player(OPTIMAL)
        numbers = self._numbers(games, 1 if with_slips else BATCHES)
        whole = trajectory_graph(
            self._evaluator, self._origin.state, [player] * players, numbers, SEED
        )
        batches = [whole] if with_slips else parts(*whole, BATCHES)
        return [SampledDecisions(self._origin, *one, 1 / len(batches)) for one in batches]


def error_of_batches(by_batch: Sequence[float]) -> float:
    """Return half the 95% interval of a figure, from its value in each batch of games."""
    return _T_95 * float(np.std(by_batch, ddof=1)) / math.sqrt(BATCHES)


def work_by_table(found: Expansion) -> int:
    """Count what one move of many games costs, in moves, where choices are looked up."""
    return len(found.counts) + int(found.counts.sum()) // _OUTCOMES_A_MOVE


def work_by_lookahead(found: Expansion) -> int:
    """Count the same in rolls, where choices are worked out, which is what takes the time."""
    return int(found.rolls.sum())


def sampled_endings(
    walk: Walk, choose: Choose, tally: Tally, allowed: float, work_of: Callable[[Expansion], int]
) -> Endings:
    """Play a span as often as takes about the `allowed` work."""

    def played(numbers: range) -> tuple[SeededGames, int]:
        games = SeededGames(walk, choose, numbers, SEED, tally)
        return games, sum(work_of(step.before.found) for step in games.steps())

    trial, work = played(range(_FEWEST_SPANS))
    wanted = min(_MOST_SPANS, _FEWEST_SPANS * allowed / max(1, work))
    more, _ = played(range(_FEWEST_SPANS, int(wanted)))
    rows, counts = np.vstack([trial.rows, more.rows]), np.vstack([trial.counts, more.counts])
    games = len(rows)
    return Endings(rows, np.arange(games), counts, np.full(games, 1 / games), games=games)
