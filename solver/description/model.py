"""A dice game in full, and its model under one choice of settings. Each speaks of the other."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numba import float64, int32, int64

from oddsmith.solver.description import base
from oddsmith.solver.description import moves as kit
from oddsmith.solver.description.fields import Fields
from oddsmith.solver.description.presentation.layouts import Action, Layout
from oddsmith.solver.description.presentation.traits import Traits
from oddsmith.solver.description.presentation.views import View
from oddsmith.solver.description.settings import Values
from oddsmith.solver.description.successors import Expansion, canonicalise_all, expand_all, pay_all
from oddsmith.solver.description.versions import rules_key
from oddsmith.solver.jit.compiling import callback
from oddsmith.solver.jit.fingerprint import fingerprint
from oddsmith.solver.jit.user_rules import checked
from oddsmith.solver.reading.position import Position, written
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import GameFault, Unrepresentable

_USUAL_MOVES = 256
_RULES, _STATE, _MOVES = int64[::1], int32[::1], int32[:, ::1]


@dataclass(frozen=True)
class Notation(base.Vocabulary):
    read: Callable[[Model, Position], Ints]
    write: Callable[[Model, Ints], Mapping[str, object]]


@dataclass(frozen=True)
class Talk:
    """How a game is spoken of at a table. The defaults suit one die, labelled by its face."""

    dice: Callable[[Model, Ints], int] = lambda model, s: 1
    """How many are rolled in this state."""
    label: Callable[[Model, Ints, Sequence[int]], int | None] = lambda model, s, faces: faces[0]
    """The roll that these faces make, if any."""
    faces: Callable[[Model, int], Sequence[int]] = lambda model, label: [label]
    unspoken: Sequence[int] = ()
    """The actions that nobody announces, and that a record may leave out."""
    board: Callable[[Model, Ints], str] = lambda model, s: model.write(s)
    """What a player sees before deciding."""


def by_seat(values: Sequence[object] | Ints) -> str:
    return " : ".join(map(str, values))


@dataclass(frozen=True, eq=False, kw_only=True)
class DiceGame(base.BaseGame):
    """A game with nothing hidden. `Game` fills in what is left BY_DEFAULT."""

    fields: Fields
    opening: Callable[[Ints, Ints], None] = lambda rules, s: None
    """`opening(rules, s)` changes a state whose fields are at their start. Plain Python."""
    step: Callable[[Ints, Ints, Ints], int]
    """`step(rules, s, moves)` lists what can follow `s` and returns who moves."""
    payoff: Callable[[Ints, Ints, int], float] = base.BY_DEFAULT
    """`payoff(rules, s, seat)` in a state where nobody moves."""
    is_checkpoint: Callable[[Ints, Ints], bool] = base.any_will_do
    """The states that a solution stores. Every cycle passes through one."""
    actions: Sequence[str] | Callable[[Ints], Sequence[Action]] = base.BY_DEFAULT
    """By label: their names, or what gives them under some `rules`."""
    events: Sequence[str] = ("turn",)
    """By number."""
    notation: Notation = base.BY_DEFAULT
    fold: Callable[[Ints, Ints], int] = base.no_symmetry
    """Puts a state in canonical form, in place, and returns the seat that became seat 0.

    The canonical state must list the same options in the same order.
    """
    goal: base.Goal | Callable[[Ints], base.Goal] = base.BY_DEFAULT
    setups: Callable[[Values], Sequence[base.Setup]] = lambda values: [base.Setup(values)]
    """The set-ups to solve for given settings: several if something is left to a draw."""
    size: Callable[[Ints], float] = lambda rules: 0
    """About how many states there are, to say what a solve will take; 0 if that is not known."""
    repeats: bool = True
    """Whether a position can come up twice in a game, which makes solving slower."""
    features: Callable[[Ints, Ints, Ints], int] | None = None
    """See `features`. Without them, the game is only ever solved exactly."""
    traits: Traits = field(default_factory=Traits)
    charts: Callable[[Model], Sequence[Layout]] | None = None
    """Without these, a chart is made of the fields that matter most. It is also the card's."""
    pooled_charts: Callable[[Model], Sequence[Layout]] | None = None
    """For a game with too many set-ups to chart each: layouts that serve them all at once."""
    card: Callable[[Model], Sequence[Layout]] | None = None
    """Layouts that fit one page together and serve all set-ups. Axes show every value."""
    views: Callable[[Model], Sequence[View]] = lambda model: []
    talk: Talk = field(default_factory=Talk)
    cut_error: Callable[[Ints], float] = lambda rules: 0.0
    """If the rules cut off an endless tail of states: the most that this can change a value."""
    is_series: Callable[[Values], bool] = lambda values: False
    """Whether the game is several matches."""
    stakes: Callable[[Values, Position], base.Stakes | None] = lambda values, position: None
    """If the game is one match of a series: what its result is worth."""

    def action_names(self) -> Sequence[str]:
        model = Model(self, self.setups(self.settings.read({}))[0].settings)
        return [action.name for action in model.actions]


@dataclass(frozen=True)
class Move:
    label: int
    weight: int
    events: frozenset[str]
    state: Ints


class Model:
    def __init__(self, game: DiceGame, settings: Values) -> None:
        self.game = game
        self.settings = settings
        self.rules = game.settings.encode(settings)
        self.seats: int = settings["players"]
        if not 1 <= self.seats <= kit.MOST_SEATS:
            raise GameFault(f"a game has from 1 to {kit.MOST_SEATS} players: choose another number")
        self.goal = game.goal if isinstance(game.goal, base.Goal) else game.goal(self.rules)
        assert callable(game.actions)
        self.actions = game.actions(self.rules)
        self.slots = game.fields.slots(self.rules)
        self.step = callback(game.step, int64(_RULES, _STATE, _MOVES))
        self.payoff = callback(game.payoff, float64(_RULES, _STATE, int64))
        self.canonicalise = callback(game.fold, int64(_RULES, _STATE))
        self.features = game.features and callback(game.features, int64(_RULES, _STATE, _STATE))

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever a solution made for this model could stop being right."""
        game = self.game
        ranges = [(slot.index, slot.low, slot.high) for slot in self.slots]
        if game.edition:
            rules = fingerprint((game.step, game.payoff, game.is_checkpoint, game.fold)).key()
        else:
            rules = rules_key(game.name, game.version)
        # The empty text keeps the keys that the first release wrote.
        facts = rules, self.rules.tolist(), ranges, self.opening().tolist(), self.goal, ""
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def opening(self) -> Ints:
        state = np.zeros(self.game.fields.width, np.int32)
        filling = checked(state) if self.game.edition else state
        self.game.fields.begin(self.rules, filling)
        self.game.opening(self.rules, filling)
        return state

    def expand(self, states: Ints, room: int | None = None) -> Expansion:
        """Who moves in each state, and all the moves. With `room=0`, it only counts them."""
        count, width = states.shape
        rows = 4 * count + _USUAL_MOVES if room is None else room
        movers, counts, owner = (np.empty(n, np.int64) for n in (count, count, rows))
        found = Expansion(movers, counts, np.empty((rows, width), np.int32), owner)
        expand_all.call(self.step, self.rules, states, kit.blank_moves(width), found)
        if (total := int(counts.sum())) > rows > 0:
            return self.expand(states, total)
        return found._replace(after=found.after[:total], owner=owner[:total])

    def canonical(self, states: Ints) -> tuple[Ints, Ints]:
        """The canonical forms, and the seat that each calls seat 0."""
        forms, seats = states.copy(), np.empty(len(states), np.int64)
        canonicalise_all.call(self.canonicalise, self.rules, forms, seats)
        return forms, seats

    def payoffs(self, states: Ints) -> Floats:
        paid = np.zeros((len(states), self.seats))
        pay_all.call(self.payoff, self.rules, np.ascontiguousarray(states), paid)
        if not np.isfinite(paid).all():
            raise GameFault(f"{self.game.name} has a payoff that is not a finite number")
        return paid

    def moves(self, state: Ints) -> tuple[int, list[Move]]:
        """`expand` for one state that a user has led to."""
        try:
            found = self.expand(np.array([state]))
        except (ArithmeticError, IndexError, Unrepresentable) as error:
            where = f'{self.game.name} has a fault at "{self.write(state)}"'
            raise GameFault(f"{where}: {error}") from None
        return int(found.movers[0]), [self._move(row) for row in found.after]

    def follow(self, state: Ints, label: int) -> Move:
        """The move from `state` that has this label."""
        rows = self.expand(np.array([state])).after
        return self._move(rows[rows[:, kit.LABEL].tolist().index(label)])

    def read(self, text: str) -> tuple[Ints, str]:
        """The state that a typed position names, and the position as it was understood."""
        position = self.game.position(text)
        return self.game.notation.read(self, position), position.understood()

    def write(self, state: Ints) -> str:
        return written(self.game.notation.write(self, state))

    def _move(self, row: Ints) -> Move:
        label, weight, mask = row[: kit.FIRST_FIELD].tolist()
        state = row.copy()
        state[: kit.FIRST_FIELD] = 0
        events = frozenset(name for bit, name in enumerate(self.game.events) if mask >> bit & 1)
        return Move(label, weight, events, state)
