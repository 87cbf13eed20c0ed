"""Seeded play, as a cross-check on what is worked out exactly."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.analysis.questions.situation import situation_at
from oddsmith.analysis.results.display import Displayed
from oddsmith.solver.engine.exact.forecast import WORTH_SAYING, duration
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.play.play import Play
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.runtime.accuracy import Accuracy, simulated
from oddsmith.solver.runtime.progress import in_parts
from oddsmith.solver.runtime.samples import Sample

ONE_MATCH = "This is about one match, not the whole championship."


USUAL_GAMES, _GAMES_IF_SAMPLED = 100_000, 5000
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
    """Sum up seeded games, from their columns for each seat, for games with no end, and for each
    event.
    """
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
    plan: Plan, at: str, players: Sequence[Player], games: int | None, seed: int
) -> Simulated:
    """Play seeded games from a position, and sum them up."""
    game, settings = plan.game, plan.settings
    situation = situation_at(game, settings, at)
    games = games or (_GAMES_IF_SAMPLED if plan.is_sampled else USUAL_GAMES)
    starts, samples = situation.starts, list[Sample]()
    drawn = np.random.default_rng(seed).multinomial(games, [float(s.setup.chance) for s in starts])
    for start, stop, count in in_parts([*zip(starts, drawn.cumsum(), drawn, strict=True)]):
        if count:
            samples.append(
                Play(plan, start.origin, players).sample(range(stop - count, stop), seed)
            )
    notes = [ONE_MATCH] if situation.stakes else []
    notes += filter(None, ([situation.about, *situation.notes] if situation.is_given else []))
    whole, model = sum(samples[1:], samples[0]), plan.models[0]
    columns = [*model.sides, *range(model.seats, len(whole.sums))]
    return summary(
        Sample(whole.games, whole.sums[columns], whole.squares[columns]),
        [Player(plan.name_of(player)) for player in players],
        model.events,
        game=game.name,
        rules=dict(settings),
        position=situation.understood,
        seed=seed,
        unit=model.goal.unit,
        notes=(*notes, *plan.notes_so_far),
        method=plan.method,
    )
