"""Pig, the folk game. Its solution is published, so anyone can check the engine against it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from oddsmith import Choice, Feature, Guide, Manual, Notation, Strategy, Variant
from oddsmith.solver.compiled.positions import play_out
from oddsmith.solver.description.presentation.topics import Mode, Topic
from oddsmith.solver.description.readables import Spoken
from oddsmith.solver.games.pig import rules
from oddsmith.solver.games.pig.charts import charts, views
from oddsmith.solver.reading.position import Position, by_seat, finished, impossible
from oddsmith.solver.rules.guide import FirstRelease

MANUAL = Manual(
    title="Pig",
    summary="Roll one die for points, and bank them before a 1 wipes out the turn.",
    credit="A folk game, first solved by Todd Neller and Clifton Presser (2004).",
    rules="""\
On your turn, roll the die at least once.

- A **1** ends the turn, and the turn's total is lost.
- Any other face is added to the turn's total. Then **hold**, which banks the total and ends the
  turn, or **roll** again.

You win as soon as your banked points and the turn's total together reach the target.
Played alone, the aim is to get there in the fewest turns, counting the one in progress.
""",
)


def read(opening: Any, typed: Position) -> Any:
    seat = typed.whole("seat", 1, 1, opening.players) - 1
    scores = typed.wholes("scores", [0] * opening.players, 0, 10**6)
    dice = typed.faces("dice", opening.sides)
    if 1 in dice[:-1]:
        raise impossible("a 1 ends the turn; list only this turn's dice, in the order rolled")
    if dice:
        typed.derive("total", sum(face for face in dice if face > 1), "dice")
    total = typed.whole("total", 0, 0, 10**6)
    if total == 1 or (opening.sides == 2 and total % 2):
        raise impossible(f"a 1 ends the turn, so no rolls add up to {total}; count them again")
    if max(*scores, scores[seat] + total) >= opening.target:
        raise finished(f"a player has reached the target of {opening.target}")
    start = opening.starting(seat=seat, score=scores)
    if 1 in dice:
        return play_out(typed, start.rolling("turn", total=total), (1,))
    return start.deciding("turn", total=total) if total else start


NOTATION = Notation(
    fields={
        "seat": "whose turn it is, from 1",
        "scores": "banked points, in seat order",
        "total": "this turn's total so far",
        "dice": "in place of total: this turn's rolls",
    },
    example="seat=1 scores=41,49 total=22",
    read=read,
    write=lambda p: {"seat": p.seat + 1, "scores": p.score.tolist(), "total": p.total},
)


def commentary(p: Any, after: Any, move: Any, events: set[str]) -> Iterator[str]:
    if "bust" in events:
        yield f"Bust: the turn's {p.total} points are lost." if p.total else "Bust."
    elif not isinstance(move, str):
        yield f"That makes {p.total + move[0]}."


def topics(game: rules.Pig) -> list[Topic]:
    about = "Alone, the aim is to reach the target in the fewest turns."
    solo = Topic("Playing alone", about, [Mode({"players": 1}, ["fairness"])])
    return [solo] if game.players > 1 else []


def variants(game: rules.Pig) -> list[Variant]:
    half = max(1, game.target // 2)
    return [Variant(f"a game to {half}", {"target": half})]


def opponent(p: Any) -> Any:
    return p.of_best_other(p.score, 0)


def in_words(p: Any) -> str:
    against = f" against {opponent(p).item()}" * (p.players > 1)
    return f"{p.score[0].item()} banked{against}, and {p.total.item()} in this turn"


def released_ranges(game: rules.Pig) -> dict[str, tuple[int, int, int]]:
    return {
        "seat": (1, 0, game.players - 1),
        "score": (game.players, 0, game.target + game.sides - 1),
        "total": (1, 0, game.target - 1),
        "rolling": (1, 0, 1),
    }


def from_released(opening: Any, old: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    start, (total,) = opening.starting(score=old["score"]), old["total"]
    return [(total == 0, start), (total > 0, start.deciding("turn", total=total))]


class Pig(rules.Pig):
    guide = Guide(
        manual=MANUAL,
        events={"bust": "a 1 wipes out a turn"},
        actions={"hold": "H", "roll": "R"},
        strategies={
            "always-hold": Strategy("never rolls twice in a turn", lambda p, _: "hold"),
            "hold-at-N": Strategy(
                "holds on a turn total of N or more",
                lambda p, total: {"hold": p.total >= total, "roll": True},
                usual=lambda game: [20, 25],
            ),
        },
        choices=[
            Choice(
                "hold or roll",
                lambda p: True,
                {"roll": "roll", "hold": "hold"},
                [
                    Feature("your turn total", lambda p: p.total),
                    Feature("your score", lambda p: p.score[0]),
                    Feature("your score plus the turn total", lambda p: p.score[0] + p.total),
                    Feature("the opponent's score", opponent),
                    Feature("the higher score", lambda p: np.maximum(p.score[0], opponent(p))),
                    Feature("your lead", lambda p: p.score[0] - opponent(p)),
                ],
            )
        ],
        mechanics={"holding": ["hold"], "rolling on": ["roll"]},
        charts=charts,
        views=views,
        variants=variants,
        topics=topics,
        notation=NOTATION,
        fields=lambda p: {
            "seat": p.seat,
            "score": p.score,
            "total": p.total,
            "rolling": p.is_rolling() * 1,
        },
        board=lambda p: f"Scores {by_seat(p.score)}. Turn total {p.total}.",
        names={
            "score": Spoken("score", "banked points"),
            "total": Spoken("total", "the turn's total"),
        },
        in_words=in_words,
        commentary=commentary,
        unspoken=["roll"],
        # With two sides only even numbers come up, which is the fewest states for a target.
        size=lambda game: (game.target / (2 if game.sides == 2 else 1)) ** (game.players + 1),
        approximate=False,
        first_release=FirstRelease(released_ranges, from_released),
    )


GAME = Pig
