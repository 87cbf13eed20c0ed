"""How people play Halloween Dice, and what they look at."""

from typing import Any

import numpy as np

from oddsmith import Choice, Feature, Strategy
from oddsmith.solver.description.presentation.traits import Imitation
from oddsmith.solver.games.halloween.rules import DICE
from oddsmith.solver.reading.position import lead_in_words


def lead(p: Any) -> Any:
    return p.of_seat(p.score, p.seat) - p.of_best_other(p.score, p.seat)


def in_words(p: Any) -> str:
    turn = f"round {p.round.item()}, on a total of {p.total.item()}"
    return turn + f", in seat {p.seat.item() + 1} and {lead_in_words(lead(p).item())}" * (
        p.players > 1
    )


def rolling(dice: Any) -> dict[str, Any]:
    return {action: dice == count for action, count in DICE.items()}


def hold_at(p: Any, total: int) -> dict[str, Any]:
    return {"stop": p.total >= total, **rolling(np.clip(2 * (p.target - p.total) // 7, 1, 3))}


def head_start(p: Any, seat: int) -> bool:
    p.score[seat] += 1
    return True


STRATEGIES: dict[str, Strategy | Imitation] = {
    "never-overshoot": Strategy(
        "rolls as many dice as cannot pass the target, and stops when even one could",
        lambda p, _: rolling(np.minimum((p.target - p.total) // 6, 3)),
    ),
    "hold-at-N": Strategy(
        "rolls as many dice as fit on average, and stops on a total of N or more",
        hold_at,
        usual=lambda game: [max(1, game.target - 3)],
    ),
    "play-for-average": Imitation(
        "plays for the most pumpkins on average, whatever the score",
        {"players": 1, "rounds": 1},
        lambda p, alone: alone.deciding("turn", total=p.total),
    ),
}
CHOICES = [
    Choice(
        "pick dice or stop",
        lambda p: True,
        {
            "roll one die": "roll 1",
            "roll two dice": "roll 2",
            "roll three dice": "roll 3",
            "stop": "stop",
        },
        [
            Feature("your total", lambda p: p.total),
            Feature(
                "your lead on stopping now",
                lambda p: (lead(p) - (p.target - p.total) * p.under) * (p.players > 1),
            ),
            Feature("the round", lambda p: p.round),
            Feature(
                "the turns after this one",
                lambda p: (p.rounds - p.round + 1) * p.players - p.seat - 1,
                phrase="the game has {} turn(s) to come",
            ),
            Feature("you sit last", lambda p: p.seat == p.players - 1, "you do not sit last"),
            Feature(
                "this is the game's last turn",
                lambda p: (p.round == p.rounds) & (p.seat == p.players - 1),
                "more turns will follow",
            ),
        ],
        note="Your lead on stopping now counts this turn's pumpkins, less those that you would "
        "lose for falling short.",
    )
]
MECHANICS = {
    "stopping short": ["stop"],
    "rolling one die": ["roll 1"],
    "rolling two dice": ["roll 2"],
    "rolling three dice": ["roll 3"],
}
