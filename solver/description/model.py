"""A game under one choice of settings, ready to be stepped."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import float64, int32, int64

from solver.arrays import Ints
from solver.compiling import callback
from solver.description import moves as kit
from solver.description.game import Game, Goal
from solver.description.position import written
from solver.description.settings import Values
from solver.errors import GameFault, Unrepresentable
from solver.fingerprint import fingerprint
from solver.plain_rules import checked
from solver.versions import rules_key

_RULES, _STATE, _MOVES = int64[::1], int32[::1], int32[:, ::1]


@dataclass(frozen=True)
class Move:
    label: int
    weight: int
    events: frozenset[str]
    state: Ints


class Model:
    def __init__(self, game: Game, settings: Values) -> None:
        self.game = game
        self.settings = settings
        self.rules = game.settings.encode(settings)
        self.seats: int = settings["players"]
        if not 1 <= self.seats <= kit.MOST_SEATS:
            raise GameFault(f"a game has from 1 to {kit.MOST_SEATS} players: choose another number")
        self.goal = game.goal if isinstance(game.goal, Goal) else game.goal(self.rules)
        assert callable(game.actions)
        self.actions = game.actions(self.rules)
        self.slots = game.fields.slots(self.rules)
        self.step = callback(game.step, int64(_RULES, _STATE, _MOVES))
        self.payoff = callback(game.payoff, float64(_RULES, _STATE, int64))
        self.fold = callback(game.fold, int64(_RULES, _STATE))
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
        facts = rules, self.rules.tolist(), ranges, self.opening().tolist(), self.goal, ""
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def opening(self) -> Ints:
        state = np.zeros(self.game.fields.width, np.int32)
        filling = checked(state) if self.game.edition else state
        self.game.fields.begin(self.rules, filling)
        self.game.opening(self.rules, filling)
        return state

    def moves(self, state: Ints) -> tuple[int, list[Move]]:
        """Who moves in `state`, and what can follow."""
        mover, rows = self.stepped(state)
        return mover, [self._move(row) for row in rows]

    def follow(self, state: Ints, label: int) -> Move:
        """The move from `state` that has this label."""
        rows = self.stepped(state)[1]
        return self._move(rows[rows[:, kit.LABEL].tolist().index(label)])

    def read(self, text: str) -> tuple[Ints, str]:
        """The state that a typed position names, and the position as it was understood."""
        position = self.game.position(text)
        return self.game.notation.read(self, position), position.understood()

    def write(self, state: Ints) -> str:
        return written(self.game.notation.write(self, state))

    def stepped(self, state: Ints) -> tuple[int, Ints]:
        table = kit.blank_moves(len(state))
        try:
            mover = self.step(self.rules, state, table)
        except (ArithmeticError, IndexError, Unrepresentable) as error:
            raise GameFault(
                f'{self.game.name} has a fault at "{self.write(state)}": {error}'
            ) from None
        return int(mover), table[1 : table[kit.COUNT] + 1]

    def _move(self, row: Ints) -> Move:
        label, weight, mask = row[: kit.FIRST_FIELD].tolist()
        state = row.copy()
        state[: kit.FIRST_FIELD] = 0
        events = frozenset(name for bit, name in enumerate(self.game.events) if mask >> bit & 1)
        return Move(label, weight, events, state)
