"""A hand's grade on the pocket card, from what a player sees on the table."""

import math
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.charts.cards.printed import Panel, Section
from oddsmith.analysis.seven_skulls.profiles import strengths
from oddsmith.solver.games.seven_skulls.slang import HAND_TERMS, is_common_dog, sides_of
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.secrets.betting import Deal

_EQUITIES = (0.975, 0.93, 0.86, 0.77, 0.66, 0.53, 0.38, 0.2)
"""The least for each grade but the last, on average and against a random hand."""
GRADES = [*"987654321", "tie"]
_BEST, _TIE, _MOST_STEPS = 0, len(GRADES) - 1, 13
_NOTE = (
    "9 is the best grade. A dog is three of a kind among your two dice and the three common ones. "
    "The middle common die is the second highest: of 11-8-8, it is 8."
)


class _Side(NamedTuple):
    title: str
    labels: list[str]
    steps: Any
    """By roll and hand."""


def in_steps(title: str, faces: Ints, sides: int) -> _Side:
    """Make the side of a table that goes by a die. A large die has several faces to a step."""
    step = math.ceil(sides / _MOST_STEPS)
    ends = (dict.fromkeys([low, min(low + step - 1, sides)]) for low in range(1, sides + 1, step))
    return _Side(title, ["–".join(map(str, pair)) for pair in ends], (faces - 1) // step)


def grading(deal: Deal) -> tuple[Ints, Section]:
    """Return the place in GRADES of each roll and hand, and the section that tells them."""
    (high, low), top, middle = deal.hands.T, deal.rolls[:, :1], deal.rolls[:, 1:2]
    is_tie = np.broadcast_to(is_common_dog(deal)[:, None], deal.scores.shape)
    is_big, is_dog = (HAND_TERMS[name].test(deal) for name in ("big-dog", "dog"))
    sides, is_paired = sides_of(deal), top == middle
    # A dog that is not of the middle die's face is a pair in hand, with the lowest common die.
    is_of_middle = (high == middle) | (low == middle)
    tables = [
        (
            "If you have a dog of a lower face",
            is_dog,
            _Side(
                "Your dog matches",
                ["the middle common die", "only the lowest one"],
                1 * ~is_of_middle,
            ),
            in_steps("The dog's face", np.where(is_of_middle, middle, deal.rolls[:, 2:]), sides),
        ),
        (
            "If you have no dog, and both your dice are above the middle common die",
            ~is_dog & (low > middle),
            _Side("The top two common dice", ["differ", "match"], 1 * is_paired),
            in_steps("Your lower die", low, sides),
        ),
        (
            "If you have no dog, and at most one of your dice is above the middle common die",
            ~is_dog & (low <= middle),
            in_steps("The middle common die", middle, sides),
            in_steps("Your higher die", high, sides),
        ),
    ]
    grades, panels = np.where(is_tie, _TIE, _BEST), []
    for heading, own, rows, columns in tables:
        if (own := own & ~is_tie & ~is_big).any():
            panels.append(_graded(deal, grades, own, heading, rows, columns))
    lines = [
        "If the common dice are three of a kind, the pot will be split: the grade is “tie”.",
        "If you have a dog of the highest common face, nothing beats it: the grade is 9.",
    ]
    return grades, Section("Grade your hand", _NOTE, lines, "Otherwise, look up the grade.", panels)


def _graded(
    deal: Deal, grades: Ints, own: Flags, heading: str, rows: _Side, columns: _Side
) -> Panel:
    """Set the `grades` of some hands by one table, and return that."""
    ways, equity = np.outer(deal.roll_ways, deal.hand_ways)[own], strengths(deal)[1][own]
    shape = len(rows.labels), len(columns.labels)
    cell = np.broadcast_to(rows.steps * shape[1] + columns.steps, own.shape)[own]
    often, total = (np.bincount(cell, weight, math.prod(shape)) for weight in (ways, ways * equity))
    by_cell = ((total / np.maximum(often, 1))[:, None] < _EQUITIES).sum(axis=1)
    grades[own] = by_cell[cell]
    cells = np.where(often > 0, np.array(GRADES)[by_cell], "").reshape(shape)
    down, across = ((cells != "").any(axis=axis) for axis in (1, 0))
    axes = (
        (one.title, np.compress(used, one.labels).tolist())
        for one, used in ((rows, down), (columns, across))
    )
    return Panel(heading, next(axes), next(axes), cells[down][:, across].tolist())
