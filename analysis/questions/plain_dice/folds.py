"""What a question reads of some dice, in a form that can be built up a face at a time."""

import functools
import math
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from oddsmith.analysis.questions.expressions.scope import Each
from oddsmith.analysis.questions.plain_dice.pools import Term

TOTAL, DICE = "total", "dice"
Reading = tuple[Any, ...]
"""A value for each source. A total lacks the pool's constant."""


class _Fold(NamedTuple):
    empty: Any
    of: Callable[[Term, int, int], Any]
    """From a term, a face and how many dice show it."""
    join: Callable[[Any, Any], Any] = operator.add


_ROW = _Fold((), lambda term, face, count: (face,) * count, lambda a, b: tuple(sorted(a + b)))


class Folds:
    """The sources that an expression reads, such as the total and how many sixes there are."""

    def __init__(self, sources: Sequence[Hashable]) -> None:
        self._folds = [*map(_fold, sources)]
        self._joins = [fold.join for fold in self._folds]
        self.empty: Reading = tuple(fold.empty for fold in self._folds)

    def of(self, term: Term, face: int, count: int = 1) -> Reading:
        """Read some dice that all show one face."""
        return tuple(fold.of(term, face, count) for fold in self._folds)

    def of_all(self, term: Term, faces: Sequence[int]) -> Reading:
        """Read one throw."""
        counts, found = Counter(faces).items(), []
        for fold in self._folds:
            if fold is _ROW:
                found.append(tuple(sorted(faces)))
            else:
                found.append(functools.reduce(fold.join, [fold.of(term, *one) for one in counts]))
        return tuple(found)

    def joined(self, one: Reading, other: Reading) -> Reading:
        """Read two lots of dice together."""
        return tuple(map(operator.call, self._joins, one, other))


def _fold(source: Hashable) -> _Fold:
    match source:
        case "total":
            return _Fold(0, lambda term, face, count: term.worth(face) * count)
        case (_, "sum"):
            return _Fold(0, lambda term, face, count: face * count)
        case (_, "len"):
            return _Fold(0, lambda term, face, count: count)
        case (_, "min"):
            return _Fold(math.inf, lambda term, face, count: face, min)
        case (_, "max"):
            return _Fold(-math.inf, lambda term, face, count: face, max)
        case (_, Each(function)):
            of_a_face = functools.cache(function)
            return _Fold(0, lambda term, face, count: of_a_face(face) * count)
        case (_, wanted):
            return _Fold(0, lambda term, face, count: count * (face == wanted))
    return _ROW
