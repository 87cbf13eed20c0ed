"""The strategy charts of Pig, and its explorer."""

import math

from oddsmith import Axis, Layout
from oddsmith.solver.description.presentation.views import Dial, View, spread
from oddsmith.solver.games.pig.rules import Pig

_HOLD_AT = "Roll until your turn total reaches the number shown, then hold."


def charts(game: Pig) -> list[Layout]:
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


def views(game: Pig) -> list[View]:
    target, sides = game.target, game.sides
    tens = spread(0, (target - 1) // 10, 20)
    dials = [Dial("Your score", tens, [f"{10 * n} to {10 * n + 9}" for n in tens])]
    dials += [Dial("Opponent's score", spread(0, target - 1, 20))] * (game.players - 1)

    def position(ten: int, *rest: int) -> str:
        *other, total, unit = rest
        return f"scores={','.join(map(str, [10 * ten + unit, *other]))} total={total}"

    totals = Dial("Turn total", spread(2, min(target - 1, 7 * sides), 45))
    units = Dial("Last digit of your score", range(10))
    return [View("Hold or roll", "It is the same for either seat.", dials, totals, units, position)]
