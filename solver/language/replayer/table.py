"""The table of a replayed game, as Python's own values and as the cells of a state."""

import itertools
from array import array
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

from oddsmith.solver.language.compiler.declared import SEAT, TABLE, Declared
from oddsmith.solver.language.machine.lessons import Learned, Lessons
from oddsmith.solver.language.replayer.catalogue import UNSET, Catalogue
from oddsmith.solver.language.replayer.freezing import Freezer, Met, Things, Unfreezable
from oddsmith.solver.language.rules.base import Answers
from oddsmith.solver.language.rules.fields import LARGEST_STORED, DeclaredField, Row, TableField
from oddsmith.solver.language.rules.playtest import require_ranges
from oddsmith.solver.runtime.errors import GameFault

_NUMBER, _ROW, _NESTED, _LOOSE = range(4)
"""The kinds of field. The first two are the usual plain ones, which are the quickest."""


class Table(dict[str, Any]):
    """These are the fields of an instance of the rules, which are thawed once any is read."""

    def __init__(
        self,
        game: Declared,
        freezer: Freezer,
        catalogue: Catalogue,
        lessons: Lessons,
        answers: Answers,
    ) -> None:
        self._game, self._freezer, self._catalogue, self._lessons = (
            game,
            freezer,
            catalogue,
            lessons,
        )
        self.rules: Any = object.__new__(kind := type(game.rules))
        self._usual = vars(game.rules) | {"_table": self, "_answers": answers, "seat": 0}
        vars(self.rules).update(self._usual)
        self._undeclared = [
            n for n in game.fields if not isinstance(getattr(kind, n, None), DeclaredField)
        ]
        self._ranged = [one for one in game.fields.values() if (one.low, one.high) != (None, None)]
        self._parts = [
            (
                name,
                field,
                _kind_of(field),
                (first := game.rows[name].offset.value),
                first + field.start.size,
            )
            for name, field in game.fields.items()
        ]
        self._state: Sequence[int] = ()
        self.is_touched = False
        """Whether the rules have read or set any field since the last `lay`."""
        self._things = Things()

    __eq__ = object.__eq__
    __hash__ = object.__hash__  # type: ignore[assignment]

    def lay_the_first(self) -> None:
        """Give each field its value as it is declared."""
        declared = (one for one in self._game.fields.values() if one.name not in self._undeclared)
        self.update({one.name: one.first_value() for one in declared})
        for name in (one for one in self._undeclared if hasattr(self.rules, one)):
            vars(self.rules)[name] = getattr(self.rules, name)
        self.is_touched = True

    def lay(self, state: Sequence[int]) -> None:
        """Give the rules the table of a state."""
        self.clear()
        self._state, self.is_touched, self.rules.seat = state, False, state[SEAT]
        if self._undeclared:
            self.things()

    def __missing__(self, name: str) -> Any:
        if self.is_touched:
            raise KeyError(name)
        self.things()
        return self[name]

    def things(self) -> Things:
        """Return the parts of the table that can change, in the order of their numbers."""
        if self.is_touched:
            return self._things
        cells, things = self._state, Things([self.rules])
        self._things, self.is_touched = things, True
        for name, field, kind, first, end in self._parts:
            if kind == _NUMBER:
                self[name] = cells[first]
            elif kind == _ROW:
                self[name] = row = Row(cells[first:end])
                things.append(row)
            elif kind == _NESTED:
                numbers = _nested(iter(cells[first:end]), field.start.shape)
                _gather(self.setdefault(name, field.value_of(numbers)), things)
            elif field.is_per_seat:
                things.append(by_seat := self.setdefault(name, []))
                by_seat += [self._catalogue.thawed(one, things) for one in cells[first:end:2]]
            elif self._catalogue.values[cells[first]] != UNSET:
                self[name] = self._catalogue.thawed(cells[first], things)
        for name in self._undeclared:
            vars(self.rules).pop(name, None)
            vars(self.rules).update({name: self.pop(name)} if name in self else {})
        return things

    def frozen(self) -> tuple[Sequence[int], Met]:
        """Return the cells of the fields, and what numbers the things of the turn's variables."""
        self._require_declared()
        met, cells = Met(self.rules), list[Any]()
        if not self.is_touched:
            return self._state[TABLE : self._game.end], met
        if self._ranged:
            require_ranges(self.rules, self._ranged)
        for name, field, kind, first, end in self._parts:
            value = self[name] if name in self else vars(self.rules).get(name, UNSET)
            if kind == _NUMBER:
                cells.append(value)
            elif (
                kind == _ROW
                and type(value) is Row
                and len(value) == end - first
                and id(value) not in met
            ):
                met.add(value)
                cells += value
            elif kind != _LOOSE:
                self._flatten(value, field, field.start.shape, cells, met)
            else:
                self._freeze_slots(value, field, cells, met)
        try:
            return array("i", cells).tolist(), met
        except (TypeError, OverflowError):
            misfits = (
                n
                for n, _, _, a, z in self._parts
                if not all(map(_fits, cells[a - TABLE : z - TABLE]))
            )
            raise self._loosened(*misfits) from None

    def _require_declared(self) -> None:
        """Any other attribute that the rules set must lie on the table too."""
        own, usual = vars(self.rules), self._usual
        usual["seat"] = own["seat"]
        if own != usual:
            new = [
                n for n in own if own[n] is not usual.get(n, UNSET) and n not in self._undeclared
            ]
            if new:
                for name in new:
                    del own[name]
                own.update(usual)
                raise self._loosened(*new)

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
        if len(shape) == 1:
            cells += value.values() if is_keyed else value
        for part in value if shape[1:] else ():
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

    def _loosened(self, *names: str) -> Learned:
        return Learned(loose=(*self._lessons.loose, *names))

    def changed(self, before: Sequence[int], after: Sequence[int]) -> set[str]:
        """Return the fields that differ between two states."""
        return {
            name for name, _, _, first, end in self._parts if before[first:end] != after[first:end]
        }


def _kind_of(field: TableField) -> int:
    if not field.is_plain:
        return _LOOSE
    is_usual = field.kind is int and not (field.keys or isinstance(field.given, tuple))
    return min(field.start.ndim, _NESTED) if is_usual else _NESTED


def _fits(cell: Any) -> bool:
    return isinstance(cell, Integral) and abs(int(cell)) <= LARGEST_STORED


def _nested(cells: Iterator[int], shape: Sequence[int]) -> Any:
    if len(shape) == 1:
        return [*itertools.islice(cells, shape[0])]
    return [_nested(cells, shape[1:]) for _ in range(shape[0])] if shape else next(cells)


def _gather(value: Any, things: Things) -> None:
    if isinstance(value, list | dict):
        things.append(value)
        for part in value if isinstance(value, list) else ():
            _gather(part, things)
