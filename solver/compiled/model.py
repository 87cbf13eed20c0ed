"""A class of rules under one choice of settings. It is compiled when something first needs that."""

# What a model has as attributes is worked out here on first use.
# mypy: disable-error-code="override"

import contextlib
import copy
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.solver.compiled import notation, running, survey, trails
from oddsmith.solver.compiled.actions import Actions
from oddsmith.solver.compiled.positions import Positions, states_of, variable, variable_names
from oddsmith.solver.compiled.readables import readables
from oddsmith.solver.compiled.traits import traits_of
from oddsmith.solver.compiler import moves
from oddsmith.solver.compiler.declared import PAUSE, SEAT, TABLE, Declared
from oddsmith.solver.description import model
from oddsmith.solver.description.base import Goal, Vocabulary
from oddsmith.solver.description.codec import LARGEST_STEP, Codec
from oddsmith.solver.description.model import UNLIMITED, Faces
from oddsmith.solver.description.moves import LABEL
from oddsmith.solver.description.presentation.traits import Traits
from oddsmith.solver.description.readables import Readable
from oddsmith.solver.description.settings import Values, spelled
from oddsmith.solver.description.successors import canonicalise_all
from oddsmith.solver.jit.compiling import callback
from oddsmith.solver.machine.program import CLAIMED, Program, Stop, one_word
from oddsmith.solver.reading.parsing import tidy
from oddsmith.solver.reading.position import Position, written
from oddsmith.solver.rules.base import configured, event_name, goal_of, teams_of
from oddsmith.solver.rules.dice import keep_name
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import GameFault, unknown

_is_explaining = ContextVar("is_explaining", default=True)
_LEAST_LIMIT, _WORTH_MERGING = 8, 2e8


class CompiledModel(model.Model):
    HOW_TO_PASS, HOW_TO_END = "return nothing from turn", "let each turn end, and over() come true"
    CONTRACT = ("no line of the rules fails in any position",)
    game: Any
    picks_checkpoints = True
    step, payoff = callback(running.step, model.STEP), callback(running.payoff, model.PAYOFF)
    canonicalise = callback(running.canonicalise, model.OF_A_STATE)
    is_checkpoint = callback(running.is_checkpoint, model.OF_A_STATE)

    def __init__(self, game: Any, settings: Values) -> None:
        self.game, self.settings, self.guide = game, settings, game.guide
        self.configured = configured(game.kind, settings)
        teams = teams_of(self.configured)
        self.seats, self.repeats = len(teams), self.guide.repeats
        self.sides = [
            n for seat in range(settings["players"]) for n, team in enumerate(teams) if seat in team
        ]
        self._rolls_named: dict[object, int | None] = {}
        self.cut_error = self.guide.cut_error(self.configured)
        self.features = (
            callback(running.features, model.FEATURES) if self.guide.approximate else None
        )

    @cached_property
    def goal(self) -> Goal:
        goal = goal_of(self.configured)
        if goal.fewest in (None, 0):
            return goal
        if (name := event_name(str(goal.fewest))) not in self.events:
            raise GameFault(f"the goal counts an {unknown('event', name, self.events)}")
        return replace(goal, fewest=self.events.index(name))

    @cached_property
    def declared(self) -> Declared:
        return Declared(self.configured, [*self.guide.events], self.guide.remember)

    @cached_property
    def marks(self) -> Mapping[str, str]:
        return (
            self.guide.actions(self.configured)
            if callable(self.guide.actions)
            else self.guide.actions
        )

    @cached_property
    def program(self) -> Program:
        return self.game.program(self)

    @cached_property
    def turn(self) -> model.Turn | None:
        return self.game.turn(self)

    @cached_property
    def running(self) -> running.Running:
        return running.Running(self.program, self.settings["players"])

    @cached_property
    def rules(self) -> Ints:
        return self.running.rules

    @cached_property
    def actions(self) -> Actions:
        return Actions(self.program, self.running.memory, self.marks)

    @cached_property
    def traits(self) -> Traits:
        return traits_of(self)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        own = self.guide.notation
        return Vocabulary(own.fields, own.example) if own else notation.vocabulary(self)

    width = property(lambda self: self.program.width)
    events = property(lambda self: self.program.events)
    has_symmetry = property(lambda self: self.program.has_symmetry)
    has_gains = property(lambda self: self.program.has_gains)
    payoff_range = property(lambda self: self.program.payoffs)
    stand_ins = property(lambda self: self.guide.notation.stand_ins if self.guide.notation else ())
    unspoken = property(lambda self: [*map(self.actions.label_of, self.guide.unspoken)])

    @cached_property
    def fingerprint(self) -> str:
        """The layout counts too, so that no other compiler's keys are taken for these."""
        held = [
            [
                (one.form, one.cells, one.words, one.form == "dice" and one.among)
                for one in stop.held
            ]
            for stop in self.program.stops
        ]
        facts = self.game.key, spelled(self.game.stored_as(self.settings)), self.width, held
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    @cached_property
    def surveyed(self) -> survey.Survey:
        return survey.survey(self)

    @cached_property
    def _extremes(self) -> Ints:
        return survey.extremes(self, self.surveyed)

    @cached_property
    def codec(self) -> Codec:
        """What changes from one move to the next takes the lowest bits."""
        codec, end = Codec(self.game.name, self.width), self.declared.end
        cells = [PAUSE, *range(end, self.width), SEAT, *range(TABLE, end)]
        steps = (
            np.where(self.surveyed.steps < LARGEST_STEP, self.surveyed.steps, 1).clip(1).tolist()
        )
        codec.fit(self._extremes.T, {cell: steps[cell] for cell in cells})
        return codec

    @cached_property
    def limits(self) -> Ints:
        return (
            np.empty(0, np.int64) if self.guide.size or not self.program.open_ended else self.reach
        )

    @cached_property
    def reach(self) -> Ints:
        """A little further than the survey's games went, for numbers with no known limit."""
        limits, loose = np.full(self.width, UNLIMITED), [*self.program.open_ended]
        sizes = np.abs(self._extremes).max(axis=0)
        for name, field in self.declared.fields.items():
            first = self.declared.rows[name].offset.value
            sizes[first : first + field.start.size] = sizes[first : first + field.start.size].max(
                initial=0
            )
        limits[loose] = np.maximum(sizes[loose] * 5 // 4 + 2, _LEAST_LIMIT)
        return limits

    @cached_property
    def _estimate(self) -> tuple[float, float]:
        if self.guide.size:
            return self.guide.size(self.configured), 0
        return survey.estimate(self, self.surveyed)

    @property
    def size(self) -> float:
        is_trusted = self.guide.size or self.rough_size > survey.WORTH_KNOWING
        return self.rough_size if is_trusted else 0

    @cached_property
    def to_solve(self) -> model.Model:
        if not self.guide.size_for_values or self.seats < 3 or self.size < _WORTH_MERGING:
            return self
        _ = self.codec, self.sharing
        other = copy.copy(self)
        other.canonicalise = callback(running.canonicalise_for_values, model.OF_A_STATE)
        size = self.guide.size_for_values(self.configured)
        vars(other).update(to_solve=other, _estimate=(min(size, self.size), 0))
        return other

    @cached_property
    def sharing(self) -> float:
        return survey.sharing(self, self.surveyed) if self.program.outer[0] else 1

    rough_size = property(lambda self: self._estimate[0])
    moves_per_state = property(lambda self: max(self._estimate[1], model.Model.moves_per_state))

    def keys_from(self, stored: Sequence[Sequence[int]] | None, keys: Ints) -> Ints:
        if stored is None:
            raise KeyError("codec")
        theirs = Codec(self.game.name, self.width, stored)
        own = vars(self).setdefault("codec", theirs)
        return keys if own.runs[: len(stored)] == theirs.runs else own.pack(theirs.unpack(keys))

    def is_stored_by_first_release(self) -> bool:
        return (
            self.guide.first_release is not None
            and self.game.version == 1
            and not self.game.edition
        )

    def from_first_release(self, keys: Ints) -> Ints:
        ranges = self.guide.first_release.ranges(self.configured)
        numbers = [(low, high) for count, low, high in ranges.values() for _ in range(count)]
        rows = Codec(self.game.name, len(numbers), ranges=dict(enumerate(numbers))).unpack(keys)
        old = dict(
            zip(
                ranges,
                np.split(rows, np.cumsum([count for count, _, _ in ranges.values()])),
                strict=False,
            )
        )
        states = np.repeat(self.opening()[:, None], len(keys), axis=1)
        for holds, positions in self.guide.first_release.positions(
            Positions(self, states.copy()), old
        ):
            states[:, holds] = states_of(positions)[:, holds]
        return self.codec.pack(self.canonical(np.ascontiguousarray(states.T))[0].T)

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except running.Faulted:
            if _is_explaining.get() and self.running.memory[CLAIMED]:
                raise self.explained() from None
            self.running.memory[CLAIMED] = 0
            raise

    def explained(self) -> Exception:
        return trails.explained(self)

    @contextlib.contextmanager
    def unexplained(self) -> Iterator[None]:
        token = _is_explaining.set(False)
        try:
            yield
        finally:
            _is_explaining.reset(token)

    @cached_property
    def _opening(self) -> Ints:
        """After what `setup` does at once, unless there is an event or a gain to count in that."""
        state = np.zeros(self.width, np.int32)
        state[PAUSE] = self.program.opening
        state[TABLE : self.declared.end] = [
            n for field in self.declared.fields.values() for n in field.start.flat
        ]
        vars(self)["_opening"] = state
        if self.program.opening:
            (move,) = self.moves(state)[1]
            state = state if move.events or move.gains.any() else move.state
        return state

    def opening(self) -> Ints:
        return self._opening.copy()

    def _stop(self, state: Ints) -> Stop:
        return self.program.stops[state[PAUSE]]

    def position(self, text: str) -> Position:
        if self.guide.notation:
            return super().position(text)
        own, names = self.vocabulary, [setting.name for setting in self.game.settings]
        return Position(text, own.fields, own.example, names, notation.other_names(self))

    def state_at(self, position: Position) -> Ints:
        own = self.guide.notation
        return (
            states_of(own.read(Positions(self, self.opening()), position))
            if own
            else notation.read(self, position)
        )

    def fields_at(self, state: Ints) -> Mapping[str, object]:
        own = self.guide.notation
        return own.write(Positions(self, state)) if own else notation.write(self, state)

    def write_fields(self, state: Ints) -> str:
        """By the rules' own names, whatever the notation."""
        return written(notation.write(self, state))

    def is_over_at(self, state: Ints) -> bool:
        return notation.is_over(self, state)

    def by_name(self, states: Ints) -> dict[str, Any]:
        at = Positions(self, states)
        if self.guide.fields:
            return {name: np.asarray(one) for name, one in self.guide.fields(at).items()}
        fields = {name: getattr(at, name) for name in ("seat", *self.declared.fields)}
        return fields | {name: variable(self, states, name) for name in variable_names(self)}

    def readables(self) -> Mapping[str, Readable]:
        return readables(self)

    def faces(self) -> set[int | str]:
        stops = self.program.stops
        words = {word for stop in stops for held in stop.held for word in held.words}
        return words | {face for stop in stops for roll in stop.rolls or () for face in roll}

    def name_of(self, index: int, state: Ints) -> str:
        rows = self.declared.rows
        names = [name for name in rows if rows[name].offset.value <= index < self.declared.end]
        held = [
            one.name
            for stop in (self._stop(state), *self.program.stops)
            for one in stop.held
            if index in one.cells
        ]
        return [*names[-1:], *held, "seat"][0]

    def check_states(self, states: Ints) -> None:
        """The compiler keeps to the contract."""

    def fault_at(self, state: Ints, error: Exception | None) -> Exception:
        return error or self.fault(
            state, "a roll or a choice is beyond the engine's limits; split it in two"
        )

    def move_in_words(self, state: Ints, mover: int, label: int) -> str:
        move = trails.in_words(self, state, label)
        return (
            f"the {self.chance_at(state) or 'option'} {move} in line {self._stop(state).site.line}"
        )

    def is_cut(self, leaves: Ints) -> Flags:
        return ~Positions(self, leaves.T).is_over()

    def is_choice(self, state: Ints) -> bool:
        return self._stop(state).kind == moves.CHOICE

    def deciders(self, states: Ints) -> Ints:
        if not self.program.has_other_deciders:
            return states[:, SEAT].astype(np.int64)
        seats = np.empty(len(states), np.int64)
        with self.explaining():
            canonicalise_all.call(
                callback(running.decider, model.OF_A_STATE), self.rules, states, seats
            )
        return seats

    def on_turn(self, state: Ints) -> int:
        return int(state[SEAT])

    knows_turns = True
    seats_at_table = property(lambda self: self.declared.seats)

    def seats_on_turn(self, states: Ints) -> Ints:
        return states[:, SEAT]

    @cached_property
    def draws(self) -> Flags:
        """By pause."""
        kinds = np.array([stop.kind for stop in self.program.stops])
        return (kinds == moves.DRAW) & (moves.ROLL in kinds)

    def is_draw(self, states: Ints) -> Flags:
        return self.draws[states[:, PAUSE]]

    def sites(self, states: Ints) -> Ints:
        return states[:, PAUSE]

    def to_act(self, state: Ints) -> int:
        following = self.settled(state)[0]
        seat = self.deciders(following[None])[0] if self.is_choice(following) else state[SEAT]
        return int(seat) if seat < len(self.sides) else 0

    def action_names(self) -> Sequence[str]:
        return self.program.actions

    def other_actions(self) -> list[str]:
        return [
            f"{keep_name(table.faces[:2])} and the like, down to {keep_name(())}"
            if table.faces
            else "numbers"
            for table in self.program.tables
        ]

    def former_actions(self) -> Sequence[str]:
        return self.guide.first_release.actions(self.configured) if self.guide.first_release else ()

    def chance_at(self, state: Ints) -> str | None:
        return kind if (kind := self._stop(state).kind) in (moves.ROLL, moves.DRAW) else None

    def dice_at(self, state: Ints) -> int:
        return len(self.faces_of(state, self.moves(state)[1][0].label))

    def faces_of(self, state: Ints, label: int) -> Faces:
        rolls = self._stop(state).rolls
        return (
            tuple(one_word(f) if isinstance(f, str) else f for f in rolls[label])
            if rolls
            else (label,)
        )

    def label_of(self, state: Ints, faces: Faces) -> int | None:
        """Small dice may also be run together, as in 225."""
        labels = self.expanded(state).after[:, LABEL].tolist()
        asked = int(state[PAUSE]), *labels, *map(tidy, faces)
        if asked not in self._rolls_named:
            self._rolls_named[asked] = self._label_among(state, labels, faces)
        return self._rolls_named[asked]

    def _label_among(self, state: Ints, labels: Sequence[int], faces: Faces) -> int | None:
        rolls, typed = {n: self.faces_of(state, n) for n in labels}, sorted(map(tidy, faces))
        tests: list[Callable[[Any], bool]] = [lambda roll: sorted(map(tidy, roll)) == typed]
        if self.guide.sums:
            tests.append(lambda roll: [str(sum(roll))] == typed)
        elif all(word.isdecimal() for word in typed):
            tests.append(lambda roll: sorted(map(tidy, roll)) == sorted("".join(typed)))
        return next((label for test in tests for label, roll in rolls.items() if test(roll)), None)

    def board(self, state: Ints) -> str:
        return self.guide.board(Positions(self, state)) if self.guide.board else self.write(state)

    def commentary(self, before: Ints, move: str | Faces, made: Sequence[model.Move]) -> list[str]:
        if not self.guide.commentary:
            return super().commentary(before, move, made)
        events = {name for one in made for name in one.events}
        at = (Positions(self, state) for state in (before, made[-1].state))
        return [*self.guide.commentary(*at, move, events)]

    def in_words(self, state: Ints) -> str:
        own = self.guide.in_words
        return own(Positions(self, state[:, None])) if own else super().in_words(state)
