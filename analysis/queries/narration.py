"""Moves in a player's words."""

from collections.abc import Sequence

from oddsmith.solver.description.model import Faces, Model, Move
from oddsmith.solver.description.moves import NOBODY
from oddsmith.solver.runtime.arrays import Ints


def made_by(model: Model, state: Ints, move: str | Faces) -> list[Move]:
    """An open action or a roll, and what follows by itself."""
    if isinstance(move, str):
        (first,) = (one for one in model.moves(state)[1] if model.actions[one.label].name == move)
    else:
        first = model.follow(state, model.label_of(state, move) or 0)
    return [first, *model.settled(first.state)[1]]


def played_out(model: Model, state: Ints, moves: Sequence[str | Faces], with_board: bool) -> str:
    told = ["The roll leaves no choice." if len(moves) == 1 else "Nobody else has a choice."]
    for move in moves:
        made = made_by(model, state := model.settled(state)[0], move)
        told += model.commentary(state, move, made)
        state = made[-1].state
    if model.moves(state)[0] == NOBODY:
        told.append("The game is over.")
    elif any("turn" in one.events for one in made):
        told.append(f"It is seat {(model.on_turn(state) or 0) + 1}'s turn.")
    return " ".join([*told, *[model.board(state)] * with_board])
