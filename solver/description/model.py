"""A game with nothing hidden, and its model under one choice of settings: all that engines see."""

from __future__ import annotations

import contextlib
import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numba import float64, int32, int64

from oddsmith.solver.description import base
from oddsmith.solver.description import moves as kit
from oddsmith.solver.description.codec import Codec
from oddsmith.solver.description.presentation import phrases
from oddsmith.solver.description.presentation.layouts import Action, Layout
from oddsmith.solver.description.presentation.traits import Traits
from oddsmith.solver.description.presentation.views import View
from oddsmith.solver.description.readables import Readable
from oddsmith.solver.description.settings import Values
from oddsmith.solver.description.successors import Expansion, canonicalise_all, expand_all, pay_all
from oddsmith.solver.jit.compiling import Callback, callback
from oddsmith.solver.reading.position import Position, written
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.errors import GameFault, OddsmithError, Unrepresentable

T = TypeVar("T")
_USUAL_MOVES, _MOST_TOLD = 256, 6
UNLIMITED = 2**32
"""Among the limits: beyond any number of a state."""
_RULES, _STATE, _MOVES = int64[::1], int32[::1], int32[:, ::1]
STEP, PAYOFF = int64(_RULES, _STATE, _MOVES), float64(_RULES, _STATE, int64)
OF_A_STATE, FEATURES = int64(_RULES, _STATE), int64(_RULES, _STATE, _STATE)
Faces = tuple[int | str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class DiceGame(base.BaseGame):
    setups: Callable[[Values], Sequence[base.Setup]] = lambda values: [base.Setup(values)]
    """The set-ups to solve for given settings: several if something is left to a draw."""
    charts: Callable[[Any], Sequence[Layout]] | None = None
    """Of a model. Without these, charts are made of the fields that matter most."""
    pooled_charts: Callable[[Any], Sequence[Layout]] | None = None
    """For a game with too many set-ups to chart each: layouts that serve them all at once."""
    views: Callable[[Any], Sequence[View]] = lambda model: []
    is_series: Callable[[Values], bool] = lambda values: False
    """Whether the game is several matches."""
    stakes: Callable[[Values, Position], base.Stakes | None] = lambda values, position: None
    """If the game is one match of a series: what its result is worth."""
    relabelled: Callable[[Values, Values], Mapping[int, int]] | None = None
    """If there are too many draws to compile each: for a draw, and the set-up that stands in for
    it, what each face of the set-up's dice is on the table."""
    has_features: bool = False
    """Whether it says what a fit should look at, and so is meant for large tables."""

    def model(self, settings: Values) -> Model:
        """Nothing in the settings is left to a draw."""
        raise NotImplementedError

    def some_model(self, settings: Values) -> Model:
        return self.model(self.setups(settings)[0].settings)

    def refreshed(self) -> DiceGame:
        """A user's game made again, if anything that it reads has changed since."""
        raise NotImplementedError

    def vocabulary(self, settings: Values) -> base.Vocabulary:
        return self.some_model(settings).vocabulary

    def action_names(self, settings: Values) -> Sequence[str]:
        model = self.some_model(settings)
        return [*model.action_names(), *model.other_actions()]


@dataclass(frozen=True)
class Move:
    label: int
    weight: int
    events: frozenset[str]
    state: Ints
    gains: Ints
    """By seat."""
    is_same_roll: bool


class Renaming(NamedTuple):
    """From the states of one program to those of another, by pause."""

    pause: Ints
    """-1 where the other has no such pause."""
    source: Ints
    """For each of the other's cells, the cell that it is taken from."""


@dataclass(frozen=True)
class Turn:
    """A turn in two parts: an inside that never sees the outer numbers of the table, and exits."""

    inside: Model
    step: Callback
    """With the inside's rules, it also goes on from an exit, once the outer numbers are put in."""
    outer: Flags
    """By the seat on turn, and by cell."""
    first_exit: int
    gate: int | None
    probe: int | None
    """These three are pauses; see `machine.splitting` and `machine.gating`."""
    far: int
    """A number beyond this may have no end."""
    inward: Renaming
    outward: Renaming
    """Between the whole game's states and the inside's."""
    keeps_form: bool
    """Whether each state of the inside, with a table's outer numbers, is a canonical state."""

    @property
    def is_listable(self) -> bool:
        """Whether its copies hold just the states and the options that the whole game has."""
        return self.keeps_form and self.gate is None


class Unsuited(Exception):
    """The game must be solved as one graph."""


class FaultInTurn(Unsuited):
    """A split turn cannot say in the rules' terms what went wrong."""


class Model(ABC):
    """To the engines a team is one seat, so `seats`, movers and values all go by team."""

    HOW_TO_PASS: str
    HOW_TO_END: str
    """For messages: how that is written in this form of rules."""
    CONTRACT: tuple[str, ...]
    """What going through all its states shows of such rules."""
    game: DiceGame
    settings: Values
    goal: base.Goal
    seats: int
    sides: Sequence[int]
    """For each player, the seat that the engines know them by."""
    rules: Ints
    """The first argument of each compiled function."""
    width: int
    codec: Codec
    step: Callback
    """`step(rules, s, moves)` lists what can follow `s` and returns who moves."""
    payoff: Callback
    canonicalise: Callback
    """Puts a state in canonical form, in place, and returns the seat that became seat 0. The
    canonical state lists the same options in the same order."""
    is_checkpoint: Callback
    """The states that a solution stores."""
    picks_checkpoints: bool
    """Whether the engine adds those where turns end and cycles close."""
    features: Callback | None = None
    actions: Sequence[Action]
    events: Sequence[str]
    traits: Traits
    vocabulary: base.Vocabulary
    fingerprint: str
    """Changes whenever a solution made for this model could stop being right."""
    has_symmetry: bool
    has_gains = False
    size: float = 0
    """About how many states there are; 0 if that is not known."""
    rough_size: float = 0
    """The same, however little it can be trusted."""
    turn: Turn | None = None
    """If it has outer numbers."""
    sharing: float = 1
    """About so many tables have the same inner numbers."""
    moves_per_state = 3.5
    repeats = True
    """Whether a position can come up twice in a game, which makes solving slower."""
    cut_error = 0.0
    """If the rules themselves cut off an endless tail: the most that this can change a value."""
    limits: Ints = np.empty(0, np.int64)
    """If a tail may have to be cut off: how far from 0 each number of a state is followed."""
    payoff_range: tuple[float, float] | None = None
    unspoken: Sequence[int] = ()
    """The actions that nobody announces, and that a record may leave out."""
    stand_ins: Sequence[str] = ()
    """The fields of a position whose dice may only play like the real ones."""

    @abstractmethod
    def opening(self) -> Ints: ...

    @abstractmethod
    def state_at(self, position: Position) -> Ints: ...

    @abstractmethod
    def fields_at(self, state: Ints) -> Mapping[str, object]:
        """As they are typed."""

    @abstractmethod
    def by_name(self, states: Ints) -> dict[str, Any]:
        """Many states, as an array for each field. The last axis of both runs over the states."""

    @abstractmethod
    def readables(self) -> Mapping[str, Readable]:
        """By name."""

    @abstractmethod
    def name_of(self, index: int, state: Ints) -> str:
        """Of one number of a state."""

    @abstractmethod
    def check_states(self, states: Ints) -> None:
        """Raise a fault for what the step does wrong there, that the enumerator would not see."""

    @abstractmethod
    def fault_at(self, state: Ints, error: Exception | None) -> Exception:
        """Why the enumerator could not go on from a state."""

    @property
    def to_solve(self) -> Model:
        """A very large game may be solved in a form that keeps its values, and nothing else."""
        return self

    def without_symmetry(self) -> Model:
        other = copy.copy(self)
        other.canonicalise, other.codec = (
            callback(base.no_symmetry, OF_A_STATE),
            copy.copy(self.codec),
        )
        return other

    def explaining(self) -> contextlib.AbstractContextManager[None]:
        """Within this, a fault of the rules is put into words."""
        return contextlib.nullcontext()

    def keys_from(self, stored: Sequence[Sequence[int]] | None, keys: Ints) -> Ints:
        """Stored keys as this model has them, given the runs of the codec that made them."""
        return keys

    def is_stored_by_first_release(self) -> bool:
        """Whether it had this game with other fields, which `from_first_release` reads."""
        return False

    def from_first_release(self, keys: Ints) -> Ints:
        raise NotImplementedError

    def is_cut(self, leaves: Ints) -> Flags:
        """Of some states where play is not followed further, those where it is not over."""
        return np.zeros(len(leaves), np.bool_)

    def deciders(self, states: Ints) -> Ints:
        """The players themselves, in states where one decides."""
        return self.expand(states, room=0).movers

    def on_turn(self, state: Ints) -> int | None:
        return int(state[self.traits.standing.turn]) if self.traits.standing else None

    def seats_on_turn(self, states: Ints) -> Ints:
        """All 0 unless the model `knows_turns`."""
        standing = self.traits.standing
        return states[:, standing.turn] if standing else np.zeros(len(states), np.int32)

    @property
    def knows_turns(self) -> bool:
        return self.seats == 1 or self.traits.standing is not None

    @property
    def seats_at_table(self) -> int:
        """The players, and any seats that follow a script."""
        return len(self.sides)

    def is_draw(self, states: Ints) -> Flags:
        """Where chance picks from a bag. In a game without dice, that counts as its roll."""
        return np.zeros(len(states), np.bool_)

    def sites(self, states: Ints) -> Ints:
        """Numbers that are equal only where the same label of a roll means the same faces."""
        return np.zeros(len(states), np.int32)

    def faces(self) -> set[int | str]:
        """Of all its dice, if it says."""
        return set()

    def to_act(self, state: Ints) -> int:
        """The player whom a question about a position is about."""
        return max(0, self.moves(state)[0])

    def by_player(self, values: Sequence[T] | Floats) -> list[Any]:
        return [values[side] for side in self.sides]

    def action_names(self) -> Sequence[str]:
        return [action.name for action in self.actions]

    def other_actions(self) -> list[str]:
        """In words, those that have no names until they are met."""
        return []

    def former_actions(self) -> Sequence[str]:
        """Those that a released strategy function may ask about, though they are never open."""
        return ()

    def dice_at(self, state: Ints) -> int:
        """How many are rolled in a move of chance."""
        return 1

    def faces_of(self, state: Ints, label: int) -> Faces:
        return (label,)

    def label_of(self, state: Ints, faces: Faces) -> int | None:
        """The roll that some typed faces make, if any."""
        return faces[0] if len(faces) == 1 and isinstance(faces[0], int) else None

    def chance_at(self, state: Ints) -> str | None:
        """What a player does in a move of chance, if the game is written so as to say."""
        return None

    def board(self, state: Ints) -> str:
        """What a player sees before deciding."""
        return self.write(state)

    def in_words(self, state: Ints) -> str:
        """A canonical decision, by what the player looks at."""
        states, told = state[:, None], []
        for decision in self.traits.decisions:
            for one in decision.features if np.all(decision.select(self.rules, states)) else ():
                (value,) = np.ravel(one.read(self.rules, states)).tolist()
                told.append(phrases.exactly(one, value))
        return ", ".join(told[:_MOST_TOLD]) or self.board(state)

    def canonical_name(self, label: int) -> str:
        """Of an action, in a canonical state."""
        return self.traits.canonical_actions.get(label) or self.actions[label].name

    def commentary(self, before: Ints, move: str | Faces, made: Sequence[Move]) -> list[str]:
        """Sentences on what an action or a roll did, with the moves that followed by themselves."""
        names = [name for move in made for name in self.events[1:] if name in move.events]
        gains = [points for move in made for points in move.gains.tolist() if points]
        return [
            *(f"{name.replace('-', ' ').capitalize()}!" for name in names),
            *(f"{points:+} {self.goal.unit}." for points in gains),
        ]

    def expand(self, states: Ints, room: int | None = None) -> Expansion:
        """Who moves in each state, and all the moves. With `room=0`, it only counts them."""
        count, width = states.shape
        rows = 4 * count + _USUAL_MOVES if room is None else room
        movers, counts, owner = (np.empty(n, np.int64) for n in (count, count, rows))
        found = Expansion(
            movers, counts, np.empty((rows, width), np.int32), owner, np.empty(count, np.bool_)
        )
        with self.explaining():
            expand_all.call(self.step, self.rules, states, kit.blank_moves(width), found)
        if (total := int(counts.sum())) > rows > 0:
            return self.expand(states, total)
        return found._replace(after=found.after[:total], owner=owner[:total])

    def canonical(self, states: Ints) -> tuple[Ints, Ints]:
        """The canonical forms, and the seat that each calls seat 0."""
        forms, seats = states.copy(), np.empty(len(states), np.int64)
        with self.explaining():
            canonicalise_all.call(self.canonicalise, self.rules, forms, seats)
        return forms, seats

    def payoffs(self, states: Ints) -> Floats:
        """Where a tail is cut off, it is the middle of what a payoff can be."""
        paid, over = np.zeros((len(states), self.seats)), ~self.is_cut(states)
        if over.all():
            paid = self.paid_if_over(states)
        else:
            is_shared_out = self.goal.is_share and self.seats > 1
            paid[over] = self.paid_if_over(states[over])
            paid[~over] = 1 / self.seats if is_shared_out else np.mean(self.payoff_range or 0)
        if not np.isfinite(paid).all():
            raise GameFault(f"{self.game.name} has a payoff that is not a finite number")
        return paid

    def paid_if_over(self, states: Ints) -> Floats:
        """Return what each seat would get if the game ended with these tables."""
        paid = np.zeros((len(states), self.seats))
        with self.explaining():
            pay_all.call(self.payoff, self.rules, np.ascontiguousarray(states), paid)
        return paid

    def moves(self, state: Ints) -> tuple[int, list[Move]]:
        found = self.expanded(state)
        return int(found.movers[0]), self._moves(found.after)

    def expanded(self, state: Ints) -> Expansion:
        """For one state that a user has led to."""
        try:
            return self.expand(np.array([state]))
        except (ArithmeticError, IndexError, Unrepresentable) as error:
            raise self.fault(state, str(error)) from None

    def follow(self, state: Ints, label: int) -> Move:
        """The move from `state` that has this label."""
        rows = self.expand(np.array([state])).after
        return self._moves(rows[rows[:, kit.LABEL] == label])[0]

    def settled(self, state: Ints, past_choices: bool = False) -> tuple[Ints, list[Move]]:
        """After the moves that neither a player nor the dice have a say in; and those moves.

        It stops at a choice with just one option, unless it is to go `past_choices`.
        """
        made: list[Move] = []
        while len(made) < _USUAL_MOVES:
            found = self.expanded(state)
            if len(found.after) != 1 or not (past_choices or found.movers[0] == kit.CHANCE):
                break
            made += self._moves(found.after)
            state = made[-1].state
        return state, made

    def position(self, text: str) -> Position:
        return self.vocabulary.position(text, self.game.settings)

    def read(self, text: str) -> tuple[Ints, str]:
        """The state that a typed position names, and the position as it was understood."""
        position = self.position(text)
        return self.state_at(position), position.understood()

    def write(self, state: Ints, seen: Mapping[str, object] | None = None) -> str:
        """Return a state as it is typed.

        A state may keep only what matters about some dice, so that a field has to show a stand-in.
        What was `seen` in that field at the table is used instead, if it gives the same state.
        """
        fields = {**self.fields_at(state)}
        for name, real in (seen or {}).items():
            if name in self.stand_ins and name in fields:
                with contextlib.suppress(OddsmithError):
                    if np.array_equal(self.read(written(fields | {name: real}))[0], state):
                        fields[name] = real
        return written(fields)

    def fault(self, state: Ints, cause: str) -> GameFault:
        return GameFault(f'{self.game.name} has a fault at "{self.write(state)}": {cause}')

    def move_in_words(self, state: Ints, mover: int, label: int) -> str:
        if mover == kit.CHANCE or not 0 <= label < len(self.actions):
            return f"the {'outcome' if mover == kit.CHANCE else 'option'} {label}"
        return f"the option {self.actions[label].name!r}"

    def _moves(self, rows: Ints) -> list[Move]:
        states, gains, found = rows.copy(), kit.gains_in(rows, self.seats), []
        states[:, : kit.FIRST_FIELD] = 0
        for place, (label, weight, mask) in enumerate(rows[:, : kit.GAIN].tolist()):
            events = frozenset(name for bit, name in enumerate(self.events) if mask >> bit & 1)
            found.append(
                Move(
                    label, weight, events, states[place], gains[place], bool(mask >> kit.SAME_ROLL)
                )
            )
        return found
