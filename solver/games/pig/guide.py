"""How Pig is typed, told, charted and reported. None of it changes a value."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from oddsmith import (
    Axis,
    Choice,
    Dial,
    Feature,
    Guide,
    Layout,
    Manual,
    Notation,
    Spoken,
    Strategy,
    TypedPosition,
    Variant,
    View,
    text,
    topics,
)

from . import rules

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


# Positions, as they are typed and told.


def read(opening: Any, typed: TypedPosition) -> Any:
    seat = typed.whole("seat", 1, 1, opening.players) - 1
    scores = typed.wholes("scores", [0] * opening.players, 0, 10**6)
    dice = typed.faces("dice", opening.sides)
    if 1 in dice[:-1]:
        raise text.impossible("a 1 ends the turn; list only this turn's dice, in the order rolled")
    if dice:
        typed.derive("total", sum(face for face in dice if face > 1), "dice")
    total = typed.whole("total", 0, 0, 10**6)
    if total == 1 or (opening.sides == 2 and total % 2):
        raise text.impossible(f"a 1 ends the turn, so no rolls add up to {total}; count them again")
    if max(*scores, scores[seat] + total) >= opening.target:
        raise text.finished(f"a player has reached the target of {opening.target}")
    start = opening.starting(seat=seat, score=scores)
    if 1 in dice:
        return typed.play_out(start.rolling("turn", total=total), (1,))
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


def opponent(p: Any) -> Any:
    return p.of_best_other(p.score, 0)


def in_words(p: Any) -> str:
    against = f" against {opponent(p).item()}" if p.players > 1 else ""
    return f"{p.score[0].item()} banked{against}, and {p.total.item()} in this turn"


# The card, the chart and the explorer.


def card(game: rules.Pig) -> list[Choice]:
    theirs = Feature("the opponent's score", opponent, steps=Dial.spread(0, game.target - 1, 20))
    return [
        Choice(
            "hold, or roll again?",
            lambda p: True,
            {"roll": "roll", "hold": "hold"},
            [Feature("your score plus the turn total", lambda p: p.score[0] + p.total)],
            note=f"A score is what has been banked. Once it and the turn total make {game.target}, "
            "you have won. The numbers run unevenly because some scores are better to land on.",
            rows=Feature(
                "your score", lambda p: p.score[0], steps=Dial.spread(0, game.target - 1, 100)
            ),
            columns=theirs if game.players > 1 else None,
            along=Feature("your turn total", lambda p: p.total),
        )
    ]


_HOLD_AT = "Roll until your turn total reaches the number shown, then hold."


def charts(game: rules.Pig) -> list[Layout]:
    points, every = range(game.target), math.ceil(game.target / 20)
    note = _HOLD_AT
    if game.players == 1:
        per_row = 10 * math.ceil(game.target / 200)
        rows = Axis(
            "from", "Your score", lambda p: p.score[0] // per_row * per_row, points[::per_row]
        )
        columns = Axis("plus", "plus", lambda p: p.score[0] % per_row, range(per_row))
        note += " Your banked score is its row plus its column."
    else:
        rows = Axis("score", "Your banked score", lambda p: p.score[0], points, every=every)
        columns = Axis("opponent", "Opponent's score", lambda p: p.score[1], points, every=every)
        note += " It is the same for either seat."
    return [
        Layout(
            name="hold",
            title="When to hold",
            note=note,
            select=lambda p: True,
            rows=rows,
            columns=columns,
            cells="threshold",
            along=Axis("total", "turn total", lambda p: p.total, points),
            close=0.002 if game.players == 1 else 0.0001,
        )
    ]


def views(game: rules.Pig) -> list[View]:
    target = game.target
    tens = Dial.spread(0, (target - 1) // 10, 20)
    dials = [Dial("Your score", tens, [f"{10 * n} to {10 * n + 9}" for n in tens])]
    dials += [Dial("Opponent's score", Dial.spread(0, target - 1, 150))] * (game.players - 1)

    def position(ten: int, *rest: int) -> str:
        # The opponent's score, if there is one, and then the row and the column.
        *other, total, unit = rest
        return f"scores={','.join(map(str, [10 * ten + unit, *other]))} total={total}"

    totals = Dial("Turn total", Dial.spread(2, target - 1, 150))
    units = Dial("Last digit of your score", range(10))
    note = "It is the same for either seat."
    note += " Scores between those that the control offers are left out." * (tens.step > 1)
    return [View("Hold or roll", note, dials, totals, units, position, is_separable=True)]


# The report.


CHANGES = {
    "target": "play to {new} point(s), not {old}",
    "sides": "roll a die with {new} sides, not {old}",
}


def variants(game: rules.Pig) -> list[Variant]:
    half = max(1, game.target // 2)
    return [Variant(f"a game to {half}", {"target": half})]


def report_topics(game: rules.Pig) -> list[topics.Topic]:
    about = "Alone, the aim is to reach the target in the fewest turns."
    solo = topics.Topic("Playing alone", about, [topics.Mode({"players": 1}, ["fairness"])])
    return [solo] if game.players > 1 else []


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
        card=card,
        charts=charts,
        views=views,
        variants=variants,
        changes=CHANGES,
        topics=report_topics,
        notation=NOTATION,
        board=lambda p: f"Scores {text.by_seat(p.score)}. Turn total {p.total}.",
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
        repeats=True,
    )


GAME = Pig
