"""A game under one choice of settings: its moves, payoffs, canonical forms and keys."""

import contextlib
import copy
import threading
import uuid
import weakref
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from oddsmith.solver.engine.model import running, survey, trails
from oddsmith.solver.engine.model.actions import Actions
from oddsmith.solver.engine.model.codec import LARGEST_STEP, Codec
from oddsmith.solver.engine.model.positions import Positions, cells_of, written_fields
from oddsmith.solver.engine.model.programs import learn, lessons_for, program_of
from oddsmith.solver.engine.model.successors import Expansion, canonicalise_all, expand_all, pay_all
from oddsmith.solver.language.compiler.declared import (
    CHOICE,
    DRAW,
    PAUSE,
    ROLL,
    SEAT,
    TABLE,
    Declared,
)
from oddsmith.solver.language.compiler.ir import Limit
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.machine.lessons import Learned
from oddsmith.solver.language.machine.program import CAUSE, CLAIMED, Program, Stop
from oddsmith.solver.language.rules.base import event_name, goal_of, teams_of
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.language.rules.moves import (
    CHANCE,
    FIRST_FIELD,
    GAIN,
    LABEL,
    SAME_ROLL,
    blank_moves,
    points_in,
)
from oddsmith.solver.language.rules.settings import Values, spelled
from oddsmith.solver.language.rules.words import face_word
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import GameFault, unknown
from oddsmith.solver.runtime.jit.compiling import Callback, callback

Faces = tuple[int | str, ...]
UNLIMITED = 2**32
"""Among the limits: beyond any number of a state."""
TYPICAL_MOVES = 3.5
"""From one state, in a game of which nothing else is known."""
_USUAL_ROOM = 256
"""The moves for which there is room at first, besides a few for each state."""
_MOST_FORCED = 256
"""The moves in a row that are made without anyone having a say."""
_LEAST_LIMIT = 8
"""A number with no known limit is followed at least this far."""
_WORTH_MERGING = 2e8
"""The states from which a game is solved by `canonical_for_values`."""
_REPLAYING_SLOWER = 100
_FINEST_GAIN = 720_720 * 10**6
"""It has all the denominators that games use. Any other gain is within 1e-12 of such a fraction."""
_is_explaining = ContextVar("is_explaining", default=True)


@dataclass(frozen=True)
class Move:
    """One way in which play can go on from a state."""

    label: int
    weight: int
    events: frozenset[str]
    state: Ints
    gains: Ints
    """By seat."""
    is_same_roll: bool
    """Whether these are more dice of a roll that is too large for one move."""


class Model:
    """All that the engines see of a game. It is compiled when something first needs that.

    To the engines a team is one seat, so `seats`, movers and values all go by team. Methods take
    many states as rows. The compiled functions all take `rules` as their first argument.
    """

    step = callback(running.step, running.STEP)
    """`step(rules, state, moves)` lists what can follow a state, and returns who moves."""
    payoff = callback(running.payoff, running.PAYOFF)
    is_checkpoint = callback(running.is_checkpoint, running.OF_A_STATE)
    """It picks the states that a solution stores."""
    features = callback(running.features, running.FEATURES)
    picks_checkpoints = True
    """Whether the engine adds to the checkpoints those where turns end and cycles close."""
    announced = 0.0
    """While it is being solved for a user: the most states that they would expect."""
    was_told_why = False
    """This says whether the user has been told which fields make the game large."""
    merged_from: "Model | None" = None
    """If this is the `to_solve` of another model: that one."""

    def __init__(self, game: DiceGame, settings: Values, program: Program | None = None) -> None:
        """A `program` is given only while it is on trial."""
        self._is_on_trial = bool(program)
        if program:
            self.program = program
        self.game, self.settings, self.guide = game, settings, game.guide
        self.configured: Any = game.configured(settings)
        teams = teams_of(self.configured)
        self.seats = len(teams)
        side_of = {player: side for side, team in enumerate(teams) for player in team}
        self.sides = [side_of[player] for player in range(settings["players"])]
        """For each player, the seat that the engines know them by."""

    @cached_property
    def declared(self) -> Declared:
        return Declared(
            self.configured, [*self.guide.events], self.guide.remember, self.program.forms
        )

    @cached_property
    def _marks(self) -> Mapping[str, str]:
        marks = self.guide.actions
        return marks(self.configured) if callable(marks) else marks

    @cached_property
    def program(self) -> Program:
        if self.game.source:
            self.game.note_use(self.settings)
        found = program_of(self.game, self.settings, [*self._marks], partial(Model, self.game))
        if found.replay and found.replay.reads_the_outside:
            self.game.note_outside_reads()
        return found

    @cached_property
    def canonicalise(self) -> Callback:
        """It puts a state in canonical form, and returns the seat that became seat 0.

        The canonical state lists the same options in the same order.
        """
        own = running.canonicalise if self.has_symmetry else running.no_symmetry
        return callback(own, running.OF_A_STATE)

    @property
    def identity(self) -> str:
        """A hash of all that a user's rules do, by which results are known in the store."""
        if not (replay := self.program.replay):
            return self.program.digest
        if replay.reads_the_outside:
            self.game.note_outside_reads()
            learn(
                self.game, self.settings, replace(replay.replayer.lessons, reads_the_outside=True)
            )
        return self.program.digest + (
            self.game.code.digest
            if self.game.code.is_complete and not replay.reads_the_outside
            else self._token
        )

    _token = cached_property(lambda self: uuid.uuid4().hex)

    def relearn(self, learned: Learned) -> Learned:
        """Have the next model of these rules built with some more lessons, and return the error."""
        if not self._is_on_trial:
            replay = self.program.replay
            known = replay.replayer.lessons if replay else lessons_for(self.game, self.settings)
            learn(self.game, self.settings, replace(known, **learned.lessons))
            _models.pop((self.game, spelled(self.settings)), None)
        return learned

    def gains_in(self, rows: Ints) -> Any:
        """Return what some moves gain, by move and seat."""
        points, seat = points_in(rows[:, [GAIN]], self.running.fractions)
        return points * (seat == np.arange(self.seats))

    @property
    def slowness(self) -> int:
        """Work that is measured in moves is cut by so much, since a replayer makes them slowly."""
        return _REPLAYING_SLOWER if self.program.replay else 1

    @cached_property
    def tail_range(self) -> tuple[float, float] | None:
        """What a payoff can be where play is cut off. With None, nothing is proven of a tail."""
        return self.program.payoffs

    @property
    def gain_scale(self) -> int:
        """What gains are multiplied by to be counted in whole numbers."""
        return _FINEST_GAIN if self.program.fractions else 1

    @cached_property
    def running(self) -> running.Running:
        return running.Running(self.program, self.settings["players"])

    @cached_property
    def actions(self) -> Actions:
        return Actions(self.program, self.running.memory, self._marks)

    @cached_property
    def goal(self) -> Goal:
        goal = goal_of(self.configured)
        if goal.fewest in (None, 0):
            return goal
        if (name := event_name(str(goal.fewest))) not in self.events:
            raise GameFault(f"the goal counts an {unknown('event', name, self.events)}")
        return replace(goal, fewest=self.events.index(name))

    @property
    def counted_event(self) -> int:
        """This is the bit of the event that the goal counts, or 0 if it counts none."""
        return 0 if self.goal.fewest is None else 1 << self.goal.fewest

    rules = property(lambda self: self.running.rules)
    width = property(lambda self: self.program.width)
    events = property(lambda self: self.program.events)
    has_symmetry = property(lambda self: self.program.has_symmetry)
    passes_starts = property(lambda self: self.program.passes_starts)
    has_gains = property(lambda self: self.program.has_gains)
    seats_at_table = property(lambda self: self.declared.seats)
    """The players, and any seats that follow a script."""

    @cached_property
    def surveyed(self) -> survey.Survey:
        return survey.survey(self)

    @cached_property
    def extremes(self) -> Ints:
        """The least and the most that each number of a state was in some seeded games."""
        return survey.extremes(self, self.surveyed)

    @cached_property
    def codec(self) -> Codec:
        """It packs states into keys. What changes from move to move takes the lowest bits."""
        codec, end, steps = (
            Codec(self.game.name, self.width),
            self.declared.end,
            self.surveyed.steps,
        )
        cells = [PAUSE, *range(end, self.width), SEAT, *range(TABLE, end)]
        usable = np.where(steps < LARGEST_STEP, steps, 1).clip(1).tolist()
        codec.fit(self.extremes.T, {cell: usable[cell] for cell in cells})
        if not codec.is_wide:
            return codec
        # Tables can share their turns only if their numbers are all in a key's first word.
        codec, extremes = Codec(self.game.name, self.width), self.extremes.copy()
        extremes[:, TABLE:end] *= 2
        extremes[1, PAUSE] = len(self.program.stops)
        codec.fit(extremes.T, {cell: usable[cell] for cell in range(SEAT, self.width)})
        return codec

    @cached_property
    def limits(self) -> Ints:
        """How far from 0 each number is followed. It is empty if no tail has to be cut off."""
        has_tail = self.program.open_ended and not self.guide.size
        return self.reach if has_tail else np.empty(0, np.int64)

    @cached_property
    def reach(self) -> Ints:
        """A little further than the survey's games went, for numbers with no known limit."""
        limits, loose = np.full(self.width, UNLIMITED), [*self.program.open_ended]
        sizes = np.abs(self.extremes).max(axis=0)
        for name in self.declared.fields:
            cells = cells_of(self, name)
            sizes[cells] = sizes[cells].max(initial=0)
        limits[loose] = np.maximum(sizes[loose] * 5 // 4 + 2, _LEAST_LIMIT)
        return limits

    @cached_property
    def _estimate(self) -> survey.Estimate:
        if self.guide.size:
            return survey.Estimate(self.guide.size(self.configured))
        return survey.estimate(self, self.surveyed)

    rough_size = property(lambda self: self._estimate.states)
    states_a_turn = property(lambda self: self._estimate.states_a_turn)
    moves_per_state = property(lambda self: max(self._estimate.moves_per_state, TYPICAL_MOVES))

    @property
    def size(self) -> float:
        """About how many states there are, or 0 if the `rough_size` cannot be trusted."""
        is_trusted = self.guide.size or self.rough_size > survey.WORTH_KNOWING
        return self.rough_size if is_trusted else 0

    @cached_property
    def to_solve(self) -> "Model":
        """A very large game may be solved in a form that keeps its values, and nothing else."""
        if not self.guide.size_for_values or self.seats < 3 or self.size < _WORTH_MERGING:
            return self
        # Both forms must have the same keys.
        _ = self.codec
        other = copy.copy(self)
        other.canonicalise = callback(running.canonicalise_for_values, running.OF_A_STATE)
        estimate = survey.Estimate(min(self.guide.size_for_values(self.configured), self.size))
        # This fills in the copy's cached properties.
        vars(other).update(to_solve=other, merged_from=self, _estimate=estimate)
        return other

    def without_symmetry(self) -> "Model":
        """Return the same model, but with every real state as its own canonical form."""
        other = copy.copy(self)
        other.canonicalise = callback(running.no_symmetry, running.OF_A_STATE)
        other.codec = copy.copy(self.codec)
        return other

    def before_setup(self) -> Ints:
        """Return the state with each field as it is declared."""
        state = np.zeros(self.width, np.int32)
        state[PAUSE], state[TABLE : self.declared.end] = self.program.opening, self.program.table
        return state

    @cached_property
    def _opening(self) -> Ints:
        state = self.before_setup()
        # A fault in `setup` is explained by the way from the opening, so there must be one by now.
        vars(self)["_opening"] = state
        if self.program.opening:
            (move,) = self.moves(state)[1]
            state = state if move.events or move.gains.any() else move.state
        return state

    def opening(self) -> Ints:
        """Return the state after what `setup` does at once, unless that has an event or a gain."""
        return self._opening.copy()

    def expand(self, states: Ints, room: int | None = None) -> Expansion:
        """Return who moves in each state, and all the moves. With `room=0`, it only counts them."""
        count, width = states.shape
        rows = 4 * count + _USUAL_ROOM if room is None else room
        movers, counts, owner = (np.empty(size, np.int64) for size in (count, count, rows))
        after, rolls = np.empty((rows, width), np.int32), np.empty(count, np.bool_)
        found = Expansion(movers, counts, after, owner, rolls)
        with self.explaining():
            expand_all.call(self.step, self.rules, states, blank_moves(width), found)
        if (total := int(counts.sum())) > rows > 0:
            return self.expand(states, total)
        return found._replace(after=after[:total], owner=owner[:total])

    def canonical(self, states: Ints) -> tuple[Ints, Ints]:
        """Return the canonical forms, and the seat that each calls seat 0."""
        forms = states.copy()
        return forms, self._of_each(self.canonicalise, forms)

    def deciders(self, states: Ints) -> Ints:
        """Return the players themselves, and not their teams, in states where one decides."""
        if not self.program.has_other_deciders:
            return states[:, SEAT].astype(np.int64)
        return self._of_each(callback(running.decider, running.OF_A_STATE), states)

    def _of_each(self, function: Callback, states: Ints) -> Ints:
        seats = np.empty(len(states), np.int64)
        with self.explaining():
            canonicalise_all.call(function, self.rules, states, seats)
        return seats

    def paid_if_over(self, states: Ints) -> Floats:
        """Return what each seat would get if the game ended with these tables."""
        paid = np.zeros((len(states), self.seats))
        with self.explaining():
            pay_all.call(self.payoff, self.rules, np.ascontiguousarray(states), paid)
        return paid

    def payoffs(self, leaves: Ints) -> Floats:
        """Return each seat's payoff. Where a tail is cut off, it is the middle of its range."""
        if (is_cut := self.is_cut(leaves)).any():
            is_shared_out = self.goal.is_share and self.seats > 1
            middle = (
                1 / self.seats
                if is_shared_out and self.tail_range
                else np.mean(self.tail_range or 0)
            )
            paid = np.full((len(leaves), self.seats), middle, float)
            paid[~is_cut] = self.paid_if_over(leaves[~is_cut])
        else:
            paid = self.paid_if_over(leaves)
        if not np.isfinite(paid).all():
            raise GameFault(f"{self.game.name} has a payoff that is not a finite number")
        return paid

    def is_cut(self, leaves: Ints) -> Flags:
        """Say for states where play is not followed further whether the game would go on."""
        return ~Positions(self, leaves.T).is_over()

    @property
    def draws(self) -> Flags:
        """By pause: whether chance picks from a bag. In a game without dice, that is its roll."""
        kinds = np.array([stop.kind for stop in self.program.stops])
        return (kinds == DRAW) & (ROLL in kinds)

    def by_player(self, by_side: Sequence[Any] | Floats) -> list[Any]:
        """Give each player the entry of their team."""
        return [by_side[side] for side in self.sides]

    def side_of(self, seat: int) -> int:
        """Return a seat's place among the standings, where scripted seats come after the teams."""
        return self.sides[seat] if seat < len(self.sides) else seat - len(self.sides) + self.seats

    def stop_at(self, state: Ints) -> Stop:
        """Return the place in the rules where one state has paused."""
        return self.program.stops[state[PAUSE]]

    def moves(self, state: Ints) -> tuple[int, list[Move]]:
        """Return who moves in one state, and its moves."""
        found = self.expand(np.array([state]))
        return int(found.movers[0]), [*self._as_moves(found.after)]

    def follow(self, state: Ints, label: int | None) -> Move:
        """Return the move from one state that has this label."""
        after = self.expand(np.array([state])).after
        return next(self._as_moves(after[after[:, LABEL] == label]))

    def _as_moves(self, after: Ints) -> Iterator[Move]:
        states, gains = after.copy(), self.gains_in(after)
        states[:, :FIRST_FIELD] = 0
        for row, (label, weight, mask) in enumerate(after[:, :GAIN].tolist()):
            events = frozenset(name for bit, name in enumerate(self.events) if mask >> bit & 1)
            yield Move(label, weight, events, states[row], gains[row], mask >> SAME_ROLL > 0)

    def settled(self, state: Ints, past_choices: bool = False) -> tuple[Ints, list[Move]]:
        """Make the moves that neither a player nor the dice have a say in, and return them too.

        It stops at a choice with just one option, unless it is to go `past_choices`.
        """
        made: list[Move] = []
        while len(made) < _MOST_FORCED:
            (mover,), (count,), *_ = self.expand(np.array([state]), room=0)
            if count != 1 or not (past_choices or mover == CHANCE):
                break
            made += self.moves(state)[1]
            state = made[-1].state
        return state, made

    def to_act(self, state: Ints) -> int:
        """Return the player whom a question about one state is about."""
        following = self.settled(state)[0]
        is_choice = self.stop_at(following).kind == CHOICE
        seat = self.deciders(following[None])[0] if is_choice else state[SEAT]
        return int(seat) if seat < len(self.sides) else 0

    def chance_at(self, state: Ints) -> str | None:
        """Return "roll" or "draw" if that is what happens next in one state."""
        return kind if (kind := self.stop_at(state).kind) in (ROLL, DRAW) else None

    def faces_of(self, state: Ints, label: int) -> Faces:
        """Return what the dice show in the move from one state that has this label."""
        rolls = self.stop_at(state).rolls
        faces = rolls[label] if rolls else [label]
        return tuple(map(face_word, faces))

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Put any fault of the compiled rules into words."""
        try:
            yield
        except running.Faulted:
            if (replay := self.program.replay) and (error := replay.pending):
                self.running.memory[CLAIMED] = 0
                raise self.relearn(error) if isinstance(error, Learned) else error from None
            if _is_explaining.get() and self.running.memory[CLAIMED]:
                raise self._explained() from None
            self.running.memory[CLAIMED] = 0
            raise

    def _explained(self) -> Exception:
        site, cause = self.program.faults[self.running.memory[CAUSE]]
        if isinstance(cause, Limit):
            self.running.memory[CLAIMED] = 0
            return self.relearn(Learned(declined=((site, cause.replace("{}", "...")),)))
        return trails.explained(self)

    @contextlib.contextmanager
    def unexplained(self) -> Iterator[None]:
        """Let a fault of the compiled rules be raised as it is, for a caller that expects some."""
        token = _is_explaining.set(False)
        try:
            yield
        finally:
            _is_explaining.reset(token)

    def fault(self, state: Ints, cause: str) -> GameFault:
        """Make the error for something that is wrong with the rules in one state."""
        return GameFault(
            f'{self.game.name} has a fault at "{written_fields(self, state)}": {cause}'
        )


_models = weakref.WeakValueDictionary[tuple[DiceGame, str], Model]()
_latest, _one_at_a_time = deque[Model](maxlen=128), threading.Lock()


def model_of(game: DiceGame, settings: Values) -> Model:
    """Return the one model for settings that leave nothing to a draw.

    There is only one at a time, since its keys depend on the states that it has met.
    """
    with _one_at_a_time:
        if not (found := _models.get(name := (game, spelled(settings)))):
            found = _models[name] = Model(game, settings)
            _latest.append(found)
        return found


def models_of(game: DiceGame, settings: Values) -> list[Model]:
    """Return a model for each set-up that can be drawn."""
    return [model_of(game, setup.settings) for setup in game.setups(settings)]


def some_model(game: DiceGame, settings: Values) -> Model:
    """Return the model of the first set-up, for what they all have in common."""
    return model_of(game, game.setups(settings)[0].settings)
