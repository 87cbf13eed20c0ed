"""Seeded play, as a cross-check on what is worked out exactly."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.exact import USUAL_GAMES
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.evaluation.method import WORTH_SAYING, duration
from oddsmith.analysis.queries.situation import situation_at
from oddsmith.analysis.results.display import Displayed
from oddsmith.solver.policies.players import Player
from oddsmith.solver.rollouts.sampling import Sample
from oddsmith.solver.runtime.accuracy import Accuracy, simulated
from oddsmith.solver.runtime.progress import in_parts

ONE_MATCH = "This is about one match, not the whole championship."


_FEWEST_GAMES, _TRIAL_SECONDS = 100, 0.3


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    """Half the 95% interval."""


@dataclass(frozen=True)
class Simulated(Displayed):
    """The result of `simulate`."""

    game: str
    rules: dict[str, Any]
    position: str
    strategies: tuple[str, ...]
    games: int
    seed: int
    values: tuple[float, ...]
    """The mean for each seat, in `unit`."""
    unit: str
    accuracy: Accuracy
    """Of the values."""
    events: dict[str, Estimate]
    """The mean number of each in a game."""
    unfinished: int
    """The games that got to where they could never end. They pay nothing."""
    notes: tuple[str, ...]
    method: str = "exact"


def summary(
    sample: Sample,
    players: Sequence[Player],
    events: Sequence[str],
    notes: Sequence[str],
    **known: Any,
) -> Simulated:
    """From columns for each seat, for games with no end, and for each event."""
    seats, means, errors = len(players), sample.means.tolist(), sample.errors.tolist()
    unfinished = round(sample.sums[seats])
    endless = (
        [f"{unfinished:,} of the games could never finish, and were stopped."] if unfinished else []
    )
    return Simulated(
        strategies=tuple(player.name for player in players),
        games=sample.games,
        values=tuple(means[:seats]),
        accuracy=simulated(max(errors[:seats])),
        events={name: Estimate(means[n], errors[n]) for n, name in enumerate(events, seats + 1)},
        unfinished=unfinished,
        notes=(*endless, *notes),
        **known,
    )


def paced(play: Callable[[int | None], Simulated], games: int | None) -> Simulated:
    """Play so many games. If they are many, first time a few and say how long it will take."""
    if games and games > USUAL_GAMES:
        # The first run also solves and compiles, and the second shows what setting up takes.
        play(_FEWEST_GAMES)
        setting_up, trial = _seconds(play, _FEWEST_GAMES), 10 * _FEWEST_GAMES
        while trial < games / 10 and (spent := _seconds(play, trial) - setting_up) < _TRIAL_SECONDS:
            trial *= 10
        if trial < games / 10 and (seconds := spent * games / trial) >= WORTH_SAYING:
            logging.getLogger("oddsmith").info(
                "Playing %s games will take about %s.", f"{games:,}", duration(seconds)
            )
    return play(games)


def _seconds(play: Callable[[int], Simulated], games: int) -> float:
    start = time.perf_counter()
    play(games)
    return time.perf_counter() - start


def simulate(
    evaluation: Evaluation, at: str, players: Sequence[Player], games: int | None, seed: int
) -> Simulated:
    game, settings = evaluation.game, evaluation.settings
    situation, games = situation_at(game, settings, at), games or evaluation.usual_games
    starts, samples = situation.starts, list[Sample]()
    drawn = np.random.default_rng(seed).multinomial(games, [float(s.setup.chance) for s in starts])
    for start, stop, count in in_parts([*zip(starts, drawn.cumsum(), drawn, strict=True)]):
        if count:
            mdp, own = SolvedMdp(game, start.setup, start.state), range(stop - count, stop)
            samples.append(evaluation.rollouts(mdp, players, own, seed))
    notes = [ONE_MATCH] if situation.stakes else []
    notes += filter(None, [situation.about, *situation.notes] * situation.is_given)
    whole, model = sum(samples[1:], samples[0]), evaluation.model
    columns = [*model.sides, *range(model.seats, len(whole.sums))]
    return summary(
        Sample(whole.games, whole.sums[columns], whole.squares[columns]),
        [Player(evaluation.name_of(player)) for player in players],
        evaluation.model.events,
        game=game.name,
        rules=dict(settings),
        position=situation.understood,
        seed=seed,
        unit=evaluation.model.goal.unit,
        notes=(*notes, *evaluation.notes),
        method=evaluation.method,
    )
