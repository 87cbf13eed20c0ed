"""Typed positions of Halloween Dice."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from oddsmith import Notation
from oddsmith.solver.compiled.positions import play_out
from oddsmith.solver.description.dice import dice_sums
from oddsmith.solver.reading import parsing
from oddsmith.solver.reading.position import Position, by_seat, finished, impossible
from oddsmith.solver.runtime.errors import counted, either

_MOST_LISTED = 4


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
    seat = typed.whole("seat", 1, 1, opening.players) - 1
    scores = [*typed.wholes("scores", [0] * opening.players, -largest, largest)]
    rolls = _rolls(opening, typed)
    total = typed.whole("total", 0, 0, target + 3 * 6 - 1)
    if any(scores[seat:]) and opening.rounds > 1:
        typed.fill("round", range(2, opening.rounds + 1))
    if total:
        typed.fill("pumpkins", _likely_pumpkins(opening, total))
    in_round, pumpkins = typed.whole("round", 1, 1, 10**6), typed.whole("pumpkins", 0, 0, largest)
    if in_round > opening.rounds:
        raise finished(f"round {opening.rounds} was the last")
    if pumpkins and not total:
        raise impossible("pumpkins are earned by rolling, so give this turn's total as well")
    if pumpkins and pumpkins not in (earned := _likely_pumpkins(opening, total)):
        nearest = sorted(sorted(earned, key=lambda one: abs(one - pumpkins))[:_MOST_LISTED])
        raise impossible(
            f"no rolls with a total of {total} earn {pumpkins} pumpkins; it may be "
            f"{either(nearest)}"
        )
    scores[seat] += pumpkins
    if total < target:
        start = opening.starting(round=in_round, seat=seat, score=scores)
        return start.deciding("turn", total=total) if total else start
    # The turn has stopped by itself, and any last roll that gets there will do.
    sixes, rest = divmod(total - target, 6)
    last = rolls[-1] if rolls else (rest + 1, *[6] * sixes)
    scores[seat] -= opening.pay[len(last) - 1]
    start = opening.starting(round=in_round, seat=seat, score=scores)
    return play_out(typed, start.rolling("turn", total=total - sum(last), dice=len(last)), last)


def _rolls(game: Any, typed: Position) -> list[tuple[int, ...]]:
    if "dice" not in typed:
        return []
    rolls = [
        tuple(parsing.whole("each face in dice", face, 1, 6) for face in parsing.faces(roll, 6))
        for roll in re.split(r"[/;|]|\bthen\b|(?<=\))[\s,]*(?=\()", typed.text("dice"))
    ]
    if max(map(len, rolls)) > len(game.pay):
        raise impossible("a roll has up to three dice; put / between rolls, as in dice=4,6/3,1")
    if sum(map(sum, rolls[:-1])) >= game.target:
        raise impossible(f"a turn stops at {game.target} or more; list only this turn's dice")
    typed.note("dice", "/".join(map(parsing.typed, rolls)))
    typed.derive("total", sum(map(sum, rolls)), "dice")
    typed.derive("pumpkins", sum(game.pay[len(roll) - 1] for roll in rolls), "dice")
    return rolls


def _likely_pumpkins(game: Any, total: int) -> list[int]:
    """For a player who picks the dice at random, the likeliest first."""
    ways = [Counter[int]() for _ in range(total + 1)]
    ways[0][0] = 1
    sums = [dice_sums(dice).tolist() for dice in range(1, len(game.pay) + 1)]
    for before in range(min(total, game.target)):
        for dice, pay in enumerate(game.pay, 1):
            for pips, count in sums[dice - 1]:
                for earned, chance in ways[before].items() if before + pips <= total else ():
                    ways[before + pips][earned + pay] += chance * count / 6**dice / len(sums)
    return [earned for earned, _ in ways[total].most_common()]


def write(p: Any) -> dict[str, object]:
    scores = p.score
    if p.players > 1 and scores[0] == 0:
        # The canonical form counts from seat 1's score, and the same leads read better above 0.
        scores = scores - scores.min()
    fields = {"round": p.round, "seat": p.seat + 1, "scores": scores.tolist(), "total": p.total}
    # A state does not tell this turn's pumpkins from the others.
    return fields | ({"pumpkins": 0} if p.total else {})


NOTATION = Notation(
    fields={
        "round": "from 1",
        "seat": "whose turn it is, from 1",
        "scores": "pumpkins banked in earlier turns, in seat order",
        "total": "pips rolled in this turn",
        "pumpkins": "earned in this turn, before any are lost for missing the target",
        "dice": "in place of total and pumpkins: this turn's rolls, as in 4,6/2",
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


def commentary(p: Any, after: Any, move: Any, events: set[str]) -> Iterator[str]:
    total = p.total
    if not isinstance(move, str):
        total += sum(move)
        yield f"That earns {counted(p.pay[len(move) - 1], 'pumpkin')}, and the total is {total}."
    if total == p.target:
        yield "That is just on the target, so no pumpkins go back."
    elif "turn" in events:
        off, side = abs(total - p.target), "over" if total > p.target else "short of"
        price = p.beyond if total > p.target else p.under
        yield f"Being {off} {side} {p.target} costs {counted(off * price, 'pumpkin')}."
