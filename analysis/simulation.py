"""Seeded play, as a cross-check on what is worked out exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.advice import start_of
from analysis.display import Displayed
from analysis.study import Study
from solver.accuracy import Accuracy, stated
from solver.description.game import Game
from solver.description.settings import Values
from solver.engine.simulate import simulate as play
from solver.players import Player
from solver.progress import part
from solver.sampling import Sample

ONE_MATCH = "This is about one match, not the whole championship."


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
    endless = [f"{unfinished:,} of the games could never finish, and were stopped."] * bool(
        unfinished
    )
    return Simulated(
        strategies=tuple(player.name for player in players),
        games=sample.games,
        values=tuple(means[:seats]),
        accuracy=stated("simulated", max(errors[:seats]), digits=2),
        events={name: Estimate(means[n], errors[n]) for n, name in enumerate(events, seats + 1)},
        unfinished=unfinished,
        notes=(*endless, *notes),
        **known,
    )


def simulate(
    game: Game, settings: Values, at: str, players: Sequence[Player], games: int, seed: int
) -> Simulated:
    position = game.position(at)
    state = start_of(game, settings, position, bool(at.strip()))
    notes = [ONE_MATCH] * bool(game.stakes(settings, position))
    setups = game.setups(settings)
    drawn = np.random.default_rng(seed).multinomial(games, [float(s.chance) for s in setups])
    samples = []
    for number, (setup, stop, count) in enumerate(zip(setups, drawn.cumsum(), drawn, strict=True)):
        study = Study(game, setup, state)
        if count:
            with part(number, len(setups)):
                lineup = study.lineup(players)
                samples.append(
                    play(study.graph, study.start, lineup, range(stop - count, stop), seed)
                )
    return summary(
        sum(samples[1:], samples[0]),
        players,
        game.events,
        game=game.name,
        rules=dict(settings),
        position=position.understood() if at.strip() else "",
        seed=seed,
        unit=study.model.goal.unit,
        notes=(*notes, *game.caveats(settings)),
    )
