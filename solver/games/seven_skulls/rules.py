"""Seven Skulls: what five dice score, and how the betting goes."""

import functools

import numpy as np

from oddsmith.solver.language.rules.dice import weighted_rolls
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.secrets.betting import Deal, Stage

PRIVATE_DICE, COMMON_DICE = 2, 3
MOST_SIDES = 30
ANTE, SECOND_COIN = 1, 2

# A score is one number whose digits in this base are its dice, the lowest die first.
_BASE = MOST_SIDES + 2


@functools.cache
def deal(sides: int, triples_count: bool = True) -> Deal:
    hands, hand_ways = _throws(PRIVATE_DICE, sides)
    rolls, roll_ways = _throws(COMMON_DICE, sides)
    scores = np.empty((len(rolls), len(hands)), np.int64)
    showing = np.zeros(sides + 1, np.int64)
    _score_all.run("Scoring hands", None, hands, rolls, triples_count, showing, scores)
    return Deal(hands, hand_ways, rolls, roll_ways, scores)


def _throws(dice: int, sides: int) -> tuple[Ints, Ints]:
    faces = dict.fromkeys(range(1, sides + 1), 1)
    throws = sorted((roll[::-1], ways) for roll, ways in weighted_rolls(dice, faces).items())
    return np.array([roll for roll, _ in throws]), np.array([ways for _, ways in throws])


@Kernel
def _score_all(
    hands: Ints, rolls: Ints, triples_count: bool, showing: Ints, scores: Ints, pulse: Ints
) -> None:
    for roll in range(len(rolls)):
        for hand in range(len(hands)):
            showing[:] = 0
            for face in rolls[roll]:
                showing[face] += 1
            for face in hands[hand]:
                showing[face] += 1
            scores[roll, hand] = _score(showing, triples_count)


@helper
def _score(showing: Ints, triples_count: bool) -> int:
    """The score of five dice, of which `showing[face]` show each face."""
    three_highest, digit = 0, 1
    for face in range(len(showing) - 1, 0, -1):
        if triples_count and showing[face] >= 3:
            return (face + 1) * (_BASE**2 + _BASE + 1)
        for _ in range(showing[face]):
            if digit < _BASE**3:
                three_highest += face * digit
                digit *= _BASE
    return three_highest


def score_dice(score: int) -> tuple[int, int, int]:
    """The three dice of a score, in the order in which they are compared."""
    return score // _BASE**2, score // _BASE % _BASE, score % _BASE


def opening(limit: int) -> Stage:
    if limit == ANTE:
        return _showdown(ANTE)
    return Stage(mover=0, paid=(ANTE, ANTE))


def options(settings: Values, limit: int, stage: Stage) -> dict[str, Stage]:
    me, other = stage.mover, 1 - stage.mover
    drop = stage._replace(mover=NOBODY, dropped=me)

    def up_to(coins: int) -> Stage:
        paid = (coins, stage.paid[1]) if me == 0 else (stage.paid[0], coins)
        return stage._replace(mover=other, paid=paid)

    if not stage.rolled:
        pay = up_to(SECOND_COIN)
        if me == 1:
            pay = _showdown(SECOND_COIN) if limit == SECOND_COIN else pay._replace(rolled=True)
        return {"drop": drop, "pay": pay}

    level, to_call = stage.paid[other], stage.to_call
    multiples = range(1, settings["max_bet"] + 1)
    sizes = sorted({min(times * (to_call or 1), limit - level) for times in multiples} - {0})
    if to_call:
        raises = {f"raise{size}": up_to(level + size) for size in sizes}
        return {"drop": drop, "call": _showdown(level), **raises}
    check = up_to(level) if me == 0 else _showdown(level)
    return {"check": check, **{f"bet{size}": up_to(level + size) for size in sizes}}


def _showdown(coins: int) -> Stage:
    return Stage(NOBODY, (coins, coins), rolled=True)
