"""Typed positions of Halloween Dice."""

from typing import Any

from oddsmith import Notation
from oddsmith.solver.reading.position import Position, by_seat, finished, impossible


def largest_score(game: Any) -> int:
    """Further from 0 than play can take a score, with room for a head start."""
    # All but the last roll of a turn stay short of the target, and a die shows at least 1.
    most_earned = max(game.target * pay // dice for dice, pay in enumerate(game.pay, 1)) + max(
        game.pay
    )
    most_lost = max(game.target * game.under, 18 * game.beyond)
    return max(999 if game.players <= 3 else 99, game.rounds * max(most_earned, most_lost))


def read(opening: Any, typed: Position) -> Any:
    largest, target = largest_score(opening), opening.target
    in_round, seat = (
        typed.whole("round", 1, 1, 10**6),
        typed.whole("seat", 1, 1, opening.players) - 1,
    )
    scores = [*typed.wholes("scores", [0] * opening.players, -largest, largest)]
    total, pumpkins = typed.whole("total", 0, 0, 10**6), typed.whole("pumpkins", 0, 0, largest)
    if in_round > opening.rounds:
        raise finished(f"round {opening.rounds} was the last")
    if total >= target:
        raise impossible(
            f"a turn stops by itself at {target} or more, so nothing is left to decide at "
            f"total={total}; give the next player's position"
        )
    if pumpkins and not total:
        raise impossible("pumpkins are earned by rolling, so give this turn's total as well")
    scores[seat] += pumpkins
    start = opening.starting(round=in_round, seat=seat, score=scores)
    return start.deciding("turn", total=total) if total else start


def write(p: Any) -> dict[str, object]:
    scores = p.score
    if p.players > 1 and scores[0] == 0:
        # The canonical form counts from seat 1's score, and the same leads read better above 0.
        scores = scores - scores.min()
    return {"round": p.round, "seat": p.seat + 1, "scores": scores.tolist(), "total": p.total}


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


def board(p: Any) -> str:
    pumpkins = f"Pumpkins {by_seat(p.score)}"
    if p.round > p.rounds:
        return f"{pumpkins}."
    return f"Round {p.round}. {pumpkins}, with this turn's. Total {p.total} of {p.target}."
