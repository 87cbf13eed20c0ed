"""How far each side has come, for leads, margins and head starts."""

from collections.abc import Sequence

import numpy as np

from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import Positions, cells_of, is_over, read_at
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault, OddsmithError


class NoRoom(OddsmithError):
    """A head start is larger than the game allows."""


def has_standing(model: Model) -> bool:
    """Say whether the guide tells who is ahead, or the rules have a score for each seat."""
    is_together = model.seats == 1 < len(model.sides)
    return bool(model.guide.standing) or (_is_by_seat(model, "score") and not is_together)


def standings(model: Model, columns: Ints) -> Ints:
    """Return how far each side has come in some states. Scripted seats follow the teams."""
    by_seat, game = _by_seat(model, columns), model.declared
    if len(game.teams) == game.players:
        return by_seat
    by_team = [by_seat[[*team]].max(axis=0) for team in game.teams]
    return np.array([*by_team, *by_seat[game.players :]])


def unit_of(model: Model) -> str:
    """Return what the standings count, or else what the goal does."""
    return model.guide.unit if has_standing(model) else model.goal.unit


def with_head_start(given: Sequence[int], model: Model) -> Ints:
    """Return the opening, with so much given to each side."""
    state = model.opening()
    for side in np.repeat(np.arange(len(given)), given).tolist():
        if not (has_standing(model) and _gives_one(model, state, model.sides.index(side))):
            raise NoRoom(f"there is no room for a head start of {given[side]}: try a smaller one")
    return state


def head_start_step(model: Model) -> int:
    """Return the amount in which a head start goes, as points may go in fifties."""
    if callable(name := model.guide.head_start or "score") or not _is_by_seat(model, name):
        return 1
    return int(np.gcd.reduce(model.surveyed.steps[cells_of(model, name)])) or 1


def _is_by_seat(model: Model, name: str) -> bool:
    field = model.declared.fields.get(name)
    return bool(field and field.is_per_seat and field.start.ndim == 1)


def _by_seat(model: Model, columns: Ints) -> Ints:
    return read_at(model, model.guide.standing or (lambda p: p.score), columns)


def _gives_one(model: Model, state: Ints, seat: int) -> bool:
    """Change a state in the seat's favour, and say whether there was room for that."""
    if callable(name := model.guide.head_start or "score"):
        return bool(name(Positions(model, state), seat))
    if not _is_by_seat(model, name):
        if model.guide.head_start:
            raise GameFault(f"a head start cannot be given in {name}: name a number for each seat")
        return False
    cell, before = cells_of(model, name)[seat], _by_seat(model, state[:, None])[seat, 0]
    state[cell] += 1
    if _by_seat(model, state[:, None])[seat, 0] < before:
        state[cell] -= 2
    return model.declared.fields[name].allows(state[cell]) and not is_over(model, state)
