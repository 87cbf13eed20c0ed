"""The search for a card's sections, each of a few lines and one table.

Each line, panel, row and column must save more than its price.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.analysis.charts.cards import room
from oddsmith.analysis.charts.cards.parts import PartSearch
from oddsmith.analysis.charts.cards.playing import SURE_WIN
from oddsmith.analysis.charts.cards.rules import Condition, Line, Part, Rule
from oddsmith.analysis.charts.cards.situations import Situations
from oddsmith.solver.language.guide.parts import Choice
from oddsmith.solver.play.words.feature_words import is_obscure
from oddsmith.solver.runtime.progress import each_at_once, report

_DEARER, _MOST_RISES, _NOTHING = 1.5, 16, 1e-5
_PLAIN_ENOUGH, _WITH_OBSCURE = 1.5, 0.7
"""Obscure features serve only where plain ones lose so many points, and they leave this part."""


class Terms(NamedTuple):
    """These are what a search goes by."""

    point: float
    price: float
    """What a row of a table must save."""
    is_by_hand: bool
    """Whether a guide has laid the card out."""


def filled_card(
    kinds: Sequence[Situations], choices: Sequence[Choice], terms: Terms, earlier: Rule | None
) -> Rule:
    """Return the best rule that is found, going on from any that was found `earlier`.

    The price of a row goes up on a side that is too full.
    """
    rule: dict[int, Part | None] = dict(enumerate(earlier or [None] * len(kinds)))
    most = room.TWO_SIDES if any(one.is_overleaf for one in choices) else room.ONE_SIDE
    for is_overleaf in False, True:
        side = [n for n, one in enumerate(choices) if one.is_overleaf == is_overleaf]
        for rise in range(_MOST_RISES):
            report("Searching for a card", rise)
            own = terms._replace(price=terms.price * _DEARER**rise)
            jobs = [_Job(kinds[n], choices[n], own, rule[n]) for n in side]
            parts = [*each_at_once(_section, jobs)]
            rule |= zip(side, parts, strict=True)
            rooms = (
                room.room_for(part) for part, job in zip(parts, jobs, strict=True) if len(job.kind)
            )
            if sum(rooms) <= most:
                break
    return tuple(filter(None, rule.values()))


class _Job(NamedTuple):
    kind: Situations
    choice: Choice
    terms: Terms
    earlier: Part | None


def _section(job: _Job) -> Part:
    """A line for a sure win comes first, unless a layout by hand is seen to give none up."""
    kind, choice = job.kind, job.choice
    given = tuple(
        Line(kind.habits.index(habit), (Condition(choice.features.index(flag), True, 1),))
        for flag, habit in choice.lines
    )
    is_a_win = np.array([one is SURE_WIN for one in choice.habits.values()])
    if not (at_stake := kind.is_open[is_a_win].any(axis=0)).any():
        return _after(given, job)
    if job.terms.is_by_hand:
        without = replace(kind, is_open=kind.is_open & ~is_a_win[:, None])
        part = _after(given, job._replace(kind=without))
        if not (kind.lost(part) > _NOTHING * kind.often)[at_stake].any():
            return part
    return _after((Line(int(is_a_win.argmax()), ()), *given), job)


def _after(first: tuple[Line, ...], job: _Job) -> Part:
    """Return the best part that begins with some lines."""
    if not len(rest := job.kind.left_by(first)):
        return Part(first, job.kind.always_open[0])
    earlier, start = job.earlier, None
    if earlier and earlier.lines[: len(first)] == first:
        start = Part(earlier.lines[len(first) :], earlier.otherwise)

    def best(kind: Situations) -> tuple[float, Part]:
        search = PartSearch(kind, job.choice, job.terms.price, room.MOST_LINES - len(first))
        part = search.best(start)
        return search.cost(part), part

    is_plain = [not is_obscure(one) for one in rest.features]
    cost, part = best(rest.showing(is_plain))
    if not all(is_plain) and cost > _PLAIN_ENOUGH * job.terms.point:
        least, other = best(rest)
        part = other if least < _WITH_OBSCURE * cost else part
    part = part._replace(lines=first + part.lines)
    while not part.panels and part.lines and part.lines[-1].habit == part.otherwise:
        part = part.without(len(part.lines) - 1)
    return part
