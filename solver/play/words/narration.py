"""Moves in a player's words."""

from collections.abc import Sequence

from oddsmith.solver.engine.model.model import Faces, Model, Move
from oddsmith.solver.engine.model.positions import Positions, roll_label
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.words.notation import write_position
from oddsmith.solver.runtime.arrays import Ints


def made_by(model: Model, state: Ints, move: str | Faces) -> list[Move]:
    """Return the moves of an open action or a roll, and of what follows by itself."""
    if isinstance(move, str):
        (first,) = (one for one in model.moves(state)[1] if model.actions[one.label].name == move)
    else:
        first = model.follow(state, roll_label(model, state, move))
    return [first, *model.settled(first.state)[1]]


def played_out(model: Model, state: Ints, moves: Sequence[str | Faces], with_board: bool) -> str:
    """Tell what a typed roll did, where it left no choice."""
    told = ["The roll leaves no choice." if len(moves) == 1 else "Nobody else has a choice."]
    for move in moves:
        made = made_by(model, state := model.settled(state)[0], move)
        told += commentary(model, state, move, made)
        state = made[-1].state
    if model.moves(state)[0] == NOBODY:
        told.append("The game is over.")
    elif any("turn" in one.events for one in made):
        told.append(f"It is seat {state[SEAT] + 1}'s turn.")
    return " ".join([*told, board(model, state)] if with_board else told)


def board(model: Model, state: Ints) -> str:
    """Say what a player sees before deciding."""
    own = model.guide.board
    return own(Positions(model, state)) if own else write_position(model, state)


def commentary(model: Model, before: Ints, move: str | Faces, made: Sequence[Move]) -> list[str]:
    """Say what an action or a roll did, with the moves that followed by themselves."""
    if own := model.guide.commentary:
        events = {name for one in made for name in one.events}
        return [*own(Positions(model, before), Positions(model, made[-1].state), move, events)]
    names = [name for one in made for name in model.events[1:] if name in one.events]
    gains = [points for one in made for points in one.gains.tolist() if points]
    return [
        *(f"{name.replace('-', ' ').capitalize()}!" for name in names),
        *(f"{points:+.10g} {model.goal.unit}." for points in gains),
    ]


def canonical_name(model: Model, label: int) -> str:
    """Return what an action means in a canonical state."""
    name = model.actions[label].name
    return (model.guide.canonical_actions or {}).get(name, name)
