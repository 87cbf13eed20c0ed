"""How a pool of dice can fall, keeping only what a question reads of it."""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.expressions.tabulating import Table
from oddsmith.analysis.plain_dice.notation import Pool, Term

TOTAL, DICE = "total", "dice"
_MOST_STEPS, _WORTH_FRACTIONS, _LONGEST_ROW = 1.5e6, 2e5, 1e5
_DEEP_ENOUGH, _DUST = 1e-15, 1e-19
_MOST_THROWS, _DICE_TO_THROW = 200_000, 10**7

Folds = dict[tuple[Any, ...], Any]
"""The ways or the chance for each row of values."""


class Fold(NamedTuple):
    empty: Any
    of: Callable[[int, int, int], Any]
    """From a face, how many show it, and the sign of their term."""
    join: Callable[[Any, Any], Any]


class _TooMany(Exception):
    pass


def _fold(source: Hashable) -> Fold:
    match source:
        case "total":
            return Fold(0, lambda face, count, sign: face * count * sign, operator.add)
        case (_, "sum"):
            return Fold(0, lambda face, count, sign: face * count, operator.add)
        case (_, "len"):
            return Fold(0, lambda face, count, sign: count, operator.add)
        case (_, "min"):
            return Fold(math.inf, lambda face, count, sign: face, min)
        case (_, "max"):
            return Fold(-math.inf, lambda face, count, sign: face, max)
        case (_, wanted):
            return Fold(0, lambda face, count, sign: count * (face == wanted), operator.add)
    return Fold((), lambda face, count, sign: (face,) * count, lambda a, b: tuple(sorted(a + b)))


def table_of(pool: Pool, sources: Sequence[Hashable]) -> Table:
    """By the values of the `sources`. A total lacks the pool's constant."""
    steps = sum((term.dice * len(_faces(term))) ** 2 / 2 for term in pool.terms)
    try:
        if sources in ([TOTAL], [(DICE, "sum")]) and steps > _WORTH_FRACTIONS:
            return _by_convolution(pool, sources[0])
        return _Counting(sources).table(pool.terms)
    except _TooMany:
        return _thrown(pool, sources)


def _faces(term: Term) -> dict[int, Any]:
    """The ways for each; or for a die that explodes, the chance."""
    if not term.explodes:
        return dict.fromkeys(term.faces, 1)
    *plain, top = term.faces
    depth, found = math.ceil(-math.log(_DEEP_ENOUGH / term.dice, len(term.faces))), Counter[int]()
    for times in range(depth):
        found.update({times * top + face: len(term.faces) ** -(times + 1) for face in plain})
    return dict(sorted(found.items()))


class _Counting:
    def __init__(self, sources: Sequence[Hashable]) -> None:
        self._folds, self._steps = [*map(_fold, sources)], 0
        self._empty = tuple(fold.empty for fold in self._folds)

    def table(self, terms: Sequence[Term]) -> Table:
        found: Folds = {self._empty: 1}
        for term in terms:
            found = self._product(found, self._term(term))
        ways = math.prod(len(term.faces) ** term.dice for term in terms if not term.explodes)
        if not any(term.explodes for term in terms):
            return Table({row: Fraction(count, ways) for row, count in found.items()})
        chances = {row: chance for row, n in found.items() if (chance := n / ways) > _DEEP_ENOUGH}
        return Table(chances, max(100 * _DEEP_ENOUGH, 1 - math.fsum(chances.values())))

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise _TooMany

    def _of(self, face: int, count: int, sign: int) -> tuple[Any, ...]:
        return tuple(fold.of(face, count, sign) for fold in self._folds) if count else self._empty

    def _product(self, one: Folds, other: Folds, into: Folds | None = None) -> Folds:
        self._spend(len(one) * len(other))
        found, joins = defaultdict(int) if into is None else into, [f.join for f in self._folds]
        for row, ways in one.items():
            for more, others in other.items():
                if (both := ways * others) > _DUST:
                    found[tuple(map(operator.call, joins, row, more))] += both
        return found

    def _term(self, term: Term) -> Folds:
        faces, found = _faces(term), {self._empty: 1}
        if term.kept < term.dice:
            return self._kept(term, faces)
        die: Folds = defaultdict(int)
        for face, ways in faces.items():
            die[self._of(face, 1, term.sign)] += ways
        for _ in range(term.dice):
            found = self._product(found, die)
        return found

    def _kept(self, term: Term, faces: dict[int, Any]) -> Folds:
        """Face by face from the end that is kept, by how many dice have shown one so far."""
        order = sorted(faces, reverse=term.keeps_highest)
        by_dice: list[Folds] = [defaultdict(int) for _ in range(term.kept + 1)]
        by_dice[0][self._empty] = 1
        for place, face in enumerate(order):
            others = sum(faces[later] for later in order[place + 1 :])
            for used in reversed(range(term.kept)):
                left, room = term.dice - used, term.kept - used
                self._spend(left)
                ways = [math.comb(left, n) * faces[face] ** n for n in range(left + 1)]
                ways[room:] = [sum(ways[n] * others ** (left - n) for n in range(room, left + 1))]
                for count in range(1, room + 1):
                    some = {self._of(face, count, term.sign): ways[count]}
                    self._product(by_dice[used], some, by_dice[used + count])
        return by_dice[-1]


def _by_convolution(pool: Pool, source: Hashable) -> Table:
    """For a sum of many dice, in floating point."""
    chances, lowest = np.ones(1), 0
    for term in pool.terms:
        is_whole = term.kept == term.dice
        part = term._replace(dice=1, kept=1) if is_whole else term
        own = {row[0]: float(n) for row, n in _Counting([source]).table([part]).chances.items()}
        row = [own.get(value, 0) for value in range(min(own), max(own) + 1)]
        for _ in range(term.dice if is_whole else 1):
            chances = np.convolve(chances, row)
            first, *_, last = np.flatnonzero(chances > _DUST)[[0, -1]].tolist()
            chances, lowest = chances[first : last + 1], lowest + min(own) + first
            if len(chances) > _LONGEST_ROW:
                raise _TooMany
    found = {(lowest + n,): chance for n, chance in enumerate(chances.tolist()) if chance}
    return Table(dict(found), max(100 * _DEEP_ENOUGH, abs(1 - chances.sum())))


def _thrown(pool: Pool, sources: Sequence[Hashable]) -> Table:
    throws = min(_MOST_THROWS, _DICE_TO_THROW // sum(term.dice for term in pool.terms))
    draw, kept, total = np.random.default_rng(0), [], np.zeros(throws, np.int64)
    for term in pool.terms:
        faces, size = term.faces, (throws, term.dice)
        shown = draw.integers(faces.start, faces.stop - term.explodes, size)
        if term.explodes:
            shown += faces[-1] * (draw.geometric(1 - 1 / len(faces), size) - 1)
        shown.sort(axis=1)
        kept.append(shown[:, -term.kept :] if term.keeps_highest else shown[:, : term.kept])
        total += term.sign * kept[-1].sum(axis=1)
    dice = np.sort(np.hstack(kept), axis=1)

    def column(source: Hashable) -> list[Any]:
        match source:
            case (_, "sum" | "min" | "max" as how):
                return getattr(dice, how)(axis=1).tolist()
            case (_, "len"):
                return [dice.shape[1]] * throws
            case (_, wanted):
                return (dice == wanted).sum(axis=1).tolist()
        return total.tolist() if source == TOTAL else [*map(tuple, dice.tolist())]

    counts = Counter(zip(*map(column, sources), strict=True))
    return Table({row: count / throws for row, count in counts.items()}, noise=1 / throws)
