"""The strategy charts of Halloween Dice."""

import math

import numpy as np

from solver.arrays import Ints
from solver.description.layouts import Axis, Layout
from solver.description.model import Model
from solver.games.halloween.rules import (
    MOST_DICE,
    PAY,
    PLAYERS,
    ROUND,
    ROUNDS,
    SCORE,
    SEAT,
    TARGET,
    TOTAL,
    UNDER,
)

_SEATS = ("first", "second", "third")
_ROUNDS_ON_A_PAGE = 3
_COLUMNS_ON_A_PAGE = 51


def charts(model: Model) -> list[Layout]:
    rules = model.rules
    players, rounds, target = rules[[PLAYERS, ROUNDS, TARGET]].tolist()
    total = Axis("total", "Total of pips so far", lambda s: s[TOTAL], range(target))
    if players == 1:
        return [
            Layout(
                name="dice",
                title="How many dice to roll, for the best average",
                note="The best play depends on the total alone, so all rounds and scores share "
                "this chart.",
                select=lambda s: s[TOTAL] >= 0,
                columns=total,
                cells="loss",
                close=0.1,
            )
        ]

    def lead(s: Ints) -> Ints:
        scores, mine = s[SCORE : SCORE + players], np.arange(players)[:, None] == s[SEAT]
        return scores.sum(axis=0, where=mine) - np.where(mine, -(2**31), scores).max(axis=0)

    # About what one good turn earns: three dice for every ten pips.
    haul = int(rules[PAY : PAY + MOST_DICE].max()) * math.ceil(target / 10)
    reach = max(10, haul + 7)
    every = math.ceil((2 * reach + 1) / _COLUMNS_ON_A_PAGE)
    reach += -reach % every
    rival = "your opponent's" if players == 2 else "the best other player's"
    leads = Axis(
        "lead",
        f"Your lead: your pumpkins, this turn's included, minus {rival}",
        lead,
        range(-reach, reach + 1),
        every=every,
    )
    needs = Axis(
        "need",
        "Pumpkins you still need to win",
        lambda s: 1 - lead(s),
        range(-min(reach, 1 + target * int(rules[UNDER]) // 2), reach + 1),
        every=every,
    )
    merged = "" if players == 2 else " The third score is merged."

    def by_lead(seat: int, first: int) -> Layout:
        shown = range(first, min(first + _ROUNDS_ON_A_PAGE, rounds + 1))
        return Layout(
            name=f"{_SEATS[seat]}-player" + (f"-from-round-{first}" if first > 1 else ""),
            title=f"How many dice to roll as the {_SEATS[seat]} player",
            note="Count this turn's pumpkins in your lead, but not yet those you will lose for "
            f"missing {target}.{merged}",
            select=lambda s: s[SEAT] == seat,
            panels=[Axis("round", "", lambda s: s[ROUND], shown, [f"Round {n}" for n in shown])],
            rows=total,
            columns=leads,
        )

    pages = range(1, rounds + 1, _ROUNDS_ON_A_PAGE)
    return [
        *(by_lead(seat, first) for seat in range(players) for first in pages),
        Layout(
            name="last-turn",
            title="The game's last turn: need N to win",
            note=f"N is one more than {rival} pumpkins minus yours, this turn's included. Even "
            f"at 0 or less, the pumpkins lost for missing {target} can cost you the win.{merged}",
            select=lambda s: (s[ROUND] == rounds) & (s[SEAT] == players - 1),
            rows=total,
            columns=needs,
        ),
    ]
