"""Values of a class of rules by value iteration on its plain Python. Shares no engine code."""

import functools
import itertools
from collections import Counter

from oddsmith.solver.language.rules.base import Answers, goal_of, table_of, teams_of
from oddsmith.solver.language.rules.dice import Roll
from oddsmith.solver.language.rules.playtest import results


@functools.cache
def throws(die, count):
    return Counter(map(Roll, itertools.product(die.faces, repeat=count)))


class _Asked(Exception):
    pass


class _Script(Answers):
    def _next(self, by, weights):
        if len(weights) == 1:
            return next(iter(weights))
        if not self.script:
            raise _Asked(by, weights)
        return self.script.popleft()

    def pick(self, options, by, weights=None):
        return self._next(by, dict(zip(options, weights or [1] * len(options), strict=True)))

    def throw(self, die, count):
        return self._next(None, throws(die, count))


def plain_value(kind, **settings):
    """Seat 1's, where the others are with it or against it. A turn is a tree, so must be short."""
    rules = kind(**settings)
    declared = table_of(rules)
    partners, tables, trees = teams_of(rules)[0], [], {}

    def tree(table, script):
        rules.seat, fields = table[0], dict(table[1])
        rules._table = {one.name: one.value_of(_thawed(fields[one.name])) for one in declared}
        rules._answers = _Script(script)
        try:
            seat = rules.turn(rules.seat)
        except _Asked as asked:
            by, weights = asked.args
            return by, [(weight, tree(table, [*script, one])) for one, weight in weights.items()]
        rules.seat = (rules.seat + 1) % rules.players if seat is None else seat
        if rules.over():
            return "end", results(rules)[0]
        tables.append(_frozen(rules))
        return "table", (tables[-1], sum(rules._answers.gains[seat] for seat in partners))

    def worth(node):
        by, rest = node
        if by in ("end", "table"):
            return rest if by == "end" else values[rest[0]] + rest[1]
        if by is None:
            return sum(w * worth(one) for w, one in rest) / sum(w for w, _ in rest)
        return (max if by in partners else min)(worth(one) for _, one in rest)

    assert goal_of(rules).fewest is None
    tables.append(opening := _frozen(rules))
    for table in tables:
        if table not in trees:
            trees[table] = tree(table, [])
    values, change = dict.fromkeys(trees, 0.0), 1
    while change > 1e-13:
        before = dict(values)
        for table in reversed(trees):
            values[table] = worth(trees[table])
        change = max(abs(values[table] - before[table]) for table in trees)
    return values[opening]


def _frozen(rules):
    def numbers(own):
        return tuple(map(numbers, own)) if isinstance(own, list) else own

    return rules.seat, tuple((name, numbers(own)) for name, own in rules._table.items())


def _thawed(numbers):
    return [*map(_thawed, numbers)] if isinstance(numbers, tuple) else numbers
