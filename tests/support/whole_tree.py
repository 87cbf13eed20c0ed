"""The value of a tiny game for one, by running its untouched class along every path."""

from oddsmith.solver.language.rules.base import Answers
from oddsmith.solver.language.rules.playtest import played
from tests.support.plain_solver import throws


class _Asked(BaseException):
    pass


class _ByPlaces(Answers):
    def __init__(self, places):
        super().__init__()
        self._places, self.asked = iter(places), None

    def pick(self, options, by, weights=None):
        if (place := next(self._places, None)) is None:
            # A `finally` block may ask again.
            self.asked = self.asked or (by, weights or [1] * len(options))
            raise _Asked(*self.asked)
        return options[place]

    def throw(self, die, count):
        rolls = throws(die, count)
        return self.pick([*rolls], None, [*rolls.values()])


def tree_value(kind, places=(), **settings):
    try:
        return played(kind(**settings), _ByPlaces(places)).values[0]
    except _Asked as asked:
        by, weights = asked.args
    values = [tree_value(kind, (*places, n), **settings) for n in range(len(weights))]
    if by is not None:
        return max(values)
    return sum(value * ways for value, ways in zip(values, weights, strict=True)) / sum(weights)
