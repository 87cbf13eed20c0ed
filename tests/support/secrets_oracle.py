"""A plain solver for games with secrets, which shares nothing with the product's.

It runs the untouched class once for each way through a turn, notes what each seat has seen, and
solves the turn's tree by a linear program. Tables are solved by value iteration.
"""

import copy
import sys
from collections import defaultdict

import numpy as np
from scipy.optimize import linprog

from oddsmith.solver.language.rules.base import Answers, has_method
from oddsmith.solver.language.rules.dice import outcomes_of
from oddsmith.solver.language.rules.playtest import payoff_of, set_up, take_turn


class _Unscripted(BaseException):
    pass


class _Watching(Answers):
    def __init__(self, script):
        super().__init__()
        self.places, self.chance = [*script], 1.0
        self.seen, self.sequences = [(), ()], [(), ()]

    def _see(self, what, seats=None):
        self.seen = [
            (*own, what) if seats is None or n in seats else own for n, own in enumerate(self.seen)
        ]

    def _take(self, options, by, weights):
        frame, place = sys._getframe(), []
        while (frame := frame.f_back).f_code.co_name not in ("take_turn", "set_up"):
            place += [(frame.f_code.co_name, frame.f_lasti)] * (
                "solver" not in frame.f_code.co_filename and frame.f_code.co_filename != __file__
            )
        self._see((*place, by))
        if not self.places:
            raise _Unscripted(len(options))
        taken = self.places.pop(0)
        if by is None:
            self.chance *= weights[taken] / sum(weights)
        else:
            self._see(repr(options), [by])
            self.sequences[by] += ((self.seen[by], taken),)
        self._see(repr(options[taken]), self.seen_by)
        return options[taken]

    def pick(self, options, by, weights=None):
        return self._take(options, by, weights)

    def throw(self, die, count):
        rolls, ways = zip(*outcomes_of(die, count), strict=True)
        return self._take(rolls, None, ways)

    def show(self, value, to):
        self._see(repr(value), to)


def ways_through(kind, settings, table):
    """Yield each way through a turn: who saw what, the next table, and the result if it is over."""
    waiting = [()]
    while waiting:
        script, rules = waiting.pop(), kind(**settings)
        rules._answers = answers = _Watching(script)
        try:
            if table is None:
                set_up(rules, rules.players)
            else:
                rules.seat, rules._table = table[0], copy.deepcopy(table[1])
            is_over = table is not None and take_turn(rules, rules.players)
        except _Unscripted as more:
            waiting += [(*script, place) for place in range(more.args[0])]
            continue
        result = answers.gains[0] + (payoff_of(rules, (0,)) if is_over else 0)
        yield answers, None if is_over else (rules.seat, rules._table), result


def _constraints(ways, seat):
    numbers, decisions = {(): 0}, defaultdict(set)
    for answers, _, _ in ways:
        own = answers.sequences[seat]
        for length in range(1, len(own) + 1):
            decisions[own[: length - 1], own[length - 1][0]].add(
                numbers.setdefault(own[:length], len(numbers))
            )
    matrix = np.zeros((1 + len(decisions), len(numbers)))
    matrix[0, 0] = 1
    for row, ((before, _), options) in enumerate(decisions.items(), 1):
        matrix[row, numbers[before]], matrix[row, [*options]] = -1, 1
    return numbers, matrix


def value_of(kind, **settings):
    """Return what seat 0 gets."""
    first = None if has_method(kind(**settings), "setup") else (0, kind(**settings)._table)
    tables, turns = [first], {}
    for table in tables:
        if repr(table) not in turns:
            ways = [*ways_through(kind, settings, table)]
            turns[repr(table)] = ways, _constraints(ways, 0), _constraints(ways, 1)
            tables += [after for _, after, _ in ways if after]
    values = defaultdict(float)
    while True:
        moved = 0
        for name, (ways, (mine, own), (theirs, other)) in reversed(turns.items()):
            payoffs = np.zeros((len(theirs), len(mine)))
            for answers, after, result in ways:
                cell = theirs[answers.sequences[1]], mine[answers.sequences[0]]
                payoffs[cell] += answers.chance * (result + (values[repr(after)] if after else 0))
            found = -linprog(
                -np.eye(len(mine) + len(other))[len(mine)],
                np.hstack([-payoffs, other.T]),
                np.zeros(len(theirs)),
                np.hstack([own, np.zeros((len(own), len(other)))]),
                np.eye(len(own))[0],
                [(0, None)] * len(mine) + [(None, None)] * len(other),
            ).fun
            moved, values[name] = max(moved, abs(found - values[name])), found
        if moved < 1e-11:
            return values[repr(first)]
