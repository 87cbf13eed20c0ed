"""Playing a turn in CPython and by a program together, to see whether they ever differ."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from oddsmith.solver.engine.model.positions import rules_at
from oddsmith.solver.engine.model.running import Faulted
from oddsmith.solver.language.compiler.declared import OVER, PAUSE, SEAT, START
from oddsmith.solver.language.machine.program import CAUSE, CLAIMED
from oddsmith.solver.language.rules.base import Answers, few
from oddsmith.solver.language.rules.dice import (
    Die,
    Roll,
    keep_name,
    most_at_once,
    outcomes_of,
    parts_of,
)
from oddsmith.solver.language.rules.moves import CHANCE, EVENTS, FIRST_FIELD, GAIN, LABEL, WEIGHT
from oddsmith.solver.language.rules.playtest import payoff_of, set_up, take_turn
from oddsmith.solver.language.rules.words import face_word, option_names, scalar
from oddsmith.solver.language.tracebacks import Site
from oddsmith.solver.runtime.arrays import Ints

_MOST_FORCED = _LONGEST_TURN = 10_000
"""In moves. A turn that seems to have no end is left for a solve to explain."""
Script = tuple[int, ...]
"""The place of the move that is made at each state of a turn that has several."""


class Differs(BaseException):
    """The program does not do what CPython does, somewhere after a line."""

    def __init__(self, site: Site) -> None:
        self.site = site


class Fails(BaseException):
    """The program has met a fault. It has the line and the cause, or else another error."""

    def __init__(self, fault: tuple[Site, str] | None) -> None:
        self.fault = fault


class Listed(NamedTuple):
    """This is a state with its moves."""

    state: Ints
    mover: int
    after: Ints
    verified: dict[Any, list[int]]
    """By what CPython asked there: the place in its list of each of the program's moves."""


class Lockstep(Answers):
    """This answers the rolls and choices of the untouched class by the moves of a program."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, self._chance = model, Random(0)
        self.known: dict[bytes, Listed] = {}
        self.path: list[tuple[Listed, int]] = []
        """The states of the last turn that had several moves, each with the one that was made."""
        self.taken: list[Any] = []
        """What CPython was answered in that turn."""
        self._script: Script = ()
        self._made: list[Ints] = []
        self._at: Listed
        self._last: Listed

    def listed(self, row: Ints) -> Listed:
        """Return a state with its moves, given a row that may still begin with a move."""
        if not (found := self.known.get(name := row[FIRST_FIELD:].tobytes())):
            state, memory = row.copy(), self.model.running.memory
            state[:FIRST_FIELD] = 0
            try:
                own = self.model.expand(state[None])
            except Faulted:
                faults = self.model.program.faults
                memory[CLAIMED] = 0
                raise Fails(faults[memory[CAUSE]] if faults else None) from None
            found = self.known[name] = Listed(state, int(own.movers[0]), own.after.copy(), {})
        return found

    @property
    def state(self) -> Ints:
        """The program's state, which between turns is that after the last."""
        return self._at.state

    def play_turn(self, start: Ints, script: Script) -> None:
        """Play a turn, or `setup`, by a script and then at random."""
        self.start = start
        model, self._script, self.path, self.taken = self.model, script, [], []
        self.events, self.gains, self._made = [], [0] * len(self.gains), []
        self._at = self.listed(start)
        self._follow(0)
        rules = rules_at(model, start)
        rules._answers = self
        try:
            if start[PAUSE]:
                set_up(rules, model.seats_at_table)
            is_over = not start[PAUSE] and take_turn(rules, model.seats_at_table)
            paid = [payoff_of(rules, team) for team in model.declared.teams] if is_over else []
        except (Exception, SystemExit):
            is_over, paid = None, []
        self._require(model.stop_at(self._at.state).kind == (OVER if is_over else START))
        self._require(is_over is not None and self._ends_alike(rules, paid))

    def _follow(self, place: int) -> None:
        """Make a move, and those that follow by themselves within the turn."""
        for _ in range(_MOST_FORCED):
            self._made.append(self._at.after[place])
            self._last, self._at, place = self._at, self.listed(self._made[-1]), 0
            if self._at.state[PAUSE] <= 1 or len(self._at.after) > 1:
                return
        raise Fails(None)

    def _require(self, is_alike: bool) -> None:
        if not is_alike:
            last = self.path[-1][0] if self.path else self._last
            raise Differs(self.model.stop_at(last.state).site)

    def _ends_alike(self, rules: Any, paid: Sequence[float]) -> bool:
        model, state, made = self.model, self._at.state, np.array(self._made)
        theirs = rules_at(model, state)
        for name in model.declared.fields:
            one, other = (getattr(own, name, None) for own in (rules, theirs))
            if not (type(one) is int and one == other) and scalar(one) != scalar(other):
                return False
        masks, events = made[:, EVENTS].tolist(), enumerate(model.events)
        happened = Counter(name for bit, name in events for mask in masks if mask >> bit & 1)
        gained = [sum(self.gains[seat] for seat in team) for team in model.declared.teams]
        is_alike = happened == Counter(self.events) and rules.seat == state[SEAT]
        if any(gained) or made[:, GAIN].any():
            is_alike &= _are_close(gained, model.gains_in(made).sum(axis=0))
        if paid:
            try:
                is_alike &= _are_close(paid, model.paid_if_over(state[None])[0])
            except Faulted:
                model.running.memory[CLAIMED], is_alike = 0, False
        return bool(is_alike)

    def _place(self, question: Any, verify: Any) -> int:
        """Make the next move. Return its place among CPython's, which `verify` lists for each."""
        self._require((at := self._at).state[PAUSE] > 1)
        if len(self.path) > _LONGEST_TURN:
            raise Fails(None)
        if not (places := at.verified.get(question)):
            self._require(bool(places := verify(at)))
            at.verified[question] = places
        is_scripted = len(self.path) < len(self._script)
        place = (
            self._script[len(self.path)] if is_scripted else self._chance.randrange(len(at.after))
        )
        self.path.append((at, place))
        self._follow(place)
        return places[place]

    def pick(self, options: Sequence[Any], by: int | None, weights: Any = None) -> Any:
        if by is None and options[1:]:
            return self._drawn(
                [((one,), ways) for one, ways in zip(options, weights, strict=True)]
            )[0]
        return self._chosen(options, option_names(options), by)

    def keep(self, dice: Iterable[Any], by: int) -> Roll:
        return self._chosen(options := few(parts_of(dice)), [*map(keep_name, options)], by)

    def _chosen(self, options: Sequence[Any], names: list[str], by: int | None) -> Any:
        def verify(at: Listed) -> list[int]:
            own = [self.model.actions[label].name for label in at.after[:, LABEL].tolist()]
            is_theirs = at.mover >= 0 and self.model.deciders(at.state[None])[0] == by
            # A set of words may put the options in any order.
            return [*map(names.index, own)] if is_theirs and sorted(own) == sorted(names) else []

        self.taken.append(options[self._place((by, *names), verify) if options[1:] else 0])
        return self.taken[-1]

    def throw(self, die: Die, count: int) -> Roll:
        dice = Roll(die.faces[:1] * count * (die.faces[0] == die.faces[-1]))
        while len(dice) < count:
            size = min(count - len(dice), most_at_once(die))
            if size < count:
                # Several dice may share a batch's size.
                size = min(size, len(self.model.faces_of(self._at.state, self._at.after[0, LABEL])))
            dice += self._drawn(outcomes_of(die, size), (die, size))
        self.taken.append(dice)
        return dice

    def _drawn(self, outcomes: Sequence[tuple[Any, int]], question: Any = None) -> Any:
        def verify(at: Listed) -> list[int]:
            labels, weights = at.after[:, [LABEL, WEIGHT]].T.tolist()
            own = [
                (self.model.faces_of(at.state, n), w) for n, w in zip(labels, weights, strict=True)
            ]
            theirs = [(tuple(map(face_word, faces)), ways) for faces, ways in outcomes]
            return [*range(len(own))] if at.mover == CHANCE and own == theirs else []

        found = outcomes[self._place(question or (*outcomes,), verify)][0]
        self.taken += [] if question else found
        return found


def _are_close(ours: Iterable[Any], theirs: Iterable[Any]) -> bool:
    pairs = zip(ours, theirs, strict=True)
    return all(math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-12) for one, other in pairs)
