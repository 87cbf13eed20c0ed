"""What an exact solve will take in time and memory."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

from oddsmith.solver.engine.exact.optimal import Interests, usual_interests
from oddsmith.solver.engine.exact.solving import has_long_turns, shared_turn
from oddsmith.solver.engine.exact.tails import make_way_for
from oddsmith.solver.engine.generator.sizes import why_large
from oddsmith.solver.engine.graph.memory import bytes_for, require_bytes, require_room
from oddsmith.solver.engine.model.model import TYPICAL_MOVES, Model
from oddsmith.solver.engine.model.programs import once
from oddsmith.solver.engine.model.turn import Unsuited
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.runtime.errors import TooLarge

LEAST_BYTES = 3e8
POLICY_MEMORY = 1.6
"""What best play at every state takes at its peak, in graphs of the whole game."""
BYTES_A_SHARED_NODE = 40
"""What the measures take for each state, if tables share their turns."""
WORTH_SAYING = 10.0
"""In seconds of work."""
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


def duration(seconds: float) -> str:
    """Write a time roughly, in the largest unit that suits it."""
    for unit, length in ("days", 86400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * length:
            return f"{float(f'{seconds / length:.2g}'):,.0f} {unit}"
    return f"{math.ceil(seconds)} s"


def forecast(models: Sequence[Model]) -> Forecast:
    """Estimate what solving some models takes, by turns where they can be."""
    models = [model.to_solve for model in models]
    whole = as_one_graph(models)
    if not (whole.states and (costs := _costs_by_turn(models[0]))):
        return whole
    (pace, each), largest = costs, max(model.size for model in models)
    return Forecast(whole.states, largest * each, whole.states * pace)


def _costs_by_turn(model: Model) -> tuple[float, float] | None:
    """Return the seconds and the bytes for each state, if the game is to be solved by turns."""
    if shared_turn(model):
        return _BY_TURN if model.seats <= 2 else _BY_TURN_AT_A_LARGE_TABLE
    if not has_long_turns(model) or usual_interests(model) == Interests.MIXED:
        return None

    def tried() -> tuple[float, float] | None:
        from oddsmith.solver.engine.generator.turns.own_turns import bytes_a_state

        with contextlib.suppress(Unsuited):
            pace = _SECONDS_A_STATE * model.moves_per_state / TYPICAL_MOVES
            return pace, bytes_a_state(model, make_way_for)
        return None

    return once(model.game, tried, "own turns", model.identity)


def as_one_graph(models: Sequence[Model]) -> Forecast:
    """Estimate what a solve takes with every state held, as exact charts and measures have them."""
    sizes = [float(model.size) for model in models]
    slow = (
        models
        and models[0].guide.repeats is not False
        and usual_interests(models[0]) == Interests.MIXED
    )
    pace = _SECONDS_IN_AN_EQUILIBRIUM if slow else _SECONDS_A_STATE
    moves, largest = models[0].moves_per_state if any(sizes) else 0, max(sizes, default=0)
    seconds = pace * sum(sizes) * moves / TYPICAL_MOVES * (models[0].slowness if any(sizes) else 1)
    return Forecast(sum(sizes), bytes_for(largest, largest * moves), seconds)


def is_tiled(model: Model, listable: bool = True) -> bool:
    """Say whether a game is expected to be gone through on shared turns."""
    turn = usual_interests(model) != Interests.MIXED and shared_turn(model)
    return bool(turn and (turn.is_listable or not listable))


def bytes_to_measure(model: Model, states: float, times: float) -> float:
    """Estimate the memory for a pass over the game.

    With every state listed, it is so many `times` a solve's.
    """
    listed = times * bytes_for(states, states * model.moves_per_state)
    return states * BYTES_A_SHARED_NODE if is_tiled(model) else listed


def require_solvable(models: Sequence[Model]) -> None:
    """Refuse models whose solve would not fit this machine."""
    by_size = sorted((one.to_solve for one in models), key=lambda model: -model.size)
    # No set-up of a built-in game is replayed, so the smaller ones need not be compiled to tell.
    for model in (one for one in by_size if one.game.source or one is by_size[0]):
        if (replay := model.program.replay) and (
            moves := model.rough_size * model.moves_per_state
        ) > replay.most_moves:
            raise TooLarge(
                f"{model.game.name} has at least {moves:.0e} moves, too many to run as plain "
                f"Python. {replay.how_to_compile()}. {why_large(model)}".strip(". ")
            )
        if model.size and _costs_by_turn(model):
            require_bytes(model, model.size, forecast([model]).bytes)
        else:
            require_room(model, model.size, model.size and model.size * model.moves_per_state)


def with_the_way_out(error: TooLarge, game: DiceGame) -> str:
    """Add to the message for a game that is too large that it can be fitted, if it can."""
    other = "use --method approximate, or " if game.guide.approximate else ""
    return str(error).replace("choose ", f"{other}choose ")
