"""Whether a game is solved exactly or approximately, and what an exact solve will take."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

from solver.description import parsing
from solver.description.game import Game
from solver.description.model import Model
from solver.description.settings import Values
from solver.engine.keys import codec_for
from solver.engine.memory import bytes_for, require_room
from solver.engine.play import Interests, usual_interests
from solver.engine.stored import is_stored
from solver.errors import OddsmithError, TooLarge
from solver.players import APPROXIMATE

EXACT = "exact"
USUAL_PATIENCE = 180.0
"""The seconds of solving up to which a game is solved exactly, unless the user says otherwise."""
APPROXIMATED = (
    "The approximate method was used: strong play by fitted values, which is not proven best."
)
WORTH_SAYING = 10.0
"""In seconds of work."""
_SECONDS_A_STATE, _SECONDS_IN_AN_EQUILIBRIUM = 0.8e-6, 9e-6


@dataclass(frozen=True)
class Forecast:
    """For solving some set-ups, one after the other."""

    states: float
    bytes: float
    seconds: float

    def __str__(self) -> str:
        states, gigabytes = float(f"{self.states:.2g}"), 0.2 + self.bytes / 1e9
        count = f"{states:,.0f}" if states < 1e10 else f"{states:.0e}"
        return f"about {count} states, {gigabytes:,.1f} GB of memory and {duration(self.seconds)}"


def duration(seconds: float) -> str:
    for unit, length in ("days", 86400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * length:
            return f"{float(f'{seconds / length:.2g}'):,.0f} {unit}"
    return f"{math.ceil(seconds)} s"


def forecast(models: Sequence[Model]) -> Forecast:
    sizes = [float(model.game.size(model.rules)) for model in models]
    slow = models and models[0].game.repeats and usual_interests(models[0]) == Interests.MIXED
    pace = _SECONDS_IN_AN_EQUILIBRIUM if slow else _SECONDS_A_STATE
    return Forecast(sum(sizes), bytes_for(max(sizes, default=0)), pace * sum(sizes))


def models_of(game: Game, settings: Values) -> list[Model]:
    return [Model(game, setup.settings) for setup in game.setups(settings)]


def known(method: object) -> str | None:
    return None if method is None else parsing.word("the method", method, [EXACT, APPROXIMATE])


def can_approximate(game: Game, settings: Values) -> bool:
    return (
        game.features is not None and Model(game, game.setups(settings)[0].settings).goal.is_share
    )


def chosen(game: Game, settings: Values, asked: str | None, patience: float) -> str:
    """An exact job that cannot be done is refused here, before any work."""
    models = models_of(game, settings)
    may_approximate = can_approximate(game, settings)
    if asked == APPROXIMATE:
        if not may_approximate:
            raise only_exact(game.name + " alone" * (game.features is not None))
        return APPROXIMATE
    lacking = [model for model in models if not is_stored(model)]
    expected, may_change = forecast(lacking), may_approximate and asked is None
    if may_change and expected.seconds > patience:
        return APPROXIMATE
    try:
        require_solvable(lacking)
    except TooLarge as error:
        if may_change:
            return APPROXIMATE
        other = "use --method approximate, or " * may_approximate
        raise TooLarge(str(error).replace("choose ", f"{other}choose ")) from None
    return EXACT


def require_solvable(models: Sequence[Model]) -> None:
    for model in sorted(models, key=lambda model: -model.game.size(model.rules)):
        require_room(model, model.game.size(model.rules))
        codec_for(model)


def only_exact(name: str) -> OddsmithError:
    return OddsmithError(f"{name} has no approximate method: leave out --method")


def announce(game: Game, settings: Values, least_seconds: float) -> None:
    """Say what the solves that the store lacks will take."""
    expected = forecast([model for model in models_of(game, settings) if not is_stored(model)])
    if expected.states and expected.seconds >= least_seconds:
        logging.getLogger("oddsmith").info("Solving %s exactly: %s.", game.name, expected)


def announce_sweep(game: Game, exact: Sequence[Values], jobs: int) -> None:
    """Say what the solves of a sweep's `exact` jobs will take, if that is long."""
    lacking = [model for own in exact for model in models_of(game, own) if not is_stored(model)]
    if (expected := forecast(lacking)).seconds >= WORTH_SAYING:
        logging.getLogger("oddsmith").info(
            "Sweeping %s jobs. Solving alone will take %s.", f"{jobs:,}", expected
        )
