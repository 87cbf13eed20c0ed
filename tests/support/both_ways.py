"""Playing a class of rules as plain Python, and checking its compiled form at every move."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from oddsmith.solver.engine.model.positions import rules_at
from oddsmith.solver.language.rules.base import Answers
from oddsmith.solver.language.rules.dice import Roll, keep_name
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.language.rules.playtest import played
from oddsmith.solver.language.rules.words import option_names, scalar
from oddsmith.solver.runtime.errors import Explained, GameFault
from tests.support.plain_solver import throws

_PYTHONS_FAULTS = (ArithmeticError, LookupError, ValueError, GameFault)


class _Enough(Exception):
    pass


class _Noted(Answers):
    """Keeps what could have happened at each move. It stops after `most` of them."""

    def __init__(self, script, seed, most=None):
        super().__init__(script, seed)
        self.asked, self._most = [], most

    def _note(self, by, options):
        if len(options) > 1:
            if len(self.asked) == self._most:
                raise _Enough
            self.asked.append((by, options))

    def pick(self, options, by, weights=None):
        self._note(by, dict(zip(options, weights or [1] * len(options), strict=True)))
        return super().pick(options, by, weights)

    def throw(self, die, count):
        self._note(None, throws(die, count))
        return super().throw(die, count)


def play_both_ways(model, seed):
    """Returns the states where something was asked, or None if both ways met a fault."""

    def plainly(script=(), most=None):
        answers = _Noted(script, seed, most)
        try:
            return answers, played(model.game.kind(**model.settings), answers)
        except _Enough:
            return answers, "goes on"
        except _PYTHONS_FAULTS:
            return answers, None

    (answers, result), states = plainly(), []
    try:
        state, made = _replay(model, answers, states)
    except Explained:
        # The compiled rules try every move at once, and one of those must be at fault.
        done = len(states)
        tries = [[*answers.moves[:done], one] for _, own in answers.asked[done:][:1] for one in own]
        assert any(plainly(one, len(one))[1] is None for one in [answers.moves[:done], *tries])
        return None
    assert result, "only plain Python met a fault"
    assert model.moves(state)[0] == NOBODY
    table = rules_at(model, state)
    assert {name: getattr(table, name) for name in result.table} == result.table
    assert Counter(name for move in made for name in move.events) == Counter(result.events)
    if model.goal.fewest is None:
        values = model.payoffs(state[None])[0] + sum(move.gains for move in made)
        assert model.by_player(values) == pytest.approx(result.values)
    return np.array(states)


def _replay(model, answers, states):
    state, made = _settled(model, model.opening())
    for (by, options), taken in zip(answers.asked, answers.moves, strict=True):
        mover, moves = model.moves(state)
        states.append(state)
        if by is None:
            assert mover == CHANCE
            own = {model.faces_of(state, move.label): move for move in moves}
            assert _chances({faces: move.weight for faces, move in own.items()}) == _chances(
                {_faces(one): weight for one, weight in options.items()}
            )
            move = own[_faces(taken)]
        else:
            assert (mover, model.deciders(state[None])[0]) == (model.sides[by], by)
            assert [model.actions[move.label].name for move in moves] == _names([*options])
            move = moves[[*options].index(taken)]
        state, forced = _settled(model, move.state)
        made += [move, *forced]
    return state, made


def _settled(model, state):
    made = []
    while len(moves := model.moves(state)[1]) == 1:
        state, made = moves[0].state, made + moves
    return state, made


def _faces(outcome):
    return tuple(map(scalar, outcome if isinstance(outcome, Roll) else [outcome]))


def _names(options):
    return [*map(keep_name, options)] if () in options else option_names(options)


def _chances(weights):
    return {one: Fraction(weight, sum(weights.values())) for one, weight in weights.items()}
