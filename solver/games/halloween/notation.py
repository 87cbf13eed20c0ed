"""Typed positions of Halloween Dice."""

from collections.abc import Sequence

from oddsmith.solver.description.model import Model, Notation, Talk, by_seat
from oddsmith.solver.games.halloween.rules import (
    ROLLING,
    ROUND,
    SCORE,
    SEAT,
    SIDES,
    TOTAL,
    largest_score,
)
from oddsmith.solver.reading.position import Position, finished, impossible
from oddsmith.solver.runtime.arrays import Ints


def read(model: Model, position: Position) -> Ints:
    rounds, target = model.settings["rounds"], model.settings["target"]
    largest = largest_score(model.rules)
    s = model.opening()
    s[ROUND] = position.whole("round", 1, 1, 10**6)
    s[SEAT] = position.whole("seat", 1, 1, model.seats) - 1
    s[SCORE : SCORE + model.seats] = position.wholes("scores", [0] * model.seats, -largest, largest)
    s[TOTAL] = position.whole("total", 0, 0, 10**6)
    pumpkins = position.whole("pumpkins", 0, 0, largest)
    if s[ROUND] > rounds:
        raise finished(f"round {rounds} was the last")
    if s[TOTAL] >= target:
        raise impossible(
            f"a turn stops by itself at {target} or more, so nothing is left to decide at "
            f"total={s[TOTAL]}; give the next player's position"
        )
    if pumpkins and not s[TOTAL]:
        raise impossible("pumpkins are earned by rolling, so give this turn's total as well")
    s[SCORE + s[SEAT]] += pumpkins
    return s


def write(model: Model, s: Ints) -> dict[str, object]:
    scores = s[SCORE : SCORE + model.seats]
    if model.seats > 1 and scores[0] == 0:
        # The canonical form counts from seat 1's score, and the same leads read better above 0.
        scores = scores - scores.min()
    return {"round": s[ROUND], "seat": s[SEAT] + 1, "scores": scores.tolist(), "total": s[TOTAL]}


NOTATION = Notation(
    fields={
        "round": "from 1",
        "seat": "whose turn it is, from 1",
        "scores": "pumpkins banked in earlier turns, in seat order",
        "total": "pips rolled in this turn",
        "pumpkins": "earned in this turn, before any are lost for missing the target",
    },
    example="round=3 seat=2 scores=17,15 total=8 pumpkins=5",
    read=read,
    write=write,
)


def _pips(model: Model, s: Ints, faces: Sequence[int]) -> int | None:
    """A roll may be given die by die, or as its sum."""
    each = len(faces) == s[ROLLING] and all(1 <= face <= SIDES for face in faces)
    return sum(faces) if each or len(faces) == 1 else None


def _board(model: Model, s: Ints) -> str:
    pumpkins = f"Pumpkins {by_seat(s[SCORE:][: model.seats])}"
    if s[ROUND] > model.settings["rounds"]:
        return f"{pumpkins}."
    return (
        f"Round {s[ROUND]}. {pumpkins}, with this turn's. "
        f"Total {s[TOTAL]} of {model.settings['target']}."
    )


TALK = Talk(dice=lambda model, s: s[ROLLING], label=_pips, board=_board)
