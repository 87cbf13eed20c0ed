"""Reading and writing positions: in the guide's notation, or else by the rules' own names."""

import contextlib
from collections.abc import Mapping

import numpy as np

from oddsmith.solver.engine.model.model import Model, some_model
from oddsmith.solver.engine.model.positions import Positions, states_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.guide.draws import Stakes
from oddsmith.solver.language.guide.typed import TypedPosition, written
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.words import usual_notation
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError


def vocabulary(model: Model) -> tuple[Mapping[str, str], str]:
    """Return the meaning of each field of a position by its name, and an example."""
    own = model.guide.notation
    return (own.fields, own.example) if own else usual_notation.vocabulary(model)


def typed_position(model: Model, text: str) -> TypedPosition:
    """Split a position into its fields, and refuse any that the game does not have."""
    settings = [setting.name for setting in model.game.settings]
    others = () if model.guide.notation else usual_notation.other_names(model)
    return TypedPosition(text, *vocabulary(model), settings, others)


def state_at(model: Model, position: TypedPosition) -> Ints:
    """Return the state that a typed position names."""
    if own := model.guide.notation:
        return states_of(own.read(Positions(model, model.opening()), position))
    return usual_notation.read(model, position)


def read_position(model: Model, text: str) -> Ints:
    """Return the state that some text names."""
    return state_at(model, typed_position(model, text))


def fields_at(model: Model, state: Ints) -> Mapping[str, object]:
    """Return the fields of one state's position, as they are typed."""
    own = model.guide.notation
    return own.write(Positions(model, state)) if own else usual_notation.write(model, state)


def write_position(model: Model, state: Ints, seen: Mapping[str, object] | None = None) -> str:
    """Return one state as it is typed.

    A state may keep only what matters about some dice, so that a field has to show a stand-in.
    What was `seen` in that field at the table is used instead, if it gives the same state.
    """
    fields, notation = {**fields_at(model, state)}, model.guide.notation
    for name, real in (seen or {}).items():
        if notation and name in notation.stand_ins and name in fields:
            with contextlib.suppress(OddsmithError):
                if np.array_equal(read_position(model, written(fields | {name: real})), state):
                    fields[name] = real
    return written(fields)


def stakes_of(game: DiceGame, settings: Values) -> Stakes | None:
    """Return what the first match is worth, if the game is a series."""
    return game.guide.stakes(settings, typed_position(some_model(game, settings), ""))
