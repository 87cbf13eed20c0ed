"""A step game under one choice of settings."""

import contextlib
import hashlib
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.solver.description import model
from oddsmith.solver.description.base import Goal, Vocabulary, no_symmetry
from oddsmith.solver.description.codec import Codec
from oddsmith.solver.description.moves import MOST_SEATS, NOBODY
from oddsmith.solver.description.readables import Readable
from oddsmith.solver.description.settings import Values
from oddsmith.solver.jit.compiling import callback, rule
from oddsmith.solver.jit.fingerprint import fingerprint
from oddsmith.solver.jit.user_rules import checked
from oddsmith.solver.reading.position import Position, finished
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault, OddsmithError
from oddsmith.solver.steps import faults
from oddsmith.solver.steps.fields import SEAT, Fields

_VALUES_TO_TRY = 16


@rule
def any_will_do(rules: Ints, s: Ints) -> bool:
    """Leaves the checkpoints to the engine."""
    return False


class StepModel(model.Model):
    """The contract with its step is checked by `faults`."""

    CONTRACT = (
        "every field stays in its range",
        "weights are whole numbers from 1 up, and each move has its own label",
        "there is a legal move until the game is over",
        "every cycle passes a checkpoint",
    )
    HOW_TO_PASS, HOW_TO_END = "use next_seat", "return NOBODY where it is over"
    game: Any

    def __init__(self, game: Any, settings: Values) -> None:
        self.game, self.settings, self.seats = game, settings, settings["players"]
        if not 1 <= self.seats <= MOST_SEATS:
            raise GameFault(f"a game has from 1 to {MOST_SEATS} players: choose another number")
        self.rules, self.sides = game.settings.encode(settings), range(self.seats)
        self.goal = game.goal if isinstance(game.goal, Goal) else game.goal(self.rules)
        self.actions, self.events, self.traits = game.actions(self.rules), game.events, game.traits
        self.fields: Fields = game.fields
        self.slots, self.width = self.fields.slots(self.rules), self.fields.width
        self.step, self.payoff = (
            callback(game.step, model.STEP),
            callback(game.payoff, model.PAYOFF),
        )
        self.canonicalise = callback(game.fold, model.OF_A_STATE)
        self.is_checkpoint = callback(game.is_checkpoint, model.OF_A_STATE)
        self.has_symmetry = game.fold is not no_symmetry
        self.picks_checkpoints = game.is_checkpoint is any_will_do
        self.vocabulary = _vocabulary(self.fields)

    @cached_property
    def codec(self) -> Codec:  # type: ignore[override]
        return Codec(
            self.game.name, self.width, ranges={s.index: (s.low, s.high) for s in self.slots}
        )

    @cached_property
    def fingerprint(self) -> str:  # type: ignore[override]
        game, ranges = self.game, [(slot.index, slot.low, slot.high) for slot in self.slots]
        rules = fingerprint((game.step, game.payoff, game.is_checkpoint, game.fold)).key()
        facts = rules, self.rules.tolist(), ranges, self.opening().tolist(), self.goal
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def opening(self) -> Ints:
        state = np.zeros(self.width, np.int32)
        self.fields.begin(self.rules, checked(state))
        self.game.opening(self.rules, checked(state))
        return state

    def state_at(self, position: Position) -> Ints:
        s, slots = self.opening(), {slot.index: slot for slot in self.slots}
        for field, place in self.fields.places(self.rules):
            slot, shift = slots[field.index], int(field.name == SEAT)
            typed = position.wholes(
                field.name, (s[place] + shift).tolist(), slot.low + shift, slot.high + shift
            )
            s[place] = [number - shift for number in typed]
        if (mover := self.moves(s)[0]) == NOBODY:
            raise finished("nobody moves there")
        if mover < 0 and position.is_a_decision:
            raise OddsmithError(
                f"no player has a choice at this position: give {self._missing(s, position)}, or "
                "another position in a player's turn"
            )
        return s

    def _missing(self, state: Ints, position: Position) -> str:
        """A field that was left out, and would make the position a decision."""
        for slot in self.slots:
            if slot.name not in position and slot.name in self.vocabulary.fields:
                for value in range(slot.low, slot.high + 1)[:_VALUES_TO_TRY]:
                    changed = state.copy()
                    changed[slot.index] = value
                    with contextlib.suppress(OddsmithError):
                        if self.moves(changed)[0] >= 0:
                            return (
                                f"{slot.name} too, as in {slot.name}={value + (slot.name == SEAT)}"
                            )
        return "the roll that follows"

    def fields_at(self, state: Ints) -> dict[str, object]:
        return {
            field.name: (state[place] + (field.name == SEAT)).tolist()
            for field, place in self.fields.places(self.rules)
        }

    def by_name(self, states: Ints) -> dict[str, Any]:
        return {
            field.name: states[field.index if field.room == 1 else place]
            for field, place in self.fields.places(self.rules)
        }

    def readables(self) -> dict[str, Readable]:
        return self.fields.readables(self.rules)

    def name_of(self, index: int, state: Ints) -> str:
        return next(slot.name for slot in self.slots if slot.index == index)

    def check_states(self, states: Ints) -> None:
        faults.check_steps(self, states)

    def fault_at(self, state: Ints, error: Exception | None) -> Exception:
        return faults.crash_at(self, state, error) if error else faults.fault_at(self, state)


def _vocabulary(fields: Fields) -> Vocabulary:
    def meaning(name: str) -> str:
        if name == SEAT:
            return "whose turn it is, from 1"
        if fields.is_per_seat(name):
            return "a number for each seat, in order"
        return (
            "a number" if fields.declared[name].room == 1 else "numbers, with commas between them"
        )

    first = min(fields.declared, key=lambda name: fields.declared[name].room)
    return Vocabulary({name: meaning(name) for name in fields.declared}, f"{first}=1")
