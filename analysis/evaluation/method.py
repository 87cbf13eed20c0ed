"""Whether a game is solved exactly or approximately, and what an exact solve will take."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

from oddsmith.solver.description.model import DiceGame, Model
from oddsmith.solver.description.settings import Values
from oddsmith.solver.exact.optimal import Interests, usual_interests
from oddsmith.solver.exact.solution import Solution
from oddsmith.solver.exact.solving import shared_turn
from oddsmith.solver.exact.stored import fetch, is_stored, stored_states
from oddsmith.solver.graph.memory import TYPICAL_EDGES, bytes_for, require_bytes, require_room
from oddsmith.solver.policies.players import APPROXIMATE
from oddsmith.solver.reading import parsing
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge
from oddsmith.solver.runtime.memory import shortfall

EXACT = "exact"
USUAL_PATIENCE = 180.0
"""The seconds of solving up to which a game is solved exactly, unless the user says otherwise."""
APPROXIMATED = (
    "The approximate method was used: strong play by fitted values, which is not proven best."
)
LEAST_BYTES = 3e8
POLICY_MEMORY = 1.6
"""What best play at every state takes at its peak, in graphs of the whole game."""
BYTES_A_SHARED_NODE = 40
"""What the measures take for each state, if tables share their turns."""
WORTH_SAYING = 10.0
"""In seconds of work."""
_LONGEST_PASS = 45.0
"""In seconds of solving, for three seats or more."""
_MOST_LISTED, _MOST_SHARED = 5e7, 1.5e8
"""In states, for fewer seats."""
_SECONDS_A_STATE, _SECONDS_IN_AN_EQUILIBRIUM = 0.8e-6, 9e-6
_BY_TURN, _BY_TURN_AT_A_LARGE_TABLE = (0.1e-6, 5), (0.17e-6, 10)
"""Seconds and bytes for each state. With more than two seats, more states lie between turns."""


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


@dataclass(frozen=True)
class Workload:
    """Roughly, for planning jobs side by side."""

    bytes: float = LEAST_BYTES
    to_solve: Sequence[Model] = ()
    """Exactly, since the store lacks them."""
    is_quick: bool = False
    """Whether its report has neither betting to learn nor large tables to fit."""


def duration(seconds: float) -> str:
    for unit, length in ("days", 86400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * length:
            return f"{float(f'{seconds / length:.2g}'):,.0f} {unit}"
    return f"{math.ceil(seconds)} s"


def forecast(models: Sequence[Model]) -> Forecast:
    models = [model.to_solve for model in models]
    whole = as_one_graph(models)
    if not (whole.states and shared_turn(models[0])):
        return whole
    largest = max(model.size for model in models)
    pace, each = _BY_TURN if models[0].seats <= 2 else _BY_TURN_AT_A_LARGE_TABLE
    return Forecast(whole.states, largest * each, whole.states * pace)


def as_one_graph(models: Sequence[Model]) -> Forecast:
    """With every state held, as exact charts and measures have them."""
    sizes = [float(model.size) for model in models]
    slow = models and models[0].repeats and usual_interests(models[0]) == Interests.MIXED
    pace = _SECONDS_IN_AN_EQUILIBRIUM if slow else _SECONDS_A_STATE
    moves, largest = models[0].moves_per_state if any(sizes) else 0, max(sizes, default=0)
    seconds = pace * sum(sizes) * moves / TYPICAL_EDGES
    return Forecast(sum(sizes), bytes_for(largest, largest * moves), seconds)


def models_of(game: DiceGame, settings: Values) -> list[Model]:
    return [game.model(setup.settings) for setup in game.setups(settings)]


def unsolved(game: DiceGame, settings: Values) -> list[Model]:
    return [model for model in models_of(game, settings) if not is_stored(model)]


def method_notes(method: str) -> list[str]:
    return [] if method == EXACT else [APPROXIMATED]


def known(method: object) -> str | None:
    return None if method is None else parsing.word("the method", method, [EXACT, APPROXIMATE])


def can_approximate(game: DiceGame, settings: Values) -> bool:
    model = game.some_model(settings)
    return model.features is not None and (model.goal.is_share or bool(game.edition))


def chosen(game: DiceGame, settings: Values, asked: str | None, patience: float) -> str:
    """An exact job that cannot be done is refused here, before any work."""
    may_approximate = can_approximate(game, settings)
    if asked == APPROXIMATE:
        if not may_approximate:
            raise only_exact(game.name + (" alone" if game.has_features else ""))
        return APPROXIMATE
    lacking = unsolved(game, settings)
    may_change = may_approximate and asked is None
    # The time is that of all the set-ups, so that a few in the store do not change the method.
    if may_change and lacking and forecast(models_of(game, settings)).seconds > patience:
        return APPROXIMATE
    try:
        require_solvable(lacking)
    except TooLarge as error:
        if may_change:
            return APPROXIMATE
        raise TooLarge(with_the_way_out(error, may_approximate)) from None
    return EXACT


def with_the_way_out(error: TooLarge, may_approximate: bool) -> str:
    other = "use --method approximate, or " if may_approximate else ""
    return str(error).replace("choose ", f"{other}choose ")


def is_sampled(model: Model, asked: str | None, is_nearby: bool) -> bool:
    """Whether a game that is solved exactly is too large to go through."""
    if model.seats > 2:
        # A profile's graph has each state once for each seat, which there is no room for.
        return as_one_graph([model]).seconds > _LONGEST_PASS
    if (is_nearby and usual_interests(model) != Interests.MIXED) or not shared_turn(model):
        return False
    states = model.size
    if model.game.edition and not is_nearby:
        # Only the solve tells the size of a user's game.
        states = stored_states(model) or solution_of(model).states
    is_long = asked is None and states > (_MOST_SHARED if is_tiled(model) else _MOST_LISTED)
    return is_long or bool(shortfall(bytes_to_measure(model, states, POLICY_MEMORY)))


def is_tiled(model: Model, listable: bool = True) -> bool:
    """Whether it is expected to be gone through on the graphs that its tables share."""
    turn = usual_interests(model) != Interests.MIXED and shared_turn(model)
    return bool(turn and (turn.is_listable or not listable))


def bytes_to_measure(model: Model, states: float, times: float) -> float:
    """With every state listed, it is so many `times` a solve's."""
    listed = times * bytes_for(states, states * model.moves_per_state)
    return states * BYTES_A_SHARED_NODE if is_tiled(model) else listed


def require_solvable(models: Sequence[Model]) -> None:
    for model in sorted((one.to_solve for one in models), key=lambda model: -model.size):
        if model.size and shared_turn(model):
            require_bytes(model, model.size, forecast([model]).bytes)
        else:
            require_room(model, model.size, model.size and model.size * model.moves_per_state)
    # Its states must fit their keys, too.
    _ = [model.codec for model in models[:1]]


def only_exact(name: str) -> OddsmithError:
    return OddsmithError(f"{name} has no approximate method: leave out --method")


def announce(lacking: Sequence[Model], least_seconds: float = WORTH_SAYING) -> None:
    """Say what solving them will take."""
    if (expected := forecast(lacking)).states and expected.seconds >= least_seconds:
        name = lacking[0].game.name
        logging.getLogger("oddsmith").info("Solving %s exactly: %s.", name, expected)


def solution_of(model: Model) -> Solution:
    announce([] if is_stored(model) else [model])
    return fetch(model)[0]
