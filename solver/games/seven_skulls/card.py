"""The layout of the pocket card: when to pay, a hand's grade, and how to bet each grade."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith import Choice, Feature, Panel, Section
from oddsmith.solver.games.seven_skulls.hands import equities, throws
from oddsmith.solver.games.seven_skulls.rules import SECOND_COIN

_EQUITIES = (0.975, 0.93, 0.86, 0.77, 0.66, 0.53, 0.38, 0.2)
"""The least for each grade but the last, on average and against a random hand."""
_NEVER_DROPPED = 0.9
"""The card drops no hand with this equity, even where that would cost little on average."""
_GRADES = [*"987654321", "tie"]
_BEST, _TIE, _MOST_STEPS = 0, len(_GRADES) - 1, 13
_NOTE = (
    "9 is the best grade. A dog is three of a kind among your two dice and the three common ones. "
    "The middle common die is the second highest: of 11-8-8, it is 8."
)
_LINES = [
    "If the common dice are three of a kind, the pot will be split: the grade is “tie”.",
    "If you have a dog of the highest common face, nothing beats it: the grade is 9.",
]
IS_SECOND = Feature("you are second", lambda p: p.decider != p.seat, "you are first")
HIGHER, LOWER = (
    Feature("your higher die", lambda p: p.hand[1]),
    Feature("your lower die", lambda p: p.hand[0]),
)


class _Side(NamedTuple):
    title: str
    labels: list[str]
    steps: Any
    """By common roll and hand."""


def times(dice: Any, face: Any) -> Any:
    """Count the dice that show a face, in each position."""
    return sum(die == face for die in dice)


def has_dog(hand: Any, common: Any) -> Any:
    """Say in each position whether there are three of a kind."""
    return functools.reduce(np.logical_or, (times([*hand, *common], face) >= 3 for face in common))


def _step(sides: int) -> int:
    return math.ceil(sides / _MOST_STEPS)


def _in_steps(title: str, faces: Any, sides: int) -> _Side:
    """Make the side of a table that goes by a die. A large die has several faces to a step."""
    step = _step(sides)
    ends = (dict.fromkeys([low, min(low + step - 1, sides)]) for low in range(1, sides + 1, step))
    return _Side(title, ["–".join(map(str, pair)) for pair in ends], (faces - 1) // step)


@functools.cache
def _grading(sides: int) -> tuple[Any, Section]:
    """Return the place among the grades for all five dice, and the section that tells them."""
    (hands, hand_ways), (rolls, roll_ways) = throws(2, sides), throws(3, sides)
    (low, high), (bottom, middle, top) = hand, common = hands.T, rolls.T[:, :, None]
    equity = np.array([[*equities(sides, (*roll,)).values()] for roll in rolls.tolist()])
    is_dog, is_of_middle = has_dog(hand, common), (high == middle) | (low == middle)
    tables = [
        (
            "If you have a dog of a lower face",
            is_dog,
            _Side(
                "Your dog matches", ["the middle common die", "only the lowest one"], ~is_of_middle
            ),
            _in_steps("The dog's face", np.where(is_of_middle, middle, bottom), sides),
        ),
        (
            "If you have no dog, and both your dice are above the middle common die",
            ~is_dog & (low > middle),
            _Side("The top two common dice", ["differ", "match"], top == middle),
            _in_steps("Your lower die", low, sides),
        ),
        (
            "If you have no dog, and at most one of your dice is above the middle common die",
            ~is_dog & (low <= middle),
            _in_steps("The middle common die", middle, sides),
            _in_steps("Your higher die", high, sides),
        ),
    ]
    grades, panels = np.where(np.broadcast_to(bottom == top, equity.shape), _TIE, _BEST), []
    is_told, ways = times([*hand, *common], top) >= 3, np.outer(roll_ways, hand_ways)
    for heading, own, *both in tables:
        if (own := own & ~is_told).any():
            panels.append(_graded(grades, own, ways[own], equity[own], heading, both))
    by_dice = np.zeros((sides + 1,) * 5, np.int8)
    by_dice[low, high, bottom, middle, top] = grades
    return by_dice, Section(
        "Grade your hand", _NOTE, _LINES, "Otherwise, look up the grade.", panels
    )


def _graded(
    grades: Any, own: Any, ways: Any, equity: Any, heading: str, sides: Sequence[_Side]
) -> Panel:
    """Set the `grades` of some hands by one table, and return that."""
    rows, columns = sides
    shape = len(rows.labels), len(columns.labels)
    cell = np.broadcast_to(rows.steps * shape[1] + columns.steps, own.shape)[own]
    often, total = (np.bincount(cell, weight, math.prod(shape)) for weight in (ways, ways * equity))
    by_cell = ((total / np.maximum(often, 1))[:, None] < _EQUITIES).sum(axis=1)
    grades[own] = by_cell[cell]
    cells = np.where(often > 0, np.array(_GRADES)[by_cell], "").reshape(shape)
    down, across = ((cells != "").any(axis=axis) for axis in (1, 0))
    used = (
        (one.title, np.compress(met, one.labels).tolist())
        for one, met in ((rows, down), (columns, across))
    )
    return Panel(heading, next(used), next(used), cells[down][:, across].tolist())


def is_rolled(p: Any) -> Any:
    """Say whether the common dice are on the table."""
    return p.common[0] > 0


def boldest(p: Any) -> list[str]:
    """Return the bets and raises, from the largest."""
    return [one for one in reversed(p.actions) if one[-1].isdecimal()]


def _may_drop(p: Any) -> Any:
    return (p.strength < _NEVER_DROPPED) & (p.common[0] != p.common[2])


def card(game: Any) -> list[Choice | Section]:
    """Return the card's sections. The cells of its choices are computed."""
    (by_dice, grading), most = _grading(game.sides), game.max_bet
    grade = Feature("your grade", lambda p: by_dice[*p.hand, *p.common], labels=_GRADES)
    order = Feature("you go", IS_SECOND.read, labels=["first", "second"])
    higher = Feature(HIGHER.words, HIGHER.read, steps=range(1, game.sides + 1, _step(game.sides)))
    openings: dict[str, Any] = {
        "check: pay nothing": "check",
        "bet 1: one coin": "bet1",
        f"bet {most}: or all that you may": boldest,
    }
    answers: dict[str, Any] = {
        "drop: give up the pot": lambda p: {"drop": _may_drop(p)},
        "call: pay what is asked": "call",
        f"raise: by {most} times what you call, or all that you may": lambda p: [
            *boldest(p),
            "call",
        ],
    }

    def betting(name: str, select: Any, steps: Sequence[int], **layout: Any) -> Choice:
        to_call = Feature("coins to call", lambda p: p.to_call, steps=steps)
        return Choice(
            name,
            select,
            answers,
            rows=grade,
            columns=to_call,
            is_overleaf=True,
            is_ranked=True,
            **layout,
        )

    paying = Choice(
        "Before the common dice: pay the second coin?",
        lambda p: ~is_rolled(p),
        {"drop": "drop", "pay": "pay"},
        rows=order,
        columns=higher,
        along=LOWER,
    )
    if min(game.coins) <= SECOND_COIN:
        return [paying]
    seats = Feature(
        "you go", IS_SECOND.read, labels=["if you go first, and checked", "if you go second"]
    )
    return [
        paying,
        grading,
        Choice(
            "With nothing to call",
            lambda p: p.can_check,
            dict([*openings.items()][: 2 + (most > 1)]),
            note="Some weak hands bluff on purpose.",
            rows=grade,
            columns=order,
            is_overleaf=True,
        ),
        betting(
            "Facing the first bet",
            lambda p: p.can_call & (p.stake == SECOND_COIN),
            (2, 3),
            panels=seats,
        ),
        betting("Facing a raise", lambda p: p.can_call & (p.stake > SECOND_COIN), (2, 3, 5)),
    ]
