"""The moments of a game with nothing hidden. They run the game's own step on real states."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from random import Random

import numpy as np

from oddsmith.analysis.coach.moment import Faces, Sheet
from oddsmith.analysis.questions import reasons
from oddsmith.analysis.questions.advice import Advice, advice_at
from oddsmith.analysis.results.values import possible
from oddsmith.solver.engine.evaluators import Evaluator
from oddsmith.solver.engine.graph.mixtures import chances_of
from oddsmith.solver.engine.model.model import Model, Move
from oddsmith.solver.engine.model.positions import roll_label
from oddsmith.solver.engine.model.standing import has_standing, standings, unit_of
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.guide.typed import by_seat
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.language.rules.moves import CHANCE, END_OF_TURN, NOBODY
from oddsmith.solver.language.rules.words import rising
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.play.strategies.choosers import AsAsked
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.play.words.describing import fields_by_seat, turn_in_words
from oddsmith.solver.play.words.narration import board, commentary
from oddsmith.solver.play.words.notation import fields_at, write_position
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError


class _Table:
    """Solving waits: a faulty record is refused first, and play can do without."""

    def __init__(self, model: Model, plan: Plan) -> None:
        self.model, self.plan = model, plan

    @cached_property
    def evaluator(self) -> Evaluator:
        return self.plan.adviser(self.plan.models[0])


def opening(model: Model, plan: Plan) -> DiceMoment:
    """Return the moment at which a game begins."""
    if model.game.guide.is_series(model.settings):
        raise OddsmithError(
            "a championship is played and reviewed a match at a time: leave that setting out"
        )
    return DiceMoment(_Table(model, plan), None, (), [])


class DiceMoment:
    is_secret, is_open = False, True

    def __init__(
        self, table: _Table, before: DiceMoment | None, move: str | Faces, made: list[Move]
    ) -> None:
        """`made` are the steps of the `move` that led here."""
        model = table.model
        self._table, (self._state, forced) = (
            table,
            model.settled(made[-1].state if made else model.opening()),
        )
        made, (self.mover, moves) = made + forced, model.moves(self._state)
        events = Counter(name for one in made for name in one.events)
        past, gained = (
            (before._past, before._gained) if before else (Counter[str](), np.zeros(model.seats))
        )
        self._past: Counter[str] = past + events
        self._gained: Floats = gained + sum(one.gains for one in made)
        self._moves = {move.label: move for move in moves}
        self._labels = {
            model.actions[label].name: label for label in self._moves if self.mover >= 0
        }
        if self.mover >= 0:
            self.mover = model.to_act(self._state)
        self.options: Sequence[str] = list(self._labels)
        quiet = (name for name in self._labels if name in model.guide.unspoken)
        self.unspoken = self.options[0] if len(self.options) == 1 else next(quiet, None)
        self.verb = model.chance_at(self._state) or "roll"
        self.actor: int | None = self.mover if self.mover >= 0 else int(self._state[SEAT])
        self.begins_turn = model.events[END_OF_TURN] in events
        self._turn_began: tuple[int, Floats] = (
            before._turn_began
            if before and not self.begins_turn
            else (int(self._state[SEAT]), self._points())
        )
        self._last_roll: Faces = before._last_roll if before and isinstance(move, str) else (*move,)
        self._led_here = before and (before._state, move, made, before._turn_began)

    @property
    def news(self) -> Sequence[str]:
        if not self._led_here:
            return []
        model, (state, move, made, (seat, points)) = self._table.model, self._led_here
        told = commentary(model, state, move, made)
        if not (self.begins_turn and (has_standing(model) or model.has_gains)):
            return told
        side, now, unit = model.side_of(seat), self._points(), unit_of(model)
        scores = (
            f" That leaves it at {by_seat(f'{round(one, 6) + 0:.10g}' for one in now)}."
            if now.max() >= 0
            else ""
        )
        gain = round(now[side] - points[side], 6)
        unit = re.sub(r"s\b", "", unit, count=1) if abs(gain) == 1 else unit
        return [*told, f"The turn comes to {f'{gain:.10g} {unit}' if gain else 'nothing'}.{scores}"]

    def _points(self) -> Floats:
        model = self._table.model
        if not has_standing(model):
            return self._gained
        found = standings(model, self._state[:, None])[:, 0].astype(np.float64)
        found[: model.seats] += self._gained
        return found

    @property
    def goal(self) -> Goal:
        return self._table.model.goal

    @property
    def accuracy(self) -> Accuracy:
        return self._table.evaluator.accuracy_at(self._state[None])

    def after(self, action: str) -> DiceMoment:
        return DiceMoment(self._table, self, action, [self._moves[self._labels[action]]])

    def _batches(
        self, pick: Callable[[Ints, list[Move]], Move | None]
    ) -> Iterator[tuple[Ints, Move | None]]:
        """A roll of many dice takes several steps."""
        state, moves = self._state, [*self._moves.values()]
        while True:
            yield state, (move := pick(state, moves))
            if (
                not move
                or not (moves := self._table.model.moves(state := move.state)[1])
                or not moves[0].is_same_roll
            ):
                return

    @cached_property
    def dice(self) -> int:
        batches = self._batches(lambda state, moves: moves[0]) if self.mover == CHANCE else ()
        return sum(self._dice_at(state) for state, _ in batches)

    @property
    def faces(self) -> Faces:
        model, labels = self._table.model, self._moves if self.mover == CHANCE else ()
        own = {face for label in labels for face in model.faces_of(self._state, label)}
        return tuple(sorted(own, key=rising))

    def _dice_at(self, state: Ints) -> int:
        model = self._table.model
        return len(model.faces_of(state, model.moves(state)[1][0].label))

    def after_roll(self, faces: Faces) -> DiceMoment | None:
        model, left = self._table.model, list(faces)

        def pick(state: Ints, moves: list[Move]) -> Move | None:
            count = self._dice_at(state) if len(faces) == self.dice else len(left)
            label, left[:count] = (
                roll_label(model, state, tuple(left[:count])) if left else None,
                [],
            )
            return next((move for move in moves if move.label == label), None)

        made = [(state, move) for state, move in self._batches(pick)]
        if not all(move for _, move in made):
            return None
        shown = (face for at, move in made if move for face in model.faces_of(at, move.label))
        return DiceMoment(self._table, self, tuple(shown), [move for _, move in made if move])

    def throw(self, dice: Random) -> Faces:
        model = self._table.model
        batches = self._batches(
            lambda state, moves: dice.choices(moves, [m.weight for m in moves])[0]
        )
        return tuple(
            sorted(
                (
                    face
                    for state, move in batches
                    if move
                    for face in model.faces_of(state, move.label)
                ),
                key=rising,
            )
        )

    def pick(self, player: Player, whim: Random) -> str:
        table, players = self._table, [player] * len(self._table.model.sides)
        choose = AsAsked(table.model, players, lambda: table.evaluator)
        (place,) = choose(self._state[None], np.array([self.mover]))
        if place >= 0:
            return self.options[place]
        return whim.choices(self.options, chances_of(place, len(self.options)).tolist())[0]

    def board(self) -> str:
        model = self._table.model
        gained = " : ".join(f"{points:.10g}" for points in self._gained)
        return board(model, self._state) + (
            f"  ({gained} {model.goal.unit} so far)" if model.has_gains else ""
        )

    def spoken(self, action: str) -> str:
        return self._table.model.guide.spoken(action)

    def sheet(self) -> Sheet:
        model = self._table.model
        rows = [] if model.guide.board else fields_by_seat(model, self._state)
        # Where tokens are to be got rid of, the standing is below 0, and the board says it better.
        is_a_score = model.guide.board and has_standing(model) and self._points().max() >= 0
        if model.has_gains or is_a_score:
            points = [f"{round(one, 6) + 0:.10g}" for one in model.by_player(self._points())]
            rows.append((unit_of(model), points))
        words = (
            board(model, self._state) if model.guide.board else turn_in_words(model, self._state)
        )
        return Sheet(rows, words)

    def position(self) -> str:
        """Return the position as it is typed, with the dice that really fell."""
        model = self._table.model
        earlier = fields_at(model, self._led_here[0]) if self._led_here else {}
        return write_position(
            model, self._state, {**earlier, "roll": sorted(self._last_roll, key=rising)}
        )

    def advice(self, with_reasons: bool = False) -> Advice:
        table, state = self._table, self._state
        model, plan = table.model, table.plan
        found = advice_at(plan, model, table.evaluator, state, self.position())
        if with_reasons:
            found = reasons.with_reasons(found, model, plan.evaluator(plan.models[0]), state)
        return found.with_gains(float(self._so_far[model.sides[self.mover]]))

    @property
    def _so_far(self) -> Floats:
        """This is what each side has got already, and that no state remembers."""
        fewest, events = self.goal.fewest, self._table.model.events
        return self._gained + (0 if fewest is None else self._past[events[fewest]])

    def values(self) -> Floats:
        return self._values

    @cached_property
    def _values(self) -> Floats:
        model = self._table.model
        if self.mover == NOBODY:
            ahead = model.payoffs(self._state[None])[0].tolist()
        else:
            ahead = [
                possible(v, self.goal) for v in self._table.evaluator.values(self._state[None])[0]
            ]
        return np.array(model.by_player(ahead + self._so_far))
