"""Pig, the folk game. Its solution is published, so anyone can check the engine against it."""

import math
from dataclasses import replace

import numpy as np

from oddsmith.solver.description.base import WIN, Goal, Manual
from oddsmith.solver.description.fields import Fields
from oddsmith.solver.description.game import Game
from oddsmith.solver.description.model import Model, Notation, Talk, by_seat
from oddsmith.solver.description.moves import (
    CHANCE,
    END_OF_TURN,
    NOBODY,
    happen,
    next_seat,
    option,
    outcome,
    rotate,
)
from oddsmith.solver.description.presentation.layouts import Axis, Layout
from oddsmith.solver.description.presentation.topics import Mode, Topic, Variant
from oddsmith.solver.description.presentation.traits import (
    Decision,
    Feature,
    Standing,
    Strategy,
    Traits,
    habit,
)
from oddsmith.solver.description.presentation.views import Dial, View, spread
from oddsmith.solver.description.settings import Settings, Values
from oddsmith.solver.jit.compiling import rule
from oddsmith.solver.reading.position import Position, finished
from oddsmith.solver.runtime.arrays import Ints

settings = Settings()
PLAYERS = settings.whole("players", 2, 1, 2, "1 plays for the fewest turns, 2 play to win")
TARGET = settings.whole("target", 100, 1, 10_000, "points needed to win")
SIDES = settings.whole("sides", 6, 2, 100, "faces on the die")

fields = Fields()
SEAT = fields.seat()
SCORE = fields.per_seat("score", room=2, high=lambda r: r[TARGET] + r[SIDES] - 1)
TOTAL = fields.number("total", high=lambda rules: rules[TARGET] - 1)
ROLLING = fields.flag("rolling")

HOLD, ROLL = range(2)
BUST = 1


@rule
def step(rules: Ints, s: Ints, moves: Ints) -> int:
    score = SCORE + s[SEAT]
    if s[score] >= rules[TARGET]:
        return NOBODY
    if not s[ROLLING]:
        if s[TOTAL] > 0:
            after = option(moves, s, HOLD)
            after[score] += s[TOTAL]
            end_turn(rules, after)
        option(moves, s, ROLL)[ROLLING] = True
        return s[SEAT]
    for face in range(1, rules[SIDES] + 1):
        after = outcome(moves, s, face, 1)
        if face == 1:
            happen(after, BUST)
            end_turn(rules, after)
        elif s[score] + s[TOTAL] + face >= rules[TARGET]:
            happen(after, END_OF_TURN)
            after[score], after[TOTAL], after[ROLLING] = s[score] + s[TOTAL] + face, 0, False
        else:
            after[TOTAL], after[ROLLING] = s[TOTAL] + face, False
    return CHANCE


@rule
def end_turn(rules: Ints, s: Ints) -> None:
    next_seat(rules, s, SEAT)
    s[TOTAL], s[ROLLING] = 0, True


@rule
def payoff(rules: Ints, s: Ints, seat: int) -> float:
    return 1.0 if rules[PLAYERS] > 1 and s[SCORE + seat] >= rules[TARGET] else 0.0


@rule
def is_checkpoint(rules: Ints, s: Ints) -> bool:
    return s[ROLLING] and s[TOTAL] == 0


@rule
def count_from_mover(rules: Ints, s: Ints) -> int:
    mover, s[SEAT] = s[SEAT], 0
    rotate(s, SCORE, rules[PLAYERS], mover)
    return mover


def read(model: Model, position: Position) -> Ints:
    s, seats, target = model.opening(), model.seats, model.settings["target"]
    seat = position.whole("seat", 1, 1, seats) - 1
    scores = position.wholes("scores", [0] * seats, 0, 10**6)
    total = position.whole("total", 0, 0, 10**6)
    if max(*scores, scores[seat] + total) >= target:
        raise finished(f"a player has reached the target of {target}")
    s[SEAT], s[SCORE : SCORE + seats], s[TOTAL] = seat, scores, total
    return s


def write(model: Model, s: Ints) -> dict[str, object]:
    scores = s[SCORE : SCORE + model.seats].tolist()
    return {"seat": s[SEAT] + 1, "scores": scores, "total": s[TOTAL]}


_HOLD_AT = "Roll until your turn total reaches the number shown, then hold."


def charts(model: Model) -> list[Layout]:
    rules = model.rules
    points, every = range(rules[TARGET]), math.ceil(rules[TARGET] / 20)
    note = _HOLD_AT
    if rules[PLAYERS] == 1:
        per_row = 10 * math.ceil(rules[TARGET] / 200)
        rows = Axis(
            "from", "Your score", lambda s: s[SCORE] // per_row * per_row, points[::per_row]
        )
        columns = Axis("plus", "plus", lambda s: s[SCORE] % per_row, range(per_row))
        note += " Your banked score is its row plus its column."
    else:
        rows = Axis("score", "Your banked score", lambda s: s[SCORE], points, every=every)
        columns = Axis("opponent", "Opponent's score", lambda s: s[SCORE + 1], points, every=every)
        note += " It is the same for either seat."
    return [
        Layout(
            name="hold",
            title="When to hold",
            note=note,
            select=lambda s: s[TOTAL] > 0,
            rows=rows,
            columns=columns,
            cells="threshold",
            along=Axis("total", "turn total", lambda s: s[TOTAL], points),
            close=0.002 if rules[PLAYERS] == 1 else 0.0001,
        )
    ]


def card(model: Model) -> list[Layout]:
    (hold,) = charts(model)
    steps, score = spread(0, model.rules[TARGET] - 1, 20), hold.rows
    assert score
    if model.seats == 1:
        score = replace(score, read=lambda s: s[SCORE])
        return [replace(hold, note=_HOLD_AT, rows=None, columns=score.in_steps(steps))]
    rows, columns = score.in_steps(steps), hold.columns.in_steps(steps)
    return [replace(hold, note=_HOLD_AT, rows=rows, columns=columns)]


def views(model: Model) -> list[View]:
    target, sides = model.settings["target"], model.settings["sides"]
    tens = spread(0, (target - 1) // 10, 20)
    dials = [Dial("Your score", tens, [f"{10 * n} to {10 * n + 9}" for n in tens])]
    dials += [Dial("Opponent's score", spread(0, target - 1, 20))] * (model.seats - 1)

    def position(ten: int, *rest: int) -> str:
        *other, total, unit = rest
        return f"scores={','.join(map(str, [10 * ten + unit, *other]))} total={total}"

    totals = Dial("Turn total", spread(2, min(target - 1, 7 * sides), 45))
    units = Dial("Last digit of your score", range(10))
    return [View("Hold or roll", "It is the same for either seat.", dials, totals, units, position)]


def variants(values: Values) -> list[Variant]:
    half = max(1, values["target"] // 2)
    return [Variant(f"a game to {half}", {"target": half})]


def topics(values: Values) -> list[Topic]:
    about = "Alone, the aim is to reach the target in the fewest turns."
    solo = Topic("Playing alone", about, [Mode({"players": 1}, ["fairness"])])
    return [solo] * (values["players"] > 1)


def head_start(rules: Ints, s: Ints, seat: int) -> bool:
    s[SCORE + seat] += 1
    return bool(s[SCORE + seat] < rules[TARGET])


TRAITS = Traits(
    standing=Standing("points", lambda r, s: s[SCORE : SCORE + r[PLAYERS]], SEAT, head_start),
    events={"bust": "a 1 wipes out a turn"},
    strategies={
        "always-hold": Strategy("never rolls twice in a turn", lambda r, s, _: [HOLD]),
        "hold-at-N": Strategy(
            "holds on a turn total of N or more",
            lambda r, s, total: [np.where(s[TOTAL] >= total, HOLD, ROLL)],
            usual=lambda r: [20, 25],
        ),
    },
    decisions=[
        Decision(
            "hold or roll",
            "",
            lambda r, s: s[ROLLING] == 0,
            [habit("roll", ROLL), habit("hold", HOLD)],
            [
                Feature("your turn total", lambda r, s: s[TOTAL]),
                Feature("your score", lambda r, s: s[SCORE]),
                Feature("the opponent's score", lambda r, s: s[SCORE + 1]),
                Feature("the higher score", lambda r, s: np.maximum(s[SCORE], s[SCORE + 1])),
                Feature("your lead", lambda r, s: s[SCORE] - s[SCORE + 1]),
            ],
        )
    ],
    mechanics={"holding": [HOLD], "rolling on": [ROLL]},
)

GAME = Game(
    name="pig",
    manual=Manual(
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
    ),
    settings=settings,
    fields=fields,
    step=step,
    payoff=payoff,
    is_checkpoint=is_checkpoint,
    fold=count_from_mover,
    actions=["hold", "roll"],
    events=["turn", "bust"],
    notation=Notation(
        fields={
            "seat": "whose turn it is, from 1",
            "scores": "banked points, in seat order",
            "total": "this turn's total so far",
        },
        example="seat=1 scores=41,49 total=22",
        read=read,
        write=write,
    ),
    goal=lambda rules: Goal("turns", fewest=END_OF_TURN) if rules[PLAYERS] == 1 else WIN,
    # With two sides only even numbers come up, which is the fewest states for a target.
    size=lambda rules: (rules[TARGET] / (2 if rules[SIDES] == 2 else 1)) ** (rules[PLAYERS] + 1),
    traits=TRAITS,
    charts=charts,
    card=card,
    views=views,
    variants=variants,
    topics=topics,
    talk=Talk(
        unspoken=[ROLL],
        board=lambda model, s: (
            f"Scores {by_seat(s[SCORE:][: model.seats])}. Turn total {s[TOTAL]}."
        ),
    ),
)
