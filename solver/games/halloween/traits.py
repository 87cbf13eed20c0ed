"""How people play Halloween Dice, and what they look at."""

import numpy as np

from oddsmith.solver.description.presentation.traits import (
    Decision,
    Feature,
    Imitation,
    Standing,
    Strategy,
    Traits,
    best_other,
    habit,
    pick,
)
from oddsmith.solver.games.halloween import rules as r
from oddsmith.solver.runtime.arrays import Ints


def scores(rules: Ints, s: Ints) -> Ints:
    return s[r.SCORE : r.SCORE + rules[r.PLAYERS]]


def short(rules: Ints, s: Ints) -> Ints:
    return rules[r.TARGET] - s[r.TOTAL]


def lead_on_stopping(rules: Ints, s: Ints) -> Ints:
    kept = pick(s, r.SCORE + s[r.SEAT]) - short(rules, s) * rules[r.UNDER]
    return kept - best_other(scores(rules, s), s[r.SEAT])


def turns_to_come(rules: Ints, s: Ints) -> Ints:
    return (rules[r.ROUNDS] - s[r.ROUND] + 1) * rules[r.PLAYERS] - s[r.SEAT] - 1


def hold_at(rules: Ints, s: Ints, total: int) -> list[Ints]:
    dice = np.clip(2 * short(rules, s) // (r.SIDES + 1), 1, r.MOST_DICE)
    return [np.where(s[r.TOTAL] >= total, r.STOP, dice), dice]


def only_the_total(rules: Ints, s: Ints) -> Ints:
    alone = np.zeros_like(s)
    alone[r.ROUND], alone[r.TOTAL] = 1, s[r.TOTAL]
    return alone


def head_start(rules: Ints, s: Ints, seat: int) -> bool:
    s[r.SCORE + seat] += 1
    return True


TRAITS = Traits(
    standing=Standing(
        "pumpkins", scores, r.SEAT, head_start, lambda at: at.whole("pumpkins", 0, 0, 10**9)
    ),
    events={
        "on-target": "a total lands exactly on the target",
        "beyond": "a total goes past the target",
    },
    strategies={
        "never-overshoot": Strategy(
            "rolls as many dice as cannot pass the target, and stops when even one could",
            lambda rules, s, _: [np.minimum(short(rules, s) // r.SIDES, r.MOST_DICE)],
        ),
        "hold-at-N": Strategy(
            "rolls as many dice as fit on average, and stops on a total of N or more",
            hold_at,
            usual=lambda rules: [max(1, rules[r.TARGET] - 3)],
        ),
        "play-for-average": Imitation(
            "plays for the most pumpkins on average, whatever the score",
            {"players": 1, "rounds": 1},
            only_the_total,
        ),
    },
    decisions=[
        Decision(
            "pick dice or stop",
            "",
            lambda rules, s: s[r.ROLLING] == 0,
            [
                habit("roll one die", 1),
                habit("roll two dice", 2),
                habit("roll three dice", 3),
                habit("stop", r.STOP),
            ],
            [
                Feature("your total", lambda rules, s: s[r.TOTAL]),
                Feature(
                    "your lead on stopping now",
                    lambda rules, s: lead_on_stopping(rules, s) * (rules[r.PLAYERS] > 1),
                ),
                Feature("the round", lambda rules, s: s[r.ROUND]),
                Feature(
                    "this is the game's last turn",
                    lambda rules, s: turns_to_come(rules, s) == 0,
                    "more turns will follow",
                ),
            ],
        )
    ],
    mechanics={
        "stopping short": [r.STOP],
        "rolling one die": [1],
        "rolling two dice": [2],
        "rolling three dice": [3],
    },
)
