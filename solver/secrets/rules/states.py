"""Every state of a game with secrets, and the moves between them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from oddsmith.solver.language.compiler.declared import PAUSE, SEAT
from oddsmith.solver.language.replayer.stops import OPENING, STARTING
from oddsmith.solver.language.rules.base import Seats
from oddsmith.solver.language.rules.fields import Row
from oddsmith.solver.language.rules.words import shown, spelled_out
from oddsmith.solver.secrets.rules.moves import Effect, Pause
from oddsmith.solver.secrets.rules.reading import Reader


@dataclass(frozen=True, eq=False)
class States:
    """States go by their numbers, of which 0 is the opening. Each list has an entry for each."""

    reader: Reader
    pauses: Sequence[Pause]
    targets: Sequence[Sequence[int]]
    effects: Sequence[Sequence[Effect]]
    payoffs: dict[int, list[float]]
    """For each state in which the game is over."""

    def __len__(self) -> int:
        return len(self.pauses)

    @property
    def players(self) -> int:
        return self.reader.declared.players

    @functools.cached_property
    def has_showdown(self) -> bool:
        """This says whether the rules ever call `showdown`."""
        return any(pause.score for pause in self.pauses)

    def seat_at(self, state: int) -> int:
        """Return the seat whose turn it is."""
        return self.reader.cells[state][SEAT]

    def is_table(self, state: int) -> bool:
        """Say whether a state is between turns, or at either end of the game."""
        return self.reader.cells[state][PAUSE] <= OPENING

    def begins_turn(self, state: int) -> bool:
        """Say whether a state is the start of a turn, which `setup` is not."""
        return self.reader.cells[state][PAUSE] == STARTING

    def fields_at(self, state: int) -> dict[str, Any]:
        """Return a state's fields as users see them. A field for each seat is a list."""
        cells, end = self.reader.cells[state], self.reader.declared.end
        return self._fields((0,) * (PAUSE + 1) + cells[PAUSE + 1 : end])

    @functools.cached_property
    def _fields(self) -> Callable[[tuple[int, ...]], dict[str, Any]]:
        @functools.cache
        def fields(cells: tuple[int, ...]) -> dict[str, Any]:
            rules, found = self.reader.replayer.rules_at(cells), {}
            for name, field in self.reader.declared.fields.items():
                value = getattr(rules, name, None)
                is_nested = field.is_per_seat and isinstance(value, Row | list | tuple)
                found[name.lower()] = [*map(shown, value)] if is_nested else shown(value)  # type: ignore[arg-type]
            return found

        return fields

    def typed_fields(self, state: int) -> dict[str, str]:
        """Return a state's fields as they are typed."""
        return {name: as_typed(value) for name, value in self.fields_at(state).items()}

    def variables_at(self, state: int) -> dict[str, Any]:
        """Return the variables of the turn that a state holds, as users see them."""
        cells = self.reader.cells[state]
        held = self.reader.replayer.stops.stops[cells[PAUSE]].held
        return {one.name: one.decode(cells) for one in held}

    @functools.cached_property
    def sources(self) -> list[list[int]]:
        """These are the states that lead to each in one move."""
        found: list[list[int]] = [[] for _ in self.pauses]
        for state, targets in enumerate(self.targets):
            for target in {*targets}:
                found[target].append(state)
        return found

    def leading_to(self, is_wanted: Callable[[Pause], object]) -> set[int]:
        """Return the states at which, or after which in the same turn, some pause can come."""
        waiting = [state for state, pause in enumerate(self.pauses) if is_wanted(pause)]
        found = {*waiting}
        for state in waiting:
            fresh = [] if self.is_table(state) else self.sources[state]
            fresh = [one for one in fresh if one not in found and not self.is_table(one)]
            found.update(fresh)
            waiting += fresh
        return found

    def face_up(self, seats: Collection[int]) -> States:
        """Return the game in which all can see what some seats see. With both, all is seen."""

        def watchers(seen_by: Seats | None) -> Seats | None:
            is_open = len(seats) == self.players or {*seats} & {*(seen_by or ())}
            return None if is_open else seen_by

        @functools.cache
        def pause(own: Pause) -> Pause:
            return replace(own, seen_by=watchers(own.seen_by))

        @functools.cache
        def effect(own: Effect) -> Effect:
            return own._replace(shown=tuple((watchers(to), sight) for to, sight in own.shown))

        effects = [[*map(effect, own)] for own in self.effects]
        return replace(self, pauses=[*map(pause, self.pauses)], effects=effects)

    def without(self, seat: int, actions: Collection[str]) -> States:
        """Return the game in which a seat takes some actions only if it must."""

        @functools.cache
        def left(pause: Pause) -> tuple[Pause, list[int] | None]:
            moves = [n for n, action in enumerate(pause.actions) if action not in actions]
            if pause.mover != seat or not moves:
                return pause, None
            sights, names = (_some(own, moves) for own in (pause.sights, pause.actions))
            return replace(pause, sights=sights, actions=names), moves

        pauses, kept = zip(*map(left, self.pauses), strict=True)
        targets, effects = ([*map(_some, own, kept)] for own in (self.targets, self.effects))
        return replace(self, pauses=pauses, targets=targets, effects=effects)


def as_typed(value: Any) -> str:
    """Write a field, a variable or a sight as it is typed."""
    if not isinstance(value, list):
        return spelled_out(value)
    return ("/" if any(isinstance(one, tuple) for one in value) else ",").join(
        map(spelled_out, value)
    )


def _some(items: Sequence[Any], places: Iterable[int] | None) -> Any:
    return items if places is None else tuple(items[place] for place in places)
