"""The moments of a game with nothing hidden. They run the game's own step on real states."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from random import Random

import numpy as np

from oddsmith.analysis.coach.moment import Faces
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.queries.advice import Advice, advice_at
from oddsmith.analysis.results.values import possible
from oddsmith.solver.description.base import Goal
from oddsmith.solver.description.model import Model, Move
from oddsmith.solver.description.moves import AT_RANDOM, CHANCE, END_OF_TURN, NOBODY
from oddsmith.solver.policies.evaluators import Evaluator
from oddsmith.solver.policies.named import profile_on
from oddsmith.solver.policies.players import Player
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError


class _Table:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.model = evaluation, Model(evaluation.game, evaluation.settings)
        (self._setup,) = evaluation.game.setups(evaluation.settings)

    @cached_property
    def evaluator(self) -> Evaluator:
        """It waits until it is needed, so that a faulty record is refused before any solving."""
        return self.evaluation.adviser(self._setup)


def opening(evaluation: Evaluation) -> DiceMoment:
    if evaluation.game.is_series(evaluation.settings):
        raise OddsmithError(
            "a championship is played and reviewed a match at a time: leave that setting out"
        )
    table = _Table(evaluation)
    return DiceMoment(table, table.model.opening(), frozenset(), Counter())


class DiceMoment:
    is_secret, is_open = False, True

    def __init__(
        self, table: _Table, state: Ints, events: frozenset[str], past: Counter[str]
    ) -> None:
        model, game = table.model, table.model.game
        self.mover, moves = model.moves(state)
        # A scripted player's move is listed as chance with one result, and needs no dice.
        while self.mover == CHANCE and len(moves) == 1:
            state, events = moves[0].state, events | moves[0].events
            self.mover, moves = model.moves(state)
        self._table, self._state, self._past = table, state, past + Counter(events)
        self._moves = {move.label: move for move in moves}
        self._labels = {
            model.actions[label].name: label for label in self._moves if self.mover >= 0
        }
        self.options: Sequence[str] = list(self._labels)
        quiet = (name for name, label in self._labels.items() if label in game.talk.unspoken)
        self.unspoken = self.options[0] if len(self.options) == 1 else next(quiet, None)
        self.dice = int(game.talk.dice(model, state)) if self.mover == CHANCE else 0
        roller = int(state[game.traits.standing.turn]) if game.traits.standing else None
        self.actor = self.mover if self.mover >= 0 else roller
        self.begins_turn = game.events[END_OF_TURN] in events
        self.news: Sequence[str] = [
            game.traits.events.get(name, name) for name in game.events[1:] if name in events
        ]

    @property
    def goal(self) -> Goal:
        return self._table.model.goal

    @property
    def accuracy(self) -> Accuracy:
        return self._table.evaluator.accuracy_at(self._state[None])

    def _next(self, move: Move) -> DiceMoment:
        return DiceMoment(self._table, move.state, move.events, self._past)

    def after(self, action: str) -> DiceMoment:
        return self._next(self._moves[self._labels[action]])

    def after_roll(self, faces: Faces) -> DiceMoment | None:
        model = self._table.model
        label = (
            model.game.talk.label(model, self._state, faces)
            if 0 < len(faces) <= self.dice
            else None
        )
        return self._next(self._moves[label]) if label in self._moves else None

    def throw(self, dice: Random) -> Faces:
        model = self._table.model
        (label,) = dice.choices(list(self._moves), [move.weight for move in self._moves.values()])
        return tuple(model.game.talk.faces(model, label))

    def pick(self, player: Player, whim: Random) -> str:
        # Strategies are written for the canonical form, which lists the same options in order.
        model, canonical = self._table.model, self._state.copy()
        model.canonicalise(model.rules, canonical)
        graph, policy = self._table.evaluator.look_ahead(canonical[None])
        place = profile_on(graph, [player], lambda: policy.choice)[0][graph.roots[0]]
        return whim.choice(self.options) if place == AT_RANDOM else self.options[place]

    def board(self) -> str:
        return self._table.model.game.talk.board(self._table.model, self._state)

    def advice(self) -> Advice:
        model = self._table.model
        table, state = self._table, self._state
        return advice_at(table.evaluation, model, table.evaluator, state, model.write(state))

    def values(self) -> Floats:
        return self._values

    @cached_property
    def _values(self) -> Floats:
        model = self._table.model
        if self.mover == NOBODY:
            ahead = [model.payoff(model.rules, self._state, seat) for seat in range(model.seats)]
        else:
            ahead = [
                possible(v, self.goal) for v in self._table.evaluator.values(self._state[None])[0]
            ]
        spent = 0 if self.goal.fewest is None else self._past[model.game.events[self.goal.fewest]]
        return np.array(ahead, float) + spent
