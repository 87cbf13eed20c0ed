"""Solving one small component directly, where sweeps would take for ever.

This is strategy iteration, with each strategy evaluated by state elimination. A long game
multiplies what a choice loses by the times that it comes up, which can be far more than 2^53. So
the numbers here have 200 digits, and elimination never subtracts (Grassmann, Taksar and Heyman).
"""

import decimal
import functools
import heapq
import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from oddsmith.solver.engine.exact.value_iteration import Task, is_bound, preference
from oddsmith.solver.engine.graph.links import WEIGHT_MASK
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.fingerprint import plain
from oddsmith.solver.runtime.progress import report

_DIGITS = decimal.Context(prec=200)
_NO_GAIN = Decimal("1e-180")
_MOST_UNKNOWNS, _MOST_TERMS = 20_000, 20_000_000

Row = dict[int, Decimal]
"""An option: its chance of leading to each unknown, and the two entries below."""
_LEAVES, _GETS = -1, -2
"""The chance of leaving the component, and what is expected by that and on the way."""


class _TooDense(Exception):
    pass


class DirectSolver:
    """This solves slow cycles by elimination, in one pass over a graph.

    It has one budget of work for all of them.
    """

    def __init__(
        self, graph: Graph, task: Task, rewards: Floats, least: float, picks: Ints
    ) -> None:
        """Endless play is worth the `least`. The movers' best options are noted in `picks`."""
        self._graph, self._task, self._least, self._picks = graph, task, Decimal(least), picks
        self._counts = [[*map(Decimal, row)] for row in rewards.tolist()]
        self._terms_left = _MOST_TERMS

    def solve(self, values: Floats, start: int, stop: int) -> bool:
        """Bound the component's values, given those beyond it. False if it is too large."""
        seats, movers = values.shape[1], self._graph.links.mover
        if (stop - start) * seats > _MOST_UNKNOWNS or self._terms_left < 0:
            return False
        report("Solving slow cycles", start, len(values))
        unknowns = [(node, seat) for node in range(start, stop) for seat in range(seats)]
        signs = [int(plain(preference)(self._task, movers[node], seat)) for node, seat in unknowns]
        with decimal.localcontext(_DIGITS):
            options = [self._options(values, range(start, stop), *one) for one in unknowns]
            try:
                found, policy = self._strategy_iteration(options, signs)
            except _TooDense:
                return False
        for (node, seat), value, place, rows in zip(unknowns, found, policy, options, strict=True):
            if movers[node] != NOBODY:
                values[node, seat] = math.nextafter(float(value), self._task.side * math.inf)
            if movers[node] == seat and len(rows) > 1:
                self._picks[node] = place
        return True

    def _options(self, values: Floats, inside: range, node: int, seat: int) -> list[Row]:
        (mover, first, target, kind), kinds = self._graph.links, self._graph.kinds
        edges = range(first[node], first[node + 1])

        def mix(chances: dict[int, Decimal]) -> Row:
            row: Row = {_GETS: Decimal(0)}
            for edge, chance in chances.items():
                child, there = int(target[edge]), int(kinds.seat[kind[edge], seat])
                column = (child - inside.start) * values.shape[1] + there
                if child not in inside:
                    column = _LEAVES
                    row[_GETS] += chance * Decimal(values[child, there])
                row[column] = row.get(column, 0) + chance
                row[_GETS] += chance * self._counts[kind[edge]][seat]
            return row

        if mover[node] == NOBODY:
            return [{_LEAVES: Decimal(1), _GETS: Decimal(values[node, seat])}]
        if mover[node] == CHANCE:
            return [mix({edge: _exactly(kinds.chance[kind[edge]]) for edge in edges})]
        if plain(is_bound)(self._task, node, mover[node], seat):
            return [mix({edges[self._task.choice[node]]: Decimal(1)})]
        return [mix({edge: Decimal(1)}) for edge in edges]

    def _strategy_iteration(
        self, options: list[list[Row]], signs: list[int]
    ) -> tuple[list[Decimal], list[int]]:
        """Whoever wants a value large improves against the other's best response."""
        policy = [0] * len(options)
        while True:
            stuck = _stall(options, signs, policy)
            while True:
                rows = [own[place] for own, place in zip(options, policy, strict=True)]
                for unknown in stuck:
                    rows[unknown] = {_LEAVES: Decimal(1), _GETS: self._least}
                values = self._evaluated(rows)
                if not (better := dict(_switches(options, signs, -1, values, stuck))):
                    break
                policy = [better.get(unknown, place) for unknown, place in enumerate(policy)]
            if not (better := dict(_switches(options, signs, 1, values, set()))):
                return values, policy
            policy = [better.get(unknown, place) for unknown, place in enumerate(policy)]

    def _evaluated(self, rows: list[Row]) -> list[Decimal]:
        """Put each row in terms of later unknowns alone, and then work back from the last."""
        for unknown, given in enumerate(rows):
            row = dict(given)
            earlier = sorted(column for column in row if 0 <= column < unknown)
            while earlier:
                share = row.pop(other := heapq.heappop(earlier))
                self._terms_left -= len(rows[other])
                for column, part in rows[other].items():
                    if 0 <= column < unknown and column not in row:
                        heapq.heappush(earlier, column)
                    row[column] = row.get(column, 0) + share * part
            if self._terms_left < 0:
                raise _TooDense
            row.pop(unknown, None)
            onward = sum(part for column, part in row.items() if column != _GETS)
            rows[unknown] = {column: part / onward for column, part in row.items()}
        values = [Decimal(0)] * len(rows)
        for unknown in reversed(range(len(rows))):
            values[unknown] = _worth(rows[unknown], values)
        return values


@functools.cache
def _exactly(chance: float) -> Decimal:
    ways = Fraction(chance).limit_denominator(WEIGHT_MASK)
    # The chances of a mixed strategy may be finer than those of any dice.
    ways = ways if float(ways) == chance else Fraction(chance)
    return _DIGITS.divide(ways.numerator, ways.denominator)


def _worth(row: Row, values: list[Decimal]) -> Decimal:
    return row[_GETS] + sum(part * values[column] for column, part in row.items() if column >= 0)


def _stall(options: list[list[Row]], signs: list[int], policy: list[int]) -> set[int]:
    """The unknowns from which whoever wants a value small can keep play inside for ever."""
    stuck = set(range(len(options)))
    while True:
        before = len(stuck)
        for unknown in sorted(stuck):
            rows = options[unknown] if signs[unknown] < 0 else [options[unknown][policy[unknown]]]
            if not any(row.keys() - {_GETS} <= stuck for row in rows):
                stuck.remove(unknown)
        if len(stuck) == before:
            return stuck


def _switches(
    options: list[list[Row]], signs: list[int], sign: int, values: list[Decimal], but: set[int]
) -> Iterator[tuple[int, int]]:
    """For one side's unknowns, the options that are strictly better than those in use."""
    for unknown, rows in enumerate(options):
        if signs[unknown] == sign and len(rows) > 1 and unknown not in but:
            gains = [sign * (_worth(row, values) - values[unknown]) for row in rows]
            if max(gains) > _NO_GAIN * (1 + abs(values[unknown])):
                yield unknown, gains.index(max(gains))
