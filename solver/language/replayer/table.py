"""The table of a replayed game, as Python's own values and as the cells of a state."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from oddsmith.solver.language.compiler.declared import SEAT, Declared
from oddsmith.solver.language.machine.lessons import Learned, Lessons
from oddsmith.solver.language.replayer.catalogue import UNSET, Catalogue
from oddsmith.solver.language.replayer.freezing import Freezer, Met, Unfreezable
from oddsmith.solver.language.rules.fields import LARGEST_STORED, DeclaredField, Row, TableField
from oddsmith.solver.language.rules.playtest import require_ranges
from oddsmith.solver.runtime.errors import GameFault

_OURS = {"_table", "_answers", "seat"}


class Table:
    """This moves the fields between a state and an instance of the rules."""

    def __init__(
        self, game: Declared, freezer: Freezer, catalogue: Catalogue, lessons: Lessons
    ) -> None:
        self._game, self._freezer, self._catalogue, self._lessons = (
            game,
            freezer,
            catalogue,
            lessons,
        )
        self._settings = dict(vars(game.rules))
        self._constants = {n: one for n, one in self._settings.items() if n not in game.fields}
        self._names = {*self._settings, *game.fields, *_OURS}
        self._ranged = [f for f in game.fields.values() if (f.low, f.high) != (None, None)]
        self._parts = [
            (name, field, game.rows[name].offset.value, _is_simple(field), field.start.size)
            for name, field in game.fields.items()
        ]

    def opening(self, rules: Any) -> None:
        """Give some rules the table before `setup`."""
        self._reset(rules)
        for name, field in self._game.fields.items():
            if isinstance(getattr(type(rules), name, None), DeclaredField):
                vars(rules)[name] = field.first_value()

    def _reset(self, rules: Any) -> dict[str, Any]:
        own, answers = vars(rules), rules._answers
        own.clear()
        own.update(self._settings, _table=own, _answers=answers, seat=0)
        return own

    def thaw(self, rules: Any, cells: Sequence[int]) -> list[Any]:
        """Give some rules the table of a state. Return its parts that can change, in order."""
        own, things = self._reset(rules), [rules]
        own["seat"] = cells[SEAT]
        for name, field, first, is_simple, size in self._parts:
            if is_simple and field.start.ndim == 0:
                own[name] = cells[first]
            elif is_simple:
                things.append(own.setdefault(name, Row(cells[first : first + size])))
            elif field.is_plain:
                numbers = np.reshape(cells[first : first + size], field.start.shape).tolist()
                _gather(own.setdefault(name, field.value_of(numbers)), things)
            else:
                self._thaw_slots(own, field, cells[first : first + size : 2], things)
        return things

    def _thaw_slots(
        self, own: dict[str, Any], field: TableField, numbers: Any, things: list[Any]
    ) -> None:
        values = [self._catalogue.values[number] for number in numbers]
        if field.is_per_seat:
            things.append(by_seat := own.setdefault(field.name, []))
            by_seat += [self._freezer.thawed(one, things) for one in values]
        elif values[0] != UNSET:
            own[field.name] = self._freezer.thawed(values[0], things)

    def freeze(self, rules: Any, met: Met) -> list[Any]:
        """Return the cells of the fields. A plain one's may be of any type: see `misfit`."""
        own, cells = vars(rules), list[Any]()
        if not (
            own.keys() <= self._names
            and all(own.get(n) is one for n, one in self._constants.items())
        ):
            new = [
                n
                for n, value in own.items()
                if n not in self._names or value is not self._constants.get(n, value)
            ]
            raise self._loosened(*new)
        require_ranges(rules, self._ranged)
        for name, field, _, is_simple, size in self._parts:
            value = own.get(name, UNSET)
            if is_simple and field.start.ndim == 0:
                cells.append(value)
            elif is_simple and type(value) is Row and len(value) == size and id(value) not in met:
                met.add(value)
                cells += value
            elif field.is_plain:
                self._flatten(value, field, field.start.shape, cells, met)
            else:
                self._freeze_slots(value, field, cells, met)
        return cells

    def _flatten(
        self, value: Any, field: TableField, shape: Sequence[int], cells: list[Any], met: Met
    ) -> None:
        if not shape:
            cells.append(value)
            return
        is_keyed = bool(field.keys) and len(shape) == 1
        fits = (
            type(value) is type(field.given) and (*value,) == field.keys
            if is_keyed
            else isinstance(value, Row)
        )
        if (
            not fits
            or len(value) != shape[0]
            or id(value) in met
            or self._freezer.is_constant(value)
        ):
            raise self._loosened(field.name)
        met.add(value)
        for part in value.values() if is_keyed else value:
            self._flatten(part, field, shape[1:], cells, met)

    def _freeze_slots(self, value: Any, field: TableField, cells: list[Any], met: Met) -> None:
        if field.is_per_seat:
            if not (isinstance(value, list | tuple) and len(value) == len(field.start)):
                raise GameFault(
                    f"{field.name} has a value for each seat: set one, as in self.{field.name}[me]"
                )
            met.add(value)
        for own in value if field.is_per_seat else [value]:
            try:
                frozen = own if own is UNSET else self._freezer.frozen(own, met)
            except Unfreezable:
                raise GameFault(
                    f"{field.name} holds something that cannot be kept between moves, such as a "
                    "generator: make it a list"
                ) from None
            cells += self._catalogue.cells_for(frozen, field.name)

    def misfit(self, cells: Sequence[Any]) -> Learned:
        """Return the lesson for a table whose cells are not all whole numbers of the right size."""

        def fits(cell: Any) -> bool:
            return isinstance(cell, Integral) and abs(int(cell)) <= LARGEST_STORED

        parts = self._parts
        return self._loosened(
            *(n for n, _, at, _, size in parts if not all(map(fits, cells[at : at + size])))
        )

    def _loosened(self, *names: str) -> Learned:
        return Learned(loose=(*self._lessons.loose, *names))

    def changed(self, before: Sequence[int], after: Sequence[int]) -> set[str]:
        """Return the fields that differ between two states."""
        return {
            n
            for n, _, at, _, size in self._parts
            if before[at : at + size] != after[at : at + size]
        }


def _is_simple(field: TableField) -> bool:
    """Say whether a field is a whole number, or one list of them."""
    is_usual = field.kind is int and not (field.keys or isinstance(field.given, tuple))
    return field.is_plain and is_usual and field.start.ndim <= 1


def _gather(value: Any, things: list[Any]) -> None:
    if isinstance(value, list | dict):
        things.append(value)
        for part in value if isinstance(value, list) else ():
            _gather(part, things)
